//! Where a grid's tables start and end, and which of their rows are headings.

use std::collections::BTreeSet;
use std::ops::Range;

use super::kinds::{self, SAMPLE, has_figure, is_amount, is_labelled, is_year};
use super::{Grid, Merge, Row};
use crate::file::writer::is_figure;

/// The most rows that are joined into one header.
const HEADER_ROWS: usize = 3;

/// The most rows of notes that are looked past for a header.
const PREAMBLE_ROWS: usize = 8;
/// A row with a longer cell, in bytes, is not part of a header.
const LONGEST_HEADING: usize = 60;

impl Grid {
    /// The rows of each table. A table starts at a row of several cells, and a new one at a header after a blank row.
    pub(super) fn tables(&self) -> Vec<Range<usize>> {
        let mut tables: Vec<Range<usize>> = Vec::new();
        let mut after_blank = false;
        for (index, row) in self.rows.iter().enumerate() {
            match (row.len(), tables.last_mut()) {
                (0, _) => after_blank = true,
                (1, Some(table)) if table.end == index && self.rows[table.start][0].0 < row[0].0 => table.end += 1,
                (1, _) => {}
                (_, Some(table)) if self.is_preamble(table, index) => (*table, after_blank) = (index..index + 1, false),
                (_, Some(table)) if !(after_blank && self.is_new_header(table, index)) => {
                    (table.end, after_blank) = (index + 1, false);
                }
                _ => {
                    tables.push(index..index + 1);
                    after_blank = false;
                }
            }
        }
        tables
    }

    /// Whether `table` is only a few lines such as "Updated: 1 July" above the real header.
    fn is_preamble(&self, table: &Range<usize>, header: usize) -> bool {
        let is_note = |row: &Row| {
            let is_narrower = row.len() < self.rows[header].len();
            row.len() <= 1
                || (is_labelled(row) && !is_labelled(&self.rows[header]))
                || (is_narrower && self.merges.is_empty() && (has_figure(row) || row[0].1.ends_with(':')))
        };
        table.len() <= PREAMBLE_ROWS && self.rows[table.clone()].iter().all(is_note) && self.is_header(header)
    }

    /// A row such as "Name change, No fee" is all words too, so a new header has to be set as one, differ from the old
    /// one in its columns, repeat some of it, or stand over figures of another kind.
    fn is_new_header(&self, table: &Range<usize>, index: usize) -> bool {
        let (old, new) = (&self.rows[table.start], &self.rows[index]);
        if self.emphasised.contains(&index) && !has_figure(new) {
            return true;
        }
        let has_same_columns = old.iter().map(|cell| cell.0).eq(new.iter().map(|cell| cell.0));
        let repeats = old.iter().zip(new).any(|(old, new)| old.1.text == new.1.text);
        let body = &self.rows[table.start + 1..table.end];
        let changes_kind =
            || body.iter().rev().take(SAMPLE).any(has_figure) && kinds::has_other_figures(&self.rows[index + 1], body);
        self.is_header(index) && (!has_same_columns || repeats || changes_kind())
    }

    /// A header is all words, above a row that is not.
    fn is_header(&self, index: usize) -> bool {
        !has_figure(&self.rows[index]) && self.rows.get(index + 1).is_some_and(has_figure)
    }

    /// A CSV has no merged cells, so a heading over several columns is followed by empty ones.
    pub(super) fn implied_merges(&self) -> Vec<Merge> {
        let mut merges = Vec::new();
        for top in (0..self.rows.len().saturating_sub(2)).filter(|&top| self.is_upper_header(top)) {
            let (upper, lower) = (&self.rows[top], &self.rows[top + 1]);
            let ends = upper.iter().skip(1).map(|cell| cell.0).chain(lower.last().map(|cell| cell.0 + 1));
            let spans = upper.iter().zip(ends).map(|(cell, end)| cell.0..end).filter(|columns| columns.len() > 1);
            merges.extend(spans.map(|columns| Merge { rows: top..top + 1, columns }));
        }
        merges
    }

    /// Whether a row opens a table, and names groups of the columns that the next row names one by one.
    fn is_upper_header(&self, index: usize) -> bool {
        let (upper, lower) = (&self.rows[index], &self.rows[index + 1]);
        let is_first = index == 0 || self.rows[index - 1].len() <= 1;
        if !is_first || upper.len() < 2 || lower.len() < 2 || !self.is_header(index + 1) {
            return false;
        }
        let is_heading = |text: &str| !text.ends_with(':') && (is_year(text) || !is_figure(text));
        let is_unnamed = |column: usize| upper.binary_search_by_key(&column, |cell| cell.0).is_err();
        // Under a header that only lacks its last names, a row of words is a row like any other.
        let is_staggered =
            lower[0].0 > upper[0].0 || lower.iter().any(|cell| cell.0 < upper[upper.len() - 1].0 && is_unnamed(cell.0));
        upper.iter().all(|(_, text)| is_heading(text)) && is_staggered && lower.iter().any(|cell| is_unnamed(cell.0))
    }

    /// The rows that head a table: a heading that spans columns has the names of those columns under it.
    pub(super) fn header(&self, table: &Range<usize>) -> Range<usize> {
        let is_subdivided = |row: usize| {
            let first = self.merges.partition_point(|merge| merge.rows.start < row);
            let merges = self.merges[first..].iter().take_while(|merge| merge.rows.start == row);
            let below = &self.rows[row + 1];
            let is_data = below.iter().any(|(_, text)| text.len() > LONGEST_HEADING || is_amount(text))
                || (has_figure(below) && below[0].0 <= self.rows[table.start][0].0);
            let names_columns = |merge: &Merge| below.iter().filter(|cell| merge.columns.contains(&cell.0)).count() > 1;
            !is_data && merges.into_iter().any(names_columns)
        };
        let more =
            (table.start..table.end.saturating_sub(2)).take(HEADER_ROWS - 1).take_while(|&row| is_subdivided(row));
        table.start..table.start + 1 + more.count()
    }
}

/// The first column of each further table in these rows. An empty column may only make space, so it parts two tables
/// only if each has its own column of names, and figures after that.
pub(super) fn later_tables(rows: &[Row], header_rows: usize) -> Vec<usize> {
    let used = Vec::from_iter(rows.iter().flatten().map(|cell| cell.0).collect::<BTreeSet<_>>());
    let body = &rows[header_rows.min(rows.len())..rows.len().min(SAMPLE)];
    let has_figures = |column: &usize| kinds::column(body, *column).any(is_figure);
    let is_a_table = |columns: &[usize]| {
        let is_headed = kinds::column(&rows[..header_rows], columns[0]).next().is_some();
        is_headed && !has_figures(&columns[0]) && columns.iter().any(has_figures)
    };
    let groups: Vec<&[usize]> = used.chunk_by(|column, next| column + 1 == *next).collect();
    if groups.len() > 1 && groups.iter().all(|group| is_a_table(group)) {
        groups[1..].iter().map(|group| group[0]).collect()
    } else {
        Vec::new()
    }
}
