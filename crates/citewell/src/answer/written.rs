//! An answer that a language model writes from the passages, and that is checked before any of it is sent.

use std::sync::Arc;

use citewell_answer::{Briefing, Plan, Prompt, Reply, Verdict, check};

use super::{Assistant, Conversation, Draft, LanguageModel};
use crate::app::App;
use crate::error::Result;
use crate::models::Priority;

impl Assistant {
    /// The language model's answer, if it gives one that may be sent. The plan follows its choice of passages, or its
    /// word that none answers. If the model fails, the plan stays as it was.
    pub(super) async fn written(
        &self,
        app: &Arc<App>,
        conversation: &Conversation,
        plan: &mut Plan,
        draft: &mut Draft,
    ) -> Result<Option<Reply>> {
        let may_write = !self.settings.quote_only && conversation.max_chars.is_none();
        let Some(model) = app.config.language_model.as_ref().filter(|_| may_write) else { return Ok(None) };
        let Some(Prompt { system, user, passages, places }) = self.prompt(app, conversation, plan).await? else {
            return Ok(None);
        };
        draft.announce_wait();
        // An estimate, until the server gives its own count.
        let embedder = &app.encoders()?.embedder;
        draft.answer.usage.prompt_tokens = embedder.count_tokens(&system) + embedder.count_tokens(&user);
        let reply = match model.complete(&system, &user, &mut draft.answer.usage).await {
            Ok(reply) => reply,
            Err(failure) => {
                self.report(app, model, "failed", Some(failure.to_string()));
                return Ok(None);
            }
        };

        let question = conversation.question().to_owned();
        match app.pool.run(Priority::Question, move || check(&reply, &question, &passages)).await? {
            Verdict::Passed { reply, cited } => {
                self.report(app, model, "sent", None);
                plan.defer_to_model(cited.into_iter().map(|at| places[at]).collect());
                return Ok(Some(reply));
            }
            Verdict::Declined => {
                self.report(app, model, "declined", None);
                plan.defer_to_model(Vec::new());
            }
            Verdict::Rejected(fault) => {
                app.metrics.withheld.inc();
                self.report(app, model, "rejected", Some(format!("The language model's reply {fault}.")));
            }
        }
        Ok(None)
    }

    async fn prompt(&self, app: &Arc<App>, conversation: &Conversation, plan: &Plan) -> Result<Option<Prompt>> {
        let earlier: Vec<(&str, &str)> =
            conversation.earlier.iter().map(|(role, text)| (role.into(), text.as_str())).collect();
        let briefing = Briefing {
            question: conversation.question(),
            earlier: &earlier,
            instructions: &self.settings.instructions,
            system_messages: &conversation.instructions,
            now: jiff::Timestamp::now(),
        };
        plan.prompt(&self.library(app), briefing).await
    }

    /// Tells the metrics, the log and the console what became of a reply.
    fn report(&self, app: &App, model: &LanguageModel, outcome: &str, failure: Option<String>) {
        app.metrics.model_replies.get_or_create(&[("outcome", outcome.into())]).inc();
        if let Some(failure) = &failure {
            tracing::warn!("{failure} The question was answered without it.");
        }
        model.health.record(&self.access.account, failure);
    }
}
