//! The pages that could not be read, and how to say so.

use std::collections::BTreeMap;

use crate::ExtractError;
use crate::file::limits::OCR_PAGES;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Cause {
    OcrNotInstalled,
    OcrFailed,
    OcrLimit,
    Damaged,
}

#[derive(Default)]
pub(super) struct Unread(BTreeMap<Cause, Vec<u32>>);

impl Unread {
    pub fn add(&mut self, cause: Cause, page: u32) {
        self.0.entry(cause).or_default().push(page);
    }

    pub fn warnings(&self) -> Vec<String> {
        self.0.iter().map(|(&cause, pages)| format!("Some text was not read: {}.", clause(cause, pages))).collect()
    }

    /// The error for a file of which nothing else was read.
    pub fn error(&self) -> Option<ExtractError> {
        self.0.first_key_value().map(|(&cause, pages)| match cause {
            Cause::Damaged => ExtractError::Damaged(clause(cause, pages)),
            _ => ExtractError::NoText(clause(cause, pages)),
        })
    }
}

fn clause(cause: Cause, pages: &[u32]) -> String {
    let runs = pages.chunk_by(|page, next| page + 1 == *next).map(|run| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    });
    let (noun, need) = if pages.len() == 1 { ("page", "needs") } else { ("pages", "need") };
    let pages = format!("{noun} {}", runs.collect::<Vec<_>>().join(", "));
    match cause {
        Cause::OcrNotInstalled => format!("{pages} {need} OCR, and tesseract is not installed with English or Spanish"),
        Cause::OcrFailed => format!("{pages} {need} OCR, and tesseract failed"),
        Cause::OcrLimit => format!("{pages} {need} OCR, which stops after {OCR_PAGES} pages of a file"),
        Cause::Damaged => format!("the content of {pages} is broken"),
    }
}
