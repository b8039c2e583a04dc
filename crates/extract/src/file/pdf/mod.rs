//! PDF: a page is ink at positions, so words, lines, columns and tables are all inferred from geometry.
//!
//! [`canvas`] collects the words and ruled lines that a page draws, [`fields`] adds what was typed into a form, and
//! [`ocr`] adds what only a picture shows. [`layout`] orders the words into blocks, and [`prose`] writes those.
//! Text that a reader cannot see never becomes words: [`sight`] judges each letter by the [`scene`] around it.

mod aligned;
mod canvas;
mod columns;
mod fields;
mod glyphs;
mod labels;
mod lattice;
mod layout;
mod links;
mod markup;
mod ocr;
mod picture;
mod prose;
mod rows;
mod ruled;
mod scene;
mod shapes;
mod sight;
mod table;
mod unread;
mod watermark;
mod words;

use std::collections::{BTreeSet, HashMap};
use std::panic::{AssertUnwindSafe, catch_unwind};

use hayro::hayro_interpret::InterpreterCache;
use hayro::hayro_syntax::object::Dict;
use hayro::hayro_syntax::page::Page;
use hayro::hayro_syntax::{DecryptionError, LoadPdfError, Pdf};

use self::canvas::Canvas;
use self::ocr::Ocr;
use self::picture::Painter;
use self::unread::{Cause, Unread};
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
    let mut painter = Painter::default();
    let mut unread = Unread::default();
    let mut pages = Vec::new();
    let mut annotations = HashMap::new();
    for (page, number) in pdf.pages().iter().zip(1..) {
        // One page that defeats the interpreter should not cost the others.
        let read = catch_unwind(AssertUnwindSafe(|| read_page(page, &cache, &mut painter, &mut ocr)));
        let content = read.unwrap_or_else(|_| Ok(Content { losses: [Cause::Panic].into(), ..Content::default() }))?;
        pages.push(content.blocks);
        annotations.insert(Some(number), content.links);
        for cause in content.losses {
            unread.add(cause, number);
        }
    }

    let title = pdf.metadata().title.as_deref().and_then(|title| stated_title(&fields::text_string(title)));
    let mut extracted = Extracted {
        title,
        warnings: unread.warnings(),
        left_out: unread.left_out(),
        ..Extracted::of(prose::write(pages)?)
    };
    for part in &mut extracted.parts {
        links::place(&annotations[&part.page], part);
    }
    if has_hidden_layers(&pdf) {
        extracted.warnings.push("Layers that are switched off were left out.".into());
    }
    if is_xfa_placeholder(&pdf, &extracted) {
        return Err(ExtractError::NoText(
            "it is an XFA form, which only Adobe's viewer can show. Print it to a new PDF from there".into(),
        ));
    }
    if catalog(&pdf).is_some_and(|catalog| catalog.contains_key("Collection")) {
        if is_short(&pdf, &extracted) && asks_for_a_viewer(&extracted) {
            let advice = "it is a portfolio, whose files are not read. Save them from it, and supply each";
            return Err(ExtractError::NoText(advice.into()));
        }
        extracted
            .warnings
            .push("The files in this portfolio were not read. Save them from it, and supply each.".into());
    }
    let is_cut_short = memchr::memmem::rfind(bytes, b"%%EOF").is_none();
    if extracted.parts.is_empty() && !extracted.left_out.has_hidden_text {
        let cut_short = || is_cut_short.then(|| ExtractError::Damaged("its end is missing".into()));
        return unread.error().or_else(cut_short).map_or(Ok(extracted), Err);
    }
    extracted.warnings.extend(is_cut_short.then(|| "The end of the file is missing, and pages may be too.".into()));
    Ok(extracted)
}

/// What can be read of a page.
#[derive(Default)]
struct Content {
    blocks: Vec<layout::Block>,
    links: Vec<links::Annotation>,
    /// Why the rest cannot.
    losses: BTreeSet<Cause>,
}

fn read_page<'a>(
    page: &'a Page<'a>,
    cache: &InterpreterCache<'a>,
    painter: &mut Painter<'a>,
    ocr: &mut Ocr,
) -> Result<Content, ExtractError> {
    let mut canvas = Canvas::of(page, cache, painter);
    PAGE_CHARACTERS.check(canvas.glyph_count())?;
    let fault = if canvas.needs_ocr() {
        ocr.read(page, painter).map(|words| canvas.add_recognised(words)).err()
    } else {
        (page.raw().contains_key("Contents") && page.page_stream().is_none()).then_some(Cause::Damaged)
    };
    let mut losses = std::mem::take(&mut canvas.losses);
    losses.extend(fault);
    watermark::remove(&mut canvas.words);
    let links = links::read(page, &mut canvas.words);
    Ok(Content { blocks: layout::page(canvas)?, links, losses })
}

fn catalog(pdf: &Pdf) -> Option<Dict<'_>> {
    pdf.xref().get(pdf.xref().root_id())
}

/// The interpreter draws nothing of such a layer, so it does not tell whether there is text on it.
fn has_hidden_layers(pdf: &Pdf) -> bool {
    let settings = catalog(pdf).and_then(|catalog| catalog.get::<Dict<'_>>("OCProperties")?.get::<Dict<'_>>("D"));
    settings.and_then(|settings| settings.get::<Vec<Dict<'_>>>("OFF")).is_some_and(|layers| !layers.is_empty())
}

/// A dynamic XFA form keeps its content in XML, and has one page that tells other viewers to give way.
fn is_xfa_placeholder(pdf: &Pdf, extracted: &Extracted) -> bool {
    let Some(catalog) = catalog(pdf) else { return false };
    let is_xfa = catalog.get::<Dict<'_>>("AcroForm").is_some_and(|form| form.contains_key("XFA"));
    let is_dynamic = catalog.get::<bool>("NeedsRendering") == Some(true);
    is_xfa && is_short(pdf, extracted) && (is_dynamic || asks_for_a_viewer(extracted))
}

/// Whether the file has no more text than a notice has.
fn is_short(pdf: &Pdf, extracted: &Extracted) -> bool {
    const LONGEST_NOTICE: usize = 2000;
    pdf.pages().len() <= 1 && extracted.text().len() < LONGEST_NOTICE
}

fn asks_for_a_viewer(extracted: &Extracted) -> bool {
    let text = extracted.text().to_lowercase();
    text.is_empty() || ["adobe", "acrobat", "pdf viewer"].iter().any(|name| text.contains(name))
}
