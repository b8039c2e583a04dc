//! Whether the passages that were found answer at all, and which of them to use.

use super::Language;
use crate::search::{Hit, Reading};
use crate::text::subjects;

/// Below this logit, a passage is not taken for an answer.
const ANSWERS: f32 = -0.8;
const CLEARLY_ANSWERS: f32 = 3.0;
/// The reranker likes any fee for a question about a fee. So where the two are in one language, a passage gains or
/// loses by how many of the things that the question names it has, compared with the usual share.
const COVERAGE_WEIGHT: f32 = 3.0;
const USUAL_COVERAGE: f32 = 0.6;
/// How far a passage in the question's language may score below the best, and still be preferred to it.
const OWN_LANGUAGE_MARGIN: f32 = 4.0;

/// The hits that answer, best first. Where the site answers in the question's language, only those hits count.
pub(super) fn answering(mut hits: Vec<(Hit, Reading)>, question: &str, language: Language) -> Vec<(Hit, Reading)> {
    let (named, language_of) = (subjects(question), |hit: &Hit| Language::of_passage(&hit.passage.text));
    hits.retain(|(hit, reading)| {
        let present = citewell_search::terms(&reading.evidence);
        let coverage = named.iter().filter(|term| present.contains(term)).count() as f32 / named.len() as f32;
        let is_comparable = !named.is_empty() && language_of(hit).unwrap_or(Language::English) == language;
        reading.relevance + if is_comparable { COVERAGE_WEIGHT * (coverage - USUAL_COVERAGE) } else { 0.0 } >= ANSWERS
    });
    if hits
        .iter()
        .any(|(hit, _)| hit.score >= hits[0].0.score - OWN_LANGUAGE_MARGIN && language_of(hit) == Some(language))
    {
        hits.retain(|(hit, _)| language_of(hit).is_none_or(|own| own == language));
    }
    hits
}

pub(super) fn is_clear(hits: &[(Hit, Reading)]) -> bool {
    hits.iter().any(|(_, reading)| reading.relevance >= CLEARLY_ANSWERS)
}
