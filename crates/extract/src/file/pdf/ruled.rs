//! Tables whose cells have lines around them. The lines say which text is one cell, however it wraps.

use std::collections::{BTreeMap, BTreeSet};

use hayro::kurbo::Rect;

use super::lattice::{self, Cell};
use super::layout::{self, Block};
use super::rows::{self, Row};
use super::words::{self, Line, Piece};
use crate::ExtractError;
use crate::file::grid::{Grid, Merge};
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
            tables.push(Ruled { area, blocks: blocks(cells)? });
        }
    }
    Ok(tables)
}

fn bands(cells: &[Cell]) -> impl Iterator<Item = &[Cell]> {
    cells.chunk_by(|a, b| a.rows.start == b.rows.start)
}

/// Lines that only set groups of columns apart leave the gaps between words as the better guide.
fn is_table(cells: &[Cell]) -> bool {
    let has_figure_columns = |line: &&Line| line.iter().filter(|piece| is_figure(&piece.text)).count() > 1;
    let lines = || cells.iter().flat_map(|cell| &cell.lines);
    bands(cells).filter(|band| band.len() > 1).count() > 1
        && lines().filter(has_figure_columns).count() * 4 < lines().count()
}

fn blocks(cells: Vec<Cell>) -> Result<Vec<Block>, ExtractError> {
    let mut blocks = Vec::new();
    let mut grid = Grid::default();
    // The row of the grid that each ruled row starts at.
    let mut starts = BTreeMap::new();
    let mut next = 0;
    let mut tall = Vec::new();
    let is_form = is_form(&cells);
    for band in bands(&cells) {
        starts.insert(band[0].rows.start, next);
        if is_section(band) || (is_form && !band.iter().any(Cell::is_figure)) {
            blocks.push(Block::Table(finish(std::mem::take(&mut grid), tall.drain(..), &starts, next)));
            for cell in band {
                blocks.extend(layout::arrange(cell.lines.concat(), Vec::new())?);
            }
            continue;
        }
        tall.extend(band.iter().filter(|cell| cell.rows.len() > 1));
        for row in rows(band) {
            row.add_to(&mut grid, next)?;
            next += 1;
        }
    }
    blocks.push(Block::Table(finish(grid, tall.into_iter(), &starts, next)));
    Ok(blocks)
}

/// Marks the cells that span rows, now that it is known where those rows are.
fn finish<'a>(
    mut grid: Grid,
    tall: impl Iterator<Item = &'a Cell>,
    starts: &BTreeMap<usize, usize>,
    end: usize,
) -> Grid {
    let row = |edge: usize| starts.range(edge..).next().map_or(end, |(_, &row)| row);
    for cell in tall.filter(|cell| cell.lines.len() <= MOST_CELL_LINES / 4) {
        grid.merge(Merge { rows: row(cell.rows.start)..row(cell.rows.end), columns: cell.columns.clone() });
    }
    grid
}

/// The boxes of a form are laid out row by row, and share few columns. They are read one at a time.
fn is_form(cells: &[Cell]) -> bool {
    let columns: BTreeSet<usize> = cells.iter().map(|cell| cell.columns.start).collect();
    columns.len() * 2 > bands(cells).map(<[Cell]>::len).max().unwrap_or(0) * 3
}

/// Whether a ruled row is running text in a frame, as much of a form is.
fn is_section(band: &[Cell]) -> bool {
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
    let stacks = band.iter().filter(|cell| cell.is_stack()).count();
    if stacks == 0 || (stacks < band.len() && !band.iter().any(lists_labels)) {
        return vec![Row(pieces.collect())];
    }
    // Each piece carries the index of its cell through the sorting into lines.
    let (columns, pieces): (Vec<_>, Vec<_>) = pieces.unzip();
    let indexed = pieces.into_iter().enumerate().map(|(order, piece)| Piece { order, ..piece });
    let with_columns = |line: Line| {
        line.into_iter().map(|piece| (columns[piece.order].clone(), Piece { order: 0, ..piece })).collect()
    };
    rows::rows(words::lines(indexed.collect()).into_iter().map(with_columns).collect())
}
