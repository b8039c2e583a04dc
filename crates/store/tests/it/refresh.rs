use citewell_store::*;

use crate::{Court, indexed};

fn url(page: i64) -> String {
    format!("http://court.test/{page}")
}

fn row(page: i64, outcome: Outcome, sight: Sight) -> PageRow {
    PageRow {
        position: page,
        url: url(page),
        linked_as: url(page),
        link_text: String::new(),
        depth: 0,
        found_on: None,
        outcome,
        detail: None,
        http_status: None,
        document_id: None,
        earlier_id: None,
        sight: Some(sight),
        leads_to: None,
        change: None,
    }
}

fn origin(page: i64) -> Origin {
    let digest = page.to_le_bytes().to_vec();
    Origin {
        answered_url: url(page),
        text_digest: digest.clone(),
        body_digest: digest,
        moved_from: vec![],
        memo: 0.into(),
    }
}

/// Records a fetched page, and returns its waiting document.
async fn arrive(court: &Court, lease: &Lease, page: i64) -> DocumentId {
    let new = court.stored(&url(page)).await;
    let page = (row(page, Outcome::Pending, Sight::Text), Arrival::New(new.clone(), origin(page)));
    court.store.record(lease, Progress { page: Some(page), ..Progress::default() }).await.unwrap();
    new.id
}

async fn crawl(court: &Court, pages: i64, text: &str) -> Job {
    let lease = court.start(JobKind::Refresh, vec![]).await;
    for page in 0..pages {
        court.store.publish(&lease, &arrive(court, &lease, page).await, &indexed(text)).await.unwrap();
    }
    court.store.finish(&lease, None).await.unwrap()
}

/// A refresh of ten pages that sees the first `pages` so, and the others unchanged. Returns how many pages it holds
/// and removes, and how many documents are left.
async fn refresh(court: &Court, pages: i64, sight: Sight) -> (i64, i64, usize) {
    let lease = court.start(JobKind::Refresh, vec![]).await;
    for page in 0..10 {
        let Some(earlier) = court.store.earlier(&lease.job.namespace_id, &url(page)).await.unwrap() else { continue };
        let (row, arrival) = if page < pages {
            (row(page, Outcome::HttpError, sight), Arrival::HttpError("HTTP error".into()))
        } else {
            (row(page, Outcome::Unchanged, Sight::Text), Arrival::Unchanged(earlier.document_id.clone(), origin(page)))
        };
        let page = Some((PageRow { earlier_id: Some(earlier.document_id), ..row }, arrival));
        court.store.record(&lease, Progress { page, ..Progress::default() }).await.unwrap();
    }
    let job = court.store.finish(&lease, None).await.unwrap();
    (job.held, job.removed, court.documents().await.len())
}

async fn let_days_pass(court: &Court, days: usize) {
    let age = "UPDATE origins SET held_since = held_since - 86400000, failing_since = failing_since - 86400000";
    for _ in 0..days {
        court.place.run_sql(age).await;
    }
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
        assert_eq!(refresh(&court, 6, Sight::TakenDown).await, (6, 0, 10));
    }
    let_days_pass(&court, 1).await;
    assert_eq!(refresh(&court, 6, Sight::TakenDown).await, (0, 6, 4));
}

#[tokio::test]
async fn a_site_that_comes_back_starts_the_day_anew() {
    let court = Court::new().await;
    crawl(&court, 10, "text").await;
    refresh(&court, 6, Sight::TakenDown).await;
    let_days_pass(&court, 1).await;
    refresh(&court, 0, Sight::TakenDown).await;
    assert_eq!(refresh(&court, 6, Sight::TakenDown).await, (6, 0, 10));
}

#[tokio::test]
async fn leaving_out_half_is_not_held() {
    let court = Court::new().await;
    crawl(&court, 10, "text").await;
    assert_eq!(refresh(&court, 5, Sight::LeftOut).await, (0, 5, 5));
}

#[tokio::test]
async fn a_page_that_fails_for_fourteen_days_on_end_is_removed() {
    let court = Court::new().await;
    crawl(&court, 10, "text").await;
    refresh(&court, 2, Sight::Failed).await;
    let_days_pass(&court, 13).await;
    assert_eq!(refresh(&court, 1, Sight::Failed).await, (0, 0, 10));
    let_days_pass(&court, 1).await;
    assert_eq!(refresh(&court, 2, Sight::Failed).await, (0, 1, 9));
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
