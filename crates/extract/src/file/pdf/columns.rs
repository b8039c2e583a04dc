//! Tells columns of text, which are read one after the other, from columns of a table, which are read across.
//!
//! Both have a gutter. Reading a table downwards parts each amount from its label, so it takes evidence to do so.

use std::ops::Range;

use super::words::{self, CELL_GAP, Line, Piece};
use crate::file::writer::{continues_sentence, is_figure};

/// How many times a page may be divided, and how many gutters are tried each time. They bound the work on a map.
const MOST_DIVISIONS: usize = 8;
const MOST_GUTTERS: usize = 16;

/// The stretches of a page, in reading order.
pub(super) fn split(lines: Vec<Line>) -> Vec<Vec<Line>> {
    let mut regions = Vec::new();
    divide(lines, MOST_DIVISIONS, &mut regions);
    regions
}

fn divide(mut lines: Vec<Line>, divisions: usize, regions: &mut Vec<Vec<Line>>) {
    let Some((edge, rows)) = (divisions > 0).then(|| tallest_gutter(&lines)).flatten() else {
        return regions.push(lines);
    };
    let below = lines.split_off(rows.end);
    let (left, right) = lines.split_off(rows.start).into_iter().flatten().partition(|piece| piece.left < edge);
    for region in [lines, words::lines(left), words::lines(right), below] {
        divide(region, divisions - 1, regions);
    }
}

/// Where the right-hand column starts, and the lines that it runs beside.
fn tallest_gutter(lines: &[Line]) -> Option<(f64, Range<usize>)> {
    let mut best: Option<(f64, Range<usize>)> = None;
    for edge in shared_left_edges(lines) {
        let is_clear =
            |line: &Line| line.iter().all(|piece| piece.left >= edge || piece.right < edge - 0.4 * piece.size);
        let mut start = 0;
        for run in lines.chunk_by(|line, next| is_clear(line) && is_clear(next)) {
            let rows = without_margins(lines, start..start + run.len());
            start += run.len();
            if rows.len() > best.as_ref().map_or(1, |(_, best)| best.len()) && are_columns(&lines[rows.clone()], edge) {
                best = Some((edge, rows));
            }
        }
    }
    best
}

/// Positions at which several pieces start, from left to right.
fn shared_left_edges(lines: &[Line]) -> Vec<f64> {
    let mut edges: Vec<f64> = lines.iter().flatten().map(|piece| piece.left).collect();
    edges.sort_by(f64::total_cmp);
    let mut shared: Vec<_> = edges.chunk_by(|a, b| b - a < 1.5).skip(1).filter(|group| group.len() > 1).collect();
    shared.sort_by_key(|group| std::cmp::Reverse(group.len()));
    let mut edges: Vec<f64> = shared.iter().take(MOST_GUTTERS).map(|group| group[0] - 1.0).collect();
    edges.sort_by(f64::total_cmp);
    edges
}

/// Leaves out a running header or footer, which stands well clear of the columns and belongs to neither.
fn without_margins(lines: &[Line], mut rows: Range<usize>) -> Range<usize> {
    let is_apart = |row: usize| lines[row][0].baseline - lines[row - 1][0].baseline > 2.5 * lines[row][0].size.max(8.0);
    if rows.len() > 4 && rows.start == 0 && is_apart(1) {
        rows.start += 1;
    }
    if rows.len() > 4 && rows.end == lines.len() && is_apart(rows.end - 1) {
        rows.end -= 1;
    }
    rows
}

/// The pieces that face the gutter on one side, from top to bottom.
#[derive(Default)]
struct Side<'a>(Vec<&'a Piece>);

impl Side<'_> {
    fn share(&self, test: impl Fn(&Piece) -> bool) -> f64 {
        self.0.iter().filter(|piece| test(piece)).count() as f64 / self.0.len() as f64
    }

    /// Whether sentences run on from line to line.
    fn is_prose(&self) -> bool {
        self.is_wordy() && self.share(|piece| continues_sentence(&piece.text)) >= 0.3
    }

    /// Whether this side has text at the height of the other's, rather than all above or below it.
    fn is_beside(&self, other: &Side<'_>) -> bool {
        let (top, bottom) = (other.0[0], other.0[other.0.len() - 1]);
        self.share(|piece| (top.baseline - top.size..bottom.baseline + bottom.size).contains(&piece.baseline)) > 0.0
    }

    fn is_wordy(&self) -> bool {
        self.share(|piece| piece.word_count() >= 3) >= 0.5
    }

    fn is_figures(&self) -> bool {
        self.share(|piece| is_figure(&piece.text) || piece.text.starts_with(['$', '€', '£'])) >= 0.5
    }
}

fn are_columns(lines: &[Line], edge: f64) -> bool {
    let (mut left, mut right) = (Side::default(), Side::default());
    let mut drawn = Vec::new();
    let mut level = 0;
    for line in lines {
        let (before, after) = line.split_at(line.partition_point(|piece| piece.left < edge));
        let facing = before.iter().rfind(|piece| !piece.text.is_empty());
        let faced = after.iter().find(|piece| !piece.text.is_empty() && !piece.is_marker());
        left.0.extend(facing);
        right.0.extend(faced);
        drawn
            .extend(facing.map(|piece| (piece.order, false)).into_iter().chain(faced.map(|piece| (piece.order, true))));
        level += usize::from(facing.zip(faced).is_some_and(|(a, b)| (a.baseline - b.baseline).abs() < 0.2 * a.size));
    }
    let fewer = left.0.len().min(right.0.len());
    let is_hanging = left.share(Piece::is_marker) > 0.5;
    let is_river = left.0.iter().all(|piece| edge - piece.right < 0.6 * CELL_GAP * piece.size) && fewer < 4;
    if fewer < 2 || is_hanging || is_river || !left.is_beside(&right) || !right.is_beside(&left) || right.is_figures() {
        return false;
    }

    drawn.sort_unstable();
    let crossings = drawn.windows(2).filter(|pair| pair[0].1 != pair[1].1).count();
    if crossings > 2 + fewer / 8 {
        // Drawn across, as a table is. Prose can be too, but then line by line rather than cell by cell.
        return crossings >= fewer * 3 / 2 && fewer >= 3 && left.is_prose() && right.is_prose();
    }
    // One side was drawn and then the other. So are some tables, whose rows then line up.
    let rows_line_up = level * 10 >= fewer * 8;
    let are_two_tables = left.is_figures() && lines.iter().filter(|line| line.len() >= 4).count() * 2 >= fewer;
    let are_sentences = [&left, &right].iter().all(|side| side.0.iter().any(|piece| piece.text.ends_with('.')));
    match (left.is_wordy(), right.is_wordy()) {
        (true, true) if are_sentences => true,
        (true, true) => !rows_line_up || left.is_prose() || right.is_prose() || level * 10 < lines.len() * 8,

        _ => !rows_line_up || (left.is_prose() && fewer > 3) || (are_two_tables && right.is_wordy()),
    }
}
