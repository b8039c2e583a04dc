//! Choosing the part of a passage that answers: a table's row, a whole procedure, or a few sentences.

use std::ops::Range;

use super::citation::Quote;
use super::facts;
use super::outline::{Kind, Outline};

/// Steps are never left out, short of a length that nobody would read in a chat.
const MAX_PROCEDURE: usize = 3500;
/// A longer list without numbers is a catalogue, of which only some items answer.
const MAX_LIST: usize = 1200;
/// Rows this close to the best one, in logits, may be what was meant.
const ROW_MARGIN: f32 = 1.0;
const MAX_ROWS: usize = 3;

/// Words of one passage, as an answer gives them and as its citation does.
#[derive(Debug, PartialEq, Eq)]
pub struct Excerpt {
    pub text: String,
    pub quote: Quote,
}

impl Excerpt {
    /// The units around the one that scores best, in about `budget` characters. Unscored units score `f32::MIN`.
    pub fn answering(outline: &Outline<'_>, scores: &[f32], budget: usize) -> Self {
        let best = (0..scores.len()).rev().max_by(|a, b| scores[*a].total_cmp(&scores[*b])).unwrap_or(0);
        if let Kind::Row { .. } = outline.units[best].kind {
            let mut rows: Vec<_> = (0..scores.len())
                .filter(|&at| {
                    outline.units[at].kind == outline.units[best].kind && scores[at] >= scores[best] - ROW_MARGIN
                })
                .collect();
            rows.sort_by(|a, b| scores[*b].total_cmp(&scores[*a]));
            rows.truncate(MAX_ROWS);
            let text = rows.iter().map(|&at| outline.display(at)).collect::<Vec<_>>().join("\n");
            let all = rows.iter().fold(best..best + 1, |all, &at| all.start.min(at)..all.end.max(at + 1));
            return Self { text, quote: Quote { ends: outline.runs(best), ..Self::of(outline, &all).quote } };
        }
        let core = steps_around(outline, best).unwrap_or_else(|| with_lists(outline, best..best + 1));
        Self::of(outline, &with_lists(outline, grow(outline, core, scores, budget)))
    }

    /// The units that a model's sentences rest on: those with their facts, or else with most of their words.
    pub fn supporting(outline: &Outline<'_>, sentences: &str) -> Self {
        let (claims, terms) = (facts::claimed(sentences), citewell_search::terms(sentences));
        let texts: Vec<_> = (0..outline.units.len()).map(|at| outline.display(at)).collect();
        let shared =
            |at: &usize| citewell_search::terms(&texts[*at]).iter().filter(|term| terms.contains(term)).count();
        let closest = |units: &mut dyn DoubleEndedIterator<Item = usize>| units.rev().max_by_key(shared);
        let stating = |claim| closest(&mut (0..texts.len()).filter(|&at| facts::supported(&texts[at]).contains(claim)));
        let mut chosen: Vec<usize> = claims.iter().filter_map(stating).collect();
        if chosen.is_empty() {
            chosen.extend(closest(&mut (0..texts.len()).filter(|&at| !outline.is_heading(at))));
        }
        chosen.sort_unstable();
        Self::of(outline, &(chosen.first().map_or(0, |first| *first)..chosen.last().map_or(1, |last| last + 1)))
    }

    fn of(outline: &Outline<'_>, units: &Range<usize>) -> Self {
        let mut text = outline.display(units.start);
        for at in units.start + 1..units.end {
            let gap = &outline.text[outline.units[at - 1].range.end..outline.units[at].range.start];
            text.push_str(if gap.contains('\n') { "\n" } else { " " });
            text.push_str(&outline.display(at));
        }
        // A heading's marks are not the page's words.
        let first = units.clone().find(|&at| !outline.is_heading(at)).unwrap_or(units.start);
        let verbatim = outline.span(&(first..units.end)).trim_start_matches(['#', ' ']).to_owned();
        Self { text, quote: Quote { verbatim, ends: (outline.runs(first).0, outline.runs(units.end - 1).1) } }
    }
}

/// All the sections of a procedure whose steps are headings, if the unit is in one of them or introduces them.
fn steps_around(outline: &Outline<'_>, at: usize) -> Option<Range<usize>> {
    let count = outline.units.len();
    let own = (0..=at).rev().find(|&at| outline.is_heading(at)).filter(|&at| outline.is_step_heading(at));
    let step = own.or_else(|| {
        (at + 1..count.min(at + 3)).find(|&at| outline.is_heading(at)).filter(|&at| outline.is_step_heading(at))
    })?;
    let Kind::Heading { level } = outline.units[step].kind else { return None };
    let is_peer = |at: &usize| matches!(outline.units[*at].kind, Kind::Heading { level: other } if other <= level);
    let first = (0..=step).rev().filter(is_peer).take_while(|&at| outline.is_step_heading(at)).last()?;
    let end = (step..count).filter(is_peer).find(|&at| !outline.is_step_heading(at)).unwrap_or(count);
    Some(first.min(at)..end).filter(|steps| outline.span(steps).len() <= MAX_PROCEDURE)
}

/// Widens the units to the whole of any list that they cut or introduce, with its lead-in, and to a command that
/// they announce.
fn with_lists(outline: &Outline<'_>, units: Range<usize>) -> Range<usize> {
    let kind = |at: usize| outline.units.get(at).map(|unit| &unit.kind);
    let is_item = |at: &usize| matches!(kind(*at), Some(Kind::Item { .. }));
    let list_at = |at: usize| {
        let first = (0..=at).rev().take_while(is_item).last()?;
        let end = (at..).take_while(is_item).last()? + 1;
        let is_numbered = (first..end).any(|at| kind(at) == Some(&Kind::Item { numbered: true }));
        let has_lead_in = first > 0 && matches!(kind(first - 1), Some(Kind::Sentence | Kind::Heading { .. }));
        let list = first - usize::from(has_lead_in)..end;
        (outline.span(&list).len() <= if is_numbered { MAX_PROCEDURE } else { MAX_LIST }).then_some(list)
    };
    let announces = outline.span(&units).ends_with(':');
    let introduces = announces || (units.len() == 1 && kind(units.end) == Some(&Kind::Item { numbered: true }));
    let last = list_at(units.end - 1).or_else(|| list_at(units.end).filter(|_| introduces));
    let end = last.map_or(units.end + usize::from(announces && kind(units.end) == Some(&Kind::Code)), |list| list.end);
    list_at(units.start).map_or(units.start, |list| list.start)..end
}

/// Adds the better neighbour for as long as it fits. What follows a sentence more often completes it.
fn grow(outline: &Outline<'_>, mut units: Range<usize>, scores: &[f32], budget: usize) -> Range<usize> {
    const FOLLOWING_BONUS: f32 = 1.5;
    let can_join = |at: usize| {
        outline.units.get(at).is_some_and(|unit| !matches!(unit.kind, Kind::Heading { .. } | Kind::Row { .. }))
    };
    loop {
        let before = units.start.checked_sub(1).filter(|&at| can_join(at) && !outline.is_heading(units.start));
        let before = before.map(|at| (scores[at], at..units.end));
        let after = can_join(units.end).then(|| (scores[units.end] + FOLLOWING_BONUS, units.start..units.end + 1));
        let fitting = before
            .into_iter()
            .chain(after)
            .filter(|(_, wider)| outline.span(&with_lists(outline, wider.clone())).len() <= budget);
        match fitting.max_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((_, wider)) => units = wider,
            None => return units,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The excerpt when the unit that has `words` scores best.
    fn around(text: &str, words: &str, budget: usize) -> Excerpt {
        let outline = Outline::new(text);
        let scores: Vec<_> =
            (0..outline.units.len()).map(|at| if outline.display(at).contains(words) { 5.0 } else { 0.0 }).collect();
        Excerpt::answering(&outline, &scores, budget)
    }

    #[test]
    fn a_row_comes_with_its_labels_and_without_its_neighbours() {
        let excerpt =
            around("# Fees\n\n| Filing | Fee |\n| --- | --- |\n| Appeal | $775 |\n| Name change | $435 |", "Name", 500);
        assert_eq!(
            (excerpt.text.as_str(), excerpt.quote.verbatim.as_str()),
            ("Filing: Name change; Fee: $435", "| Name change | $435 |")
        );
    }

    #[test]
    fn a_procedure_comes_whole_whatever_the_budget() {
        let list = "We are closed on Sundays.\n\nTo file:\n\n1. Fill it in.\n2. Sign it.\n3. Pay.\n\nParking is free.";
        for words in ["Sign", "To file"] {
            assert_eq!(around(list, words, 10).text, "To file:\n1. Fill it in.\n2. Sign it.\n3. Pay.");
        }
        let headings = "## Step 1\n\nFill it in.\n\n## Step 2\n\nSign it.\n\n## Parking\n\nIt is free.";
        assert_eq!(around(headings, "Sign", 10).text, "Step 1\nFill it in.\nStep 2\nSign it.");
    }

    #[test]
    fn sentences_grow_to_the_budget_within_their_section() {
        let text = "# A\n\nOne is here. Two is here. Three is here.\n\n# B\n\nFour is here.";
        assert_eq!(around(text, "Two", 30).text, "Two is here. Three is here.");
        assert_eq!(around(text, "Two", 500).text, "One is here. Two is here. Three is here.");
    }

    #[test]
    fn a_written_answer_is_traced_to_the_sentence_with_its_facts() {
        let outline = Outline::new("Bring your summons. Jurors get $43 a day. Parking is nearby.");
        assert_eq!(Excerpt::supporting(&outline, "Se pagan 43 dólares.").quote.verbatim, "Jurors get $43 a day.");
    }
}
