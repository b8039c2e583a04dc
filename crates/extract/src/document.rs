//! What every reader returns.

use jiff::civil::Date;
use serde::{Deserialize, Serialize};

/// The readable content of a page or file.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Extracted {
    /// The title that the document gives itself.
    pub title: Option<String>,
    /// The day on which it came out, if it is a news item or a post.
    pub published: Option<Date>,
    /// The text in reading order.
    pub parts: Vec<Part>,
    /// One sentence for each thing that could not be read.
    pub warnings: Vec<String>,
}

/// A stretch of a document that no chunk crosses: a PDF page, a slide, a sheet, a page's body or its footer.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Part {
    /// The page or slide, counted from 1, in formats that have them.
    pub page: Option<u32>,
    /// Never blank.
    pub markdown: String,
}

impl Extracted {
    /// All the parts as one text.
    pub fn text(&self) -> String {
        self.parts.iter().map(|part| part.markdown.as_str()).collect::<Vec<_>>().join("\n\n")
    }
}

/// Why a page or file gave no text. The messages are written for the person who supplied it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
pub enum ExtractError {
    /// The bytes are not a well-formed file of their format.
    #[error("The file is damaged and cannot be read: {0}.")]
    Damaged(String),
    /// The file cannot be opened without a password.
    #[error("The file needs a password to open. Save a copy without one.")]
    Password,
    /// The file is well formed, but there is nothing in it to index.
    #[error("The file has no text: {0}.")]
    NoText(String),
    /// The file is past a stated limit of size, pages or nesting.
    #[error("The file is over a limit: {0}.")]
    OverLimit(String),
}
