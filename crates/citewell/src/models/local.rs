//! The models of this process, as answering sees them: batches on the thread pool, with their results remembered.

use std::hash::{BuildHasher, Hash, RandomState};
use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex};

use citewell_answer::{Fit, Intents, Pair, Reading, Sense};
use citewell_encoder::{Judge, Piece};
use lru::LruCache;

use super::{Encoders, Pool, Priority};
use crate::app::lock;
use crate::error::{Error, Result};

/// Those of 500 questions, in about 1 MB.
const READINGS_KEPT: usize = 500 * citewell_answer::DEPTH;
/// A message is wanted several times in one answer, and again as a later question's earlier turn. 1.5 kB each.
const MESSAGES_KEPT: usize = 500;
/// As many as four bots can have.
const EXAMPLES_KEPT: usize = 20_000;

/// The latest results of a function, by a hash of its input.
///
/// A result depends on nothing but that input, so no change to a namespace or a bot can make it stale, and no text is kept.
struct Memo<T> {
    /// Two secret keys give 128 bits, which nobody can make collide.
    hashers: [RandomState; 2],
    results: Mutex<LruCache<[u64; 2], T>>,
}

impl<T: Clone + Send + 'static> Memo<T> {
    fn new(capacity: usize) -> Self {
        let mut results = LruCache::unbounded();
        results.resize(NonZeroUsize::new(capacity).expect("a memo has room"));
        Self { hashers: Default::default(), results: Mutex::new(results) }
    }

    /// The result for each input. Accounts share none, or a quick reply would tell one what another has asked.
    async fn map<I: Hash + Send + 'static>(
        &self,
        LocalModels { pool, account, priority, .. }: &LocalModels<'_>,
        inputs: Vec<I>,
        work: impl Fn(I) -> T + Send + Sync + 'static,
    ) -> Result<Vec<T>> {
        let key = |input: &I| self.hashers.each_ref().map(|hasher| hasher.hash_one((account, input)));
        let keys: Vec<[u64; 2]> = inputs.iter().map(key).collect();
        let known: Vec<Option<T>> = keys.iter().map(|key| lock(&self.results).get(key).cloned()).collect();
        let missing = inputs.into_iter().zip(&known).filter(|(_, known)| known.is_none()).map(|(input, _)| input);
        let mut computed = pool.map(*priority, missing.collect(), work).await?.into_iter();

        let mut results = Vec::new();
        for (key, known) in keys.into_iter().zip(known) {
            let result = known.or_else(|| computed.next()).expect("each missing result was computed");
            lock(&self.results).put(key, result.clone());
            results.push(result);
        }
        Ok(results)
    }
}

pub struct Memos {
    vectors: Memo<Arc<[f32]>>,
    /// The reader's logits.
    intents: Memo<Vec<f32>>,
    examples: Memo<Arc<[f32]>>,
    readings: Memo<Reading>,
}

impl Default for Memos {
    fn default() -> Self {
        Self {
            vectors: Memo::new(MESSAGES_KEPT),
            intents: Memo::new(MESSAGES_KEPT),
            examples: Memo::new(EXAMPLES_KEPT),
            readings: Memo::new(READINGS_KEPT),
        }
    }
}

/// The models, at work for one account.
pub struct LocalModels<'a> {
    pub encoders: Arc<Encoders>,
    pub pool: &'a Pool,
    pub account: &'a str,
    pub priority: Priority,
}

impl LocalModels<'_> {
    /// The vector of each message, which is all that a search needs.
    pub async fn embed_messages(&self, messages: Vec<String>) -> Result<Vec<Arc<[f32]>>> {
        self.embed(&self.encoders.memos.vectors, messages).await
    }

    async fn embed(&self, memo: &Memo<Arc<[f32]>>, texts: Vec<String>) -> Result<Vec<Arc<[f32]>>> {
        let encoders = self.encoders.clone();
        memo.map(self, texts, move |text| encoders.embedder.embed_question(&text).into()).await
    }
}

impl citewell_answer::Models for LocalModels<'_> {
    type Error = Error;

    async fn understand(&self, messages: Vec<String>) -> Result<Vec<Sense>> {
        let encoders = self.encoders.clone();
        let classify = move |message: String| match &encoders.judge {
            Judge::Reader(reader) => reader.classify(&message),
            Judge::Reranker(_) => Vec::new(),
        };
        let of_reader = self.encoders.memos.intents.map(self, messages.clone(), classify);
        let (vectors, of_reader) = tokio::try_join!(self.embed_messages(messages), of_reader)?;
        let senses = vectors.into_iter().zip(of_reader).map(|(vector, of_reader)| {
            let of_embedder = self.encoders.embedder.classify(&vector);
            Sense { vector, intents: Intents::from_logits(&[of_embedder, of_reader]) }
        });
        Ok(senses.collect())
    }

    async fn embed_examples(&self, examples: Vec<String>) -> Result<Vec<Arc<[f32]>>> {
        self.embed(&self.encoders.memos.examples, examples).await
    }

    async fn read(&self, pairs: Vec<Pair>) -> Result<Vec<Reading>> {
        let encoders = self.encoders.clone();
        self.encoders.memos.readings.map(self, pairs, move |pair| read(&encoders.judge, &pair)).await
    }

    fn fit(&self) -> &Fit {
        &self.encoders.fit
    }
}

fn read(judge: &Judge, Pair { question, pieces }: &Pair) -> Reading {
    match judge {
        Judge::Reader(reader) => {
            let input: Vec<_> =
                pieces.iter().map(|piece| Piece { text: &piece.text, is_unit: piece.unit.is_some() }).collect();
            let logits = reader.read(question, &input);
            let places = pieces.iter().filter_map(|piece| piece.unit);
            Reading { passage: logits.passage, units: places.zip(logits.units).collect() }
        }
        Judge::Reranker(reranker) => {
            let text = pieces.iter().map(|piece| piece.text.as_str()).collect::<Vec<_>>().join("\n");
            Reading { passage: reranker.skim(question, &text), units: Vec::new() }
        }
    }
}
