//! Serving the files of `web/`. A debug build reads them from disk, so that a change needs no compiling.

use std::borrow::Cow;

use axum::http::header::{CACHE_CONTROL, CONTENT_SECURITY_POLICY, CONTENT_TYPE, ETAG, IF_NONE_MATCH, REFERRER_POLICY};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use data_encoding::HEXLOWER;
use rust_embed::EmbeddedFile;
use sha2::{Digest, Sha256};

use crate::api::ApiError;

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; \
    connect-src 'self'; form-action 'none'; base-uri 'none'; frame-ancestors 'none'";

#[derive(rust_embed::Embed)]
#[folder = "web"]
struct Web;

/// Something to send to a browser, with the tag by which the browser's own copy is known to be current.
#[derive(Clone)]
pub struct Asset {
    media_type: String,
    tag: String,
    data: Cow<'static, [u8]>,
}

impl Asset {
    pub fn new(media_type: &str, data: Vec<u8>) -> Self {
        Self { media_type: media_type.to_owned(), tag: tag(&Sha256::digest(&data)), data: data.into() }
    }

    pub fn read(path: &str) -> Option<Self> {
        let EmbeddedFile { data, metadata } = Web::get(path)?;
        Some(Self { media_type: metadata.mimetype().to_owned(), tag: tag(&metadata.sha256_hash()), data })
    }

    pub fn text(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(&self.data)
    }

    pub fn reply_to(self, request: &HeaderMap) -> Response {
        let is_current = request.get(IF_NONE_MATCH).is_some_and(|known| *known == *self.tag);
        let headers = [
            (CONTENT_TYPE, format!("{}; charset=utf-8", self.media_type)),
            (ETAG, self.tag),
            // Always asked for again, so that an upgrade reaches every page that has the widget.
            (CACHE_CONTROL, "no-cache".into()),
            (CONTENT_SECURITY_POLICY, POLICY.into()),
            (REFERRER_POLICY, "same-origin".into()),
        ];
        if is_current {
            (StatusCode::NOT_MODIFIED, headers).into_response()
        } else {
            (headers, self.data).into_response()
        }
    }
}

fn tag(digest: &[u8]) -> String {
    format!("\"{}\"", HEXLOWER.encode(&digest[..12]))
}

pub fn serve(path: &str, request: &HeaderMap) -> Result<Response, ApiError> {
    Ok(Asset::read(path).ok_or_else(|| ApiError::not_found("File"))?.reply_to(request))
}
