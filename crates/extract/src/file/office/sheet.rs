//! The cells of one XLSX sheet, as a spreadsheet shows them.

use std::ops::RangeInclusive;

use super::cell_styles::Font;
use super::workbook::{RichText, Workbook};
use super::xml::{self, Path, Step};
use crate::ExtractError;
use crate::file::grid::{Grid, Merge};
use crate::look::{Colour, Look};

#[derive(Default)]
pub(super) struct Sheet {
    pub grid: Grid,
    /// Whether a hidden row or column has text.
    pub has_hidden_cells: bool,
    /// Whether a cell has text that its colour or its format hides.
    pub has_unseen_text: bool,
    pub has_uncalculated_formula: bool,
}

pub(super) fn read(xml: &str, book: &Workbook) -> Result<Sheet, ExtractError> {
    // Rows that a filter hides are one click away, and as current as the others.
    let is_filtered = xml.contains("filterColumn");
    // A table's style or a condition may fill a cell whose own style does not.
    let has_other_fills = ["tablePart ", "conditionalFormatting "].iter().any(|element| xml.contains(element));
    let paper = Look::on(if has_other_fills { Colour::Unknown } else { Colour::WHITE });
    let mut reader = Reader { is_filtered, paper, ..Reader::default() };
    xml::walk(xml, |step, path| {
        match step {
            Step::Text(text) if path.is(&["v"]) => reader.cell.value += text,
            Step::Close(_) if path.is(&["c"]) => reader.finish_cell(book)?,
            Step::Close(_) if path.is(&["row"]) => reader.finish_row(),
            _ if path.is_within("is") => reader.cell.inline.take(&step, path, &mut reader.cell.font, &book.theme),
            Step::Open => reader.open(path),
            _ => {}
        }
        Ok(())
    })?;
    Ok(reader.sheet)
}

/// Rows and columns are counted from 1, as in the file.
#[derive(Default)]
struct Reader {
    sheet: Sheet,
    is_filtered: bool,
    paper: Look,
    hidden_columns: Vec<RangeInclusive<usize>>,
    row: usize,
    is_row_hidden: bool,
    /// Whether all its text so far is in bold, once it has some.
    is_row_bold: Option<bool>,
    column: usize,
    cell: Cell,
}

#[derive(Default)]
struct Cell {
    kind: String,
    style: usize,
    has_formula: bool,
    value: String,
    inline: RichText,
    font: Font,
}

impl Reader {
    fn open(&mut self, path: &Path<'_>) {
        // A collapsed group is like a closed accordion: part of what the sheet says.
        let is_flat =
            || ["ht", "width"].iter().any(|size| path.attribute(size).is_some_and(|size| size.parse() == Ok(0.0)));
        let is_hidden =
            || (path.flag("hidden") == Some(true) || is_flat()) && path.number("outlineLevel").unwrap_or(0) == 0;
        if path.is(&["c"]) {
            let stated = path.attribute("r").and_then(|name| position(&name));
            self.column = stated.map_or(self.column + 1, |(_, column)| column);
            self.cell.kind = path.attribute("t").unwrap_or_default().into();
            self.cell.style = path.number("s").unwrap_or(0);
        } else if path.is(&["c", "f"]) {
            self.cell.has_formula = true;
        } else if path.is(&["sheetData", "row"]) {
            (self.row, self.column) = (path.number("r").unwrap_or(self.row.saturating_add(1)), 0);
            self.is_row_hidden = !self.is_filtered && is_hidden();
        } else if path.is(&["cols", "col"]) && is_hidden() {
            self.hidden_columns.extend(path.number("min").zip(path.number("max")).map(|(first, last)| first..=last));
        } else if let Some(merge) = path.is(&["mergeCell"]).then(|| merge(&path.attribute("ref")?)).flatten() {
            self.sheet.grid.merge(merge);
        }
    }

    fn finish_row(&mut self) {
        if self.is_row_bold.take() == Some(true) {
            self.sheet.grid.emphasise(self.row);
        }
    }

    fn finish_cell(&mut self, book: &Workbook) -> Result<(), ExtractError> {
        let mut cell = std::mem::take(&mut self.cell);
        // Some programs that cannot calculate store 0 for every formula.
        if cell.has_formula && book.awaits_calculation && cell.value == "0" {
            cell.value.clear();
        }
        self.sheet.has_uncalculated_formula |= cell.has_formula && cell.value.is_empty() && cell.kind != "str";
        let is_bold = book.styles.get(cell.style).is_some_and(|style| style.is_bold);
        let (text, has_unseen_text) = cell.shown(book, self.paper);
        self.sheet.has_unseen_text |= has_unseen_text;
        if self.is_row_hidden || self.hidden_columns.iter().any(|columns| columns.contains(&self.column)) {
            self.sheet.has_hidden_cells |= !text.is_empty();
            return Ok(());
        }
        if !text.is_empty() {
            self.is_row_bold = Some(is_bold && self.is_row_bold != Some(false));
        }
        self.sheet.grid.add(self.row, self.column, text)
    }
}

impl Cell {
    /// What the cell shows, and whether it has text besides.
    fn shown(self, book: &Workbook, paper: Look) -> (String, bool) {
        let style = book.styles.get(self.style);
        let look = style.map(|style| style.look).unwrap_or_default().within(paper);
        let value = match (self.kind.as_str(), self.value.trim()) {
            _ if style.is_some_and(|style| style.is_struck) => String::new(),
            ("s", index) => {
                let string = index.parse().ok().and_then(|index: usize| book.strings.get(index));
                return string.map(|string| string.shown(look)).unwrap_or_default();
            }
            ("inlineStr", _) => return self.inline.shown(look),
            ("b", "0") => "FALSE".into(),
            ("b", "1") => "TRUE".into(),
            ("d", date) => date.trim_end_matches("T00:00:00").replace('T', " "),
            ("" | "n", number) => match (number.parse::<f64>(), style.and_then(|style| style.format.as_ref())) {
                (Ok(number), Some(format)) => format.format(past_half(number), &book.options),
                (Ok(number), None) => general(number),
                (Err(_), _) => self.value,
            },
            _ => self.value,
        };
        RichText::plain(value).shown(look)
    }
}

/// 1.005 is stored a hair under the half, and a spreadsheet still rounds it up.
fn past_half(number: f64) -> f64 {
    if number.fract() == 0.0 { number } else { number * (1.0 + 2.0 * f64::EPSILON) }
}

/// A spreadsheet keeps 15 digits, which hides the noise of binary fractions.
fn general(number: f64) -> String {
    format!("{number:.14e}").parse().unwrap_or(number).to_string()
}

/// The row and column of a name such as `AB12`.
fn position(name: &str) -> Option<(usize, usize)> {
    let (letters, digits) = name.split_at(name.bytes().take(3).take_while(u8::is_ascii_uppercase).count());
    let column = letters.bytes().fold(0, |column, letter| column * 26 + usize::from(letter - b'A') + 1);
    Some((digits.parse::<u32>().ok()? as usize, column))
}

fn merge(range: &str) -> Option<Merge> {
    let (first, last) = range.split_once(':')?;
    let ((top, left), (bottom, right)) = (position(first)?, position(last)?);
    Some(Merge { rows: top..bottom + 1, columns: left..right + 1 })
}
