//! From a conversation to an answer: a staff answer, the site's own words, a model's checked words, or the fallback.

pub mod bot;
pub mod check;
mod choice;
mod citation;
mod conversation;
mod excerpt;
mod facts;
mod language;
mod llm;
mod masking;
mod numerals;
mod quoted;
mod staff;
mod written;

use std::sync::Arc;

use citewell_store::{Access, Bot, KeyId};
use serde::Serialize;
use tokio::sync::mpsc;

pub use citation::Citation;
pub use conversation::Conversation;
pub use language::Language;
pub use llm::LanguageModel;
pub use staff::StaffVectors;

use crate::app::App;
use crate::error::{Error, Result};
use crate::search;
use bot::BotSettings;

/// What a `model` names: a bot, or a bare namespace with a bot's default settings.
pub struct Assistant {
    access: Access,
    settings: BotSettings,
    bot: Option<Bot>,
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
}

/// Tokens spent on an answer.
#[derive(Clone, Copy, Debug, Default, Serialize, utoipa::ToSchema)]
pub struct Usage {
    pub prompt_tokens: usize,
    pub completion_tokens: usize,
    pub total_tokens: usize,
}

/// An answer comes as pieces of text, then the whole. After an error, nothing more comes.
pub enum Piece {
    Text(String),
    Whole(Answer),
}

#[derive(Debug, Default, Serialize)]
pub struct Answer {
    pub content: String,
    /// Whether it is more than the fallback.
    pub answered: bool,
    pub citations: Vec<Citation>,
    pub usage: Usage,
}

/// An answer in the making. Dropping this cancels the work.
pub struct Answering(mpsc::UnboundedReceiver<Result<Piece>>);

impl Answering {
    /// The tokens count toward the daily quota of `payer`, even if the answer is abandoned.
    pub fn start(app: Arc<App>, assistant: Assistant, conversation: Conversation, payer: Option<KeyId>) -> Self {
        let (pieces, receiver) = mpsc::unbounded_channel();
        tokio::spawn(async move {
            let mut draft = Draft { answer: Answer::default(), pieces: pieces.clone() };
            let outcome = tokio::select! {
                outcome = respond(&app, &assistant, &conversation, &mut draft) => Some(outcome),
                () = pieces.closed() => None,
            };
            let usage = &mut draft.answer.usage;
            usage.total_tokens = usage.prompt_tokens + usage.completion_tokens;
            if let Some(key) = payer {
                crate::api::charge(&app.store, &key, usage.total_tokens).await;
            }
            if let Some(Ok(())) = outcome {
                count(&app, &assistant, &conversation, draft.answer.answered).await;
            }
            outcome.map(|outcome| pieces.send(outcome.map(|()| Piece::Whole(draft.answer))))
        });
        Self(receiver)
    }

    pub async fn next(&mut self) -> Result<Piece> {
        self.0.recv().await.ok_or_else(|| anyhow::anyhow!("the answer broke off"))?
    }

    pub async fn whole(mut self) -> Result<Answer> {
        loop {
            if let Piece::Whole(answer) = self.next().await? {
                return Ok(answer);
            }
        }
    }
}

/// What has been said so far. It cannot be taken back.
struct Draft {
    answer: Answer,
    pieces: mpsc::UnboundedSender<Result<Piece>>,
}

impl Draft {
    fn say(&mut self, text: &str) {
        if text.is_empty() {
            return;
        }
        self.answer.content.push_str(text);
        self.pieces.send(Ok(Piece::Text(text.to_owned()))).ok();
    }
}

async fn respond(app: &Arc<App>, assistant: &Assistant, conversation: &Conversation, draft: &mut Draft) -> Result<()> {
    let (settings, encoders) = (&assistant.settings, app.encoders()?);
    let language = Language::of_question(conversation.question());
    draft.answer.usage.prompt_tokens = encoders.embedder.count_tokens(conversation.question());

    let staff = staff::find(app, &settings.staff_answers, conversation.question()).await?;
    let (mut hits, mut questions) = (Vec::new(), conversation.interpretations().into_iter());
    while hits.is_empty()
        && !staff.as_ref().is_some_and(|staff| staff.is_sure)
        && let Some(question) = questions.next()
    {
        let finalists = search::finalists(app, &assistant.access, &settings.namespaces, &question).await?;
        hits = choice::answering(finalists, question.own(), language);
    }
    let staff = staff.filter(|_| !choice::is_clear(&hits));

    draft.answer.answered = staff.is_some() || !hits.is_empty();
    if let Some(staff) = staff {
        draft.say(staff.reply);
    } else if hits.is_empty() {
        draft.say(language.translate(&settings.fallback));
    } else {
        if let Some(model) = app.config.language_model.as_ref().filter(|_| !settings.quote_only) {
            written::write(app, model, settings, conversation, &hits, draft).await?;
        }
        if draft.answer.citations.is_empty() {
            quoted::write(app, &hits, language, draft).await?;
        }
    }
    if settings.list_sources && !draft.answer.citations.is_empty() {
        draft.say(&citation::source_list(&draft.answer.citations, language));
    }
    let usage = &mut draft.answer.usage;
    if usage.completion_tokens == 0 {
        usage.completion_tokens = encoders.embedder.count_tokens(&draft.answer.content);
    }
    Ok(())
}

/// Counts the question. Its text is kept only if it went unanswered and its bot has opted in.
async fn count(app: &App, assistant: &Assistant, conversation: &Conversation, answered: bool) {
    let outcome = if answered { "answered" } else { "unanswered" };
    app.metrics.questions.get_or_create(&[("outcome", outcome.into())]).inc();
    let Some(bot) = &assistant.bot else { return };
    let retention = assistant.settings.retention();
    let kept = (!answered && !retention.is_zero()).then(|| masking::mask(conversation.question()));
    if let Err(error) = app.store.count_question(bot, answered, kept.as_deref().map(|text| (text, retention))).await {
        tracing::warn!(%error, "a question was not counted");
    }
}
