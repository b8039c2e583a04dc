//! XLSX: the list of sheets, and the strings and styles that they share.

use std::collections::HashMap;

use ssfmt::{DateSystem, FormatOptions, NumberFormat};

use super::package::Package;
use super::xml::{self, Path, Step};
use super::{damaged, sheet};
use crate::file::limits::TEXT_MIB;
use crate::file::writer::Writer;
use crate::{ExtractError, Extracted};

pub(super) fn read(package: &mut Package<'_>) -> Result<Extracted, ExtractError> {
    let main = package.main_part("xl/workbook.xml")?;
    let links = package.relationships(&main)?;
    let mut related = |kind: &str| match links.iter().find(|link| link.kind == kind) {
        Some(link) => package.part(&link.target),
        None => Ok(String::new()),
    };
    let mut book = Workbook {
        strings: shared_strings(&related("sharedStrings")?)?,
        styles: styles(&related("styles")?)?,
        options: FormatOptions::default(),
    };

    let mut sheets = Vec::new();
    xml::walk(&package.part(&main)?, |step, path| {
        match step {
            Step::Open if path.is(&["workbookPr"]) && path.flag("date1904") == Some(true) => {
                book.options.date_system = DateSystem::Date1904;
            }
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
            extracted.warnings.push(format!("The hidden sheet \"{name}\" was left out."));
            continue;
        }
        let link =
            links.iter().find(|link| link.id == id).ok_or_else(|| damaged(format!("sheet {name} is missing")))?;
        let sheet = sheet::read(&package.part(&link.target)?, &book)?;
        if sheet.has_hidden_text {
            extracted.warnings.push(format!("Hidden rows or columns of the sheet \"{name}\" were left out."));
        }
        if sheet.has_uncalculated_formula {
            extracted.warnings.push(format!("Formulas on the sheet \"{name}\" were saved without their values."));
        }
        let mut out = Writer::default();
        if !is_default_name(&name) {
            out.heading(2, &name);
        }
        let heading = out.len();
        sheet.grid.write(&mut out)?;
        length += out.len();
        TEXT_MIB.check_bytes(length)?;
        if out.len() > heading {
            extracted.parts.extend(out.finish(None));
        }
    }
    Ok(extracted)
}

fn is_default_name(sheet: &str) -> bool {
    matches!(sheet.trim_end_matches(char::is_numeric).trim_end(), "Sheet" | "Hoja")
}

/// What cells refer to by index.
pub(super) struct Workbook {
    pub strings: Vec<String>,
    pub styles: Vec<Style>,
    pub options: FormatOptions,
}

#[derive(Default)]
pub(super) struct Style {
    /// `None` for General.
    pub format: Option<NumberFormat>,
    pub is_struck: bool,
}

/// The text of a string item, without its phonetic guide and its struck-through runs.
#[derive(Default)]
pub(super) struct RichText {
    text: String,
    is_struck: bool,
}

impl RichText {
    pub fn take(&mut self, step: &Step<'_>, path: &Path<'_>) {
        match step {
            Step::Open if path.is(&["rPr", "strike"]) => self.is_struck = path.flag("val").unwrap_or(true),
            Step::Close(_) if path.is(&["r"]) => self.is_struck = false,
            Step::Text(text) if path.is(&["t"]) && !self.is_struck && !path.is_within("rPh") => self.text += text,
            _ => {}
        }
    }

    pub fn finish(&mut self) -> String {
        let text = std::mem::take(&mut self.text);
        // Excel spells control characters, such as the carriage return in a pasted line break, as _x000D_.
        if text.contains("_x00") {
            text.replace("_x000D_", " ").replace("_x000A_", " ").replace("_x0009_", " ").replace("_x005F_", "_")
        } else {
            text
        }
    }
}

fn shared_strings(xml: &str) -> Result<Vec<String>, ExtractError> {
    let mut strings = Vec::new();
    let mut item = RichText::default();
    xml::walk(xml, |step, path| {
        match step {
            Step::Close(_) if path.is(&["si"]) => strings.push(item.finish()),
            _ => item.take(&step, path),
        }
        Ok(())
    })?;
    Ok(strings)
}

fn styles(xml: &str) -> Result<Vec<Style>, ExtractError> {
    let mut codes = HashMap::new();
    let mut struck_fonts = Vec::new();
    let mut styles = Vec::new();
    xml::each(xml, &[], |path| {
        if path.is(&["numFmts", "numFmt"]) {
            codes.extend(path.number("numFmtId").zip(path.attribute("formatCode").map(String::from)));
        } else if path.is(&["fonts", "font"]) {
            struck_fonts.push(false);
        } else if let (true, Some(font)) = (path.is(&["fonts", "font", "strike"]), struck_fonts.last_mut()) {
            *font = path.flag("val").unwrap_or(true);
        } else if path.is(&["cellXfs", "xf"]) {
            let id = path.number("numFmtId").unwrap_or(0);
            let code = codes.get(&id).map(String::as_str).or_else(|| built_in_code(id));
            styles.push(Style {
                format: code
                    .filter(|code| !matches!(*code, "General" | "@"))
                    .and_then(|code| NumberFormat::parse(code).ok()),
                is_struck: path.number("fontId").is_some_and(|font| struck_fonts.get(font) == Some(&true)),
            });
        }
    })?;
    Ok(styles)
}

/// The formats that follow the viewer's region are given as Excel shows them in the United States, but for the short
/// date: 3/4/25 means different days to different readers.
fn built_in_code(id: usize) -> Option<&'static str> {
    match id {
        5 | 6 | 42 => Some("$#,##0;($#,##0)"),
        7 | 8 | 44 => Some("$#,##0.00;($#,##0.00)"),
        41 => Some("#,##0;(#,##0)"),
        43 => Some("#,##0.00;(#,##0.00)"),
        14 | 27..=31 | 34..=36 | 50..=58 => Some("yyyy-mm-dd"),
        22 => Some("yyyy-mm-dd h:mm"),
        _ => ssfmt::format_code_from_id(id.try_into().ok()?),
    }
}
