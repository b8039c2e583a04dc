//! Tables that have no lines around their cells, found from the gaps that their rows share.

use std::ops::Range;

use super::layout::Block;
use super::prose::join_line;
use super::words::{self, Line, Piece};
use crate::ExtractError;
use crate::file::grid::{Grid, Merge};
use crate::file::writer::{continues_sentence, is_figure};

/// A gap of this many ems is no space between words, even in justified text.
const SURE_GAP: f64 = 2.0;
/// Rows that are more ems apart are not of one table.
const TABLE_BREAK: f64 = 4.0;
/// The lines of one cell are at most this many ems apart.
const CELL_LEADING: f64 = 1.5;
/// How many lines of a single cell may come between two rows of a table.
const MOST_LOOSE_LINES: usize = 4;

/// Divides the lines of one column of a page into running text and tables.
pub(super) fn blocks(lines: Vec<Line>) -> Result<Vec<Block>, ExtractError> {
    let tables = tables(&lines);
    let mut lines = lines.into_iter();
    let mut blocks = Vec::new();
    let mut next = 0;
    for table in tables {
        blocks.push(Block::Lines(lines.by_ref().take(table.start - next).map(words::whole).collect()));
        blocks.push(Block::Table(grid(&lines.by_ref().take(table.len()).collect::<Vec<_>>())?));
        next = table.end;
    }
    blocks.push(Block::Lines(lines.map(words::whole).collect()));
    Ok(blocks)
}

fn tables(lines: &[Line]) -> Vec<Range<usize>> {
    let is_row = |index: usize| {
        let neighbours = [index.wrapping_sub(1), index + 1].map(|other| lines.get(other));
        lines[index].windows(2).any(|pair| {
            pair[0].gap_to(&pair[1]) >= SURE_GAP || neighbours.iter().flatten().any(|line| shares_gap(line, pair))
        })
    };
    let mut tables: Vec<(Range<usize>, usize)> = Vec::new();
    for row in (0..lines.len()).filter(|&index| is_row(index)) {
        match tables.last_mut() {
            Some((table, rows)) if reaches(&lines[table.end - 1..=row]) => (table.end, *rows) = (row + 1, *rows + 1),
            _ => tables.push((row..row + 1, 1)),
        }
    }
    tables.retain(|&(_, rows)| rows > 1);

    let limits: Vec<usize> = tables.iter().skip(1).map(|(table, _)| table.start).chain([lines.len()]).collect();
    let with_last_cell = |((mut table, _), limit): ((Range<usize>, usize), usize)| {
        let last = &lines[table.end - 1];
        while table.end < limit && is_overflow(&lines[table.end], &lines[table.end - 1], last) {
            table.end += 1;
        }
        table
    };
    tables.into_iter().zip(limits).map(with_last_cell).collect()
}

/// Whether `line` has a gap under or over the one in `pair`, with the cells after them aligned on one side.
fn shares_gap(line: &Line, pair: &[Piece]) -> bool {
    let is_near = |a: f64, b: f64| (a - b).abs() < 0.15 * pair[1].size;
    line.windows(2).any(|other| {
        let is_common = other[1].left.min(pair[1].left) - other[0].right.max(pair[0].right) > 0.5 * pair[1].size;
        is_common && (is_near(other[1].left, pair[1].left) || (is_figure(&other[1].text) && is_figure(&pair[1].text)))
    })
}

/// Whether the first and last of `lines` are rows of one table: near each other, with no running text between.
fn reaches(lines: &[Line]) -> bool {
    let [first, between @ .., last] = lines else { return false };
    let crosses =
        |line: &Line, row: &Line| line.iter().any(|piece| row.iter().filter(|cell| cell.overlaps(piece)).count() > 1);
    between.len() <= MOST_LOOSE_LINES
        && lines.windows(2).all(|pair| leading(&pair[0], &pair[1]) < TABLE_BREAK)
        && !between.iter().any(|line| crosses(line, first) && crosses(line, last))
}

/// Whether `line` is more of a cell in `row`.
fn is_overflow(line: &Line, above: &Line, row: &Line) -> bool {
    let under: Vec<_> = row.iter().filter(|cell| cell.overlaps(&line[0])).collect();
    leading(above, line) < CELL_LEADING
        && under.len() == 1
        && (under[0].left > row[0].left || continues_sentence(&line[0].text))
}

fn leading(above: &Line, below: &Line) -> f64 {
    (below[0].baseline - above[0].baseline) / above[0].size.max(below[0].size)
}

/// Where each column lies. The fullest rows say so first, since a heading may span several columns.
fn columns(lines: &[Line]) -> Vec<Range<f64>> {
    let mut fullest: Vec<&Line> = lines.iter().collect();
    fullest.sort_by_key(|line| std::cmp::Reverse(line.len()));
    let mut columns: Vec<Range<f64>> = Vec::new();
    for piece in fullest.into_iter().flatten() {
        let covered = covered(&columns, piece);
        match &mut columns[covered.clone()] {
            [] => columns.insert(covered.start, piece.left..piece.right),
            [column] => *column = column.start.min(piece.left)..column.end.max(piece.right),
            _ => {}
        }
    }
    columns
}

fn covered(columns: &[Range<f64>], piece: &Piece) -> Range<usize> {
    let first = columns.partition_point(|column| column.end < piece.left);
    first..columns.partition_point(|column| column.start <= piece.right).max(first)
}

fn grid(lines: &[Line]) -> Result<Grid, ExtractError> {
    let columns = columns(lines);
    let mut grid = Grid::default();
    let cells = lines.iter().map(|line| line.iter().map(|piece| (covered(&columns, piece), piece.clone())).collect());
    for (index, row) in rows(cells.collect()).into_iter().enumerate() {
        row.add_to(&mut grid, index)?;
    }
    Ok(grid)
}

/// The pieces of one row of a table, each with the columns that it covers, in the order of their lines.
pub(super) struct Row(pub Vec<(Range<usize>, Piece)>);

impl Row {
    pub fn add_to(mut self, grid: &mut Grid, row: usize) -> Result<(), ExtractError> {
        self.0.sort_by_key(|(columns, _)| columns.start);
        for cell in self.0.chunk_by(|a, b| a.0.start == b.0.start) {
            let mut text = String::new();
            for (_, piece) in cell {
                join_line(&mut text, &words::readable(&piece.text), |_, _| true);
            }
            grid.add(row, cell[0].0.start, &text)?;
            grid.merge(Merge { rows: row..row + 1, columns: cell[0].0.clone() });
        }
        Ok(())
    }

    /// Whether `line` holds the rest of cells that this row began.
    fn continues_in(&self, line: &[(Range<usize>, Piece)]) -> bool {
        let above = |columns: &Range<usize>| self.0.iter().rfind(|(other, _)| other.start == columns.start);
        let (Some((_, last)), Some((first_columns, first))) = (self.0.last(), line.first()) else { return false };
        let leading = (first.baseline - last.baseline) / first.size.max(last.size);
        let stacks_figures = line.iter().any(|(columns, piece)| {
            is_figure(&piece.text) && above(columns).is_some_and(|(_, above)| is_figure(&above.text))
        });
        if leading >= CELL_LEADING || stacks_figures {
            return false;
        }
        // A cell that is centred in its row falls between the lines of its neighbours.
        let is_interleaved = leading < 0.8;
        // A program draws all of one cell before the next.
        let was_drawn_within =
            self.0.iter().any(|(columns, piece)| columns.start > first_columns.start && piece.order > first.order)
                && line.len() < self.0.len();
        let has_no_label = self.0.iter().any(|(columns, _)| columns.start < first_columns.start);
        let is_wrapped = continues_sentence(&first.text) && above(first_columns).is_some();
        is_interleaved || was_drawn_within || is_wrapped || (has_no_label && !is_figure(&first.text))
    }
}

/// Groups a table's lines into rows.
pub(super) fn rows(lines: Vec<Vec<(Range<usize>, Piece)>>) -> Vec<Row> {
    /// A longer run of lines is a column that was drawn on its own.
    const MOST_PIECES: usize = 64;
    let mut rows: Vec<Row> = Vec::new();
    for line in lines {
        match rows.last_mut() {
            Some(row) if row.0.len() < MOST_PIECES && row.continues_in(&line) => row.0.extend(line),
            _ => rows.push(Row(line)),
        }
    }
    rows
}
