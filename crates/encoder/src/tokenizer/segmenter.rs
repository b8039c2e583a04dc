//! Cuts a word into pieces of the vocabulary.

use serde::Deserialize;

use super::vocabulary::{Pieces, Vocabulary};

/// How much less likely an unknown character is than the rarest piece, as SentencePiece has it.
const UNKNOWN_PENALTY: f64 = 10.0;

/// The `model` of `tokenizer.json`. As a tagged enum, serde would first copy the vocabulary into a tree.
#[derive(Deserialize)]
pub struct Model {
    /// Older files leave this out.
    #[serde(rename = "type")]
    kind: Option<String>,
    vocab: Pieces,
    unk_id: Option<u32>,
    unk_token: Option<String>,
    continuing_subword_prefix: Option<String>,
    max_input_chars_per_word: Option<usize>,
    #[serde(default)]
    byte_fallback: bool,
}

#[derive(PartialEq)]
pub struct Segmenter {
    vocabulary: Vocabulary,
    unknown: u32,
    method: Method,
}

#[derive(PartialEq)]
enum Method {
    Unigram { unknown_score: f64 },
    WordPiece { prefix: String, max_chars: usize },
}

impl Segmenter {
    /// No word is ever cut into the pieces with `control_ids`.
    pub fn new(model: Model, control_ids: &[u32]) -> Result<Self, String> {
        let pieces = model.vocab;
        let method = match (model.kind.as_deref(), model.continuing_subword_prefix, model.max_input_chars_per_word) {
            _ if model.byte_fallback => return Err("it spells unknown characters as bytes".into()),
            (Some("Unigram") | None, ..) if !pieces.scores.is_empty() => {
                let rarest = pieces.scores.iter().copied().fold(0.0, f32::min);
                Method::Unigram { unknown_score: f64::from(rarest) - UNKNOWN_PENALTY }
            }
            (Some("WordPiece") | None, Some(prefix), Some(max_chars)) => Method::WordPiece { prefix, max_chars },
            (kind, ..) => {
                return Err(format!("it is {}, not Unigram or WordPiece", kind.unwrap_or("of no known type")));
            }
        };
        let (unknown, _) = pieces
            .iter()
            .find(|&(id, piece)| model.unk_id == Some(id) || model.unk_token.as_deref() == Some(piece))
            .ok_or("it has no token for unknown text")?;
        Ok(Self { vocabulary: Vocabulary::new(pieces, control_ids), unknown, method })
    }

    /// One more than the highest id.
    pub fn len(&self) -> usize {
        self.vocabulary.pieces.len()
    }

    /// Appends the ids of the word's pieces.
    pub fn segment(&self, word: &str, ids: &mut Vec<u32>) {
        match &self.method {
            Method::Unigram { unknown_score } => self.most_likely(word, *unknown_score, ids),
            Method::WordPiece { prefix, max_chars } => {
                let start = ids.len();
                if word.chars().count() > *max_chars || self.longest_first(word, prefix, ids).is_none() {
                    ids.truncate(start);
                    ids.push(self.unknown);
                }
            }
        }
    }

    /// Unigram: the pieces whose scores have the highest sum, by the Viterbi algorithm.
    fn most_likely(&self, word: &str, unknown_score: f64, ids: &mut Vec<u32>) {
        /// The best way found to reach a byte offset: its total score, and its last piece.
        #[derive(Clone, Copy)]
        struct Path {
            score: f64,
            start: usize,
            id: u32,
        }
        let mut best = vec![Path { score: f64::NEG_INFINITY, start: 0, id: self.unknown }; word.len() + 1];
        best[0].score = 0.0;
        for (start, _) in word.char_indices() {
            for (index, piece) in self.prefixes(&word[start..]).enumerate() {
                let (id, score) = match self.vocabulary.find(piece) {
                    Some(id) => (id, self.vocabulary.pieces.scores[id as usize].into()),
                    None if index == 0 => (self.unknown, unknown_score),
                    None => continue,
                };
                let (score, end) = (best[start].score + score, start + piece.len());
                if score > best[end].score {
                    best[end] = Path { score, start, id };
                }
            }
        }

        let (first, mut end) = (ids.len(), word.len());
        while end > 0 {
            let Path { start, id, .. } = best[end];
            // A run of unknown characters is one token.
            if id != self.unknown || ids[first..].last() != Some(&id) {
                ids.push(id);
            }
            end = start;
        }
        ids[first..].reverse();
    }

    /// WordPiece: the longest piece that fits, again and again. Gives up where none does.
    fn longest_first(&self, word: &str, prefix: &str, ids: &mut Vec<u32>) -> Option<()> {
        let (mut rest, mut marker_len) = (word.to_owned(), 0);
        while rest.len() > marker_len {
            let pieces = self.prefixes(&rest).filter(|piece| piece.len() > marker_len);
            let (id, len) = pieces.filter_map(|piece| Some((self.vocabulary.find(piece)?, piece.len()))).last()?;
            ids.push(id);
            rest.replace_range(..len, prefix);
            marker_len = prefix.len();
        }
        Some(())
    }

    /// The beginnings of `text` that are short enough to be pieces, shortest first.
    fn prefixes<'a>(&self, text: &'a str) -> impl Iterator<Item = &'a str> {
        text.char_indices().take(self.vocabulary.longest).map(|(start, c)| &text[..start + c.len_utf8()])
    }
}
