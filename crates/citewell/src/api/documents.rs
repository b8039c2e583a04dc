//! `/v1/documents`

use std::collections::HashMap;

use axum::Json;
use axum::body::{Body, Bytes};
use axum::extract::State;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_LENGTH, CONTENT_SECURITY_POLICY, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use citewell_store::{
    Access, Document, DocumentFilter, DocumentId, DocumentStatus, Error as StoreError, Passage, SourceType, Standing,
    Summary, Timestamp,
};
use futures::stream::BoxStream;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::extract::{Id, Params, boolean};
use super::gate::{Caller, Ingest};
use super::list::{Deleted, List, PageParams, paging};
use super::{ApiError, Reply, Routes, Shared};
use crate::app::App;
use crate::fields::{Invalid, words_schema};
use crate::ingest::parse::format_of;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_documents))
        .routes(routes!(get_document, delete_document))
        .routes(routes!(get_content))
        .routes(routes!(list_chunks))
        .routes(routes!(list_warnings))
}

#[derive(Serialize, ToSchema)]
#[schema(as = Document)]
struct DocumentObject {
    id: String,
    /// Always `document`.
    object: &'static str,
    namespace: String,
    /// A file's name, or a page's URL.
    filename: String,
    #[schema(schema_with = words_schema::<SourceType>)]
    source_type: SourceType,
    source_url: Option<String>,
    #[schema(schema_with = words_schema::<DocumentStatus>)]
    status: DocumentStatus,
    chunk_count: i64,
    error: Option<String>,
    #[schema(value_type = String, format = DateTime)]
    created_at: Timestamp,
    #[schema(value_type = String, format = DateTime)]
    updated_at: Timestamp,
    #[serde(skip_serializing_if = "Option::is_none")]
    details: Option<DocumentDetails>,
}

/// What a document has when `details=true` asks for it.
#[derive(Serialize, ToSchema)]
struct DocumentDetails {
    title: Option<String>,
    /// The file name, after its folders if `citewell add` or `citewell sync` took it from one.
    path: String,
    /// Whether it is a PDF with live text under a redaction. That text is not indexed, but the file gives it away.
    failed_redaction: bool,
    /// The source that keeps a page up to date.
    source_id: Option<String>,
    /// When a page's site last served this text.
    #[schema(value_type = Option<String>, format = DateTime)]
    confirmed_at: Option<Timestamp>,
    /// Since when its site has failed to.
    #[schema(value_type = Option<String>, format = DateTime)]
    failing_since: Option<Timestamp>,
    /// Since when its removal has been held.
    #[schema(value_type = Option<String>, format = DateTime)]
    held_since: Option<Timestamp>,
}

impl DocumentDetails {
    fn new(document: &Summary, standing: Option<&Standing>) -> Self {
        Self {
            title: document.title.clone(),
            path: document.path().into(),
            failed_redaction: document.has_failed_redaction(),
            source_id: standing.and_then(|page| page.source_id.as_ref()).map(ToString::to_string),
            confirmed_at: standing.and_then(|page| page.confirmed_at),
            failing_since: standing.and_then(|page| page.failing_since),
            held_since: standing.and_then(|page| page.held_since),
        }
    }
}

async fn describe(app: &App, documents: Vec<Summary>, with_details: bool) -> Result<Vec<DocumentObject>, ApiError> {
    let standings = if with_details { app.store.standings(&documents).await? } else { HashMap::new() };
    let objects = documents.into_iter().map(|document| {
        let details = with_details.then(|| DocumentDetails::new(&document, standings.get(&document.id)));
        DocumentObject::new(document, details)
    });
    Ok(objects.collect())
}

impl DocumentObject {
    fn new(document: Summary, details: Option<DocumentDetails>) -> Self {
        Self {
            id: document.id.to_string(),
            object: "document",
            namespace: document.namespace,
            filename: document.filename,
            source_type: document.source_type,
            source_url: document.source_url,
            status: document.status,
            chunk_count: document.chunk_count,
            error: document.error,
            created_at: document.created_at,
            updated_at: document.updated_at,
            details,
        }
    }
}

fn wants_details(params: &Params) -> Result<bool, Invalid> {
    Ok(params.get("details", boolean)?.unwrap_or(false))
}

pub async fn find(app: &App, access: &Access, id: &DocumentId) -> Result<Document, ApiError> {
    app.store.document(access, id).await?.ok_or_else(|| ApiError::not_found("Document"))
}

/// The size and the bytes of a stored copy.
pub async fn stored_copy(
    app: &App,
    id: &DocumentId,
) -> Result<(u64, BoxStream<'static, citewell_store::Result<Bytes>>), ApiError> {
    match app.store.copies().stream(id).await {
        Err(error) if error.is_missing_copy() => Err(ApiError::not_found("Stored copy")),
        copy => Ok(copy?),
    }
}

/// List documents
#[utoipa::path(get, path = "/v1/documents", tag = "Documents",
    params(
        PageParams,
        ("namespace" = Option<String>, Query),
        ("status" = Option<String>, Query, description = "`processing`, `ready` or `failed`."),
        ("source_type" = Option<String>, Query, description = "`upload` or `crawl`."),
        ("contains" = Option<String>, Query, description = "Only documents with this in their filename, URL or title."),
        ("failed_redaction" = Option<bool>, Query, description = "With `true`, only PDFs that have live text under a redaction."),
        ("details" = Option<bool>, Query, description = "With `true`, each document has `details`."),
    ),
    responses((status = OK, body = List<DocumentObject>)))]
async fn list_documents(State(app): Shared, caller: Caller<Ingest>, params: Params) -> Reply<List<DocumentObject>> {
    let paging = paging(&params)?;
    let filter = DocumentFilter {
        namespace: params.text("namespace")?,
        status: params.word("status")?,
        source_type: params.word("source_type")?,
        contains: params.text("contains")?,
        has_failed_redaction: params.get("failed_redaction", boolean)?,
    };
    let with_details = wants_details(&params)?;
    match app.store.documents(&caller.access, &filter, &paging).await {
        Err(StoreError::UnknownCursor(id)) => {
            Err(Invalid::new("after", format!("Unknown document id in `after`: '{id}'.")).into())
        }
        Err(error) => Err(error.into()),
        Ok(page) => {
            Ok(List::new(describe(&app, page.items, with_details).await?, page.has_more, |document| &document.id))
        }
    }
}

/// Get a document
#[utoipa::path(get, path = "/v1/documents/{id}", tag = "Documents",
    params(("id" = String, Path), ("details" = Option<bool>, Query, description = "With `true`, it has `details`.")),
    responses((status = OK, body = DocumentObject)))]
async fn get_document(
    State(app): Shared,
    caller: Caller<Ingest>,
    Id(id): Id<DocumentId>,
    params: Params,
) -> Reply<DocumentObject> {
    let with_details = wants_details(&params)?;
    let document = find(&app, &caller.access, &id).await?.summary;
    Ok(Json(describe(&app, vec![document], with_details).await?.remove(0)))
}

/// Delete a document
///
/// Its chunks and its stored copy are gone before the reply comes.
#[utoipa::path(delete, path = "/v1/documents/{id}", tag = "Documents", params(("id" = String, Path)), responses((status = OK, body = Deleted)))]
async fn delete_document(State(app): Shared, caller: Caller<Ingest>, Id(id): Id<DocumentId>) -> Reply<Deleted> {
    let document = app.store.delete_document(&caller.access, &id).await?;
    let mut reply = Deleted::reply(document.is_some(), "Document", id)?;
    reply.chunks_deleted = document.map(|document| document.chunk_count);
    Ok(reply)
}

/// Download a document's stored copy
///
/// That of an upload is still there for 30 days after a newer one has replaced it.
#[utoipa::path(get, path = "/v1/documents/{id}/content", tag = "Documents", params(("id" = String, Path)),
    responses((status = OK, description = "The file or page as it was received.", content_type = "*/*")))]
async fn get_content(State(app): Shared, caller: Caller<Ingest>, Id(id): Id<DocumentId>) -> Result<Response, ApiError> {
    let (filename, format) = match app.store.document(&caller.access, &id).await? {
        Some(page) if page.source_url.is_some() => (format!("{id}.{}", page.format), page.format),
        Some(upload) => (upload.summary.filename, upload.format),
        None => {
            let replaced = app.store.replaced_file(&caller.access, &id).await?;
            replaced.map(|file| (file.filename, file.format)).ok_or_else(|| ApiError::not_found("Document"))?
        }
    };
    let (size, content) = stored_copy(&app, &id).await?;
    let filename = utf8_percent_encode(&filename, NON_ALPHANUMERIC).to_string().replace("%2E", ".");
    let headers = [
        (CONTENT_TYPE, format_of(&format)?.media_type().to_owned()),
        (CONTENT_LENGTH, size.to_string()),
        (CONTENT_DISPOSITION, format!("attachment; filename*=UTF-8''{filename}")),
        // A crawled page must never run as this server's own.
        (CONTENT_SECURITY_POLICY, "sandbox; default-src 'none'".to_owned()),
    ];
    Ok((headers, Body::from_stream(content)).into_response())
}

#[derive(Serialize, ToSchema)]
struct Chunk {
    id: String,
    /// The path of headings above it.
    heading: Option<String>,
    page: Option<i64>,
    text: String,
}

impl From<Passage> for Chunk {
    fn from(passage: Passage) -> Self {
        Self {
            id: passage.id(),
            heading: Some(passage.heading).filter(|path| !path.is_empty()),
            page: passage.page,
            text: passage.text,
        }
    }
}

/// List a document's chunks
///
/// In reading order.
#[utoipa::path(get, path = "/v1/documents/{id}/chunks", tag = "Documents", params(("id" = String, Path), PageParams), responses((status = OK, body = List<Chunk>)))]
async fn list_chunks(
    State(app): Shared,
    caller: Caller<Ingest>,
    Id(id): Id<DocumentId>,
    params: Params,
) -> Reply<List<Chunk>> {
    let paging = paging(&params)?;
    let chunks = app.store.chunks(&find(&app, &caller.access, &id).await?, &paging).await?;
    Ok(List::of(chunks, |chunk: &Chunk| &chunk.id))
}

#[derive(Serialize, ToSchema)]
struct Warning {
    id: String,
    message: String,
}

/// List what could not be read of a document, or was left out
#[utoipa::path(get, path = "/v1/documents/{id}/warnings", tag = "Documents", params(("id" = String, Path), PageParams), responses((status = OK, body = List<Warning>)))]
async fn list_warnings(
    State(app): Shared,
    caller: Caller<Ingest>,
    Id(id): Id<DocumentId>,
    params: Params,
) -> Reply<List<Warning>> {
    let paging = paging(&params)?;
    let messages = find(&app, &caller.access, &id).await?.warnings.0.into_iter();
    let warnings = messages.enumerate().map(|(at, message)| Warning { id: format!("{id}:{at}"), message }).collect();
    Ok(List::of(paging.select(warnings, |warning: &Warning| &warning.id)?, |warning: &Warning| &warning.id))
}
