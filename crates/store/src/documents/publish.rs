//! A document's step from `processing` to `ready` or `failed`, with all that follows from it, in one transaction.

use std::ops::Range;

use super::reread::NEVER;
use super::{blocked, remove, replaced};
use crate::database::Conn;
use crate::jobs::{self, refresh};
use crate::sql::{sql, values};
use crate::{Document, DocumentId, JobKind, Json, Lease, Outcome, Result, Store, namespaces};

/// A document's content, ready to be searched.
#[derive(Clone, Debug)]
pub struct Indexed {
    /// The title that the document gives itself.
    pub title: Option<String>,
    /// The day on which it came out, as YYYY-MM-DD, if it is a news item.
    pub published: Option<String>,
    /// What could not be read.
    pub warnings: Vec<String>,
    /// Whether it has live text under a redaction.
    pub has_failed_redaction: bool,
    /// The model that made the vectors.
    pub embedder: String,
    /// At least one chunk.
    pub chunks: Vec<NewChunk>,
}

/// A chunk and its vector.
#[derive(Clone, Debug)]
pub struct NewChunk {
    /// Equal for chunks that may share a vector.
    pub digest: i64,
    /// The path of headings above it.
    pub heading: String,
    /// Its page or slide.
    pub page: Option<i64>,
    /// Its Markdown.
    pub text: String,
    /// The links in that.
    pub links: Vec<ChunkLink>,
    /// Its vector, in the search index's encoding.
    pub vector: Vec<u8>,
}

/// A link in a chunk, or a button after some of its words.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct ChunkLink {
    /// What it says.
    pub text: String,
    /// Absolute.
    pub url: String,
    /// The bytes of the chunk's text that it covers, which are none for a button.
    pub span: Range<usize>,
}

pub(super) async fn in_status(tx: &mut Conn, id: &DocumentId, status: &str) -> Result<Option<Document>> {
    tx.optional(sql!("SELECT * FROM documents WHERE id = $1 AND status = $2", id, status)).await
}

pub(super) async fn write_chunks(tx: &mut Conn, document: &Document, indexed: &Indexed) -> Result<()> {
    let count = indexed.chunks.len() as i64;
    let first = namespaces::allot_chunks(tx, &document.namespace_id, count).await?;
    let rows = indexed.chunks.iter().zip(first..).map(|(chunk, number)| {
        let NewChunk { digest, heading, page, text, links, vector } = chunk;
        values![document.namespace_id, number, document.id, digest, page, heading, text, Json(links), vector]
    });
    let target = "chunks (namespace_id, number, document_id, digest, page, heading, text, links, vector)";
    tx.insert(target, rows.collect(), "").await?;
    let update = "UPDATE documents SET first_chunk = $2, chunk_count = $3 WHERE id = $1";
    tx.execute(sql!(update, document.id, first, count)).await.map(drop)
}

/// Stores what a reading found besides the chunks.
pub(super) async fn describe(tx: &mut Conn, document: &Document, indexed: &Indexed) -> Result<()> {
    let update =
        "UPDATE documents SET title = coalesce($2, title), warnings = $3, published = $4, failed_redaction = $5,
                  reread_at = $6 WHERE id = $1";
    let Indexed { title, warnings, published, .. } = indexed;
    let failed_redaction = i64::from(indexed.has_failed_redaction);
    tx.execute(sql!(update, document.id, title, Json(warnings), published, failed_redaction, NEVER)).await.map(drop)
}

/// Gives the row of the pages report that waits on this document its outcome.
async fn report(tx: &mut Conn, document: &Document, outcome: Outcome, detail: Option<&str>) -> Result<()> {
    let update = "UPDATE pages SET outcome = $3, detail = coalesce(detail || ' ' || $4, $4, detail),
                  change = CASE WHEN $3 <> 'indexed' THEN NULL WHEN earlier_id IS NULL THEN 'added' ELSE 'changed' END
                  WHERE job_id = $1 AND position = (SELECT page_position FROM origins WHERE document_id = $2)";
    tx.execute(sql!(update, document.job_id, document.id, outcome, detail)).await.map(drop)
}

/// Marks a waiting document as failed, in its job too. `detail` is for the pages report.
pub(crate) async fn fail(tx: &mut Conn, document: &Document, error: &str, detail: &str) -> Result<()> {
    let update = "UPDATE documents SET status = 'failed', error = $2, updated_at = $3, warnings = $4 WHERE id = $1";
    // The error of a crawled page is always the same sentence, so its cause is kept beside it.
    let causes: Vec<_> = (detail != error).then_some(detail).into_iter().collect();
    tx.execute(sql!(update, document.id, error, tx.now.max(document.created_at), Json(&causes))).await?;
    report(tx, document, Outcome::Failed, Some(detail)).await?;
    jobs::add_error(tx, &document.job_id, &document.filename, Some(&document.id), error).await
}

impl Store {
    /// Makes a waiting document searchable. The documents that it replaces go in the same step.
    /// Nothing happens to a document that was deleted meanwhile.
    pub async fn publish(&self, lease: &Lease, id: &DocumentId, indexed: &Indexed) -> Result<()> {
        let (mut tx, namespace) = self.advance(lease).await?;
        let Some(document) = in_status(&mut tx, id, "processing").await? else { return Ok(()) };
        if blocked::turn_away(&mut tx, &namespace, &document, indexed).await? {
            tx.commit().await?;
            self.delete_copies_eventually(std::slice::from_ref(id)).await;
            return Ok(());
        }
        namespace.check_embedder(&indexed.embedder)?;
        if namespace.embedder != indexed.embedder {
            tx.execute(sql!("UPDATE namespaces SET embedder = $2 WHERE id = $1", namespace.id, indexed.embedder))
                .await?;
            namespaces::retire_index(&mut tx, &namespace.id).await?;
        }
        write_chunks(&mut tx, &document, indexed).await?;
        describe(&mut tx, &document, indexed).await?;
        let ready = "UPDATE documents SET status = 'ready', updated_at = $2 WHERE id = $1";
        tx.execute(sql!(ready, id, tx.now.max(document.created_at))).await?;
        tx.execute(sql!("UPDATE jobs SET indexed_count = indexed_count + 1 WHERE id = $1", lease.job.id)).await?;
        if lease.job.kind != JobKind::Upload {
            let warnings = Some(indexed.warnings.join(" ")).filter(|warnings| !warnings.is_empty());
            report(&mut tx, &document, Outcome::Indexed, warnings.as_deref()).await?;
        }
        let replaced = match lease.job.kind {
            JobKind::Refresh => refresh::replaced_by(&mut tx, &document).await?,
            JobKind::Upload => replaced::settle(&mut tx, id).await?,
            JobKind::Crawl => Vec::new(),
        };
        remove::documents(&mut tx, &replaced).await?;
        tx.commit().await?;
        self.delete_copies_eventually(&replaced).await;
        Ok(())
    }

    /// Gives up on a waiting document. `error` is shown on it and its job, and `detail` in the pages report.
    pub async fn fail_document(&self, lease: &Lease, id: &DocumentId, error: &str, detail: &str) -> Result<()> {
        let (mut tx, _) = self.advance(lease).await?;
        if let Some(document) = in_status(&mut tx, id, "processing").await? {
            fail(&mut tx, &document, error, detail).await?;
        }
        tx.commit().await
    }
}
