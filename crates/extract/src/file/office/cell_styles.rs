//! The styles of an XLSX workbook's cells: how each shows a number, and whether it shows anything.

use std::collections::HashMap;

use ssfmt::NumberFormat;

use super::theme::Theme;
use super::xml::{self, Path};
use crate::ExtractError;
use crate::look::{Colour, Look};
use crate::symbols::Face;

#[derive(Default)]
pub(super) struct Style {
    /// `None` for General.
    pub format: Option<NumberFormat>,
    pub is_struck: bool,
    pub is_bold: bool,
    pub look: Look,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Font {
    pub is_struck: bool,
    pub is_bold: bool,
    pub look: Look,
}

impl Font {
    /// Reads one of the properties of a font, or of a run in a cell.
    pub fn take(&mut self, path: &Path<'_>, theme: &Theme) {
        match path.name() {
            "strike" => self.is_struck = path.flag("val").unwrap_or(true),
            "b" => self.is_bold = path.flag("val").unwrap_or(true),
            "sz" => self.look.size = path.attribute("val").and_then(|size| size.parse().ok()),
            "vertAlign" => self.look.is_raised = path.attribute("val").map(|position| position == "superscript"),
            "name" | "rFont" => self.look.face = path.attribute("val").map(|name| Face::named(&name)),
            "color" => self.look.ink = Some(colour(path, theme)),
            _ => {}
        }
    }
}

fn colour(path: &Path<'_>, theme: &Theme) -> Colour {
    const THEME: [&str; 10] =
        ["lt1", "dk1", "lt2", "dk2", "accent1", "accent2", "accent3", "accent4", "accent5", "accent6"];
    if path.attribute("tint").is_some_and(|tint| tint.parse() != Ok(0.0)) {
        return Colour::Unknown;
    }
    match (path.attribute("rgb"), path.number("theme"), path.number("indexed")) {
        // Excel ignores the opacity that comes first.
        (Some(digits), ..) => Colour::from_hex(digits.get(digits.len().saturating_sub(6)..).unwrap_or_default()),
        (_, Some(number), _) => THEME.get(number).map_or(Colour::Unknown, |name| theme.named(name)),
        (.., Some(0 | 8)) => Colour::BLACK,
        (.., Some(1 | 9)) => Colour::WHITE,
        _ => Colour::Unknown,
    }
}

pub(super) fn read(xml: &str, theme: &Theme) -> Result<Vec<Style>, ExtractError> {
    let mut codes = HashMap::new();
    let mut fonts: Vec<Font> = Vec::new();
    let mut fills = Vec::new();
    let mut is_solid = false;
    let mut styles = Vec::new();
    xml::each(xml, &[], |path| {
        if path.is(&["numFmts", "numFmt"]) {
            codes.extend(path.number("numFmtId").zip(path.attribute("formatCode").map(String::from)));
        } else if path.is(&["fonts", "font"]) {
            fonts.push(Font::default());
        } else if let (true, Some(font)) = (path.is(&["fonts", "font", path.name()]), fonts.last_mut()) {
            font.take(path, theme);
        } else if path.is(&["fills", "fill"]) {
            fills.push(Colour::Unknown);
        } else if let (true, Some(fill)) = (path.is_within("fills"), fills.last_mut()) {
            match (path.name(), path.attribute("patternType").as_deref()) {
                ("patternFill", None | Some("none")) => (*fill, is_solid) = (Colour::Clear, false),
                // A solid fill that names no colour is black.
                ("patternFill", Some("solid")) => (*fill, is_solid) = (Colour::BLACK, true),
                ("patternFill", _) => is_solid = false,
                ("fgColor", _) if is_solid => *fill = colour(path, theme),
                _ => {}
            }
        } else if path.is(&["cellXfs", "xf"]) {
            let id = path.number("numFmtId").unwrap_or(0);
            let code = codes.get(&id).map(String::as_str).or_else(|| built_in_code(id));
            let font = path.number("fontId").and_then(|font| fonts.get(font)).copied().unwrap_or_default();
            let look = Look {
                is_hidden: (code == Some(";;;")).then_some(true),
                // Unlike Word, Excel keeps text black on a dark fill.
                ink: font.look.ink.or(Some(Colour::BLACK)),
                ground: path.number("fillId").and_then(|fill| fills.get(fill)).copied(),
                ..font.look
            };
            let format = code
                .filter(|code| !matches!(*code, "General" | "@" | ";;;"))
                .and_then(|code| NumberFormat::parse(code).ok());
            styles.push(Style { format, is_struck: font.is_struck, is_bold: font.is_bold, look });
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
