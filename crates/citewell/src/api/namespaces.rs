//! `/v1/namespaces`

use axum::Json;
use axum::extract::State;
use citewell_crawl::Target;
use citewell_store::{Block, EntryId, NamespaceCounts, Timestamp};
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::extract::{Id, Params, Posted};
use super::gate::{Caller, Ingest};
use super::list::{Deleted, List, PageParams, paging};
use super::{ApiError, Reply, Routes, Shared};
use crate::fields::{Fields, Invalid, check_name, text};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_namespaces))
        .routes(routes!(delete_namespace))
        .routes(routes!(add_block, list_blocks))
        .routes(routes!(remove_block))
}

#[derive(Serialize, ToSchema)]
struct Namespace {
    /// The namespace's name.
    id: String,
    /// Always `namespace`.
    object: &'static str,
    document_count: i64,
    /// The documents that are neither failed nor still being read.
    ready_count: i64,
    chunk_count: i64,
    #[schema(value_type = String, format = DateTime)]
    created_at: Timestamp,
}

impl From<NamespaceCounts> for Namespace {
    fn from(NamespaceCounts { name, document_count, ready_count, chunk_count, created_at }: NamespaceCounts) -> Self {
        Self { id: name, object: "namespace", document_count, ready_count, chunk_count, created_at }
    }
}

/// List the namespaces that hold documents
#[utoipa::path(get, path = "/v1/namespaces", tag = "Namespaces", params(PageParams), responses((status = OK, body = List<Namespace>)))]
async fn list_namespaces(State(app): Shared, caller: Caller<Ingest>, params: Params) -> Reply<List<Namespace>> {
    let page =
        paging(&params)?.select(app.store.namespace_counts(&caller.access).await?, |namespace| &namespace.name)?;
    Ok(List::of(page, |namespace: &Namespace| &namespace.id))
}

/// Delete all of a namespace's documents
///
/// Its running jobs are cancelled. Its blocklist and its sources stay.
#[utoipa::path(delete, path = "/v1/namespaces/{name}", tag = "Namespaces", params(("name" = String, Path)), responses((status = OK, body = Deleted)))]
async fn delete_namespace(State(app): Shared, caller: Caller<Ingest>, Id(name): Id<String>) -> Reply<Deleted> {
    let documents = app.store.delete_namespace(&caller.access, &name).await?;
    let mut reply = Deleted::reply(documents.is_some(), "Namespace", name)?;
    reply.documents_deleted = documents;
    Ok(reply)
}

#[derive(ToSchema)]
struct NewBlock {
    /// A URL, or a glob in which `*` stands for anything. One that starts with `/` is matched against paths.
    pattern: String,
}

impl NewBlock {
    fn read(fields: &Fields) -> Result<Self, Invalid> {
        let pattern = fields.required("pattern", text(1..=Target::MAX_LENGTH))?;
        let pattern = pattern.trim();
        if pattern.trim_matches(['*', '/']).is_empty() && pattern != "/" {
            return Err(Invalid::new("pattern", "This would match every page. To empty a namespace, delete it."));
        }
        // A URL copied from a browser must match the form in which pages are recorded.
        let url = Target::parse(pattern).ok().filter(|_| !pattern.contains('*'));
        Ok(Self { pattern: url.map_or_else(|| pattern.to_owned(), |url| url.identity()) })
    }
}

#[derive(Serialize, ToSchema)]
struct BlocklistEntry {
    id: String,
    /// Always `blocklist_entry`.
    object: &'static str,
    pattern: String,
    #[schema(value_type = String, format = DateTime)]
    created_at: Timestamp,
    /// Only when it is added.
    #[serde(skip_serializing_if = "Option::is_none")]
    documents_deleted: Option<usize>,
}

impl From<Block> for BlocklistEntry {
    fn from(Block { id, pattern, created_at }: Block) -> Self {
        Self { id: id.to_string(), object: "blocklist_entry", pattern, created_at, documents_deleted: None }
    }
}

fn check(caller: &Caller<Ingest>, name: &str) -> Result<(), ApiError> {
    if caller.access.allows(name) && check_name(name).is_ok() { Ok(()) } else { Err(ApiError::not_found("Namespace")) }
}

/// Block a URL or a glob
///
/// Crawled documents that match are deleted at once, and no crawl brings them back.
#[utoipa::path(post, path = "/v1/namespaces/{name}/blocklist", tag = "Namespaces", params(("name" = String, Path)),
    request_body = NewBlock, responses((status = OK, body = BlocklistEntry)))]
async fn add_block(
    State(app): Shared,
    Id(name): Id<String>,
    Posted(caller, fields): Posted<Caller<Ingest>>,
) -> Reply<BlocklistEntry> {
    let NewBlock { pattern } = NewBlock::read(&fields)?;
    check(&caller, &name)?;
    let (block, deleted) = app.store.block(&caller.access, &name, &pattern).await?;
    Ok(Json(BlocklistEntry { documents_deleted: Some(deleted), ..block.into() }))
}

/// List a namespace's blocklist
#[utoipa::path(get, path = "/v1/namespaces/{name}/blocklist", tag = "Namespaces", params(("name" = String, Path), PageParams),
    responses((status = OK, body = List<BlocklistEntry>)))]
async fn list_blocks(
    State(app): Shared,
    caller: Caller<Ingest>,
    Id(name): Id<String>,
    params: Params,
) -> Reply<List<BlocklistEntry>> {
    let paging = paging(&params)?;
    check(&caller, &name)?;
    Ok(List::of(app.store.blocks(&caller.access, &name, &paging).await?, |entry: &BlocklistEntry| &entry.id))
}

/// Remove an entry from a blocklist
#[utoipa::path(delete, path = "/v1/namespaces/{name}/blocklist/{id}", tag = "Namespaces",
    params(("name" = String, Path), ("id" = String, Path)), responses((status = OK, body = Deleted)))]
async fn remove_block(
    State(app): Shared,
    caller: Caller<Ingest>,
    Id((name, id)): Id<(String, EntryId)>,
) -> Reply<Deleted> {
    check(&caller, &name)?;
    Deleted::reply(app.store.unblock(&caller.access, &name, &id).await?, "Blocklist entry", id)
}
