//! What every reader returns.

use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use crate::TextLink;
use crate::linked::Linked;

/// The readable content of a page or file.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Extracted {
    /// The title that the document gives itself.
    pub title: Option<String>,
    /// The day on which it came out, if it is a news item or a post.
    pub published: Option<Date>,
    /// The text in reading order.
    pub parts: Vec<Part>,
    /// The address that its relative links start from, as written, if it names one.
    pub base: Option<String>,
    /// One sentence for each thing that could not be read, or was left out.
    pub warnings: Vec<String>,
    /// What a program needs to know of the warnings.
    #[serde(default)]
    pub left_out: LeftOut,
}

/// What a document holds besides the text that was taken from it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct LeftOut {
    /// Whether it has text that a reader cannot see.
    pub has_hidden_text: bool,
    /// Whether some of that is under a redaction, so that whoever published the file believes it gone.
    pub has_failed_redaction: bool,
    /// The pages that could not be read in full, as where OCR is missing, and on which nothing is hidden.
    pub unread_pages: Vec<u32>,
}

/// A stretch of a document that no chunk crosses: a PDF page, a slide, a sheet, a page's body or its footer.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Part {
    /// The page or slide, counted from 1, in formats that have them.
    pub page: Option<u32>,
    /// Never blank.
    pub markdown: String,
    /// The links in the Markdown.
    pub links: Vec<TextLink>,
}

impl Part {
    pub(crate) fn new(page: Option<u32>, markdown: Linked) -> Self {
        Self { page, markdown: markdown.text, links: markdown.links }
    }
}

impl Extracted {
    /// A document with no title and nothing to warn of.
    pub(crate) fn of(parts: impl IntoIterator<Item = Part>) -> Self {
        Self { parts: parts.into_iter().collect(), ..Self::default() }
    }

    /// All the parts as one text.
    pub fn text(&self) -> String {
        self.parts.iter().map(|part| part.markdown.as_str()).collect::<Vec<_>>().join("\n\n")
    }

    /// Records that hidden text was left out.
    pub(crate) fn warn_of_hidden(&mut self, warning: impl Into<String>) {
        self.warnings.push(warning.into());
        self.left_out.has_hidden_text = true;
    }

    /// The same document, with a warning if it had text that its formatting hides.
    pub(crate) fn noting_hidden_text(mut self, has_hidden_text: bool) -> Self {
        if has_hidden_text {
            self.warn_of_hidden("Hidden text was left out: it is marked as hidden, or cannot be seen where it stands.");
        }
        self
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
    /// The file has text, none of which a reader can see. This holds its warnings.
    #[error("The file has no text that a reader can see. {0}")]
    AllHidden(String),
    /// The file is past a stated limit of size, pages or nesting.
    #[error("The file is over a limit: {0}.")]
    OverLimit(String),
    /// A parser panicked or crashed, which no input should make it do.
    #[error("The file could not be read because of a fault in citewell. Its log says where; please report that.")]
    Internal,
}
