//! Searching one moment of an index.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use tantivy::collector::TopDocs;
use tantivy::query::BooleanQuery;
use tantivy::schema::Value;
use tantivy::{SegmentReader, TantivyDocument, Term};

use crate::index::{DIGEST, NUMBER, VECTOR, WORDS};
use crate::{Error, Position, Vector, terms};

/// How many candidates a search returns.
const DEPTH: usize = 50;
/// How many chunks get a score for their words. It is far above [`DEPTH`], since a footer can be on every page.
const WORD_DEPTH: usize = 1000;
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
    pub fn search(&self, question: &str, vector: &Vector) -> Result<Vec<Candidate>, Error> {
        let mut word_scores = self.word_scores(question)?;
        let (mut best, mut floor) = (Vec::new(), f32::MIN);
        for (ordinal, (segment, columns)) in (0..).zip(self.words.segment_readers().iter().zip(&self.columns)) {
            let mut scores = vector.scan(&columns.vectors);
            for (id, gain) in word_scores.remove(&ordinal).unwrap_or_default() {
                scores[id] += gain;
            }
            for (id, score) in scores.into_iter().enumerate() {
                if score >= floor && !segment.is_deleted(id as u32) {
                    best.push(Candidate { number: columns.numbers[id], digest: columns.digests[id], score });
                }
                if best.len() == 8 * DEPTH {
                    keep_best(&mut best);
                    floor = best.get(DEPTH - 1).map_or(floor, |last| last.score);
                }
            }
        }
        keep_best(&mut best);
        Ok(best)
    }

    /// BM25 by segment, as a share of what a full match would score. A term that the namespace lacks is as rare as
    /// can be, so a question in another language than the pages gains little from the few words that match by chance.
    fn word_scores(&self, question: &str) -> Result<HashMap<u32, Vec<(usize, f32)>>, Error> {
        let terms: Vec<Term> = terms(question).iter().map(|term| Term::from_field_text(WORDS, term)).collect();
        let (chunks, mut full_match) = (self.columns.iter().map(|columns| columns.numbers.len()).sum(), 0.0);
        for term in &terms {
            full_match += rarity(self.words.doc_freq(term)?, chunks);
        }
        let (query, mut scores) = (BooleanQuery::new_multiterms_query(terms), HashMap::<_, Vec<_>>::new());
        for (bm25, address) in self.words.search(&query, &TopDocs::with_limit(WORD_DEPTH).order_by_score())? {
            scores
                .entry(address.segment_ord)
                .or_default()
                .push((address.doc_id as usize, WORD_WEIGHT * bm25 / full_match));
        }
        Ok(scores)
    }
}

/// BM25's inverse document frequency.
fn rarity(with_term: u64, chunks: usize) -> f32 {
    ((chunks as f32 + 1.0) / (with_term as f32 + 0.5)).ln()
}

/// Ties go to the newer chunk, so that the order does not depend on how the index is laid out.
fn keep_best(candidates: &mut Vec<Candidate>) {
    candidates.sort_unstable_by(|a, b| b.score.total_cmp(&a.score).then(b.number.cmp(&a.number)));
    let mut seen = HashSet::new();
    candidates.retain(|candidate| seen.len() < DEPTH && seen.insert(candidate.digest));
}
