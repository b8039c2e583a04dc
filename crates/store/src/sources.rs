//! Saved crawls and their schedule.

use std::time::Duration;

use crate::database::Conn;
use crate::documents::{relocate, remove};
use crate::jobs::refresh;
use crate::sql::sql;
use crate::{
    Access, Attention, DocumentId, Job, JobId, JobKind, Json, Listing, Paging, Result, SourceId, Store, Timestamp,
    audit, jobs, keys, namespaces,
};

const MAX_SOURCES: i64 = 10_000;

/// A crawl that is run again and again, as a refresh.
#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Source {
    /// The source's id.
    pub id: SourceId,
    /// The account that it belongs to.
    pub account: String,
    /// The name of its namespace.
    pub namespace: String,
    /// The request of each of its jobs.
    pub request: Json<serde_json::Value>,
    /// The time from one run's start to the next.
    pub interval_minutes: i64,
    /// When it is next due.
    pub next_run_at: Timestamp,
    /// Its latest run.
    pub last_job_id: Option<JobId>,
    /// What was wrong with the latest run that has ended.
    pub attention: Option<Attention>,
    /// Since when it has not been run on schedule.
    pub paused_at: Option<Timestamp>,
    /// When it was created.
    pub created_at: Timestamp,
}

/// The settings of a source.
#[derive(Clone, Debug)]
pub struct NewSource {
    /// The name of its namespace.
    pub namespace: String,
    /// The request of each of its jobs.
    pub request: serde_json::Value,
    /// The time from one run's start to the next.
    pub interval_minutes: i64,
    /// Whether it is kept from running on schedule.
    pub paused: bool,
}

const IDLE: &str = "NOT EXISTS (SELECT 1 FROM jobs j WHERE j.id = sources.last_job_id AND j.status = 'processing')";

/// Queues a run, unless one is under way or the source is no longer as it was read.
/// Of several nodes that find a source due, only the first therefore runs it.
async fn run(tx: &mut Conn, source: &Source) -> Result<Option<Job>> {
    let namespace = namespaces::lock_named(tx, &source.account, &source.namespace).await?;
    let next = tx.now + Duration::from_mins(source.interval_minutes.unsigned_abs());
    let take = format!(
        "UPDATE sources SET next_run_at = $4 WHERE id = $1 AND namespace = $2 AND next_run_at = $3
         AND (paused_at IS NULL OR paused_at = $5) AND {IDLE}"
    );
    if tx.execute(sql!(take, source.id, source.namespace, source.next_run_at, next, source.paused_at)).await? == 0 {
        return Ok(None);
    }
    let job = jobs::insert(tx, &namespace, JobKind::Refresh, &source.request.0).await?;
    tx.execute(sql!("UPDATE sources SET last_job_id = $2 WHERE id = $1", source.id, job.id)).await?;
    tx.one(sql!("UPDATE jobs SET source_id = $2 WHERE id = $1 RETURNING *", job.id, source.id)).await.map(Some)
}

async fn cancel_run(tx: &mut Conn, source: &SourceId) -> Result<()> {
    for job in tx.all::<Job>(sql!("SELECT * FROM jobs WHERE status = 'processing' AND source_id = $1", source)).await? {
        jobs::cancel(tx, &job).await?;
    }
    Ok(())
}

/// Takes a source's documents and blocks to another namespace, and returns the documents that this removes.
async fn change_namespace(tx: &mut Conn, source: &Source, to: &str) -> Result<Vec<DocumentId>> {
    // In the order of their names, so that two such moves cannot deadlock.
    namespaces::lock_named(tx, &source.account, to.min(&source.namespace)).await?;
    let from = namespaces::lock_named(tx, &source.account, &source.namespace).await?;
    let to = namespaces::lock_named(tx, &source.account, to).await?;
    cancel_run(tx, &source.id).await?;
    relocate::source(tx, &source.id, &from, &to).await
}

impl Store {
    /// Saves a source and queues its first run.
    pub async fn create_source(&self, access: &Access, new: &NewSource) -> Result<Source> {
        let mut tx = self.db.write().await?;
        keys::ensure_room(&mut tx, access, "sources", MAX_SOURCES).await?;
        let insert = "INSERT INTO sources (id, account, namespace, request, interval_minutes, next_run_at, created_at,
                                           paused_at)
                      VALUES ($1, $2, $3, $4, $5, $6, $6, $7) RETURNING *";
        let id = SourceId::generate();
        let insert = sql!(
            insert,
            id,
            access.account,
            new.namespace,
            Json(&new.request),
            new.interval_minutes,
            tx.now,
            new.paused.then_some(tx.now)
        );
        let source = tx.one(insert).await?;
        if !new.paused {
            run(&mut tx, &source).await?;
        }
        let source = tx.one(access.row("sources", id.as_str())).await?;
        audit::commit(tx, access, "source.create", id).await?;
        Ok(source)
    }

    /// One of the caller's sources.
    pub async fn source(&self, access: &Access, id: &SourceId) -> Result<Option<Source>> {
        self.db.read().await?.optional(access.row("sources", id.as_str())).await
    }

    /// A page of the caller's sources.
    pub async fn sources(&self, access: &Access, paging: &Paging) -> Result<Listing<Source>> {
        self.newest_first(access.visible("sources", "namespace"), paging).await
    }

    /// The sources of a namespace.
    pub async fn sources_of(&self, account: &str, namespace: &str) -> Result<Vec<Source>> {
        let select = sql!("SELECT * FROM sources WHERE account = $1 AND namespace = $2", account, namespace);
        self.db.read().await?.all(select).await
    }

    /// Gives a source the pages in its namespace that have none, if it `covers` their URLs.
    pub async fn adopt_pages(&self, source: &Source, covers: impl Fn(&str) -> bool) -> Result<()> {
        let mut tx = self.db.write().await?;
        let namespace = namespaces::lock_named(&mut tx, &source.account, &source.namespace).await?;
        let mut pages = refresh::known_pages(&mut tx, &namespace.id).await?;
        pages.retain(|page| page.source_id.is_none() && covers(&page.answered_url));
        for batch in pages.chunks(500) {
            let adopt = sql!("UPDATE origins SET source_id = $1 WHERE 1 = 1", source.id);
            tx.execute(adopt.and_in("document_id", batch.iter().map(|page| &page.document_id))).await?;
        }
        tx.commit().await
    }

    /// Replaces a source's settings. A new interval counts from the start of the last run.
    /// `None` if the source has been deleted or moved since it was read.
    pub async fn update_source(&self, access: &Access, source: &Source, new: &NewSource) -> Result<Option<Source>> {
        let mut tx = self.db.write().await?;
        let has_moved = new.namespace != source.namespace;
        let removed = if has_moved { change_namespace(&mut tx, source, &new.namespace).await? } else { Vec::new() };
        let paused_at = new.paused.then(|| source.paused_at.unwrap_or(tx.now));
        let update = "UPDATE sources SET namespace = $3, request = $4, interval_minutes = $5, paused_at = $6,
                      next_run_at = next_run_at + ($5 - interval_minutes) * 60000
                      WHERE id = $1 AND namespace = $2 RETURNING *";
        let request = Json(&new.request);
        let update = sql!(update, source.id, source.namespace, new.namespace, request, new.interval_minutes, paused_at);
        let Some(updated) = tx.optional(update).await? else { return Ok(None) };
        audit::commit(tx, access, "source.update", &source.id).await?;
        self.delete_copies(&removed).await?;
        Ok(Some(updated))
    }

    /// Deletes a source, and tells whether there was one. Its documents stay.
    pub async fn delete_source(&self, access: &Access, id: &SourceId) -> Result<bool> {
        let delete = access.visible("sources", "namespace").and_eq("id", Some(id)).after("DELETE");
        self.delete_audited(access, delete, "source.delete", id.as_str()).await
    }

    /// Stops a source's run, deletes the source and its documents, and returns how many those were.
    pub async fn delete_source_and_documents(&self, access: &Access, source: &Source) -> Result<usize> {
        let mut tx = self.db.write().await?;
        let namespace = namespaces::lock_named(&mut tx, &source.account, &source.namespace).await?;
        tx.execute(sql!("DELETE FROM sources WHERE id = $1", source.id)).await?;
        cancel_run(&mut tx, &source.id).await?;
        let own = "SELECT d.id FROM documents d JOIN origins o ON o.document_id = d.id
                   WHERE d.namespace_id = $1 AND o.source_id = $2";
        let deleted: Vec<DocumentId> = tx.column(sql!(own, namespace.id, source.id)).await?;
        remove::documents(&mut tx, &deleted).await?;
        audit::commit(tx, access, "source.delete", &source.id).await?;
        self.delete_copies(&deleted).await?;
        Ok(deleted.len())
    }

    /// Queues a run now, unless one is under way.
    pub async fn run_source(&self, source: &Source) -> Result<Option<Job>> {
        let mut tx = self.db.write().await?;
        let job = run(&mut tx, source).await?;
        tx.commit().await?;
        Ok(job)
    }

    /// Queues a run of every source that is due.
    pub async fn run_due_sources(&self) -> Result<()> {
        let select = sql!(
            format!("SELECT * FROM sources WHERE next_run_at <= $1 AND paused_at IS NULL AND {IDLE}"),
            Timestamp::now()
        );
        let due: Vec<Source> = self.db.read().await?.all(select).await?;
        for source in &due {
            self.run_source(source).await?;
        }
        Ok(())
    }
}
