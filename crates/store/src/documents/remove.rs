//! Deleting documents. The caller of each free function holds the namespace's lock, and deletes the stored copies
//! after its commit; should it die first, `doomed_copies` remembers them.

use super::publish;
use crate::database::Conn;
use crate::sql::sql;
use crate::{Access, Document, DocumentId, DocumentStatus, NamespaceId, Result, Store, audit, namespaces};

const DELETED_EARLY: &str = "Document was deleted before it was processed.";

pub(super) async fn chunks(tx: &mut Conn, document: &Document) -> Result<()> {
    let (namespace_id, first_chunk, chunk_count) = (&document.namespace_id, document.first_chunk, document.chunk_count);
    let delete = "DELETE FROM chunks WHERE namespace_id = $1 AND number >= $2 AND number < $3";
    tx.execute(sql!(delete, namespace_id, first_chunk, first_chunk + chunk_count)).await?;
    let raise = "UPDATE namespaces SET version = version + 1, chunk_count = chunk_count - $2
                 WHERE id = $1 RETURNING version";
    let version: i64 = tx.scalar(sql!(raise, namespace_id, chunk_count)).await?;
    let log = "INSERT INTO removals (namespace_id, version, first_chunk, chunk_count, created_at)
               VALUES ($1, $2, $3, $4, $5)";
    tx.execute(sql!(log, namespace_id, version, first_chunk, chunk_count, tx.now)).await.map(drop)
}

/// Removes a document, and returns it as it was.
async fn document(tx: &mut Conn, id: &DocumentId) -> Result<Option<Document>> {
    let Some(document) = tx.optional::<Document>(sql!("SELECT * FROM documents WHERE id = $1", id)).await? else {
        return Ok(None);
    };
    match document.status {
        DocumentStatus::Ready => chunks(tx, &document).await?,
        DocumentStatus::Processing => publish::fail(tx, &document, DELETED_EARLY, DELETED_EARLY).await?,
        DocumentStatus::Failed => {}
    }
    tx.execute(sql!("DELETE FROM documents WHERE id = $1", id)).await?;
    tx.execute(sql!("INSERT INTO doomed_copies (document_id) VALUES ($1)", id)).await?;
    Ok(Some(document))
}

pub(crate) async fn documents(tx: &mut Conn, ids: &[DocumentId]) -> Result<()> {
    for id in ids {
        document(tx, id).await?;
    }
    Ok(())
}

/// Empties a namespace that has no running job. Nothing is logged, so its index must be retired.
pub(crate) async fn everything(tx: &mut Conn, namespace: &NamespaceId) -> Result<Vec<DocumentId>> {
    for statement in [
        "INSERT INTO doomed_copies (document_id) SELECT id FROM documents WHERE namespace_id = $1",
        "DELETE FROM chunks WHERE namespace_id = $1",
        "DELETE FROM page_links WHERE namespace_id = $1",
        "UPDATE namespaces SET version = version + 1, chunk_count = 0 WHERE id = $1",
    ] {
        tx.execute(sql!(statement, namespace)).await?;
    }
    tx.column(sql!("DELETE FROM documents WHERE namespace_id = $1 RETURNING id", namespace)).await
}

impl Store {
    /// Deletes a document's chunks, row and stored copy, and returns it as it was.
    pub async fn delete_document(&self, access: &Access, id: &DocumentId) -> Result<Option<Document>> {
        let Some(found) = self.document(access, id).await? else { return Ok(None) };
        let mut tx = self.db.write().await?;
        namespaces::lock(&mut tx, &found.namespace_id).await?;
        let Some(deleted) = document(&mut tx, id).await? else { return Ok(None) };
        audit::commit(tx, access, "document.delete", id).await?;
        self.delete_copies(&[found.summary.id]).await?;
        Ok(Some(deleted))
    }

    pub(crate) async fn delete_copies(&self, ids: &[DocumentId]) -> Result<()> {
        for batch in ids.chunks(100) {
            self.copies.delete(batch).await?;
            let mut tx = self.db.write().await?;
            tx.execute(sql!("DELETE FROM doomed_copies WHERE 1 = 1").and_in("document_id", batch)).await?;
            tx.commit().await?;
        }
        Ok(())
    }

    /// For a job, whose own work has committed and must not be taken for failed.
    pub(crate) async fn delete_copies_eventually(&self, ids: &[DocumentId]) {
        if let Err(error) = self.delete_copies(ids).await {
            tracing::warn!(%error, "stored copies of removed documents are left for the next sweep");
        }
    }
}
