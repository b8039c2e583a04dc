//! Answering a conversation for a bot: the plan, the words of the site or of a language model, and the accounts.

pub mod bot;
mod conversation;
mod llm;
mod masking;
mod stream;
mod written;

use std::sync::Arc;

use citewell_answer::{Citation, Explanation, Inquiry, Outcome, Plan, Suggestion, source_list};
use citewell_store::{Access, Bot};
use serde::Serialize;

pub use conversation::Conversation;
pub use llm::LanguageModel;
pub use stream::{Answering, Piece};

use crate::app::App;
use crate::error::{Error, Result};
use crate::search::Namespaces;
use bot::BotSettings;
use stream::Draft;

/// What a `model` names: a bot, or a bare namespace with a bot's default settings.
pub struct Assistant {
    access: Access,
    settings: BotSettings,
    bot: Option<Bot>,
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
            Ok(Self { access: access.clone(), settings, bot: None })
        } else {
            Err(Error::UnknownModel(model.chars().take(100).collect()))
        }
    }

    pub fn of(bot: Bot) -> Result<Self> {
        Ok(Self { access: Access::whole(&bot.account, "bot"), settings: BotSettings::of(&bot)?, bot: Some(bot) })
    }

    pub fn library<'a>(&'a self, app: &'a Arc<App>) -> Namespaces<'a> {
        Namespaces { app, access: &self.access, names: &self.settings.namespaces }
    }

    /// Decides what to say. Nothing is counted or charged.
    pub async fn plan(&self, app: &Arc<App>, conversation: &Conversation) -> Result<Plan> {
        let _place = app.place_to_search()?;
        let inquiry = Inquiry {
            question: conversation.question(),
            earlier: &conversation.earlier_questions(),
            staff_answers: &self.settings.staff_answers,
            now: jiff::Timestamp::now(),
        };
        Plan::make(&self.library(app), &app.models(&self.access)?, inquiry).await
    }

    async fn respond(&self, app: &Arc<App>, conversation: &Conversation, draft: &mut Draft) -> Result<()> {
        let embedder = &app.encoders()?.embedder;
        draft.answer.usage.prompt_tokens = embedder.count_tokens(conversation.question());
        let plan = self.plan(app, conversation).await?;

        let writer = app.config.language_model.as_ref().filter(|_| !self.settings.quote_only);
        let mut citations = Vec::new();
        if let Some(model) = writer.filter(|_| plan.outcome() == Outcome::Answered) {
            citations = written::write(app, model, &self.settings, conversation, &plan.passages(), draft).await?;
        }
        if citations.is_empty() {
            let reply = plan.render(&self.library(app), &self.settings.fallback).await?;
            draft.say(&reply.content);
            citations = reply.citations;
        }
        let suggestions = plan.suggestions(&citations);
        if self.settings.list_sources {
            draft.say(&source_list(&citations, &suggestions, plan.language));
        }

        let answer = &mut draft.answer;
        let explanation = conversation.wants_explanation.then(|| plan.explain());
        answer.answered = plan.outcome().is_answer();
        answer.sources = Sources { outcome: plan.outcome(), citations, suggestions, explanation };
        if answer.usage.completion_tokens == 0 {
            answer.usage.completion_tokens = embedder.count_tokens(&answer.content);
        }
        Ok(())
    }

    /// Counts the question. Its text is kept only if it went unanswered and its bot has opted in.
    async fn count(&self, app: &App, conversation: &Conversation, answered: bool) {
        let outcome = if answered { "answered" } else { "unanswered" };
        app.metrics.questions.get_or_create(&[("outcome", outcome.into())]).inc();
        let Some(bot) = &self.bot else { return };
        let retention = self.settings.retention();
        let kept = (!answered && !retention.is_zero()).then(|| masking::mask(conversation.question()));
        if let Err(error) = app.store.count_question(bot, answered, kept.as_deref().map(|text| (text, retention))).await
        {
            tracing::warn!(%error, "a question was not counted");
        }
    }
}
