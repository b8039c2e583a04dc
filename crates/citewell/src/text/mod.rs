//! Functions on the Markdown of passages, which searching and answering share.

mod courtesy;
mod outline;
mod sentences;
mod subjects;

use citewell_store::Passage;
use jiff::{Timestamp, ToSpan, civil::Date, tz::TimeZone};

pub use courtesy::without_courtesies;
pub use outline::{Kind, Outline};
pub use sentences::sentences;
pub use subjects::{POINTERS, is_in, names_something, subjects};

/// A text as the models read it: after its title and those of its headings that it does not itself show.
pub fn in_context(title: Option<&str>, heading: &str, text: &str) -> String {
    let own: Vec<&str> =
        text.lines().filter(|line| line.starts_with('#')).map(|line| line.trim_start_matches(['#', ' '])).collect();
    let title = title.filter(|title| !heading.contains(title));
    let context = title.into_iter().chain(heading.split(" > ")).filter(|part| !part.is_empty() && !own.contains(part));
    // Markup costs tokens, and says nothing to the models.
    let lines = text
        .lines()
        .filter(|line| !line.chars().all(|c| "|-: `".contains(c)))
        .map(|line| line.trim_start_matches(['#', ' ']));
    context.chain(lines).collect::<Vec<_>>().join("\n")
}

/// What stood between two neighbouring chunks in their document.
pub fn seam(before: &str, after: &str) -> &'static str {
    let is_item = |line: Option<&str>| line.is_some_and(outline::is_in_list);
    if is_item(before.lines().last()) && is_item(after.lines().next()) { "\n" } else { "\n\n" }
}

/// Whether two chunks belong to one run of text. A page's footer, which stands under no heading, is apart from its body.
pub fn run_together(a: &Passage, b: &Passage) -> bool {
    let is_apart = |chunk: &Passage| chunk.heading.is_empty() && !chunk.text.starts_with('#');
    a.document_id == b.document_id && (a.page.is_some() || is_apart(a) == is_apart(b))
}

/// Whether a passage is from a news item of over a year ago, whose fees and hours may have changed since.
pub fn is_old_news(passage: &Passage) -> bool {
    let today = TimeZone::UTC.to_datetime(Timestamp::now()).date();
    let published = passage.published.as_ref().and_then(|day| day.parse::<Date>().ok());
    published.is_some_and(|day| day < today.saturating_sub(1.year()))
}
