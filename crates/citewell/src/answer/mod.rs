//! Answering a conversation for a bot: the plan, the words of the site or of a language model, and the accounts.

pub mod bot;
mod conversation;
mod health;
mod llm;
mod masking;
pub mod staff;
mod stream;
mod written;

use std::sync::Arc;

use citewell_answer::{
    Choice, Citation, Explanation, Inquiry, Language, Models, Outcome, Plan, Raised, Reply, Suggestion, source_list,
};
use citewell_store::{Access, Bot};
use serde::Serialize;

pub use conversation::Conversation;
pub use llm::LanguageModel;
pub use stream::{Answering, Piece};

use crate::app::App;
use crate::error::{Error, Result};
use crate::models::{LocalModels, Priority};
use crate::search::Namespaces;
use bot::BotSettings;
use stream::Draft;

/// What a `model` names: a bot, or a bare namespace with a bot's default settings.
pub struct Assistant {
    access: Access,
    settings: BotSettings,
    bot: Option<Bot>,
    /// Set for a visitor who is over a limit and in a crisis: the reply is its text alone.
    crisis: Option<Raised>,
}

/// Tokens spent on an answer.
#[derive(Clone, Copy, Debug, Default, Serialize, utoipa::ToSchema)]
pub struct Usage {
    pub prompt_tokens: usize,
    pub completion_tokens: usize,
    pub total_tokens: usize,
}

/// What a reply has beside its text.
#[derive(Debug, Default, Serialize, utoipa::ToSchema)]
pub struct Sources {
    pub outcome: Outcome,
    /// The topic whose text comes first in the content.
    pub topic: Option<String>,
    /// The ISO 639-1 code of the question's language, as it was understood.
    pub language: &'static str,
    /// The language of each paragraph of the content, or null where its words are too few to tell.
    pub paragraph_languages: Vec<Option<&'static str>>,
    /// Empty if the answer is the fallback or a staff answer.
    pub citations: Vec<Citation>,
    /// Up to three pages that may help, best first. None of them is cited.
    pub suggestions: Vec<Suggestion>,
    /// Only if it was asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub explanation: Option<Explanation>,
}

#[derive(Debug, Default, Serialize)]
pub struct Answer {
    pub content: String,
    /// Whether it is more than the fallback.
    pub answered: bool,
    #[serde(flatten)]
    pub sources: Sources,
    pub usage: Usage,
}

impl Assistant {
    pub async fn named(app: &App, access: &Access, model: &str) -> Result<Self> {
        if let Some(bot) = app.store.bot(access, model).await? {
            Self::of(bot)
        } else if app.store.holds_documents(access, model).await? {
            let settings = BotSettings { namespaces: vec![model.to_owned()], ..BotSettings::default() };
            Ok(Self { access: access.clone(), settings, bot: None, crisis: None })
        } else {
            Err(Error::UnknownModel(model.chars().take(100).collect()))
        }
    }

    pub fn of(bot: Bot) -> Result<Self> {
        Ok(Self {
            access: Access::whole(&bot.account, "bot"),
            settings: BotSettings::of(&bot)?,
            bot: Some(bot),
            crisis: None,
        })
    }

    pub fn library<'a>(&'a self, app: &'a Arc<App>) -> Namespaces<'a> {
        Namespaces { app, access: &self.access, names: &self.settings.namespaces }
    }

    fn inquiry<'a>(&'a self, conversation: &'a Conversation, earlier: &'a [&'a str]) -> Inquiry<'a> {
        Inquiry {
            question: conversation.question(),
            earlier,
            language: conversation.language(),
            staff_answers: &self.settings.staff_answers,
            topics: &self.settings.topics,
            now: jiff::Timestamp::now(),
        }
    }

    /// The crisis in a message that is about to be refused. Anyone can send those without end, so few are read at once.
    async fn crisis_in(&self, app: &App, conversation: &Conversation) -> Result<Option<Raised>> {
        let _turn = app.turn_to_screen().await?;
        let models = LocalModels { priority: Priority::Screening, ..app.models(&self.access)? };
        Raised::crisis(&models, self.inquiry(conversation, &[])).await
    }

    /// For a visitor who is over a limit: an assistant that gives only the text of the message's crisis, if it has one.
    pub async fn for_crisis_only(self, app: &App, conversation: &Conversation) -> Option<Self> {
        let crisis = self.crisis_in(app, conversation).await.ok()??;
        Some(Self { crisis: Some(crisis), ..self })
    }

    /// Decides what to say. Nothing is counted or charged. If that fails, a crisis still gets its text.
    pub async fn plan(&self, app: &Arc<App>, conversation: &Conversation) -> Result<Plan> {
        let earlier = conversation.earlier_questions();
        let inquiry = self.inquiry(conversation, &earlier);
        let models = app.models(&self.access)?;
        let search = async {
            let _place = app.place_to_search()?;
            Plan::make(&self.library(app), &models, inquiry).await
        };
        let crisis = match &self.crisis {
            Some(crisis) => crisis.clone(),
            None => match search.await {
                Ok(plan) => return Ok(plan),
                Err(error) => self.crisis_in(app, conversation).await.ok().flatten().ok_or(error)?,
            },
        };
        Ok(Plan::topic_alone(Some(crisis), inquiry, models.fit()))
    }

    /// Gives the plan that it followed.
    async fn respond(&self, app: &Arc<App>, conversation: &Conversation, draft: &mut Draft) -> Result<Plan> {
        let embedder = &app.encoders()?.embedder;
        draft.answer.usage.prompt_tokens = embedder.count_tokens(conversation.question());
        let mut plan = self.plan(app, conversation).await?;
        let wording = self.settings.wording(plan.language);
        if let Some(topic) =
            plan.topic.as_mut().filter(|topic| topic.is_request_for_person() && !wording.contact.is_empty())
        {
            topic.text = format!("{}\n\n{}", topic.text, wording.contact);
        }

        let library = self.library(app);
        let written = self.written(app, conversation, &mut plan, draft).await?;
        let Reply { content, mut citations } = match (written, conversation.max_chars) {
            (Some(reply), _) => reply,
            (None, Some(max_chars)) => plan.render_briefly(&library, &wording.fallback, max_chars).await?,
            (None, None) => plan.render(&library, &wording.fallback).await?,
        };
        // A brief reply may have had room for its topic's text alone.
        if citations.is_empty() && plan.outcome() == Outcome::Answered {
            plan.choice = Choice::Suggestions;
        }
        draft.say(&content);
        for citation in &mut citations {
            citation.lang.take_if(|lang| *lang == plan.language.code());
        }
        let suggestions = plan.suggestions(&citations);
        if conversation.list_sources.unwrap_or(self.settings.list_sources) && conversation.max_chars.is_none() {
            draft.say(&source_list(&citations, &suggestions, plan.language));
        }

        let answer = &mut draft.answer;
        answer.answered = plan.outcome().is_answer();
        answer.sources = Sources {
            outcome: plan.outcome(),
            topic: plan.topic.as_ref().map(|topic| topic.id.clone()),
            language: plan.language.code(),
            paragraph_languages: answer
                .content
                .split("\n\n")
                .map(|text| Language::of_passage(text).map(Language::code))
                .collect(),
            citations,
            suggestions,
            explanation: conversation.wants_explanation.then(|| plan.explain()),
        };
        if answer.usage.completion_tokens == 0 {
            answer.usage.completion_tokens = embedder.count_tokens(&answer.content);
        }
        Ok(plan)
    }

    /// A follow-up tells staff nothing without the turn that it leans on. But what told of a crisis is not for keeping.
    async fn with_subject<'a>(&self, app: &App, conversation: &'a Conversation, plan: &'a Plan) -> &'a str {
        let Ok(both_turns) = Conversation::of_question(&plan.read_as) else { return conversation.question() };
        match self.crisis_in(app, &both_turns).await {
            Ok(None) => &plan.read_as,
            _ => conversation.question(),
        }
    }

    /// Counts the question, unless it is only a courtesy. Its text is kept only if it went unanswered and its bot has opted in.
    async fn count(&self, app: &App, conversation: &Conversation, plan: &Plan) {
        if plan.topic.as_ref().is_some_and(Raised::is_courtesy) {
            return;
        }
        let answered = plan.outcome().is_answer();
        let outcome = if answered { "answered" } else { "unanswered" };
        app.metrics.questions.get_or_create(&[("outcome", outcome.into())]).inc();
        let Some(bot) = &self.bot else { return };
        let retention = self.settings.retention();
        let mut kept = None;
        if !answered && !retention.is_zero() {
            kept = Some(masking::mask(self.with_subject(app, conversation, plan).await));
        }
        if let Err(error) = app.store.count_question(bot, answered, kept.as_deref().map(|text| (text, retention))).await
        {
            tracing::warn!(%error, "a question was not counted");
        }
    }
}
