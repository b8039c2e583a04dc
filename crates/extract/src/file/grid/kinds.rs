//! What kind of thing a cell or a row holds.

use super::Row;
use crate::file::writer::is_figure;
use crate::linked::Linked;
use crate::table;

/// How many rows are enough to tell what a column holds.
pub(super) const SAMPLE: usize = 20;

pub(super) fn is_amount(text: &str) -> bool {
    is_figure(text) && text.contains(['$', '€', '£', '.'])
}

pub(super) fn has_figure(row: &Row) -> bool {
    row.iter().any(|(_, text)| is_figure(text))
}

pub(super) fn is_year(text: &str) -> bool {
    text.trim_end_matches([' ', '*']).parse().is_ok_and(|year: u32| (1900..2100).contains(&year))
}

pub(super) fn is_labelled(row: &Row) -> bool {
    table::is_labelled(row.iter().map(|(_, text)| text))
}

/// A text with each number as one zero, which amounts, dates, times and telephone numbers share with their like.
fn shape(text: &str) -> String {
    let mut shape = String::new();
    for c in text.chars().filter(|c| !matches!(c, ' ' | ',' | '.' | '*')) {
        if !(c.is_numeric() && shape.ends_with('0')) {
            shape.push(if c.is_numeric() { '0' } else { c });
        }
    }
    shape
}

/// The same, but one for all plain numbers and amounts.
fn kind(text: &str) -> String {
    shape(text).replace(['$', '€', '£', '%'], "")
}

pub(super) fn column(rows: &[Row], column: usize) -> impl Iterator<Item = &str> {
    rows.iter().filter_map(move |row| Some(&*row[row.binary_search_by_key(&column, |cell| cell.0).ok()?].1))
}

/// Whether each figure of `row` is of another kind than all that its column has in `above`.
pub(super) fn has_other_figures(row: &Row, above: &[Row]) -> bool {
    let above = &above[above.len().saturating_sub(SAMPLE)..];
    let mut figures = row.iter().filter(|(_, text)| is_figure(text));
    figures.all(|(at, text)| column(above, *at).all(|earlier| kind(earlier) != kind(text)))
}

/// Whether the first row is like those under it. As a header, its values would label theirs.
pub(super) fn starts_with_data(rows: &[Row]) -> bool {
    let Some((first, below)) = rows.split_first().filter(|(_, below)| !below.is_empty()) else { return false };
    let below = &below[..below.len().min(SAMPLE)];
    let is_an_entry = |row: &Row| table::is_entry(row.iter().map(|(_, text)| text));
    (is_an_entry(first) && below.iter().any(is_an_entry))
        || (has_like_figures(first, below) && !counts_its_columns(first))
        || is_numbered_before(first, &below[0])
}

/// Whether two rows start with their numbers in a list, as 39 and 40 do.
fn is_numbered_before(row: &Row, next: &Row) -> bool {
    let number = |row: &Row| row.first()?.1.trim_end_matches('.').parse::<u16>().ok().map(u32::from);
    number(row).zip(number(next)).is_some_and(|(number, next)| number + 1 == next)
}

/// Whether a row has numbers like those under them, in at least as many columns as it has something else over figures.
fn has_like_figures(row: &Row, below: &[Row]) -> bool {
    let is_like_its_column = |(at, text): &&(usize, Linked)| {
        // Words that come again are a merged heading, with a note's mark for their number.
        let is_alike = |other: &str| shape(other) == shape(text) && (other != text.text || is_figure(text));
        text.contains(char::is_numeric) && !is_year(text) && column(below, *at).any(is_alike)
    };
    let (alike, others): (Vec<_>, Vec<_>) = row.iter().partition(is_like_its_column);
    let headings = others.iter().filter(|(at, _)| column(below, *at).any(is_figure));
    !alike.is_empty() && alike.len() >= headings.count()
}

/// Whether a row holds a count such as 1, 2, 3, as the sizes of a household do above their limits of income.
fn counts_its_columns(row: &Row) -> bool {
    let numbers: Vec<u32> = row.iter().filter_map(|(_, text)| text.parse().ok()).collect();
    numbers.len() > 2 && numbers.array_windows().all(|[number, next]| number.checked_add(1) == Some(*next))
}
