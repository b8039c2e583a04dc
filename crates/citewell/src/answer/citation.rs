//! Citations, and links that open a page at the words cited.

use citewell_store::Passage;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Serialize;

use super::language::{Language, SOURCES};

const WORDS_TO_FIND: usize = 6;

/// The source of what an answer marks with `[index]`.
#[derive(Clone, Debug, Serialize, utoipa::ToSchema)]
pub struct Citation {
    pub index: usize,
    pub document_id: String,
    /// A file's name, or a page's URL.
    pub source_filename: String,
    pub source_url: Option<String>,
    /// Opens the very place. Null for an upload.
    pub link: Option<String>,
    pub title: Option<String>,
    pub page: Option<i64>,
    /// The document's own words.
    pub quote: String,
}

/// Words of a passage.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Quote {
    /// A slice of the Markdown.
    pub verbatim: String,
    /// Its first and last runs of text, each as it stands within one block of the page.
    pub ends: (String, String),
}

impl Citation {
    pub fn new(index: usize, passage: &Passage, quote: &Quote) -> Self {
        let link = passage.answered_url.as_ref().map(|url| match (passage.format.as_str(), passage.page) {
            ("pdf", Some(page)) => format!("{url}#page={page}"),
            ("html" | "txt" | "md", _) if !quote.ends.0.is_empty() => {
                format!("{url}#:~:text={}", text_fragment(&quote.ends))
            }
            _ => url.clone(),
        });
        Self {
            index,
            document_id: passage.document_id.to_string(),
            source_filename: passage.filename.clone(),
            source_url: passage.source_url.clone(),
            link,
            title: passage.title.clone(),
            page: passage.page,
            quote: quote.verbatim.clone(),
        }
    }

    pub fn marker(&self) -> String {
        format!("[{}]", self.index)
    }

    /// The title, and where to find it.
    pub fn describe(&self) -> String {
        let title = self.title.as_ref().map(|title| format!("{title}: ")).unwrap_or_default();
        let page = self.page.filter(|_| self.link.is_none()).map(|page| format!(", p. {page}")).unwrap_or_default();
        format!("{} {title}{}{page}", self.marker(), self.link.as_ref().unwrap_or(&self.source_filename))
    }
}

fn text_fragment((first, last): &(String, String)) -> String {
    let encode = |words: &[&str]| utf8_percent_encode(&words.join(" "), NON_ALPHANUMERIC).to_string();
    let (start, end): (Vec<_>, Vec<_>) = (first.split_whitespace().collect(), last.split_whitespace().collect());
    // A browser looks for the end only after the start, so the two must not overlap.
    if end.is_empty() || (first == last && start.len() < 2 * WORDS_TO_FIND) {
        return encode(&start);
    }
    format!(
        "{},{}",
        encode(&start[..start.len().min(WORDS_TO_FIND)]),
        encode(&end[end.len().saturating_sub(WORDS_TO_FIND)..])
    )
}

pub(super) fn source_list(citations: &[Citation], language: Language) -> String {
    let lines: Vec<_> = citations.iter().map(Citation::describe).collect();
    format!("\n\n{}:\n{}", language.translate(SOURCES), lines.join("\n"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fragments_escape_their_own_syntax_and_give_a_range_for_long_quotes() {
        let ends = |first: &str, last: &str| text_fragment(&(first.into(), last.into()));
        assert_eq!(ends("e-file, $5", "e-file, $5"), "e%2Dfile%2C%20%245");
        assert_eq!(ends("a b c d e f g", "h i"), "a%20b%20c%20d%20e%20f,h%20i");
    }
}
