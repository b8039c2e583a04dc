//! How a language model's latest replies have fared, for the console to warn of.

use std::collections::{HashMap, VecDeque};
use std::sync::Mutex;

use citewell_store::{DAY, Timestamp};
use serde::Serialize;

use crate::app::lock;

/// How many of an account's replies are remembered.
const KEPT: usize = 50;

/// By account, since none may learn how much another asks. Each node knows only its own.
#[derive(Default)]
pub struct Health(Mutex<HashMap<String, VecDeque<Attempt>>>);

struct Attempt {
    at: Timestamp,
    failure: Option<String>,
}

/// Of the latest replies of the past day, some were not sent.
#[derive(Serialize)]
pub struct Warning {
    asked: usize,
    failed: usize,
    last_failed_at: Timestamp,
    last_cause: String,
}

impl Health {
    pub fn record(&self, account: &str, failure: Option<String>) {
        let mut accounts = lock(&self.0);
        let attempts = accounts.entry(account.to_owned()).or_default();
        attempts.push_front(Attempt { at: Timestamp::now(), failure });
        attempts.truncate(KEPT);
    }

    pub fn warning(&self, account: &str) -> Option<Warning> {
        let accounts = lock(&self.0);
        let now = Timestamp::now();
        let recent: Vec<&Attempt> =
            accounts.get(account)?.iter().filter(|attempt| now.since(attempt.at) < DAY).collect();
        let failed: Vec<_> =
            recent.iter().filter_map(|attempt| Some((attempt.at, attempt.failure.as_ref()?))).collect();
        let &(last_failed_at, last_cause) = failed.first()?;
        Some(Warning { asked: recent.len(), failed: failed.len(), last_failed_at, last_cause: last_cause.clone() })
    }
}
