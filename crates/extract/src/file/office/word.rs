//! DOCX: what `anydoc` would lose or wrongly keep is settled in the XML first, and page headers are read beside it.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

use super::package::Package;
use super::xml::{self, Path, Step};
use super::{blocks, parse};
use crate::file::writer::Writer;
use crate::{ExtractError, Part};

pub(super) fn read(package: &mut Package<'_>) -> Result<Vec<Part>, ExtractError> {
    let main = package.main_part("word/document.xml")?;
    let margins = margins(package, &main)?;
    let body = as_shown(&package.part(&main)?)?;
    let document = parse(&package.with_parts(&BTreeMap::from([(main, body)]))?, anydoc::Format::Docx)?;
    Ok(blocks::part(&document)?.into_iter().chain(margins).collect())
}

/// The text of page headers and footers, each line once. A letterhead is often the only place with an address.
fn margins(package: &mut Package<'_>, main: &str) -> Result<Option<Part>, ExtractError> {
    let mut out = Writer::default();
    let mut seen = HashSet::new();
    for link in package.relationships(main)?.iter().filter(|link| matches!(&*link.kind, "header" | "footer")) {
        let Ok(part) = package.part(&link.target) else { continue };
        let mut line = String::new();
        xml::walk(&as_shown(&part)?, |step, path| {
            match step {
                Step::Text(text) if path.is(&["t"]) => line.push_str(text),
                Step::Open if path.is(&["r", "tab"]) || path.is(&["br"]) || path.is(&["ptab"]) => line.push(' '),
                Step::Close(_) if path.is(&["p"]) => {
                    let line = std::mem::take(&mut line);
                    if !is_page_number(&line) && seen.insert(line.clone()) {
                        out.paragraph(&line);
                    }
                }
                _ => {}
            }
            Ok(())
        })?;
    }
    Ok(out.finish(None))
}

fn is_page_number(line: &str) -> bool {
    line.split_whitespace().all(|word| matches!(word, "Page" | "of" | "-") || word.parse::<u8>().is_ok())
}

/// The XML with content controls unwrapped, form fields as text, and nothing hidden or deleted.
fn as_shown(xml: &str) -> Result<String, ExtractError> {
    let mut editor = Editor::default();
    xml::walk(xml, |step, path| {
        match step {
            Step::Open => editor.open(path),
            Step::Close(end_tag) => editor.close(path, end_tag),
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
    /// The values that the form field in hand can show, and which it does.
    choices: Vec<String>,
    chosen: usize,
}

impl Editor {
    fn open(&mut self, path: &Path<'_>) {
        let is_on = || path.flag("val").unwrap_or(true);
        if (path.is(&["r", "rPr", "vanish"]) && is_on()) || path.is(&["tr", "trPr", "del"]) {
            self.doomed.insert(path.start_tag(2).start);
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
        if self.doomed.remove(&element.start) || path.is(&["sdtPr"]) || path.is(&["sdtEndPr"]) {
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
