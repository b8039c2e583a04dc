//! Giving a ready document the text of a later reading of its stored copy. It answers with the old text until then.

use std::time::Duration;

use super::publish::{describe, in_status, write_chunks};
use super::remove;
use crate::database::Conn;
use crate::sql::sql;
use crate::{ChunkLink, Document, Error, Indexed, Json, Result, Store, Timestamp, namespaces};

/// The `reread_at` of a document that this release has read.
pub(super) const NEVER: Timestamp = Timestamp(i64::MAX);
/// How long other processes leave a document to the one that took it. Reading it twice would only waste time.
const CLAIM: Duration = Duration::from_mins(1);

impl Store {
    /// Takes a document whose text an earlier release extracted. If it is not given new text, it comes up again.
    pub async fn claim_outdated(&self) -> Result<Option<Document>> {
        loop {
            let mut conn = self.db.read().await?;
            let next = "SELECT * FROM documents WHERE status = 'ready' AND reread_at < $1 ORDER BY reread_at LIMIT 1";
            let Some(document) = conn.optional::<Document>(sql!(next, conn.now)).await? else { return Ok(None) };
            drop(conn);
            let mut tx = self.db.write().await?;
            let claim = "UPDATE documents SET reread_at = $2 WHERE id = $1 AND reread_at < $3";
            let is_ours = tx.execute(sql!(claim, document.id, tx.now + CLAIM, tx.now)).await? == 1;
            tx.commit().await?;
            if is_ours {
                return Ok(Some(document));
            }
        }
    }

    /// An account's documents in these namespaces whose text an earlier release extracted, claimed or not.
    pub async fn outdated(&self, account: &str, namespaces: &[String]) -> Result<Vec<Document>> {
        let select = "SELECT * FROM documents WHERE status = 'ready' AND reread_at < $1 AND account = $2";
        self.db.read().await?.all(sql!(select, NEVER, account).and_in("namespace", namespaces)).await
    }

    /// Swaps the chunks of a ready document for new ones, provided that its namespace still names `embedder`.
    pub async fn replace_chunks(&self, document: &Document, indexed: &Indexed, embedder: &str) -> Result<()> {
        let mut tx = self.db.write().await?;
        let namespace = namespaces::lock(&mut tx, &document.namespace_id).await?;
        let Some(document) = in_status(&mut tx, &document.id, "ready").await? else { return Ok(()) };
        if namespace.embedder != embedder {
            return Err(Error::OtherEmbedder(namespace.name));
        }
        if !has_chunks(&mut tx, &document, indexed).await? {
            remove::chunks(&mut tx, &document).await?;
            write_chunks(&mut tx, &document, indexed).await?;
        }
        describe(&mut tx, &document, indexed).await?;
        tx.commit().await
    }

    /// Fails a ready document, of whose text nothing may be quoted any more.
    pub async fn drop_text(&self, document: &Document, error: &str) -> Result<()> {
        let mut tx = self.db.write().await?;
        namespaces::lock(&mut tx, &document.namespace_id).await?;
        let Some(document) = in_status(&mut tx, &document.id, "ready").await? else { return Ok(()) };
        remove::chunks(&mut tx, &document).await?;
        let fail = "UPDATE documents SET status = 'failed', error = $2, chunk_count = 0, updated_at = $3 WHERE id = $1";
        tx.execute(sql!(fail, document.id, error, tx.now.max(document.created_at))).await?;
        tx.commit().await
    }
}

/// Most documents read the same as before, and then no index need hear of it. An index also holds titles and dates.
async fn has_chunks(tx: &mut Conn, document: &Document, indexed: &Indexed) -> Result<bool> {
    let select = "SELECT digest, page, links FROM chunks WHERE namespace_id = $1 AND number >= $2 AND number < $3 ORDER BY number";
    let end = document.first_chunk + document.chunk_count;
    let present: Vec<(i64, Option<i64>, Json<Vec<ChunkLink>>)> =
        tx.all(sql!(select, document.namespace_id, document.first_chunk, end)).await?;
    let is_described = (&document.title, &document.published) == (&indexed.title, &indexed.published);
    let read = indexed.chunks.iter().map(|chunk| (chunk.digest, chunk.page, Json(chunk.links.clone())));
    Ok(is_described && present.into_iter().eq(read))
}
