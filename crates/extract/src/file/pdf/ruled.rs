//! Tables whose cells have lines around them. The lines say which text is one cell, however it wraps.

use std::collections::BTreeMap;
use std::ops::Range;

use hayro::kurbo::{Point, Rect};

use super::aligned::{self, Row};
use super::layout::{self, Block};
use super::words::{self, Line, Piece};
use crate::ExtractError;
use crate::file::grid::{Grid, Merge};
use crate::file::writer::is_figure;

/// Lines that come this close, in points, meet.
const TOLERANCE: f64 = 3.0;
/// A page with more separate lines is a map or a drawing.
const MOST_RULES: usize = 2000;
/// A cell with more lines of text is a section of the page in a frame.
const MOST_CELL_LINES: usize = 24;

pub(super) struct Ruled {
    pub area: Rect,
    pub blocks: Vec<Block>,
}

/// Finds the ruled tables, and moves their words out of `words`.
pub(super) fn take_tables(words: &mut Vec<Piece>, rules: &[Rect]) -> Result<Vec<Ruled>, ExtractError> {
    let mut lattices = lattices(rules);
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

/// A line along one axis: where it lies on the other, and its extent.
#[derive(Clone, Copy)]
struct Rule {
    at: f64,
    from: f64,
    to: f64,
}

impl Rule {
    fn reaches(&self, position: f64) -> bool {
        (self.from - TOLERANCE..=self.to + TOLERANCE).contains(&position)
    }
}

/// Joins the strokes that make up one line, as when each cell draws its own border. The result is sorted.
fn joined(mut strokes: Vec<Rule>) -> Vec<Rule> {
    strokes.sort_by(|a, b| a.at.total_cmp(&b.at));
    let mut rules: Vec<Rule> = Vec::new();
    for level in strokes.chunk_by_mut(|a, b| b.at - a.at < TOLERANCE) {
        let at = level[level.len() / 2].at;
        level.sort_by(|a, b| a.from.total_cmp(&b.from));
        for stroke in level {
            match rules.last_mut() {
                Some(rule) if rule.at == at && rule.reaches(stroke.from) => rule.to = rule.to.max(stroke.to),
                _ => rules.push(Rule { at, ..*stroke }),
            }
        }
    }
    rules
}

/// Lines that touch one another, each list sorted.
struct Lattice {
    across: Vec<Rule>,
    down: Vec<Rule>,
    /// The edges of the columns and rows, including outer ones that are not drawn.
    xs: Vec<f64>,
    ys: Vec<f64>,
}

fn lattices(rules: &[Rect]) -> Vec<Lattice> {
    let (across, down): (Vec<&Rect>, _) = rules.iter().partition(|rule| rule.width() > rule.height());
    let mut across = joined(across.iter().map(|rule| Rule { at: rule.y0, from: rule.x0, to: rule.x1 }).collect());
    let mut down = joined(down.iter().map(|rule| Rule { at: rule.x0, from: rule.y0, to: rule.y1 }).collect());
    if across.len() + down.len() > MOST_RULES {
        return Vec::new();
    }
    let meet = |a: &Rule, b: &Rule| a.reaches(b.at) && b.reaches(a.at);
    let mut lattices = Vec::new();
    while let Some(seed) = down.pop() {
        let (mut own_across, mut own_down, mut next) = (Vec::new(), vec![seed], 0);
        while let Some(&upright) = own_down.get(next) {
            next += 1;
            for level in across.extract_if(.., |rule| meet(rule, &upright)) {
                own_down.extend(down.extract_if(.., |rule| meet(rule, &level)));
                own_across.push(level);
            }
        }
        if own_across.len() > 1 {
            own_across.sort_by(|a, b| a.at.total_cmp(&b.at));
            own_down.sort_by(|a, b| a.at.total_cmp(&b.at));
            let (xs, ys) = (edges(&own_down, &own_across), edges(&own_across, &own_down));
            lattices.push(Lattice { across: own_across, down: own_down, xs, ys });
        }
    }
    lattices
}

fn edges(rules: &[Rule], crossing: &[Rule]) -> Vec<f64> {
    let first = crossing.iter().map(|rule| rule.from).fold(rules[0].at, f64::min);
    let last = crossing.iter().map(|rule| rule.to).fold(rules[rules.len() - 1].at, f64::max);
    let mut edges: Vec<f64> = [first].into_iter().chain(rules.iter().map(|rule| rule.at)).chain([last]).collect();
    edges.dedup();
    edges
}

struct Cell {
    rows: Range<usize>,
    columns: Range<usize>,
    lines: Vec<Line>,
}

impl Lattice {
    fn area(&self) -> Rect {
        Rect::new(self.xs[0], self.ys[0], self.xs[self.xs.len() - 1], self.ys[self.ys.len() - 1])
    }

    /// The cells that have words, by row and then column. A cell reaches to the nearest line on each side of a word.
    fn cells<'a>(&self, words: impl Iterator<Item = &'a Piece>) -> Vec<Cell> {
        let mut cells = BTreeMap::<_, Vec<Piece>>::new();
        for word in words {
            let Point { x, y } = word.body().center();
            let (rows, columns) = (span(&self.across, &self.ys, y, x), span(&self.down, &self.xs, x, y));
            cells.entry((rows.start, columns.start, rows.end, columns.end)).or_default().push(word.clone());
        }
        let cell = |((top, left, bottom, right), words)| Cell {
            rows: top..bottom,
            columns: left..right,
            lines: words::lines(words::phrases(words)).into_iter().map(words::cells).collect(),
        };
        cells.into_iter().map(cell).collect()
    }
}

/// The edges of the nearest rules on either side of `position`, among those that reach `beside`.
fn span(rules: &[Rule], edges: &[f64], position: f64, beside: f64) -> Range<usize> {
    let (before, after) = rules.split_at(rules.partition_point(|rule| rule.at < position));
    let is_beside = |rule: &&Rule| (rule.from..=rule.to).contains(&beside);
    let edge = |rule: &Rule| edges.partition_point(|&edge| edge < rule.at);
    before.iter().rfind(is_beside).map_or(0, edge)..after.iter().find(is_beside).map_or(edges.len() - 1, edge)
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
    for band in bands(&cells) {
        starts.insert(band[0].rows.start, next);
        if is_section(band) {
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

/// Whether a ruled row is running text in a frame, as much of a form is.
fn is_section(band: &[Cell]) -> bool {
    match band {
        [only] => only.lines.len() > 2 && only.columns.start == 0,
        _ => !band.iter().any(is_stack) && band.iter().any(|cell| cell.lines.len() > MOST_CELL_LINES),
    }
}

/// Whether a cell lists several figures, one under another.
fn is_stack(cell: &Cell) -> bool {
    cell.lines.iter().filter(|line| line.iter().all(|piece| is_figure(&piece.text))).count() > 1
}

/// One ruled row may hold several rows of text, with no lines between them.
fn rows(band: &[Cell]) -> Vec<Row> {
    let pieces =
        band.iter().flat_map(|cell| cell.lines.iter().flatten().map(|piece| (cell.columns.clone(), piece.clone())));
    let lists_labels = |cell: &Cell| !is_stack(cell) && cell.lines.len() > 1;
    let stacks = band.iter().filter(|cell| is_stack(cell)).count();
    if stacks == 0 || (stacks < band.len() && !band.iter().any(lists_labels)) {
        return vec![Row(pieces.collect())];
    }
    // Each piece carries the index of its cell through the sorting into lines.
    let (columns, pieces): (Vec<_>, Vec<_>) = pieces.unzip();
    let indexed = pieces.into_iter().enumerate().map(|(order, piece)| Piece { order, ..piece });
    let with_columns = |line: Line| {
        line.into_iter().map(|piece| (columns[piece.order].clone(), Piece { order: 0, ..piece })).collect()
    };
    aligned::rows(words::lines(indexed.collect()).into_iter().map(with_columns).collect())
}
