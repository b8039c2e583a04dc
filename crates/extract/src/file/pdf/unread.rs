//! The pages whose text is not all in the result, and how to say so.

use std::collections::{BTreeMap, BTreeSet};

use crate::file::limits::OCR_PAGES;
use crate::file::numbered;
use crate::{ExtractError, LeftOut};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Cause {
    OcrNotInstalled,
    OcrFailed,
    OcrLimit,
    Panic,
    Damaged,
    Covered,
    Invisible,
    /// The page was not drawn, so text that a picture hides may have been missed.
    Unchecked,
}

impl Cause {
    /// Whether a reader can see the text that is missing.
    fn is_failure(self) -> bool {
        self <= Self::Damaged
    }
}

#[derive(Default)]
pub(super) struct Unread(BTreeMap<Cause, Vec<u32>>);

impl Unread {
    pub fn add(&mut self, cause: Cause, page: u32) {
        self.0.entry(cause).or_default().push(page);
    }

    pub fn warnings(&self) -> Vec<String> {
        let warning = |(&cause, pages): (&Cause, &Vec<u32>)| match cause {
            _ if cause.is_failure() => format!("Some text was not read: {}.", clause(cause, pages)),
            Cause::Unchecked => format!("Some hidden text may remain: {}.", clause(cause, pages)),
            _ => format!("Hidden text was left out: {}.", clause(cause, pages)),
        };
        self.0.iter().map(warning).collect()
    }

    pub fn left_out(&self) -> LeftOut {
        let pages = |cause| self.0.get(&cause).into_iter().flatten().copied();
        let hidden: BTreeSet<u32> = pages(Cause::Covered).chain(pages(Cause::Invisible)).collect();
        let unread = self.0.keys().filter(|cause| cause.is_failure()).flat_map(|&cause| pages(cause));
        LeftOut {
            has_hidden_text: !hidden.is_empty(),
            has_failed_redaction: self.0.contains_key(&Cause::Covered),
            unread_pages: unread.filter(|page| !hidden.contains(page)).collect(),
        }
    }

    /// The error for a file of which nothing else was read.
    pub fn error(&self) -> Option<ExtractError> {
        let (&cause, pages) = self.0.first_key_value().filter(|(cause, _)| cause.is_failure())?;
        Some(match cause {
            Cause::Panic => ExtractError::Internal,
            Cause::Damaged => ExtractError::Damaged(clause(cause, pages)),
            _ => ExtractError::NoText(clause(cause, pages)),
        })
    }
}

fn clause(cause: Cause, pages: &[u32]) -> String {
    let (need, has) = if pages.len() == 1 { ("needs", "has") } else { ("need", "have") };
    let pages = numbered("page", pages);
    match cause {
        Cause::OcrNotInstalled => format!("{pages} {need} OCR, and tesseract is not installed with English or Spanish"),
        Cause::OcrFailed => format!("{pages} {need} OCR, and tesseract failed"),
        Cause::OcrLimit => format!("{pages} {need} OCR, which stops after {OCR_PAGES} pages of a file"),
        Cause::Panic => format!("a fault in citewell stopped the reading of {pages}"),
        Cause::Damaged => format!("the content of {pages} is broken"),
        Cause::Covered => format!(
            "{pages} {has} live text under a redaction or another cover. Anyone who has the file can still copy \
             that text. If it is confidential, withdraw the file and redact it with a tool that removes the text"
        ),
        Cause::Invisible => format!("{pages} {has} text that is invisible, cut off or lost in its background"),
        Cause::Unchecked => format!("there was no time to compare the text of {pages} with the pictures there"),
    }
}
