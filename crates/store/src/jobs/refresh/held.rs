//! A person's word on the removals that a refresh held.

use super::settle::recount;
use crate::database::Conn;
use crate::documents::remove;
use crate::jobs::by_id;
use crate::sql::sql;
use crate::{Access, DocumentId, Job, Result, Store, audit, namespaces};

/// A later run takes over the pages that it holds again, and releases those that it finds well.
const HELD: &str = "FROM origins o JOIN documents d ON d.id = o.document_id
                    WHERE o.gone_in_job = $1 AND d.namespace_id = $2 AND o.held_since IS NOT NULL";

async fn close(mut tx: Conn, access: &Access, job: &Job, action: &str) -> Result<Job> {
    tx.execute(sql!("UPDATE pages SET change = 'failing' WHERE job_id = $1 AND change = 'held'", job.id)).await?;
    recount(&mut tx, job).await?;
    for (table, column) in [("jobs", "id"), ("sources", "last_job_id")] {
        let calm = format!("UPDATE {table} SET attention = NULL WHERE {column} = $1 AND attention = 'removals_held'");
        tx.execute(sql!(calm, job.id)).await?;
    }
    let job: Job = tx.one(by_id(&job.id)).await?;
    audit::commit(tx, access, action, &job.id).await?;
    Ok(job)
}

impl Store {
    /// Removes the pages that a refresh held, and returns the job. `None` if it holds none any more.
    pub async fn confirm_removals(&self, access: &Access, job: &Job) -> Result<Option<Job>> {
        let mut tx = self.db.write().await?;
        namespaces::lock(&mut tx, &job.namespace_id).await?;
        let held: Vec<DocumentId> = tx.column(sql!(format!("SELECT d.id {HELD}"), job.id, job.namespace_id)).await?;
        if held.is_empty() {
            return Ok(None);
        }
        let report = format!(
            "UPDATE pages SET change = 'removed' WHERE job_id = $1 AND change = 'held'
             AND url IN (SELECT d.source_url {HELD})"
        );
        tx.execute(sql!(report, job.id, job.namespace_id)).await?;
        remove::documents(&mut tx, &held).await?;
        let job = close(tx, access, job, "removals.confirm").await?;
        self.delete_copies(&held).await?;
        Ok(Some(job))
    }

    /// Keeps those pages instead. A later refresh that finds them gone holds them for a day anew.
    pub async fn dismiss_removals(&self, access: &Access, job: &Job) -> Result<Option<Job>> {
        let mut tx = self.db.write().await?;
        namespaces::lock(&mut tx, &job.namespace_id).await?;
        let release = format!(
            "UPDATE origins SET held_since = NULL, gone_in_job = NULL WHERE document_id IN (SELECT d.id {HELD})"
        );
        if tx.execute(sql!(release, job.id, job.namespace_id)).await? == 0 {
            return Ok(None);
        }
        close(tx, access, job, "removals.dismiss").await.map(Some)
    }
}
