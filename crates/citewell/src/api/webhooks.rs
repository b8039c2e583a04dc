//! `/v1/webhooks`

use axum::Json;
use axum::extract::State;
use citewell_store::{Delivery, DeliveryStatus, Event, Timestamp, Webhook, WebhookId};
use serde::Serialize;
use strum::VariantNames;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::extract::{Id, Params, Posted};
use super::gate::{Caller, Ingest};
use super::list::{Deleted, List, PageParams, paging};
use super::{ApiError, Reply, Routes, Shared};
use crate::fields::{Invalid, list, string, word, words_schema};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(create_webhook, list_webhooks))
        .routes(routes!(delete_webhook))
        .routes(routes!(list_deliveries))
}

#[derive(Serialize, ToSchema)]
struct Subscription {
    /// It must lead to a public address.
    url: String,
    /// Any of `crawl.completed`, `ingest.completed` and `source.needs_attention`.
    #[schema(value_type = Vec<String>)]
    events: Vec<Event>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = Webhook)]
struct WebhookObject {
    id: String,
    /// Always `webhook`.
    object: &'static str,
    #[serde(flatten)]
    subscription: Subscription,
    /// What deliveries are signed with. It is shown only when the webhook is created.
    #[serde(skip_serializing_if = "Option::is_none")]
    secret: Option<String>,
}

impl From<Webhook> for WebhookObject {
    fn from(Webhook { id, url, events, .. }: Webhook) -> Self {
        Self {
            id: id.to_string(),
            object: "webhook",
            subscription: Subscription { url, events: events.0 },
            secret: None,
        }
    }
}

/// Create a webhook
#[utoipa::path(post, path = "/v1/webhooks", tag = "Webhooks", request_body = Subscription, responses((status = OK, body = WebhookObject)))]
async fn create_webhook(State(app): Shared, Posted(caller, fields): Posted<Caller<Ingest>>) -> Reply<WebhookObject> {
    caller.require_whole_account()?;
    let (url, events) =
        (fields.required("url", string)?, fields.required("events", list(1..=Event::VARIANTS.len(), word))?);
    app.client.vet(&url).await.map_err(|refusal| Invalid::new("url", format!("This URL is not allowed: {refusal}")))?;
    let webhook = app.store.create_webhook(&caller.access, &url, &events).await?;
    Ok(Json(WebhookObject { secret: Some(webhook.secret.clone()), ..webhook.into() }))
}

/// List webhooks
#[utoipa::path(get, path = "/v1/webhooks", tag = "Webhooks", params(PageParams), responses((status = OK, body = List<WebhookObject>)))]
async fn list_webhooks(State(app): Shared, caller: Caller<Ingest>, params: Params) -> Reply<List<WebhookObject>> {
    caller.require_whole_account()?;
    Ok(List::of(app.store.webhooks(&caller.access, &paging(&params)?).await?, |webhook: &WebhookObject| &webhook.id))
}

/// Delete a webhook
#[utoipa::path(delete, path = "/v1/webhooks/{id}", tag = "Webhooks", params(("id" = String, Path)), responses((status = OK, body = Deleted)))]
async fn delete_webhook(State(app): Shared, caller: Caller<Ingest>, Id(id): Id<WebhookId>) -> Reply<Deleted> {
    caller.require_whole_account()?;
    Deleted::reply(app.store.delete_webhook(&caller.access, &id).await?, "Webhook", id)
}

#[derive(Serialize, ToSchema)]
#[schema(as = Delivery)]
struct DeliveryObject {
    /// The `webhook-id` header of every try.
    id: String,
    #[schema(schema_with = words_schema::<Event>)]
    event: Event,
    job_id: String,
    #[schema(schema_with = words_schema::<DeliveryStatus>)]
    status: DeliveryStatus,
    attempts: i64,
    last_error: Option<String>,
    #[schema(value_type = String, format = DateTime)]
    created_at: Timestamp,
}

impl From<Delivery> for DeliveryObject {
    fn from(Delivery { id, event, job_id, status, attempts, last_error, created_at, .. }: Delivery) -> Self {
        Self { id: id.to_string(), event, job_id: job_id.to_string(), status, attempts, last_error, created_at }
    }
}

/// List a webhook's deliveries
#[utoipa::path(get, path = "/v1/webhooks/{id}/deliveries", tag = "Webhooks", params(("id" = String, Path), PageParams),
    responses((status = OK, body = List<DeliveryObject>)))]
async fn list_deliveries(
    State(app): Shared,
    caller: Caller<Ingest>,
    Id(id): Id<WebhookId>,
    params: Params,
) -> Reply<List<DeliveryObject>> {
    caller.require_whole_account()?;
    let page = app.store.deliveries(&caller.access, &id, &paging(&params)?).await?;
    Ok(List::of(page.ok_or_else(|| ApiError::not_found("Webhook"))?, |delivery: &DeliveryObject| &delivery.id))
}
