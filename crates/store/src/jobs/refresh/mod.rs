//! What a refresh knows of earlier crawls, and what it does with that.
//!
//! While it runs, it only replaces documents and notes what it sees. At its end, [`settle`] applies the [`policy`].

mod held;
pub(crate) mod links;
pub(crate) mod policy;
mod seen;
mod settle;

pub(super) use settle::settle;

use super::Origin;
use crate::database::Conn;
use crate::sql::sql;
use crate::{Document, DocumentId, DocumentStatus, Job, Json, NamespaceId, Result, SourceId, Store, Timestamp};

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

/// A crawled document that the namespace holds.
#[derive(Clone, Debug, sqlx::FromRow)]
pub struct KnownPage {
    /// The document.
    pub document_id: DocumentId,
    /// Whether it is ready, or failed.
    pub status: DocumentStatus,
    /// Its recorded URL.
    pub url: String,
    /// The exact URL that last served it.
    pub answered_url: String,
    /// Links from a seed, when it was last reached.
    pub depth: i64,
    /// The source that keeps it up to date, if that still exists.
    pub source_id: Option<SourceId>,
    /// A digest of its extracted text.
    pub text_digest: Vec<u8>,
    pub(crate) format: String,
    pub(crate) linked_as: Option<String>,
    pub(crate) failing_since: Option<Timestamp>,
    pub(crate) held_since: Option<Timestamp>,
}

/// Least recently checked first.
pub(crate) async fn known_pages(conn: &mut Conn, namespace: &NamespaceId) -> Result<Vec<KnownPage>> {
    let select = "SELECT o.document_id, d.status, d.source_url AS url, o.answered_url, o.depth, s.id AS source_id,
                         o.text_digest, d.format, o.linked_as, o.failing_since, o.held_since
                  FROM documents d JOIN origins o ON o.document_id = d.id LEFT JOIN sources s ON s.id = o.source_id
                  WHERE d.namespace_id = $1 AND d.status <> 'processing' ORDER BY o.checked_at, d.id";
    conn.all(sql!(select, namespace)).await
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

/// Gives a page's new document the source of its old one, and the link that led to that.
pub(super) async fn inherit(tx: &mut Conn, new: &DocumentId, old: &DocumentId) -> Result<()> {
    let update = "UPDATE origins SET linked_as = (SELECT linked_as FROM origins WHERE document_id = $2),
                  source_id = coalesce(source_id, (SELECT source_id FROM origins WHERE document_id = $2))
                  WHERE document_id = $1";
    tx.execute(sql!(update, new, old)).await.map(drop)
}

/// Notes that a document is up to date, and returns the duplicates that it makes needless. `None` if it is gone.
pub(super) async fn confirm(
    tx: &mut Conn,
    job: &Job,
    id: &DocumentId,
    depth: i64,
    origin: &Origin,
) -> Result<Option<Vec<DocumentId>>> {
    let update = "UPDATE origins SET answered_url = $2, depth = $3, memo = $4, checked_at = $5, confirmed_at = $5,
                  source_id = coalesce($6, source_id), moved_from = '[]', gone_in_job = NULL, failing_since = NULL
                  WHERE document_id = $1";
    tx.execute(sql!(update, id, origin.answered_url, depth, Json(&origin.memo), tx.now, job.source_id)).await?;
    match tx.optional(sql!("SELECT * FROM documents WHERE id = $1", id)).await? {
        Some(document) => replaced_by(tx, &document).await.map(Some),
        None => Ok(None),
    }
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

    /// The crawled documents of a namespace, least recently checked first.
    pub async fn known_pages(&self, namespace: &NamespaceId) -> Result<Vec<KnownPage>> {
        known_pages(&mut self.db.read().await?, namespace).await
    }
}
