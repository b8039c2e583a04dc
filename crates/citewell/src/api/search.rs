//! `/v1/search`, and the list of what can be asked.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use citewell_store::Timestamp;
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::extract::{Id, Posted};
use super::gate::{Caller, Chat};
use super::{ApiError, Reply, Routes, Shared};
use crate::app::App;
use crate::error::{Error, Result};
use crate::fields::{Fields, boolean, integer, name, text};
use crate::search::{self, Hit, MAX_QUESTION};

pub fn routes() -> Routes {
    Routes::new().routes(routes!(search_namespace))
}

pub fn model_routes() -> Routes {
    Routes::new().routes(routes!(list_models)).routes(routes!(get_model))
}

#[derive(ToSchema)]
struct SearchRequest {
    #[schema(pattern = "^[a-z0-9][a-z0-9_-]{0,63}$")]
    namespace: String,
    #[schema(min_length = 1, max_length = 2000)]
    query: String,
    #[schema(required = false, default = 10, minimum = 1, maximum = 50)]
    limit: u32,
    /// Without the reranker, a search is quicker and less exact.
    #[schema(required = false, default = true)]
    rerank: bool,
}

#[derive(Serialize, ToSchema)]
pub struct Results<T> {
    /// Always `list`.
    object: &'static str,
    data: Vec<T>,
}

#[derive(Serialize, ToSchema)]
pub struct SearchHit {
    document_id: String,
    chunk_id: String,
    source_filename: String,
    source_url: Option<String>,
    title: Option<String>,
    /// The path of headings above the passage.
    heading: Option<String>,
    page: Option<i64>,
    /// The chunk, with whole sentences of its neighbours up to 1,200 characters.
    text: String,
    /// The probability that it answers, or 0 past the passages that were read. Without `rerank`, the index's score.
    score: f32,
}

impl From<Hit> for SearchHit {
    fn from(Hit { passage, score, .. }: Hit) -> Self {
        Self {
            chunk_id: format!("{}:{}", passage.document_id, passage.position),
            document_id: passage.document_id,
            source_filename: passage.filename,
            source_url: passage.source_url,
            title: passage.title,
            heading: Some(passage.heading).filter(|path| !path.is_empty()),
            page: passage.page,
            text: passage.text,
            score,
        }
    }
}

pub async fn run(app: &Arc<App>, caller: &Caller<Chat>, fields: &Fields) -> Result<Results<SearchHit>, ApiError> {
    let request = SearchRequest {
        namespace: fields.required("namespace", name)?,
        query: fields.required("query", text(1..=MAX_QUESTION))?,
        limit: fields.or("limit", 10, integer(1..=50))?,
        rerank: fields.or("rerank", true, boolean)?,
    };
    caller.require_namespace(&request.namespace)?;
    let SearchRequest { namespace, query, limit, rerank } = request;
    let hits = search::search(app, &caller.access, namespace, query, limit as usize, rerank).await?;
    Ok(Results { object: "list", data: hits.into_iter().map(SearchHit::from).collect() })
}

/// Search a namespace
///
/// By words and by meaning, across languages.
#[utoipa::path(post, path = "/v1/search", tag = "Search and chat", request_body = SearchRequest, responses((status = OK, body = Results<SearchHit>)))]
async fn search_namespace(
    State(app): Shared,
    Posted(caller, fields): Posted<Caller<Chat>>,
) -> Reply<Results<SearchHit>> {
    run(&app, &caller, &fields).await.map(Json)
}

#[derive(Serialize, ToSchema)]
pub struct Model {
    id: String,
    /// Always `model`.
    object: &'static str,
    created: i64,
    /// `bot` or `namespace`.
    owned_by: &'static str,
}

pub async fn models(app: &App, caller: &Caller<Chat>) -> Result<Results<Model>> {
    let model = |id, created: Timestamp, owned_by| Model { id, object: "model", created: created.0 / 1000, owned_by };
    let mut data: Vec<_> =
        app.store.bots(&caller.access).await?.into_iter().map(|bot| model(bot.id, bot.created_at, "bot")).collect();
    for namespace in app.store.namespace_counts(&caller.access).await? {
        if data.iter().all(|bot| bot.id != namespace.name) {
            data.push(model(namespace.name, namespace.created_at, "namespace"));
        }
    }
    Ok(Results { object: "list", data })
}

/// List the bots and namespaces that can be asked
#[utoipa::path(get, path = "/v1/models", tag = "Search and chat", responses((status = OK, body = Results<Model>)))]
async fn list_models(State(app): Shared, caller: Caller<Chat>) -> Reply<Results<Model>> {
    Ok(Json(models(&app, &caller).await?))
}

/// Get one of them
#[utoipa::path(get, path = "/v1/models/{id}", tag = "Search and chat", params(("id" = String, Path)), responses((status = OK, body = Model)))]
async fn get_model(State(app): Shared, caller: Caller<Chat>, Id(id): Id<String>) -> Reply<Model> {
    let model = models(&app, &caller).await?.data.into_iter().find(|model| model.id == id);
    Ok(Json(model.ok_or(Error::UnknownModel(id))?))
}
