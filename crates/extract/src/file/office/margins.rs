//! The text of page headers and footers. A letterhead is often the only place that gives an address.

use std::collections::HashSet;

use super::xml::{self, Path, Step};
use crate::file::writer::Writer;
use crate::{ExtractError, Part};

/// Keeps each line once, as a document repeats them for first, odd and even pages.
#[derive(Default)]
pub(super) struct Margins {
    out: Writer,
    seen: HashSet<String>,
}

impl Margins {
    /// Reads WordprocessingML or OpenDocument; `is_shown` tells where their text is.
    pub fn read(&mut self, xml: &str, is_shown: impl Fn(&Path<'_>) -> bool) -> Result<(), ExtractError> {
        const SPACES: [&str; 5] = ["tab", "ptab", "br", "s", "line-break"];
        let mut line = String::new();
        xml::walk(xml, |step, path| {
            match step {
                Step::Text(text) if is_shown(path) => line.push_str(text),
                Step::Open if SPACES.iter().any(|space| path.is(&[space])) => line.push(' '),
                Step::Close(_) if path.is(&["p"]) => {
                    let line = std::mem::take(&mut line);
                    if !is_page_number(&line) && self.seen.insert(line.clone()) {
                        self.out.paragraph(line);
                    }
                }
                _ => {}
            }
            Ok(())
        })
    }

    pub fn finish(self) -> Option<Part> {
        self.out.finish(None)
    }
}

fn is_page_number(line: &str) -> bool {
    line.split_whitespace().all(|word| matches!(word, "Page" | "of" | "-") || word.parse::<u8>().is_ok())
}
