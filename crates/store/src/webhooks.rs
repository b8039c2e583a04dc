//! Webhooks and their outbox.

use std::time::Duration;

use data_encoding::BASE64;

use crate::database::Conn;
use crate::sql::{sql, values};
use crate::{
    Access, DeliveryStatus, EntryId, Event, Job, JobId, Json, Listing, Paging, Result, Store, Timestamp, WebhookId,
    audit, keys,
};

const MAX_WEBHOOKS: i64 = 20;
/// Longer than any one try takes.
const DELIVERY_LEASE: Duration = Duration::from_secs(30);

/// A URL that is told of an account's events.
#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Webhook {
    /// The webhook's id.
    pub id: WebhookId,
    /// Where events are sent.
    pub url: String,
    /// Which events.
    pub events: Json<Vec<Event>>,
    /// What they are signed with.
    pub secret: String,
}

/// One event for one webhook.
#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Delivery {
    /// The same for every try.
    pub id: EntryId,
    /// The webhook.
    pub webhook_id: WebhookId,
    /// The job whose end is the event. An ended job never changes, so neither does the event's body.
    pub job_id: JobId,
    /// The kind of event.
    pub event: Event,
    /// How far it has come.
    pub status: DeliveryStatus,
    /// Tries so far.
    pub attempts: i64,
    /// Why the last try failed.
    pub last_error: Option<String>,
    /// When the event happened.
    pub created_at: Timestamp,
}

/// A delivery whose time has come, with where it goes.
#[derive(Clone, Debug, sqlx::FromRow)]
pub struct DueDelivery {
    /// The delivery.
    #[sqlx(flatten)]
    pub delivery: Delivery,
    /// The webhook's account.
    pub account: String,
    /// The webhook's URL.
    pub url: String,
    /// The webhook's secret.
    pub secret: String,
}

/// Puts an event in the outbox of each webhook that asked for it.
pub(crate) async fn announce(tx: &mut Conn, job: &Job, event: Event) -> Result<()> {
    let webhooks: Vec<Webhook> = tx.keep(sql!("SELECT * FROM webhooks WHERE account = $1", job.account)).await?;
    let rows = webhooks
        .iter()
        .filter(|webhook| webhook.events.0.contains(&event))
        .map(|webhook| values![EntryId::generate(), webhook.id, job.id, event, DeliveryStatus::Pending, 0_i64, tx.now]);
    tx.insert("deliveries (id, webhook_id, job_id, event, status, due_at, created_at)", rows.collect(), "").await
}

impl Store {
    /// Adds a webhook, with a new secret.
    pub async fn create_webhook(&self, access: &Access, url: &str, events: &[Event]) -> Result<Webhook> {
        let secret = format!("whsec_{}", BASE64.encode(&rand::random::<[u8; 32]>()));
        let mut tx = self.db.write().await?;
        keys::ensure_room(&mut tx, access, "webhooks", MAX_WEBHOOKS).await?;
        let insert = "INSERT INTO webhooks (id, account, url, events, secret, created_at)
                      VALUES ($1, $2, $3, $4, $5, $6) RETURNING *";
        let insert = sql!(insert, WebhookId::generate(), access.account, url, Json(events), secret, tx.now);
        let webhook: Webhook = tx.one(insert).await?;
        audit::commit(tx, access, "webhook.create", &webhook.id).await?;
        Ok(webhook)
    }

    /// A page of the account's webhooks.
    pub async fn webhooks(&self, access: &Access, paging: &Paging) -> Result<Listing<Webhook>> {
        self.newest_first(access.owned("webhooks"), paging).await
    }

    /// Deletes a webhook and its deliveries, and tells whether there was one.
    pub async fn delete_webhook(&self, access: &Access, id: &WebhookId) -> Result<bool> {
        let delete = access.owned("webhooks").and_eq("id", Some(id)).after("DELETE");
        self.delete_audited(access, delete, "webhook.delete", id.as_str()).await
    }

    /// A page of the deliveries of one of the account's webhooks.
    pub async fn deliveries(
        &self,
        access: &Access,
        id: &WebhookId,
        paging: &Paging,
    ) -> Result<Option<Listing<Delivery>>> {
        let webhook = access.owned("webhooks").and_eq("id", Some(id)).after("SELECT *");
        if self.db.read().await?.optional::<Webhook>(webhook).await?.is_none() {
            return Ok(None);
        }
        let rows = sql!(" FROM deliveries WHERE webhook_id = $1", id);
        self.newest_first(rows, paging).await.map(Some)
    }

    /// The delivery that has waited longest, for each webhook that has one due.
    pub async fn due_deliveries(&self) -> Result<Vec<DueDelivery>> {
        let select = "SELECT * FROM (
                          SELECT d.*, w.account, w.url, w.secret,
                                 row_number() OVER (PARTITION BY w.id ORDER BY d.due_at, d.created_at) AS place
                          FROM deliveries d JOIN webhooks w ON w.id = d.webhook_id
                          WHERE d.status = 'pending' AND d.due_at <= $1
                      ) AS due WHERE place = 1";
        self.db.read().await?.all(sql!(select, Timestamp::now())).await
    }

    /// Takes a delivery for one try, unless another node has. Should this one die, it falls due again.
    pub async fn claim_delivery(&self, delivery: &Delivery) -> Result<bool> {
        let mut tx = self.db.write().await?;
        let claim = "UPDATE deliveries SET attempts = attempts + 1, owner = $3, due_at = $4
                     WHERE id = $1 AND attempts = $2 AND status = 'pending'";
        let claim = sql!(claim, delivery.id, delivery.attempts, self.owner.id, tx.now + DELIVERY_LEASE);
        let claimed = tx.execute(claim).await? == 1;
        tx.commit().await?;
        Ok(claimed)
    }

    /// Records a try. One that failed is repeated after `retry_in`, if that is given.
    pub async fn settle_delivery(&self, id: &EntryId, error: Option<&str>, retry_in: Option<Duration>) -> Result<()> {
        let status = match (error, retry_in) {
            (None, _) => DeliveryStatus::Delivered,
            (Some(_), Some(_)) => DeliveryStatus::Pending,
            (Some(_), None) => DeliveryStatus::Failed,
        };
        let mut tx = self.db.write().await?;
        let update = "UPDATE deliveries SET status = $2, last_error = $3, due_at = $4, owner = NULL WHERE id = $1";
        tx.execute(sql!(update, id, status, error, tx.now + retry_in.unwrap_or_default())).await?;
        tx.commit().await
    }
}
