//! Rate limits and daily quotas, counted in the database so that they hold across nodes.

use std::time::{Duration, Instant};

use axum::http::StatusCode;
use citewell_store::{DAY, Key, KeyId, Store, Timestamp};
use data_encoding::HEXLOWER;
use sha2::{Digest, Sha256};

use super::gate::Visitor;
use super::{ApiError, Gate};
use crate::app::lock;

/// A node draws this share of a minute's requests at a time, which spares most requests a write. Nodes together
/// never pass a limit, and fall short of it by at most one share each.
const SHARES: i64 = 50;
/// What a node has in hand is lost when it stops.
const MAX_SHARE: i64 = 500;

/// This node's part of one minute's allowance.
#[derive(Default)]
pub(super) struct Window {
    in_hand: i64,
    is_drained: bool,
    ends: Option<Instant>,
}

impl Window {
    pub fn is_over(&self) -> bool {
        self.ends.is_none_or(|ends| ends <= Instant::now())
    }
}

fn in_a_minute(now: Timestamp) -> Timestamp {
    now + Duration::from_mins(1)
}

fn at_midnight(now: Timestamp) -> Timestamp {
    now.midnight() + DAY
}

fn tokens_of(key: &KeyId) -> String {
    format!("tokens {key}")
}

fn out_of_quota(message: &str, resets_in: Duration) -> ApiError {
    ApiError::new(StatusCode::TOO_MANY_REQUESTS, message).code("insufficient_quota").retry_after(resets_in)
}

impl Gate {
    async fn take_turn(&self, store: &Store, name: String, per_minute: i64) -> Result<(), ApiError> {
        let window = lock(&self.windows).entry(name.clone()).or_default().clone();
        let mut window = window.lock().await;
        if window.is_over() || (window.in_hand == 0 && !window.is_drained) {
            let share = (per_minute / SHARES).clamp(1, MAX_SHARE);
            // With a full disk nothing can be counted, yet questions can still be answered.
            let count = store
                .count(&name, share, in_a_minute)
                .await
                .inspect_err(|error| tracing::warn!(%error, "requests are not being counted"));
            let (used, resets_in) =
                count.map_or((share, Duration::from_secs(1)), |count| (count.used, count.resets_in));
            let in_hand = (per_minute - (used - share)).clamp(0, share);
            *window = Window { in_hand, is_drained: used >= per_minute, ends: Some(Instant::now() + resets_in) };
        }
        if window.in_hand == 0 {
            let pause = window.ends.map(|ends| ends.saturating_duration_since(Instant::now())).unwrap_or_default();
            return Err(ApiError::rate_limited(
                format!("The limit of {per_minute} requests a minute was reached."),
                pause,
            ));
        }
        window.in_hand -= 1;
        Ok(())
    }

    pub(super) async fn admit_key(&self, store: &Store, key: &Key) -> Result<(), ApiError> {
        self.take_turn(store, format!("requests {}", key.id), key.rpm).await?;
        let Some(quota) = key.daily_tokens else { return Ok(()) };
        match store.counter(&tokens_of(&key.id)).await? {
            Some(count) if count.used >= quota => {
                Err(out_of_quota("This key has used its tokens for the day.", count.resets_in))
            }
            _ => Ok(()),
        }
    }

    pub(super) async fn admit_visitor(
        &self,
        store: &Store,
        Visitor { bot, settings, address }: &Visitor,
    ) -> Result<(), ApiError> {
        // The count is pruned within minutes, and even until then does not show the address.
        let visitor = Sha256::digest(format!("{} {address:?}", bot.publishable_key));
        self.take_turn(store, format!("visitor {}", HEXLOWER.encode(&visitor[..12])), settings.visitor_rpm.into())
            .await?;
        let today = store.count(&format!("questions {}", bot.publishable_key), 1, at_midnight).await?;
        let has_room = today.used <= settings.daily_cap.into();
        if has_room {
            Ok(())
        } else {
            Err(out_of_quota("This assistant has reached its limit for the day.", today.resets_in))
        }
    }
}

/// Counts an answer's tokens toward a key's daily quota.
pub async fn charge(store: &Store, key: &KeyId, tokens: usize) {
    if let Err(error) = store.count(&tokens_of(key), tokens as i64, at_midnight).await {
        tracing::warn!(%error, "tokens were not counted");
    }
}
