//! The end of a job: its status, its loose ends, its source's health and its webhook events, in one transaction.

use super::{by_id, refresh};
use crate::database::Conn;
use crate::documents::publish;
use crate::sql::sql;
use crate::{
    Access, Attention, Document, DocumentId, Event, Job, JobKind, JobStatus, Lease, Result, Store, namespaces, webhooks,
};

impl Job {
    /// The failure of a crawl that ran out of time or was cancelled.
    pub const TIMED_OUT: &str = "Crawl timed out.";
}

impl JobStatus {
    /// The status of work that ran to its end.
    pub fn of(indexed: i64, failed: i64) -> Self {
        match (indexed, failed) {
            (_, 0) => Self::Completed,
            (0, _) => Self::Failed,
            _ => Self::CompletedWithErrors,
        }
    }
}

pub(crate) async fn cancel(tx: &mut Conn, job: &Job) -> Result<Job> {
    let failure = if job.kind == JobKind::Upload { "The upload was cancelled." } else { Job::TIMED_OUT };
    tx.execute(sql!("UPDATE jobs SET cancelled_at = $2 WHERE id = $1", job.id, tx.now)).await?;
    // A job that is cut off removes nothing.
    end(tx, job, Some(failure)).await.map(|(job, _)| job)
}

/// Returns the job as it has ended, and the documents that it removed.
async fn end(tx: &mut Conn, job: &Job, failure: Option<&str>) -> Result<(Job, Vec<DocumentId>)> {
    let id = &job.id;
    if let Some(failure) = failure {
        let waiting = sql!("SELECT * FROM documents WHERE job_id = $1 AND status = 'processing'", id);
        for document in tx.all::<Document>(waiting).await? {
            publish::fail(tx, &document, failure, failure).await?;
        }
    }
    let why = match failure {
        Some(_) => "The crawl was cut off before its turn came.",
        None => "The crawl reached its limit of pages or requests before its turn came.",
    };
    let unreached = "UPDATE pages SET outcome = 'not_reached', detail = $2 WHERE job_id = $1 AND outcome = 'pending'";
    let unreached = tx.execute(sql!(unreached, id, why)).await?;
    let settled = match job.kind {
        JobKind::Upload => Default::default(),
        JobKind::Crawl | JobKind::Refresh => refresh::settle(tx, job, failure.is_some()).await?,
    };

    let job: Job = tx.one(by_id(id)).await?;
    let status = if failure.is_some() { JobStatus::Failed } else { JobStatus::of(job.indexed_count, job.failed_count) };
    let attention = match status {
        _ if job.kind == JobKind::Upload => None,
        _ if job.cancelled_at.is_some() => Some(Attention::Stopped),
        _ if failure.is_none() && settled.attention.is_some() => settled.attention,
        JobStatus::Failed => Some(Attention::RunFailed),
        _ if job.indexed_count == 0 => Some(Attention::NothingFound),
        _ => (unreached > 0).then_some(Attention::PageLimit),
    };
    let update = "UPDATE jobs SET status = $2, failure = $3, attention = $4, finished_at = $5, attempt = attempt + 1
                  WHERE id = $1 RETURNING *";
    let job: Job = tx.one(sql!(update, id, status, failure, attention, tx.now)).await?;

    let event = if job.kind == JobKind::Upload { Event::IngestCompleted } else { Event::CrawlCompleted };
    webhooks::announce(tx, &job, event).await?;
    if let Some(source) = &job.source_id {
        tx.execute(sql!("UPDATE sources SET attention = $2 WHERE id = $1", source, attention)).await?;
        if attention.is_some() {
            webhooks::announce(tx, &job, Event::SourceNeedsAttention).await?;
        }
    }
    Ok((job, settled.removed))
}

impl Store {
    /// Ends a job whose work is done, or that `failure` cut off. Only a refresh that ran to its end removes pages.
    pub async fn finish(&self, lease: &Lease, failure: Option<&str>) -> Result<Job> {
        let (mut tx, _) = self.advance(lease).await?;
        let (job, removed) = end(&mut tx, &lease.job, failure).await?;
        tx.commit().await?;
        self.delete_copies_eventually(&removed).await;
        Ok(job)
    }

    /// Ends a job at once, wherever it runs. One that has already ended is returned as it is.
    pub async fn cancel_job(&self, job: &Job, access: &Access) -> Result<Job> {
        let mut tx = self.db.write().await?;
        namespaces::lock(&mut tx, &job.namespace_id).await?;
        let job: Job = tx.one(by_id(&job.id)).await?;
        if job.status != JobStatus::Processing {
            return Ok(job);
        }
        let job = cancel(&mut tx, &job).await?;
        crate::audit::commit(tx, access, "job.cancel", &job.id).await?;
        Ok(job)
    }
}
