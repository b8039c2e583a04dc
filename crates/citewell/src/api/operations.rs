//! Health, metrics and the audit log.

use axum::Json;
use axum::extract::State;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use citewell_store::{AuditEntry, Timestamp};
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::extract::Params;
use super::gate::{AnyScope, Caller, Ingest};
use super::list::{List, PageParams, paging};
use super::{ApiError, Reply, Routes, Shared};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(health))
        .routes(routes!(readiness))
        .routes(routes!(metrics))
        .routes(routes!(list_audit))
}

#[derive(Serialize, ToSchema)]
struct Health {
    /// Always `ok`.
    status: &'static str,
}

/// Check that the process is alive
#[utoipa::path(get, path = "/healthz", tag = "Operations", security(()), responses((status = OK, body = Health)))]
async fn health() -> Json<Health> {
    Json(Health { status: "ok" })
}

/// Check that the models are loaded and the database answers
#[utoipa::path(get, path = "/readyz", tag = "Operations", security(()), responses((status = OK, body = Health)))]
async fn readiness(State(app): Shared) -> Reply<Health> {
    app.encoders()?;
    app.store.ping().await?;
    Ok(health().await)
}

/// Read Prometheus metrics
#[utoipa::path(get, path = "/metrics", tag = "Operations", responses((status = OK, content_type = "application/openmetrics-text")))]
async fn metrics(State(app): Shared, _: Caller<AnyScope>) -> Result<impl IntoResponse, ApiError> {
    let text = app.metrics.render(&app.store.totals().await?);
    Ok(([(CONTENT_TYPE, "application/openmetrics-text; version=1.0.0; charset=utf-8")], text))
}

#[derive(Serialize, ToSchema)]
struct Change {
    id: String,
    /// The id of the key that made the change, or `command line`.
    actor: String,
    /// What was done, as `document.delete`.
    action: String,
    /// The id of what it was done to.
    subject: String,
    #[schema(value_type = String, format = DateTime)]
    created_at: Timestamp,
}

impl From<AuditEntry> for Change {
    fn from(AuditEntry { id, actor, action, subject, created_at }: AuditEntry) -> Self {
        Self { id: id.to_string(), actor, action, subject, created_at }
    }
}

/// Read the audit log
#[utoipa::path(get, path = "/v1/audit", tag = "Operations", params(PageParams), responses((status = OK, body = List<Change>)))]
async fn list_audit(State(app): Shared, caller: Caller<Ingest>, params: Params) -> Reply<List<Change>> {
    caller.require_whole_account()?;
    Ok(List::of(app.store.audit_log(&caller.access, &paging(&params)?).await?, |change: &Change| &change.id))
}
