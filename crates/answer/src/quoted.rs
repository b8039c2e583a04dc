//! The answer without a language model: the site's own words, best first.

use std::sync::LazyLock;

use citewell_extract::{Outline, TextLink};
use citewell_search::Language;
use regex::{Captures, Regex};

use crate::display::label;
use crate::excerpt::{Chance, Excerpt};
use crate::reading::sigmoid;
use crate::{Citation, Judged, Library, Link, Passage, Stock, links, seam};

/// A further passage is quoted if the chance that it answers, while those before it do not, is at least this.
/// On the held-out sites, half as much made answers longer and hardly more often right.
const WORTH_ANOTHER: f32 = 0.1;
/// It is quoted only if the answer then stays within this many bytes.
const MAX_LENGTH: usize = 1100;
/// A procedure can go on for this many passages on either side of the one that was found.
pub(crate) const NEIGHBOURS: i64 = 4;
const MAX_COPIES: usize = 3;

static BRACKETED: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"([$€£])?\[(\d+)\]").expect("a valid pattern"));

/// A page's own `[30]` would pass for our marker. It may be a number of days as well as a footnote, so it stays as `(30)`.
/// An amount needs no brackets, and in round ones would read as negative.
pub(crate) fn without_markers(text: &str) -> String {
    let unmarked = |found: &Captures<'_>| match found.get(1) {
        Some(sign) => format!("{}{}", sign.as_str(), &found[2]),
        None => format!("({})", &found[2]),
    };
    BRACKETED.replace_all(text, unmarked).into_owned()
}

/// Words of one passage, ready to be shown.
pub(crate) struct Quotation {
    /// Tells the visitor that it is in another language than theirs.
    pub notice: Option<&'static str>,
    /// The lines above it: a news item's date, and the heading that it stands under.
    above: Vec<String>,
    pub text: String,
    /// Its own document, and those that repeat it.
    pub citations: Vec<Citation>,
}

impl Quotation {
    pub fn labelled(&self) -> String {
        self.above.iter().chain([&self.text]).map(String::as_str).collect::<Vec<_>>().join("\n")
    }
}

/// Quotes the first passage, and each further one that may well answer where those before it do not.
pub(crate) async fn quotations<L: Library>(
    library: &L,
    passages: &[&Judged],
    language: Language,
) -> Result<Vec<Quotation>, L::Error> {
    let mut quotations = Vec::<Quotation>::new();
    let mut still_unanswered = 1.0;
    for judged in passages {
        if !quotations.is_empty() && still_unanswered * judged.probability < WORTH_ANOTHER {
            break;
        }
        still_unanswered *= 1.0 - judged.probability;
        let passage = &judged.candidate.passage;
        let (label, excerpt, links) = excerpt(judged, library.neighbours(passage, NEIGHBOURS).await?);
        let text = without_markers(&excerpt.text);
        let said: String = quotations.iter().map(Quotation::labelled).collect();
        if !said.is_empty() && (said.contains(&text) || said.len() + label.len() + text.len() > MAX_LENGTH) {
            continue;
        }

        let cited: usize = quotations.iter().map(|earlier| earlier.citations.len()).sum();
        let sources = sources(library, passage, &excerpt, links).await?;
        let citations = sources
            .into_iter()
            .zip(cited + 1..)
            .map(|((source, links), index)| Citation::new(index, &source, &excerpt.quote, links));
        let foreign = Language::of_passage(&passage.text).filter(|own| *own != language);
        let notice = foreign.map(|own| Stock::naming(own).text(language));
        let label = Some(without_markers(&label)).filter(|label| !label.is_empty());
        quotations.push(Quotation {
            notice: notice.filter(|_| quotations.iter().all(|earlier| earlier.notice != notice)),
            above: passage.dateline(language).into_iter().chain(label).collect(),
            text,
            citations: citations.collect(),
        });
    }
    Ok(quotations)
}

/// The passage, and its copies in other documents, each with the links that it has for the excerpt.
async fn sources<L: Library>(
    library: &L,
    passage: &Passage,
    excerpt: &Excerpt,
    links: Vec<Link>,
) -> Result<Vec<(Passage, Vec<Link>)>, L::Error> {
    let mut sources = vec![(passage.clone(), links)];
    for copy in library.repeats(passage, MAX_COPIES).await? {
        // Only the passage is known to repeat, not what the excerpt took from its neighbours.
        let is_new = sources.iter().all(|(source, _)| source.document_id != copy.document_id);
        if is_new && copy.text.contains(&excerpt.quote.verbatim) {
            let links = links::in_copy(&copy, &excerpt.quote.verbatim);
            sources.push((copy, links));
        }
    }
    Ok(sources)
}

/// A passage amid its neighbours' text, the links in that, and the offset at which it starts there.
pub(crate) fn stitch(found: &Passage, mut around: Vec<Passage>) -> (String, Vec<TextLink>, usize) {
    around.retain(|other| found.runs_with(other) && other.number != found.number);
    around.push(found.clone());
    around.sort_by_key(|other| other.number);
    let mut text = String::new();
    let mut links = Vec::new();
    let mut offset = 0;
    for passage in around {
        if !text.is_empty() {
            text.push_str(seam(&text, &passage.text));
        }
        if passage.number == found.number {
            offset = text.len();
        }
        links.extend(passage.links.iter().map(|link| link.shifted(text.len())));
        text.push_str(&passage.text);
    }
    (text, links, offset)
}

/// The excerpt, after the heading that says what it is about, and its links.
fn excerpt(judged: &Judged, neighbours: Vec<Passage>) -> (String, Excerpt, Vec<Link>) {
    let found = &judged.candidate.passage;
    let own = Outline::new(&found.text);
    let (text, links, offset) = stitch(found, neighbours);
    let outline = Outline::new(&text);
    let mut chances = vec![Chance::Unread; outline.units.len()];
    for &(place, logit) in &judged.reading.units {
        let start = offset + own.units[place].range.start;
        if let Ok(at) = outline.units.binary_search_by_key(&start, |unit| unit.range.start) {
            chances[at] = Chance::Read(sigmoid(logit));
        }
    }
    let Some(excerpt) = Excerpt::answering(&outline, &chances) else {
        let excerpt = Excerpt::supporting(&own, "");
        let links = links::choose(&own, &found.links, &excerpt.shown);
        return (String::new(), excerpt, links);
    };
    let label = label(&outline, excerpt.first, found);
    // The citation already gives the title, which is enough for prose.
    let is_the_title = found.title.as_ref().is_some_and(|title| title.contains(&label));
    let is_needless = outline.is_heading(excerpt.first) || (is_the_title && !outline.is_row(excerpt.first));
    let links = links::choose(&outline, &links, &excerpt.shown);
    (if is_needless { String::new() } else { label }, excerpt, links)
}
