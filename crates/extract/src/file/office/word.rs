//! DOCX: what `anydoc` would lose or wrongly keep is settled in the XML first, and page headers are read beside it.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

use super::margins::Margins;
use super::package::Package;
use super::word_looks::{self, Cascade};
use super::xml::{self, Edits, Path, Step};
use super::{blocks, parse};
use crate::look::{Colour, Look};
use crate::spelling::Speller;
use crate::symbols::{self, Face};
use crate::{ExtractError, Extracted};

const FOREIGN_CONTENT: &str =
    "Some text was not read: it is in another format that Word converts on opening. Open the file and save it again.";

pub(super) fn read(package: &mut Package<'_>) -> Result<Extracted, ExtractError> {
    let main = package.main_part("word/document.xml")?;
    let styles = package.related(&main, "styles")?;
    let styles = word_looks::styles(&package.optional_part(styles.as_deref())?).unwrap_or_default();
    // Each part that has text, with whether it is a page's header or footer.
    let mut parts = vec![(main.clone(), package.part(&main)?, false)];
    for link in package.relationships(&main)? {
        let is_margin = matches!(&*link.kind, "header" | "footer");
        if is_margin || matches!(&*link.kind, "footnotes" | "endnotes") {
            let xml = package.optional_part(Some(&link.target))?;
            parts.extend((!xml.is_empty()).then_some((link.target, xml, is_margin)));
        }
    }
    let mut page = Colour::WHITE;
    for (_, xml, _) in &parts {
        if word_looks::has_backdrop(xml)? {
            page = Colour::Unknown;
        }
    }

    let mut margins = Margins::default();
    let mut edited = BTreeMap::new();
    let mut has_hidden_text = false;
    let mut has_foreign_content = false;
    for (name, xml, is_margin) in parts {
        let editor = Editor::of(&xml, Cascade::new(&styles, page))?;
        has_hidden_text |= editor.has_hidden_text;
        has_foreign_content |= editor.has_foreign_content;
        let shown = editor.edits.apply(&xml);
        if is_margin {
            margins.read(&shown, |path| path.is(&["t"]))?;
        } else {
            edited.insert(name, shown);
        }
    }
    let body = blocks::part(&parse(&package.with_parts(&edited)?, anydoc::Format::Docx)?)?;
    let mut document = Extracted::of(body.into_iter().chain(margins.finish())).noting_hidden_text(has_hidden_text);
    document.warnings.extend(has_foreign_content.then(|| FOREIGN_CONTENT.into()));
    Ok(document)
}

/// Unwraps content controls, turns form fields and symbols into text, and removes what is hidden or deleted.
#[derive(Default)]
struct Editor {
    edits: Edits,
    has_hidden_text: bool,
    has_foreign_content: bool,
    /// Where the open elements start that are to be removed.
    doomed: HashSet<usize>,
    /// Where the last paragraph starts whose mark is deleted, and where the last text does.
    deleted_mark: Option<usize>,
    last_text: usize,
    /// Where the last run starts whose drawing is hidden, as a text box can be.
    switched_off: Option<usize>,
    /// The values that the form field in hand can show, and which it does.
    choices: Vec<String>,
    chosen: usize,
    speller: Speller,
}

impl Editor {
    fn of(xml: &str, mut cascade: Cascade<'_>) -> Result<Self, ExtractError> {
        let mut editor = Self::default();
        xml::walk(xml, |step, path| {
            match &step {
                Step::Open => editor.open(path),
                Step::Close(end_tag) => {
                    if path.is(&["r"]) && cascade.look().is_hidden == Some(true) {
                        editor.doomed.insert(path.start_tag(0).start);
                    }
                    editor.close(path, end_tag.clone(), cascade.look());
                }
                Step::Text(text) if path.is(&["t"]) && !path.is_within("moveFrom") => {
                    editor.last_text = path.start_tag(0).start;
                    if !text.trim().is_empty() && cascade.look().hides_text() {
                        editor.has_hidden_text = true;
                        editor.edits.remove(path.event());
                    } else if cascade.look().is_hidden != Some(true) {
                        editor.edits.respell(path, editor.speller.respell(text, cascade.look()));
                    }
                }
                Step::Text(_) => {}
            }
            cascade.take(&step, path);
            Ok(())
        })?;
        Ok(editor)
    }

    fn open(&mut self, path: &Path<'_>) {
        let is_on = || path.flag("val").unwrap_or(true);
        if path.is(&["tr", "trPr", "del"]) {
            self.doomed.insert(path.start_tag(2).start);
        } else if path.is(&["altChunk"]) {
            self.has_foreign_content = true;
        } else if path.is(&["docPr"]) && path.flag("hidden") == Some(true) {
            self.switched_off = path.start_of("r");
        } else if path.is(&["p", "pPr", "rPr", "del"]) || path.is(&["p", "pPr", "rPr", "moveFrom"]) {
            self.deleted_mark = Some(path.start_tag(3).start);
        } else if path.is(&["ffData", "checkBox"]) {
            self.choices = vec!["[ ] ".into(), "[x] ".into()];
        } else if path.is(&["checkBox", "default"]) || path.is(&["checkBox", "checked"]) {
            self.chosen = is_on().into();
        } else if path.is(&["ddList", "result"]) {
            self.chosen = path.number("val").unwrap_or(0);
        } else if path.is(&["ddList", "listEntry"]) {
            self.choices.extend(path.attribute("val").map(String::from));
        }
    }

    fn close(&mut self, path: &Path<'_>, end_tag: Range<usize>, look: Look) {
        let start_tag = path.start_tag(0);
        let element = start_tag.start..end_tag.end;
        // A deleted paragraph would still take up a number.
        let is_deleted = self.deleted_mark == Some(element.start) && self.last_text < element.start;
        let is_switched_off = self.switched_off == Some(element.start);
        self.has_hidden_text |= is_switched_off && self.last_text > element.start;
        if is_deleted
            || is_switched_off
            || self.doomed.remove(&element.start)
            || path.is(&["sdtPr"])
            || path.is(&["sdtEndPr"])
        {
            self.edits.remove(element);
        } else if path.is(&["sdt"]) || path.is(&["sdtContent"]) || path.is(&["customXml"]) {
            self.edits.remove(start_tag);
            self.edits.remove(end_tag);
        } else if path.is(&["noBreakHyphen"]) {
            self.edits.replace(element, text_element("-"));
        } else if path.is(&["r", "sym"]) && !look.hides_text() {
            self.edits.replace(element, text_element(&symbol(path)));
        } else if matches!(path.name(), "p" | "tab" | "br") {
            self.speller.part();
        } else if path.is(&["fldChar"]) {
            let choices = std::mem::take(&mut self.choices);
            if let Some(value) = choices.get(std::mem::take(&mut self.chosen)) {
                self.edits.replace(element.start..element.start, text_element(value));
            }
        }
    }
}

/// What a `sym` element shows.
fn symbol(path: &Path<'_>) -> String {
    let code = path.attribute("char").and_then(|digits| char::from_u32(u32::from_str_radix(&digits, 16).ok()?));
    // A font that is not known here may draw anything for a letter.
    let code = code.map(|code| u8::try_from(code).map_or(code, symbols::private));
    let mut text = String::new();
    code.into_iter().for_each(|code| Face::named(&path.attribute("font").unwrap_or_default()).spell(code, &mut text));
    text
}

fn text_element(text: &str) -> String {
    const NAMESPACE: &str = "http://schemas.openxmlformats.org/wordprocessingml/2006/main";
    format!("<t xmlns=\"{NAMESPACE}\">{}</t>", quick_xml::escape::escape(text))
}
