//! ODT and ODS. `anydoc` reads all the text that they hold, so it is given a copy without what they hide.

use std::collections::BTreeMap;
use std::ops::Range;

use super::margins::Margins;
use super::package::Package;
use super::styles::{Style, Styles};
use super::xml::{self, Edits, Path, Step};
use super::{blocks, parse, sheets};
use crate::look::{Colour, Look};
use crate::spelling::Speller;
use crate::symbols::Face;
use crate::{ExtractError, Extracted};

const CONTENT: &str = "content.xml";

pub(super) fn read_text(package: &mut Package<'_>) -> Result<Extracted, ExtractError> {
    let shown = Shown::read(package)?;
    let body = blocks::part(&parse(&shown.package, anydoc::Format::Odt)?)?;
    let mut margins = Margins::default();
    let is_in_margin =
        |path: &Path<'_>| path.is_within("master-page") && path.is_within("p") && !path.is_within("image");
    margins.read(&shown.master_pages, is_in_margin)?;
    Ok(Extracted::of(body.into_iter().chain(margins.finish())).noting_hidden_text(shown.has_hidden_text))
}

pub(super) fn read_sheets(package: &mut Package<'_>) -> Result<Extracted, ExtractError> {
    let shown = Shown::read(package)?;
    Ok(Extracted::of(sheets(&parse(&shown.package, anydoc::Format::Ods)?)?).noting_hidden_text(shown.has_hidden_text))
}

struct Shown {
    package: Vec<u8>,
    master_pages: String,
    has_hidden_text: bool,
}

impl Shown {
    fn read(package: &mut Package<'_>) -> Result<Self, ExtractError> {
        // A part that has a password is no XML.
        if package.part("META-INF/manifest.xml").is_ok_and(|manifest| manifest.contains("encryption-data")) {
            return Err(ExtractError::Password);
        }
        let mut editor = Editor { page: Look::on(Colour::WHITE), ..Editor::default() };
        let master_pages = editor.as_shown(&package.part("styles.xml").unwrap_or_default())?;
        let content = editor.as_shown(&package.part(CONTENT)?)?;
        let package = package.with_parts(&BTreeMap::from([(CONTENT.into(), content)]))?;
        Ok(Self { package, master_pages, has_hidden_text: editor.has_hidden_text })
    }
}

#[derive(Default)]
struct Editor {
    /// By family and name. A part states its styles before the text that uses them.
    styles: Styles,
    style: Style,
    page: Look,
    edits: Edits,
    /// The look of each open element.
    open: Vec<Look>,
    /// The columns of each open table.
    tables: Vec<Table>,
    /// Where the last text starts, and the last paragraph that a field hides.
    last_text: usize,
    hidden_paragraph: Option<usize>,
    speller: Speller,
    has_hidden_text: bool,
}

#[derive(Default)]
struct Table {
    /// For each run of like columns: the number after its last, and the look of their cells.
    columns: Vec<(usize, Look)>,
    column: usize,
}

impl Editor {
    fn as_shown(&mut self, xml: &str) -> Result<String, ExtractError> {
        xml::walk(xml, |step, path| {
            match step {
                Step::Open => {
                    self.read_style(path);
                    let look = self.own_look(path).within(self.look());
                    self.open.push(look);
                }
                Step::Text(text) if !text.trim().is_empty() && !path.is_within("annotation") => {
                    self.last_text = path.event().start;
                    if self.look().hides_text() {
                        self.has_hidden_text = true;
                        self.edits.remove(path.event());
                    } else {
                        let look = self.look();
                        self.edits.respell(path, self.speller.respell(text, look));
                    }
                }
                Step::Text(_) => self.speller.part(),
                Step::Close(end_tag) => {
                    self.close(path, path.start_tag(0).start..end_tag.end);
                    self.open.pop();
                }
            }
            Ok(())
        })?;
        Ok(std::mem::take(&mut self.edits).apply(xml))
    }

    fn look(&self) -> Look {
        self.open.last().copied().unwrap_or(self.page)
    }

    fn read_style(&mut self, path: &Path<'_>) {
        let look = &mut self.style.look;
        let ground = || path.attribute("background-color").map(|colour| Colour::from_name(&colour));
        match path.name() {
            "style" => self.style = Style::default(),
            "text-properties" => {
                look.is_hidden = path.attribute("display").map(|display| display == "none");
                look.size = path.attribute("font-size").and_then(|size| size.strip_suffix("pt")?.parse().ok());
                look.ink = path.attribute("color").map(|colour| Colour::from_hex(&colour));
                look.is_raised = path.attribute("text-position").map(|position| is_above_line(&position));
                look.face =
                    path.attribute("font-name").or(path.attribute("font-family")).map(|name| Face::named(&name));
                if path.flag("use-window-font-color") == Some(true) {
                    look.ink = Some(Colour::Unknown);
                }
                look.ground = ground().filter(|&ground| ground != Colour::Clear).or(look.ground);
            }
            "table-properties" if path.flag("display") == Some(false) => look.is_hidden = Some(true),
            "page-layout-properties"
                if ground().is_some_and(|ground| !matches!(ground, Colour::Clear | Colour::WHITE)) =>
            {
                self.set_backdrop();
            }
            "graphic-properties" if path.attribute("run-through").is_some_and(|layer| layer == "background") => {
                self.set_backdrop();
            }
            // A condition, a picture or a drawn fill may give any colour.
            "map" | "background-image" if path.attribute("href").or(path.attribute("condition")).is_some() => {
                look.ground = Some(Colour::Unknown);
            }
            name if name.ends_with("-properties") => look.ground = ground().or(look.ground),
            _ => {}
        }
    }

    fn set_backdrop(&mut self) {
        self.page = Look::on(Colour::Unknown);
        self.open.fill(self.page);
    }

    fn own_look(&mut self, path: &Path<'_>) -> Look {
        let named = |family: &str, attribute: &str| {
            path.attribute(attribute).map(|name| self.styles.look(&format!("{family} {name}")))
        };
        let styled = |family: &str| named(family, "style-name").unwrap_or_default();
        // A collapsed group is like a closed accordion, and a filtered row is one click away.
        let is_collapsed = || {
            path.attribute("visibility").is_some_and(|visibility| visibility == "collapse")
                && !path.is_within(&format!("{}-group", path.name()))
        };
        let hidden_if = |is_hidden: bool| Look { is_hidden: is_hidden.then_some(true), ..Look::default() };
        let repeats = || path.number("number-columns-repeated").unwrap_or(1);
        match path.name() {
            "p" | "h" => styled("paragraph"),
            "span" | "a" => styled("text"),
            "section" => hidden_if(path.attribute("display").is_some_and(|display| display == "none"))
                .based_on(styled("section")),
            "hidden-text" => hidden_if(path.flag("is-hidden") == Some(true)),
            "frame" | "custom-shape" | "note-body" => Look { ink: Some(Colour::Unknown), ..Look::on(Colour::Unknown) },
            "table" => {
                self.tables.push(Table::default());
                styled("table")
            }
            "table-column" => {
                let cells = named("table-cell", "default-cell-style-name").unwrap_or_default();
                if let Some(table) = self.tables.last_mut() {
                    let end = table.columns.last().map_or(0, |(end, _)| *end).saturating_add(repeats());
                    table.columns.push((end, hidden_if(is_collapsed()).based_on(cells)));
                }
                Look::default()
            }
            "table-row" => {
                self.tables.last_mut().into_iter().for_each(|table| table.column = 0);
                hidden_if(is_collapsed()).based_on(styled("table-row"))
            }
            "table-cell" | "covered-table-cell" => {
                let column = self.tables.last_mut().map(|table| table.advance(repeats())).unwrap_or_default();
                let is_hidden = column.is_hidden == Some(true) || path.name() == "covered-table-cell";
                hidden_if(is_hidden).based_on(named("table-cell", "style-name").unwrap_or(column))
            }
            _ => Look::default(),
        }
    }

    fn close(&mut self, path: &Path<'_>, element: Range<usize>) {
        let has_text = self.last_text > element.start;
        if matches!(path.name(), "p" | "h" | "s" | "tab" | "line-break") {
            self.speller.part();
        }
        match path.name() {
            "style" => {
                let key = |name| Some(format!("{} {}", path.attribute("family")?, path.attribute(name)?));
                let style = Style { parent: key("parent-style-name"), ..std::mem::take(&mut self.style) };
                self.styles.0.extend(key("name").map(|key| (key, style)));
            }
            "annotation" => self.edits.remove(element),
            "hidden-paragraph" if path.flag("is-hidden") == Some(true) => self.hidden_paragraph = path.start_of("p"),
            "p" if self.hidden_paragraph == Some(element.start) => {
                self.has_hidden_text |= has_text;
                self.edits.remove(element);
            }
            "table" => drop(self.tables.pop()),
            // A cell without text would be read from the value in its attributes.
            "table-cell" if self.look().hides_text() && path.attribute("value-type").is_some() => {
                let tag = path.start_tag(0);
                self.has_hidden_text |= !has_text;
                self.edits.replace(tag, path.start_tag_without("value-type"));
            }
            _ => {}
        }
    }
}

/// From a position such as `super 58%` or `-33% 58%`.
fn is_above_line(position: &str) -> bool {
    position.starts_with("super") || position.starts_with(|c| matches!(c, '1'..='9'))
}

impl Table {
    /// The look of the column in hand, before moving on by `cells`.
    fn advance(&mut self, cells: usize) -> Look {
        let run = self.columns.partition_point(|(end, _)| *end <= self.column);
        self.column = self.column.saturating_add(cells);
        self.columns.get(run).map(|(_, look)| *look).unwrap_or_default()
    }
}
