//! What a refresh knows of earlier crawls, and which documents it may replace or remove.

use std::collections::{HashMap, HashSet};

use super::{Origin, by_id};
use crate::database::Conn;
use crate::documents::remove;
use crate::sql::sql;
use crate::{DAY, Document, DocumentId, Job, JobId, Json, Lease, NamespaceId, Result, Store, Timestamp};

/// Below this many pages, losing most of them is too ordinary to be taken for a fault of the site.
const HOLD_FROM: i64 = 10;

/// The ready document of a URL.
#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Earlier {
    /// The document.
    pub document_id: DocumentId,
    /// A digest of its extracted text.
    pub text_digest: Vec<u8>,
    /// What the crawler left for its next visit.
    pub memo: Json<serde_json::Value>,
}

/// A page that the namespace holds.
#[derive(Clone, Debug, sqlx::FromRow)]
pub struct KnownPage {
    /// Its recorded URL.
    pub url: String,
    /// The exact URL that last served it.
    pub answered_url: String,
    /// Links from a seed, when it was last reached.
    pub depth: i64,
}

/// The site's word that a URL no longer has its page.
#[derive(Clone, Debug)]
pub enum Gone {
    /// It redirects elsewhere for good.
    Moved {
        /// The recorded URL.
        url: String,
        /// Where it leads.
        to: String,
    },
    /// It is not found, or is forbidden to us. That counts only for the very spelling that last served the page.
    Missing {
        /// The recorded URL.
        url: String,
        /// The spelling that was asked for.
        requested: String,
    },
}

const ORIGINS_AT: &str = "document_id IN (SELECT id FROM documents WHERE namespace_id = $1 AND source_url = $2)";

/// The other documents of a page, and those of the URLs that it has moved from.
pub(crate) async fn replaced_by(tx: &mut Conn, document: &Document) -> Result<Vec<DocumentId>> {
    let select = sql!("SELECT moved_from FROM origins WHERE document_id = $1", document.id);
    let Json(mut urls): Json<Vec<String>> = tx.scalar(select).await?;
    urls.extend(document.source_url.clone());
    let others = "SELECT id FROM documents WHERE namespace_id = $1 AND id <> $2 AND status <> 'processing'";
    tx.column(sql!(others, document.namespace_id, document.id).and_in("source_url", &urls)).await
}

pub(super) async fn failed_at(tx: &mut Conn, namespace: &NamespaceId, url: &str) -> Result<Vec<DocumentId>> {
    let select = "SELECT id FROM documents WHERE namespace_id = $1 AND source_url = $2 AND status = 'failed'";
    tx.column(sql!(select, namespace, url)).await
}

/// Notes that a document is up to date, and returns the duplicates that it makes needless. `None` if it is gone.
pub(super) async fn confirm(
    tx: &mut Conn,
    id: &DocumentId,
    depth: i64,
    origin: &Origin,
) -> Result<Option<Vec<DocumentId>>> {
    let update = "UPDATE origins SET answered_url = $2, depth = $3, memo = $4, checked_at = $5, moved_from = '[]',
                  gone_in_job = NULL, held_since = NULL WHERE document_id = $1";
    tx.execute(sql!(update, id, origin.answered_url, depth, Json(&origin.memo), tx.now)).await?;
    match tx.optional(sql!("SELECT * FROM documents WHERE id = $1", id)).await? {
        Some(document) => replaced_by(tx, &document).await.map(Some),
        None => Ok(None),
    }
}

/// Sends a page whose old text is kept to the back of the line of pages to check.
pub(super) async fn note_check(tx: &mut Conn, job: &Job, url: &str) -> Result<()> {
    let update = format!("UPDATE origins SET checked_at = $3 WHERE {ORIGINS_AT}");
    tx.execute(sql!(update, job.namespace_id, url, tx.now)).await.map(drop)
}

pub(super) async fn mark_gone(tx: &mut Conn, job: &Job, gone: &[Gone]) -> Result<()> {
    for gone in gone {
        let (url, moved_to, requested) = match gone {
            Gone::Moved { url, to } => (url, Some(to), None),
            Gone::Missing { url, requested } => (url, None, Some(requested)),
        };
        let mark = format!("UPDATE origins SET gone_in_job = $3, moved_to = $4, checked_at = $5 WHERE {ORIGINS_AT}");
        tx.execute(sql!(mark, job.namespace_id, url, job.id, moved_to, tx.now).and_eq("answered_url", requested))
            .await?;
    }
    Ok(())
}

#[derive(sqlx::FromRow)]
struct GoneDocument {
    id: DocumentId,
    url: String,
    held_since: Option<Timestamp>,
    /// Where it has moved, if that has a ready document.
    successor: Option<String>,
}

fn pages<'a>(documents: impl IntoIterator<Item = &'a GoneDocument>) -> i64 {
    documents.into_iter().map(|document| &document.url).collect::<HashSet<_>>().len() as i64
}

/// Removes the pages that the site said are gone, and returns their documents. When that is most of the site, a
/// botched deploy is likelier than a real removal, so each waits until a refresh a day later says the same.
pub(super) async fn settle_removals(tx: &mut Conn, job: &JobId) -> Result<Vec<DocumentId>> {
    let known = tx.one::<Job>(by_id(job)).await?.known_pages.unwrap_or(0);
    let select = "SELECT d.id, d.source_url AS url, o.held_since, (
                      SELECT min(s.source_url) FROM documents s
                      WHERE s.namespace_id = d.namespace_id AND s.source_url = o.moved_to AND s.status = 'ready'
                  ) AS successor
                  FROM origins o JOIN documents d ON d.id = o.document_id WHERE o.gone_in_job = $1";
    let gone: Vec<GoneDocument> = tx.all(sql!(select, job)).await?;
    let mut claimants = HashMap::<_, HashSet<_>>::new();
    for document in &gone {
        claimants.entry(&document.successor).or_default().insert(&document.url);
    }
    // A page that lives on at an address of its own is not lost, and holding it would keep its old text citable.
    let is_lost = |document: &&GoneDocument| document.successor.is_none() || claimants[&document.successor].len() > 1;
    let suspect = known >= HOLD_FROM && pages(gone.iter().filter(is_lost)) * 2 > known;
    let is_confirmed = |document: &GoneDocument| document.held_since.is_some_and(|since| since + DAY <= tx.now);
    let (held, removed): (Vec<_>, Vec<_>) =
        gone.iter().partition(|document| suspect && is_lost(document) && !is_confirmed(document));
    let hold = "UPDATE origins SET held_since = coalesce(held_since, $2) WHERE gone_in_job = $1";
    tx.execute(sql!(hold, job, tx.now)).await?;
    tx.execute(sql!(
        "UPDATE jobs SET removed = $2, held = $3 WHERE id = $1",
        job,
        pages(removed.iter().copied()),
        pages(held)
    ))
    .await?;
    let removed: Vec<_> = removed.into_iter().map(|document| document.id.clone()).collect();
    remove::documents(tx, &removed).await?;
    Ok(removed)
}

impl Store {
    /// The newest ready document of a URL.
    pub async fn earlier(&self, namespace: &NamespaceId, url: &str) -> Result<Option<Earlier>> {
        let select =
            "SELECT o.document_id, o.text_digest, o.memo FROM documents d JOIN origins o ON o.document_id = d.id
                      WHERE d.namespace_id = $1 AND d.source_url = $2 AND d.status = 'ready'
                      ORDER BY d.created_at DESC LIMIT 1";
        self.db.read().await?.optional(sql!(select, namespace, url)).await
    }

    /// The crawled pages of the job's namespace that are `in_scope`, least recently checked first.
    /// The first call for a job notes how many there are, to judge its removals by.
    pub async fn known_pages(&self, lease: &Lease, in_scope: impl Fn(&KnownPage) -> bool) -> Result<Vec<KnownPage>> {
        let select = "SELECT d.source_url AS url, o.answered_url, o.depth FROM documents d
                      JOIN origins o ON o.document_id = d.id WHERE d.namespace_id = $1 ORDER BY o.checked_at, d.id";
        let mut pages: Vec<KnownPage> = self.db.read().await?.all(sql!(select, lease.job.namespace_id)).await?;
        let mut seen = HashSet::new();
        pages.retain(|page| in_scope(page) && seen.insert(page.url.clone()));
        if lease.job.known_pages.is_none() {
            let (mut tx, _) = self.advance(lease).await?;
            tx.execute(sql!("UPDATE jobs SET known_pages = $2 WHERE id = $1", lease.job.id, pages.len() as i64))
                .await?;
            tx.commit().await?;
        }
        Ok(pages)
    }
}
