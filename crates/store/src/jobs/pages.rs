//! Every URL that a crawl has met: its durable frontier while it runs, and its report afterwards.

use std::collections::BTreeMap;

use super::{NewDocument, add_error, insert_documents, refresh};
use crate::blocklist::Trace;
use crate::database::Conn;
use crate::documents::{publish, remove};
use crate::sql::{sql, values};
use crate::{
    Blocklist, Change, DocumentId, Job, JobId, JobKind, Json, Lease, Listing, Outcome, Paging, Result, Sight, Store,
};

/// One URL of a crawl.
#[derive(Clone, Debug, PartialEq, Eq, sqlx::FromRow)]
pub struct PageRow {
    /// Its place in the order in which the crawl met its URLs.
    pub position: i64,
    /// The URL as it is recorded and compared.
    pub url: String,
    /// The URL as it is requested.
    pub linked_as: String,
    /// The text of the link to it.
    pub link_text: String,
    /// Links followed from a seed.
    pub depth: i64,
    /// The page that led to it.
    pub found_on: Option<String>,
    /// What came of it.
    pub outcome: Outcome,
    /// Why, in a sentence.
    pub detail: Option<String>,
    /// What the site answered.
    pub http_status: Option<i64>,
    /// Its document.
    pub document_id: Option<DocumentId>,
    /// The ready document that it had when the crawl began, if that is the crawl's to judge.
    pub earlier_id: Option<DocumentId>,
    /// What the crawl saw of it.
    pub sight: Option<Sight>,
    /// The URL that it redirects to or is a copy of, if that has a row too.
    pub leads_to: Option<String>,
    /// What became of its document.
    pub change: Option<Change>,
}

impl PageRow {
    /// The `detail` of a URL that the namespace's blocklist keeps out.
    pub const BLOCKED: &str = "It is blocked.";

    /// Its `detail`, and what followed for the document that it had.
    pub fn explanation(&self) -> Option<String> {
        let consequence = match self.change {
            Some(Change::Removed) => "Its document was removed.",
            Some(Change::Held) => "Its removal is held, so its old text is still in use.",
            Some(Change::Failing) => "Its old text is still in use.",
            Some(Change::Added | Change::Changed) | None => return self.detail.clone(),
        };
        Some(self.detail.as_ref().map_or_else(|| consequence.into(), |detail| format!("{detail} {consequence}")))
    }

    fn block(&mut self) {
        self.outcome = Outcome::OutOfScope;
        self.sight = Some(Sight::LeftOut);
        self.detail = Some(Self::BLOCKED.into());
        self.link_text.clear();
    }
}

/// Narrows a crawl's report.
#[derive(Clone, Copy, Debug, Default)]
pub struct PageFilter {
    /// Only this outcome.
    pub outcome: Option<Outcome>,
    /// Only this change.
    pub change: Option<Change>,
}

/// What a later refresh needs to know of a fetched page.
#[derive(Clone, Debug)]
pub struct Origin {
    /// The exact URL that served it.
    pub answered_url: String,
    /// A digest of its extracted text.
    pub text_digest: Vec<u8>,
    /// The SHA-256 of its bytes.
    pub body_digest: Vec<u8>,
    /// URLs that redirect to it for good.
    pub moved_from: Vec<String>,
    /// Whatever the crawler wants back when it next visits.
    pub memo: serde_json::Value,
}

/// What a fetched page adds to its job.
#[derive(Clone, Debug)]
pub enum Arrival {
    /// An entry in the job's errors, and nothing else.
    HttpError(String),
    /// It counts as crawled, and has no document.
    NoText,
    /// Its document stays.
    Unchanged(DocumentId, Origin),
    /// It has a document that waits to be indexed.
    New(NewDocument, Origin),
    /// It has a failed document, with this error.
    Unreadable(NewDocument, Origin, String),
}

/// One step of a crawl.
#[derive(Clone, Debug, Default)]
pub struct Progress {
    /// The page that was fetched.
    pub page: Option<(PageRow, Arrival)>,
    /// Other URLs that are new or have their outcome.
    pub rows: Vec<PageRow>,
    /// The URLs that the fetched page links to, if it was the real page.
    pub links: Option<Vec<String>>,
    /// The job's requests so far.
    pub requests: i64,
}

async fn upsert(tx: &mut Conn, job: &JobId, rows: &[PageRow]) -> Result<()> {
    // PostgreSQL refuses to change one row twice in a statement.
    let latest: BTreeMap<_, _> = rows.iter().map(|row| (row.position, row)).collect();
    let rows = latest.into_values().map(|row| {
        let PageRow { position, url, linked_as, link_text, depth, found_on, outcome, detail, .. } = row;
        let mut all = values![job, position, url, linked_as, link_text, depth, found_on, outcome, detail];
        all.extend(values![row.http_status, row.document_id, row.earlier_id, row.sight, row.leads_to]);
        all
    });
    let target = "pages (job_id, position, url, linked_as, link_text, depth, found_on, outcome, detail,
                         http_status, document_id, earlier_id, sight, leads_to)";
    let or_update = "ON CONFLICT (job_id, position) DO UPDATE SET linked_as = excluded.linked_as,
                     depth = excluded.depth, outcome = excluded.outcome, detail = excluded.detail,
                     http_status = excluded.http_status, document_id = excluded.document_id,
                     sight = excluded.sight, leads_to = excluded.leads_to,
                     link_text = CASE WHEN excluded.outcome = 'out_of_scope' THEN excluded.link_text ELSE pages.link_text END";
    tx.insert(target, rows.collect(), or_update).await
}

pub(super) async fn all(conn: &mut Conn, job: &JobId) -> Result<Vec<PageRow>> {
    conn.all(sql!("SELECT * FROM pages WHERE job_id = $1 ORDER BY position", job)).await
}

async fn add_document(tx: &mut Conn, job: &Job, row: &PageRow, new: &NewDocument, origin: &Origin) -> Result<()> {
    insert_documents(tx, job, std::slice::from_ref(new)).await?;
    let Origin { answered_url, text_digest, moved_from, memo, .. } = origin;
    let mut origin = values![new.id, answered_url, row.position, row.depth, text_digest, Json(moved_from), Json(memo)];
    origin.extend(values![tx.now, tx.now, job.source_id]);
    let target = "origins (document_id, answered_url, page_position, depth, text_digest, moved_from, memo,
                           checked_at, confirmed_at, source_id)";
    tx.insert(target, vec![origin], "").await?;
    match &row.earlier_id {
        Some(earlier) => refresh::inherit(tx, &new.id, earlier).await,
        None => Ok(()),
    }
}

async fn is_blocked(tx: &mut Conn, job: &Job, blocklist: &Blocklist, row: &PageRow, origin: &Origin) -> Result<bool> {
    if blocklist.is_empty() {
        return Ok(false);
    }
    let is_named = blocklist.matches(&row.url) || blocklist.matches(&origin.answered_url);
    Ok(is_named || Trace::bytes(&origin.body_digest).is_blocked(tx, &job.account, &job.namespace).await?)
}

/// Applies a fetched page, and returns the documents whose copies must go.
async fn arrive(
    tx: &mut Conn,
    job: &Job,
    blocklist: &Blocklist,
    mut row: PageRow,
    arrival: &Arrival,
) -> Result<Vec<DocumentId>> {
    let mut removed = Vec::new();
    if let Arrival::New(new, origin) | Arrival::Unreadable(new, origin, _) = arrival {
        if is_blocked(tx, job, blocklist, &row, origin).await? {
            row.block();
            upsert(tx, &job.id, &[row]).await?;
            tx.execute(sql!("INSERT INTO doomed_copies (document_id) VALUES ($1)", new.id)).await?;
            return Ok(vec![new.id.clone()]);
        }
        if job.kind == JobKind::Refresh {
            removed = refresh::failed_at(tx, &job.namespace_id, &row.url).await?;
        }
        add_document(tx, job, &row, new, origin).await?;
        row.document_id = Some(new.id.clone());
    }
    let taken = i64::from(!matches!(arrival, Arrival::HttpError(_)));
    let mut indexed = 0_i64;
    match arrival {
        Arrival::HttpError(error) => add_error(tx, &job.id, &row.url, None, error).await?,
        Arrival::Unchanged(id, origin) => match refresh::confirm(tx, job, id, row.depth, origin).await? {
            Some(duplicates) => {
                removed = duplicates;
                row.document_id = Some(id.clone());
                indexed = 1;
            }
            None => row.detail = Some("Its document was deleted during the crawl.".into()),
        },
        Arrival::Unreadable(new, _, error) => {
            let document = tx.one(sql!("SELECT * FROM documents WHERE id = $1", new.id)).await?;
            publish::fail(tx, &document, error, row.detail.as_deref().unwrap_or(error)).await?;
        }
        Arrival::New(..) | Arrival::NoText => {}
    }
    upsert(tx, &job.id, &[row]).await?;
    let count = "UPDATE jobs SET taken = taken + $2, indexed_count = indexed_count + $3 WHERE id = $1";
    tx.execute(sql!(count, job.id, taken, indexed)).await?;
    remove::documents(tx, &removed).await?;
    Ok(removed)
}

impl Store {
    /// Records one step of a crawl, whole or not at all.
    pub async fn record(&self, lease: &Lease, mut progress: Progress) -> Result<()> {
        // That would pass for progress, and a job that fails at once after it would be retried for ever.
        if progress.page.is_none() && progress.rows.is_empty() {
            return Ok(());
        }
        let job = &lease.job;
        let (mut tx, _) = self.advance(lease).await?;
        tx.execute(sql!("UPDATE jobs SET requests = $2 WHERE id = $1", job.id, progress.requests)).await?;
        // Read under the namespace's lock, so that an entry added in mid-crawl holds too.
        let blocklist = Blocklist::read(&mut tx, &job.account, &job.namespace).await?;
        for row in progress.rows.iter_mut().filter(|row| blocklist.matches(&row.url)) {
            row.block();
        }
        upsert(&mut tx, &job.id, &progress.rows).await?;
        if let (Some((row, _)), Some(links)) = (&progress.page, &progress.links) {
            refresh::links::note(&mut tx, &job.namespace_id, &row.url, links).await?;
        }
        let removed = match progress.page {
            Some((row, arrival)) => arrive(&mut tx, job, &blocklist, row, &arrival).await?,
            None => Vec::new(),
        };
        tx.commit().await?;
        self.delete_copies_eventually(&removed).await;
        Ok(())
    }

    /// All the URLs that a crawl has met, in order.
    pub async fn frontier(&self, job: &JobId) -> Result<Vec<PageRow>> {
        all(&mut self.db.read().await?, job).await
    }

    /// A page of a crawl's report.
    pub async fn pages(&self, job: &JobId, only: PageFilter, paging: &Paging) -> Result<Listing<PageRow>> {
        let select =
            sql!("SELECT * FROM pages WHERE job_id = $1 AND position >= $2", job, paging.next_position(job.as_str())?);
        let select = select.and_eq("outcome", only.outcome).and_eq("change", only.change);
        let select = select.push(" ORDER BY position").push(&paging.limit_clause());
        Ok(paging.cut(self.db.read().await?.all(select).await?))
    }

    /// How many of a crawl's URLs have each outcome, commonest first.
    pub async fn outcome_counts(&self, job: &JobId) -> Result<Vec<(Outcome, i64)>> {
        let select = "SELECT outcome, count(*) FROM pages WHERE job_id = $1 GROUP BY outcome ORDER BY 2 DESC, 1";
        self.db.read().await?.all(sql!(select, job)).await
    }

    /// How many of a crawl's URLs have each change.
    pub async fn change_counts(&self, job: &JobId) -> Result<Vec<(Change, i64)>> {
        let select = "SELECT change, count(*) FROM pages WHERE job_id = $1 AND change IS NOT NULL GROUP BY change";
        self.db.read().await?.all(sql!(select, job)).await
    }
}
