//! `/v1/sources`

use std::collections::BTreeSet;

use axum::Json;
use axum::extract::State;
use citewell_store::{Access, Attention, Error as StoreError, NewSource, Paging, Source, SourceId, Timestamp};
use serde::Serialize;
use serde_json::json;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::crawls::CrawlReceipt;
use super::extract::{self, Id, Params, Posted};
use super::gate::{Caller, Ingest};
use super::list::{Deleted, List, PageParams, paging};
use super::{ApiError, Reply, Routes, Shared};
use crate::app::App;
use crate::error::Result;
use crate::fields::{Fields, boolean, integer};
use crate::ingest::{CrawlRequest, Size};

const MINUTES_A_YEAR: u32 = 366 * 24 * 60;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(create_source, list_sources))
        .routes(routes!(get_source, update_source, delete_source))
        .routes(routes!(run_source))
}

#[derive(Serialize, ToSchema)]
struct SourceSettings {
    #[serde(flatten)]
    crawl: CrawlRequest,
    /// The time from the start of one run to the next.
    #[schema(required = false, default = 1440, minimum = 1)]
    interval_minutes: u32,
    /// Keeps it from running on schedule. Deleting its namespace sets this.
    #[schema(required = false, default = false)]
    paused: bool,
}

impl SourceSettings {
    fn read(caller: &Caller<Ingest>, fields: &Fields) -> Result<Self, ApiError> {
        let crawl = CrawlRequest { refresh: true, ..CrawlRequest::read(fields, Size::SITE)? };
        let interval_minutes = fields.or("interval_minutes", 24 * 60, integer(1..=MINUTES_A_YEAR))?;
        let paused = fields.or("paused", false, boolean)?;
        caller.require_namespace(&crawl.namespace)?;
        Ok(Self { crawl, interval_minutes, paused })
    }

    fn to_save(&self) -> Result<NewSource> {
        let (namespace, request) = (self.crawl.namespace.clone(), serde_json::to_value(&self.crawl)?);
        Ok(NewSource { namespace, request, interval_minutes: self.interval_minutes.into(), paused: self.paused })
    }
}

#[derive(Serialize, ToSchema)]
#[schema(as = Source)]
struct SourceObject {
    id: String,
    /// Always `source`.
    object: &'static str,
    #[serde(flatten)]
    settings: SourceSettings,
    /// If the last run that ended needs a look: `site_down`, `pages_failing`, `removals_held`, `page_limit`,
    /// `nothing_found`, `run_failed` or `stopped`.
    #[schema(value_type = Option<String>)]
    needs_attention: Option<Attention>,
    last_crawl_job_id: Option<String>,
    #[schema(value_type = String, format = DateTime)]
    next_run_at: Timestamp,
    #[schema(value_type = String, format = DateTime)]
    created_at: Timestamp,
}

fn describe(source: Source) -> Result<SourceObject> {
    Ok(SourceObject {
        id: source.id.to_string(),
        object: "source",
        settings: SourceSettings {
            crawl: serde_json::from_value(source.request.0)?,
            interval_minutes: source.interval_minutes as u32,
            paused: source.paused_at.is_some(),
        },
        needs_attention: source.attention,
        last_crawl_job_id: source.last_job_id.map(|id| id.to_string()),
        next_run_at: source.next_run_at,
        created_at: source.created_at,
    })
}

async fn find(app: &App, caller: &Caller<Ingest>, id: &SourceId) -> Result<Source, ApiError> {
    app.store.source(&caller.access, id).await?.ok_or_else(|| ApiError::not_found("Source"))
}

/// Pages from plain crawls, or from before sources were noted, belong to the source that covers them.
async fn adopt_pages(app: &App, source: &Source) -> Result<()> {
    let settings = serde_json::from_value::<CrawlRequest>(source.request.0.clone())?.source_settings();
    Ok(app.store.adopt_pages(source, move |url| settings.covers(url).is_ok()).await?)
}

/// What was blocked on a host that the source leaves is blocked on the hosts that it gains.
async fn carry_blocks(app: &App, access: &Access, old: &CrawlRequest, new: &CrawlRequest) -> Result<()> {
    let [before, after] = [old, new].map(|crawl| crawl.source_settings().scope.hosts().to_vec());
    let mut patterns = BTreeSet::new();
    for block in app.store.blocks(access, &old.namespace, &Paging::ALL).await?.items {
        for from in before.iter().filter(|host| !after.contains(host)) {
            // An entry covers a host with and without `www.`.
            let gained = after.iter().filter(|host| !before.contains(host)).map(|host| host.trim_start_matches("www."));
            patterns.extend(gained.filter_map(|to| block.rehosted(from, to)));
        }
    }
    for pattern in patterns {
        app.store.block(access, &old.namespace, &pattern).await?;
    }
    Ok(())
}

/// Save a crawl to be run on a schedule
///
/// It runs at once, and then at each interval, always as a refresh.
#[utoipa::path(post, path = "/v1/sources", tag = "Sources", request_body = SourceSettings, responses((status = OK, body = SourceObject)))]
async fn create_source(State(app): Shared, Posted(caller, fields): Posted<Caller<Ingest>>) -> Reply<SourceObject> {
    let settings = SourceSettings::read(&caller, &fields)?;
    settings.crawl.vet(&app).await?;
    let source = app.store.create_source(&caller.access, &settings.to_save()?).await?;
    app.jobs_changed.notify_one();
    Ok(Json(describe(source)?))
}

/// List sources
#[utoipa::path(get, path = "/v1/sources", tag = "Sources", params(PageParams), responses((status = OK, body = List<SourceObject>)))]
async fn list_sources(State(app): Shared, caller: Caller<Ingest>, params: Params) -> Reply<List<SourceObject>> {
    let page = app.store.sources(&caller.access, &paging(&params)?).await?;
    Ok(List::new(page.items.into_iter().map(describe).collect::<Result<_>>()?, page.has_more, |source| &source.id))
}

/// Get a source
#[utoipa::path(get, path = "/v1/sources/{id}", tag = "Sources", params(("id" = String, Path)), responses((status = OK, body = SourceObject)))]
async fn get_source(State(app): Shared, caller: Caller<Ingest>, Id(id): Id<SourceId>) -> Reply<SourceObject> {
    Ok(Json(describe(find(&app, &caller, &id).await?)?))
}

/// Change a source
///
/// Send any of the fields that a new source takes. The others stay as they are. Its documents and its blocks go
/// with it to a new namespace at once. Pages that new hosts or paths leave out go at its next run.
#[utoipa::path(patch, path = "/v1/sources/{id}", tag = "Sources", params(("id" = String, Path)), request_body = Object,
    responses((status = OK, body = SourceObject)))]
async fn update_source(
    State(app): Shared,
    Id(id): Id<SourceId>,
    Posted(caller, fields): Posted<Caller<Ingest>>,
) -> Reply<SourceObject> {
    // A bad field is reported before an unknown id.
    let any = json!({ "namespace": caller.access.namespaces.first().map_or("any", String::as_str), "seed_urls": [""] });
    SourceSettings::read(&caller, &fields.over(&any)?)?;
    let source = find(&app, &caller, &id).await?;
    let current = describe(source.clone())?;
    let settings = SourceSettings::read(&caller, &fields.over(&current.settings)?)?;
    // A site that is down must not keep its schedule from being changed.
    if fields.has("seed_urls") || fields.has("render") {
        settings.crawl.vet(&app).await?;
    }
    adopt_pages(&app, &source).await?;
    carry_blocks(&app, &caller.access, &current.settings.crawl, &settings.crawl).await?;
    let updated = match app.store.update_source(&caller.access, &source, &settings.to_save()?).await {
        Err(error @ StoreError::OtherEmbedder(_)) => return Err(ApiError::conflict(error)),
        updated => updated?,
    };
    Ok(Json(describe(updated.ok_or_else(|| ApiError::not_found("Source"))?)?))
}

/// Delete a source
#[utoipa::path(delete, path = "/v1/sources/{id}", tag = "Sources",
    params(("id" = String, Path), ("delete_documents" = Option<bool>, Query, description = "Delete its documents too. Otherwise they stay.")),
    responses((status = OK, body = Deleted)))]
async fn delete_source(
    State(app): Shared,
    caller: Caller<Ingest>,
    Id(id): Id<SourceId>,
    params: Params,
) -> Reply<Deleted> {
    if params.get("delete_documents", extract::boolean)? != Some(true) {
        return Deleted::reply(app.store.delete_source(&caller.access, &id).await?, "Source", id);
    }
    let source = find(&app, &caller, &id).await?;
    adopt_pages(&app, &source).await?;
    let documents = app.store.delete_source_and_documents(&caller.access, &source).await?;
    let mut reply = Deleted::reply(true, "Source", id)?;
    reply.documents_deleted = Some(documents);
    Ok(reply)
}

/// Run a source now
#[utoipa::path(post, path = "/v1/sources/{id}/run", tag = "Sources", params(("id" = String, Path)), responses((status = OK, body = CrawlReceipt)))]
async fn run_source(State(app): Shared, caller: Caller<Ingest>, Id(id): Id<SourceId>) -> Reply<CrawlReceipt> {
    let job = app.store.run_source(&find(&app, &caller, &id).await?).await?;
    app.jobs_changed.notify_one();
    Ok(Json(job.ok_or_else(|| ApiError::conflict("This source is already running."))?.into()))
}
