//! Which lines of a table are one row. A label that wraps has to stay with its amount.

use std::ops::Range;

use super::prose::join_line;
use super::words::{self, Piece, breaks_off};
use crate::ExtractError;
use crate::file::grid::{Grid, Merge};
use crate::file::writer::{continues_sentence, is_figure, is_list_number};

/// The lines of one cell are at most this many ems apart.
pub(super) const CELL_LEADING: f64 = 1.5;

/// A piece of a line, with the columns that it covers.
type Placed = (Range<usize>, Piece);

/// The pieces of one row of a table, in the order of their lines.
pub(super) struct Row(pub Vec<Placed>);

impl Row {
    pub fn add_to(mut self, grid: &mut Grid, row: usize) -> Result<(), ExtractError> {
        self.0.sort_by_key(|(columns, _)| columns.start);
        for cell in self.0.chunk_by(|a, b| a.0.start == b.0.start) {
            let mut text = String::new();
            for (_, piece) in cell {
                join_line(&mut text, &words::readable(&piece.text), |_, _| true);
            }
            // A leader that had little room is too short to have been told from an ellipsis.
            grid.add(row, cell[0].0.start, text.trim_end_matches(" ."))?;
            grid.merge(Merge { rows: row..row + 1, columns: cell[0].0.clone() });
        }
        Ok(())
    }

    /// Whether `line` holds the rest of cells that this row began.
    fn continues_in(&self, line: &[Placed]) -> bool {
        let above = |columns: &Range<usize>| self.0.iter().rfind(|(other, _)| other.start == columns.start);
        let (Some((_, last)), Some((first_columns, first))) = (self.0.last(), line.first()) else { return false };
        let leading = (first.baseline - last.baseline) / first.size.max(last.size);
        let stacks_figures = line.iter().any(|(columns, piece)| {
            is_figure(&piece.text) && above(columns).is_some_and(|(_, above)| is_figure(&above.text))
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
