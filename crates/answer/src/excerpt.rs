//! Choosing the part of a passage that answers: a table's rows, a whole procedure, or a few sentences.

use std::ops::Range;

use citewell_extract::{Outline, UnitKind};
use citewell_search::terms;

use crate::citation::Quote;
use crate::display::{display, is_title, runs};
use crate::facts;
use crate::lists::list_at;

/// A unit is worth quoting if its chance of answering exceeds this much for each of its bytes. On the held-out sites, less
/// made answers longer and no more often right, and twice as much lost two in a hundred.
const COST_OF_A_BYTE: f32 = 0.001;
/// From this chance on, a unit is taken to be part of the answer.
const LIKELY: f32 = 0.5;
/// The most bytes of prose that are quoted from one place.
const MAX_PROSE: usize = 1000;
/// A list of up to this many bytes always comes whole, since its items may be conditions that all apply.
const SHORT_LIST: usize = 600;
/// Steps are never left out, short of a length that nobody would read in a chat.
const MAX_PROCEDURE: usize = 3500;
/// A row with this share of the best row's chance may be what was meant.
const RIVAL: f32 = 0.5;
const MAX_ROWS: usize = 4;
/// A table of up to this many rows comes whole if no few of them stand out: the visitor then sees what it lacks.
const SHORT_TABLE: usize = 10;

/// What is known of a unit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Chance {
    /// The probability that it is part of the answer.
    Read(f32),
    /// It is in a neighbouring passage, and is quoted only to complete a list or a sentence.
    Unread,
}

impl Chance {
    fn value(self) -> f32 {
        match self {
            Self::Read(chance) => chance,
            Self::Unread => 0.0,
        }
    }
}

/// Words of one passage, as an answer gives them and as its citation does.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Excerpt {
    pub text: String,
    pub quote: Quote,
    /// The place of the first unit that it shows.
    pub first: usize,
    /// The places of all that it shows.
    pub shown: Vec<usize>,
}

impl Excerpt {
    /// The units around the likeliest one. `None` if no unit could be an answer.
    pub fn answering(outline: &Outline<'_>, chances: &[Chance]) -> Option<Self> {
        let eligible = (0..chances.len()).filter(|&at| chances[at] != Chance::Unread && !is_title(outline, at));
        let best = eligible.rev().max_by(|a, b| chances[*a].value().total_cmp(&chances[*b].value()))?;
        if outline.is_row(best) {
            return Some(Self::of_rows(outline, chances, best));
        }
        let units = worthwhile_around(outline, chances, best);
        let units = with_lists(outline, chances, best, units);
        Some(Self::of(outline, &with_whole_sentences(outline, units)))
    }

    fn of_rows(outline: &Outline<'_>, chances: &[Chance], best: usize) -> Self {
        let table: Vec<usize> =
            (0..chances.len()).filter(|&at| outline.units[at].kind == outline.units[best].kind).collect();
        let chance = |at: usize| chances[at].value();
        // A row that is shown beside the right one puts a second amount before the visitor, so it must be a close rival.
        let mut rows: Vec<usize> = table.iter().copied().filter(|&at| chance(at) >= RIVAL * chance(best)).collect();
        if (chance(best) < LIKELY || rows.len() > MAX_ROWS) && table.len() <= SHORT_TABLE {
            rows = table;
        } else {
            rows.sort_by(|a, b| chance(*b).total_cmp(&chance(*a)));
            rows.truncate(MAX_ROWS);
        }
        let text = rows.iter().map(|&at| display(outline, at)).collect::<Vec<_>>().join("\n");
        let all = rows.iter().fold(best..best + 1, |all, &at| union(&all, &(at..at + 1)));
        let quote = Quote { ends: Self::of(outline, &(best..best + 1)).quote.ends, ..Self::of(outline, &all).quote };
        Self { text, quote, first: best, shown: rows }
    }

    /// The units that a model's sentences rest on: those with their facts, or else with most of their words.
    pub fn supporting(outline: &Outline<'_>, sentences: &str) -> Self {
        let said = terms(sentences);
        let texts: Vec<_> = (0..outline.units.len()).map(|at| display(outline, at)).collect();
        let shared = |at: &usize| terms(&texts[*at]).iter().filter(|term| said.contains(term)).count();
        let closest = |units: &mut dyn DoubleEndedIterator<Item = usize>| units.rev().max_by_key(shared);
        let stating = |claim| closest(&mut (0..texts.len()).filter(|&at| facts::supported(&texts[at]).contains(claim)));
        let mut chosen: Vec<usize> = facts::claimed(sentences).iter().filter_map(stating).collect();
        if chosen.is_empty() {
            chosen.extend(closest(&mut (0..texts.len()).filter(|&at| !outline.is_heading(at))));
        }
        chosen.sort_unstable();
        Self::of(outline, &(chosen.first().map_or(0, |first| *first)..chosen.last().map_or(1, |last| last + 1)))
    }

    fn of(outline: &Outline<'_>, units: &Range<usize>) -> Self {
        let mut text = display(outline, units.start);
        for at in units.start + 1..units.end {
            let gap = &outline.text[outline.units[at - 1].range.end..outline.units[at].range.start];
            text.push_str(if gap.contains('\n') && !is_cut_after(outline, at - 1) { "\n" } else { " " });
            text.push_str(&display(outline, at));
        }
        // A heading's marks are not the page's words.
        let first_words = units.clone().find(|&at| !outline.is_heading(at)).unwrap_or(units.start);
        let verbatim = outline.span(&(first_words..units.end)).trim_start_matches(['#', ' ']).to_owned();
        let first_run = runs(outline, first_words).into_iter().next().unwrap_or_default();
        let last_run = runs(outline, units.end - 1).pop().unwrap_or_default();
        Self {
            text,
            quote: Quote { verbatim, ends: (first_run, last_run) },
            first: units.start,
            shown: units.clone().collect(),
        }
    }
}

fn union(a: &Range<usize>, b: &Range<usize>) -> Range<usize> {
    a.start.min(b.start)..a.end.max(b.end)
}

/// The stretch of the best unit's section that has the most chance of answering, less the cost of its length.
fn worthwhile_around(outline: &Outline<'_>, chances: &[Chance], best: usize) -> Range<usize> {
    let can_join = |at: &usize| chances[*at] != Chance::Unread && !is_title(outline, *at);
    let worth = |units: &Range<usize>| {
        let chance: f32 = units.clone().map(|at| chances[at].value()).sum();
        chance - COST_OF_A_BYTE * outline.span(units).len() as f32
    };
    let mut chosen = best..best + 1;
    for start in (0..=best).rev().take_while(can_join) {
        for last in (best..chances.len()).take_while(can_join) {
            let units = start..last + 1;
            if outline.span(&units).len() <= MAX_PROSE && worth(&units) > worth(&chosen) {
                chosen = units;
            }
        }
    }
    chosen
}

/// Widens the units to the whole of a short list that they cut or introduce, and of a long one that is itself the answer.
fn with_lists(outline: &Outline<'_>, chances: &[Chance], best: usize, units: Range<usize>) -> Range<usize> {
    let mut widened = units.clone();
    for list in [best, units.start, units.end - 1].into_iter().filter_map(|at| list_at(outline, at)) {
        let likely = list.units.clone().filter(|&at| chances[at].value() >= LIKELY).count();
        let is_the_answer = (list.units.start..=list.first).contains(&best) || (list.is_numbered && likely > 2);
        let limit = match (is_the_answer, list.is_numbered) {
            (true, true) => MAX_PROCEDURE,
            (true, false) => MAX_PROSE,
            (false, _) => SHORT_LIST,
        };
        if outline.span(&list.units).len() <= limit {
            widened = union(&widened, &list.units);
        }
    }
    widened
}

/// Whether a sentence goes on in the next unit, as it does across the foot of a page.
fn is_cut_after(outline: &Outline<'_>, at: usize) -> bool {
    let goes_on = outline.units.get(at + 1).is_some_and(|next| next.kind == UnitKind::Sentence)
        && outline.source(at + 1).split(' ').next().is_some_and(|word| word.chars().all(char::is_lowercase));
    goes_on && !outline.is_heading(at) && outline.source(at).ends_with(|c: char| c.is_alphanumeric() || c == ',')
}

/// Widens the units so that they neither start nor end in mid-sentence, nor end by announcing what they leave out.
fn with_whole_sentences(outline: &Outline<'_>, mut units: Range<usize>) -> Range<usize> {
    let has_room = |units: &Range<usize>| outline.span(units).len() < MAX_PROSE;
    while units.start > 0 && is_cut_after(outline, units.start - 1) && has_room(&units) {
        units.start -= 1;
    }
    while units.end < outline.units.len() && !is_title(outline, units.end) && has_room(&units) {
        let last = units.end - 1;
        if !is_cut_after(outline, last) && !outline.source(last).ends_with(':') {
            break;
        }
        units.end += 1;
    }
    units
}
