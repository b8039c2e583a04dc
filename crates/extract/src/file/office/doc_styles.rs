//! The named styles of a DOC that hide their text. As with runs, `anydoc` is given a copy in which they strike it.

use std::ops::Range;

use super::compound::{Compound, u16_at, u32_at};
use super::doc::{HIDDEN, STRUCK, split, table_name};

/// Where the header of the `WordDocument` stream gives the offset of the style sheet, from [MS-DOC].
const STYLE_SHEET: usize = 0xA2;
const PARAGRAPH_STYLE: u16 = 1;
const CHARACTER_STYLE: u16 = 2;

/// `None` if no style hides text.
pub(super) fn strike_hidden(bytes: &[u8]) -> Option<Vec<u8>> {
    let mut file = Compound::open(bytes)?;
    let document = file.stream("WordDocument")?;
    let name = table_name(&document)?;
    let mut table = file.stream(name)?;
    let sheet = table.get_mut(u32_at(&document, STYLE_SHEET)?..)?;
    let count = u16_at(sheet, 2)?;
    let header_size = usize::from(u16_at(sheet, 4)?);

    let mut has_hiding_style = false;
    let mut record = sized(sheet, 0)?;
    for _ in 0..count {
        let Some(next) = sized(sheet, record.end) else { break };
        record = next;
        let style = &mut sheet[record.clone()];
        if let Some(properties) = run_properties(style, header_size) {
            has_hiding_style |= strike_if_hidden(&mut style[properties]);
        }
    }
    has_hiding_style.then(|| file.with_stream(name, &table))?
}

/// The block that starts with its length at the first even offset from `at` on.
fn sized(bytes: &[u8], at: usize) -> Option<Range<usize>> {
    let start = at.next_multiple_of(2) + 2;
    let end = start + usize::from(u16_at(bytes, start - 2)?);
    (end <= bytes.len()).then_some(start..end)
}

/// They follow a style's header, its name and any properties of its paragraphs.
fn run_properties(style: &[u8], header_size: usize) -> Option<Range<usize>> {
    let name_size = 2 + 2 * usize::from(u16_at(style, header_size)?) + 2;
    let first = sized(style, header_size + name_size)?;
    match u16_at(style, 2)? & 0xF {
        PARAGRAPH_STYLE => sized(style, first.end),
        CHARACTER_STYLE => Some(first),
        _ => None,
    }
}

/// Returns whether the style hides its text.
fn strike_if_hidden(properties: &mut [u8]) -> bool {
    let found = split(properties);
    let is_hidden = found.iter().any(|(code, operand)| *code == HIDDEN && properties[operand.start] & 1 == 1);
    for (_, operand) in found.iter().filter(|(code, _)| is_hidden && [HIDDEN, STRUCK].contains(code)) {
        properties[operand.start - 2..operand.start].copy_from_slice(&STRUCK.to_le_bytes());
        properties[operand.start] = 1;
    }
    is_hidden
}
