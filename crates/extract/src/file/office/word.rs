//! DOCX: what `anydoc` would lose or wrongly keep is settled in the XML first, and page headers are read beside it.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

use super::margins::Margins;
use super::package::Package;
use super::xml::{self, Path, Step};
use super::{blocks, parse};

use crate::{ExtractError, Part};

pub(super) fn read(package: &mut Package<'_>) -> Result<Vec<Part>, ExtractError> {
    let main = package.main_part("word/document.xml")?;
    let mut margins = Margins::default();
    for link in package.relationships(&main)?.iter().filter(|link| matches!(&*link.kind, "header" | "footer")) {
        if let Ok(part) = package.part(&link.target) {
            margins.read(&as_shown(&part)?, |path| path.is(&["t"]))?;
        }
    }
    let body = as_shown(&package.part(&main)?)?;
    let document = parse(&package.with_parts(&BTreeMap::from([(main, body)]))?, anydoc::Format::Docx)?;
    Ok(blocks::part(&document)?.into_iter().chain(margins.finish()).collect())
}

/// The XML with content controls unwrapped, form fields as text, and nothing hidden or deleted.
fn as_shown(xml: &str) -> Result<String, ExtractError> {
    let mut editor = Editor::default();
    xml::walk(xml, |step, path| {
        match step {
            Step::Open => editor.open(path),
            Step::Close(end_tag) => editor.close(path, end_tag),
            Step::Text(_) if path.is(&["t"]) && !path.is_within("moveFrom") => {
                editor.last_text = path.start_tag(0).start
            }
            Step::Text(_) => {}
        }
        Ok(())
    })?;

    editor.edits.sort_by_key(|(bytes, _)| (bytes.start, std::cmp::Reverse(bytes.end)));
    let mut shown = String::with_capacity(xml.len());
    let mut copied = 0;
    for (bytes, replacement) in &editor.edits {
        // An edit inside an element that is gone has nothing to apply to.
        if let Some(before) = xml.get(copied..bytes.start) {
            shown.extend([before, replacement]);
            copied = bytes.end;
        }
    }
    Ok(shown + &xml[copied..])
}

#[derive(Default)]
struct Editor {
    edits: Vec<(Range<usize>, String)>,
    /// Where the open elements start that are to be removed.
    doomed: HashSet<usize>,
    /// Where the last paragraph starts whose mark is deleted, and where the last text does.
    deleted_mark: Option<usize>,
    last_text: usize,
    /// The values that the form field in hand can show, and which it does.
    choices: Vec<String>,
    chosen: usize,
}

impl Editor {
    fn open(&mut self, path: &Path<'_>) {
        let is_on = || path.flag("val").unwrap_or(true);
        if (path.is(&["r", "rPr", "vanish"]) && is_on()) || path.is(&["tr", "trPr", "del"]) {
            self.doomed.insert(path.start_tag(2).start);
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

    fn close(&mut self, path: &Path<'_>, end_tag: Range<usize>) {
        let start_tag = path.start_tag(0);
        let element = start_tag.start..end_tag.end;
        // A deleted paragraph would still take up a number.
        let is_deleted = self.deleted_mark == Some(element.start) && self.last_text < element.start;
        if is_deleted || self.doomed.remove(&element.start) || path.is(&["sdtPr"]) || path.is(&["sdtEndPr"]) {
            self.edits.push((element, String::new()));
        } else if path.is(&["sdt"]) || path.is(&["sdtContent"]) || path.is(&["customXml"]) {
            self.edits.extend([(start_tag, String::new()), (end_tag, String::new())]);
        } else if path.is(&["noBreakHyphen"]) {
            self.edits.push((element, text_element("-")));
        } else if path.is(&["fldChar"]) {
            let choices = std::mem::take(&mut self.choices);
            if let Some(value) = choices.get(std::mem::take(&mut self.chosen)) {
                self.edits.push((element.start..element.start, text_element(value)));
            }
        }
    }
}

fn text_element(text: &str) -> String {
    const NAMESPACE: &str = "http://schemas.openxmlformats.org/wordprocessingml/2006/main";
    format!("<t xmlns=\"{NAMESPACE}\">{}</t>", quick_xml::escape::escape(text))
}
