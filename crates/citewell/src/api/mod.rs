//! The HTTP API. A handler reads top to bottom: its extractors check the caller, then it reads, acts and answers.

mod blocklist;
mod bots;
mod chat;
mod crawls;
mod documents;
mod error;
mod extract;
mod gate;
mod limits;
mod list;
pub mod listener;
mod mcp;
mod namespaces;
mod openapi;
mod operations;
mod replaced;
mod search;
mod sources;
mod uploads;
mod webhooks;
mod widget;

use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::Router;
use axum::extract::{MatchedPath, Request, State};
use axum::http::header::{self, HeaderValue};
use axum::http::{Method, StatusCode};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Redirect, Response};
use citewell_store::{Job, JobKind};
use tokio::sync::Semaphore;
use tower_http::catch_panic::CatchPanicLayer;
use tower_http::cors::{AllowHeaders, Any, CorsLayer};
use utoipa_axum::router::OpenApiRouter;

pub use error::ApiError;
pub use extract::{Anyone, Id, Posted};
pub use gate::{Gate, SESSION_COOKIE, csrf_token, invalid_key, session_token};
pub use limits::charge;

use crate::app::App;
use crate::error::{Error, Result};

const MAX_AT_ONCE: usize = 1024;

pub type Routes = OpenApiRouter<Arc<App>>;
pub type Shared = State<Arc<App>>;
pub type Reply<T> = Result<axum::Json<T>, ApiError>;

/// Every route of the server.
pub fn router(app: Arc<App>) -> Router {
    // Any page may call chat and list its models. They take no cookie from it, and a publishable key checks the origin itself.
    let cors = CorsLayer::new()
        .allow_origin(Any)
        .allow_methods([Method::GET, Method::POST])
        .allow_headers(AllowHeaders::mirror_request())
        .expose_headers([header::RETRY_AFTER])
        .max_age(Duration::from_hours(2));
    let modules = [
        crawls::routes,
        uploads::routes,
        replaced::routes,
        documents::routes,
        namespaces::routes,
        blocklist::routes,
        sources::routes,
        search::routes,
        bots::routes,
        webhooks::routes,
        operations::routes,
    ];
    let for_any_page = chat::routes().merge(search::model_routes()).merge(widget::routes()).layer(cors);
    let routes = modules.into_iter().fold(for_any_page, |all, routes| all.merge(routes()));
    let (router, document) = routes.split_for_parts();
    let places = Arc::new(Semaphore::new(MAX_AT_ONCE));
    router
        .merge(openapi::route(document))
        .merge(mcp::route(app.clone()))
        .merge(crate::console::routes())
        .fallback(async || ApiError::not_found("Route"))
        .layer(CatchPanicLayer::custom(|_| {
            ApiError::from(Error::Internal(anyhow::anyhow!("a handler panicked"))).into_response()
        }))
        .layer(middleware::from_fn_with_state((app.clone(), places), every_request))
        .with_state(app)
}

async fn every_request(
    State((app, places)): State<(Arc<App>, Arc<Semaphore>)>,
    request: Request,
    next: Next,
) -> Response {
    let (started, route) = (Instant::now(), request.extensions().get::<MatchedPath>().cloned());
    let (path, place) = (request.uri().path(), places.try_acquire());
    let is_upload = path == uploads::PATH;
    let mut response = if path.len() > 1 && path.ends_with('/') {
        let query = request.uri().query().map(|query| format!("?{query}")).unwrap_or_default();
        // Two slashes at the start would send the client to another host.
        Redirect::temporary(&format!("/{}{query}", path.trim_matches(['/', '\\']))).into_response()
    } else if place.is_err() {
        ApiError::from(Error::Overloaded).into_response()
    } else {
        let request = if is_upload { Ok(request) } else { extract::with_json(request).await };
        match request {
            Ok(request) => error::in_envelope(next.run(request).await),
            Err(refusal) => refusal.into_response(),
        }
    };

    let id = uuid::Uuid::new_v4().to_string();
    if let Some(error::Cause(cause)) = response.extensions().get() {
        tracing::error!(request = id, "{cause}");
    }
    // The rest of the body will not be read, so the client must not send another request behind it.
    let is_cut_off =
        response.status() == StatusCode::PAYLOAD_TOO_LARGE || (is_upload && !response.status().is_success());
    let headers = response.headers_mut();
    headers.extend(is_cut_off.then(|| (header::CONNECTION, HeaderValue::from_static("close"))));
    headers.extend(HeaderValue::try_from(id).ok().map(|id| (header::HeaderName::from_static("x-request-id"), id)));
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    headers.entry(header::CACHE_CONTROL).or_insert(HeaderValue::from_static("no-store"));
    app.metrics.observe_request(
        route.as_ref().map_or("none", MatchedPath::as_str),
        response.status().as_u16(),
        started.elapsed(),
    );
    response
}

/// A job's status object, as the API gives it.
pub async fn job_status(app: &App, job: &Job) -> Result<serde_json::Value> {
    Ok(match job.kind {
        JobKind::Upload => serde_json::to_value(uploads::status(app, job).await?)?,
        JobKind::Crawl | JobKind::Refresh => serde_json::to_value(crawls::status(app, job).await?)?,
    })
}
