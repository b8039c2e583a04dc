//! Counts that all nodes share and that start again when their time is up: the basis of rate limits and quotas.

use std::time::Duration;

use crate::sql::sql;
use crate::{Result, Store, Timestamp};

/// The state of a count.
#[derive(Clone, Copy, Debug)]
pub struct Counter {
    /// How much has been counted.
    pub used: i64,
    /// How long until it starts again.
    pub resets_in: Duration,
}

impl Store {
    /// Adds to a count. One that starts now lasts until `expiry(now)`.
    pub async fn count(&self, name: &str, amount: i64, expiry: fn(Timestamp) -> Timestamp) -> Result<Counter> {
        let mut tx = self.db.write().await?;
        let now = tx.now;
        let add = "INSERT INTO counters (name, used, expires_at) VALUES ($1, $2, $3) ON CONFLICT (name) DO UPDATE SET
                       used = CASE WHEN counters.expires_at > $4 THEN counters.used + $2 ELSE $2 END,
                       expires_at = CASE WHEN counters.expires_at > $4 THEN counters.expires_at ELSE $3 END
                   RETURNING used, expires_at";
        let (used, expires_at): (i64, Timestamp) = tx.one(sql!(add, name, amount, expiry(now), now)).await?;
        tx.commit().await?;
        Ok(Counter { used, resets_in: expires_at.since(now) })
    }

    /// Reads a count, if it is running.
    pub async fn counter(&self, name: &str) -> Result<Option<Counter>> {
        let mut conn = self.db.read().await?;
        let select = sql!("SELECT used, expires_at FROM counters WHERE name = $1 AND expires_at > $2", name, conn.now);
        let row: Option<(i64, Timestamp)> = conn.optional(select).await?;
        Ok(row.map(|(used, expires_at)| Counter { used, resets_in: expires_at.since(conn.now) }))
    }
}
