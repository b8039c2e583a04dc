//! The day on which a news item came out, as its first lines give it.
//!
//! "Last updated" is no such day: a page that says so is kept current, and a news item is not.

use std::sync::LazyLock;

use jiff::civil::Date;
use regex::bytes::Regex;

use crate::html::Patterns;

/// A longer line is the text itself, and a date in it is one that the text speaks of.
const MAX_LINE: usize = 120;
const LINES: usize = 12;

static DATE: LazyLock<Regex> = LazyLock::new(|| {
    let month = "(?<month>jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*";
    let named = format!(r"\b{month}\.? (?<day>\d\d?)(?:st|nd|rd|th)?,? (?<year>\d{{4}})\b");
    Regex::new(&format!(r"(?i-u){named}|\b\d\d?/\d\d?/\d{{4}}\b|\b\d{{4}}-\d\d-\d\d")).expect("a valid pattern")
});
static POSTED: Patterns =
    Patterns::new(&[r"^(?:date |originally |first )?(?:posted|published|released|release date|publicado)\b"]);
static RELEASE: Patterns = Patterns::new(&[r"^for immediate release|^(?:news|press|media) (?:release|advisory)$"]);
static UPDATED: Patterns = Patterns::new(&[r"\b(?:last update|updated|edited|modified|revised|reviewed|actualiza)"]);
static OTHER_DATE: Patterns = Patterns::new(&[r"effective|as of|\bdue\b|deadline"]);
static WEEKDAY: Patterns = Patterns::new(&[r"^(?:\w+day,?)? *$"]);

/// The first date in a text, and what stands before and after it.
pub(crate) fn first_date(text: &str) -> Option<(&str, Date, &str)> {
    let found = DATE.captures(text.as_bytes())?;
    let (whole, part) = (found.get_match().range(), |name| found.name(name).map(|part| &text[part.range()]));
    let date = match (part("month"), part("day"), part("year")) {
        (Some(month), Some(day), Some(year)) => Date::strptime("%b %d %Y", format!("{month} {day} {year}")),
        _ => Date::strptime("%m/%d/%Y", &text[whole.clone()]).or_else(|_| text[whole.clone()].parse()),
    };
    Some((&text[..whole.start], date.ok()?, &text[whole.end..]))
}

/// The date among a document's first lines. A line that is only a date counts if `bare_counts`, and it is the only one.
pub(crate) fn find<'a>(lines: impl Iterator<Item = &'a str>, bare_counts: bool) -> Option<Date> {
    let lines = lines
        .flat_map(|line| line.split(['|', '·', '•']))
        .map(|line| line.trim_start_matches('#').trim())
        .filter(|line| !line.is_empty());
    let mut lead: Vec<_> = lines.take(LINES).collect();
    let text = lead.split_off(lead.iter().take_while(|line| line.len() <= MAX_LINE).count());
    if lead.iter().any(|line| UPDATED.matches(line)) {
        return None;
    }
    let is_release = lead.iter().any(|line| RELEASE.matches(line));
    // A press release opens its text with a place and a date, before a dash.
    lead.extend(text.first().filter(|_| is_release).and_then(|first| Some(first.split_once(['—', '–'])?.0)));
    let dates: Vec<_> = lead.iter().enumerate().filter_map(|(at, line)| Some((at, first_date(line)?))).collect();
    let (_, (_, date, _)) = dates.iter().find(|&&(at, (before, _, after))| {
        let starts_line = WEEKDAY.matches(before);
        let label = if starts_line { at.checked_sub(1).map_or("", |above| lead[above]) } else { before };
        let is_bare = bare_counts && dates.len() == 1 && starts_line && after.is_empty();
        !OTHER_DATE.matches(label) && (POSTED.matches(label) || is_release || is_bare)
    })?;
    Some(*date)
}
