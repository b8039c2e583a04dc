//! The administrator's console and the visitor's widget: browser code that is built into the binary and calls the API.

mod assets;
mod session;
mod stock;
mod widget;

use std::sync::Arc;

use axum::Router;
use axum::http::HeaderMap;
use axum::response::Redirect;
use axum::routing::get;

use crate::api::Id;
use crate::app::App;

pub fn routes() -> Router<Arc<App>> {
    let file = |path: &'static str| get(async move |headers: HeaderMap| assets::serve(path, &headers));
    let in_console =
        async |Id(path): Id<String>, headers: HeaderMap| assets::serve(&format!("console/{path}"), &headers);
    Router::new()
        .route("/widget.js", get(widget::script))
        .route("/widget/labels/{file}", get(widget::labels))
        .route("/docs", file("console/reference.html"))
        .route("/console", file("console/index.html"))
        .route("/console/{*path}", get(in_console))
        .route("/", get(async || Redirect::to("/console")))
        .route("/console/stock", get(stock::show))
        .route("/console/session", get(session::show).post(session::open).delete(session::close))
}
