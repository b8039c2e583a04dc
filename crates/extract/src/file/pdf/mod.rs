//! PDF: a page is ink at positions, so words, lines, columns and tables are all inferred from geometry.
//!
//! [`canvas`] collects the words and ruled lines that a page draws, [`fields`] adds what was typed into a form, and
//! [`ocr`] adds what only a picture shows. [`layout`] orders the words into blocks, and [`prose`] writes those.

mod aligned;
mod canvas;
mod columns;
mod fields;
mod layout;
mod ocr;
mod prose;
mod ruled;
mod words;

use hayro::hayro_interpret::InterpreterCache;
use hayro::hayro_syntax::object::Dict;
use hayro::hayro_syntax::{DecryptionError, LoadPdfError, Pdf};

use self::canvas::Canvas;
use self::ocr::{Ocr, Unread};
use super::limits::{PAGE_CHARACTERS, PAGES};
use super::stated_title;
use crate::{ExtractError, Extracted};

pub(super) fn read(bytes: &[u8]) -> Result<Extracted, ExtractError> {
    let pdf = Pdf::new(bytes.to_vec()).map_err(|error| match error {
        LoadPdfError::Decryption(DecryptionError::PasswordProtected) => ExtractError::Password,
        LoadPdfError::Decryption(_) => ExtractError::Damaged("its encryption is broken or of an unknown kind".into()),
        LoadPdfError::Invalid => ExtractError::Damaged("no pages can be found in it".into()),
    })?;
    PAGES.check(pdf.pages().len())?;

    let cache = InterpreterCache::new();
    let mut ocr = Ocr::default();
    let mut unread = Unread::default();
    let mut pages = Vec::new();
    for (page, number) in pdf.pages().iter().zip(1..) {
        let mut canvas = Canvas::of(page, &cache);
        PAGE_CHARACTERS.check(canvas.characters)?;
        if canvas.needs_ocr() {
            match ocr.read(page) {
                Ok(words) => canvas.add_recognised(words),
                Err(cause) => unread.add(cause, number),
            }
        }
        pages.push(layout::page(canvas)?);
    }

    let parts = prose::write(pages)?;
    let title = pdf.metadata().title.as_deref().and_then(|title| stated_title(&fields::text_string(title)));
    let warnings = unread.sentences().map(|cause| format!("Some text was not read: {cause}.")).collect();
    let extracted = Extracted { title, parts, warnings };
    if is_xfa_placeholder(&pdf, &extracted) {
        return Err(ExtractError::NoText(
            "it is an XFA form, which only Adobe's viewer can show. Print it to a new PDF from there".into(),
        ));
    }
    match unread.sentences().next() {
        Some(cause) if extracted.parts.is_empty() => Err(ExtractError::NoText(cause)),
        _ => Ok(extracted),
    }
}

/// A dynamic XFA form keeps its content in XML, and has one page that tells other viewers to give way.
fn is_xfa_placeholder(pdf: &Pdf, extracted: &Extracted) -> bool {
    const LONGEST_NOTICE: usize = 2000;
    let Some(catalog) = pdf.xref().get::<Dict<'_>>(pdf.xref().root_id()) else { return false };
    let is_xfa = catalog.get::<Dict<'_>>("AcroForm").is_some_and(|form| form.contains_key("XFA"));
    if !is_xfa || pdf.pages().len() > 1 {
        return false;
    }
    let text = extracted.text().to_lowercase();
    let names_a_viewer = ["adobe", "acrobat", "pdf viewer"].iter().any(|name| text.contains(name));
    let is_dynamic = catalog.get::<bool>("NeedsRendering") == Some(true);
    text.is_empty() || (text.len() < LONGEST_NOTICE && (is_dynamic || names_a_viewer))
}
