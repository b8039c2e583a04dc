//! Searching one moment of an index.

use std::collections::HashSet;
use std::sync::Arc;

use tantivy::schema::Value;
use tantivy::{SegmentReader, TantivyDocument};

use crate::index::{DIGEST, NUMBER, VECTOR};
use crate::{Error, Position, Query, Vector, bm25};

/// How many candidates a search returns.
const DEPTH: usize = 50;
/// What a chunk that has each term of the question once gains over its cosine.
const WORD_WEIGHT: f32 = 0.25;

/// A chunk that may answer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Candidate {
    /// The chunk's number.
    pub number: i64,
    /// What it shares with its repeats.
    pub digest: i64,
    /// Higher is better.
    pub score: f32,
    /// Its BM25 score alone, as a share of a full match.
    pub words: f32,
}

/// The numbers, digests and vectors of one segment, by the library's document id.
pub(crate) struct Columns {
    numbers: Vec<i64>,
    digests: Vec<i64>,
    vectors: Vec<u8>,
}

impl Columns {
    pub fn load(segment: &SegmentReader) -> Result<Self, Error> {
        let column = |name| segment.fast_fields().i64(name).map(|column| column.values.iter().collect());
        let mut vectors = Vec::new();
        for document in segment.get_store_reader(1)?.iter::<TantivyDocument>(None) {
            let document = document?;
            let vector = document.get_first(VECTOR).and_then(|value| value.as_bytes()).unwrap_or_default();
            if vectors.is_empty() {
                vectors.reserve_exact(vector.len() * segment.max_doc() as usize);
            }
            vectors.extend_from_slice(vector);
        }
        Ok(Self { numbers: column(NUMBER.1)?, digests: column(DIGEST.1)?, vectors })
    }
}

/// An index as of one commit. Later changes do not affect it.
pub struct Searcher {
    pub(crate) position: Position,
    pub(crate) words: tantivy::Searcher,
    /// One for each segment of `words`.
    pub(crate) columns: Vec<Arc<Columns>>,
}

impl Searcher {
    /// How far the index had come.
    pub fn position(&self) -> Position {
        self.position
    }

    /// Distinct passages that match the question by meaning and by words, best first. Every vector is compared.
    pub fn search(&self, query: &Query, vector: &Vector) -> Result<Vec<Candidate>, Error> {
        let word_scores = bm25::scores(&self.words, query)?;
        let (mut best, mut floor) = (Vec::new(), f32::MIN);
        for (ordinal, (segment, columns)) in (0..).zip(self.words.segment_readers().iter().zip(&self.columns)) {
            let mut scores = vector.scan(&columns.vectors);
            for (share, address) in word_scores.iter().filter(|(_, address)| address.segment_ord == ordinal) {
                scores[address.doc_id as usize] += WORD_WEIGHT * share;
            }
            for (id, score) in scores.into_iter().enumerate() {
                if score >= floor && !segment.is_deleted(id as u32) {
                    best.push(Candidate {
                        number: columns.numbers[id],
                        digest: columns.digests[id],
                        score,
                        words: 0.0,
                    });
                }
                if best.len() == 8 * DEPTH {
                    keep_best(&mut best);
                    floor = best.get(DEPTH - 1).map_or(floor, |last| last.score);
                }
            }
        }
        keep_best(&mut best);
        for (share, address) in word_scores {
            let number = self.columns[address.segment_ord as usize].numbers[address.doc_id as usize];
            if let Some(candidate) = best.iter_mut().find(|candidate| candidate.number == number) {
                candidate.words = share;
            }
        }
        Ok(best)
    }
}

/// Ties go to the newer chunk, so that the order does not depend on how the index is laid out.
fn keep_best(candidates: &mut Vec<Candidate>) {
    candidates.sort_unstable_by(|a, b| b.score.total_cmp(&a.score).then(b.number.cmp(&a.number)));
    let mut seen = HashSet::new();
    candidates.retain(|candidate| seen.len() < DEPTH && seen.insert(candidate.digest));
}
