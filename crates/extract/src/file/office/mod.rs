//! Word-processor documents, spreadsheets and slides.
//!
//! `anydoc` parses most of them into one model, which [`blocks`] writes. XLSX is streamed instead, because sheets
//! outgrow a tree in memory. The model does not say which text is hidden, so each format's module takes that out first.

mod blocks;
mod cell_styles;
mod compound;
mod doc;
mod doc_styles;
mod drawn_text;
mod margins;
mod open_document;
mod package;
mod rtf;
mod rtf_spelling;
mod sheet;
mod slide_looks;
mod slides;
mod styles;
mod theme;
mod word;
mod word_looks;
mod workbook;
mod xls;
mod xml;

use anydoc::ConvertError;
use anydoc::model::{Block, Document};
use memchr::memmem;

use self::package::Package;
use super::writer::Writer;
use super::{Format, detect, limits};
use crate::linked::Linked;
use crate::{ExtractError, Extracted, Part, symbols};

pub(super) fn read(bytes: &[u8], format: Format) -> Result<Extracted, ExtractError> {
    read_format(bytes, format).map(without_unknown_symbols)
}

fn without_unknown_symbols(mut document: Extracted) -> Extracted {
    if document.parts.iter().any(|part| part.markdown.contains(symbols::is_unknown)) {
        document.warnings.push("Some signs in a symbol font are not known, and were left out.".into());
        let cleaned = document.parts.into_iter().map(|Part { page, markdown, links }| {
            let known = markdown.replace(symbols::is_unknown, "");
            Part::new(page, Linked { text: markdown, links }.laid_out(known))
        });
        document.parts = cleaned.filter(|part| !part.markdown.trim().is_empty()).collect();
    }
    document
}

fn read_format(bytes: &[u8], format: Format) -> Result<Extracted, ExtractError> {
    if is_encrypted_package(bytes) {
        return Err(ExtractError::Password);
    }
    let zipped = |read: &dyn Fn(&mut Package<'_>) -> Result<Extracted, ExtractError>| {
        let mut package = Package::open(bytes)?;
        Ok(Extracted { title: package.title(), ..read(&mut package)? })
    };
    match format {
        Format::Docx => zipped(&word::read),
        Format::Pptx => zipped(&slides::read),
        Format::Xlsx => zipped(&workbook::read),
        Format::Odt => zipped(&open_document::read_text),
        Format::Ods => zipped(&open_document::read_sheets),
        Format::Xls => {
            let (shown, has_hidden_text) = xls::blank_unseen(bytes).unwrap_or_else(|| (bytes.to_vec(), false));
            Ok(Extracted::of(sheets(&parse(&shown, anydoc::Format::Excel)?)?).noting_hidden_text(has_hidden_text))
        }
        Format::Rtf => {
            let (shown, has_hidden_text) = rtf::strike_unseen(&rtf_spelling::spelled_out(bytes));
            Ok(prose(&shown, anydoc::Format::Rtf)?.noting_hidden_text(has_hidden_text))
        }
        _ => read_doc(bytes),
    }
}

fn read_doc(bytes: &[u8]) -> Result<Extracted, ExtractError> {
    let (shown, has_hidden_runs) = doc::strike_unseen(bytes).unwrap_or_else(|| (bytes.to_vec(), false));
    let text = prose(&shown, anydoc::Format::Doc)?;
    let Some(restyled) = doc_styles::strike_hidden(&shown) else { return Ok(text.noting_hidden_text(has_hidden_runs)) };
    // Templates define such styles and never use them, so only a difference shows that something was hidden.
    let rest = prose(&restyled, anydoc::Format::Doc)?;
    let has_hidden_text = has_hidden_runs || rest != text;
    Ok(rest.noting_hidden_text(has_hidden_text))
}

fn prose(bytes: &[u8], parser: anydoc::Format) -> Result<Extracted, ExtractError> {
    let part = if parser == anydoc::Format::Doc { blocks::part_with_raised_italics } else { blocks::part };
    Ok(Extracted::of(part(&parse(bytes, parser)?)?))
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
