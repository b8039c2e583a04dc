//! A bot's settings.

use std::time::Duration;

use citewell_answer::{DISCLAIMER, FALLBACK, GREETING, StaffAnswer};
use citewell_store::{Bot, DAY};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::fields::{Fields, Invalid, boolean, integer, list, name, object, string, text};

/// How a bot answers, and where its widget may be used.
#[derive(Clone, Debug, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(default)]
pub struct BotSettings {
    /// What the widget calls it.
    pub name: String,
    /// The namespaces that it answers from.
    #[schema(min_items = 1, max_items = 20)]
    pub namespaces: Vec<String>,
    /// Added to what the language model is told, if there is one.
    pub instructions: String,
    /// The widget's first words.
    pub greeting: String,
    /// The whole answer when the namespaces have none.
    pub fallback: String,
    /// Shown by the widget before any question.
    pub disclaimer: String,
    /// The origins on whose pages its publishable key works.
    pub allowed_origins: Vec<String>,
    /// Never use the language model.
    pub quote_only: bool,
    /// List the sources, or else the suggested pages, under the answer, for clients that do not show citations.
    pub list_sources: bool,
    /// Fixed replies that come before any search.
    pub staff_answers: Vec<StaffAnswer>,
    /// For how many days to keep the questions that it could not answer, masked. With 0, none is stored.
    #[schema(maximum = 365)]
    pub keep_unanswered_days: u32,
    /// Questions a minute from one visitor of the widget.
    #[schema(minimum = 1, maximum = 10_000)]
    pub visitor_rpm: u32,
    /// Questions a UTC day from all visitors of the widget.
    #[schema(minimum = 1)]
    pub daily_cap: u32,
}

impl Default for BotSettings {
    fn default() -> Self {
        Self {
            name: "Assistant".into(),
            namespaces: Vec::new(),
            instructions: String::new(),
            greeting: GREETING.into(),
            fallback: FALLBACK.into(),
            disclaimer: DISCLAIMER.into(),
            allowed_origins: Vec::new(),
            quote_only: false,
            list_sources: false,
            staff_answers: Vec::new(),
            keep_unanswered_days: 0,
            visitor_rpm: 12,
            daily_cap: 5000,
        }
    }
}

impl BotSettings {
    pub fn of(bot: &Bot) -> serde_json::Result<Self> {
        Self::deserialize(&bot.settings.0)
    }

    pub fn read(fields: &Fields) -> Result<Self, Invalid> {
        let default = Self::default();
        Ok(Self {
            name: fields.or("name", default.name, text(1..=200))?,
            namespaces: fields.required("namespaces", list(1..=20, name))?,
            instructions: fields.or("instructions", default.instructions, text(0..=8000))?,
            greeting: fields.or("greeting", default.greeting, text(0..=2000))?,
            fallback: fields.or("fallback", default.fallback, text(1..=2000))?,
            disclaimer: fields.or("disclaimer", default.disclaimer, text(0..=2000))?,
            allowed_origins: fields.or("allowed_origins", default.allowed_origins, list(0..=100, origin))?,
            quote_only: fields.or("quote_only", default.quote_only, boolean)?,
            list_sources: fields.or("list_sources", default.list_sources, boolean)?,
            staff_answers: fields.or("staff_answers", default.staff_answers, list(0..=200, staff_answer))?,
            keep_unanswered_days: fields.or("keep_unanswered_days", default.keep_unanswered_days, integer(0..=365))?,
            visitor_rpm: fields.or("visitor_rpm", default.visitor_rpm, integer(1..=10_000))?,
            daily_cap: fields.or("daily_cap", default.daily_cap, integer(1..=100_000_000))?,
        })
    }

    pub fn retention(&self) -> Duration {
        DAY * self.keep_unanswered_days
    }
}

fn staff_answer(value: &Value) -> Result<StaffAnswer, Invalid> {
    let moment = |value: &Value| {
        let moment = string(value)?.parse().ok().filter(|moment| *moment >= jiff::Timestamp::UNIX_EPOCH);
        moment.ok_or_else(|| Invalid::value("Input should be a time such as '2027-01-04T08:00:00Z'"))
    };
    let fields = object(value)?;
    Ok(StaffAnswer {
        questions: fields.required("questions", list(1..=20, text(1..=500)))?,
        answer: fields.required("answer", text(1..=4000))?,
        expires_at: fields.optional("expires_at", moment)?,
    })
}

/// An origin as a browser sends it. People paste whole addresses, so a path is dropped.
fn origin(value: &Value) -> Result<String, Invalid> {
    let url = url::Url::parse(&string(value)?).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let url = url.filter(|url| !url.authority().contains('*'));
    url.map(|url| url.origin().ascii_serialization())
        .ok_or_else(|| Invalid::value("Input should be an origin, such as 'https://courts.example.gov'"))
}
