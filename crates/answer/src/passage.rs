//! A chunk of a document, and how it stands to its neighbours.

use citewell_extract::{ListMarker, TextLink};
use citewell_search::Language;
use jiff::ToSpan;
use jiff::civil::Date;

use crate::Stock;

/// A chunk, with what a citation needs to know of its document.
#[derive(Clone, Debug, Default)]
pub struct Passage {
    /// Whatever the [`crate::Library`] needs to find its namespace again.
    pub namespace: String,
    /// Its number in the namespace. A document's passages have consecutive numbers.
    pub number: i64,
    /// Its place in its document, from 0.
    pub position: i64,
    /// Equal for passages that say the same under the same headings.
    pub digest: i64,
    /// The path of headings above it, joined with `" > "`.
    pub heading: String,
    /// Its page or slide.
    pub page: Option<i64>,
    /// Its Markdown.
    pub text: String,
    /// The links in that, each of them absolute and fit to be given out.
    pub links: Vec<TextLink>,
    /// Its document.
    pub document_id: String,
    /// The document's file name or URL.
    pub filename: String,
    /// The document's title.
    pub title: Option<String>,
    /// The day on which the document came out, if it is a news item.
    pub published: Option<Date>,
    /// The usual extension of the document's format.
    pub format: String,
    /// A crawled document's recorded URL.
    pub source_url: Option<String>,
    /// The exact URL at which it was last served.
    pub answered_url: Option<String>,
}

impl Passage {
    /// Whether two passages belong to one run of text. A page's footer, which stands under no heading, is apart from
    /// its body.
    pub fn runs_with(&self, other: &Self) -> bool {
        let is_apart = |passage: &Self| passage.heading.is_empty() && !passage.text.starts_with('#');
        self.document_id == other.document_id && (self.page.is_some() || is_apart(self) == is_apart(other))
    }

    /// A line that gives the date of a passage from a news item.
    pub fn dateline(&self, language: Language) -> Option<String> {
        self.published.map(|day| format!("{}: {day}", Stock::Published.text(language)))
    }

    /// Whether it is from a news item of over a year ago, whose fees and hours may have changed since.
    pub(crate) fn is_old_news(&self, today: Date) -> bool {
        self.published.is_some_and(|day| day < today.saturating_sub(1.year()))
    }
}

/// The title and the headings above a text, without those that the text itself shows.
pub(crate) fn context<'a>(title: Option<&'a str>, heading: &'a str, text: &str) -> Vec<&'a str> {
    let headings = text.lines().filter(|line| line.starts_with('#'));
    let own: Vec<&str> = headings.map(|line| line.trim_start_matches(['#', ' '])).collect();
    let title = title.filter(|title| !heading.contains(title));
    title.into_iter().chain(heading.split(" > ")).filter(|part| !part.is_empty() && !own.contains(part)).collect()
}

/// A text as the embedder reads it: after its title and headings.
pub fn in_context(title: Option<&str>, heading: &str, text: &str) -> String {
    // Markup costs tokens, and says nothing to a model.
    let lines = text.lines().filter(|line| !line.chars().all(|c| "|-: `".contains(c)));
    let mut parts = context(title, heading, text);
    parts.extend(lines.map(|line| line.trim_start_matches(['#', ' '])));
    parts.join("\n")
}

/// What stood between two neighbouring passages in their document.
pub fn seam(before: &str, after: &str) -> &'static str {
    let is_in_list =
        |line: Option<&str>| line.is_some_and(|line| line.starts_with("  ") || ListMarker::of(line).is_some());
    if is_in_list(before.lines().last()) && is_in_list(after.lines().next()) { "\n" } else { "\n\n" }
}
