//! Documents and their chunks.

mod passages;
pub(crate) mod publish;
pub(crate) mod remove;

pub use passages::Passage;
pub use publish::{Indexed, NewChunk};

use crate::sql::{Sql, sql, values};
use crate::{
    Access, DocumentId, DocumentStatus, JobId, Json, Listing, NamespaceId, Paging, Result, SourceType, Store, Timestamp,
};

const SUMMARY: &str =
    "id, namespace, filename, source_type, source_url, status, error, chunk_count, created_at, updated_at";

/// What a list shows of a document. The fields are in the order of `SUMMARY`.
#[derive(Clone, Debug, serde::Deserialize, sqlx::FromRow)]
pub struct Summary {
    /// The document's id.
    pub id: DocumentId,
    /// The name of its namespace.
    pub namespace: String,
    /// A file's name, or a page's URL.
    pub filename: String,
    /// Where it came from.
    pub source_type: SourceType,
    /// A page's URL.
    pub source_url: Option<String>,
    /// How far it has come.
    pub status: DocumentStatus,
    /// Why it failed.
    pub error: Option<String>,
    /// How many chunks it has.
    pub chunk_count: i64,
    /// When it was created.
    pub created_at: Timestamp,
    /// When its status last changed.
    pub updated_at: Timestamp,
}

/// An uploaded file or a crawled page. It dereferences to its [`Summary`].
#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Document {
    /// What a list shows of it.
    #[sqlx(flatten)]
    pub summary: Summary,
    /// The usual extension of its format.
    pub format: String,
    /// The character set that its site declared.
    pub charset: Option<String>,
    /// Its own title or, failing that, the text of the link to it.
    pub title: Option<String>,
    /// The day on which it came out, as YYYY-MM-DD, if it is a news item.
    pub published: Option<String>,
    /// What could not be read.
    pub warnings: Json<Vec<String>>,
    pub(crate) namespace_id: NamespaceId,
    pub(crate) job_id: JobId,
    pub(crate) first_chunk: i64,
}

impl std::ops::Deref for Document {
    type Target = Summary;

    fn deref(&self) -> &Summary {
        &self.summary
    }
}

/// Narrows a list of documents.
#[derive(Clone, Debug, Default)]
pub struct DocumentFilter {
    /// Only this namespace.
    pub namespace: Option<String>,
    /// Only this status.
    pub status: Option<DocumentStatus>,
    /// Only this origin.
    pub source_type: Option<SourceType>,
    /// Only documents with this text in their file name, URL or title.
    pub contains: Option<String>,
}

impl Store {
    /// One of the caller's documents.
    pub async fn document(&self, access: &Access, id: &DocumentId) -> Result<Option<Document>> {
        self.db.read().await?.optional(access.row("documents", id.as_str())).await
    }

    /// A page of the caller's documents.
    pub async fn documents(&self, access: &Access, only: &DocumentFilter, paging: &Paging) -> Result<Listing<Summary>> {
        let filter = |rows: Sql| {
            let rows = rows.and_eq("namespace", only.namespace.as_ref());
            let rows = rows.and_eq("status", only.status).and_eq("source_type", only.source_type);
            let Some(text) = &only.contains else { return rows };
            let pattern = format!("%{}%", text.replace('!', "!!").replace('%', "!%").replace('_', "!_"));
            rows.push(" AND lower(filename || ' ' || coalesce(title, '')) LIKE lower")
                .tuple(values![pattern])
                .push(" ESCAPE '!'")
        };
        let mut conn = self.db.read().await?;
        let page = paging.newest_of(&mut conn, access.visible("documents", "namespace"), filter).await?;
        let mut documents: Vec<Summary> = conn.packed(SUMMARY, page.after(&format!("SELECT {SUMMARY}"))).await?;
        documents.sort_by(|a, b| (b.created_at, b.id.as_str()).cmp(&(a.created_at, a.id.as_str())));
        Ok(paging.cut(documents))
    }

    /// The documents that a job has yet to index.
    pub async fn waiting_documents(&self, job: &JobId) -> Result<Vec<Document>> {
        let select = "SELECT * FROM documents WHERE job_id = $1 AND status = 'processing' ORDER BY first_chunk, id";
        self.db.read().await?.all(sql!(select, job)).await
    }
}
