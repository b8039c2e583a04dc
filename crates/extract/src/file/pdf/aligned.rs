//! Tables that have no lines around their cells, found from the gaps that their rows share.

use std::ops::Range;

use super::layout::Block;
use super::rows::{CELL_LEADING, as_drawn, rows};
use super::table::Table;
use super::words::{self, Line, Piece};
use crate::ExtractError;
use crate::file::writer::{continues_sentence, is_figure};

/// A gap of this many ems is no space between words, even in justified text.
const SURE_GAP: f64 = 2.0;
/// Rows that are more ems apart are not of one table.
const TABLE_BREAK: f64 = 4.0;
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
        blocks.push(Block::Table(tabulate(&lines.by_ref().take(table.len()).collect::<Vec<_>>())?));
        next = table.end;
    }
    blocks.push(Block::Lines(lines.map(words::whole).collect()));
    Ok(blocks)
}

fn tables(lines: &[Line]) -> Vec<Range<usize>> {
    let is_row = |index: usize| {
        let has_gap = |line: &&Line| line.len() > 1;
        let above = lines[..index].iter().rev().take(MOST_LOOSE_LINES).find(has_gap);
        let neighbours = [above, lines[index + 1..].iter().take(MOST_LOOSE_LINES).find(has_gap)];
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
        let is_common = other[1].left.min(pair[1].left) - other[0].right.max(pair[0].right) > 0.3 * pair[1].size;
        is_common && (is_near(other[1].left, pair[1].left) || (is_figure(&other[1].text) && is_figure(&pair[1].text)))
    })
}

/// Whether the first and last of `lines` are rows of one table: near each other, with no running text between.
fn reaches(lines: &[Line]) -> bool {
    let [first, between @ .., last] = lines else { return false };
    let crosses =
        |line: &Line, row: &Line| line.iter().any(|piece| row.iter().filter(|cell| cell.overlaps(piece)).count() > 1);
    between
        .iter()
        .filter(|line| {
            !is_drawn_within(&line[0], first) && !is_drawn_within(&line[0], last) && !continues_sentence(&line[0].text)
        })
        .count()
        <= MOST_LOOSE_LINES
        && lines.windows(2).all(|pair| leading(&pair[0], &pair[1]) < TABLE_BREAK)
        && !between.iter().any(|line| crosses(line, first) && crosses(line, last))
}

/// Whether `line` is more of a cell in `row`.
fn is_overflow(line: &Line, above: &Line, row: &Line) -> bool {
    let under: Vec<_> = row.iter().filter(|cell| cell.overlaps(&line[0])).collect();
    let is_attached =
        || under[0].left > row[0].left || continues_sentence(&line[0].text) || is_drawn_within(&line[0], row);
    leading(above, line) < CELL_LEADING && under.len() == 1 && is_attached()
}

/// A program draws all of one cell before the next, so what it draws between two cells of a row is of that row.
fn is_drawn_within(piece: &Piece, row: &Line) -> bool {
    (row[0].order..row[row.len() - 1].order).contains(&piece.order)
}

/// Whether the next row is usually begun before the last cell of this one, so that the order tells nothing of rows.
fn is_drawn_by_column(lines: &[Line]) -> bool {
    let with_figures = |line: &&Line| line.len() > 1 && is_figure(&line[line.len() - 1].text);
    let mut rows: Vec<&Line> = lines.iter().filter(with_figures).collect();
    if rows.len() < 2 {
        rows = lines.iter().filter(|line| line.len() > 1 && !continues_sentence(&line[0].text)).collect();
    }
    rows.windows(2).filter(|pair| is_drawn_within(&pair[1][0], pair[0])).count() * 3 > (rows.len().max(1) - 1) * 2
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

fn tabulate(lines: &[Line]) -> Result<Table, ExtractError> {
    let columns = columns(lines);
    let mut table = Table { columns: columns.iter().cloned().enumerate().collect(), ..Table::default() };
    let is_order_telling = !is_drawn_by_column(lines);
    let cell = |piece: &Piece| {
        (covered(&columns, piece), Piece { order: if is_order_telling { piece.order } else { 0 }, ..piece.clone() })
    };
    let cells = lines.iter().map(|line| line.iter().map(cell).collect());
    let cells: Vec<Vec<_>> = cells.collect();
    for (index, row) in as_drawn(cells.concat()).unwrap_or_else(|| rows(cells)).into_iter().enumerate() {
        row.add_to(&mut table, index)?;
    }
    Ok(table)
}
