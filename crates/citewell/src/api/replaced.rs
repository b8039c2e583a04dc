//! `/v1/replaced`

use axum::extract::State;
use citewell_store::{DocumentId, ReplacedFile, Timestamp};
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::extract::{Id, Params};
use super::gate::{Caller, Ingest};
use super::list::{Deleted, List, PageParams, paging};
use super::uploads::UploadReceipt;
use super::{ApiError, Reply, Routes, Shared};
use crate::ingest::upload::{Rejection, Upload};

const THING: &str = "Replaced file";

pub fn routes() -> Routes {
    Routes::new().routes(routes!(list_replaced)).routes(routes!(restore_replaced)).routes(routes!(delete_replaced))
}

#[derive(Serialize, ToSchema)]
#[schema(as = ReplacedFile)]
struct ReplacedObject {
    /// The id that its document had. `GET /v1/documents/{id}/content` still downloads it.
    id: String,
    /// Always `replaced_file`.
    object: &'static str,
    namespace: String,
    filename: String,
    /// The file name, after its folders if `citewell add` or `citewell sync` took it from one.
    path: String,
    /// The document that took its place, or null if `citewell sync` removed it.
    replaced_by: Option<String>,
    #[schema(value_type = String, format = DateTime)]
    uploaded_at: Timestamp,
    #[schema(value_type = String, format = DateTime)]
    replaced_at: Timestamp,
    #[schema(value_type = String, format = DateTime)]
    expires_at: Timestamp,
}

impl From<ReplacedFile> for ReplacedObject {
    fn from(file: ReplacedFile) -> Self {
        Self {
            id: file.id.to_string(),
            object: "replaced_file",
            expires_at: file.expires_at(),
            namespace: file.namespace,
            filename: file.filename,
            path: file.path,
            replaced_by: file.replaced_by.map(|id| id.to_string()),
            uploaded_at: file.uploaded_at,
            replaced_at: file.replaced_at,
        }
    }
}

/// List the files that newer uploads replaced
///
/// They are not searched, and are kept for 30 days.
#[utoipa::path(get, path = "/v1/replaced", tag = "Uploads", params(PageParams, ("namespace" = Option<String>, Query)),
    responses((status = OK, body = List<ReplacedObject>)))]
async fn list_replaced(State(app): Shared, caller: Caller<Ingest>, params: Params) -> Reply<List<ReplacedObject>> {
    let paging = paging(&params)?;
    let page = app.store.replaced_files(&caller.access, params.text("namespace")?.as_deref(), &paging).await?;
    Ok(List::of(page, |file: &ReplacedObject| &file.id))
}

/// Put a replaced file back
///
/// It is uploaded again, and so replaces the file that has its name now.
#[utoipa::path(post, path = "/v1/replaced/{id}/restore", tag = "Uploads", params(("id" = String, Path)),
    responses((status = OK, body = UploadReceipt)))]
async fn restore_replaced(State(app): Shared, caller: Caller<Ingest>, Id(id): Id<DocumentId>) -> Reply<UploadReceipt> {
    let file = app.store.replaced_file(&caller.access, &id).await?.ok_or_else(|| ApiError::not_found(THING))?;
    let content = super::documents::stored_copy(&app, &id).await?.1;
    let mut upload = Upload::new(app);
    upload.add(&file.path.split('/').collect::<Vec<_>>(), content).await.map_err(|rejection| match rejection {
        Rejection::Input(error) | Rejection::Store(error) => ApiError::from(error),
        other => ApiError::from(anyhow::Error::from(other)),
    })?;
    UploadReceipt::of(upload.submit(&caller.access, file.namespace, None, false).await?.job)
}

/// Delete a replaced file for good
#[utoipa::path(delete, path = "/v1/replaced/{id}", tag = "Uploads", params(("id" = String, Path)), responses((status = OK, body = Deleted)))]
async fn delete_replaced(State(app): Shared, caller: Caller<Ingest>, Id(id): Id<DocumentId>) -> Reply<Deleted> {
    Deleted::reply(app.store.delete_replaced_file(&caller.access, &id).await?, THING, id)
}
