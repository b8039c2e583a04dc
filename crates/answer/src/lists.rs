//! Where a list or a procedure starts and ends.

use std::ops::Range;
use std::sync::LazyLock;

use citewell_extract::{Outline, UnitKind};
use regex::Regex;

static STEP: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?i)^(?:(?:step|paso) +([0-9]{1,3})\b|([0-9]{1,2})[.)] )").expect("a valid pattern"));

/// How many units of notes may stand between two steps.
const MAX_ASIDE: usize = 6;

/// A run of units that belong together.
pub(crate) struct List {
    /// With the line that introduces it, if there is one.
    pub units: Range<usize>,
    /// The place of its first item or step.
    pub first: usize,
    pub is_numbered: bool,
}

/// The number of a list's item, or of a line or heading such as "Step 2".
pub(crate) fn number(outline: &Outline<'_>, at: usize) -> Option<u32> {
    match outline.units.get(at)?.kind {
        UnitKind::Item { number } => number,
        UnitKind::Sentence | UnitKind::Heading { .. } => {
            STEP.captures(outline.words(at))?.iter().skip(1).flatten().next()?.as_str().parse().ok()
        }
        UnitKind::Row { .. } | UnitKind::Code => None,
    }
}

/// The list that a unit is in or introduces.
pub(crate) fn list_at(outline: &Outline<'_>, at: usize) -> Option<List> {
    let introduces = outline.source(at).ends_with(':') || number(outline, at + 1) == Some(1);
    let announced =
        || introduces.then(|| items_around(outline, at + 1).or_else(|| sections_around(outline, at + 1)))?;
    sections_around(outline, at).or_else(|| items_around(outline, at)).or_else(announced)
}

/// A procedure whose steps are headings. Numbered questions are no procedure.
fn sections_around(outline: &Outline<'_>, at: usize) -> Option<List> {
    let count = outline.units.len();
    let is_step = |at: usize| number(outline, at).is_some() && !outline.words(at).ends_with('?');
    let step = (0..count.min(at + 1)).rev().find(|&at| outline.is_heading(at)).filter(|&at| is_step(at))?;
    let UnitKind::Heading { level } = outline.units[step].kind else { return None };
    let is_peer = |at: &usize| matches!(outline.units[*at].kind, UnitKind::Heading { level: other } if other <= level);
    let first = (0..=step).rev().filter(is_peer).take_while(|&at| is_step(at)).last()?;
    let end = (step..count).filter(is_peer).find(|&at| !is_step(at)).unwrap_or(count);
    Some(List { units: first..end, first: first + 1, is_numbered: true })
}

/// Notes between items do not end a list while the numbers go on.
fn items_around(outline: &Outline<'_>, at: usize) -> Option<List> {
    let own_number = |at: usize| number(outline, at).filter(|_| !outline.is_heading(at));
    let is_item = |at: &usize| outline.is_item(*at) || own_number(*at).is_some();
    let run = |at: usize| Some((0..=at).rev().take_while(is_item).last()?..(at..).take_while(is_item).last()? + 1);
    let mut items = run(at)?;
    loop {
        let lowest = items.clone().find_map(own_number);
        let highest = items.clone().rev().find_map(own_number);
        let before = (0..items.start).rev().take(MAX_ASIDE + 1).find(|&at| own_number(at).is_some());
        let before = before.filter(|&at| own_number(at).map(|number| number + 1) == lowest);
        let after = (items.end..).take(MAX_ASIDE + 1).find(|&at| own_number(at).is_some());
        let after = after.filter(|&at| own_number(at) == highest.map(|number| number + 1));
        let Some(more) = before.or(after).and_then(run) else { break };
        items = items.start.min(more.start)..items.end.max(more.end);
    }
    let has_lead_in = items.start > 0 && outline.units[items.start - 1].kind == UnitKind::Sentence;
    Some(List {
        first: items.start,
        is_numbered: items.clone().any(|at| own_number(at).is_some()),
        units: items.start - usize::from(has_lead_in)..items.end,
    })
}
