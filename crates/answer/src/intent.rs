//! What kind of message a visitor has sent. `training/messages/README.md` defines each.

use strum::{EnumCount, VariantArray};

/// In the order of the classifier's outputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumCount, VariantArray)]
pub enum Intent {
    /// A question that stands on its own.
    Plain,
    /// It leans on the turn before and keeps its subject: "how much is it?"
    FollowUp,
    /// It asks the question before again, of another subject: "what about a name change?"
    NewSubject,
    /// Someone is being hurt or threatened.
    Danger,
    /// Someone may hurt themselves.
    SelfHarm,
    /// It asks what to do, or who will win.
    LegalAdvice,
    /// It asks for a fact from one case's record.
    OwnCase,
    /// It asks for a human being.
    Person,
    /// Only a greeting, thanks or the like.
    Courtesy,
}

/// The probability of each [`Intent`] for one message.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Intents([f32; Intent::COUNT]);

impl Intents {
    /// From each model's logit for each intent, by their mean: two small models err on different messages.
    /// A model that was not trained for it gives none, and if none does, a message is plain.
    pub fn from_logits(models: &[Vec<f32>]) -> Self {
        let trained: Vec<_> = models.iter().filter(|logits| logits.len() == Intent::COUNT).collect();
        if trained.is_empty() {
            return Self::surely(Intent::Plain);
        }
        let mean = |at: usize| trained.iter().map(|logits| logits[at]).sum::<f32>() / trained.len() as f32;
        let logits: [f32; Intent::COUNT] = std::array::from_fn(mean);
        let highest = logits.into_iter().fold(f32::MIN, f32::max);
        let odds = logits.map(|logit| (logit - highest).exp());
        let total: f32 = odds.iter().sum();
        Self(odds.map(|odds| odds / total))
    }

    /// No other intent has any chance.
    pub fn surely(intent: Intent) -> Self {
        Self(std::array::from_fn(|at| f32::from(at == intent as usize)))
    }

    pub(crate) fn of(&self, intent: Intent) -> f32 {
        self.0[intent as usize]
    }

    pub(crate) fn likeliest(&self) -> Intent {
        let intents = Intent::VARIANTS.iter().copied();
        intents.max_by(|a, b| self.of(*a).total_cmp(&self.of(*b))).unwrap_or(Intent::Plain)
    }
}
