//! Finds a grid's headers and its groups of rows.
//!
//! Each group becomes a table of its own with the group's name in its caption, because a chunk that continues a table
//! repeats only its caption and header.

use std::mem;

use super::Budget;
use super::spans::Slot;
use crate::linked::Linked;
use crate::table;

/// A cell across all columns that is longer than this, in bytes, is a note and not the name of a group.
const MAX_GROUP_NAME: usize = 100;

pub(super) fn write(grid: &[Vec<Slot>], caption: Linked, budget: &mut Budget) -> Option<Vec<Linked>> {
    let width = grid.iter().map(Vec::len).max().unwrap_or(0);
    let mut tables = Tables { caption, ..Tables::default() };
    // The previous row, if it belongs to the header.
    let mut above: Option<&[Slot]> = None;
    for (index, row) in grid.iter().enumerate() {
        let is_marked = row.iter().all(|slot| slot.is_header() || slot.text().is_empty());
        let is_first = tables.header.is_empty();
        let is_header =
            if is_first { is_marked || !(has_amount(row) || is_entry(row)) } else { is_marked && !has_amount(row) };
        if is_banner(row, width) || (!is_first && is_marked && is_lone_label(row, width)) {
            tables.flush(budget)?;
            tables.add_banner(&row[0], index + 1 == grid.len());
            above = None;
        } else if let Some(upper) = above.filter(|upper| is_marked && (has_span(upper) || !has_amount(row))) {
            tables.extend_header(row, upper);
            above = Some(row);
        } else if is_header {
            tables.replace_header(texts(row), budget)?;
            above = (is_marked || has_span(row)).then_some(row);
        } else {
            tables.header.resize(width, Linked::default());
            tables.rows.push(texts(row));
            above = None;
        }
    }
    tables.replace_header(Vec::new(), budget)?;
    tables.end_group();
    tables.blocks.extend((!tables.wrote_any).then_some(tables.caption));
    Some(tables.blocks)
}

fn texts(row: &[Slot]) -> Vec<Linked> {
    row.iter().map(|slot| slot.text().clone()).collect()
}

fn is_entry(row: &[Slot]) -> bool {
    table::is_entry(row.iter().map(Slot::text))
}

fn has_span(row: &[Slot]) -> bool {
    row.array_windows().any(|[left, right]| left.shares_cell(right))
}

/// A row with a number other than a year is data. As a header it would be repeated above other rows' amounts.
fn has_amount(row: &[Slot]) -> bool {
    let is_year = |digits: &str| digits.len() == 4 && (digits.starts_with("19") || digits.starts_with("20"));
    row.iter().map(Slot::text).any(|text| {
        let mut numbers = text.split(|c: char| !c.is_ascii_digit()).filter(|digits| !digits.is_empty());
        numbers.any(|digits| !is_year(digits) || text.contains(['$', '£', '€']))
    })
}

/// Whether one cell fills the whole row.
fn is_banner(row: &[Slot], width: usize) -> bool {
    width > 1 && row.len() == width && row[0].shares_cell(&row[width - 1])
}

fn is_lone_label(row: &[Slot], width: usize) -> bool {
    width > 1 && row.iter().skip(1).all(|slot| slot.text().is_empty() || slot.shares_cell(&row[0]))
}

#[derive(Default)]
struct Tables {
    blocks: Vec<Linked>,
    caption: Linked,
    /// The name of the current group of rows.
    group: Linked,
    header: Vec<Linked>,
    /// The rows that are not yet written.
    rows: Vec<Vec<Linked>>,
    wrote_group: bool,
    wrote_header: bool,
    wrote_any: bool,
}

impl Tables {
    /// Joins a lower row of a header to the labels above it: "Fee" and "Online" make "Fee Online".
    fn extend_header(&mut self, row: &[Slot], above: &[Slot]) {
        self.header.resize(self.header.len().max(row.len()), Linked::default());
        for (column, (label, slot)) in self.header.iter_mut().zip(row).enumerate() {
            if !above.get(column).is_some_and(|above| above.shares_cell(slot)) {
                label.append(&slot.text().after(" "));
            }
        }
    }

    fn replace_header(&mut self, header: Vec<Linked>, budget: &mut Budget) -> Option<()> {
        if !self.rows.is_empty() || !(self.wrote_header || self.header.is_empty()) {
            self.write(budget)?;
        }
        (self.header, self.wrote_header) = (header, false);
        Some(())
    }

    fn add_banner(&mut self, banner: &Slot, is_last: bool) {
        let text = banner.text().clone();
        let is_name = text.len() <= MAX_GROUP_NAME && (banner.is_header() || !text.ends_with('.'));
        if is_last || !is_name {
            self.blocks.push(text);
        } else if !self.wrote_any && self.caption.is_empty() && !self.group.is_empty() {
            // Two names with no rows between them are the table's and its first group's.
            self.caption = mem::replace(&mut self.group, text);
        } else {
            self.end_group();
            self.group = text;
        }
    }

    /// Writes the name of a group that turned out to have no rows.
    fn end_group(&mut self) {
        let group = mem::take(&mut self.group);
        if !mem::take(&mut self.wrote_group) {
            self.blocks.push(group);
        }
    }

    fn flush(&mut self, budget: &mut Budget) -> Option<()> {
        if self.rows.is_empty() { Some(()) } else { self.write(budget) }
    }

    fn write(&mut self, budget: &mut Budget) -> Option<()> {
        let caption = joined(&self.caption, &self.group);
        budget.spend(caption.size() + self.header.iter().map(Budget::cost).sum::<usize>())?;
        self.rows.insert(0, self.header.clone());
        self.blocks.extend([caption, table::to_markdown(&mem::take(&mut self.rows))]);
        (self.wrote_group, self.wrote_header, self.wrote_any) = (true, true, true);
        Some(())
    }
}

fn joined(outer: &Linked, inner: &Linked) -> Linked {
    Linked::join([outer, inner].into_iter().filter(|name| !name.is_empty()).cloned(), ": ")
}
