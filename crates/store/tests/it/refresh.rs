use citewell_store::*;

use crate::{Court, indexed};

fn url(page: i64) -> String {
    format!("http://court.test/{page}")
}

/// Records a fetched page, and returns its waiting document.
async fn arrive(court: &Court, lease: &Lease, page: i64) -> DocumentId {
    let new = court.stored(&url(page)).await;
    let origin = Origin { answered_url: url(page), text_digest: vec![1], moved_from: vec![], memo: 0.into() };
    let row = PageRow {
        position: page,
        url: url(page),
        linked_as: url(page),
        link_text: String::new(),
        depth: 0,
        found_on: None,
        outcome: Outcome::Pending,
        detail: None,
        http_status: Some(200),
        document_id: None,
    };
    let progress = Progress { page: Some((row, Arrival::New(new.clone(), origin))), ..Progress::default() };
    court.store.record(lease, progress).await.unwrap();
    new.id
}

async fn crawl(court: &Court, pages: i64, text: &str) -> Job {
    let lease = court.start(JobKind::Refresh, vec![]).await;
    for page in 0..pages {
        court.store.publish(&lease, &arrive(court, &lease, page).await, &indexed(text)).await.unwrap();
    }
    court.store.finish(&lease, None).await.unwrap()
}

async fn lose(court: &Court, pages: i64) -> Job {
    let lease = court.start(JobKind::Refresh, vec![]).await;
    court.store.known_pages(&lease, |_| true).await.unwrap();
    court
        .store
        .record(
            &lease,
            Progress {
                gone: (0..pages).map(|page| Gone::Missing { url: url(page), requested: url(page) }).collect(),
                ..Progress::default()
            },
        )
        .await
        .unwrap();
    court.store.finish(&lease, None).await.unwrap()
}

#[tokio::test]
async fn a_feed_shows_a_replaced_page_as_of_one_moment() {
    let court = Court::new().await;
    let namespace = crawl(&court, 1, "old").await.namespace_id;
    let mut before = court.store.feed(&namespace).await.unwrap();
    crawl(&court, 1, "new").await;
    let mut after = court.store.feed(&namespace).await.unwrap();
    for (feed, text) in [(&mut before, "old"), (&mut after, "new")] {
        assert_eq!(feed.chunks_from(0).await.unwrap().iter().map(|chunk| &chunk.text).collect::<Vec<_>>(), [text]);
    }
    let removed = after.removed_since(before.namespace.version).await.unwrap();
    assert_eq!(removed.into_iter().flatten().collect::<Vec<_>>(), [0]);
}

#[tokio::test]
async fn losing_over_half_of_a_site_is_held_until_a_day_later() {
    let court = Court::new().await;
    crawl(&court, 10, "text").await;
    for _ in 0..2 {
        let job = lose(&court, 6).await;
        assert_eq!((job.held, job.removed, court.documents().await.len()), (6, 0, 10));
    }
    court.place.run_sql("UPDATE origins SET held_since = held_since - 86400000").await;
    let job = lose(&court, 6).await;
    assert_eq!((job.held, job.removed, court.documents().await.len()), (0, 6, 4));
}

#[tokio::test]
async fn losing_half_is_not_held() {
    let court = Court::new().await;
    crawl(&court, 10, "text").await;
    assert_eq!(lose(&court, 5).await.removed, 5);
}

#[tokio::test]
async fn a_url_blocked_in_mid_crawl_gets_no_document_and_no_copy() {
    let court = Court::new().await;
    let lease = court.start(JobKind::Crawl, vec![]).await;
    let waiting = arrive(&court, &lease, 1).await;
    assert_eq!(court.store.block(&court.access, "site", "*court.test/*").await.unwrap().1, 1);
    court.store.publish(&lease, &waiting, &indexed("sealed")).await.unwrap();
    let late = arrive(&court, &lease, 2).await;
    assert!(court.documents().await.is_empty());
    for id in [waiting, late] {
        assert!(court.store.copies().get(&id).await.unwrap_err().is_missing_copy());
    }
}
