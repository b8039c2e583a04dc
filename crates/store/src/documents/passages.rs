//! Reading chunks back, with what a citation needs to know of their documents.

use std::collections::HashMap;

use crate::blocklist::links::withhold;
use crate::sql::{Sql, sql};
use crate::{ChunkLink, Document, DocumentId, Json, Listing, NamespaceId, Paging, Result, Store};

/// A chunk of a ready document.
#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Passage {
    /// Its number in the namespace. A document's chunks have consecutive numbers.
    pub number: i64,
    /// Its place in its document, from 0.
    pub position: i64,
    /// Equal for chunks that say the same under the same headings.
    pub digest: i64,
    /// The path of headings above it.
    pub heading: String,
    /// Its page or slide.
    pub page: Option<i64>,
    /// Its Markdown.
    pub text: String,
    /// The links in that.
    pub links: Json<Vec<ChunkLink>>,
    /// Its document.
    pub document_id: DocumentId,
    /// The document's file name or URL.
    pub filename: String,
    /// The document's title.
    pub title: Option<String>,
    /// The day on which the document came out, as YYYY-MM-DD, if it is a news item.
    pub published: Option<String>,
    /// The usual extension of the document's format.
    pub format: String,
    /// A crawled document's recorded URL.
    pub source_url: Option<String>,
    /// The exact URL at which it was last served.
    pub answered_url: Option<String>,
}

impl Passage {
    /// The chunk's id.
    pub fn id(&self) -> String {
        format!("{}:{}", self.document_id, self.position)
    }
}

fn passages_of(namespace: &NamespaceId) -> Sql {
    sql!(
        "SELECT c.number, c.number - d.first_chunk AS position, c.digest, c.heading, c.page, c.text, c.links,
                c.document_id, d.filename, d.title, d.published, d.format, d.source_url, o.answered_url
         FROM chunks c JOIN documents d ON d.id = c.document_id LEFT JOIN origins o ON o.document_id = d.id
         WHERE c.namespace_id = $1",
        namespace
    )
}

impl Store {
    /// Chunks to answer from: none has a link to what the namespace blocks.
    async fn quotable(&self, namespace: &NamespaceId, select: Sql) -> Result<Vec<Passage>> {
        let mut conn = self.db.read().await?;
        let mut passages = conn.all(select).await?;
        withhold(&mut conn, namespace, &mut passages).await?;
        Ok(passages)
    }

    /// The chunks with these numbers that still exist, as of one moment.
    pub async fn passages(&self, namespace: &NamespaceId, numbers: &[i64]) -> Result<Vec<Passage>> {
        self.quotable(namespace, passages_of(namespace).and_in("c.number", numbers)).await
    }

    /// Up to `limit` chunks with this digest, other than the one numbered `except`, newest first.
    pub async fn repeats(
        &self,
        namespace: &NamespaceId,
        digest: i64,
        except: i64,
        limit: usize,
    ) -> Result<Vec<Passage>> {
        let order = format!(" AND c.number <> {except} ORDER BY c.number DESC LIMIT {limit}");
        self.quotable(namespace, passages_of(namespace).and_eq("c.digest", Some(digest)).push(&order)).await
    }

    /// This chunk or, if it is from a news item and a standing page says the same, that page's.
    pub async fn undated(&self, namespace: &NamespaceId, passage: Passage) -> Result<Passage> {
        if passage.published.is_none() {
            return Ok(passage);
        }
        let repeats = passages_of(namespace).and_eq("c.digest", Some(passage.digest));
        let newest = repeats.push(" AND d.published IS NULL ORDER BY c.number DESC LIMIT 1");
        Ok(self.quotable(namespace, newest).await?.pop().unwrap_or(passage))
    }

    /// A page of a document's chunks, in reading order and as they were stored, blocked links included.
    pub async fn chunks(&self, document: &Document, paging: &Paging) -> Result<Listing<Passage>> {
        let from = document.first_chunk + paging.next_position(document.id.as_str())?;
        let to = document.first_chunk + document.chunk_count;
        let range = format!(" AND c.number >= {from} AND c.number < {to} ORDER BY c.number{}", paging.limit_clause());
        Ok(paging.cut(self.db.read().await?.all(passages_of(&document.namespace_id).push(&range)).await?))
    }

    /// The links of all a document's chunks, in reading order, blocked ones included.
    pub async fn links(&self, document: &DocumentId) -> Result<Vec<ChunkLink>> {
        let select = "SELECT c.links FROM documents d JOIN chunks c ON c.namespace_id = d.namespace_id
                      AND c.number >= d.first_chunk AND c.number < d.first_chunk + d.chunk_count
                      WHERE d.id = $1 ORDER BY c.number";
        let rows: Vec<(Json<Vec<ChunkLink>>,)> = self.db.read().await?.all(sql!(select, document)).await?;
        Ok(rows.into_iter().flat_map(|(links,)| links.0).collect())
    }

    /// The vectors that the namespace already has for any of these digests.
    pub async fn vectors(&self, namespace: &NamespaceId, digests: &[i64]) -> Result<HashMap<i64, Vec<u8>>> {
        let mut conn = self.db.read().await?;
        let mut vectors = HashMap::new();
        for batch in digests.chunks(64) {
            let firsts = sql!("SELECT min(number) FROM chunks WHERE namespace_id = $1", namespace);
            let select = firsts.and_in("digest", batch).push(" GROUP BY digest)");
            let select = select.after("SELECT digest, vector FROM chunks WHERE namespace_id = $1 AND number IN (");
            vectors.extend(conn.all::<(i64, Vec<u8>)>(select).await?);
        }
        Ok(vectors)
    }
}
