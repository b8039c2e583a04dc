//! Sending the outbox. Each webhook has one delivery under way at a time, so one that hangs delays only itself.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use citewell_crawl::{Skip, Target};
use citewell_store::{Access, DueDelivery, Event, Timestamp};
use reqwest::Method;
use serde_json::json;
use tokio::task::JoinSet;

use crate::api::job_status;
use crate::app::App;
use crate::error::Result;

const POLL: Duration = Duration::from_secs(1);
const TIMEOUT: Duration = Duration::from_secs(15);
const MAX_UNDER_WAY: usize = 512;
/// Seconds before each retry: a little over a day in all.
const RETRIES: [u64; 10] = [3, 15, 60, 300, 900, 3600, 7200, 14_400, 28_800, 36_000];

pub async fn run(app: Arc<App>) {
    let (mut tasks, mut busy) = (JoinSet::new(), HashMap::new());
    loop {
        let due =
            app.store.due_deliveries().await.inspect_err(|error| tracing::warn!(%error, "could not read the outbox"));
        for due in due.unwrap_or_default() {
            let webhook = due.delivery.webhook_id.clone();
            if busy.len() < MAX_UNDER_WAY && !busy.values().any(|other| *other == webhook) {
                busy.insert(tasks.spawn(deliver(app.clone(), due)).id(), webhook);
            }
        }
        tokio::select! {
            Some(ended) = tasks.join_next_with_id() => drop(busy.remove(&ended.map_or_else(|error| error.id(), |(id, ())| id))),
            () = app.outbox_changed.notified() => {}
            () = tokio::time::sleep(POLL) => {}
        }
    }
}

async fn deliver(app: Arc<App>, due: DueDelivery) {
    let delivery = &due.delivery;
    let attempt = async {
        if app.store.claim_delivery(delivery).await? {
            let error = send(&app, &due, body(&app, &due).await?).await.err();
            // Jitter keeps the events of one outage from all coming back at once.
            let pause = |&seconds| Duration::from_secs(seconds).mul_f64(rand::random_range(1.0..1.2));
            app.store
                .settle_delivery(&delivery.id, error.as_deref(), RETRIES.get(delivery.attempts as usize).map(pause))
                .await?;
        }
        Result::<()>::Ok(())
    };
    if let Err(error) = attempt.await {
        tracing::warn!(delivery = %delivery.id, %error, "a delivery will be tried again");
        tokio::time::sleep(POLL).await;
    }
}

async fn body(app: &App, DueDelivery { delivery, account, .. }: &DueDelivery) -> Result<Vec<u8>> {
    let job = app.store.job(&Access::whole(account, "webhook"), &delivery.job_id).await?.context("its job is gone")?;
    let data = match delivery.event {
        Event::CrawlCompleted | Event::IngestCompleted => job_status(app, &job).await?,
        Event::SourceNeedsAttention => json!({
            "source_id": job.source_id,
            "namespace": job.namespace,
            "crawl_job_id": job.id,
            "needs_attention": job.attention,
        }),
    };
    Ok(serde_json::to_vec(&json!({ "type": delivery.event, "timestamp": delivery.created_at, "data": data }))?)
}

async fn send(app: &App, due: &DueDelivery, body: Vec<u8>) -> Result<(), String> {
    let (id, now) = (due.delivery.id.as_str(), Timestamp::now().0 / 1000);
    let signature = standardwebhooks::Webhook::new(&due.secret).and_then(|signer| signer.sign(id, now, &body));
    let target = Target::parse(&due.url).map_err(|refusal| refusal.to_string())?;
    let request = app.client.request(Method::POST, &target).map_err(|skip| skip.to_string())?;
    let request = request
        .header("content-type", "application/json")
        .header("webhook-id", id)
        .header("webhook-timestamp", now)
        .header("webhook-signature", signature.map_err(|error| error.to_string())?);
    let status =
        request.timeout(TIMEOUT).body(body).send().await.map_err(|error| Skip::from(error).to_string())?.status();
    if status.is_success() { Ok(()) } else { Err(format!("HTTP {}", status.as_u16())) }
}
