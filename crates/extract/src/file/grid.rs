//! Cells as they sit on a sheet or page, made into tables whose first row is the header.
//!
//! A chunk of a long table repeats the first row, so titles and notes are lifted out of the table, stacked headers are
//! joined, and a merged label is given to every row that it covers.

use std::ops::Range;

use super::limits::{CELLS, TEXT_MIB};
use super::writer::{Writer, is_figure, on_one_line};
use crate::ExtractError;
use crate::linked::Linked;

/// The most rows that are joined into one header.
const HEADER_ROWS: usize = 3;

/// The most rows of notes that are looked past for a header.
const PREAMBLE_ROWS: usize = 8;
/// A row with a longer cell, in bytes, is not part of a header.
const LONGEST_HEADING: usize = 60;

/// Cells that show one value, that of the first.
#[derive(Clone, Debug)]
pub(super) struct Merge {
    pub rows: Range<usize>,
    pub columns: Range<usize>,
}

/// The cells that have text, as (column, text) in the order of their columns.
type Row = Vec<(usize, Linked)>;

/// A sparse table, so that one stray cell in a far corner costs nothing.
#[derive(Clone, Debug, Default)]
pub(super) struct Grid {
    rows: Vec<Row>,
    merges: Vec<Merge>,
    cells: usize,
    bytes: usize,
}

impl Grid {
    /// Adds `text` to a cell, after any text that it has.
    pub fn add(&mut self, row: usize, column: usize, text: impl Into<Linked>) -> Result<(), ExtractError> {
        let text = on_one_line(&text.into());
        if text.is_empty() {
            return Ok(());
        }
        self.cells += 1;
        self.bytes += text.size();
        CELLS.check(self.cells.max(row))?;
        TEXT_MIB.check_bytes(self.bytes)?;
        if self.rows.len() <= row {
            self.rows.resize_with(row + 1, Row::new);
        }
        let cells = &mut self.rows[row];
        match cells.binary_search_by_key(&column, |cell| cell.0) {
            Ok(found) => cells[found].1.append(&text.after(" ")),
            Err(place) => cells.insert(place, (column, text)),
        }
        Ok(())
    }

    pub fn merge(&mut self, merge: Merge) {
        if merge.rows.len() > 1 || merge.columns.len() > 1 {
            self.merges.push(merge);
        }
    }

    pub fn write(mut self, out: &mut Writer) -> Result<(), ExtractError> {
        let tables = self.tables();
        self.merges.sort_by_key(|merge| merge.rows.start);
        let headers: Vec<_> = tables.iter().map(|table| self.header(table)).collect();
        self.repeat_merged(&headers)?;

        let mut next = 0;
        for (table, header) in tables.into_iter().zip(headers) {
            write_lines(&self.rows[next..table.start], out);
            next = table.end;
            out.table(&dense(&mut self.rows[table], header.len())?);
        }
        write_lines(&self.rows[next..], out);
        TEXT_MIB.check_bytes(out.len())
    }

    /// The rows of each table. A table starts at a row of several cells, and a new one at a header after a blank row.
    fn tables(&self) -> Vec<Range<usize>> {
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

    /// Whether `table` is only a few lines such as "Updated: 1 July" above the real header, which is far wider.
    fn is_preamble(&self, table: &Range<usize>, header: usize) -> bool {
        table.len() <= PREAMBLE_ROWS
            && self.rows[table.clone()].iter().all(|row| row.len() <= 1 || has_figure(row) || row[0].1.ends_with(':'))
            && self.rows[table.clone()].iter().all(|row| row.len() < self.rows[header].len())
            && self.merges.is_empty()
            && self.is_header(header)
    }

    /// A row such as "Name change, No fee" is all words too, so a new header has to differ from the old one in its
    /// columns, or repeat some of it.
    fn is_new_header(&self, table: &Range<usize>, index: usize) -> bool {
        let (old, new) = (&self.rows[table.start], &self.rows[index]);
        let has_same_columns = old.iter().map(|cell| cell.0).eq(new.iter().map(|cell| cell.0));
        self.is_header(index)
            && (!has_same_columns || old.iter().zip(new).any(|(old, new)| old.0 == new.0 && old.1.text == new.1.text))
    }

    /// A header is all words, above a row that is not.
    fn is_header(&self, index: usize) -> bool {
        !has_figure(&self.rows[index]) && self.rows.get(index + 1).is_some_and(has_figure)
    }

    /// The rows that head a table: a heading that spans columns has the names of those columns under it.
    fn header(&self, table: &Range<usize>) -> Range<usize> {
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

    /// Repeats merged cells across the columns of a header, and down the rows of a body.
    fn repeat_merged(&mut self, headers: &[Range<usize>]) -> Result<(), ExtractError> {
        let width = self.rows.iter().filter_map(|row| row.last()).map(|cell| cell.0 + 1).max().unwrap_or(0);
        for Merge { rows, columns } in std::mem::take(&mut self.merges) {
            let Some(text) = self.get(rows.start, columns.start).cloned() else { continue };
            let header = headers.get(headers.partition_point(|header| header.end <= rows.start));
            let covered: Vec<_> =
                if header.is_some_and(|header| header.contains(&rows.start) && rows.start + 1 < header.end) {
                    (columns.start..columns.end.min(width)).map(|column| (rows.start, column)).collect()
                } else {
                    // The rows of a header become one, so its cells are not repeated downwards.
                    let first =
                        header.filter(|header| header.contains(&rows.start)).map_or(rows.start, |header| header.end);
                    let rows = first..rows.end.min(self.rows.len());
                    rows.filter(|&row| !self.rows[row].is_empty()).map(|row| (row, columns.start)).collect()
                };
            for (row, column) in covered {
                if self.get(row, column).is_none() {
                    self.add(row, column, text.clone())?;
                }
            }
        }
        Ok(())
    }

    fn get(&self, row: usize, column: usize) -> Option<&Linked> {
        let cells = self.rows.get(row)?;
        cells.binary_search_by_key(&column, |cell| cell.0).ok().map(|found| &cells[found].1)
    }
}

fn is_amount(text: &str) -> bool {
    is_figure(text) && text.contains(['$', '€', '£', '.'])
}

fn has_figure(row: &Row) -> bool {
    row.iter().any(|(_, text)| is_figure(text))
}

fn write_lines(rows: &[Row], out: &mut Writer) {
    for row in rows {
        out.paragraph(Linked::join(row.iter().map(|(_, text)| text.clone()), " "));
    }
}

/// Takes the text out of `rows`, without empty rows and columns, and with the first `header_rows` as one.
fn dense(rows: &mut [Row], header_rows: usize) -> Result<Vec<Vec<Linked>>, ExtractError> {
    let mut columns: Vec<usize> = rows.iter().flatten().map(|cell| cell.0).collect();
    columns.sort_unstable();
    columns.dedup();
    CELLS.check(columns.len().saturating_mul(rows.iter().filter(|row| !row.is_empty()).count()))?;

    let mut table: Vec<Vec<Linked>> = Vec::new();
    for (index, row) in rows.iter_mut().enumerate().filter(|(_, row)| !row.is_empty()) {
        if index == 0 || index >= header_rows {
            table.push(vec![Linked::default(); columns.len()]);
        }
        let last = table.len() - 1;
        for (column, text) in std::mem::take(row) {
            let cell = &mut table[last][columns.partition_point(|&other| other < column)];
            *cell = if cell.is_empty() { text } else { Linked::join([std::mem::take(cell), text], " ") };
        }
    }
    Ok(table)
}
