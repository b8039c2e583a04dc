//! Limits on a file's content. Each is well above what real documents reach; `docs/formats.md` states them.

use crate::ExtractError;

/// An amount that a file may not exceed.
#[derive(Clone, Copy, Debug)]
pub struct Limit {
    /// The most that is accepted.
    pub most: usize,
    /// What is counted.
    pub unit: &'static str,
}

/// Pages in a PDF.
pub const PAGES: Limit = Limit { most: 10_000, unit: "pages" };
/// Characters drawn on one page of a PDF.
pub const PAGE_CHARACTERS: Limit = Limit { most: 1_000_000, unit: "characters on one page" };
/// The size of a zipped document's parts together, once inflated.
pub const INFLATED_MIB: Limit = Limit { most: 512, unit: "MiB once unzipped" };
/// XML elements inside one another.
pub const NESTING: Limit = Limit { most: 256, unit: "levels of nesting" };
/// Rows times columns of one table or sheet, not counting empty rows and columns.
pub const CELLS: Limit = Limit { most: 10_000_000, unit: "cells in one table" };
/// The text of one file. Merged cells and shared strings can make it far longer than the file.
pub const TEXT_MIB: Limit = Limit { most: 128, unit: "MiB of text" };
/// Pages of one PDF that go through OCR. Further ones are named in a warning.
pub const OCR_PAGES: usize = 200;

impl Limit {
    pub(super) fn check(self, count: usize) -> Result<(), ExtractError> {
        if count > self.most { Err(self.exceeded()) } else { Ok(()) }
    }

    /// For a limit that is stated in MiB.
    pub(super) fn check_bytes(self, bytes: usize) -> Result<(), ExtractError> {
        self.check(bytes.div_ceil(1 << 20))
    }

    pub(super) fn exceeded(self) -> ExtractError {
        ExtractError::OverLimit(format!("it has more than {} {}", self.most, self.unit))
    }
}
