//! What an XLS hides. `anydoc` leaves out hidden sheets, rows and columns without a word, and reads the cells that
//! their formatting hides. So it is given a copy in which those are blank.

use std::collections::HashSet;
use std::ops::Range;

use super::compound::{Compound, u16_at, u32_at};

/// Record types, from [MS-XLS].
const SHEET: u16 = 0x0085;
const ROW: u16 = 0x0208;
const COLUMNS: u16 = 0x007D;
const FONT: u16 = 0x0031;
const NUMBER_FORMAT: u16 = 0x041E;
const CELL_FORMAT: u16 = 0x00E0;
const CONDITIONAL_FORMAT: u16 = 0x01B0;
const PASSWORD: u16 = 0x002F;
const BLANK: u16 = 0x0201;
/// A shared string, a string, a number, a short number and a formula. Each starts with its row, column and format.
const CELLS: [u16; 5] = [0x00FD, 0x0204, 0x0203, 0x027E, 0x0006];
/// Short numbers side by side, each with its format.
const NUMBERS: u16 = 0x00BD;

/// The copy, and whether the workbook hides anything. `None` for a file that Excel 97 and later would not write.
pub(super) fn blank_unseen(bytes: &[u8]) -> Option<(Vec<u8>, bool)> {
    let mut file = Compound::open(bytes)?;
    let mut book = file.stream("Workbook")?;
    let records = records(&book);
    let of_type =
        |wanted: u16| records.iter().filter(move |(kind, _)| *kind == wanted).map(|(_, body)| &book[body.clone()]);
    if of_type(PASSWORD).next().is_some() {
        return None;
    }
    let has_bit = |body: &[u8], offset: usize, mask: u16| u16_at(body, offset).is_some_and(|flags| flags & mask != 0);
    let mut hides = of_type(SHEET).any(|sheet| has_bit(sheet, 4, 3))
        || of_type(ROW).any(|row| has_bit(row, 12, 0x20))
        || of_type(COLUMNS).any(|columns| has_bit(columns, 8, 1));

    let formats = Formats {
        inks: of_type(FONT).map(|font| u16_at(font, 4).unwrap_or(0)).collect(),
        blank_codes: of_type(NUMBER_FORMAT)
            .filter(|code| code.get(5..) == Some(b";;;"))
            .filter_map(|code| u16_at(code, 0))
            .collect(),
        has_conditions: of_type(CONDITIONAL_FORMAT).next().is_some(),
    };
    let hiding: Vec<bool> = of_type(CELL_FORMAT).map(|format| formats.hides(format) == Some(true)).collect();
    let is_hiding =
        |format: &[u8]| u16_at(format, 0).is_some_and(|format| hiding.get(usize::from(format)) == Some(&true));
    for (kind, body) in &records {
        let cells = book[body.clone()].get(4..).unwrap_or_default();
        if (CELLS.contains(kind) && is_hiding(cells)) || (*kind == NUMBERS && cells.chunks_exact(6).all(is_hiding)) {
            book[body.start - 4..body.start - 2].copy_from_slice(&BLANK.to_le_bytes());
            hides = true;
        }
    }
    Some((file.with_stream("Workbook", &book)?, hides))
}

/// The type of each record, and where its body is.
fn records(book: &[u8]) -> Vec<(u16, Range<usize>)> {
    let mut records = Vec::new();
    let mut start = 0;
    while let (Some(kind), Some(length)) = (u16_at(book, start), u16_at(book, start + 2)) {
        let body = start + 4..book.len().min(start + 4 + usize::from(length));
        start = body.end;
        records.push((kind, body));
    }
    records
}

struct Formats {
    /// Each font's place in the palette.
    inks: Vec<u16>,
    /// The number formats that show nothing.
    blank_codes: HashSet<u16>,
    /// A condition may give a cell any colour.
    has_conditions: bool,
}

impl Formats {
    fn hides(&self, format: &[u8]) -> Option<bool> {
        const BLACK: u16 = 8;
        const WHITE: u16 = 9;
        const AUTOMATIC: u16 = 0x7FFF;
        // There is no font number 4.
        let font = usize::from(u16_at(format, 0)?);
        let ink = *self.inks.get(if font > 4 { font - 1 } else { font })?;
        let ground = match u32_at(format, 14)? >> 26 {
            0 => Some(WHITE),
            1 => Some(u16_at(format, 18)? & 0x7F),
            _ => None,
        };
        let blends_in = ground == Some(if ink == AUTOMATIC { BLACK } else { ink }) && !self.has_conditions;
        Some(blends_in || self.blank_codes.contains(&u16_at(format, 2)?))
    }
}
