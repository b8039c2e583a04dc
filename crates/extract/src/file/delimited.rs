//! CSV and TSV.

use std::collections::BTreeMap;

use super::grid::Grid;
use super::writer::Writer;
use crate::{ExtractError, Extracted};

/// How many records decide the delimiter.
const SAMPLE: usize = 200;

/// `usual` is the delimiter that the file's name promises.
pub(super) fn read(text: &str, usual: u8) -> Result<Extracted, ExtractError> {
    let (delimiter, text) = delimiter_and_body(text, usual);
    let mut out = Writer::default();
    grid(text, delimiter)?.write(&mut out)?;
    Ok(Extracted::of(out.finish(None)))
}

/// The cells of a CSV or TSV file as they were typed, in whatever encoding and with whatever delimiter it was saved.
pub fn delimited_rows(bytes: &[u8]) -> Result<Vec<Vec<String>>, ExtractError> {
    let text = super::text::decode(bytes, None)?;
    let (delimiter, text) = delimiter_and_body(&text, b',');
    Ok(records(text, delimiter).map(|record| record.iter().map(str::to_owned).collect()).collect())
}

fn delimiter_and_body(text: &str, usual: u8) -> (u8, &str) {
    declared_delimiter(text).unwrap_or_else(|| (likeliest_delimiter(text, usual), text))
}

pub(super) fn grid(text: &str, delimiter: u8) -> Result<Grid, ExtractError> {
    let mut grid = Grid::default();
    // Programs that end their lines twice leave an empty one after each record.
    let is_double_spaced = text.lines().skip(1).step_by(2).all(str::is_empty);
    let mut row = 0;
    for record in records(text, delimiter) {
        // The parser passes over empty lines, which may part two tables.
        let follows_empty_line =
            record.position().is_some_and(|at| text.as_bytes().get(at.byte() as usize) == Some(&b'\n'));
        row += 1 + usize::from(follows_empty_line && !is_double_spaced);
        for (column, field) in record.iter().enumerate() {
            // Exports write ="007" to keep a spreadsheet from dropping the zeros.
            let literal = field.strip_prefix("=\"").and_then(|rest| rest.strip_suffix('"'));
            grid.add(row, column, literal.unwrap_or(field))?;
        }
    }
    Ok(grid)
}

/// Records of any length from text in memory cannot fail to be read.
fn records(text: &str, delimiter: u8) -> impl Iterator<Item = csv::StringRecord> {
    let reader =
        csv::ReaderBuilder::new().has_headers(false).flexible(true).delimiter(delimiter).from_reader(text.as_bytes());
    reader.into_records().flatten()
}

/// Excel's `sep=;` line, and the text after it.
fn declared_delimiter(text: &str) -> Option<(u8, &str)> {
    let (first, rest) = text.split_once('\n')?;
    match first.trim_matches('"').strip_prefix("sep=")?.as_bytes() {
        &[delimiter] => Some((delimiter, rest)),
        _ => None,
    }
}

/// The delimiter that gives the most records of one length. Commas lose a tie, as they also occur in amounts.
fn likeliest_delimiter(text: &str, usual: u8) -> u8 {
    let agreement = |delimiter: u8| {
        let mut lengths = BTreeMap::<usize, usize>::new();
        for record in records(text, delimiter).take(SAMPLE).filter(|record| record.len() > 1) {
            *lengths.entry(record.len()).or_default() += 1;
        }
        lengths.into_values().max()
    };
    let scored = [b',', b'|', b';', b'\t'].into_iter().filter_map(|delimiter| Some((agreement(delimiter)?, delimiter)));
    scored.max_by_key(|&(agreement, _)| agreement).map_or(usual, |(_, delimiter)| delimiter)
}
