//! Text to vector.

use std::path::Path;

use crate::{
    Backend, Learned, LoadError,
    checkpoint::Checkpoint,
    config::{Config, Pooling},
    dense::Dense,
    merging::Plan,
    tokenizer::Tokenizer,
    transformer::Transformer,
};

/// The share of a passage's tokens that each layer merges away. The first layer's tokens still differ too much.
const MERGED: [f32; 6] = [0.0, 0.25, 0.25, 0.25, 0.5, 0.0];
/// The vector has unit length, so the logits of intents were trained with a scale.
const INTENT_SCALE: f32 = 10.0;

/// Turns text into a vector whose dot product with another says how close they are in meaning.
pub struct Embedder {
    pub(crate) tokenizer: Tokenizer,
    transformer: Transformer,
    /// Trained to bring questions near the passages that answer them, whose vectors stay as they were stored.
    for_questions: Transformer,
    /// From a question's vector to the logits of its intents.
    intents: Option<Dense>,
}

impl Embedder {
    pub(crate) fn load(dir: &Path, learned: Option<&Learned>, backend: Backend) -> Result<Self, LoadError> {
        let config = Config::load(dir)?;
        let pooling = Pooling::load(dir)?;
        let tokenizer = Tokenizer::load(dir, &config)?;
        let transformer = Transformer::load(Checkpoint::open(dir)?, config, pooling, backend)?;
        let checkpoint = learned.into_iter().fold(Checkpoint::open(dir)?, Checkpoint::with);
        let for_questions = transformer.variant(&checkpoint)?;
        let intents = learned.map_or(Ok(None), |learned| learned.intents(transformer.width()))?;
        Ok(Self { tokenizer, transformer, for_questions, intents })
    }

    /// The length of every vector.
    pub fn dimensions(&self) -> usize {
        self.transformer.width()
    }

    /// The vector of `text`, at unit length. Text past the model's limit, 512 tokens at most, is ignored.
    ///
    /// # Panics
    ///
    /// If `model.safetensors` can no longer be read.
    pub fn embed(&self, text: &str) -> Vec<f32> {
        self.unit_vector(&self.transformer, text, Plan::default())
    }

    /// The vector with which to look for passages. It is [`Embedder::embed`], unless the model was tuned for questions.
    pub fn embed_question(&self, text: &str) -> Vec<f32> {
        self.unit_vector(&self.for_questions, text, Plan::default())
    }

    /// For a vector of [`Embedder::embed_question`], a logit for each intent that the model was tuned to tell, if any.
    pub fn classify(&self, vector: &[f32]) -> Vec<f32> {
        self.intents.iter().flat_map(|intents| intents.apply(vector)).map(|logit| INTENT_SCALE * logit).collect()
    }

    /// Nearly [`Embedder::embed`], in two thirds of the time: tokens that have become alike are merged on the way.
    /// That was measured only for six layers with the first token pooled, so other models are run in full.
    pub fn embed_passage(&self, text: &str) -> Vec<f32> {
        self.unit_vector(&self.transformer, text, Plan { shares: &MERGED, kept: 1 })
    }

    fn unit_vector(&self, transformer: &Transformer, text: &str, plan: Plan) -> Vec<f32> {
        let mut vector = transformer.encode(&self.tokenizer.single(text), plan);
        let length = vector.iter().map(|value| value * value).sum::<f32>().sqrt().max(f32::MIN_POSITIVE);
        vector.iter_mut().for_each(|value| *value /= length);
        vector
    }

    /// How many tokens the whole of `text` takes, however long it is, with the two control tokens around it.
    pub fn count_tokens(&self, text: &str) -> usize {
        self.tokenizer.count(text)
    }

    /// The ids of the tokens that [`Embedder::embed`] reads.
    pub fn token_ids(&self, text: &str) -> Vec<u32> {
        self.tokenizer.single(text).iter().map(|token| token.id).collect()
    }
}
