//! Tables of data, written so that each amount stands in one row with its labels and under its own header.

mod groups;
mod spans;

use std::iter;

use super::dom::Node;
use crate::linked::Linked;

/// A table without headers is layout if it has only a few rows and one cell holds this many blocks or lines.
const COLUMN_OF_TEXT: usize = 12;
const FEW_ROWS: usize = 4;

/// How many more bytes the spans and repeated headers of a page may add to it.
#[derive(Clone, Copy)]
pub(super) struct Budget(usize);

impl Budget {
    pub const FULL: Self = Self(16 << 20);

    fn spend(&mut self, bytes: usize) -> Option<()> {
        self.0 = self.0.checked_sub(bytes)?;
        Some(())
    }

    /// What a cell costs: its text, its links and its borders.
    fn cost(text: &Linked) -> usize {
        text.size() + 8
    }
}

pub(super) fn is_table(node: Node) -> bool {
    node.tag() == "table" || matches!(node.attribute("role"), Some("table" | "grid"))
}

pub(super) fn is_cell(node: Node) -> bool {
    node.tag() == "td" || is_header_cell(node) || matches!(node.attribute("role"), Some("cell" | "gridcell"))
}

fn is_header_cell(node: Node) -> bool {
    node.tag() == "th" || matches!(node.attribute("role"), Some("columnheader" | "rowheader"))
}

/// Whether a table relates its cells, rather than arranging the page.
pub(super) fn holds_data(table: Node) -> bool {
    if table.tag() != "table" && !is_all_cells(table) {
        return false;
    }
    let wide_rows = rows(table).filter(|&row| cells(row).nth(1).is_some()).count();
    let mut inside = table.subtree().skip(1);
    if rows(table).flat_map(cells).any(is_header_cell) {
        return wide_rows > 0 && !inside.any(|node| node.tag() == "table" && rows(node).nth(2).is_some());
    }
    let blocks = |cell: Node| cell.subtree().filter(|node| matches!(node.tag(), "p" | "br" | "li" | "div")).count();
    wide_rows > 1
        && !matches!(table.attribute("role"), Some("presentation" | "none"))
        && !inside.any(|node| matches!(node.tag(), "table" | "h1" | "h2" | "pre"))
        && (wide_rows > FEW_ROWS || rows(table).flat_map(cells).all(|cell| blocks(cell) < COLUMN_OF_TEXT))
}

/// Whether all the text of an element with a table's role is in its cells. A parser sees to that only for a `<table>`.
fn is_all_cells(table: Node) -> bool {
    let words = |node: Node| node.texts().filter(|text| !text.trim().is_empty()).count();
    rows(table).flat_map(cells).map(words).sum::<usize>() == words(table)
}

/// The blocks of Markdown for a table, some of them empty, or `None` if it is too wide or over `budget`.
pub(super) fn to_blocks(
    table: Node,
    budget: &mut Budget,
    mut text_of: impl FnMut(Node) -> Linked,
) -> Option<Vec<Linked>> {
    let captions = table.children().filter(|child| child.tag() == "caption").map(&mut text_of);
    let caption = Linked::join(captions.filter(|caption| !caption.is_empty()), " ");
    let grid = spans::expand(table, budget, text_of)?;
    groups::write(&grid, caption, budget)
}

/// The table's own rows, with the footer's last.
fn rows(table: Node) -> impl Iterator<Item = Node> {
    let sections = |footer| table.children().filter(move |section| (section.tag() == "tfoot") == footer);
    let is_row = |node: &Node| node.tag() == "tr" || node.attribute("role") == Some("row");
    // Rows that only have the role need no section around them.
    let rows_of = move |section| iter::once(section).chain(Node::children(section)).filter(is_row);
    sections(false).chain(sections(true)).flat_map(rows_of)
}

fn cells(row: Node) -> impl Iterator<Item = Node> {
    row.children().filter(|&cell| is_cell(cell))
}
