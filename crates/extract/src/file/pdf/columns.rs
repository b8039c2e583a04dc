//! Tells columns of text, which are read one after the other, from columns of a table, which are read across.
//!
//! Both have a gutter. Reading a table downwards parts each amount from its label, so it takes evidence to do so.

use std::ops::Range;

use super::words::{self, CELL_GAP, Line, Piece, is_bullet};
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
            let rows = without_next_heading(lines, without_margins(lines, start..start + run.len()));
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

/// Leaves out a short heading under the columns, which is clear of the gutter but belongs to what follows.
fn without_next_heading(lines: &[Line], mut rows: Range<usize>) -> Range<usize> {
    if let [.., above, last] = &lines[rows.clone()]
        && let [heading] = &last[..]
        && rows.end < lines.len()
        && above.iter().all(|piece| heading.size > 1.1 * piece.size || (heading.is_bold && !piece.is_bold))
    {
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

    /// How many paragraphs start on this side after its first, and how many of those beside the middle of a sentence.
    fn starts_beside(&self, other: &Side<'_>) -> (usize, usize) {
        let usual = words::median(self.0.windows(2).map(|pair| pair[1].baseline - pair[0].baseline)).unwrap_or(0.0);
        let starts = self.0.windows(2).filter(|pair| pair[1].baseline - pair[0].baseline > 1.4 * usual);
        let cuts_sentence = |pair: &&[&Piece]| {
            let start = pair[1];
            let beside =
                other.0.get(other.0.partition_point(|piece| piece.baseline < start.baseline - start.size / 2.0));
            beside.is_some_and(|piece| piece.baseline < start.baseline + start.size && continues_sentence(&piece.text))
        };
        (starts.clone().count(), starts.filter(cuts_sentence).count())
    }

    fn is_links(&self) -> bool {
        self.is_wordy() && self.share(|piece| piece.link.is_some()) >= 0.8
    }

    fn is_wordy(&self) -> bool {
        self.share(|piece| piece.word_count() >= 3) >= 0.5
    }

    fn is_figures(&self) -> bool {
        self.share(|piece| is_figure(&piece.text) || piece.text.starts_with(['$', '€', '£'])) >= 0.5
    }
}

/// Whether each side is prose whose paragraphs pay no heed to the other's. The cells of a row start together.
fn flow_apart(left: &Side<'_>, right: &Side<'_>) -> bool {
    let (left_starts, left_cuts) = left.starts_beside(right);
    let (right_starts, right_cuts) = right.starts_beside(left);
    let cut_often = left_cuts.min(right_cuts) > 0 && (left_cuts + right_cuts) * 3 >= left_starts + right_starts;
    cut_often && left.is_prose() && right.is_prose()
}

/// Whether half of the lines on each side start with a bullet.
fn are_bulleted(lines: &[Line], edge: f64) -> bool {
    [false, true].into_iter().all(|is_right| {
        let starts = lines.iter().filter_map(|line| line.iter().find(|piece| (piece.left >= edge) == is_right));
        let bullets = starts.clone().filter(|piece| piece.text.split(' ').next().is_some_and(is_bullet));
        bullets.count() * 2 >= starts.count()
    })
}

fn are_columns(lines: &[Line], edge: f64) -> bool {
    let (mut left, mut right) = (Side::default(), Side::default());
    let mut drawn = Vec::new();
    let mut pairs = Vec::new();
    for line in lines {
        let (before, after) = line.split_at(line.partition_point(|piece| piece.left < edge));
        let facing = before.iter().rfind(|piece| !piece.text.is_empty());
        let faced = after.iter().find(|piece| !piece.text.is_empty() && !piece.is_marker());
        left.0.extend(facing);
        right.0.extend(faced);
        drawn
            .extend(facing.map(|piece| (piece.order, false)).into_iter().chain(faced.map(|piece| (piece.order, true))));
        pairs.extend(facing.zip(faced).filter(|(a, b)| (a.baseline - b.baseline).abs() < 0.2 * a.size));
    }
    let level = pairs.len();
    let fewer = left.0.len().min(right.0.len());
    let is_hanging = left.share(Piece::is_marker) > 0.5;
    let is_river = left.0.iter().all(|piece| edge - piece.right < 0.6 * CELL_GAP * piece.size) && fewer < 4;
    if fewer < 2 || is_hanging || is_river || !left.is_beside(&right) || !right.is_beside(&left) || right.is_figures() {
        return false;
    }

    // A form's number and its name lead to one place, and are one row.
    let are_two_lists = left.is_links() && right.is_links() && pairs.iter().all(|(a, b)| a.link != b.link);
    if are_two_lists || are_bulleted(lines, edge) || flow_apart(&left, &right) {
        return true;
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
