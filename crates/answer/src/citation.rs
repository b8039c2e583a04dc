//! Citations, and links that open a page at the words cited.

use citewell_extract::Outline;
use citewell_search::Language;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Serialize;

use crate::excerpt::Excerpt;
use crate::{Link, Passage, Stock, links};

const WORDS_TO_FIND: usize = 6;

/// The source of what an answer marks with `[index]`.
#[derive(Clone, Debug, Serialize, utoipa::ToSchema)]
pub struct Citation {
    /// From 1.
    pub index: usize,
    /// The document.
    pub document_id: String,
    /// A file's name, or a page's URL.
    pub source_filename: String,
    /// Null for an upload.
    pub source_url: Option<String>,
    /// Opens the very place. Null for an upload.
    pub link: Option<String>,
    /// The document's title.
    pub title: Option<String>,
    /// The page or slide, in formats that have them.
    pub page: Option<i64>,
    /// The document's own words.
    pub quote: String,
    /// The page's own links in those words, and the buttons and lines of links that directly follow them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub links: Vec<Link>,
    /// The ISO 639-1 code of the words' language. A reply has it only if that is clearly not the question's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lang: Option<&'static str>,
}

/// A page that may help, though it was not quoted.
#[derive(Clone, Debug, Serialize, utoipa::ToSchema)]
pub struct Suggestion {
    /// The document.
    pub document_id: String,
    /// The document's title, or else its file name or URL.
    pub title: String,
    /// Null for an upload.
    pub source_url: Option<String>,
    /// Opens the document, a PDF at the likeliest page. Null for an upload.
    pub link: Option<String>,
}

impl Suggestion {
    pub(crate) fn new(passage: &Passage) -> Self {
        Self {
            document_id: passage.document_id.clone(),
            title: passage.title.as_ref().unwrap_or(&passage.filename).clone(),
            source_url: passage.source_url.clone(),
            link: link(passage, &Quote::default()),
        }
    }

    /// The title, and where to find it.
    pub fn describe(&self) -> String {
        let link = self.link.as_ref().filter(|link| **link != self.title);
        format!("- {}{}", self.title, link.map(|link| format!(": {link}")).unwrap_or_default())
    }
}

/// Words of a passage.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Quote {
    /// A slice of the Markdown.
    pub verbatim: String,
    /// Its first and last runs of text, each as it stands within one block of the page.
    pub ends: (String, String),
}

impl Citation {
    pub(crate) fn new(index: usize, passage: &Passage, quote: &Quote, links: Vec<Link>) -> Self {
        Self {
            index,
            document_id: passage.document_id.clone(),
            source_filename: passage.filename.clone(),
            source_url: passage.source_url.clone(),
            link: link(passage, quote),
            title: passage.title.clone(),
            page: passage.page,
            quote: quote.verbatim.clone(),
            links,
            lang: Language::of_passage(&passage.text).map(Language::code),
        }
    }

    /// Cites the units of a passage that a language model's sentences rest on.
    pub fn supporting(index: usize, passage: &Passage, sentences: &str) -> Self {
        let outline = Outline::new(&passage.text);
        let excerpt = Excerpt::supporting(&outline, sentences);
        Self::new(index, passage, &excerpt.quote, links::choose(&outline, &passage.links, &excerpt.shown))
    }

    /// How an answer refers to it.
    pub fn marker(&self) -> String {
        format!("[{}]", self.index)
    }

    /// The title and where to find it, and then a line for each of its links.
    pub fn describe(&self) -> String {
        let links: String = self.links.iter().map(|link| format!("\n  - {}: {}", link.text, link.url)).collect();
        let title = self.title.as_ref().map(|title| format!("{title}: ")).unwrap_or_default();
        let page = self.page.filter(|_| self.link.is_none()).map(|page| format!(", p. {page}")).unwrap_or_default();
        format!("{} {title}{}{page}{links}", self.marker(), self.link.as_ref().unwrap_or(&self.source_filename))
    }
}

fn link(passage: &Passage, quote: &Quote) -> Option<String> {
    let url = passage.answered_url.as_ref()?;
    Some(match (passage.format.as_str(), passage.page) {
        ("pdf", Some(page)) => format!("{url}#page={page}"),
        ("html" | "txt" | "md", _) if !quote.ends.0.is_empty() => {
            format!("{url}#:~:text={}", text_fragment(&quote.ends))
        }
        _ => url.clone(),
    })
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

/// Text to follow an answer, for a client that shows neither citations nor suggestions. Empty if there are none.
pub fn source_list(citations: &[Citation], suggestions: &[Suggestion], language: Language) -> String {
    let (heading, lines): (_, Vec<_>) = if citations.is_empty() {
        (Stock::Suggestions, suggestions.iter().map(Suggestion::describe).collect())
    } else {
        (Stock::Sources, citations.iter().map(Citation::describe).collect())
    };
    if lines.is_empty() { String::new() } else { format!("\n\n{}:\n{}", heading.text(language), lines.join("\n")) }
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
