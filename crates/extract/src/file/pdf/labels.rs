//! Names of columns that stand above a table's frame, as when a schedule has them in its page header.

use std::collections::BTreeMap;

use hayro::kurbo::Rect;

use super::table::Columns;
use super::words::{self, Line, Piece};
use crate::file::grid::Labels;
use crate::file::writer::is_figure;

/// How many ems above a frame its labels are looked for.
const REACH: f64 = 9.0;
/// The widest gap, in ems, between the labels and the frame or a title over it.
const WIDEST_GAP: f64 = 3.5;
/// The lines of a label are at most this many ems apart.
const LEADING: f64 = 2.0;
/// The most lines that a label has, and the most words on each.
const MOST_LINES: usize = 3;
const MOST_WORDS: usize = 4;

/// Moves the labels of the table in `frame` out of `words`. There are none unless half of the columns have one.
pub(super) fn take(words: &mut Vec<Piece>, frame: Rect, columns: &Columns) -> Labels {
    let is_above = |word: &Piece| {
        (0.0..REACH * word.size).contains(&(frame.y0 - word.baseline)) && word.right > frame.x0 && word.left < frame.x1
    };
    let above = words::lines(words::phrases(words.iter().filter(|word| is_above(word)).cloned().collect()));
    let lines = label_lines(&above, frame.y0, columns);
    let mut labels = BTreeMap::<usize, Vec<&str>>::new();
    for piece in lines.iter().flatten() {
        if let Some(column) = column_under(piece, columns) {
            labels.entry(column).or_default().push(&piece.text);
        }
    }
    if labels.len() < 2 || labels.len() * 2 < columns.len() {
        return Labels::new();
    }
    words.retain(|word| !(is_above(word) && lines.iter().flatten().any(|piece| piece.shares_line(word))));
    labels.into_iter().map(|(column, lines)| (column, words::readable(&lines.join(" ")).into())).collect()
}

/// The last few of `lines`, or those before a title, if each of their pieces could name a column.
fn label_lines<'a>(mut lines: &'a [Line], mut top: f64, columns: &Columns) -> &'a [Line] {
    let is_near = |line: &Line, top: f64| top - line[0].baseline < WIDEST_GAP * line[0].size;
    if let [before @ .., title] = lines
        && title.len() == 1
        && is_near(title, top)
    {
        (lines, top) = (before, title[0].baseline - title[0].size);
    }
    let is_label = |piece: &Piece| {
        (1..=MOST_WORDS).contains(&piece.word_count())
            && !is_figure(&piece.text)
            && !piece.text.contains(':')
            && column_under(piece, columns).is_some()
    };
    let are_labels = |line: &Line| line.iter().all(is_label);
    let Some(last) = lines.last().filter(|last| last.len() > 1 && are_labels(last) && is_near(last, top)) else {
        return &[];
    };
    let is_upper_line = |pair: &&[Line]| {
        let is_over_a_label = |piece: &Piece| last.iter().any(|label| label.overlaps(piece));
        let is_close = pair[1][0].baseline - pair[0][0].baseline < LEADING * last[0].size;
        is_close && are_labels(&pair[0]) && pair[0].iter().all(is_over_a_label)
    };
    let upper_lines = lines.windows(2).rev().take(MOST_LINES - 1).take_while(is_upper_line).count();
    &lines[lines.len() - 1 - upper_lines..]
}

fn column_under(piece: &Piece, columns: &Columns) -> Option<usize> {
    let slack = 0.5 * piece.size;
    let mut columns = columns.iter();
    columns.find(|(_, extent)| extent.start - slack < piece.left && piece.right < extent.end + slack).map(|(&at, _)| at)
}
