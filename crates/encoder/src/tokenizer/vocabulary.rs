//! The pieces that a tokenizer knows, in a few flat arrays.
//!
//! A multilingual vocabulary has 250,000 pieces. A `String` for each, or a JSON tree on the way, would take more
//! memory than a model's weights.

use std::{borrow::Cow, fmt, hash::BuildHasher};

use foldhash::fast::FixedState;
use hashbrown::HashTable;
use serde::{
    Deserialize, Deserializer,
    de::{Error, MapAccess, SeqAccess, Visitor},
};

/// Pieces in the order of their ids.
#[derive(Default, PartialEq)]
pub struct Pieces {
    text: String,
    ends: Vec<u32>,
    /// Log probabilities, which only Unigram has.
    pub scores: Vec<f32>,
}

impl Pieces {
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = (u32, &str)> {
        (0..self.len() as u32).map(|id| (id, self.get(id)))
    }

    fn get(&self, id: u32) -> &str {
        let start = id.checked_sub(1).map_or(0, |previous| self.ends[previous as usize]);
        &self.text[start as usize..self.ends[id as usize] as usize]
    }

    fn push<E: Error>(&mut self, piece: &str) -> Result<(), E> {
        self.text.push_str(piece);
        self.ends.push(self.text.len().try_into().map_err(|_| E::custom("the vocabulary is larger than 4 GB"))?);
        Ok(())
    }
}

/// Pieces that can be found by their text.
pub struct Vocabulary {
    pub pieces: Pieces,
    /// The number of characters in the longest piece.
    pub longest: usize,
    index: HashTable<u32>,
    hidden: Vec<u32>,
}

impl Vocabulary {
    /// The pieces with `hidden` ids are never found.
    pub fn new(pieces: Pieces, hidden: &[u32]) -> Self {
        let mut index = HashTable::with_capacity(pieces.len());
        let mut longest = 0;
        for (id, piece) in pieces.iter().filter(|(id, _)| !hidden.contains(id)) {
            index.insert_unique(hash(piece), id, |&id| hash(pieces.get(id)));
            longest = longest.max(piece.chars().count());
        }
        Self { pieces, longest, index, hidden: hidden.into() }
    }

    pub fn find(&self, piece: &str) -> Option<u32> {
        self.index.find(hash(piece), |&id| self.pieces.get(id) == piece).copied()
    }
}

impl PartialEq for Vocabulary {
    fn eq(&self, other: &Self) -> bool {
        self.pieces == other.pieces && self.hidden == other.hidden
    }
}

fn hash(piece: &str) -> u64 {
    FixedState::default().hash_one(piece)
}

impl<'de> Deserialize<'de> for Pieces {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(PiecesVisitor)
    }
}

struct PiecesVisitor;

/// A string that is copied only if it has escapes.
#[derive(Deserialize)]
struct Piece<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'de> Visitor<'de> for PiecesVisitor {
    type Value = Pieces;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a list of pieces with scores, or a map of pieces to ids")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Pieces, A::Error> {
        let mut pieces = Pieces::default();
        while let Some((Piece(piece), score)) = list.next_element()? {
            pieces.push(&piece)?;
            pieces.scores.push(score);
        }
        Ok(pieces)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Pieces, A::Error> {
        let mut entries: Vec<(Piece, usize)> = Vec::new();
        while let Some(entry) = map.next_entry()? {
            entries.push(entry);
        }
        entries.sort_unstable_by_key(|&(_, id)| id);
        let mut pieces = Pieces::default();
        for (Piece(piece), id) in entries {
            if id != pieces.len() {
                return Err(A::Error::custom(format!("the vocabulary skips or repeats an id before {id}")));
            }
            pieces.push(&piece)?;
        }
        Ok(pieces)
    }
}
