//! Signing in to the console. The key is traded for a cookie that scripts cannot read, and is not kept in the browser.

use std::time::Duration;

use axum::Json;
use axum::extract::State;
use axum::http::header::{ORIGIN, SET_COOKIE};
use axum::http::{HeaderMap, HeaderName};
use citewell_crawl::Renderer;
use citewell_store::{Key, Scope};
use serde_json::{Value, json};

use crate::api::{Anyone, ApiError, Posted, SESSION_COOKIE, Shared, csrf_token, invalid_key, session_token};
use crate::app::App;
use crate::fields::string;

const LIFETIME: Duration = Duration::from_hours(12);

type WithCookie = Result<([(HeaderName, String); 1], Json<Value>), ApiError>;

fn describe(app: &App, key: &Key, token: &str) -> Json<Value> {
    let model = app.config.language_model.as_ref();
    Json(json!({
        "csrf_token": csrf_token(token),
        "account": key.account,
        "scopes": key.scopes.0,
        "namespaces": key.namespaces.0,
        "can_render": Renderer::program().is_some(),
        "has_language_model": model.is_some(),
        "language_model_warning": model.and_then(|model| model.health.warning(&key.account)),
    }))
}

/// Another site's page cannot add a header to a request without a preflight, which these routes never grant.
fn require_own_page(headers: &HeaderMap) -> Result<(), ApiError> {
    if headers.contains_key("x-csrf-token") {
        Ok(())
    } else {
        Err(ApiError::forbidden("The X-CSRF-Token header is missing."))
    }
}

fn cookie(headers: &HeaderMap, token: &str, lifetime: Duration) -> [(HeaderName, String); 1] {
    let secure = if headers.get(ORIGIN).is_some_and(|origin| origin.as_bytes().starts_with(b"https:")) {
        "; Secure"
    } else {
        ""
    };
    [(
        SET_COOKIE,
        format!("{SESSION_COOKIE}={token}; Path=/; Max-Age={}; HttpOnly; SameSite=Strict{secure}", lifetime.as_secs()),
    )]
}

pub async fn open(State(app): Shared, headers: HeaderMap, Posted(Anyone, fields): Posted<Anyone>) -> WithCookie {
    require_own_page(&headers)?;
    let key = app.store.key(fields.required("key", string)?.trim()).await?.ok_or_else(invalid_key)?;
    if !key.scopes.0.contains(&Scope::Ingest) {
        return Err(ApiError::forbidden("The console needs a key with the 'ingest' scope."));
    }
    let token = app.store.open_session(&key.id, LIFETIME).await?;
    Ok((cookie(&headers, &token, LIFETIME), describe(&app, &key, &token)))
}

pub async fn show(State(app): Shared, headers: HeaderMap) -> Result<Json<Value>, ApiError> {
    let token = session_token(&headers).ok_or_else(invalid_key)?;
    Ok(describe(&app, &app.store.session_key(token).await?.ok_or_else(invalid_key)?, token))
}

pub async fn close(State(app): Shared, headers: HeaderMap) -> WithCookie {
    require_own_page(&headers)?;
    app.store.close_session(session_token(&headers).unwrap_or_default()).await?;
    Ok((cookie(&headers, "", Duration::ZERO), Json(json!({}))))
}
