//! Choosing the part of a passage that answers: a table's row, a whole procedure, or a few sentences.

use std::ops::Range;

use super::citation::Quote;
use super::facts;
use crate::text::{Kind, Outline};

/// Steps are never left out, short of a length that nobody would read in a chat.
const MAX_PROCEDURE: usize = 3500;
/// A longer list without numbers is a catalogue, of which only some items answer.
const MAX_LIST: usize = 1200;
/// Rows this close to the best one, in logits, may be what was meant.
const ROW_MARGIN: f32 = 1.0;
const MAX_ROWS: usize = 3;
/// When the question names no row, a table of up to this many is given whole: the reader then sees what it lacks.
const SHORT_TABLE: usize = 10;
/// How many sentences of notes may stand between two steps.
const MAX_ASIDE: usize = 6;
/// How many sentences on either side of the best one are weighed.
const MAX_REACH: usize = 16;
/// A sentence that scores this much lower than another is a third as likely to answer.
const SPREAD: f32 = 3.0;
/// Each character beyond the first so many must add this much to the chance that the excerpt holds the answer.
const SHORT_ENOUGH: usize = 640;
const CHARACTER_COST: f32 = 0.0006;
/// An excerpt reads best from the start of its section.
const OPENING_WORTH: f32 = 0.1;

/// What is known of a unit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Score {
    Read(f32),
    Unread,
    /// It is in another section or on another page, and is quoted only to complete a list.
    Elsewhere,
}

impl Score {
    fn read(self) -> Option<f32> {
        if let Self::Read(logit) = self { Some(logit) } else { None }
    }

    fn logit(self) -> f32 {
        self.read().unwrap_or(f32::MIN)
    }
}

/// Words of one passage, as an answer gives them and as its citation does.
#[derive(Debug, PartialEq, Eq)]
pub struct Excerpt {
    pub text: String,
    pub quote: Quote,
}

impl Excerpt {
    /// The units around the one that scores best, with the place of the first. They are widened within `room` bytes.
    pub fn answering(
        outline: &Outline<'_>,
        scores: &[Score],
        room: usize,
        is_named_row: bool,
    ) -> Option<(usize, Self)> {
        let read = (0..scores.len()).rev().filter(|&at| matches!(scores[at], Score::Read(_)));
        let best = read.max_by(|a, b| scores[*a].logit().total_cmp(&scores[*b].logit()))?;
        if outline.is_row(best) {
            return Some((best, Self::of_rows(outline, scores, best, is_named_row)));
        }
        let core = steps_around(outline, best).unwrap_or_else(|| with_lists(outline, best..best + 1));
        let units = grow(outline, core, scores, room);
        Some((units.start, Self::of(outline, &units)))
    }

    fn of_rows(outline: &Outline<'_>, scores: &[Score], best: usize, is_named: bool) -> Self {
        let table: Vec<_> =
            (0..scores.len()).filter(|&at| outline.units[at].kind == outline.units[best].kind).collect();
        let mut rows = table.clone();
        rows.retain(|&at| scores[at].logit() >= scores[best].logit() - ROW_MARGIN);
        rows.sort_by(|a, b| scores[*b].logit().total_cmp(&scores[*a].logit()));
        if (!is_named || rows.len() >= MAX_ROWS) && table.len() <= SHORT_TABLE {
            rows = table;
        } else {
            rows.truncate(MAX_ROWS);
        }
        let text = rows.iter().map(|&at| outline.display(at)).collect::<Vec<_>>().join("\n");
        let all = rows.iter().fold(best..best + 1, |all, &at| all.start.min(at)..all.end.max(at + 1));
        Self { text, quote: Quote { ends: outline.runs(best), ..Self::of(outline, &all).quote } }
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

/// The whole of the list that a unit is in, with its lead-in. Notes between items do not end it while the numbers go on.
fn list_around(outline: &Outline<'_>, at: usize) -> Option<Range<usize>> {
    let kind = |at: usize| outline.units.get(at).map(|unit| &unit.kind);
    let number = |at: usize| if let Some(Kind::Item { number }) = kind(at) { *number } else { None };
    let is_item = |at: &usize| matches!(kind(*at), Some(Kind::Item { .. }));
    let run = |at: usize| Some((0..=at).rev().take_while(is_item).last()?..(at..).take_while(is_item).last()? + 1);
    let mut list = run(at)?;
    loop {
        let (lowest, highest) = (list.clone().find_map(number), list.clone().rev().find_map(number));
        let before = (0..list.start).rev().take(MAX_ASIDE + 1).find(|&at| number(at).is_some());
        let after = (list.end..).take(MAX_ASIDE + 1).find(|&at| number(at).is_some());
        let before = before.filter(|&at| number(at).map(|number| number + 1) == lowest);
        let after = after.filter(|&at| number(at) == highest.map(|number| number + 1));
        let Some(more) = before.or(after).and_then(run) else { break };
        list = list.start.min(more.start)..list.end.max(more.end);
    }
    let has_lead_in = list.start > 0 && matches!(kind(list.start - 1), Some(Kind::Sentence | Kind::Heading { .. }));
    let limit = if list.clone().find_map(number).is_some() { MAX_PROCEDURE } else { MAX_LIST };
    Some(list.start - usize::from(has_lead_in)..list.end).filter(|list| outline.span(list).len() <= limit)
}

/// Widens the units to the whole of any list that they cut or introduce, and to a command that they announce.
fn with_lists(outline: &Outline<'_>, units: Range<usize>) -> Range<usize> {
    let next = outline.units.get(units.end).map(|unit| &unit.kind);
    let announces = outline.span(&units).ends_with(':');
    let introduces = announces || (units.len() == 1 && matches!(next, Some(Kind::Item { number: Some(_) })));
    let touched = units.start..units.end + usize::from(introduces);
    let with_code = units.start..units.end + usize::from(announces && next == Some(&Kind::Code));
    let is_item = |at: &usize| outline.units.get(*at).is_some_and(|unit| matches!(unit.kind, Kind::Item { .. }));
    let ends = [touched.clone().find(is_item), touched.rev().find(is_item)];
    let lists = ends.into_iter().flatten().filter_map(|at| list_around(outline, at));
    lists.fold(with_code, |all, list| all.start.min(list.start)..all.end.max(list.end))
}

/// The units within its section that could be quoted with `core`.
fn reach(outline: &Outline<'_>, core: &Range<usize>, scores: &[Score]) -> Range<usize> {
    let can_join = |at: &usize| !outline.is_heading(*at) && !outline.is_row(*at) && scores[*at] != Score::Elsewhere;
    let before = (0..core.start).rev().take(MAX_REACH).take_while(|at| can_join(at) && !outline.is_heading(core.start));
    let after = (core.end..scores.len()).take(MAX_REACH).take_while(can_join);
    before.last().unwrap_or(core.start)..after.last().map_or(core.end, |last| last + 1)
}

/// Widens `core` to the stretch that is likeliest to hold the answer, for its length.
fn grow(outline: &Outline<'_>, core: Range<usize>, scores: &[Score], room: usize) -> Range<usize> {
    let lowest = scores.iter().filter_map(|score| score.read()).fold(f32::MAX, f32::min);
    let odds = |units: Range<usize>| {
        units.map(|at| ((scores[at].read().unwrap_or(lowest - SPREAD) - lowest) / SPREAD).exp()).sum::<f32>()
    };
    let reach = reach(outline, &core, scores);
    let stretches = (reach.start..=core.start).flat_map(|start| (core.end..=reach.end).map(move |end| start..end));
    let fitting: Vec<_> =
        stretches.map(|units| with_lists(outline, units)).filter(|units| outline.span(units).len() <= room).collect();
    let all = fitting.iter().fold(core.clone(), |all, units| all.start.min(units.start)..all.end.max(units.end));
    let total = odds(all);
    let worth = |units: &Range<usize>| {
        let opens = outline.opens_section(units.start);
        let excess = outline.span(units).len().saturating_sub(SHORT_ENOUGH) as f32;
        odds(units.clone()) / total + if opens { OPENING_WORTH } else { 0.0 } - excess * CHARACTER_COST
    };
    fitting.into_iter().max_by(|a, b| worth(a).total_cmp(&worth(b))).unwrap_or(core)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The excerpt when the unit that has `words` scores best.
    fn around(text: &str, words: &str, room: usize) -> Excerpt {
        let outline = Outline::new(text);
        let scores: Vec<_> = (0..outline.units.len())
            .map(|at| if outline.display(at).contains(words) { 5.0 } else { 0.0 })
            .map(Score::Read)
            .collect();
        Excerpt::answering(&outline, &scores, room, true).unwrap().1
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
        for steps in [
            "Step 1: Fill it in.\nStep 2: Sign it.\nStep 3: Pay.",
            "1. Fill it in.\nUse ink.\n2. Sign it.\nNote: twice.\n3. Pay.",
        ] {
            assert_eq!(around(&format!("{}\n\nParking is free.", steps.replace('\n', "\n\n")), "Sign", 10).text, steps);
        }
        let headings = "## Step 1\n\nFill it in.\n\n## Step 2\n\nSign it.\n\n## Parking\n\nIt is free.";
        assert_eq!(around(headings, "Sign", 10).text, "Step 1\nFill it in.\nStep 2\nSign it.");
    }

    #[test]
    fn sentences_grow_to_the_budget_within_their_section() {
        let text = "# A\n\nOne is here. Two is here. Three is here.\n\n# B\n\nFour is here.";
        assert_eq!(around(text, "Two", 30).text, "One is here. Two is here.");
        assert_eq!(around(text, "Three", 30).text, "Two is here. Three is here.");
        assert_eq!(around(text, "Two", 500).text, "One is here. Two is here. Three is here.");
    }

    #[test]
    fn a_written_answer_is_traced_to_the_sentence_with_its_facts() {
        let outline = Outline::new("Bring your summons. Jurors get $43 a day. Parking is nearby.");
        assert_eq!(Excerpt::supporting(&outline, "Se pagan 43 dólares.").quote.verbatim, "Jurors get $43 a day.");
    }
}
