//! Cells as they sit on a sheet or page, made into tables whose first row is the header.
//!
//! A chunk of a long table repeats the first row, so titles and notes are lifted out of the table, stacked headers are
//! joined, and a merged label is given to every row that it covers.

mod bounds;
mod kinds;
mod survey;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

pub(super) use self::survey::Content;
use super::limits::{CELLS, TEXT_MIB};
use super::writer::{Writer, on_one_line};
use crate::ExtractError;
use crate::linked::Linked;

/// Cells that show one value, that of the first.
#[derive(Clone, Debug)]
pub(super) struct Merge {
    pub rows: Range<usize>,
    pub columns: Range<usize>,
}

/// The cells that have text, as (column, text) in the order of their columns.
type Row = Vec<(usize, Linked)>;

/// The names of columns, as one row.
pub(super) type Labels = Row;

/// A sparse table, so that one stray cell in a far corner costs nothing.
#[derive(Clone, Debug, Default)]
pub(super) struct Grid {
    rows: Vec<Row>,
    merges: Vec<Merge>,
    /// The rows that the file itself sets apart as headings.
    emphasised: BTreeSet<usize>,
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

    pub fn emphasise(&mut self, row: usize) {
        self.emphasised.insert(row);
    }

    pub fn write(self, out: &mut Writer) -> Result<(), ExtractError> {
        self.write_under(None, out).map(drop)
    }

    /// With `lent` labels, the first row is data and they are its header. Returns the last table's header, if any.
    pub fn write_under(mut self, mut lent: Option<Labels>, out: &mut Writer) -> Result<Option<Labels>, ExtractError> {
        if self.merges.is_empty() {
            self.merges = self.implied_merges();
        }
        let tables = self.tables();
        self.merges.sort_by_key(|merge| merge.rows.start);
        let mut headers: Vec<_> = tables.iter().map(|table| self.header(table)).collect();
        if let Some(first) = headers.first_mut().filter(|_| lent.is_some()) {
            first.end = first.start;
        }
        self.repeat_merged(&headers)?;

        let mut next = 0;
        let mut labels = None;
        for (table, header) in tables.into_iter().zip(headers) {
            write_lines(&self.rows[next..table.start], out);
            next = table.end;
            let is_emphasised = self.stands_out(table.start);
            for mut rows in side_by_side(&mut self.rows[table], header.len()) {
                let has_header = header.len() > 1 || is_emphasised || !kinds::starts_with_data(&rows);
                labels = lent.take().or_else(|| has_header.then(|| joined(rows.drain(..header.len()))));
                out.table(&dense(labels.clone().unwrap_or_default(), rows)?);
            }
        }
        write_lines(&self.rows[next..], out);
        TEXT_MIB.check_bytes(out.len())?;
        Ok(labels)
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

    /// A row does not stand out if those under it are all emphasised too.
    fn stands_out(&self, row: usize) -> bool {
        let is_plain = |(index, cells): (usize, &Row)| !cells.is_empty() && !self.emphasised.contains(&index);
        self.emphasised.contains(&row) && self.rows.iter().enumerate().skip(row).take(kinds::SAMPLE).any(is_plain)
    }

    fn get(&self, row: usize, column: usize) -> Option<&Linked> {
        let cells = self.rows.get(row)?;
        cells.binary_search_by_key(&column, |cell| cell.0).ok().map(|found| &cells[found].1)
    }
}

fn write_lines(rows: &[Row], out: &mut Writer) {
    for row in rows {
        out.paragraph(Linked::join(row.iter().map(|(_, text)| text.clone()), " "));
    }
}

/// Takes the cells out of `rows`, as one table or as several that stand side by side.
fn side_by_side(rows: &mut [Row], header_rows: usize) -> Vec<Vec<Row>> {
    let mut tables = Vec::new();
    for start in bounds::later_tables(rows, header_rows).into_iter().rev().chain([0]) {
        tables.push(rows.iter_mut().map(|row| row.split_off(row.partition_point(|cell| cell.0 < start))).collect());
    }
    tables.reverse();
    tables
}

/// The rows of a header as one.
fn joined(rows: impl Iterator<Item = Row>) -> Labels {
    let mut columns = BTreeMap::<usize, Vec<Linked>>::new();
    for (column, text) in rows.flatten() {
        columns.entry(column).or_default().push(text);
    }
    columns.into_iter().map(|(column, texts)| (column, Linked::join(texts, " "))).collect()
}

/// The header, which may be blank, and then the rows, without empty rows and columns.
fn dense(header: Labels, mut rows: Vec<Row>) -> Result<Vec<Vec<Linked>>, ExtractError> {
    rows.retain(|row| !row.is_empty());
    let mut columns: Vec<usize> = rows.iter().flatten().chain(&header).map(|cell| cell.0).collect();
    columns.sort_unstable();
    columns.dedup();
    CELLS.check(columns.len().saturating_mul(rows.len() + usize::from(!header.is_empty())))?;

    let spread = |row: Row| {
        let mut cells = vec![Linked::default(); columns.len()];
        for (column, text) in row {
            cells[columns.partition_point(|&other| other < column)] = text;
        }
        cells
    };
    Ok([header].into_iter().chain(rows).map(spread).collect())
}
