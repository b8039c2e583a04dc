//! Serving the files of `web/`. A debug build reads them from disk, so that a change needs no compiling.

use axum::http::header::{CACHE_CONTROL, CONTENT_SECURITY_POLICY, CONTENT_TYPE, ETAG, IF_NONE_MATCH, REFERRER_POLICY};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use data_encoding::HEXLOWER;

use crate::api::ApiError;

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; \
    connect-src 'self'; form-action 'none'; base-uri 'none'; frame-ancestors 'none'";

#[derive(rust_embed::Embed)]
#[folder = "web"]
struct Web;

pub fn serve(path: &str, request: &HeaderMap) -> Result<Response, ApiError> {
    let file = Web::get(path).ok_or_else(|| ApiError::not_found("File"))?;
    let tag = format!("\"{}\"", HEXLOWER.encode(&file.metadata.sha256_hash()[..12]));
    let is_current = request.get(IF_NONE_MATCH).is_some_and(|known| *known == *tag);
    let headers = [
        (CONTENT_TYPE, format!("{}; charset=utf-8", file.metadata.mimetype())),
        (ETAG, tag),
        // Always asked for again, so that an upgrade reaches every page that has the widget.
        (CACHE_CONTROL, "no-cache".into()),
        (CONTENT_SECURITY_POLICY, POLICY.into()),
        (REFERRER_POLICY, "same-origin".into()),
    ];
    Ok(if is_current {
        (StatusCode::NOT_MODIFIED, headers).into_response()
    } else {
        (headers, file.data).into_response()
    })
}
