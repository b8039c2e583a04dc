//! What a search index must do to catch up with its namespace.

use std::ops::Range;

use crate::database::Conn;
use crate::sql::sql;
use crate::{Namespace, NamespaceId, Result, Store};

const BATCH: i64 = 1000;

/// A chunk as an index needs it.
#[derive(Clone, Debug, sqlx::FromRow)]
pub struct FeedChunk {
    /// Its number in the namespace.
    pub number: i64,
    /// Equal for chunks that say the same under the same headings.
    pub digest: i64,
    /// Its document's title.
    pub title: Option<String>,
    /// The path of headings above it.
    pub heading: String,
    /// Its Markdown.
    pub text: String,
    /// Its vector.
    pub vector: Vec<u8>,
}

/// A namespace at one moment. An index fed from it has a replaced page's old text or its new, never both or neither.
pub struct Feed {
    /// The namespace as of that moment.
    pub namespace: Namespace,
    snapshot: Conn,
}

impl Store {
    /// Starts reading a namespace as it is now.
    pub async fn feed(&self, id: &NamespaceId) -> Result<Feed> {
        let mut snapshot = self.db.snapshot().await?;
        Ok(Feed { namespace: snapshot.one(sql!("SELECT * FROM namespaces WHERE id = $1", id)).await?, snapshot })
    }
}

impl Feed {
    /// The numbers of the chunks that were removed after `version`.
    pub async fn removed_since(&mut self, version: i64) -> Result<Vec<Range<i64>>> {
        let select = "SELECT first_chunk, chunk_count FROM removals WHERE namespace_id = $1 AND version > $2";
        let removals: Vec<(i64, i64)> = self.snapshot.all(sql!(select, self.namespace.id, version)).await?;
        Ok(removals.into_iter().map(|(first, count)| first..first + count).collect())
    }

    /// The next batch of chunks, starting at this number. It is empty at the end.
    pub async fn chunks_from(&mut self, number: i64) -> Result<Vec<FeedChunk>> {
        let select = "SELECT c.number, c.digest, d.title, c.heading, c.text, c.vector
                      FROM chunks c JOIN documents d ON d.id = c.document_id
                      WHERE c.namespace_id = $1 AND c.number >= $2 ORDER BY c.number LIMIT $3";
        self.snapshot.all(sql!(select, self.namespace.id, number, BATCH)).await
    }
}
