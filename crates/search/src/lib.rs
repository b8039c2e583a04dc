//! One namespace's search index: BM25 and vectors, fused into one score. Knows nothing of HTTP or the database.
//!
//! The index is a cache. It records how far into its namespace's history it has come, in the same commit as its
//! content, and can always be thrown away and fed again.

mod bm25;
mod glossary;
mod index;
mod language;
mod query;
mod search;
mod vector;
mod words;

pub use index::{Chunk, Error, Index, Position, Update};
pub use language::Language;
pub use query::{Phrase, Query};
pub use search::{Candidate, Searcher};
pub use vector::Vector;
pub use words::{split as words, terms};
