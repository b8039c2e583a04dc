//! What a refresh knows of earlier crawls, and which documents it may replace or remove.

use std::collections::HashSet;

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

pub(super) async fn mark_gone(tx: &mut Conn, job: &Job, urls: &[String]) -> Result<()> {
    for url in urls {
        let mark = "UPDATE origins SET gone_in_job = $1, checked_at = $4
                    WHERE document_id IN (SELECT id FROM documents WHERE namespace_id = $2 AND source_url = $3)";
        tx.execute(sql!(mark, job.id, job.namespace_id, url, tx.now)).await?;
    }
    Ok(())
}

/// Removes the pages that the site said are gone, and returns their documents. When that is most of the site, a
/// botched deploy is likelier than a real removal, so each waits until a refresh a day later says the same.
pub(super) async fn settle_removals(tx: &mut Conn, job: &JobId) -> Result<Vec<DocumentId>> {
    let known = tx.one::<Job>(by_id(job)).await?.known_pages.unwrap_or(0);
    let select = "SELECT d.id, d.source_url, o.held_since FROM origins o JOIN documents d ON d.id = o.document_id
                  WHERE o.gone_in_job = $1";
    let gone: Vec<(DocumentId, String, Option<Timestamp>)> = tx.all(sql!(select, job)).await?;
    let pages = |rows: &[(_, String, _)]| rows.iter().map(|(_, url, _)| url).collect::<HashSet<_>>().len() as i64;
    let suspect = known >= HOLD_FROM && pages(&gone) * 2 > known;
    let (removed, held): (Vec<_>, Vec<_>) =
        gone.into_iter().partition(|(.., since)| !suspect || since.is_some_and(|since| since + DAY <= tx.now));
    let hold = "UPDATE origins SET held_since = coalesce(held_since, $2) WHERE gone_in_job = $1";
    tx.execute(sql!(hold, job, tx.now)).await?;
    tx.execute(sql!("UPDATE jobs SET removed = $2, held = $3 WHERE id = $1", job, pages(&removed), pages(&held)))
        .await?;
    let removed: Vec<_> = removed.into_iter().map(|(id, ..)| id).collect();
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
