//! The parts of a request, read so that every fault gets the error envelope.

use std::collections::HashMap;
use std::fmt::Display;
use std::str::FromStr;
use std::sync::Arc;
use std::time::Duration;

use axum::body::Body;
use axum::extract::{FromRequest, FromRequestParts, Path, Request};
use axum::http::header::CONTENT_LENGTH;
use axum::http::request::Parts;
use axum::http::{HeaderMap, StatusCode};
use futures::TryStreamExt;
use serde::de::DeserializeOwned;
use serde_json::Value;
use strum::VariantNames;

use super::ApiError;
use crate::app::App;
use crate::fields::{Fields, Invalid, parse_word};

const MAX_JSON: usize = 5 << 20;
const BODY_TIME: Duration = Duration::from_secs(30);

pub fn header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok()
}

pub fn declared_length(headers: &HeaderMap) -> usize {
    header(headers, CONTENT_LENGTH.as_str()).and_then(|length| length.parse().ok()).unwrap_or(0)
}

fn json_too_large() -> ApiError {
    ApiError::too_large(format!("The request body is larger than {} MiB.", MAX_JSON >> 20))
}

pub fn too_slow() -> ApiError {
    ApiError::new(StatusCode::REQUEST_TIMEOUT, "The request body did not arrive in time.")
}

async fn read_body(body: Body) -> Result<Vec<u8>, ApiError> {
    let pieces = body.into_data_stream().map_err(|_| ApiError::from(Invalid::value("The request body is incomplete.")));
    let whole = pieces.try_fold(Vec::new(), async |mut whole, piece| {
        whole.extend_from_slice(&piece);
        if whole.len() > MAX_JSON { Err(json_too_large()) } else { Ok(whole) }
    });
    tokio::time::timeout(BODY_TIME, whole).await.map_err(|_| too_slow())?
}

/// Checks a request's size and syntax, before anything else about it, and leaves its JSON among its extensions.
pub async fn with_json(request: Request) -> Result<Request, ApiError> {
    let (mut parts, body) = request.into_parts();
    if declared_length(&parts.headers) > MAX_JSON {
        return Err(json_too_large());
    }
    let body = read_body(body).await?;
    if !body.is_empty() {
        // Windows tools save JSON with a byte order mark.
        let json = serde_json::from_slice::<Value>(body.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&body));
        parts.extensions.insert(json.map_err(not_json)?);
    }
    Ok(Request::from_parts(parts, body.into()))
}

fn not_json(why: impl Display) -> Invalid {
    Invalid::value(format!("The request body is not valid JSON: {why}."))
}

/// A JSON body and its caller `C`. A missing body is noticed before the caller is checked, and a bad field after.
pub struct Posted<C>(pub C, pub Fields);

impl<C: FromRequestParts<Arc<App>, Rejection = ApiError>> FromRequest<Arc<App>> for Posted<C> {
    type Rejection = ApiError;

    async fn from_request(request: Request, app: &Arc<App>) -> Result<Self, ApiError> {
        let (mut parts, _) = request.into_parts();
        let json = parts.extensions.remove::<Value>().ok_or_else(|| not_json("it is empty"))?;
        Ok(Self(C::from_request_parts(&mut parts, app).await?, Fields::new(json)?))
    }
}

/// A caller who needs no key.
pub struct Anyone;

impl<S: Sync> FromRequestParts<S> for Anyone {
    type Rejection = ApiError;

    async fn from_request_parts(_: &mut Parts, _: &S) -> Result<Self, ApiError> {
        Ok(Self)
    }
}

/// The ids in a path. One that cannot even be read names nothing.
pub struct Id<T>(pub T);

impl<S: Send + Sync, T: DeserializeOwned + Send> FromRequestParts<S> for Id<T> {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, ApiError> {
        let path = Path::from_request_parts(parts, state).await;
        path.map(|Path(ids)| Self(ids)).map_err(|_| ApiError::not_found("Resource"))
    }
}

/// The query string.
pub struct Params(HashMap<String, String>);

impl<S: Sync> FromRequestParts<S> for Params {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, ApiError> {
        Ok(Self(url::form_urlencoded::parse(parts.uri.query().unwrap_or_default().as_bytes()).into_owned().collect()))
    }
}

impl Params {
    pub fn get<T>(&self, name: &str, parse: impl Fn(&str) -> Result<T, Invalid>) -> Result<Option<T>, Invalid> {
        self.0.get(name).map(|value| parse(value).map_err(|fault| fault.under(name))).transpose()
    }

    pub fn text(&self, name: &str) -> Result<Option<String>, Invalid> {
        self.get(name, |text| {
            Some(text.to_owned())
                .filter(|text| !text.is_empty())
                .ok_or_else(|| Invalid::value("String should have at least 1 character"))
        })
    }

    pub fn word<T: FromStr + VariantNames>(&self, name: &str) -> Result<Option<T>, Invalid> {
        self.get(name, parse_word)
    }
}

/// A flag in a query string or a form, as any language prints it.
pub fn boolean(text: &str) -> Result<bool, Invalid> {
    match text.trim().to_ascii_lowercase().as_str() {
        "true" | "1" => Ok(true),
        "false" | "0" => Ok(false),
        _ => Err(Invalid::value("Input should be a valid boolean")),
    }
}

pub fn idempotency_key(headers: &HeaderMap) -> Result<Option<String>, Invalid> {
    let Some(key) = headers.get("idempotency-key") else { return Ok(None) };
    let key = key.to_str().ok().filter(|key| (1..=255).contains(&key.len()));
    key.map(|key| Some(key.to_owned()))
        .ok_or_else(|| Invalid::new("Idempotency-Key", "The header should have 1 to 255 ASCII characters"))
}
