//! Text to vector.

use std::path::Path;

use crate::{
    Backend, LoadError,
    checkpoint::Checkpoint,
    config::{Config, Pooling},
    tokenizer::Tokenizer,
    transformer::Transformer,
};

/// Turns text into a vector whose dot product with another says how close they are in meaning.
pub struct Embedder {
    pub(crate) tokenizer: Tokenizer,
    transformer: Transformer,
}

impl Embedder {
    pub(crate) fn load(dir: &Path, backend: Backend) -> Result<Self, LoadError> {
        let config = Config::load(dir)?;
        let pooling = Pooling::load(dir)?;
        let tokenizer = Tokenizer::load(dir, &config)?;
        let transformer = Transformer::load(Checkpoint::open(dir)?, config, pooling, backend)?;
        Ok(Self { tokenizer, transformer })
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
        let mut vector = self.transformer.encode(&self.tokenizer.single(text));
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
