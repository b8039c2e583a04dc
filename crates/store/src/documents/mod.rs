//! Documents and their chunks.

mod blocked;
mod passages;
pub(crate) mod publish;
pub(crate) mod relocate;
pub(crate) mod remove;
pub(crate) mod replaced;
mod reread;
mod standing;

pub use passages::Passage;
pub use publish::{ChunkLink, Indexed, NewChunk};
pub use replaced::ReplacedFile;
pub use standing::Standing;

use crate::sql::{Sql, sql, values};
use crate::{
    Access, DocumentId, DocumentStatus, JobId, Json, Listing, NamespaceId, Paging, Result, SourceType, Store, Timestamp,
};

const SUMMARY: &str =
    "id, namespace, filename, source_type, source_url, status, error, chunk_count, created_at, updated_at,
     title, upload_path, failed_redaction";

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
    /// Its own title or, failing that, the text of the link to it.
    pub title: Option<String>,
    /// The name by which an upload is replaced, unless it was stored before that was recorded.
    pub upload_path: Option<String>,
    failed_redaction: i64,
}

impl Summary {
    /// The file name, after the folders that tell it from other uploads.
    pub fn path(&self) -> &str {
        self.upload_path.as_ref().unwrap_or(&self.filename)
    }

    /// Whether it is a PDF that has live text under a redaction.
    pub fn has_failed_redaction(&self) -> bool {
        self.failed_redaction != 0
    }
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
    /// The day on which it came out, as YYYY-MM-DD, if it is a news item.
    pub published: Option<String>,
    /// What could not be read.
    pub warnings: Json<Vec<String>>,
    /// The SHA-256 of an upload, in hexadecimal, unless it was stored before that was recorded.
    pub upload_digest: Option<String>,
    /// The id of its namespace.
    pub namespace_id: NamespaceId,
    pub(crate) replaces: i64,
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
    /// Only documents that have, or have not, live text under a redaction.
    pub has_failed_redaction: Option<bool>,
}

/// Appends `AND` a condition that the document's name or title has `text` in it, in either case.
fn and_contains(rows: Sql, text: &str) -> Sql {
    /// SQLite parses only so many calls within one another.
    const MOST_LETTERS: usize = 16;
    let text = text.to_lowercase();
    // SQLite's `lower` knows only ASCII, so each other letter that is looked for is lowered by name.
    let mut letters: Vec<char> = text.chars().filter(|letter| !letter.is_ascii() && letter.is_lowercase()).collect();
    letters.sort_unstable();
    letters.dedup();
    letters.truncate(MOST_LETTERS);
    let names = "lower(coalesce(upload_path, filename) || ' ' || coalesce(title, ''))";
    let mut rows = rows.push(&format!(" AND {}{names}", "replace(".repeat(letters.len())));
    for letter in letters {
        rows = rows.push(", ").tuple(values![letter.to_uppercase().to_string()]);
        rows = rows.push(", ").tuple(values![letter.to_string()]).push(")");
    }
    let pattern = format!("%{}%", text.replace('!', "!!").replace('%', "!%").replace('_', "!_"));
    rows.push(" LIKE ").tuple(values![pattern]).push(" ESCAPE '!'")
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
            let rows = rows.and_eq("failed_redaction", only.has_failed_redaction.map(i64::from));
            only.contains.iter().fold(rows, |rows, text| and_contains(rows, text))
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
