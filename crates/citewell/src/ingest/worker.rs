//! Claiming jobs, and seeing each through to its end or back into the queue.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use citewell_store::{Job, JobKind, Lease, Waiting};
use tokio::task::{self, JoinSet};
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use super::{CrawlRequest, INTERNAL_ERROR, crawl, document};
use crate::app::App;
use crate::error::{Error, Result};

/// How soon a job from another process, a lapsed lease or a cancellation is noticed.
const POLL: Duration = Duration::from_millis(500);
const POLLS_PER_RENEWAL: u32 = 4;
/// The pause before each retry of work that failed.
const RETRIES: [Duration; 3] = [Duration::from_secs(3), Duration::from_secs(20), Duration::from_mins(2)];
/// Work that was in hand at this many crashes in a row is given up.
const MAX_CRASHES: i64 = 5;

/// Crawls mostly wait, and uploads mostly compute. One account may fill at most half of either kind's places.
fn places(is_upload: bool) -> usize {
    if is_upload { 6 } else { 128 }
}

/// Runs this node's share of the jobs until `stop`, then hands back those that are unfinished.
pub async fn run(app: Arc<App>, stop: CancellationToken) {
    let (mut tasks, mut running) = (JoinSet::new(), HashMap::new());
    while !stop.is_cancelled() {
        if let Err(error) = claim(&app, &stop, &mut tasks, &mut running).await {
            tracing::warn!(%error, "could not look for jobs");
        }
        tokio::select! {
            Some(ended) = tasks.join_next_with_id() => drop(running.remove(&ended.map_or_else(|error| error.id(), |(id, ())| id))),
            () = app.jobs_changed.notified() => {}
            () = sleep(POLL) => {}
            () = stop.cancelled() => {}
        }
    }
    while tasks.join_next().await.is_some() {}
}

async fn claim(
    app: &Arc<App>,
    stop: &CancellationToken,
    tasks: &mut JoinSet<()>,
    running: &mut HashMap<task::Id, Waiting>,
) -> Result<()> {
    app.store.release_dead_owners().await?;
    let mut waiting = app.store.waiting_jobs().await?;
    waiting.sort_by_cached_key(|job| running.values().filter(|other| other.account == job.account).count());
    for job in waiting {
        let is_upload = job.kind == JobKind::Upload;
        let alike: Vec<_> = running.values().filter(|other| (other.kind == JobKind::Upload) == is_upload).collect();
        let of_account = alike.iter().filter(|other| other.account == job.account).count();
        if alike.len() < places(is_upload)
            && of_account < places(is_upload) / 2
            && let Some(lease) = app.store.claim(&job.id, &job.namespace_id).await?
        {
            let (app, stop) = (app.clone(), stop.clone());
            running.insert(tasks.spawn(async move { work(&app, &lease, &stop).await }).id(), job);
        }
    }
    Ok(())
}

/// Works on a job until it ends, fails for now, is lost to a cancellation, or `stop` comes.
pub async fn work(app: &Arc<App>, lease: &Lease, stop: &CancellationToken) {
    let id = &lease.job.id;
    // A task of its own, since a heartbeat that is not being polled could hold the connection that the work awaits.
    let heartbeat = tokio_util::task::AbortOnDropHandle::new(tokio::spawn(keep_lease(app.clone(), lease.clone())));
    let outcome = tokio::select! {
        outcome = perform(app, lease) => Some(outcome),
        _ = heartbeat => return,
        () = stop.cancelled() => None,
    };
    let settled = match outcome {
        Some(Ok(failure)) => finish(app, lease, failure).await,
        Some(Err(error)) if error.is_lease_lost() => return,
        Some(Err(error)) => {
            tracing::warn!(job = %id, %error, "a job failed");
            retry_or_give_up(app, lease).await
        }
        None => app.store.release(lease).await.map_err(Error::from),
    };
    if let Err(error) = settled
        && !error.is_lease_lost()
    {
        tracing::warn!(job = %id, %error, "a job will resume when its lease lapses");
    }
}

/// Returns only when the lease is lost. While the database is away, nobody else can take the job either.
async fn keep_lease(app: Arc<App>, lease: Lease) {
    for poll in 1_u32.. {
        sleep(POLL).await;
        let kept =
            if poll % POLLS_PER_RENEWAL == 0 { app.store.renew(&lease).await } else { app.store.check(&lease).await };
        if matches!(kept, Err(citewell_store::Error::LeaseLost)) {
            return;
        }
    }
}

/// Does the job's work, and returns the failure that cut it off, if any.
async fn perform(app: &Arc<App>, lease: &Lease) -> Result<Option<&'static str>> {
    if lease.job.setbacks >= MAX_CRASHES && !document::abandon_first(app, lease).await? {
        return Ok(Some(INTERNAL_ERROR));
    }
    if lease.job.kind == JobKind::Upload {
        return document::index_waiting(app, lease).await.map(|()| None);
    }
    let request: CrawlRequest = serde_json::from_value(lease.job.request.0.clone())?;
    let crawl = async {
        document::index_waiting(app, lease).await?;
        crawl::run(app, lease, &request).await
    };
    match timeout(budget(app, &lease.job, &request).saturating_sub(lease.spent()), crawl).await {
        Ok(crawled) => crawled.map(|()| None),
        Err(_) => Ok(Some(Job::TIMED_OUT)),
    }
}

/// A source also gets, for each page, two turns of its pacing and two seconds to index it.
pub(super) fn budget(app: &App, job: &Job, request: &CrawlRequest) -> Duration {
    let for_pages = Duration::from_secs_f64(2.0 / request.rate_limit_rps + 2.0) * request.max_pages;
    app.config.crawl_budget.map_or(Duration::MAX, |base| if job.source_id.is_some() { base + for_pages } else { base })
}

/// After the last retry, the document in hand fails and the job goes on. With none in hand, the job fails.
async fn retry_or_give_up(app: &App, lease: &Lease) -> Result<()> {
    if app.store.retry(lease, &RETRIES).await? {
        Ok(())
    } else if document::abandon_first(app, lease).await? {
        Ok(app.store.release(lease).await?)
    } else {
        finish(app, lease, Some(INTERNAL_ERROR)).await
    }
}

async fn finish(app: &App, lease: &Lease, failure: Option<&str>) -> Result<()> {
    let job = app.store.finish(lease, failure).await?;
    app.metrics.jobs.get_or_create(&[("kind", job.kind.to_string()), ("status", job.status.to_string())]).inc();
    app.outbox_changed.notify_one();
    tracing::debug!(job = %job.id, status = %job.status, "a job ended");
    Ok(())
}
