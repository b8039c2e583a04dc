//! Scoring chunks by the words of a question.

use tantivy::collector::TopDocs;
use tantivy::query::{BooleanQuery, BoostQuery, DisjunctionMaxQuery, Query as Clause, TermQuery};
use tantivy::schema::IndexRecordOption;
use tantivy::{DocAddress, Searcher, Term};

use crate::index::WORDS;
use crate::{Error, Phrase, Query};

/// How many chunks get a score. It is far more than are returned, since a footer can be on every page.
const DEPTH: usize = 1000;
/// What a synonym, or a translation after the first, counts for.
const OTHER_WORDING: f32 = 0.7;

/// BM25 as a share of what a full match would score. A phrase that the namespace lacks is as rare as can be, so a
/// question in a third language gains little from the few words that match by chance.
pub(crate) fn scores(words: &Searcher, query: &Query) -> Result<Vec<(f32, DocAddress)>, Error> {
    let chunks: u32 = words.segment_readers().iter().map(|segment| segment.max_doc()).sum();
    let weighed: Result<Vec<_>, _> = query.phrases().map(|phrase| clause(words, chunks, phrase)).collect();
    let (clauses, rarities): (Vec<_>, Vec<_>) = weighed?.into_iter().unzip();
    let (any, full_match) =
        (BooleanQuery::union(clauses.into_iter().flatten().collect()), rarities.iter().sum::<f32>());
    let found = words.search(&any, &TopDocs::with_limit(DEPTH).order_by_score())?;
    Ok(found.into_iter().map(|(bm25, address)| (bm25 / full_match, address)).collect())
}

/// What finds a phrase, unless the namespace has nothing of it, and how rare it is there.
/// A chunk scores for its best wording alone, and a rare sense for no more than the usual one.
fn clause(words: &Searcher, chunks: u32, phrase: &Phrase) -> Result<(Option<Box<dyn Clause>>, f32), Error> {
    let mut wordings = Vec::new();
    for (at, wording) in phrase.wordings.iter().enumerate().filter(|(_, wording)| !wording.terms.is_empty()) {
        let (mut known, mut rarity) = (Vec::<Box<dyn Clause>>::new(), 0.0);
        for term in wording.terms.iter().map(|term| Term::from_field_text(WORDS, term)) {
            let with_term = words.doc_freq(&term)?;
            rarity += ((chunks as f32 + 1.0) / (with_term as f32 + 0.5)).ln();
            known.extend((with_term > 0).then(|| Box::new(TermQuery::new(term, IndexRecordOption::WithFreqs)) as _));
        }
        wordings.push(Weighed { at, is_whole: known.len() == wording.terms.len(), known, rarity });
    }
    let usual = wordings.iter().min_by_key(|wording| (!wording.is_whole, wording.at != phrase.english));
    let rarity = usual.map_or(0.0, |usual| usual.rarity);

    let boosted = wordings.into_iter().filter_map(|wording| {
        let boost = (rarity / wording.rarity).min(1.0) * if wording.at <= phrase.english { 1.0 } else { OTHER_WORDING };
        let clause = combine(wording.known, BooleanQuery::union)?;
        Some(if boost < 1.0 { Box::new(BoostQuery::new(clause, boost)) } else { clause })
    });
    Ok((combine(boosted.collect(), DisjunctionMaxQuery::new), rarity))
}

/// A wording, as one namespace has it.
struct Weighed {
    at: usize,
    /// Those of its terms that occur.
    known: Vec<Box<dyn Clause>>,
    is_whole: bool,
    /// BM25's inverse document frequency, summed over its terms.
    rarity: f32,
}

/// A lone clause stays bare, because the library skips ahead only through a union of bare terms.
fn combine<C: Clause>(
    mut clauses: Vec<Box<dyn Clause>>,
    join: impl FnOnce(Vec<Box<dyn Clause>>) -> C,
) -> Option<Box<dyn Clause>> {
    if clauses.len() > 1 { Some(Box::new(join(clauses))) } else { clauses.pop() }
}
