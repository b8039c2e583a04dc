//! Which lines of a table are one row. A label that wraps has to stay with its amount.

use std::ops::Range;

use super::prose::join_line;
use super::table::Table;
use super::words::{self, Piece, breaks_off};
use crate::ExtractError;
use crate::file::grid::Merge;
use crate::file::writer::{CURRENCIES, continues_sentence, is_figure, is_list_number, is_price};

/// The lines of one cell are at most this many ems apart.
pub(super) const CELL_LEADING: f64 = 1.5;

/// A piece of a line, with the columns that it covers.
type Placed = (Range<usize>, Piece);

/// The pieces of one row of a table, in the order of their lines.
pub(super) struct Row(pub Vec<Placed>);

impl Row {
    pub fn add_to(mut self, table: &mut Table, row: usize) -> Result<(), ExtractError> {
        if self.0.iter().all(|(_, piece)| piece.is_bold && !is_price(&piece.text)) {
            table.grid.emphasise(row);
        }
        table.pieces.extend(self.0.iter().map(|(_, piece)| (piece.size, piece.text.len())));
        self.0.sort_by_key(|(columns, _)| columns.start);
        for cell in self.0.chunk_by(|a, b| a.0.start == b.0.start) {
            let mut text = String::new();
            for (_, piece) in cell {
                join_line(&mut text, &words::readable(&piece.text), |_, _| true);
            }
            close_up_price(&mut text);
            // A leader that had little room is too short to have been told from an ellipsis.
            table.grid.add(row, cell[0].0.start, text.trim_end_matches(" ."))?;
            table.grid.merge(Merge { rows: row..row + 1, columns: cell[0].0.clone() });
        }
        Ok(())
    }

    /// Whether `line` holds the rest of cells that this row began.
    fn continues_in(&self, line: &[Placed]) -> bool {
        let above = |columns: &Range<usize>| self.0.iter().rfind(|(other, _)| other.start == columns.start);
        let (Some((_, last)), Some((first_columns, first))) = (self.0.last(), line.first()) else { return false };
        let leading = (first.baseline - last.baseline) / first.size.max(last.size);
        let stacks_figures = line.iter().any(|(columns, piece)| {
            is_figure(&piece.text)
                && above(columns).is_some_and(|(_, above)| is_figure(&above.text) && !words::runs_on(&above.text))
        });
        let is_drawn_later =
            |(columns, piece): &Placed| columns.start > first_columns.start && piece.order > first.order;
        let was_drawn_within = self.0.iter().any(is_drawn_later);
        if stacks_figures || leading >= if was_drawn_within { 1.5 * CELL_LEADING } else { CELL_LEADING } {
            return false;
        }
        // A cell that is centred in its row falls between the lines of its neighbours.
        let is_interleaved = leading < 0.8;
        let has_no_label = self.0.iter().any(|(columns, _)| columns.start < first_columns.start);
        let is_lone = line.len() == 1 || self.0.iter().all(|(columns, _)| columns.start == first_columns.start);
        let is_wrapped = above(first_columns).is_some_and(|(_, above)| {
            let is_aside = first.text.starts_with('(') && !first.text.split(' ').next().is_some_and(is_list_number);
            continues_sentence(&first.text) || is_aside || (is_lone && breaks_off(&above.text))
        });
        is_interleaved || was_drawn_within || is_wrapped || (has_no_label && !is_figure(&first.text))
    }
}

/// The space after a currency sign only lines the column up.
fn close_up_price(text: &mut String) {
    let after_sign = text.strip_prefix(CURRENCIES).and_then(|rest| rest.strip_prefix(' '));
    if let Some(digits) = after_sign.filter(|rest| rest.starts_with(char::is_numeric)) {
        text.remove(text.len() - digits.len() - 1);
    }
}

/// The rows of a table that was drawn cell by cell, which tells them apart wherever in its row a cell's text sits.
pub(super) fn as_drawn(mut pieces: Vec<Placed>) -> Option<Vec<Row>> {
    pieces.sort_by_key(|(_, piece)| piece.order);
    let is_same_row = |(columns, piece): &Placed, (next_columns, next): &Placed| {
        let is_same_cell = next.baseline - piece.baseline < CELL_LEADING * piece.size && piece.is_bold == next.is_bold;
        next_columns.start > columns.start || (next_columns.start == columns.start && is_same_cell)
    };
    let rows: Vec<&[Placed]> = pieces.chunk_by(is_same_row).collect();
    let is_above = |upper: &Piece, lower: &Piece| lower.baseline - upper.baseline > 0.3 * lower.size;
    // Text that is drawn line by line never goes back up.
    let goes_back_up = |row: &&[Placed]| row.windows(2).any(|pair| is_above(&pair[1].1, &pair[0].1));
    let are_stacked = rows.windows(2).all(|pair| {
        let lowest = pair[0].iter().map(|(_, piece)| piece).max_by(|a, b| a.baseline.total_cmp(&b.baseline));
        lowest.is_some_and(|lowest| pair[1].iter().all(|(_, piece)| is_above(lowest, piece)))
    });
    let lists_figures = |row: &&[Placed]| {
        row.windows(2).any(|pair| pair[0].0.start == pair[1].0.start && are_two_figures(&pair[0].1, &pair[1].1))
    };
    let is_telling = rows.len() > 1 && are_stacked && rows.iter().any(goes_back_up) && !rows.iter().any(lists_figures);
    is_telling.then(|| rows.into_iter().map(|row| Row(row.to_vec())).collect())
}

/// Whether a figure stands under another, and is not the rest of it as in a list of statutes.
fn are_two_figures(upper: &Piece, lower: &Piece) -> bool {
    is_figure(&upper.text) && is_figure(&lower.text) && !upper.shares_line(lower) && !words::runs_on(&upper.text)
}

/// Groups a table's lines into rows.
pub(super) fn rows(lines: Vec<Vec<Placed>>) -> Vec<Row> {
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
