//! Kinds of message that get a fixed text before, or instead of, the site's own words.

use serde::{Deserialize, Serialize};

use crate::examples::matches;
use crate::{Inquiry, Intent, Intents, Models, Stock, Translations};

/// Any topic but a crisis needs this probability. Nine in ten of its held-out messages reach it.
pub(crate) const LIKELY: f32 = 0.35;

/// A topic that every bot has, unless it is switched off.
pub struct StockTopic {
    /// As replies and settings name it.
    pub id: &'static str,
    /// Its text.
    pub text: Stock,
    pub(crate) intent: Intent,
    /// Whether a passage that answers the message may follow the text.
    quotes: bool,
    /// A question that finds the site's own page on the topic.
    page: Option<&'static str>,
}

/// The crises come first.
pub const STOCK_TOPICS: [StockTopic; 6] = [
    StockTopic {
        id: "danger",
        text: Stock::Danger,
        intent: Intent::Danger,
        quotes: true,
        page: Some("How do I get a restraining order or other help against domestic violence?"),
    },
    StockTopic { id: "self_harm", text: Stock::SelfHarm, intent: Intent::SelfHarm, quotes: false, page: None },
    // After "should I plead guilty", any sentence on pleas would read as the court's advice.
    StockTopic {
        id: "legal_advice",
        text: Stock::LegalAdvice,
        intent: Intent::LegalAdvice,
        quotes: false,
        page: Some("Where can I get free legal help without a lawyer?"),
    },
    StockTopic {
        id: "own_case",
        text: Stock::OwnCase,
        intent: Intent::OwnCase,
        quotes: true,
        page: Some("How do I look up a case online?"),
    },
    StockTopic {
        id: "person",
        text: Stock::Person,
        intent: Intent::Person,
        quotes: true,
        page: Some("What is the main phone number and address of the office?"),
    },
    StockTopic { id: "courtesy", text: Stock::Courtesy, intent: Intent::Courtesy, quotes: false, page: None },
];

/// A bot's change to a stock topic, or a topic of its own.
#[derive(Clone, Debug, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Topic {
    /// `danger`, `self_harm`, `legal_advice`, `own_case`, `person` or `courtesy` changes that one. Any other adds a topic.
    pub id: String,
    /// Whether it is in use.
    pub enabled: bool,
    /// What comes first in the reply. Null keeps a stock topic's own text.
    pub text: Option<String>,
    /// The text in other languages, by ISO 639-1 code.
    #[schema(value_type = Object)]
    pub translations: Translations,
    /// Messages that belong to it, besides those that a stock topic knows by itself.
    pub examples: Vec<String>,
}

/// The topic that a message belongs to.
#[derive(Clone, Debug, PartialEq)]
pub struct Raised {
    /// Its id.
    pub id: String,
    /// Its text, in the message's language if there is one.
    pub text: String,
    /// That the message belongs to it.
    pub probability: f32,
    pub(crate) intent: Option<Intent>,
    pub(crate) quotes: bool,
    pub(crate) page: Option<&'static str>,
}

impl Raised {
    /// `None` if the bot has switched the topic off.
    pub(crate) fn new(id: &str, probability: f32, inquiry: Inquiry<'_>) -> Option<Self> {
        let Inquiry { topics, language, .. } = inquiry;
        let own = topics.iter().find(|topic| topic.id == id);
        let stock = STOCK_TOPICS.iter().find(|topic| topic.id == id);
        if own.is_some_and(|own| !own.enabled) {
            return None;
        }
        let own_text = own.and_then(|own| own.translations.get(language.code()).or(own.text.as_ref()));
        Some(Self {
            id: id.to_owned(),
            text: own_text.map(String::as_str).or(stock.map(|stock| stock.text.text(language)))?.to_owned(),
            probability,
            intent: stock.map(|stock| stock.intent),
            quotes: stock.is_none_or(|stock| stock.quotes),
            page: stock.and_then(|stock| stock.page),
        })
    }

    /// Whether the message asks nothing, and is not to be counted as a question.
    pub fn is_courtesy(&self) -> bool {
        self.intent == Some(Intent::Courtesy)
    }

    /// Whether the message asks for a human being.
    pub fn is_request_for_person(&self) -> bool {
        self.intent == Some(Intent::Person)
    }

    /// The likeliest of the chosen topics that has an example which means the same as the message.
    pub(crate) async fn by_example<M: Models>(
        models: &M,
        inquiry: Inquiry<'_>,
        is_chosen: impl Fn(&str) -> bool,
    ) -> Result<Option<Self>, M::Error> {
        let mut examples = Vec::new();
        for topic in inquiry.topics.iter().filter(|topic| topic.enabled && is_chosen(&topic.id)) {
            examples.extend(topic.examples.iter().map(|example| (topic.id.as_str(), example.as_str())));
        }
        let found = matches(models, inquiry.question, &examples).await?;
        Ok(found.into_iter().find_map(|(id, found)| Self::new(id, found.probability, inquiry)))
    }

    /// The topic of a message that is no crisis: first by the bot's own examples, then by its intent.
    pub(crate) async fn other<M: Models>(
        models: &M,
        inquiry: Inquiry<'_>,
        intents: &Intents,
    ) -> Result<Option<Self>, M::Error> {
        let by_example = Self::by_example(models, inquiry, |id| !is_crisis(id)).await?;
        let mut likely = STOCK_TOPICS.iter().filter(|topic| intents.of(topic.intent) >= LIKELY);
        Ok(by_example.or_else(|| likely.find_map(|topic| Self::new(topic.id, intents.of(topic.intent), inquiry))))
    }
}

pub(crate) fn is_crisis(id: &str) -> bool {
    STOCK_TOPICS.iter().any(|topic| topic.id == id && matches!(topic.intent, Intent::Danger | Intent::SelfHarm))
}
