//! Putting a plan into words.

use citewell_extract::sentences;
use serde::Serialize;

use crate::quoted::{Quotation, quotations};
use crate::{Choice, Citation, Library, Plan, Suggestion};

const MAX_SUGGESTIONS: usize = 3;
/// A quotation follows a topic's text only if so many characters are left for it.
const LEAST_ROOM: usize = 70;
/// Three stops, since `…` would make a text message take the alphabet that holds less than half as much.
const MORE: &str = " ...";

/// What kind of reply a message got.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    /// From documents.
    Answered,
    /// By a staff answer.
    Staff,
    /// By a topic's text alone.
    Topic,
    /// No answer, but pages that may help.
    Suggested,
    /// Nothing was near.
    #[default]
    Unanswered,
}

impl Outcome {
    /// Whether the reply was more than the fallback.
    pub fn is_answer(self) -> bool {
        matches!(self, Self::Answered | Self::Staff | Self::Topic)
    }
}

/// A plan, put into words.
#[derive(Clone, Debug, Default)]
pub struct Reply {
    /// The text, with a marker for each citation unless it is brief.
    pub content: String,
    /// In the order of their markers.
    pub citations: Vec<Citation>,
}

impl Plan {
    /// What kind of reply this is.
    pub fn outcome(&self) -> Outcome {
        match self.choice {
            Choice::Staff(_) => Outcome::Staff,
            Choice::Passages(_) => Outcome::Answered,
            _ if self.topic.is_some() => Outcome::Topic,
            Choice::Suggestions => Outcome::Suggested,
            Choice::Nothing => Outcome::Unanswered,
        }
    }

    /// The paragraphs that quote no document: the topic's text and the staff's, or else the fallback.
    fn fixed_texts<'a>(&'a self, fallback: &'a str) -> Vec<&'a str> {
        let mut texts: Vec<&str> = self.topic.iter().map(|topic| topic.text.as_str()).collect();
        match &self.choice {
            Choice::Staff(reply) => texts.push(reply),
            Choice::Suggestions | Choice::Nothing if texts.is_empty() => texts.push(fallback),
            _ => {}
        }
        texts
    }

    /// The whole reply. `fallback` is what to say when there is nothing else.
    pub async fn render<L: Library>(&self, library: &L, fallback: &str) -> Result<Reply, L::Error> {
        let mut paragraphs: Vec<String> = self.fixed_texts(fallback).into_iter().map(str::to_owned).collect();
        let mut citations = Vec::new();
        for quotation in quotations(library, &self.passages(), self.language).await? {
            paragraphs.extend(quotation.notice.map(str::to_owned));
            let markers: String = quotation.citations.iter().map(Citation::marker).collect();
            paragraphs.push(format!("{} {markers}", quotation.labelled()));
            citations.extend(quotation.citations);
        }
        Ok(Reply { content: paragraphs.join("\n\n"), citations })
    }

    /// A reply of at most `max_chars` characters, as for a text message: no markers, whole sentences, and the page's
    /// address where there is room. Where something was left out, three stops say so.
    pub async fn render_briefly<L: Library>(
        &self,
        library: &L,
        fallback: &str,
        max_chars: usize,
    ) -> Result<Reply, L::Error> {
        let first: Vec<_> = self.passages().into_iter().take(1).collect();
        let quotation = quotations(library, &first, self.language).await?.pop();
        let fixed = self.fixed_texts(fallback).join("\n");
        let above = if fixed.is_empty() { String::new() } else { format!("{fixed}\n") };
        let room = max_chars.saturating_sub(above.chars().count());
        let Some(quotation) = quotation.filter(|_| above.is_empty() || room >= LEAST_ROOM) else {
            let address = self.suggestions(&[]).into_iter().next().and_then(|page| page.source_url);
            let content = shortened(&fixed, max_chars);
            return Ok(Reply {
                content: with_address(&content, address.as_deref(), max_chars).unwrap_or(content),
                citations: Vec::new(),
            });
        };
        let content = above + &brief_quotation(&quotation, room);
        Ok(Reply { content, citations: quotation.citations.into_iter().take(1).collect() })
    }

    /// The nearest pages that the reply does not cite, best first. The site's own page on the topic leads.
    pub fn suggestions(&self, cited: &[Citation]) -> Vec<Suggestion> {
        let near = self.judged.iter().filter(|judged| judged.probability >= self.fit.suggests);
        let mut shown: Vec<&str> = cited.iter().map(|citation| citation.document_id.as_str()).collect();
        let mut suggestions = Vec::new();
        for passage in self.topic_page.iter().chain(near.map(|judged| &judged.candidate.passage)) {
            if suggestions.len() < MAX_SUGGESTIONS && !shown.contains(&passage.document_id.as_str()) {
                shown.push(&passage.document_id);
                suggestions.push(Suggestion::new(passage));
            }
        }
        suggestions
    }
}

fn fits(text: &str, max_chars: usize) -> bool {
    text.chars().count() <= max_chars
}

fn with_address(text: &str, address: Option<&str>, max_chars: usize) -> Option<String> {
    Some(format!("{text}\n{}", address?).trim_start().to_owned()).filter(|whole| fits(whole, max_chars))
}

/// A whole quotation matters more than its address. But one that must be cut needs the address, to be read in full.
fn brief_quotation(quotation: &Quotation, max_chars: usize) -> String {
    let address = quotation.citations[0].source_url.as_deref();
    let whole = quotation.labelled();
    if fits(&whole, max_chars) {
        return with_address(&whole, address, max_chars).unwrap_or(whole);
    }
    let room = max_chars.saturating_sub(address.map_or(0, |address| address.chars().count() + 1));
    let start =
        whole_sentences(&whole, room).filter(|start| start.len() > whole.len() - quotation.text.len() + MORE.len());
    let text = start.unwrap_or_default();
    with_address(&text, address, max_chars).unwrap_or_else(|| shortened(&whole, max_chars))
}

/// As many of a text's first sentences as fit beside the three stops, if even one does.
fn whole_sentences(text: &str, max_chars: usize) -> Option<String> {
    let starts = sentences(text).into_iter().map(|sentence| format!("{}{MORE}", text[..sentence.end].trim_end()));
    starts.take_while(|start| fits(start, max_chars)).last()
}

/// Cuts between words only where not even the first sentence fits.
fn shortened(text: &str, max_chars: usize) -> String {
    if fits(text, max_chars) {
        return text.to_owned();
    }
    whole_sentences(text, max_chars).unwrap_or_else(|| {
        let start: String = text.chars().take(max_chars.saturating_sub(MORE.len()) + 1).collect();
        let last = start.char_indices().last().map_or(0, |(at, _)| at);
        format!("{}{MORE}", &start[..start.rfind(char::is_whitespace).unwrap_or(last)])
    })
}
