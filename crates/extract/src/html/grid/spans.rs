//! Expands `rowspan` and `colspan` into a plain grid.

use std::rc::Rc;

use super::{Budget, cells, is_header_cell, rows};
use crate::html::dom::Node;
use crate::linked::Linked;

/// A span is clamped to this, and a table with a cell that starts beyond it is read as plain text.
const MAX_COLUMNS: usize = 256;

struct Cell {
    text: Linked,
    is_header: bool,
}

/// One place in the grid. The slots that a span covers share their cell.
#[derive(Clone, Default)]
pub(super) struct Slot(Option<Rc<Cell>>);

impl Slot {
    pub fn text(&self) -> &Linked {
        static NONE: Linked = Linked { text: String::new(), links: Vec::new() };
        self.0.as_ref().map_or(&NONE, |cell| &cell.text)
    }

    pub fn is_header(&self) -> bool {
        self.0.as_ref().is_some_and(|cell| cell.is_header)
    }

    pub fn shares_cell(&self, other: &Self) -> bool {
        matches!((&self.0, &other.0), (Some(a), Some(b)) if Rc::ptr_eq(a, b))
    }
}

pub(super) fn expand(
    table: Node,
    budget: &mut Budget,
    mut text_of: impl FnMut(Node) -> Linked,
) -> Option<Vec<Vec<Slot>>> {
    let mut grid = Vec::new();
    // For each column, what covers it and for how many rows, this one included.
    let mut cover: Vec<(Slot, usize)> = Vec::new();
    let mut last_section = None;
    for row in rows(table) {
        let section = row.parent()?;
        if last_section.replace(section.id) != Some(section.id) {
            cover.clear();
        }
        let (mut column, mut written) = (0, 0);
        for (node, text) in cells(row).zip(texts(row, &mut text_of)) {
            column += cover.iter().skip(column).take_while(|(_, height)| *height > 0).count();
            if column >= MAX_COLUMNS {
                return None;
            }
            let is_header = is_header_cell(node) || section.tag() == "thead" || is_bold(node);
            let slot = Slot(Some(Rc::new(Cell { text, is_header })));
            let height = span(node, "rowspan").map_or(1, |rows| if rows == 0 { usize::MAX } else { rows });
            let end = column + span(node, "colspan").unwrap_or(1).clamp(1, MAX_COLUMNS);
            written += Budget::cost(slot.text());
            cover.resize(cover.len().max(end), Default::default());
            cover[column..end].fill((slot, height));
            column = end;
        }
        let slots: Vec<Slot> = cover.iter().map(|(slot, _)| slot.clone()).collect();
        budget.spend(slots.iter().map(|slot| Budget::cost(slot.text())).sum::<usize>().saturating_sub(written))?;
        grid.push(slots);
        for (slot, height) in &mut cover {
            *height = height.saturating_sub(1);
            slot.0.take_if(|_| *height == 0);
        }
        cover.truncate(cover.iter().rposition(|(_, height)| *height > 0).map_or(0, |last| last + 1));
    }
    drop_blanks(&mut grid);
    Some(grid)
}

/// The text of each cell. A column of icons is dropped as blank, so their links go to the nearest cell with words.
fn texts(row: Node, text_of: impl FnMut(Node) -> Linked) -> Vec<Linked> {
    let mut texts: Vec<Linked> = cells(row).map(text_of).collect();
    let Some(mut nearest) = texts.iter().position(|text| !text.is_empty()) else { return texts };
    for at in 0..texts.len() {
        if texts[at].is_empty() {
            let icons = std::mem::take(&mut texts[at]);
            texts[nearest].append(&icons);
        } else {
            nearest = at;
        }
    }
    texts
}

fn span(cell: Node, attribute: &str) -> Option<usize> {
    let digits = cell.attribute(attribute)?.trim_start().split(|c: char| !c.is_ascii_digit()).next()?;
    (!digits.is_empty()).then(|| digits.parse().unwrap_or(usize::MAX))
}

/// Editors make header cells by setting all their text in bold.
fn is_bold(cell: Node) -> bool {
    cell.walk(|node| !matches!(node.tag(), "b" | "strong")).filter_map(Node::as_text).all(|text| text.trim().is_empty())
}

/// Removes the rows and columns that only make space, and columns that only an overlong span reaches.
fn drop_blanks(grid: &mut Vec<Vec<Slot>>) {
    grid.retain(|row| row.iter().any(|slot| !slot.text().is_empty()));
    let mut used = [false; 2 * MAX_COLUMNS];
    for row in grid.iter() {
        for (column, slot) in row.iter().enumerate() {
            used[column] |= !slot.text().is_empty() && (column == 0 || !slot.shares_cell(&row[column - 1]));
        }
    }
    for row in grid {
        let mut used = used.iter();
        row.retain(|_| used.next() == Some(&true));
    }
}
