//! Word-processor documents, spreadsheets and slides.
//!
//! `anydoc` parses most of them into one model, which [`blocks`] writes. XLSX is streamed instead, because sheets
//! outgrow a tree in memory.

mod blocks;
mod deletions;
mod margins;
mod package;
mod sheet;
mod slides;
mod word;
mod workbook;
mod xml;

use anydoc::ConvertError;
use anydoc::model::{Block, Document};
use memchr::memmem;

use self::margins::Margins;
use self::package::Package;
use super::writer::Writer;
use super::{Format, detect, limits, untitled};
use crate::{ExtractError, Extracted, Part};

pub(super) fn read(bytes: &[u8], format: Format) -> Result<Extracted, ExtractError> {
    if is_encrypted_package(bytes) {
        return Err(ExtractError::Password);
    }
    let parts = |parts| Extracted { parts, ..Extracted::default() };
    let zipped = |read: &dyn Fn(&mut Package<'_>) -> Result<Extracted, ExtractError>| {
        let mut package = Package::open(bytes)?;
        Ok(Extracted { title: package.title(), ..read(&mut package)? })
    };
    match format {
        Format::Docx => zipped(&|package| word::read(package).map(parts)),
        Format::Pptx => zipped(&|package| slides::read(package).map(parts)),
        Format::Xlsx => zipped(&workbook::read),
        Format::Odt => zipped(&|package| open_text(bytes, package).map(parts)),
        Format::Ods => zipped(&|_| sheets(&parse(bytes, anydoc::Format::Ods)?).map(parts)),
        Format::Xls => sheets(&parse(bytes, anydoc::Format::Excel)?).map(parts),
        Format::Rtf => blocks::part(&parse(&deletions::strike_in_rtf(bytes), anydoc::Format::Rtf)?).map(untitled),
        _ => {
            let struck = deletions::strike_in_doc(bytes);
            blocks::part(&parse(struck.as_deref().unwrap_or(bytes), anydoc::Format::Doc)?).map(untitled)
        }
    }
}

fn open_text(bytes: &[u8], package: &mut Package<'_>) -> Result<Vec<Part>, ExtractError> {
    let body = blocks::part(&parse(bytes, anydoc::Format::Odt)?)?;
    let mut margins = Margins::default();
    let styles = package.part("styles.xml").unwrap_or_default();
    margins.read(&styles, |path| path.is_within("master-page") && path.is_within("p") && !path.is_within("image"))?;
    Ok(body.into_iter().chain(margins.finish()).collect())
}

/// Office wraps a zipped document that has a password in a compound file.
fn is_encrypted_package(bytes: &[u8]) -> bool {
    let stream: Vec<u8> = "EncryptedPackage".bytes().flat_map(|byte| [byte, 0]).collect();
    bytes.starts_with(detect::COMPOUND_FILE) && memmem::find(bytes, &stream).is_some()
}

/// One part for each sheet, which `anydoc` starts with a heading.
fn sheets(document: &Document) -> Result<Vec<Part>, ExtractError> {
    let mut parts = Vec::new();
    for sheet in document.blocks.chunk_by(|_, next| !matches!(next, Block::Heading { .. })) {
        let mut out = Writer::default();
        blocks::Blocks::new(document).write(sheet, &mut out)?;
        parts.extend(out.finish(None));
    }
    Ok(parts)
}

fn parse(bytes: &[u8], parser: anydoc::Format) -> Result<Document, ExtractError> {
    anydoc::to_document(bytes, parser).map_err(|error| match error {
        ConvertError::Encrypted => ExtractError::Password,
        ConvertError::ResourceLimit { limit: "max_xml_depth", .. } => limits::NESTING.exceeded(),
        ConvertError::ResourceLimit { detail, .. } => ExtractError::OverLimit(detail),
        ConvertError::Malformed { detail, .. } => ExtractError::Damaged(detail),
        other => damaged(other),
    })
}

fn damaged(cause: impl std::fmt::Display) -> ExtractError {
    ExtractError::Damaged(cause.to_string())
}
