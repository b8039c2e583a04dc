//! Ruled lines that touch one another, and the cells that they enclose.

use std::collections::BTreeMap;
use std::ops::Range;

use hayro::kurbo::{Point, Rect};

use super::words::{self, Line, Piece};
use crate::file::writer::{continues_sentence, is_figure, is_price};

/// Lines that come this close, in points, meet.
const TOLERANCE: f64 = 3.0;
/// A page with more separate lines is a map or a drawing.
const MOST_RULES: usize = 2000;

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
pub(super) struct Lattice {
    across: Vec<Rule>,
    down: Vec<Rule>,
    /// The edges of the columns and rows, including outer ones that are not drawn.
    xs: Vec<f64>,
    ys: Vec<f64>,
}

pub(super) fn find(rules: &[Rect]) -> Vec<Lattice> {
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

/// Rows and columns count the gaps between the lattice's edges.
pub(super) struct Cell {
    pub rows: Range<usize>,
    pub columns: Range<usize>,
    /// Where it lies across the page.
    pub extent: Range<f64>,
    pub lines: Vec<Line>,
}

impl Cell {
    pub fn is_figure(&self) -> bool {
        self.lines.iter().all(has_only_figures)
    }

    pub fn has_price(&self) -> bool {
        self.lines.iter().any(|line| line.len() == 1 && is_price(&line[0].text))
    }

    /// Whether it holds one price and nothing else.
    pub fn is_price(&self) -> bool {
        self.lines.len() == 1 && self.has_price()
    }

    /// Whether it lists several figures, one under another.
    pub fn is_stack(&self) -> bool {
        let entries = self.lines.chunk_by(|line, _| words::runs_on(&line[line.len() - 1].text));
        entries.filter(|lines| has_only_figures(&lines[0])).count() > 1
    }
}

fn has_only_figures(line: &Line) -> bool {
    line.iter().all(|piece| is_figure(&piece.text))
}

impl Lattice {
    pub fn area(&self) -> Rect {
        Rect::new(self.xs[0], self.ys[0], self.xs[self.xs.len() - 1], self.ys[self.ys.len() - 1])
    }

    /// The cells that have words, by row and then column. A cell reaches to the nearest line on each side of a word.
    pub fn cells<'a>(&self, words: impl Iterator<Item = &'a Piece>) -> Vec<Cell> {
        let mut cells = BTreeMap::<_, Vec<Piece>>::new();
        for word in words {
            let Point { x, y } = word.body().center();
            let (rows, columns) = (span(&self.across, &self.ys, y, x), span(&self.down, &self.xs, x, y));
            cells.entry((rows.start, columns.start, rows.end, columns.end)).or_default().push(word.clone());
        }
        let cell = |((top, left, bottom, right), words): ((_, usize, _, usize), _)| Cell {
            rows: top..bottom,
            columns: left..right,
            extent: self.xs[left]..self.xs[right],
            lines: words::lines(words::phrases(words)).into_iter().map(words::cells).collect(),
        };
        self.divide_lists(cells.into_iter().map(cell).collect())
    }

    /// A tall cell with a line of text beside each of the rows that it spans is a list of their labels.
    fn divide_lists(&self, cells: Vec<Cell>) -> Vec<Cell> {
        let row_of = |line: &Line| self.ys.partition_point(|&y| y < line[0].body().center().y).saturating_sub(1);
        let mut divided = Vec::new();
        for cell in cells {
            let rows: Vec<_> = cell.lines.chunk_by(|a, b| row_of(a) == row_of(b)).collect();
            let is_wrapped =
                rows.iter().skip(1).filter(|lines| continues_sentence(&lines[0][0].text)).count() * 3 >= rows.len();
            if rows.len() > 2 && rows.len() * 4 >= cell.rows.len() * 3 && !is_wrapped {
                divided.extend(rows.into_iter().map(|lines| {
                    let row = row_of(&lines[0]);
                    let (columns, extent) = (cell.columns.clone(), cell.extent.clone());
                    Cell { rows: row..row + 1, columns, extent, lines: lines.to_vec() }
                }));
            } else {
                divided.push(cell);
            }
        }
        divided.sort_by_key(|cell| (cell.rows.start, cell.columns.start));
        divided
    }
}

/// The edges of the nearest rules on either side of `position`, among those that reach `beside`.
fn span(rules: &[Rule], edges: &[f64], position: f64, beside: f64) -> Range<usize> {
    let (before, after) = rules.split_at(rules.partition_point(|rule| rule.at < position));
    let is_beside = |rule: &&Rule| (rule.from..=rule.to).contains(&beside);
    let edge = |rule: &Rule| edges.partition_point(|&edge| edge < rule.at);
    before.iter().rfind(is_beside).map_or(0, edge)..after.iter().find(is_beside).map_or(edges.len() - 1, edge)
}
