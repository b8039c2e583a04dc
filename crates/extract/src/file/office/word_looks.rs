//! How the text of a DOCX looks: through styles and direct formatting, from the table down to the run.

use super::styles::{Style, Styles};
use super::xml::{self, Path, Step};
use crate::ExtractError;
use crate::look::{Colour, Look};
use crate::symbols::Face;

/// The elements that have a look, each with the child that states it.
const FORMATTED: [(&str, &str); 4] = [("r", "rPr"), ("p", "pPr"), ("tc", "tcPr"), ("tbl", "tblPr")];

pub(super) fn styles(xml: &str) -> Result<Styles, ExtractError> {
    let mut styles = Styles::default();
    let mut style = Style::default();
    xml::walk(xml, |step, path| {
        match step {
            Step::Open if path.is(&["style"]) => style = Style::default(),
            Step::Open if path.is(&["style", "basedOn"]) => style.parent = path.attribute("val").map(String::from),
            Step::Open if path.is(&["style", "rPr", path.name()]) || path.is(&["style", "pPr", path.name()]) => {
                read_property(path, &mut style.look);
            }
            // A table's style shades some of its cells, by rules that are not followed here.
            Step::Open if path.is(&["shd"]) && shading(path) != Colour::Clear => {
                style.look.ground = Some(Colour::Unknown)
            }
            Step::Close(_) if path.is(&["style"]) => {
                styles.0.insert(path.attribute("styleId").unwrap_or_default().into(), std::mem::take(&mut style));
            }
            _ => {}
        }
        Ok(())
    })?;
    Ok(styles)
}

/// Whether a part gives the page a colour, or puts a shape or a picture behind its text.
pub(super) fn has_backdrop(xml: &str) -> Result<bool, ExtractError> {
    let mut found = false;
    xml::each(xml, &[], |path| {
        found |= match path.name() {
            "background" => path.attribute("color").is_none_or(|colour| Colour::from_hex(&colour) != Colour::WHITE),
            "anchor" => path.flag("behindDoc") == Some(true),
            "shape" | "rect" | "group" => path.attribute("style").is_some_and(|style| style.contains("z-index:-")),
            _ => false,
        };
    })?;
    Ok(found)
}

fn read_property(path: &Path<'_>, look: &mut Look) {
    let value = || path.attribute("val").unwrap_or_default();
    match path.name() {
        "vanish" => look.is_hidden = Some(path.flag("val").unwrap_or(true)),
        "sz" => look.size = path.number("val").filter(|&size| size > 0).map(|half_points| half_points as f64 / 2.0),
        "color" => look.ink = Some(Colour::from_hex(&value())),
        "highlight" => look.highlight = Some(Colour::from_name(&value())),
        "vertAlign" => look.is_raised = Some(value() == "superscript"),
        "position" if path.number("val").is_some_and(|half_points| half_points > 0) => look.is_raised = Some(true),
        "rFonts" => {
            look.face = ["asciiTheme", "ascii"].iter().find_map(|name| Some(Face::named(&path.attribute(name)?)))
        }
        "shd" => look.ground = Some(shading(path)),
        _ => {}
    }
}

fn shading(path: &Path<'_>) -> Colour {
    let attribute = |name| path.attribute(name).unwrap_or_default();
    match (&*attribute("val"), &*attribute("fill")) {
        ("nil", _) | ("clear" | "", "auto" | "") => Colour::Clear,
        ("clear" | "", fill) => Colour::from_hex(fill),
        ("solid", _) => Colour::from_hex(&attribute("color")),
        _ => Colour::Unknown,
    }
}

/// Follows a walk through a part, and knows the look at each point.
pub(super) struct Cascade<'a> {
    styles: &'a Styles,
    page: Look,
    /// For each open element that has a look: its own, and that around it.
    open: Vec<(Look, Look)>,
}

impl<'a> Cascade<'a> {
    pub fn new(styles: &'a Styles, page: Colour) -> Self {
        Self { styles, page: Look::on(page), open: Vec::new() }
    }

    pub fn look(&self) -> Look {
        self.open.last().map_or(self.page, |&(own, outer)| own.within(outer))
    }

    pub fn take(&mut self, step: &Step<'_>, path: &Path<'_>) {
        let name = path.name();
        let is_formatted = || name == "txbxContent" || FORMATTED.iter().any(|(element, _)| name == *element);
        match step {
            // A text box has a fill of its own, and takes nothing from the run that anchors it.
            Step::Open if name == "txbxContent" => self.open.push((Look::default(), Look::on(Colour::Unknown))),
            Step::Open if is_formatted() => self.open.push((Look::default(), self.look())),
            Step::Open if FORMATTED.iter().any(|(element, properties)| path.is(&[element, properties, name])) => {
                let Some((own, _)) = self.open.last_mut() else { return };
                match name {
                    "rStyle" | "pStyle" | "tblStyle" => {
                        *own = own.based_on(self.styles.look(&path.attribute("val").unwrap_or_default()));
                    }
                    _ => read_property(path, own),
                }
            }
            Step::Close(_) if is_formatted() => drop(self.open.pop()),
            _ => {}
        }
    }
}
