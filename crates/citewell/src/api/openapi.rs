//! `/openapi.json`: what the handlers say of themselves, and what they all share.

use std::sync::{Arc, LazyLock};

use axum::Router;
use axum::http::header::CONTENT_TYPE;
use axum::routing::get;
use bytes::Bytes;
use serde_json::json;
use utoipa::OpenApi;

use super::error::Envelope;
use crate::app::App;

#[derive(OpenApi)]
#[openapi(
    info(title = "citewell", description = "Turns a website and a pile of files into answers with citations."),
    components(schemas(Envelope)),
    security(("key" = [])),
)]
struct Shared;

pub fn route(handlers: utoipa::openapi::OpenApi) -> Router<Arc<App>> {
    let text = Arc::new(LazyLock::new(move || {
        let mut document = json!(Shared::openapi().merge_from(handlers));
        document["components"]["securitySchemes"] = json!({ "key": { "type": "http", "scheme": "bearer" } });
        let paths = document["paths"].as_object_mut().into_iter().flat_map(|paths| paths.values_mut());
        for operation in paths.filter_map(|path| path.as_object_mut()).flat_map(|path| path.values_mut()) {
            let content = json!({ "application/json": { "schema": { "$ref": "#/components/schemas/Envelope" } } });
            operation["responses"]["default"] = json!({ "description": "An error.", "content": content });
        }
        Bytes::from(document.to_string())
    }));
    Router::new().route("/openapi.json", get(async move || ([(CONTENT_TYPE, "application/json")], Bytes::clone(&text))))
}
