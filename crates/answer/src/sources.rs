//! What answering needs from outside: passages to choose from, and models to judge them.

use std::sync::Arc;

use citewell_search::Query;

use crate::{Fit, Intents, Pair, Passage, Reading};

/// A passage that the index found.
#[derive(Clone, Debug)]
pub struct Candidate {
    /// The passage.
    pub passage: Passage,
    /// The index's score, by meaning and by words. Higher is better.
    pub score: f32,
    /// Its BM25 score alone, as a share of a full match.
    pub words: f32,
}

/// What the models make of a message.
#[derive(Clone, Debug)]
pub struct Sense {
    /// At unit length.
    pub vector: Arc<[f32]>,
    /// What kind of message it is.
    pub intents: Intents,
}

/// The passages that one bot answers from.
pub trait Library: Sync {
    /// Why they could not be read.
    type Error;

    /// Up to `depth` distinct passages that may answer, best first.
    fn candidates(
        &self,
        query: &Query,
        depth: usize,
    ) -> impl Future<Output = Result<Vec<Candidate>, Self::Error>> + Send;

    /// The passages whose numbers are within `reach` of this one's, in any order. They may be of other documents.
    fn neighbours(&self, of: &Passage, reach: i64) -> impl Future<Output = Result<Vec<Passage>, Self::Error>> + Send;

    /// Up to `limit` other passages that say the same.
    fn repeats(&self, of: &Passage, limit: usize) -> impl Future<Output = Result<Vec<Passage>, Self::Error>> + Send;
}

/// The models. Each call takes a batch, and gives one result for each input, in order.
pub trait Models: Sync {
    /// Why they could not be run.
    type Error;

    /// The sense of each of a visitor's messages.
    fn understand(&self, messages: Vec<String>) -> impl Future<Output = Result<Vec<Sense>, Self::Error>> + Send;

    /// The vector of each example that staff wrote. The same ones are asked for with every question.
    fn embed_examples(
        &self,
        examples: Vec<String>,
    ) -> impl Future<Output = Result<Vec<Arc<[f32]>>, Self::Error>> + Send;

    /// How well each passage answers its question.
    fn read(&self, pairs: Vec<Pair>) -> impl Future<Output = Result<Vec<Reading>, Self::Error>> + Send;

    /// The decision that was fitted to these models.
    fn fit(&self) -> &Fit;
}
