//! A bot's settings.

use std::collections::BTreeMap;
use std::time::Duration;

use citewell_answer::{Language, STOCK_TOPICS, StaffAnswer, Stock, Topic, Translations};
use citewell_store::{Bot, DAY};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::fields::{Check, Fields, Invalid, boolean, integer, list, name, object, string, text};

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
    /// How to reach a person. The widget keeps it at hand, and it follows the text of the topic `person`.
    pub contact: String,
    /// Questions that the widget offers before the first is asked.
    #[schema(max_items = 6)]
    pub starters: Vec<String>,
    /// `greeting`, `fallback`, `disclaimer`, `contact` and `starters` in other languages, by ISO 639-1 code.
    pub translations: BTreeMap<String, Translation>,
    /// Changes to the stock topics, and topics of its own.
    #[schema(max_items = 50)]
    pub topics: Vec<Topic>,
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

/// A bot's texts in one language. Those that are left out are given as the bot has them.
#[derive(Clone, Debug, Default, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Translation {
    greeting: Option<String>,
    fallback: Option<String>,
    disclaimer: Option<String>,
    contact: Option<String>,
    starters: Option<Vec<String>>,
}

/// A bot's texts, for one visitor.
pub struct Wording {
    pub greeting: String,
    pub fallback: String,
    pub disclaimer: String,
    pub contact: String,
    pub starters: Vec<String>,
}

impl Default for BotSettings {
    fn default() -> Self {
        Self {
            name: "Assistant".into(),
            namespaces: Vec::new(),
            instructions: String::new(),
            greeting: Stock::Greeting.text(Language::ENGLISH).into(),
            fallback: Stock::Fallback.text(Language::ENGLISH).into(),
            disclaimer: Stock::Disclaimer.text(Language::ENGLISH).into(),
            contact: String::new(),
            starters: Vec::new(),
            translations: BTreeMap::new(),
            topics: Vec::new(),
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
            contact: fields.or("contact", default.contact, text(0..=2000))?,
            starters: fields.or("starters", default.starters, starters)?,
            translations: fields.or("translations", default.translations, by_language(translation))?,
            topics: fields.or("topics", default.topics, topics)?,
            allowed_origins: fields.or("allowed_origins", default.allowed_origins, list(0..=100, origin))?,
            quote_only: fields.or("quote_only", default.quote_only, boolean)?,
            list_sources: fields.or("list_sources", default.list_sources, boolean)?,
            staff_answers: fields.or("staff_answers", default.staff_answers, list(0..=200, staff_answer))?,
            keep_unanswered_days: fields.or("keep_unanswered_days", default.keep_unanswered_days, integer(0..=365))?,
            visitor_rpm: fields.or("visitor_rpm", default.visitor_rpm, integer(1..=10_000))?,
            daily_cap: fields.or("daily_cap", default.daily_cap, integer(1..=100_000_000))?,
        })
    }

    pub fn wording(&self, language: Language) -> Wording {
        let own = self.translations.get(language.code()).cloned().unwrap_or_default();
        Wording {
            greeting: own.greeting.unwrap_or_else(|| Stock::Greeting.or_own(&self.greeting, language).into()),
            fallback: own.fallback.unwrap_or_else(|| Stock::Fallback.or_own(&self.fallback, language).into()),
            disclaimer: own.disclaimer.unwrap_or_else(|| Stock::Disclaimer.or_own(&self.disclaimer, language).into()),
            contact: own.contact.unwrap_or_else(|| self.contact.clone()),
            starters: own.starters.unwrap_or_else(|| self.starters.clone()),
        }
    }

    /// Every example that a question is compared with.
    pub fn examples(&self) -> Vec<String> {
        let of_staff = self.staff_answers.iter().flat_map(|staff| &staff.questions);
        of_staff.chain(self.topics.iter().flat_map(|topic| &topic.examples)).cloned().collect()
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
        translations: fields.or("translations", Translations::new(), by_language(text(1..=4000)))?,
        expires_at: fields.optional("expires_at", moment)?,
        saved_at: None,
    })
}

fn starters(value: &Value) -> Result<Vec<String>, Invalid> {
    list(0..=6, text(1..=200))(value)
}

fn translation(value: &Value) -> Result<Translation, Invalid> {
    let fields = object(value)?;
    Ok(Translation {
        greeting: fields.optional("greeting", text(0..=2000))?,
        fallback: fields.optional("fallback", text(1..=2000))?,
        disclaimer: fields.optional("disclaimer", text(0..=2000))?,
        contact: fields.optional("contact", text(0..=2000))?,
        starters: fields.optional("starters", starters)?,
    })
}

/// An object whose keys are languages. A text in one that the detector lacks could never be given, so it is refused.
fn by_language<T>(item: impl Check<T>) -> impl Check<BTreeMap<String, T>> {
    move |value: &Value| {
        let entries = value.as_object().ok_or_else(|| Invalid::value("Input should be a JSON object"))?;
        let mut texts = BTreeMap::new();
        for (tag, value) in entries {
            let unknown =
                || Invalid::new(tag, "Input should be the code of a language that can be detected, such as 'es'");
            let language = Language::from_tag(tag).ok_or_else(unknown)?;
            texts.insert(language.code().to_owned(), item(value).map_err(|fault| fault.under(tag))?);
        }
        Ok(texts)
    }
}

fn topic(value: &Value) -> Result<Topic, Invalid> {
    let fields = object(value)?;
    let id = fields.required("id", name)?;
    let is_stock = STOCK_TOPICS.iter().any(|stock| stock.id == id);
    let (wording, examples) = (text(1..=2000), |least| list(least..=20, text(1..=500)));
    Ok(Topic {
        enabled: fields.or("enabled", true, boolean)?,
        text: if is_stock { fields.optional("text", wording)? } else { Some(fields.required("text", wording)?) },
        translations: fields.or("translations", Translations::new(), by_language(text(1..=2000)))?,
        examples: if is_stock {
            fields.or("examples", Vec::new(), examples(0))?
        } else {
            fields.required("examples", examples(1))?
        },
        id,
    })
}

fn topics(value: &Value) -> Result<Vec<Topic>, Invalid> {
    let topics = list(0..=50, topic)(value)?;
    match (0..topics.len()).find(|&at| topics[..at].iter().any(|earlier| earlier.id == topics[at].id)) {
        Some(at) => Err(Invalid::new(format!("[{at}].id"), "Another topic has this id")),
        None => Ok(topics),
    }
}

/// An origin as a browser sends it. People paste whole addresses, so a path is dropped.
fn origin(value: &Value) -> Result<String, Invalid> {
    let url = url::Url::parse(&string(value)?).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let url = url.filter(|url| !url.authority().contains('*'));
    url.map(|url| url.origin().ascii_serialization())
        .ok_or_else(|| Invalid::value("Input should be an origin, such as 'https://courts.example.gov'"))
}
