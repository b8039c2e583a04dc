//! An answer as it is being made: sent on in pieces, and charged for even if nobody waits for its end.

use std::sync::Arc;

use citewell_store::KeyId;
use tokio::sync::mpsc;

use super::{Answer, Assistant, Conversation};
use crate::app::App;
use crate::error::Result;

/// An answer comes as pieces of text, then the whole. After an error, nothing more comes.
pub enum Piece {
    /// A language model is at work, which can take minutes. The request will not be refused any more.
    Waiting,
    Text(String),
    Whole(Box<Answer>),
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
                outcome = assistant.respond(&app, &conversation, &mut draft) => Some(outcome),
                () = pieces.closed() => None,
            };
            let usage = &mut draft.answer.usage;
            usage.total_tokens = usage.prompt_tokens + usage.completion_tokens;
            if let Some(key) = payer {
                crate::api::charge(&app.store, &key, usage.total_tokens).await;
            }
            if let Some(Ok(plan)) = &outcome {
                assistant.count(&app, &conversation, plan).await;
            }
            outcome.map(|outcome| pieces.send(outcome.map(|_| Piece::Whole(Box::new(draft.answer)))))
        });
        Self(receiver)
    }

    pub async fn next(&mut self) -> Result<Piece> {
        self.0.recv().await.ok_or_else(|| anyhow::anyhow!("the answer broke off"))?
    }

    pub async fn whole(mut self) -> Result<Answer> {
        loop {
            if let Piece::Whole(answer) = self.next().await? {
                return Ok(*answer);
            }
        }
    }
}

/// What has been said so far. It cannot be taken back.
pub(super) struct Draft {
    pub answer: Answer,
    pieces: mpsc::UnboundedSender<Result<Piece>>,
}

impl Draft {
    pub fn announce_wait(&self) {
        self.pieces.send(Ok(Piece::Waiting)).ok();
    }

    pub fn say(&mut self, text: &str) {
        if text.is_empty() {
            return;
        }
        self.answer.content.push_str(text);
        self.pieces.send(Ok(Piece::Text(text.to_owned()))).ok();
    }
}
