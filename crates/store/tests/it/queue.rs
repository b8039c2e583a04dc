use std::time::Duration;

use citewell_store::*;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use crate::{Court, claim, indexed};

#[tokio::test]
async fn only_one_of_several_workers_gets_a_job() {
    let court = Court::new().await;
    let (job, other) = (court.submit(JobKind::Crawl, vec![]).await, court.neighbour().await);
    let claims =
        futures::future::join_all([&court.store, &other, &court.store, &other].map(|store| claim(store, &job))).await;
    assert_eq!(claims.iter().flatten().count(), 1);
    assert!(court.store.waiting_jobs().await.unwrap().is_empty());
}

#[tokio::test]
async fn the_job_of_a_dead_process_is_freed_and_counts_a_setback() {
    let court = Court::new().await;
    let (job, other) = (court.submit(JobKind::Crawl, vec![]).await, court.neighbour().await);
    let lost = claim(&other, &job).await.unwrap();
    court.store.release_dead_owners().await.unwrap();
    assert!(claim(&court.store, &job).await.is_none());
    drop(other);
    court.store.release_dead_owners().await.unwrap();
    assert_eq!(claim(&court.store, &job).await.unwrap().job.setbacks, 1);
    assert!(matches!(court.store.finish(&lost, None).await, Err(Error::LeaseLost)));
}

#[tokio::test]
async fn a_job_that_failed_waits_out_its_back_off() {
    let court = Court::new().await;
    let lease = court.start(JobKind::Crawl, vec![]).await;
    assert!(court.store.retry(&lease, &[Duration::from_hours(1)]).await.unwrap());
    assert!(claim(&court.store, &lease.job).await.is_none());
}

#[tokio::test]
async fn retries_run_out_although_each_records_a_step_that_tells_nothing() {
    let court = Court::new().await;
    let job = court.submit(JobKind::Crawl, vec![]).await;
    for is_retried in [true, true, false] {
        tokio::time::sleep(Duration::from_millis(2)).await;
        let lease = claim(&court.store, &job).await.unwrap();
        court.store.record(&lease, Progress::default()).await.unwrap();
        assert_eq!(court.store.retry(&lease, &[Duration::ZERO; 2]).await.unwrap(), is_retried);
    }
}

#[tokio::test]
async fn one_refresh_runs_in_a_namespace_at_a_time() {
    let court = Court::new().await;
    let (first, second) = (court.start(JobKind::Refresh, vec![]).await, court.submit(JobKind::Refresh, vec![]).await);
    assert!(claim(&court.store, &second).await.is_none());
    court.store.finish(&first, None).await.unwrap();
    assert!(claim(&court.store, &second).await.is_some());
}

#[tokio::test]
async fn a_source_that_two_nodes_find_due_runs_once() {
    let court = Court::new().await;
    let new = NewSource { namespace: "site".into(), request: 0.into(), interval_minutes: 0, paused: false };
    let (_, other) = (court.store.create_source(&court.access, &new).await.unwrap(), court.neighbour().await);
    let jobs = async || court.store.jobs(&court.access, &[JobKind::Refresh], &Paging::ALL).await.unwrap().items;
    court.store.finish(&claim(&court.store, &jobs().await[0]).await.unwrap(), None).await.unwrap();
    tokio::try_join!(court.store.run_due_sources(), other.run_due_sources()).unwrap();
    assert_eq!(jobs().await.len(), 2);
}

#[tokio::test]
async fn a_source_whose_namespace_was_deleted_is_not_due_until_it_is_resumed() {
    let court = Court::new().await;
    let (store, access) = (&court.store, &court.access);
    let new = NewSource { namespace: "site".into(), request: 0.into(), interval_minutes: 0, paused: false };
    let source = store.create_source(access, &new).await.unwrap();
    let runs = async || {
        store.run_due_sources().await.unwrap();
        store.jobs(access, &[JobKind::Refresh], &Paging::ALL).await.unwrap().items.len()
    };
    store.delete_namespace(access, "site").await.unwrap();
    assert_eq!(runs().await, 1);
    store.update_source(access, &source, &new).await.unwrap();
    assert_eq!(runs().await, 2);
}

/// Workers, stale ones too, publish and fail documents while users delete them and cancel.
#[tokio::test]
async fn counters_equal_documents_whatever_the_order_of_events() {
    let court = Court::new().await;
    for seed in 0..8 {
        let mut dice = StdRng::seed_from_u64(seed);
        let files = futures::future::join_all((0..6).map(|_| court.stored("a\0.txt"))).await;
        let mut leases = vec![court.start(JobKind::Upload, files.clone()).await];
        let (store, job, mut deleted_ready) = (&court.store, leases[0].job.clone(), 0);
        for _ in 0..14 {
            let (lease, id) = (&leases[dice.random_range(0..leases.len())], &files[dice.random_range(0..6)].id);
            let result = match dice.random_range(0..10) {
                0..5 => store.publish(lease, id, &indexed("text")).await,
                5 => store.fail_document(lease, id, "bad", "bad").await,
                6..8 => store
                    .delete_document(&court.access, id)
                    .await
                    .map(|gone| deleted_ready += gone.map_or(0, |gone| gone.chunk_count)),
                _ => store.release(lease).await,
            };
            assert!(matches!(result, Ok(()) | Err(Error::LeaseLost)), "seed {seed}: {result:?}");
            leases.extend(claim(store, &job).await);
        }
        let job = store.cancel_job(&job, &court.access).await.unwrap();
        let ready =
            court.documents().await.iter().filter(|document| document.status == DocumentStatus::Ready).count() as i64;
        assert_eq!(
            (job.indexed_count, job.indexed_count + job.failed_count),
            (ready + deleted_ready, 6),
            "seed {seed}"
        );
        assert_eq!(store.job_errors(&job).await.unwrap().len() as i64, job.failed_count);
        assert_eq!(store.totals().await.unwrap().chunks, ready);
        store.delete_namespace(&court.access, "site").await.unwrap();
    }
}
