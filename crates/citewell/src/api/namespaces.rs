//! `/v1/namespaces`

use axum::extract::State;
use citewell_store::{NamespaceCounts, Timestamp};
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::extract::{Id, Params};
use super::gate::{Caller, Ingest};
use super::list::{Deleted, List, PageParams, paging};
use super::{Reply, Routes, Shared};

pub fn routes() -> Routes {
    Routes::new().routes(routes!(list_namespaces)).routes(routes!(delete_namespace))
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
/// Its running jobs are cancelled, and its sources are paused. Its blocklist stays.
#[utoipa::path(delete, path = "/v1/namespaces/{name}", tag = "Namespaces", params(("name" = String, Path)), responses((status = OK, body = Deleted)))]
async fn delete_namespace(State(app): Shared, caller: Caller<Ingest>, Id(name): Id<String>) -> Reply<Deleted> {
    let documents = app.store.delete_namespace(&caller.access, &name).await?;
    let mut reply = Deleted::reply(documents.is_some(), "Namespace", name)?;
    reply.documents_deleted = documents;
    Ok(reply)
}
