//! Text to token ids, as a model's `tokenizer.json` describes: normalise, split into words, cut words into pieces,
//! and add control tokens.
//!
//! The ids are those of Hugging Face's `tokenizers`, with two exceptions made on purpose. Text is composed to NFC
//! first, because decomposed accents would be lost. And text never yields a control token, even if it spells one.

mod normalizer;
mod segmenter;
mod splitter;
mod template;
mod vocabulary;

use std::{path::Path, slice, sync::Arc};

use serde::Deserialize;
use unicode_normalization::UnicodeNormalization;

use self::{
    normalizer::Normalizer,
    segmenter::{Model, Segmenter},
    splitter::Splitter,
    template::{PostProcessor, Template},
};
use crate::{
    LoadError,
    config::{Config, read_json},
};

/// Bounds the work spent on a huge text. No piece is this long, so what is cut lies past the token limit, unless the
/// text is nearly all white space or unknown characters.
const MAX_BYTES_PER_TOKEN: usize = 64;

#[derive(Clone, Copy)]
pub struct Token {
    pub id: u32,
    /// Tells BERT which side of a pair the token is on.
    pub type_id: u8,
}

pub struct Tokenizer {
    normalizer: Option<Normalizer>,
    splitter: Splitter,
    segmenter: Arc<Segmenter>,
    single: Template<1>,
    pair: Template<2>,
    max_tokens: usize,
}

/// The parts of `tokenizer.json` that matter. Its own truncation and padding do not.
#[derive(Deserialize)]
struct Description {
    added_tokens: Vec<AddedToken>,
    normalizer: Option<Normalizer>,
    pre_tokenizer: Splitter,
    post_processor: PostProcessor,
    model: Model,
}

#[derive(Deserialize)]
struct AddedToken {
    id: u32,
    content: String,
    special: bool,
}

impl Tokenizer {
    /// Every token that the result yields has a row in the tables that `config` describes.
    pub fn load(dir: &Path, config: &Config) -> Result<Self, LoadError> {
        let path = dir.join("tokenizer.json");
        Self::new(read_json(&path)?, config).map_err(|cause| LoadError::unsupported(&path, cause))
    }

    fn new(description: Description, config: &Config) -> Result<Self, String> {
        let Description { added_tokens, normalizer, pre_tokenizer, post_processor, model } = description;
        if let Some(token) = added_tokens.iter().find(|token| !token.special) {
            return Err(format!("it adds the word `{}` to its vocabulary", token.content));
        }
        let control_ids: Vec<u32> = added_tokens.iter().map(|token| token.id).collect();
        let segmenter = Segmenter::new(model, &control_ids)?;
        if segmenter.len() > config.vocab_size {
            return Err(format!("it has {} tokens, and the model only {}", segmenter.len(), config.vocab_size));
        }
        let (single, pair) = post_processor.templates(config)?;
        let max_tokens = config.max_tokens();
        Ok(Self { normalizer, splitter: pre_tokenizer, segmenter: Arc::new(segmenter), single, pair, max_tokens })
    }

    /// Frees this tokenizer's vocabulary if `other` has the same.
    pub fn share_vocabulary(&mut self, other: &Self) {
        if self.segmenter == other.segmenter {
            self.segmenter = Arc::clone(&other.segmenter);
        }
    }

    /// The model's input for one text.
    pub fn single(&self, text: &str) -> Vec<Token> {
        self.single.fill([&self.first_ids(text, self.max_tokens - self.single.control_tokens())])
    }

    /// Up to `limit` tokens of a text, without control tokens.
    pub fn bare(&self, text: &str, limit: usize) -> impl Iterator<Item = Token> + use<> {
        self.first_ids(text, limit).into_iter().map(|id| Token { id, type_id: 0 })
    }

    /// The model's input for two texts. If they are too long, the longer gives way first. Where both
    /// are over the limit by themselves, their lengths are never found out, and the second counts as the longer.
    pub fn pair(&self, first: &str, second: &str) -> Vec<Token> {
        let room = self.max_tokens - self.pair.control_tokens();
        let (mut first, mut second) = (self.first_ids(first, room), self.first_ids(second, room));
        let (shorter, longer) =
            if first.len() <= second.len() { (&mut first, &mut second) } else { (&mut second, &mut first) };
        shorter.truncate(room / 2);
        longer.truncate(room - shorter.len());
        self.pair.fill([&first, &second])
    }

    /// How long the model's input for one text would be, if it had no limit.
    pub fn count(&self, text: &str) -> usize {
        self.ids(text, usize::MAX).len() + self.single.control_tokens()
    }

    fn first_ids(&self, text: &str, limit: usize) -> Vec<u32> {
        self.ids(&text[..text.floor_char_boundary(limit * MAX_BYTES_PER_TOKEN)], limit)
    }

    fn ids(&self, text: &str, limit: usize) -> Vec<u32> {
        let text = self.normalizer.iter().fold(text.nfc().collect(), |text, normalizer| normalizer.apply(text));
        let mut ids = Vec::new();
        splitter::split(slice::from_ref(&self.splitter), &text, &mut |word| {
            if ids.len() < limit {
                self.segmenter.segment(word, &mut ids);
            }
        });
        ids.truncate(limit);
        ids
    }
}
