//! Moving a source's documents to another namespace, vectors and all. The caller holds the locks of both.

use super::remove;
use crate::database::Conn;
use crate::sql::sql;
use crate::{Document, DocumentId, Namespace, Result, SourceId, blocklist, namespaces};

async fn move_chunks(tx: &mut Conn, document: &Document, to: &Namespace) -> Result<i64> {
    let first = namespaces::allot_chunks(tx, &to.id, document.chunk_count).await?;
    let renumber = "UPDATE chunks SET namespace_id = $2, number = number - $3 + $4
                    WHERE namespace_id = $1 AND number >= $3 AND number < $3 + $5";
    tx.execute(sql!(renumber, document.namespace_id, to.id, document.first_chunk, first, document.chunk_count)).await?;
    remove::chunks(tx, document).await?;
    Ok(first)
}

/// Also copies the blocklist. Returns the documents that had to go instead, as blocked or as older copies.
pub(crate) async fn source(
    tx: &mut Conn,
    source: &SourceId,
    from: &Namespace,
    to: &Namespace,
) -> Result<Vec<DocumentId>> {
    const OWN: &str =
        "FROM documents WHERE namespace_id = $1 AND id IN (SELECT document_id FROM origins WHERE source_id = $2)";
    let documents: Vec<Document> = tx.all(sql!(format!("SELECT * {OWN}"), from.id, source)).await?;
    if documents.iter().any(|document| document.chunk_count > 0) && to.embedder != from.embedder {
        to.check_embedder(&from.embedder)?;
        tx.execute(sql!("UPDATE namespaces SET embedder = $2 WHERE id = $1", to.id, from.embedder)).await?;
        namespaces::retire_index(tx, &to.id).await?;
    }
    let twice = format!(
        "SELECT id FROM documents WHERE namespace_id = $3 AND status <> 'processing'
         AND source_url IN (SELECT source_url {OWN} AND status = 'ready')"
    );
    let mut removed: Vec<DocumentId> = tx.column(sql!(twice, from.id, source, to.id)).await?;
    remove::documents(tx, &removed).await?;

    for document in &documents {
        let first = if document.chunk_count > 0 { move_chunks(tx, document, to).await? } else { 0 };
        let update = "UPDATE documents SET namespace = $2, namespace_id = $3, first_chunk = $4 WHERE id = $1";
        tx.execute(sql!(update, document.id, to.name, to.id, first)).await?;
    }
    let links = "INSERT INTO page_links (namespace_id, page, links)
                 SELECT $2, page, links FROM page_links WHERE namespace_id = $1 ON CONFLICT DO NOTHING";
    tx.execute(sql!(links, from.id, to.id)).await?;

    let blocked = blocklist::copy(tx, from, to).await?;
    remove::documents(tx, &blocked).await?;
    removed.extend(blocked);
    Ok(removed)
}
