//! Question and passage to score.

use std::path::Path;

use crate::{
    Backend, LoadError,
    checkpoint::Checkpoint,
    config::{Config, Pooling},
    dense::Classifier,
    merging::Plan,
    tokenizer::Tokenizer,
    transformer::Transformer,
};

/// The share of a passage's tokens that each layer merges away. The early layers match them with the question's.
const MERGED: [f32; 12] = [0.0, 0.0, 0.0, 0.25, 0.0, 0.3, 0.0, 0.4, 0.0, 0.5, 0.0, 0.0];

/// Reads a question and a passage together, and says how well the one answers the other.
pub struct Reranker {
    pub(crate) tokenizer: Tokenizer,
    transformer: Transformer,
    classifier: Classifier,
}

impl Reranker {
    pub(crate) fn load(dir: &Path, backend: Backend) -> Result<Self, LoadError> {
        let config = Config::load(dir)?;
        let tokenizer = Tokenizer::load(dir, &config)?;
        let checkpoint = Checkpoint::open(dir)?;
        let classifier = Classifier::load(&checkpoint, &config)?;
        let transformer = Transformer::load(checkpoint, config, Pooling::First, backend)?;
        Ok(Self { tokenizer, transformer, classifier })
    }

    /// The model's raw logit: higher is better. A pair past the model's limit loses the end of its longer side.
    ///
    /// # Panics
    ///
    /// If `model.safetensors` can no longer be read.
    pub fn score(&self, question: &str, passage: &str) -> f32 {
        self.logit(question, passage, Plan::default())
    }

    /// Roughly [`Reranker::score`], in two thirds of the time: the passage's tokens are merged as they become alike.
    /// That was measured only for twelve layers, so other models are run in full.
    pub fn skim(&self, question: &str, passage: &str) -> f32 {
        self.logit(question, passage, Plan { shares: &MERGED, kept: self.tokenizer.count(question) + 1 })
    }

    fn logit(&self, question: &str, passage: &str, plan: Plan) -> f32 {
        self.classifier.logit(&self.transformer.encode(&self.tokenizer.pair(question, passage), plan))
    }

    /// The ids of the tokens that [`Reranker::score`] reads.
    pub fn token_ids(&self, question: &str, passage: &str) -> Vec<u32> {
        self.tokenizer.pair(question, passage).iter().map(|token| token.id).collect()
    }
}
