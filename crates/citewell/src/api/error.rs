//! The one envelope in which every error is sent, and what each failure looks like in it.

use std::time::Duration;

use axum::Json;
use axum::http::header::{ALLOW, CONTENT_TYPE, RETRY_AFTER, WWW_AUTHENTICATE};
use axum::http::{HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use citewell_store::Error as StoreError;
use serde::Serialize;
use utoipa::ToSchema;

use crate::error::Error;
use crate::fields::Invalid;

#[derive(Debug, Serialize, ToSchema)]
pub struct Envelope {
    pub error: ErrorObject,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct ErrorObject {
    pub message: String,
    r#type: &'static str,
    /// The field or parameter at fault.
    param: Option<String>,
    code: Option<&'static str>,
}

/// What went wrong inside the server. It rides on the reply as far as the log, and no further.
#[derive(Clone, Debug)]
pub(super) struct Cause(pub String);

#[derive(Debug)]
pub struct ApiError {
    status: StatusCode,
    pub body: Box<Envelope>,
    retry_after: Option<Duration>,
    cause: Option<Cause>,
}

impl ApiError {
    pub fn new(status: StatusCode, message: impl ToString) -> Self {
        let r#type = match status.as_u16() {
            401 => "authentication_error",
            403 => "permission_error",
            429 => "rate_limit_error",
            500.. => "server_error",
            _ => "invalid_request_error",
        };
        let error = ErrorObject { message: message.to_string(), r#type, param: None, code: None };
        Self { status, body: Box::new(Envelope { error }), retry_after: None, cause: None }
    }

    pub fn code(mut self, code: &'static str) -> Self {
        self.body.error.code = Some(code);
        self
    }

    pub fn param(mut self, param: impl Into<String>) -> Self {
        self.body.error.param = Some(param.into()).filter(|param| !param.is_empty());
        self
    }

    pub fn retry_after(self, pause: Duration) -> Self {
        Self { retry_after: Some(pause), ..self }
    }

    pub fn not_found(what: &str) -> Self {
        Self::new(StatusCode::NOT_FOUND, format!("{what} not found.")).code("not_found")
    }

    pub fn forbidden(message: impl ToString) -> Self {
        Self::new(StatusCode::FORBIDDEN, message).code("insufficient_scope")
    }

    pub fn too_large(message: impl ToString) -> Self {
        Self::new(StatusCode::PAYLOAD_TOO_LARGE, message).code("request_too_large")
    }

    pub fn conflict(message: impl ToString) -> Self {
        Self::new(StatusCode::CONFLICT, message).code("conflict")
    }

    pub fn rate_limited(message: impl ToString, pause: Duration) -> Self {
        Self::new(StatusCode::TOO_MANY_REQUESTS, message).code("rate_limit_exceeded").retry_after(pause)
    }

    /// For an error that cannot be a reply of its own, such as one in mid-stream.
    pub fn log_and_unwrap(self) -> Envelope {
        if let Some(Cause(cause)) = self.cause {
            tracing::error!("{cause}");
        }
        *self.body
    }
}

impl<E: Into<Error>> From<E> for ApiError {
    fn from(error: E) -> Self {
        let error = error.into();
        let unavailable = |message: &dyn ToString| {
            Self::new(StatusCode::SERVICE_UNAVAILABLE, message.to_string()).retry_after(Duration::from_secs(2))
        };
        let logged = |reply| Self { cause: Some(Cause(error.to_string())), ..reply };
        match &error {
            Error::Invalid(Invalid { param, message }) => Self::new(StatusCode::BAD_REQUEST, message).param(param),
            Error::Store(StoreError::UnknownCursor(id)) => {
                Invalid::new("after", format!("Unknown id in `after`: '{id}'.")).into()
            }
            Error::Store(StoreError::TooMany { .. }) => Self::rate_limited(&error, Duration::from_mins(1)),
            Error::UnknownModel(_) => Self::new(StatusCode::NOT_FOUND, &error).code("model_not_found").param("model"),
            Error::NotReady | Error::Overloaded => unavailable(&error).code("overloaded"),
            Error::Store(StoreError::OtherEmbedder(_)) => {
                logged(unavailable(&"The namespace is waiting to be reindexed."))
            }
            Error::Store(StoreError::Database(_) | StoreError::Copies(_) | StoreError::File { .. })
            | Error::Index(_) => logged(unavailable(&"The server's storage is not available. Please retry.")),
            Error::Store(_) | Error::Internal(_) => {
                logged(Self::new(StatusCode::INTERNAL_SERVER_ERROR, "An internal error occurred. Please retry."))
            }
        }
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        let mut response = (self.status, Json(self.body)).into_response();
        if let Some(pause) = self.retry_after {
            response.headers_mut().insert(RETRY_AFTER, (pause.as_millis().div_ceil(1000).max(1) as u64).into());
        }
        if self.status == StatusCode::UNAUTHORIZED {
            response.headers_mut().insert(WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
        }
        if let Some(cause) = self.cause {
            response.extensions_mut().insert(cause);
        }
        response
    }
}

/// Gives the envelope to an error that a library has answered in its own way, such as a wrong method.
pub(super) fn in_envelope(response: Response) -> Response {
    let status = response.status();
    if status.as_u16() < 400 || response.headers().get(CONTENT_TYPE).is_some_and(|media| media == "application/json") {
        return response;
    }
    let mut wrapped =
        ApiError::new(status, format!("{}.", status.canonical_reason().unwrap_or("Error"))).into_response();
    wrapped.headers_mut().extend(response.headers().get(ALLOW).map(|methods| (ALLOW, methods.clone())));
    wrapped
}
