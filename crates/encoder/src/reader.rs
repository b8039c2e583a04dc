//! The trained reader. One pass over a passage says whether it answers a question, and which of its units do.
//!
//! It is a reranker with learned changes, and with another layout of its input. The question attends to the passage,
//! but the passage only to itself. So in training one pass over a passage serves every question that is paired with
//! it, and the same computation teaches several times as much. Which units answer is read off the question's attention.
//!
//! `training/reader_training/reader.py` is the twin of this file: the two must agree on every constant.

use std::{ops::Range, path::Path};

use crate::{
    Backend, Learned, LoadError,
    checkpoint::Checkpoint,
    config::{Config, Pooling},
    dense::{Classifier, Dense},
    gaze::Attended,
    tokenizer::{Token, Tokenizer},
    transformer::Transformer,
};

/// A longer question loses its middle. People put what they want first or last.
const QUESTION_HEAD: usize = 24;
const QUESTION_TAIL: usize = 48;
/// The passage's positions start after those of the longest question, so they do not depend on the question.
const PASSAGE_POSITION: usize = 76;
const MAX_PASSAGE_TOKENS: usize = 400;
/// The layers whose heads, in the published model, best tell which unit answers.
const POINTING_LAYERS: [usize; 4] = [5, 7, 8, 9];
/// These keep a head that ignores the passage, or a unit, from giving an extreme clue.
const LEAST_ATTENTION: f32 = 1e-3;
const LEAST_SHARE: f32 = 0.01;

/// A stretch of a passage's text.
#[derive(Clone, Copy, Debug)]
pub struct Piece<'a> {
    /// Its words.
    pub text: &'a str,
    /// Whether it could be the answer, unlike a title or a table's header.
    pub is_unit: bool,
}

/// What the reader makes of one passage. Higher is better.
#[derive(Clone, Debug, PartialEq)]
pub struct Logits {
    /// That the passage answers.
    pub passage: f32,
    /// That a unit is part of the answer, if the passage has one. Units past the limit of tokens are left off the end.
    pub units: Vec<f32>,
}

/// Reads a passage for a question.
pub struct Reader {
    pub(crate) tokenizer: Tokenizer,
    transformer: Transformer,
    classifier: Classifier,
    heads: usize,
    /// From a unit's clues to its logit.
    pointer: Dense,
    /// From the first token's last state to the logits of a message's intents.
    intents: Option<Dense>,
}

impl Reader {
    pub(crate) fn load(dir: &Path, learned: &Learned, backend: Backend) -> Result<Self, LoadError> {
        let config = Config::load(dir)?;
        let heads = config.heads;
        // Two for each pointing head, then the unit's length and the number of units.
        let clues = 2 * heads * POINTING_LAYERS.len() + 2;
        let checkpoint = Checkpoint::open(dir)?.with(learned);
        Ok(Self {
            tokenizer: Tokenizer::load(dir, &config)?,
            classifier: Classifier::load(&checkpoint, &config)?,
            intents: learned.intents(config.width)?,
            transformer: Transformer::load(checkpoint, config, Pooling::First, backend)?,
            heads,
            pointer: learned.dense("pointer", clues)?,
        })
    }

    /// Reads the pieces, in order, as one passage.
    ///
    /// # Panics
    ///
    /// If `model.safetensors` can no longer be read.
    pub fn read(&self, question: &str, pieces: &[Piece<'_>]) -> Logits {
        let width = self.transformer.width();
        let question = self.question_tokens(question);
        let (passage, units) = self.passage_tokens(pieces);

        let (states, attended) = self.run(&question, &passage, &units);

        let mut clues = vec![Vec::new(); units.len()];
        for layer in &attended {
            self.add_clues(&mut clues, layer, 0..1);
            self.add_clues(&mut clues, layer, 0..question.len());
        }
        let mut logits = Logits { passage: self.classifier.logit(&states[..width]), units: Vec::new() };
        for (mut clues, unit) in clues.into_iter().zip(&units) {
            clues.extend([(1.0 + unit.len() as f32).ln(), (units.len() as f32).ln()]);
            logits.units.push(self.pointer.apply(&clues).sum());
        }
        logits
    }

    /// A logit for each intent that the model was trained to tell, if any. The message is read against no text.
    pub fn classify(&self, message: &str) -> Vec<f32> {
        let Some(intents) = &self.intents else { return Vec::new() };
        let (states, _) = self.run(&self.question_tokens(message), &self.passage_tokens(&[]).0, &[]);
        intents.apply(&states[..self.transformer.width()]).collect()
    }

    /// The question's last states, and the attention that it paid to the units in each pointing layer.
    fn run(&self, question: &[Token], passage: &[Token], units: &[Range<usize>]) -> (Vec<f32>, Vec<Attended>) {
        let mut states = self.transformer.look_up(&passage[..1], 0);
        states.extend(self.transformer.look_up(&passage[1..], PASSAGE_POSITION));
        states.extend(self.transformer.look_up(question, 0));
        let attended = self.transformer.run_one_way(&mut states, passage.len(), &POINTING_LAYERS, units);
        (states, attended)
    }

    /// Gives each unit a clue for each head: its share of the attention that these tokens of the question pay.
    fn add_clues(&self, clues: &mut [Vec<f32>], attended: &Attended, tokens: Range<usize>) {
        let units = clues.len();
        for head in 0..self.heads {
            let mean =
                |unit| tokens.clone().map(|token| attended.paid(token, head, unit)).sum::<f32>() / tokens.len() as f32;
            let paid: Vec<f32> = (0..units).map(mean).collect();
            let total = paid.iter().sum::<f32>() + LEAST_ATTENTION;
            for (clues, paid) in clues.iter_mut().zip(paid) {
                clues.push(((paid / total + LEAST_SHARE) * units as f32).ln());
            }
        }
    }

    fn question_tokens(&self, question: &str) -> Vec<Token> {
        let mut tokens = self.tokenizer.single(question);
        // Both ends also have a control token.
        let middle = 1 + QUESTION_HEAD..tokens.len().saturating_sub(QUESTION_TAIL + 1);
        if !middle.is_empty() {
            tokens.drain(middle);
        }
        tokens
    }

    /// The passage as the second text of a pair whose first is empty, and the places of its units.
    fn passage_tokens(&self, pieces: &[Piece<'_>]) -> (Vec<Token>, Vec<Range<usize>>) {
        let mut tokens = self.tokenizer.single("");
        let end = *tokens.last().expect("a template has a control token");
        let mut units = Vec::new();
        for piece in pieces {
            let start = tokens.len();
            if start >= MAX_PASSAGE_TOKENS {
                break;
            }
            tokens.extend(self.tokenizer.bare(piece.text, MAX_PASSAGE_TOKENS - start));
            if piece.is_unit {
                units.push(start..tokens.len());
            }
        }
        tokens.push(end);
        (tokens, units)
    }
}
