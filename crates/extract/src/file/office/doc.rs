//! Tracked deletions and hidden text in DOC.
//!
//! `anydoc` reads both as ordinary text, so a fee changed from $10 to $20 would come out as "$10$20". They are
//! properties of a run, as being struck through is, so they are turned into that, which is left out.

use std::collections::BTreeSet;
use std::ops::Range;

use super::compound::{Compound, u16_at, u32_at};
use crate::look::{Colour, Look, Rgb};

/// Offsets in the header of the `WordDocument` stream, and codes of properties, from [MS-DOC].
const FLAGS: usize = 0x0A;
const USES_SECOND_TABLE: u16 = 1 << 9;
const RUN_INDEX: usize = 0xFA;
const PARAGRAPH_INDEX: usize = 0x102;
const SHAPE_INDEX: usize = 0x1DA;
const PAGE: usize = 512;
const DELETED: u16 = 0x0800;
pub(super) const HIDDEN: u16 = 0x083C;
pub(super) const STRUCK: u16 = 0x0837;
const LISTED_INK: u16 = 0x2A42;
const INK: u16 = 0x6870;
const HIGHLIGHT: u16 = 0x2A0C;
const ITALIC: u16 = 0x0836;
/// 1 for a run above the line.
const POSITION: u16 = 0x2A48;
const SHADING: u16 = 0xCA71;
/// The shading of a paragraph, old and new, and being in a table, whose cells may be shaded.
const GROUNDS: [u16; 3] = [0x442D, 0xC64D, 0x2416];

/// The copy, and whether the document has hidden text. `None` for a file that Word 97 and later would not write.
pub(super) fn strike_unseen(bytes: &[u8]) -> Option<(Vec<u8>, bool)> {
    let mut file = Compound::open(bytes)?;
    let mut document = file.stream("WordDocument")?;
    let table = file.stream(table_name(&document)?)?;

    let has_shapes = u32_at(&document, SHAPE_INDEX + 4)? > 0;
    let shaded = shaded_paragraphs(&document, &table).filter(|_| !has_shapes);
    let mut has_hidden_text = false;
    for number in page_numbers(&document, &table, RUN_INDEX)? {
        let page = document.chunks_exact_mut(PAGE).nth(number)?;
        // Runs that look alike share their properties, so those are judged on every ground before they are changed.
        let runs = entries(page, 1)?;
        for (_, start) in runs.iter().filter(|(_, start)| *start > 0) {
            let is_on_paper = |shaded: &Vec<Range<usize>>| {
                let mut alike = runs.iter().filter(|(_, other)| other == start);
                alike.all(|(text, _)| shaded.iter().all(|other| other.end <= text.start || text.end <= other.start))
            };
            let ground = if shaded.as_ref().is_some_and(is_on_paper) { Colour::WHITE } else { Colour::Unknown };
            let length = usize::from(page[*start]);
            has_hidden_text |= strike_in_properties(page.get_mut(start + 1..start + 1 + length)?, ground);
        }
        for start in BTreeSet::from_iter(runs.iter().map(|(_, start)| *start).filter(|&start| start > 0)) {
            let length = usize::from(page[start]);
            italicise_if_raised(page.get_mut(start + 1..start + 1 + length)?);
        }
    }
    Some((file.with_stream("WordDocument", &document)?, has_hidden_text))
}

/// The stream that holds the tables of a `WordDocument` stream.
pub(super) fn table_name(document: &[u8]) -> Option<&'static str> {
    Some(if u16_at(document, FLAGS)? & USES_SECOND_TABLE == 0 { "0Table" } else { "1Table" })
}

/// An index has n + 1 positions in the text, and then the numbers of the n pages that hold their properties.
fn page_numbers(document: &[u8], table: &[u8], offset: usize) -> Option<Vec<usize>> {
    let index = table.get(u32_at(document, offset)?..)?.get(..u32_at(document, offset + 4)?)?;
    let pages = index.len() / 8;
    (0..pages).map(|entry| u32_at(index, 4 * (pages + 1 + entry))).collect()
}

/// The text of each entry of a page, and where its properties start. The page ends with the number of entries.
/// After their positions, each has `size` bytes, of which the first leads to its properties.
fn entries(page: &[u8], size: usize) -> Option<Vec<(Range<usize>, usize)>> {
    let count = usize::from(page[PAGE - 1]);
    let entry = |at: usize| {
        let start = 2 * usize::from(*page.get(4 * (count + 1) + size * at)?);
        Some((u32_at(page, 4 * at)?..u32_at(page, 4 * at + 4)?, start))
    };
    (0..count).map(entry).collect()
}

/// The text of the paragraphs that may not stand on white paper: shaded ones, those in tables, and those with a style.
fn shaded_paragraphs(document: &[u8], table: &[u8]) -> Option<Vec<Range<usize>>> {
    let mut shaded = Vec::new();
    for number in page_numbers(document, table, PARAGRAPH_INDEX)? {
        let page = document.chunks_exact(PAGE).nth(number)?;
        for (text, start) in entries(page, 13)?.into_iter().filter(|(_, start)| *start > 0) {
            let (start, length) = match usize::from(page[start]) {
                0 => (start + 2, 2 * usize::from(page[start + 1])),
                words => (start + 1, 2 * words - 1),
            };
            let (style, properties) = page.get(start..start + length)?.split_at_checked(2)?;
            if style != [0, 0] || split(properties).iter().any(|(code, _)| GROUNDS.contains(code)) {
                shaded.push(text);
            }
        }
    }
    Some(shaded)
}

/// The code of each property, and where its operand is.
pub(super) fn split(properties: &[u8]) -> Vec<(u16, Range<usize>)> {
    let mut found = Vec::new();
    let mut at = 0;
    while let (Some(code), Some(&first)) = (u16_at(properties, at), properties.get(at + 2)) {
        // The top three bits of a code give the size of its operand.
        let size = match code >> 13 {
            0 | 1 => 1,
            3 => 4,
            6 => 1 + usize::from(first),
            7 => 3,
            _ => 2,
        };
        found.push((code, at + 2..properties.len().min(at + 2 + size)));
        at += 2 + size;
    }
    found
}

/// `anydoc` tells which runs are in italics, which is of no use here, and not which are raised. So the one stands for
/// the other.
fn italicise_if_raised(properties: &mut [u8]) {
    let found = split(properties);
    let is_raised = found.iter().any(|(code, operand)| *code == POSITION && properties[operand.start] == 1);
    for (_, operand) in found.iter().filter(|(code, _)| matches!(*code, ITALIC | POSITION)) {
        properties[operand.start - 2..operand.start].copy_from_slice(&ITALIC.to_le_bytes());
        properties[operand.start] = is_raised.into();
    }
}

/// Returns whether the run was hidden.
fn strike_in_properties(properties: &mut [u8], ground: Colour) -> bool {
    let listed = |number: u8| match number {
        0 => Colour::Clear,
        1 => Colour::BLACK,
        8 => Colour::WHITE,
        _ => Colour::Unknown,
    };
    let spelled = |bytes: &[u8]| match *bytes {
        [red, green, blue, 0, ..] => Colour::Plain(Rgb([red, green, blue])),
        _ => Colour::Unknown,
    };
    let mut look = Look::default();
    let mut is_deleted = false;
    let found = split(properties);
    for (code, operand) in &found {
        let operand = &properties[operand.clone()];
        match *code {
            DELETED => is_deleted = operand[0] & 1 == 1,
            HIDDEN => look.is_hidden = Some(operand[0] & 1 == 1),
            LISTED_INK => look.ink = Some(listed(operand[0])).filter(|&ink| ink != Colour::Clear),
            INK => look.ink = Some(spelled(operand)),
            HIGHLIGHT => look.highlight = Some(listed(operand[0])),
            SHADING => look.ground = operand.get(5..).map(spelled),
            _ => {}
        }
    }
    let is_hidden = look.within(Look::on(ground)).hides_text();
    // Each of these is three bytes long, or six.
    let replaceable = [DELETED, HIDDEN, STRUCK, LISTED_INK, INK, HIGHLIGHT];
    for (_, operand) in found.iter().filter(|(code, _)| (is_hidden || is_deleted) && replaceable.contains(code)) {
        for property in properties[operand.start - 2..operand.end].chunks_exact_mut(3) {
            property[..2].copy_from_slice(&STRUCK.to_le_bytes());
            property[2] = 1;
        }
    }
    is_hidden
}
