//! Crawls and uploads: creating them and reading their state.

mod ending;
mod pages;
mod queue;
pub(crate) mod refresh;

pub(crate) use ending::cancel;
pub use pages::{Arrival, Origin, PageFilter, PageRow, Progress};
pub use queue::{Lease, Waiting};
pub use refresh::{Earlier, KnownPage};

use crate::database::Conn;
use crate::sql::{Sql, sql, values};
use crate::{
    Access, Attention, DAY, DocumentId, Error, JobId, JobKind, JobStatus, Json, Listing, Namespace, NamespaceId,
    Paging, Result, SourceId, SourceType, Store, Timestamp, namespaces,
};

const MAX_UNFINISHED: i64 = 1000;

/// A crawl or an upload.
#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Job {
    /// The job's id.
    pub id: JobId,
    /// The account that it belongs to.
    pub account: String,
    /// The name of its namespace.
    pub namespace: String,
    /// The id of its namespace.
    pub namespace_id: NamespaceId,
    /// What it does.
    pub kind: JobKind,
    /// What was asked, in a form of the caller's choosing.
    pub request: Json<serde_json::Value>,
    /// The source that it is a run of.
    pub source_id: Option<SourceId>,
    /// How far it has come.
    pub status: JobStatus,
    /// Pages fetched, or files received.
    pub taken: i64,
    /// Those of them that have a ready document.
    pub indexed_count: i64,
    /// How many errors it has.
    pub failed_count: i64,
    /// Requests sent to the site.
    pub requests: i64,
    /// Pages that a refresh removed.
    pub removed: i64,
    /// Pages that a refresh found gone but kept, until a later one or a person agrees.
    pub held: i64,
    /// Why the job as a whole was cut off.
    pub failure: Option<String>,
    /// Why a person should look at its site.
    pub attention: Option<Attention>,
    /// Crashes and failures since it last made progress.
    pub setbacks: i64,
    /// Running time so far.
    pub spent_ms: i64,
    /// When it was created.
    pub created_at: Timestamp,
    /// When it ended.
    pub finished_at: Option<Timestamp>,
    /// When it was cancelled.
    pub cancelled_at: Option<Timestamp>,
    pub(crate) attempt: i64,
    pub(crate) owner: Option<String>,
    pub(crate) lease_until: Timestamp,
}

/// A page or file that a job could not index.
#[derive(Clone, Debug, sqlx::FromRow)]
pub struct JobError {
    /// Its URL or file name.
    pub subject: String,
    /// Its document, if it had one.
    pub document_id: Option<DocumentId>,
    /// Why.
    pub error: String,
}

/// A job to be queued.
#[derive(Clone, Debug)]
pub struct NewJob {
    /// The name of its namespace.
    pub namespace: String,
    /// What it does.
    pub kind: JobKind,
    /// What was asked.
    pub request: serde_json::Value,
    /// An upload's files, whose copies are already stored.
    pub documents: Vec<NewDocument>,
    /// With the same key within a day, the earlier job is returned instead.
    pub idempotency_key: Option<String>,
    /// Keeps other processes from taking the job for as long as this one lives.
    pub reserved: bool,
}

/// A document whose copy is stored, to be indexed.
#[derive(Clone, Debug)]
pub struct NewDocument {
    /// The id under which the copy is stored.
    pub id: DocumentId,
    /// A file's name, or a page's URL.
    pub filename: String,
    /// The usual extension of its format.
    pub format: String,
    /// The character set that its site declared.
    pub charset: Option<String>,
    /// The title to use if it has none of its own.
    pub title: Option<String>,
    /// `None` for a crawled page.
    pub upload: Option<Uploaded>,
}

/// What tells an uploaded file from others.
#[derive(Clone, Debug)]
pub struct Uploaded {
    /// Its file name, after the folders that it was in below the one that was added.
    pub path: String,
    /// The SHA-256 of its bytes, in hexadecimal.
    pub digest: String,
    /// Whether it takes the place of earlier uploads with its path.
    pub replaces: bool,
}

/// The answer to a submission.
#[derive(Clone, Debug)]
pub struct Submitted {
    /// The job that does what was asked.
    pub job: Job,
    /// Whether an earlier submission had already made it.
    pub repeated: bool,
}

pub(crate) async fn insert(
    tx: &mut Conn,
    namespace: &Namespace,
    kind: JobKind,
    request: &serde_json::Value,
) -> Result<Job> {
    let insert = "INSERT INTO jobs (id, account, namespace, namespace_id, kind, request, status, created_at)
                  VALUES ($1, $2, $3, $4, $5, $6, 'processing', $7) RETURNING *";
    let Namespace { account, name, id, .. } = namespace;
    tx.one(sql!(insert, JobId::generate(), account, name, id, kind, Json(request), tx.now)).await
}

async fn insert_documents(tx: &mut Conn, job: &Job, documents: &[NewDocument]) -> Result<()> {
    let source_type = if job.kind == JobKind::Upload { SourceType::Upload } else { SourceType::Crawl };
    // Until a document has chunks, `first_chunk` keeps its place in the order sent.
    let rows =
        documents.iter().zip(0_i64..).map(|(NewDocument { id, filename, format, charset, title, upload }, place)| {
            let url = (source_type == SourceType::Crawl).then_some(filename);
            let mut row = values![id, job.account, job.namespace, job.namespace_id, job.id, filename, source_type, url];
            row.extend(values![format, charset, title, "processing", place, tx.now, tx.now]);
            let upload = upload.as_ref();
            let replaces = i64::from(upload.is_some_and(|upload| upload.replaces));
            row.extend(values![upload.map(|upload| &upload.path), upload.map(|upload| &upload.digest), replaces]);
            row
        });
    let target = "documents (id, account, namespace, namespace_id, job_id, filename, source_type, source_url,
                             format, charset, title, status, first_chunk, created_at, updated_at,
                             upload_path, upload_digest, replaces)";
    tx.insert(target, rows.collect(), "").await
}

pub(crate) async fn add_error(
    tx: &mut Conn,
    job: &JobId,
    subject: &str,
    document: Option<&DocumentId>,
    error: &str,
) -> Result<()> {
    let count = "UPDATE jobs SET failed_count = failed_count + 1 WHERE id = $1 RETURNING failed_count";
    let position: i64 = tx.scalar(sql!(count, job)).await?;
    let row = values![job, position, subject, document, error];
    tx.insert("job_errors (job_id, position, subject, document_id, error)", vec![row], "").await
}

fn by_id(id: &JobId) -> Sql {
    sql!("SELECT * FROM jobs WHERE id = $1", id)
}

impl Store {
    /// Queues a job, together with its documents.
    pub async fn submit(&self, access: &Access, new: &NewJob) -> Result<Submitted> {
        let mut tx = self.db.write().await?;
        let namespace = namespaces::lock_named(&mut tx, &access.account, &new.namespace).await?;
        if let Some(key) = &new.idempotency_key {
            let select = "SELECT * FROM jobs WHERE idempotency_key = $1 AND namespace_id = $2 AND kind = $3
                          AND created_at > $4";
            if let Some(job) = tx.optional(sql!(select, key, namespace.id, new.kind, tx.now - DAY)).await? {
                return Ok(Submitted { job, repeated: true });
            }
        }
        let unfinished = access.owned("jobs").push(" AND status = 'processing'").after("SELECT count(*)");
        if tx.scalar::<i64>(unfinished).await? >= MAX_UNFINISHED {
            return Err(Error::TooMany { what: "unfinished jobs", limit: MAX_UNFINISHED });
        }
        let job = insert(&mut tx, &namespace, new.kind, &new.request).await?;
        insert_documents(&mut tx, &job, &new.documents).await?;
        let owner = new.reserved.then_some(&self.owner.id);
        let lease_until = if new.reserved { tx.now + queue::LEASE } else { job.lease_until };
        let update = "UPDATE jobs SET taken = $2, idempotency_key = $3, owner = $4, lease_until = $5
                      WHERE id = $1 RETURNING *";
        let taken = new.documents.len() as i64;
        let job = tx.one(sql!(update, job.id, taken, new.idempotency_key, owner, lease_until)).await?;
        tx.commit().await?;
        Ok(Submitted { job, repeated: false })
    }

    /// One of the caller's jobs.
    pub async fn job(&self, access: &Access, id: &JobId) -> Result<Option<Job>> {
        self.db.read().await?.optional(access.row("jobs", id.as_str())).await
    }

    /// A page of the caller's jobs of these kinds.
    pub async fn jobs(&self, access: &Access, kinds: &[JobKind], paging: &Paging) -> Result<Listing<Job>> {
        let rows = access.visible("jobs", "namespace").and_in("kind", kinds);
        self.newest_first(rows, paging).await
    }

    /// The errors that the job had when it was read.
    pub async fn job_errors(&self, job: &Job) -> Result<Vec<JobError>> {
        if job.failed_count == 0 {
            return Ok(Vec::new());
        }
        let select = "SELECT * FROM job_errors WHERE job_id = $1 AND position <= $2 ORDER BY position";
        self.db.read().await?.all(sql!(select, job.id, job.failed_count)).await
    }
}
