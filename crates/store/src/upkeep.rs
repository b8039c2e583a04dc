//! Clearing away what is no longer needed. Any node may do so at any time.

use std::collections::HashSet;

use crate::copies::WITH_COPIES;
use crate::sql::sql;
use crate::{DAY, DocumentId, Result, Store, Timestamp};

const JOB_DAYS: u32 = 90;
/// The pages report is by far the largest part of a job, and a source may add one every hour.
const REPORT_DAYS: u32 = 14;
const REMOVAL_DAYS: u32 = 7;

/// Counts over all accounts.
#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Totals {
    /// Indexed chunks.
    pub chunks: i64,
    /// Jobs that are queued or running.
    pub unfinished_jobs: i64,
    /// Webhook events that have yet to arrive.
    pub pending_deliveries: i64,
    /// Sources whose last run ended badly.
    pub sources_needing_attention: i64,
}

impl Store {
    /// Counts for monitoring.
    pub async fn totals(&self) -> Result<Totals> {
        let select = "SELECT (SELECT CAST(coalesce(sum(chunk_count), 0) AS BIGINT) FROM namespaces) AS chunks,
                             (SELECT count(*) FROM jobs WHERE status = 'processing') AS unfinished_jobs,
                             (SELECT count(*) FROM deliveries WHERE status = 'pending') AS pending_deliveries,
                             (SELECT count(*) FROM sources WHERE attention IS NOT NULL) AS sources_needing_attention";
        self.db.read().await?.one(sql!(select)).await
    }

    /// Removes the last traces of deleted documents: copies that a crash or an outage left, and SQLite's log.
    pub async fn scrub(&self) -> Result<()> {
        let doomed = self.db.read().await?.column(sql!("SELECT document_id FROM doomed_copies")).await?;
        self.delete_copies(&doomed).await?;
        self.db.flush_log().await
    }

    /// Deletes the rows that have expired by `now`.
    pub async fn prune(&self, now: Timestamp) -> Result<()> {
        let old_removals = "FROM removals WHERE created_at < $1";
        let statements = [
            sql!("DELETE FROM counters WHERE expires_at < $1", now),
            sql!("DELETE FROM sessions WHERE expires_at < $1", now),
            sql!("DELETE FROM unanswered WHERE expires_at < $1", now),
            sql!("DELETE FROM jobs WHERE finished_at < $1", now - DAY * JOB_DAYS),
            sql!(
                "DELETE FROM pages WHERE job_id IN (SELECT id FROM jobs WHERE finished_at < $1 AND source_id IS NOT NULL
                 AND id NOT IN (SELECT last_job_id FROM sources WHERE last_job_id IS NOT NULL))",
                now - DAY * REPORT_DAYS
            ),
            sql!(
                format!(
                    "UPDATE namespaces SET pruned_version = (SELECT max(version) {old_removals}
                     AND namespace_id = namespaces.id) WHERE id IN (SELECT namespace_id {old_removals})"
                ),
                now - DAY * REMOVAL_DAYS
            ),
            sql!(format!("DELETE {old_removals}"), now - DAY * REMOVAL_DAYS),
        ];
        // One transaction each, so that no lock is held while another is awaited.
        for statement in statements {
            let mut tx = self.db.write().await?;
            tx.execute(statement).await?;
            tx.commit().await?;
        }
        self.delete_expired_files(now).await
    }

    /// Deletes copies whose rows never came, as after a crash in mid-upload. A copy is written before its row,
    /// so only those that were a day old at `now` are taken for orphans.
    pub async fn sweep_orphans(&self, now: Timestamp) -> Result<()> {
        for batch in self.copies.written_before(now - DAY).await?.chunks(100) {
            let select = sql!(format!("SELECT id FROM ({WITH_COPIES}) AS kept WHERE 1 = 1")).and_in("id", batch);
            let named: HashSet<DocumentId> = self.db.read().await?.column(select).await?.into_iter().collect();
            self.copies.delete(&batch.iter().filter(|id| !named.contains(id)).cloned().collect::<Vec<_>>()).await?;
        }
        Ok(())
    }
}
