//! What a grid holds, for telling whether it goes on from another.

use super::{Grid, Labels, Row, kinds};
use crate::file::writer::{is_figure, is_price};

/// What a column holds. One of a later kind may hold the earlier kinds too, as "No fee" stands among prices.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::file) enum Content {
    Words,
    Figures,
    Prices,
}

/// The first row of several cells.
pub(in crate::file) struct FirstRow<'a> {
    cells: &'a Row,
    pub is_emphasised: bool,
    /// Whether what it holds shows it to be no header.
    pub is_data: bool,
}

impl FirstRow<'_> {
    pub fn repeats(&self, labels: &Labels) -> bool {
        self.cells.iter().any(|(column, text)| labels.iter().any(|(at, label)| at == column && label.text == text.text))
    }
}

impl Grid {
    pub fn first_row(&self) -> Option<FirstRow<'_>> {
        let index = self.rows.iter().position(|row| row.len() > 1)?;
        let rows = &self.rows[index..];
        let is_emphasised = self.stands_out(index);
        let is_lone_price = rows.len() == 1 && rows[0].iter().any(|(_, text)| is_price(text));
        let is_data = !is_emphasised && (is_lone_price || kinds::starts_with_data(rows));
        Some(FirstRow { cells: &rows[0], is_emphasised, is_data })
    }

    /// Nothing for an empty column.
    pub fn content(&self, column: usize) -> Option<Content> {
        let content = |text: &str| match text {
            _ if is_price(text) => Content::Prices,
            _ if is_figure(text) => Content::Figures,
            _ => Content::Words,
        };
        kinds::column(&self.rows, column).map(content).max()
    }
}
