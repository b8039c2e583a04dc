//! The answer without a language model: the site's own words, best first.

use std::sync::LazyLock;

use citewell_extract::Outline;
use regex::Regex;

use crate::display::label;
use crate::excerpt::{Chance, Excerpt};
use crate::reading::sigmoid;
use crate::{Citation, Judged, Language, Library, Passage, Reply, seam};

/// A further passage is quoted only if the answer then stays within this many bytes.
const MAX_LENGTH: usize = 1100;
/// A procedure can go on for this many passages on either side of the one that was found.
const NEIGHBOURS: i64 = 4;
const MAX_COPIES: usize = 3;

static BRACKETED: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\[(\d+)\]").expect("a valid pattern"));

/// A page's own `[30]` would pass for our marker. It may be a number of days as well as a footnote, so it stays as `(30)`.
fn without_markers(text: &str) -> String {
    BRACKETED.replace_all(text, "($1)").into_owned()
}

pub(crate) async fn quote<L: Library>(
    library: &L,
    passages: &[&Judged],
    language: Language,
) -> Result<Reply, L::Error> {
    let mut reply = Reply::default();
    for judged in passages {
        let passage = &judged.candidate.passage;
        let neighbours = library.neighbours(passage, NEIGHBOURS).await?;
        let (label, excerpt) = excerpt(judged, neighbours);
        let text = without_markers(&excerpt.text);
        let is_first = reply.citations.is_empty();
        if !is_first && (reply.content.contains(&text) || reply.content.len() + label.len() + text.len() > MAX_LENGTH) {
            continue;
        }

        let mut sources = vec![passage.clone()];
        for copy in library.repeats(passage, MAX_COPIES).await? {
            // Only the passage is known to repeat, not what the excerpt took from its neighbours.
            let is_new = sources.iter().all(|source| source.document_id != copy.document_id);
            if is_new && copy.text.contains(&excerpt.quote.verbatim) {
                sources.push(copy);
            }
        }
        let mut markers = String::new();
        for source in &sources {
            let citation = Citation::new(reply.citations.len() + 1, source, &excerpt.quote);
            markers.push_str(&citation.marker());
            reply.citations.push(citation);
        }
        let gap = if is_first { "" } else { "\n\n" };
        let label = if label.is_empty() { label } else { without_markers(&label) + "\n" };
        reply.content.push_str(&format!("{gap}{}{label}{text} {markers}", language.dateline(passage)));
    }
    Ok(reply)
}

/// A passage amid its neighbours' text, and the offset at which it starts there.
fn stitch(found: &Passage, mut around: Vec<Passage>) -> (String, usize) {
    around.retain(|other| found.runs_with(other) && other.number != found.number);
    around.push(found.clone());
    around.sort_by_key(|other| other.number);
    let mut text = String::new();
    let mut offset = 0;
    for passage in around {
        if !text.is_empty() {
            text.push_str(seam(&text, &passage.text));
        }
        if passage.number == found.number {
            offset = text.len();
        }
        text.push_str(&passage.text);
    }
    (text, offset)
}

/// The excerpt, after the heading that says what it is about.
fn excerpt(judged: &Judged, neighbours: Vec<Passage>) -> (String, Excerpt) {
    let found = &judged.candidate.passage;
    let own = Outline::new(&found.text);
    let (text, offset) = stitch(found, neighbours);
    let outline = Outline::new(&text);
    let mut chances = vec![Chance::Unread; outline.units.len()];
    for &(place, logit) in &judged.reading.units {
        let start = offset + own.units[place].range.start;
        if let Ok(at) = outline.units.binary_search_by_key(&start, |unit| unit.range.start) {
            chances[at] = Chance::Read(sigmoid(logit));
        }
    }
    let Some(excerpt) = Excerpt::answering(&outline, &chances) else {
        return (String::new(), Excerpt::supporting(&own, ""));
    };
    let label = label(&outline, excerpt.first, found);
    // The citation already gives the title, which is enough for prose.
    let is_the_title = found.title.as_ref().is_some_and(|title| title.contains(&label));
    let is_needless = outline.is_heading(excerpt.first) || (is_the_title && !outline.is_row(excerpt.first));
    (if is_needless { String::new() } else { label }, excerpt)
}
