//! Tables of data: spans expanded, so that each amount stands in one row with its labels and under its own header.

use std::rc::Rc;

use super::dom::Node;
use crate::table;

/// Spans are clamped to this, and a table that is wider all the same is read as plain text.
const MAX_COLUMNS: usize = 256;
/// How many bytes the spans and repeated headers of one page may add.
pub(super) const EXPANSION_BUDGET: usize = 16 << 20;
/// What a repeated cell costs besides its text.
const CELL_COST: usize = 8;
/// A cell across all columns that is longer than this, in bytes, is a note and not the name of a group of rows.
const MAX_GROUP_NAME: usize = 100;

struct Cell {
    text: String,
    is_header: bool,
}

/// One slot for each column. The slots that a span covers share their cell.
type Row = Vec<Option<Rc<Cell>>>;

fn rows(table: Node) -> impl Iterator<Item = Node> {
    let sections = |footer| table.children().filter(move |section| (section.tag() == "tfoot") == footer);
    sections(false).chain(sections(true)).flat_map(Node::children).filter(|row| row.tag() == "tr")
}

fn cells(row: Node) -> impl Iterator<Item = Node> {
    row.children().filter(|cell| matches!(cell.tag(), "td" | "th"))
}

/// Whether a table relates its cells, rather than arranging the page.
pub(super) fn holds_data(table: Node) -> bool {
    let (mut wide_rows, mut has_header) = (0, false);
    for row in rows(table) {
        wide_rows += usize::from(cells(row).nth(1).is_some());
        has_header |= cells(row).any(|cell| cell.tag() == "th");
    }
    let is_page_structure = |node: Node| match node.tag() {
        "table" => !has_header || rows(node).nth(2).is_some(),
        "h1" | "h2" | "pre" => !has_header,
        _ => false,
    };
    let blocks = |cell: Node| cell.subtree().filter(|node| matches!(node.tag(), "p" | "br" | "li" | "div")).count();
    wide_rows >= if has_header { 1 } else { 2 }
        && !table.subtree().skip(1).any(is_page_structure)
        && (has_header || !matches!(table.attribute("role"), Some("presentation" | "none")))
        && (has_header || wide_rows > 4 || rows(table).flat_map(cells).all(|cell| blocks(cell) < 12))
}

/// The blocks of Markdown for a table, or `None` if it is too wide or would grow by more than `budget`.
///
/// Each group of rows becomes a table of its own with the group's name in its caption, since a chunk that continues
/// a table repeats the caption.
pub(super) fn to_blocks(
    table: Node,
    budget: &mut usize,
    mut text_of: impl FnMut(Node) -> String,
) -> Option<Vec<String>> {
    let caption = table.children().find(|child| child.tag() == "caption").map(&mut text_of).unwrap_or_default();
    let mut grid = expand(table, budget, text_of)?;
    drop_blanks(&mut grid);
    let width = grid.iter().map(Vec::len).max().unwrap_or(0);

    let mut blocks = Blocks { caption, ..Blocks::default() };
    let mut in_header = false;
    for (index, row) in grid.iter().enumerate() {
        let is_header = row.iter().flatten().all(|cell| cell.is_header || cell.text.is_empty());
        if let Some(banner) = banner(row, width) {
            blocks.flush(budget)?;
            blocks.add_banner(banner, index + 1 == grid.len());
            in_header = false;
        } else if is_header && in_header && has_span(&grid[index - 1]) {
            blocks.extend_header(row, &grid[index - 1]);
        } else if blocks.header.is_empty() && (is_header || !has_amount(row)) {
            blocks.header = texts(row);
            in_header = is_header;
        } else {
            blocks.rows.push(texts(row));
            blocks.header.resize(width, String::new());
            in_header = false;
        }
    }
    blocks.finish(budget)
}

fn expand(table: Node, budget: &mut usize, mut text_of: impl FnMut(Node) -> String) -> Option<Vec<Row>> {
    let mut grid = Vec::new();
    // For each column, the cell that covers it and for how many more rows.
    let mut cover: Vec<Option<(Rc<Cell>, usize)>> = Vec::new();
    let mut last_section = None;
    for row in rows(table) {
        let section = row.parent()?;
        if last_section.replace(section.id) != Some(section.id) {
            cover.clear();
        }
        let (mut column, mut written) = (0, 0);
        for node in cells(row) {
            while cover.get(column).is_some_and(Option::is_some) {
                column += 1;
            }
            let is_header = node.tag() == "th" || section.tag() == "thead" || (grid.len() < 2 && is_bold(node));
            let cell = Rc::new(Cell { text: text_of(node), is_header });
            let height = span(node, "rowspan").map_or(1, |rows| if rows == 0 { usize::MAX } else { rows });
            let end = column + span(node, "colspan").unwrap_or(1).clamp(1, MAX_COLUMNS);
            if column >= MAX_COLUMNS {
                return None;
            }
            written += cell.text.len() + CELL_COST;
            cover.resize(cover.len().max(end), None);
            cover[column..end].fill(Some((cell, height)));
            column = end;
        }
        let slots: Row = cover.iter().map(|slot| slot.as_ref().map(|(cell, _)| Rc::clone(cell))).collect();
        let expanded: usize = slots.iter().map(|slot| text(slot).len() + CELL_COST).sum();
        *budget = budget.checked_sub(expanded.saturating_sub(written))?;
        grid.push(slots);
        for slot in &mut cover {
            *slot = slot.take().filter(|(_, height)| *height > 1).map(|(cell, height)| (cell, height - 1));
        }
        cover.truncate(cover.iter().rposition(Option::is_some).map_or(0, |last| last + 1));
    }
    Some(grid)
}

fn span(cell: Node, attribute: &str) -> Option<usize> {
    cell.attribute(attribute)?.trim_start().split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}

/// Editors make header cells by setting all their text in bold.
fn is_bold(cell: Node) -> bool {
    cell.walk(|node| !matches!(node.tag(), "b" | "strong")).filter_map(Node::as_text).all(|text| text.trim().is_empty())
}

/// Removes the rows and columns that only make space, and columns that only an overlong span reaches.
fn drop_blanks(grid: &mut Vec<Row>) {
    grid.retain(|row| row.iter().any(|slot| !text(slot).is_empty()));
    let mut used = [false; 2 * MAX_COLUMNS];
    for row in grid.iter() {
        for (column, slot) in row.iter().enumerate() {
            used[column] |= !text(slot).is_empty() && (column == 0 || !same(slot, &row[column - 1]));
        }
    }
    for row in grid {
        let mut used = used.iter();
        row.retain(|_| used.next() == Some(&true));
    }
}

fn text(slot: &Option<Rc<Cell>>) -> &str {
    slot.as_ref().map_or("", |cell| &cell.text)
}

fn texts(row: &Row) -> Vec<String> {
    row.iter().map(|slot| text(slot).to_owned()).collect()
}

fn same(a: &Option<Rc<Cell>>, b: &Option<Rc<Cell>>) -> bool {
    matches!((a, b), (Some(a), Some(b)) if Rc::ptr_eq(a, b))
}

fn has_span(row: &Row) -> bool {
    row.windows(2).any(|pair| same(&pair[0], &pair[1]))
}

/// A first row with an amount is data. As a header it would be repeated above other rows' amounts.
fn has_amount(row: &Row) -> bool {
    row.iter().any(|slot| text(slot).contains(|c: char| c.is_ascii_digit()))
}

/// The cell that fills a whole row.
fn banner(row: &Row, width: usize) -> Option<&Cell> {
    row.first()?.as_deref().filter(|_| width > 1 && row.len() == width && same(&row[0], &row[width - 1]))
}

#[derive(Default)]
struct Blocks {
    done: Vec<String>,
    caption: String,
    /// The name of the current group of rows.
    group: String,
    /// Whether `group` has been written.
    group_written: bool,
    header: Vec<String>,
    rows: Vec<Vec<String>>,
    tables: usize,
}

impl Blocks {
    fn extend_header(&mut self, row: &Row, above: &Row) {
        self.header.resize(self.header.len().max(row.len()), String::new());
        for (column, (label, slot)) in self.header.iter_mut().zip(row).enumerate() {
            if !above.get(column).is_some_and(|above| same(above, slot)) {
                label.extend([" ", text(slot)]);
            }
        }
    }

    fn add_banner(&mut self, banner: &Cell, is_last: bool) {
        let is_name = banner.text.len() <= MAX_GROUP_NAME && (banner.is_header || !banner.text.ends_with('.'));
        if is_last || !is_name {
            self.done.push(banner.text.clone());
        } else if self.header.is_empty() && self.caption.is_empty() {
            self.caption.clone_from(&banner.text);
        } else {
            self.end_group();
            self.group.clone_from(&banner.text);
        }
    }

    /// Writes the name of a group that turned out to have no rows.
    fn end_group(&mut self) {
        let group = std::mem::take(&mut self.group);
        if !std::mem::take(&mut self.group_written) {
            self.done.push(group);
        }
    }

    fn flush(&mut self, budget: &mut usize) -> Option<()> {
        if self.rows.is_empty() { Some(()) } else { self.write_table(budget) }
    }

    fn write_table(&mut self, budget: &mut usize) -> Option<()> {
        let colon = if self.caption.is_empty() || self.group.is_empty() { "" } else { ": " };
        let caption = format!("{}{colon}{}", self.caption, self.group);
        let header: usize = self.header.iter().map(|label| label.len() + CELL_COST).sum();
        *budget = budget.checked_sub(caption.len() + header)?;
        self.rows.insert(0, self.header.clone());
        self.done.extend([caption, table::to_markdown(&std::mem::take(&mut self.rows))]);
        self.group_written = true;
        self.tables += 1;
        Some(())
    }

    fn finish(mut self, budget: &mut usize) -> Option<Vec<String>> {
        if self.tables == 0 || !self.rows.is_empty() {
            self.write_table(budget)?;
        }
        self.end_group();
        Some(self.done)
    }
}
