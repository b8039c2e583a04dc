//! `/v1/ingest/files` and `/v1/ingest/jobs`

use std::error::Error as _;
use std::time::Duration;

use axum::Json;
use axum::extract::multipart::{Field, MultipartError, MultipartRejection};
use axum::extract::{DefaultBodyLimit, Multipart, State};
use axum::http::{HeaderMap, StatusCode};
use citewell_store::{Job, JobId, JobKind, JobStatus, Timestamp};
use serde::Serialize;
use tokio::sync::Semaphore;
use tower_http::timeout::{RequestBodyTimeoutLayer, TimeoutError};
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::extract::{Id, Params, boolean, declared_length, idempotency_key, too_slow};
use super::gate::{Caller, Ingest};
use super::list::{List, PageParams, paging};
use super::{ApiError, Reply, Routes, Shared};
use crate::app::App;
use crate::error::{Error, Result};
use crate::fields::{Invalid, check_count, check_name, words_schema};
use crate::ingest::upload::{MAX_FILES, MAX_TOTAL_SIZE, Rejection, Upload};

pub const PATH: &str = "/v1/ingest/files";
/// Room for the headers of the parts.
const MAX_BODY: usize = MAX_TOTAL_SIZE + (1 << 20);
const MAX_PAUSE: Duration = Duration::from_secs(30);
const TIME_LIMIT: Duration = Duration::from_hours(1);
/// Each holds a part of a file in memory.
static RECEIVING: Semaphore = Semaphore::const_new(32);

pub fn routes() -> Routes {
    let upload = Routes::new().routes(routes!(upload_files)).layer(DefaultBodyLimit::max(MAX_BODY));
    upload.layer(RequestBodyTimeoutLayer::new(MAX_PAUSE)).routes(routes!(list_uploads)).routes(routes!(get_upload))
}

#[derive(ToSchema)]
#[expect(dead_code, reason = "it only describes the form, which is read as a stream")]
struct UploadForm {
    #[schema(pattern = "^[a-z0-9][a-z0-9_-]{0,63}$")]
    namespace: String,
    /// Up to 50 MiB each, and 500 MiB in all.
    #[schema(value_type = Vec<String>, format = Binary, min_items = 1, max_items = 100)]
    files: Vec<Vec<u8>>,
    /// With `false`, earlier uploads of the same names stay in use too.
    #[schema(default = true)]
    replace: Option<bool>,
}

#[derive(Serialize, ToSchema)]
pub struct UploadReceipt {
    job_id: String,
    /// Always `processing`.
    status: &'static str,
    /// In the order in which the files were sent.
    document_ids: Vec<String>,
}

impl UploadReceipt {
    pub fn of(job: Job) -> Reply<Self> {
        let document_ids = serde_json::from_value(job.request.0)?;
        Ok(Json(Self { job_id: job.id.to_string(), status: "processing", document_ids }))
    }
}

#[derive(Serialize, ToSchema)]
pub struct UploadStatus {
    job_id: String,
    #[schema(schema_with = words_schema::<JobStatus>)]
    status: JobStatus,
    documents_total: i64,
    documents_indexed: i64,
    documents_failed: i64,
    errors: Vec<UploadError>,
}

#[derive(Serialize, ToSchema)]
struct UploadError {
    document_id: Option<String>,
    filename: String,
    error: String,
}

pub async fn status(app: &App, job: &Job) -> Result<UploadStatus> {
    let errors = app.store.job_errors(job).await?.into_iter().map(|file| UploadError {
        document_id: file.document_id.map(|id| id.to_string()),
        filename: file.subject,
        error: file.error,
    });
    Ok(UploadStatus {
        job_id: job.id.to_string(),
        status: job.status,
        documents_total: job.taken,
        documents_indexed: job.indexed_count,
        documents_failed: job.failed_count,
        errors: errors.collect(),
    })
}

fn total_too_large() -> ApiError {
    ApiError::too_large(Rejection::<Error>::TotalTooLarge)
}

fn malformed(error: MultipartError) -> ApiError {
    if std::iter::successors(error.source(), |&cause| cause.source()).any(|cause| cause.is::<TimeoutError>()) {
        too_slow()
    } else if error.status() == StatusCode::PAYLOAD_TOO_LARGE {
        total_too_large()
    } else {
        Invalid::value(format!("The multipart body cannot be read: {}.", error.body_text())).into()
    }
}

/// The start of a field: more than any valid value has.
async fn short_text(field: &mut Field<'_>) -> Result<String, ApiError> {
    let mut text = Vec::new();
    while text.len() <= 64
        && let Some(piece) = field.chunk().await.map_err(malformed)?
    {
        text.extend(piece);
    }
    Ok(String::from_utf8_lossy(&text).into_owned())
}

/// Stores the files, and returns the namespace. The other fields may come anywhere among them.
async fn receive(mut form: Multipart, caller: &Caller<Ingest>, upload: &mut Upload) -> Result<String, ApiError> {
    let mut namespace = None;
    let mut replace = true;
    while let Some(mut field) = form.next_field().await.map_err(malformed)? {
        match field.name() {
            Some("namespace") => {
                let name = check_name(&short_text(&mut field).await?).map_err(|fault| fault.under("namespace"))?;
                caller.require_namespace(&name)?;
                namespace = Some(name);
            }
            Some("replace") => {
                replace = boolean(&short_text(&mut field).await?).map_err(|fault| fault.under("replace"))?
            }
            Some("files" | "files[]") => {
                check_count(upload.files() + 1, &(1..=MAX_FILES)).map_err(|fault| fault.under("files"))?;
                let (param, filename) =
                    (format!("files[{}]", upload.files()), field.file_name().unwrap_or_default().to_owned());
                upload.add(&[filename], field).await.map_err(|rejection| match rejection {
                    Rejection::Format(_) => Invalid::new(param, rejection).into(),
                    Rejection::FileTooLarge(_) | Rejection::TotalTooLarge => {
                        ApiError::too_large(rejection).param(param)
                    }
                    Rejection::Input(error) => malformed(error),
                    Rejection::Store(error) => error.into(),
                })?;
            }
            _ => {}
        }
    }
    upload.keep_namesakes(|_| !replace);
    let namespace = namespace.ok_or_else(|| Invalid::new("namespace", "Field required"))?;
    if upload.files() == 0 { Err(Invalid::new("files", "Field required").into()) } else { Ok(namespace) }
}

/// Upload files
///
/// The reply comes once the files are safely stored. They are indexed afterwards, and each then replaces the
/// earlier upload of its name.
#[utoipa::path(post, path = "/v1/ingest/files", tag = "Uploads",
    request_body(content = UploadForm, content_type = "multipart/form-data"),
    params(("Idempotency-Key" = Option<String>, Header, description = "A repeat within a day gets the first reply.")),
    responses((status = OK, body = UploadReceipt)))]
async fn upload_files(
    State(app): Shared,
    caller: Caller<Ingest>,
    headers: HeaderMap,
    form: Result<Multipart, MultipartRejection>,
) -> Reply<UploadReceipt> {
    if declared_length(&headers) > MAX_BODY {
        return Err(total_too_large());
    }
    let form =
        form.map_err(|_| Invalid::value("The request must be multipart/form-data, with `namespace` and `files`."))?;
    let (key, _place) = (idempotency_key(&headers)?, RECEIVING.try_acquire().map_err(|_| Error::Overloaded)?);
    let mut upload = Upload::new(app);
    let namespace =
        tokio::time::timeout(TIME_LIMIT, receive(form, &caller, &mut upload)).await.map_err(|_| too_slow())??;
    UploadReceipt::of(upload.submit(&caller.access, namespace, key, false).await?.job)
}

/// An upload's status, and what it was for.
#[derive(Serialize, ToSchema)]
struct UploadJob {
    #[serde(flatten)]
    status: UploadStatus,
    namespace: String,
    #[schema(value_type = String, format = DateTime)]
    created_at: Timestamp,
}

/// List uploads
#[utoipa::path(get, path = "/v1/ingest/jobs", tag = "Uploads", params(PageParams), responses((status = OK, body = List<UploadJob>)))]
async fn list_uploads(State(app): Shared, caller: Caller<Ingest>, params: Params) -> Reply<List<UploadJob>> {
    let page = app.store.jobs(&caller.access, &[JobKind::Upload], &paging(&params)?).await?;
    let mut uploads = Vec::new();
    for job in page.items {
        uploads.push(UploadJob {
            status: status(&app, &job).await?,
            namespace: job.namespace,
            created_at: job.created_at,
        });
    }
    Ok(List::new(uploads, page.has_more, |upload| &upload.status.job_id))
}

/// Get an upload's status
#[utoipa::path(get, path = "/v1/ingest/jobs/{id}", tag = "Uploads", params(("id" = String, Path)), responses((status = OK, body = UploadStatus)))]
async fn get_upload(State(app): Shared, caller: Caller<Ingest>, Id(id): Id<JobId>) -> Reply<UploadStatus> {
    let job = app.store.job(&caller.access, &id).await?.filter(|job| job.kind == JobKind::Upload);
    Ok(Json(status(&app, &job.ok_or_else(|| ApiError::not_found("Job"))?).await?))
}
