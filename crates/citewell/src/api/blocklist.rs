//! `/v1/namespaces/{name}/blocklist`

use axum::Json;
use axum::extract::State;
use citewell_crawl::Target;
use citewell_store::{Block, EntryId, Pattern, Timestamp};
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::extract::{Id, Params, Posted};
use super::gate::{Caller, Ingest};
use super::list::{Deleted, List, PageParams, paging};
use super::{ApiError, Reply, Routes, Shared};
use crate::fields::{Fields, Invalid, boolean, check_name, text};

const MAX_NAMED: usize = 100;
const NO_MATCH: &str = "No document matches this pattern, so nothing was deleted. If you meant one that is in use, block \
    its own address or file name. The entry still keeps out whatever matches it later.";

pub fn routes() -> Routes {
    Routes::new().routes(routes!(add_block, list_blocks)).routes(routes!(preview_block)).routes(routes!(remove_block))
}

#[derive(ToSchema)]
struct NewBlock {
    /// A URL, a path, the end of a path, or an upload's name. `*` stands for anything.
    pattern: String,
    /// Must be true for a pattern that would delete all of a namespace's documents, if those are more than three.
    #[schema(required = false, default = false)]
    confirm: bool,
}

impl NewBlock {
    fn read(fields: &Fields) -> Result<Self, Invalid> {
        let pattern = fields.required("pattern", text(1..=Target::MAX_LENGTH))?;
        let pattern = pattern.trim();
        if Pattern::new(pattern).matches_anything() {
            return Err(Invalid::new("pattern", "This would match every page. To empty a namespace, delete it."));
        }
        // A URL copied from a browser must match the form in which pages are recorded.
        let url = Target::parse(pattern).ok().filter(|_| !pattern.contains('*'));
        let pattern = url.map_or_else(|| pattern.to_owned(), |url| url.identity());
        Ok(Self { pattern, confirm: fields.or("confirm", false, boolean)? })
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
    /// Only when it is added and matches no document.
    #[serde(skip_serializing_if = "Option::is_none")]
    warning: Option<&'static str>,
}

impl From<Block> for BlocklistEntry {
    fn from(Block { id, pattern, created_at }: Block) -> Self {
        let id = id.to_string();
        Self { id, object: "blocklist_entry", pattern, created_at, documents_deleted: None, warning: None }
    }
}

fn check(caller: &Caller<Ingest>, name: &str) -> Result<(), ApiError> {
    if caller.access.allows(name) && check_name(name).is_ok() { Ok(()) } else { Err(ApiError::not_found("Namespace")) }
}

/// Block a page, a file or a pattern
///
/// The documents that it covers are deleted at once, and no crawl or upload brings them back.
#[utoipa::path(post, path = "/v1/namespaces/{name}/blocklist", tag = "Namespaces", params(("name" = String, Path)),
    request_body = NewBlock, responses((status = OK, body = BlocklistEntry)))]
async fn add_block(
    State(app): Shared,
    Id(name): Id<String>,
    Posted(caller, fields): Posted<Caller<Ingest>>,
) -> Reply<BlocklistEntry> {
    let NewBlock { pattern, confirm } = NewBlock::read(&fields)?;
    check(&caller, &name)?;
    if !confirm {
        let preview = app.store.preview_block(&caller.access, &name, &pattern).await?;
        if preview.is_wide() && preview.documents.len() == preview.total {
            let advice = format!("This would delete all {} documents. To do so, set `confirm` to true.", preview.total);
            return Err(Invalid::new("pattern", advice).into());
        }
    }
    let (block, deleted) = app.store.block(&caller.access, &name, &pattern).await?;
    let warning = (deleted == 0).then_some(NO_MATCH);
    Ok(Json(BlocklistEntry { documents_deleted: Some(deleted), warning, ..block.into() }))
}

#[derive(Serialize, ToSchema)]
struct BlockPreview {
    /// As it would be saved.
    pattern: String,
    documents_matched: usize,
    /// How many documents the namespace has.
    documents_total: usize,
    /// Whether it would delete over half of them, and more than three.
    wide: bool,
    /// The URLs or file names of the first 100 that match.
    filenames: Vec<String>,
}

/// Show what a block would delete
///
/// Nothing changes.
#[utoipa::path(post, path = "/v1/namespaces/{name}/blocklist/preview", tag = "Namespaces", params(("name" = String, Path)),
    request_body = NewBlock, responses((status = OK, body = BlockPreview)))]
async fn preview_block(
    State(app): Shared,
    Id(name): Id<String>,
    Posted(caller, fields): Posted<Caller<Ingest>>,
) -> Reply<BlockPreview> {
    let NewBlock { pattern, .. } = NewBlock::read(&fields)?;
    check(&caller, &name)?;
    let preview = app.store.preview_block(&caller.access, &name, &pattern).await?;
    Ok(Json(BlockPreview {
        pattern,
        documents_matched: preview.documents.len(),
        documents_total: preview.total,
        wide: preview.is_wide(),
        filenames: preview.documents.into_iter().take(MAX_NAMED).map(|(_, filename)| filename).collect(),
    }))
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
