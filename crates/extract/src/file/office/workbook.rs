//! XLSX: the list of sheets, and the strings and styles that they share.

use std::ops::Range;

use ssfmt::{DateSystem, FormatOptions};

use super::cell_styles::{self, Font, Style};
use super::margins::Margins;
use super::package::Package;
use super::slide_looks::Slide;
use super::theme::Theme;
use super::xml::{self, Path, Step};
use super::{damaged, drawn_text, sheet};
use crate::file::limits::TEXT_MIB;
use crate::file::writer::Writer;
use crate::look::Look;
use crate::spelling::Speller;
use crate::{ExtractError, Extracted, Part};

pub(super) fn read(package: &mut Package<'_>) -> Result<Extracted, ExtractError> {
    let main = package.main_part("xl/workbook.xml")?;
    let links = package.relationships(&main)?;
    let mut related = |kind: &str| match links.iter().find(|link| link.kind == kind) {
        Some(link) => package.part(&link.target),
        None => Ok(String::new()),
    };
    let theme = Theme::read(&related("theme").unwrap_or_default(), "")?;
    let mut book = Workbook {
        strings: shared_strings(&related("sharedStrings")?, &theme)?,
        styles: cell_styles::read(&related("styles")?, &theme)?,
        theme,
        options: FormatOptions::default(),
        awaits_calculation: false,
    };

    let mut sheets = Vec::new();
    xml::walk(&package.part(&main)?, |step, path| {
        match step {
            Step::Open if path.is(&["workbookPr"]) && path.flag("date1904") == Some(true) => {
                book.options.date_system = DateSystem::Date1904;
            }
            Step::Open if path.is(&["calcPr"]) => book.awaits_calculation = path.flag("fullCalcOnLoad") == Some(true),
            Step::Open if path.is(&["sheets", "sheet"]) => {
                let value = |name| path.attribute(name).unwrap_or_default().into_owned();
                sheets.push((value("name"), value("r:id"), matches!(&*value("state"), "hidden" | "veryHidden")));
            }
            _ => {}
        }
        Ok(())
    })?;

    let mut extracted = Extracted::default();
    let mut length = 0;
    for (name, id, is_hidden) in sheets {
        if is_hidden {
            extracted.warn_of_hidden(format!("The hidden sheet \"{name}\" was left out."));
            continue;
        }
        let link =
            links.iter().find(|link| link.id == id).ok_or_else(|| damaged(format!("sheet {name} is missing")))?;
        let sheet = sheet::read(&package.part(&link.target)?, &book)?;
        let drawing = package.related(&link.target, "drawing")?;
        let (boxes, has_unseen_boxes) = text_boxes(&package.optional_part(drawing.as_deref())?, &book.theme)?;
        if sheet.has_unseen_text || has_unseen_boxes {
            extracted.warn_of_hidden(format!("Text that its formatting hides was left out of the sheet \"{name}\"."));
        }
        if sheet.has_hidden_cells {
            extracted.warn_of_hidden(format!("Hidden rows or columns of the sheet \"{name}\" were left out."));
        }
        if sheet.has_uncalculated_formula {
            extracted.warnings.push(format!("Formulas on the sheet \"{name}\" were saved without their values."));
        }
        let mut out = Writer::default();
        if !is_default_name(&name) {
            out.heading(2, name);
        }
        let heading = out.len();
        sheet.grid.write(&mut out)?;
        boxes.into_iter().for_each(|part| out.block(part.markdown));
        length += out.len();
        TEXT_MIB.check_bytes(length)?;
        if out.len() > heading {
            extracted.parts.extend(out.finish(None));
        }
    }
    Ok(extracted)
}

/// What the shapes on a sheet say, and whether they have hidden text besides.
fn text_boxes(drawing: &str, theme: &Theme) -> Result<(Option<Part>, bool), ExtractError> {
    let unseen = Slide::read(drawing, theme)?.unseen_runs(&[], None);
    let has_hidden_text = !unseen.is_empty();
    let mut lines = Margins::default();
    lines.read(&drawn_text::spelled_out(&unseen.apply(drawing))?, |path| path.is(&["t"]))?;
    Ok((lines.finish(), has_hidden_text))
}

fn is_default_name(sheet: &str) -> bool {
    matches!(sheet.trim_end_matches(char::is_numeric).trim_end(), "Sheet" | "Hoja")
}

/// What cells refer to by index.
pub(super) struct Workbook {
    pub strings: Vec<RichText>,
    pub theme: Theme,
    pub styles: Vec<Style>,
    pub options: FormatOptions,
    /// Whether it asks to be calculated on opening, as one does that a program wrote.
    pub awaits_calculation: bool,
}

/// The text of a cell, without its phonetic guide and its struck-through runs.
#[derive(Default)]
pub(super) struct RichText {
    text: String,
    /// The stretches of it that have a font of their own.
    runs: Vec<(Range<usize>, Look)>,
}

impl RichText {
    pub fn plain(text: String) -> Self {
        Self { text, runs: Vec::new() }
    }

    /// `font` is that of the run in hand.
    pub fn take(&mut self, step: &Step<'_>, path: &Path<'_>, font: &mut Font, theme: &Theme) {
        match step {
            Step::Open if path.name_at(1) == "rPr" => font.take(path, theme),
            Step::Close(_) if path.is(&["r"]) => *font = Font::default(),
            Step::Text(text) if path.is(&["t"]) && !font.is_struck && !path.is_within("rPh") => {
                let start = self.text.len();
                self.text += text;
                self.runs.extend((font.look != Look::default()).then_some((start..self.text.len(), font.look)));
            }
            _ => {}
        }
    }

    /// What shows of it in a cell with this look, and whether anything does not.
    pub fn shown(&self, cell: Look) -> (String, bool) {
        let mut shown = String::new();
        let mut has_hidden_text = false;
        let mut speller = Speller::default();
        let mut add = |text: &str, look: Look| match look.hides_text() {
            true => has_hidden_text |= !text.trim().is_empty(),
            false => speller.write(text, look, &mut shown),
        };
        let mut end = 0;
        for (run, look) in &self.runs {
            add(&self.text[end..run.start], cell);
            add(&self.text[run.clone()], look.within(cell));
            end = run.end;
        }
        add(&self.text[end..], cell);
        // Excel spells control characters, such as the carriage return in a pasted line break, as _x000D_.
        if shown.contains("_x00") {
            shown =
                shown.replace("_x000D_", " ").replace("_x000A_", " ").replace("_x0009_", " ").replace("_x005F_", "_");
        }
        (shown, has_hidden_text)
    }
}

fn shared_strings(xml: &str, theme: &Theme) -> Result<Vec<RichText>, ExtractError> {
    let mut strings = Vec::new();
    let mut item = RichText::default();
    let mut font = Font::default();
    xml::walk(xml, |step, path| {
        match step {
            Step::Close(_) if path.is(&["si"]) => strings.push(std::mem::take(&mut item)),
            _ => item.take(&step, path, &mut font, theme),
        }
        Ok(())
    })?;
    Ok(strings)
}
