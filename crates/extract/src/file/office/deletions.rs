//! Tracked deletions and hidden text in DOC and RTF.
//!
//! `anydoc` reads both as ordinary text, so a fee changed from $10 to $20 would come out as "$10$20". In these formats
//! they are properties of a run, as being struck through is, so they are turned into that, which is left out.

use std::io::{Cursor, Read, Write};

pub(super) fn strike_in_rtf(bytes: &[u8]) -> Vec<u8> {
    let mut struck = Vec::with_capacity(bytes.len());
    let mut rest = bytes;
    while let Some(backslash) = memchr::memchr(b'\\', rest) {
        let (before, after) = rest.split_at(backslash + 1);
        // A control symbol, such as an escaped backslash, is one character.
        let length = after.iter().take_while(|byte| byte.is_ascii_alphabetic()).count().max(1);
        let (word, after) = after.split_at(length.min(after.len()));
        struck.extend_from_slice(before);
        struck.extend_from_slice(if matches!(word, b"deleted" | b"v") { b"strike" } else { word });
        rest = after;
    }
    struck.extend_from_slice(rest);
    struck
}

/// Offsets in the header of the `WordDocument` stream, and codes of character properties, from [MS-DOC].
const FLAGS: usize = 0x0A;
const USES_SECOND_TABLE: u16 = 1 << 9;
const PROPERTY_INDEX: usize = 0xFA;
const PAGE: usize = 512;
const DELETED: u16 = 0x0800;
const HIDDEN: u16 = 0x083C;
const STRUCK: u16 = 0x0837;

/// `None` for a file that is not laid out as Word 97 and later write it.
pub(super) fn strike_in_doc(bytes: &[u8]) -> Option<Vec<u8>> {
    let mut file = cfb::CompoundFile::open(Cursor::new(bytes.to_vec())).ok()?;
    let mut stream = |name: &str| {
        let mut content = Vec::new();
        file.open_stream(name).and_then(|mut stream| stream.read_to_end(&mut content)).ok().map(|_| content)
    };
    let mut document = stream("WordDocument")?;
    let table = stream(if u16_at(&document, FLAGS)? & USES_SECOND_TABLE == 0 { "0Table" } else { "1Table" })?;

    // The index has n + 1 positions in the text, and then the numbers of the n pages that hold their properties.
    let index = table.get(u32_at(&document, PROPERTY_INDEX)?..)?.get(..u32_at(&document, PROPERTY_INDEX + 4)?)?;
    let pages = index.len() / 8;
    for entry in 0..pages {
        let number = u32_at(index, 4 * (pages + 1 + entry))?;
        strike_in_page(document.chunks_exact_mut(PAGE).nth(number)?)?;
    }
    file.open_stream("WordDocument").and_then(|mut stream| stream.write_all(&document).and(stream.flush())).ok()?;
    Some(file.into_inner().into_inner())
}

/// A page ends with its number of runs. After their positions, a byte for each says where its properties are.
fn strike_in_page(page: &mut [u8]) -> Option<()> {
    let runs = usize::from(page[PAGE - 1]);
    for run in 0..runs {
        let start = 2 * usize::from(*page.get(4 * (runs + 1) + run)?);
        if start > 0 {
            let length = usize::from(page[start]);
            strike_in_properties(page.get_mut(start + 1..start + 1 + length)?);
        }
    }
    Some(())
}

fn strike_in_properties(mut properties: &mut [u8]) {
    let mut is_gone = false;
    while let (Some(code), Some(&operand)) = (u16_at(properties, 0), properties.get(2)) {
        is_gone |= matches!(code, DELETED | HIDDEN) && operand & 1 == 1;
        if is_gone && matches!(code, DELETED | HIDDEN | STRUCK) {
            properties[..2].copy_from_slice(&STRUCK.to_le_bytes());
            properties[2] = 1;
        }
        // The top three bits of a code give the size of its operand.
        let size = match code >> 13 {
            0 | 1 => 1,
            3 => 4,
            6 => 1 + usize::from(operand),
            7 => 3,
            _ => 2,
        };
        properties = properties.get_mut(2 + size..).unwrap_or_default();
    }
}

fn u16_at(bytes: &[u8], offset: usize) -> Option<u16> {
    Some(u16::from_le_bytes(*bytes.get(offset..)?.first_chunk()?))
}

fn u32_at(bytes: &[u8], offset: usize) -> Option<usize> {
    u32::from_le_bytes(*bytes.get(offset..)?.first_chunk()?).try_into().ok()
}
