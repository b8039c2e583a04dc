//! Whether the passages that were found answer at all, and which of them to use. All weights are in logits.

use citewell_search::{Query, terms};

use super::Language;
use crate::search::Finalist;
use crate::text::{is_in, is_old_news, names_something};

const MAX_PASSAGES: usize = 3;
/// Below this, a passage is not taken for an answer.
const ANSWERS: f32 = -0.55;
const CLEARLY_ANSWERS: f32 = 3.0;
/// How much the best sentence or row counts, beside its passage.
const UNIT_WEIGHT: f32 = 0.75;
/// The reranker likes any fee for a question about a fee. So a figure is doubted unless it stands beside everything
/// that the question names.
const WRONG_FIGURE_PENALTY: f32 = 3.0;
const ASKS_FOR_FIGURE: &str = "much cost fee price charg phone telephon fax";
/// When the best passages do not answer, one that scores this much lower is not believed either.
const LEADER_MARGIN: f32 = 2.0;
/// How far a current passage, or one in the question's language, may score below the best and still be preferred.
const PREFERENCE_MARGIN: f32 = 3.0;

fn relevance(Finalist { reading, .. }: &Finalist) -> f32 {
    UNIT_WEIGHT * reading.unit_logit + (1.0 - UNIT_WEIGHT) * reading.passage_logit
}

fn may_be_another_figure(Finalist { reading, .. }: &Finalist, question: &Query) -> bool {
    let asks_for_figure = question.phrases().flat_map(|phrase| phrase.terms()).any(|term| is_in(ASKS_FOR_FIGURE, term));
    let present = terms(&reading.evidence);
    let mut named = question.phrases().filter(|phrase| phrase.terms().iter().any(|term| names_something(term)));
    (asks_for_figure || reading.row.is_some()) && named.any(|phrase| phrase.share_in(&present) < 1.0)
}

/// The finalists that answer, best first. Where a current page answers, old news does not count, and where a page in
/// the question's language does, no other language counts.
pub(super) fn answering(mut found: Vec<Finalist>, question: &Query, language: Language) -> Vec<Finalist> {
    let leader = found.first().map_or(0.0, |first| first.hit.score);
    found.retain(|finalist| {
        let doubt = if may_be_another_figure(finalist, question) { WRONG_FIGURE_PENALTY } else { 0.0 };
        relevance(finalist) + finalist.prominence - doubt >= ANSWERS
    });
    if found.first().is_some_and(|first| first.hit.score < leader - LEADER_MARGIN) {
        found.clear();
    }
    prefer(&mut found, |finalist| Some(!is_old_news(&finalist.hit.passage)));
    prefer(&mut found, |finalist| Language::of_passage(&finalist.hit.passage.text).map(|own| own == language));
    found.truncate(MAX_PASSAGES);
    found
}

/// Drops the finalists that are known to lack a quality, if one that has it answers clearly or nearly as well as any.
fn prefer(found: &mut Vec<Finalist>, has_it: impl Fn(&Finalist) -> Option<bool>) {
    let is_good = |finalist: &&Finalist| {
        finalist.hit.score >= found[0].hit.score - PREFERENCE_MARGIN || relevance(finalist) >= CLEARLY_ANSWERS
    };
    if found.iter().filter(is_good).any(|finalist| has_it(finalist) == Some(true)) {
        found.retain(|finalist| has_it(finalist) != Some(false));
    }
}

pub(super) fn is_clear(found: &[Finalist]) -> bool {
    found.iter().any(|finalist| relevance(finalist) >= CLEARLY_ANSWERS)
}
