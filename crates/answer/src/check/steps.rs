//! An answer that retells a procedure must have all its steps, in order.

use std::ops::Range;

use citewell_extract::Outline;

use crate::lists::{list_at, number};

/// A numbered list of a passage: the units of each step.
pub struct Procedure(Vec<Range<usize>>);

/// The units of one passage that a sentence of the model's comes from.
pub struct Retold {
    pub units: Vec<usize>,
    /// Whether the model gives the sentence as a numbered step.
    pub is_step: bool,
}

/// The units of each numbered list in a text.
pub fn numbered_lists(outline: &Outline<'_>) -> Vec<Range<usize>> {
    let numbered = (0..outline.units.len()).filter(|&at| number(outline, at).is_some());
    let mut lists: Vec<_> = numbered.filter_map(|at| list_at(outline, at)).map(|list| list.units).collect();
    lists.dedup();
    lists
}

pub fn procedures(outline: &Outline<'_>) -> Vec<Procedure> {
    let procedure = |units: Range<usize>| {
        let starts = units.clone().filter(|&at| number(outline, at).is_some());
        let edges: Vec<usize> = starts.chain([units.end]).collect();
        let steps = edges.windows(2).map(|edges| edges[0]..edges[1]);
        // A heading with nothing under it is no clause's origin.
        Procedure(steps.filter(|step| step.len() > 1 || !outline.is_heading(step.start)).collect())
    };
    numbered_lists(outline).into_iter().map(procedure).collect()
}

impl Procedure {
    fn step_of(&self, unit: usize) -> Option<usize> {
        self.0.iter().position(|step| step.contains(&unit))
    }

    /// One step may be all that was asked about. More than one, or a numbered one, passes for the procedure.
    pub fn is_kept_by(&self, answer: &[Retold]) -> bool {
        let is_told = |step: &&Range<usize>| answer.iter().flat_map(|said| &said.units).any(|unit| step.contains(unit));
        let told = self.0.iter().filter(is_told).count();
        let numbered = answer.iter().filter(|said| said.is_step);
        let order: Vec<usize> =
            numbered.filter_map(|said| said.units.iter().find_map(|&unit| self.step_of(unit))).collect();
        let is_retold = told > 1 || !order.is_empty();
        !is_retold || (told == self.0.len() && order.is_sorted())
    }
}

/// Whether the model's own numbers start at 1 and skip none.
pub fn are_consecutive(mut numbers: impl Iterator<Item = u32>) -> bool {
    let mut last = 0;
    numbers.all(|number| {
        let follows = number == 1 || number == last + 1;
        last = number;
        follows
    })
}
