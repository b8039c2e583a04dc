//! Tables whose cells have lines around them. The lines say which text is one cell, however it wraps.

use std::collections::{BTreeMap, BTreeSet};

use hayro::kurbo::Rect;

use super::labels;
use super::lattice::{self, Cell};
use super::layout::{self, Block};
use super::rows::{self, Row};
use super::table::Table;
use super::words::{self, Line, Piece};
use crate::ExtractError;
use crate::file::grid::{Content, Merge};
use crate::file::writer::is_figure;

/// A cell with more lines of text is a section of the page in a frame.
const MOST_CELL_LINES: usize = 24;

pub(super) struct Ruled {
    pub area: Rect,
    pub blocks: Vec<Block>,
}

/// Finds the ruled tables, and moves their words out of `words`.
pub(super) fn take_tables(words: &mut Vec<Piece>, rules: &[Rect]) -> Result<Vec<Ruled>, ExtractError> {
    let mut lattices = lattice::find(rules);
    // A table inside a frame has first claim on its words.
    lattices.sort_by(|a, b| a.area().area().total_cmp(&b.area().area()));
    let mut tables = Vec::new();
    for lattice in lattices {
        let area = lattice.area();
        let is_inside = |word: &Piece| area.contains(word.body().center());
        let cells = lattice.cells(words.iter().filter(|word| is_inside(word)));
        let holds_a_table = tables.iter().any(|inner: &Ruled| area.contains(inner.area.center()));
        if is_table(&cells) && !holds_a_table {
            words.retain(|word| !is_inside(word));
            tables.push(Ruled { area, blocks: blocks(&cells, area)? });
        }
    }
    for table in &mut tables {
        table.take_labels(words);
    }
    Ok(tables)
}

impl Ruled {
    fn take_labels(&mut self, words: &mut Vec<Piece>) {
        let first = self.blocks.iter_mut().find_map(|block| match block {
            Block::Table(table) if !table.columns.is_empty() => Some(table),
            _ => None,
        });
        if let Some(table) = first.filter(|table| table.grid.first_row().is_some_and(|row| row.is_data)) {
            table.labels_above = labels::take(words, self.area, &table.columns);
        }
    }
}

fn bands(cells: &[Cell]) -> impl Iterator<Item = &[Cell]> {
    cells.chunk_by(|a, b| a.rows.start == b.rows.start)
}

/// Lines that only set groups of columns apart leave the gaps between words as the better guide.
fn is_table(cells: &[Cell]) -> bool {
    let has_figure_columns = |line: &&Line| line.iter().filter(|piece| is_figure(&piece.text)).count() > 1;
    let lines = || cells.iter().flat_map(|cell| &cell.lines);
    let rows = bands(cells).filter(|band| band.len() > 1).count();
    // A schedule may have lines only between its columns, or its last row alone on a page.
    (rows > 1 || (rows == 1 && cells.iter().any(Cell::has_price)))
        && lines().filter(has_figure_columns).count() * 4 < lines().count()
}

fn blocks(cells: &[Cell], frame: Rect) -> Result<Vec<Block>, ExtractError> {
    let mut blocks = Vec::new();
    let mut section = Section::default();
    let is_form = is_form(cells);
    for band in bands(cells) {
        let is_title = is_title(band, frame) && !section.reaches(band);
        if !(is_title || is_framed_text(band) || (is_form && !band.iter().any(Cell::is_figure))) {
            section.add(band)?;
            continue;
        }
        // A header over the first title stays with the rows that it names.
        if !(is_title && section.is_only_a_header()) {
            let shares_frame = is_title && (section.table.shares_frame || section.table.grid.first_row().is_some());
            blocks.push(Block::Table(std::mem::take(&mut section).finish()));
            section.table.shares_frame = shares_frame;
        }
        for cell in band {
            blocks.extend(layout::arrange(cell.lines.concat(), Vec::new())?);
        }
    }
    blocks.push(Block::Table(section.finish()));
    Ok(blocks)
}

/// The ruled rows between two titles or stretches of text.
#[derive(Default)]
struct Section<'a> {
    table: Table,
    rows: usize,
    /// The row of the grid that each ruled row starts at.
    starts: BTreeMap<usize, usize>,
    /// The cells that span ruled rows.
    tall: Vec<&'a Cell>,
}

impl<'a> Section<'a> {
    fn add(&mut self, band: &'a [Cell]) -> Result<(), ExtractError> {
        self.starts.insert(band[0].rows.start, self.rows);
        self.tall.extend(band.iter().filter(|cell| cell.rows.len() > 1));
        for cell in band {
            let extent = self.table.columns.entry(cell.columns.start).or_insert(cell.extent.clone());
            extent.end = extent.end.min(cell.extent.end);
        }
        for row in rows(band) {
            row.add_to(&mut self.table, self.rows)?;
            self.rows += 1;
        }
        Ok(())
    }

    /// Whether a tall cell, such as a price that several rows share, stands beside `band`.
    fn reaches(&self, band: &[Cell]) -> bool {
        self.tall.iter().any(|cell| cell.rows.contains(&band[0].rows.start))
    }

    fn is_only_a_header(&self) -> bool {
        let is_words = |&column: &usize| self.table.grid.content(column) <= Some(Content::Words);
        let is_first = self.starts.keys().eq([&0]);
        is_first && self.rows == 1 && self.table.columns.len() > 1 && self.table.columns.keys().all(is_words)
    }

    /// Marks the cells that span rows, now that it is known where those rows are.
    fn finish(mut self) -> Table {
        let row = |edge: usize| self.starts.range(edge..).next().map_or(self.rows, |(_, &row)| row);
        for cell in self.tall.iter().filter(|cell| cell.lines.len() <= MOST_CELL_LINES / 4) {
            let rows = row(cell.rows.start)..row(cell.rows.end);
            self.table.grid.merge(Merge { rows, columns: cell.columns.clone() });
        }
        self.table
    }
}

/// Whether a ruled row is only bold words that start at the table's left. Further right they head some of its columns.
fn is_title(band: &[Cell], frame: Rect) -> bool {
    let [cell] = band else { return false };
    let is_bold = cell.lines.iter().all(|line| line.len() == 1 && line[0].is_bold);
    is_bold && !cell.is_figure() && cell.extent.start - frame.x0 < 0.12 * frame.width()
}

/// The boxes of a form are laid out row by row, and share few columns. They are read one at a time.
fn is_form(cells: &[Cell]) -> bool {
    let columns: BTreeSet<usize> = cells.iter().map(|cell| cell.columns.start).collect();
    columns.len() * 2 > bands(cells).map(<[Cell]>::len).max().unwrap_or(0) * 3
}

/// Whether a ruled row is running text in a frame, as much of a form is.
fn is_framed_text(band: &[Cell]) -> bool {
    match band {
        [only] => only.lines.len() > 2 && only.columns.start == 0,
        _ => !band.iter().any(Cell::is_stack) && band.iter().any(|cell| cell.lines.len() > MOST_CELL_LINES),
    }
}

/// One ruled row may hold several rows of text, with no lines between them.
fn rows(band: &[Cell]) -> Vec<Row> {
    let pieces =
        band.iter().flat_map(|cell| cell.lines.iter().flatten().map(|piece| (cell.columns.clone(), piece.clone())));
    let lists_labels = |cell: &Cell| !cell.is_stack() && cell.lines.len() > 1;
    let lists_prices = |cell: &Cell| cell.is_stack() && cell.has_price();
    let stacks = band.iter().filter(|cell| cell.is_stack()).count();
    let has_one_price = band.iter().any(Cell::is_price) && !band.iter().any(lists_prices);
    let is_one_row = stacks == 0 || has_one_price || (stacks < band.len() && !band.iter().any(lists_labels));
    let is_headed = |cell: &Cell| cell.lines[0][0].is_bold && !cell.lines[cell.lines.len() - 1][0].is_bold;
    let holds_the_header = band[0].rows.start == 0 && band.iter().all(is_headed) && band.iter().any(Cell::has_price);
    if is_one_row && !holds_the_header {
        return vec![Row(pieces.collect())];
    }
    if let Some(rows) = rows::as_drawn(pieces.clone().collect()) {
        return rows;
    }
    // Each piece carries the index of its cell through the sorting into lines.
    let (columns, pieces): (Vec<_>, Vec<_>) = pieces.unzip();
    let indexed = pieces.into_iter().enumerate().map(|(order, piece)| Piece { order, ..piece });
    let with_columns = |line: Line| {
        line.into_iter().map(|piece| (columns[piece.order].clone(), Piece { order: 0, ..piece })).collect()
    };
    rows::rows(words::lines(indexed.collect()).into_iter().map(with_columns).collect())
}
