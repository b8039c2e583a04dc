//! Searching one moment of an index.

use std::collections::HashSet;
use std::sync::Arc;

use tantivy::collector::TopDocs;
use tantivy::query::BooleanQuery;
use tantivy::schema::Value;
use tantivy::{DocAddress, SegmentReader, TantivyDocument, Term};

use crate::index::{DIGEST, NUMBER, VECTOR, WORDS};
use crate::{Error, Position, Vector, fusion, terms};

/// How deep each of the two rankings goes before they are fused.
const DEPTH: usize = 60;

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

    /// Distinct passages that match the question by words or by meaning, best first.
    pub fn search(&self, question: &str, vector: &Vector) -> Result<Vec<Candidate>, Error> {
        let (known_share, by_words) = self.by_words(question)?;
        Ok(fusion::fuse([(fusion::word_weight(known_share), by_words), (1.0, self.by_meaning(vector))]))
    }

    fn candidate(&self, address: DocAddress, score: f32) -> Candidate {
        let (columns, at) = (&self.columns[address.segment_ord as usize], address.doc_id as usize);
        Candidate { number: columns.numbers[at], digest: columns.digests[at], score }
    }

    fn by_words(&self, question: &str) -> Result<(f32, Vec<Candidate>), Error> {
        let terms: Vec<Term> = terms(question).iter().map(|term| Term::from_field_text(WORDS, term)).collect();
        let mut known = 0;
        for term in &terms {
            known += usize::from(self.words.doc_freq(term)? > 0);
        }
        if known == 0 {
            return Ok((0.0, Vec::new()));
        }
        let known_share = known as f32 / terms.len() as f32;
        // Deeper than is kept, since a footer can repeat on every page.
        let top = TopDocs::with_limit(8 * DEPTH).order_by_score();
        let hits = self.words.search(&BooleanQuery::new_multiterms_query(terms), &top)?;
        let mut hits = hits.into_iter().map(|(score, address)| self.candidate(address, score)).collect();
        keep_best(&mut hits);
        Ok((known_share, hits))
    }

    /// The nearest distinct passages, by an exact scan.
    pub fn by_meaning(&self, vector: &Vector) -> Vec<Candidate> {
        let (mut best, mut floor) = (Vec::new(), f32::MIN);
        for (ordinal, (segment, columns)) in (0..).zip(self.words.segment_readers().iter().zip(&self.columns)) {
            for (id, score) in (0..).zip(vector.scan(&columns.vectors)) {
                if score >= floor && !segment.is_deleted(id) {
                    best.push(self.candidate(DocAddress::new(ordinal, id), score));
                }
                if best.len() == 8 * DEPTH {
                    keep_best(&mut best);
                    floor = best.get(DEPTH - 1).map_or(floor, |last| last.score);
                }
            }
        }
        keep_best(&mut best);
        best
    }
}

/// Ties go to the newer chunk, so that the order does not depend on how the index is laid out.
fn keep_best(candidates: &mut Vec<Candidate>) {
    candidates.sort_unstable_by(|a, b| b.score.total_cmp(&a.score).then(b.number.cmp(&a.number)));
    let mut seen = HashSet::new();
    candidates.retain(|candidate| seen.len() < DEPTH && seen.insert(candidate.digest));
}
