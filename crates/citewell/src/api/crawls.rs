//! `/v1/ingest/crawl`

use std::collections::BTreeMap;

use axum::Json;
use axum::extract::State;
use axum::http::HeaderMap;
use citewell_store::{
    Attention, Change, Job, JobId, JobKind, JobStatus, NewJob, Outcome, PageFilter, PageRow, Timestamp,
};
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::extract::{Id, Params, Posted, idempotency_key};
use super::gate::{Caller, Ingest};
use super::list::{List, PageParams, paging};
use super::{ApiError, Reply, Routes, Shared};
use crate::app::App;
use crate::error::Result;
use crate::fields::words_schema;
use crate::ingest::{CrawlRequest, Size};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(start_crawl, list_crawls))
        .routes(routes!(get_crawl))
        .routes(routes!(cancel_crawl))
        .routes(routes!(list_crawl_pages))
        .routes(routes!(summarize_crawl))
        .routes(routes!(confirm_removals))
        .routes(routes!(dismiss_removals))
}

#[derive(Serialize, ToSchema)]
pub struct CrawlReceipt {
    crawl_job_id: String,
    /// Always `processing`.
    status: &'static str,
}

impl From<Job> for CrawlReceipt {
    fn from(job: Job) -> Self {
        Self { crawl_job_id: job.id.to_string(), status: "processing" }
    }
}

#[derive(Serialize, ToSchema)]
pub struct CrawlStatus {
    crawl_job_id: String,
    #[schema(schema_with = words_schema::<JobStatus>)]
    status: JobStatus,
    /// Pages fetched, with or without text.
    pages_crawled: i64,
    /// Pages that have a ready document.
    pages_indexed: i64,
    errors: Vec<CrawlError>,
}

#[derive(Serialize, ToSchema)]
struct CrawlError {
    /// The page, or `crawl` if the whole job was cut off.
    url: String,
    error: String,
}

pub async fn status(app: &App, job: &Job) -> Result<CrawlStatus> {
    let errors = match &job.failure {
        Some(failure) => vec![CrawlError { url: "crawl".into(), error: failure.clone() }],
        None => app
            .store
            .job_errors(job)
            .await?
            .into_iter()
            .map(|page| CrawlError { url: page.subject, error: page.error })
            .collect(),
    };
    Ok(CrawlStatus {
        crawl_job_id: job.id.to_string(),
        status: job.status,
        pages_crawled: job.taken,
        pages_indexed: job.indexed_count,
        errors,
    })
}

/// A crawl's status, and what it was for.
#[derive(Serialize, ToSchema)]
struct Crawl {
    #[serde(flatten)]
    status: CrawlStatus,
    #[serde(flatten)]
    request: CrawlRequest,
    source_id: Option<String>,
    /// Pages that a refresh removed.
    pages_removed: i64,
    /// Pages that a refresh found gone but kept, until a later one or a person agrees.
    removals_held: i64,
    /// Why the run needs a look, in the words of a source's `needs_attention`.
    #[schema(value_type = Option<String>)]
    needs_attention: Option<Attention>,
    #[schema(value_type = String, format = DateTime)]
    created_at: Timestamp,
    #[schema(value_type = Option<String>, format = DateTime)]
    finished_at: Option<Timestamp>,
}

async fn describe(app: &App, job: Job) -> Result<Crawl> {
    Ok(Crawl {
        status: status(app, &job).await?,
        request: serde_json::from_value(job.request.0)?,
        source_id: job.source_id.map(|id| id.to_string()),
        pages_removed: job.removed,
        removals_held: job.held,
        needs_attention: job.attention,
        created_at: job.created_at,
        finished_at: job.finished_at,
    })
}

async fn find(app: &App, caller: &Caller<Ingest>, id: &JobId) -> Result<Job, ApiError> {
    let job = app.store.job(&caller.access, id).await?;
    job.filter(|job| job.kind != JobKind::Upload).ok_or_else(|| ApiError::not_found("Crawl job"))
}

/// Start a crawl
#[utoipa::path(post, path = "/v1/ingest/crawl", tag = "Crawls", request_body = CrawlRequest,
    params(("Idempotency-Key" = Option<String>, Header, description = "A repeat within a day gets the first reply.")),
    responses((status = OK, body = CrawlReceipt)))]
async fn start_crawl(
    State(app): Shared,
    headers: HeaderMap,
    Posted(caller, fields): Posted<Caller<Ingest>>,
) -> Reply<CrawlReceipt> {
    let request = CrawlRequest::read(&fields, Size::SAMPLE)?;
    caller.require_namespace(&request.namespace)?;
    request.vet(&app).await?;
    let job = NewJob { idempotency_key: idempotency_key(&headers)?, ..request.job()? };
    let job = app.store.submit(&caller.access, &job).await?.job;
    app.jobs_changed.notify_one();
    Ok(Json(job.into()))
}

/// List crawls
#[utoipa::path(get, path = "/v1/ingest/crawl", tag = "Crawls", params(PageParams), responses((status = OK, body = List<Crawl>)))]
async fn list_crawls(State(app): Shared, caller: Caller<Ingest>, params: Params) -> Reply<List<Crawl>> {
    let page = app.store.jobs(&caller.access, &[JobKind::Crawl, JobKind::Refresh], &paging(&params)?).await?;
    let mut crawls = Vec::new();
    for job in page.items {
        crawls.push(describe(&app, job).await?);
    }
    Ok(List::new(crawls, page.has_more, |crawl| &crawl.status.crawl_job_id))
}

/// Get a crawl's status
#[utoipa::path(get, path = "/v1/ingest/crawl/{id}", tag = "Crawls", params(("id" = String, Path)), responses((status = OK, body = CrawlStatus)))]
async fn get_crawl(State(app): Shared, caller: Caller<Ingest>, Id(id): Id<JobId>) -> Reply<CrawlStatus> {
    Ok(Json(status(&app, &find(&app, &caller, &id).await?).await?))
}

/// Cancel a crawl
///
/// What it has indexed stays. A crawl that has already ended is returned as it is.
#[utoipa::path(post, path = "/v1/ingest/crawl/{id}/cancel", tag = "Crawls", params(("id" = String, Path)), responses((status = OK, body = CrawlStatus)))]
async fn cancel_crawl(State(app): Shared, caller: Caller<Ingest>, Id(id): Id<JobId>) -> Reply<CrawlStatus> {
    let job = app.store.cancel_job(&find(&app, &caller, &id).await?, &caller.access).await?;
    app.outbox_changed.notify_one();
    Ok(Json(status(&app, &job).await?))
}

#[derive(Serialize, ToSchema)]
struct CrawlPage {
    id: String,
    url: String,
    depth: i64,
    /// The page, sitemap or redirect that led here.
    found_on: Option<String>,
    #[schema(schema_with = words_schema::<Outcome>)]
    outcome: Outcome,
    /// The cause, in a sentence.
    detail: Option<String>,
    http_status: Option<i64>,
    document_id: Option<String>,
    /// What became of its document: `added`, `changed`, `removed`, `held`, or `failing` but still in use.
    #[schema(value_type = Option<String>)]
    change: Option<Change>,
}

impl CrawlPage {
    fn new(job: &JobId, row: PageRow) -> Self {
        Self {
            id: format!("{job}:{}", row.position),
            detail: row.explanation(),
            url: row.url,
            depth: row.depth,
            found_on: row.found_on,
            outcome: row.outcome,
            http_status: row.http_status,
            document_id: row.document_id.map(|id| id.to_string()),
            change: row.change,
        }
    }
}

/// List every URL that a crawl met
///
/// In the order in which it met them, each with what came of it.
#[utoipa::path(get, path = "/v1/ingest/crawl/{id}/pages", tag = "Crawls",
    params(("id" = String, Path), PageParams, ("outcome" = Option<String>, Query, description = "Only URLs with this outcome."),
        ("change" = Option<String>, Query, description = "Only URLs with this change.")),
    responses((status = OK, body = List<CrawlPage>)))]
async fn list_crawl_pages(
    State(app): Shared,
    caller: Caller<Ingest>,
    Id(id): Id<JobId>,
    params: Params,
) -> Reply<List<CrawlPage>> {
    let paging = paging(&params)?;
    let filter = PageFilter { outcome: params.word("outcome")?, change: params.word("change")? };
    let page = app.store.pages(&find(&app, &caller, &id).await?.id, filter, &paging).await?;
    let rows = page.items.into_iter().map(|row| CrawlPage::new(&id, row));
    Ok(List::new(rows.collect(), page.has_more, |row| &row.id))
}

#[derive(Serialize, ToSchema)]
struct CrawlSummary {
    #[serde(flatten)]
    crawl: Crawl,
    /// How many URLs have each outcome.
    #[schema(value_type = BTreeMap<String, i64>)]
    outcomes: BTreeMap<Outcome, i64>,
    /// How many URLs have each change.
    #[schema(value_type = BTreeMap<String, i64>)]
    changes: BTreeMap<Change, i64>,
}

async fn summarize(app: &App, job: Job) -> Reply<CrawlSummary> {
    let outcomes = app.store.outcome_counts(&job.id).await?.into_iter().collect();
    let changes = app.store.change_counts(&job.id).await?.into_iter().collect();
    Ok(Json(CrawlSummary { crawl: describe(app, job).await?, outcomes, changes }))
}

/// Summarise a crawl
#[utoipa::path(get, path = "/v1/ingest/crawl/{id}/summary", tag = "Crawls", params(("id" = String, Path)), responses((status = OK, body = CrawlSummary)))]
async fn summarize_crawl(State(app): Shared, caller: Caller<Ingest>, Id(id): Id<JobId>) -> Reply<CrawlSummary> {
    summarize(&app, find(&app, &caller, &id).await?).await
}

fn none_held() -> ApiError {
    ApiError::conflict("This crawl holds no removals. A later one may have taken them over.")
}

/// Remove the pages whose removal a refresh held
#[utoipa::path(post, path = "/v1/ingest/crawl/{id}/removals/confirm", tag = "Crawls", params(("id" = String, Path)), responses((status = OK, body = CrawlSummary)))]
async fn confirm_removals(State(app): Shared, caller: Caller<Ingest>, Id(id): Id<JobId>) -> Reply<CrawlSummary> {
    let job = app.store.confirm_removals(&caller.access, &find(&app, &caller, &id).await?).await?;
    summarize(&app, job.ok_or_else(none_held)?).await
}

/// Keep the pages whose removal a refresh held
///
/// A later refresh that finds them gone holds them for a day anew.
#[utoipa::path(post, path = "/v1/ingest/crawl/{id}/removals/dismiss", tag = "Crawls", params(("id" = String, Path)), responses((status = OK, body = CrawlSummary)))]
async fn dismiss_removals(State(app): Shared, caller: Caller<Ingest>, Id(id): Id<JobId>) -> Reply<CrawlSummary> {
    let job = app.store.dismiss_removals(&caller.access, &find(&app, &caller, &id).await?).await?;
    summarize(&app, job.ok_or_else(none_held)?).await
}
