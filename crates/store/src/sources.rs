//! Saved crawls and their schedule.

use std::time::Duration;

use crate::database::Conn;
use crate::sql::sql;
use crate::{
    Access, Attention, Job, JobId, JobKind, Json, Listing, Paging, Result, SourceId, Store, Timestamp, audit, jobs,
    keys, namespaces,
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
}

const IDLE: &str = "NOT EXISTS (SELECT 1 FROM jobs j WHERE j.id = sources.last_job_id AND j.status = 'processing')";

/// Queues a run, unless one is under way or the source is no longer as it was read.
/// Of several nodes that find a source due, only the first therefore runs it.
async fn run(tx: &mut Conn, source: &Source) -> Result<Option<Job>> {
    let namespace = namespaces::lock_named(tx, &source.account, &source.namespace).await?;
    let next = tx.now + Duration::from_mins(source.interval_minutes.unsigned_abs());
    let take =
        format!("UPDATE sources SET next_run_at = $4 WHERE id = $1 AND namespace = $2 AND next_run_at = $3 AND {IDLE}");
    if tx.execute(sql!(take, source.id, source.namespace, source.next_run_at, next)).await? == 0 {
        return Ok(None);
    }
    let job = jobs::insert(tx, &namespace, JobKind::Refresh, &source.request.0).await?;
    tx.execute(sql!("UPDATE sources SET last_job_id = $2 WHERE id = $1", source.id, job.id)).await?;
    tx.one(sql!("UPDATE jobs SET source_id = $2 WHERE id = $1 RETURNING *", job.id, source.id)).await.map(Some)
}

impl Store {
    /// Saves a source and queues its first run.
    pub async fn create_source(&self, access: &Access, new: &NewSource) -> Result<Source> {
        let mut tx = self.db.write().await?;
        keys::ensure_room(&mut tx, access, "sources", MAX_SOURCES).await?;
        let insert = "INSERT INTO sources (id, account, namespace, request, interval_minutes, next_run_at, created_at)
                      VALUES ($1, $2, $3, $4, $5, $6, $6) RETURNING *";
        let id = SourceId::generate();
        let insert = sql!(insert, id, access.account, new.namespace, Json(&new.request), new.interval_minutes, tx.now);
        let source = tx.one(insert).await?;
        run(&mut tx, &source).await?;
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

    /// Replaces a source's settings. A new interval counts from the start of the last run.
    pub async fn update_source(&self, access: &Access, id: &SourceId, new: &NewSource) -> Result<Option<Source>> {
        let mut tx = self.db.write().await?;
        let update = "UPDATE sources SET namespace = $3, request = $4, interval_minutes = $5,
                      next_run_at = next_run_at + ($5 - interval_minutes) * 60000
                      WHERE account = $1 AND id = $2 RETURNING *";
        let update = sql!(update, access.account, id, new.namespace, Json(&new.request), new.interval_minutes);
        let Some(source) = tx.optional(update).await? else { return Ok(None) };
        audit::commit(tx, access, "source.update", id).await?;
        Ok(Some(source))
    }

    /// Deletes a source, and tells whether there was one. Its documents stay.
    pub async fn delete_source(&self, access: &Access, id: &SourceId) -> Result<bool> {
        let delete = access.visible("sources", "namespace").and_eq("id", Some(id)).after("DELETE");
        self.delete_audited(access, delete, "source.delete", id.as_str()).await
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
        let select = sql!(format!("SELECT * FROM sources WHERE next_run_at <= $1 AND {IDLE}"), Timestamp::now());
        let due: Vec<Source> = self.db.read().await?.all(select).await?;
        for source in &due {
            self.run_source(source).await?;
        }
        Ok(())
    }
}
