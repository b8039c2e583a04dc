//! The day on which a page came out, if it is a news item or a post.

use std::sync::LazyLock;

use jiff::civil::Date;
use regex::bytes::Regex;

use super::dom::{Dom, Node};
use super::metadata::{main_headings, meta};
use crate::dateline;

/// How many runs of text after the heading are looked at.
const MAX_TEXTS: usize = 60;

/// JSON-LD is looked for in the page's bytes, since the tree keeps no scripts.
static ARTICLE: LazyLock<[Regex; 2]> = LazyLock::new(|| {
    [
        r#"(?-u)"@type"\s*:\s*\[?\s*"(?:NewsArticle|BlogPosting|PressRelease)""#,
        r#"(?-u)"date(?:Published|Modified)"\s*:\s*"(\d{4}-\d\d-\d\d)"#,
    ]
    .map(|pattern| Regex::new(pattern).expect("a valid pattern"))
});

pub(super) fn find(bytes: &[u8], dom: &Dom, dropped: &[bool], unseen: &[bool]) -> Option<Date> {
    let in_meta = |name| Some(dateline::first_date(meta(dom, "property", name)?)?.1);
    let published =
        shown(dom, dropped, unseen).or_else(|| in_meta("article:published_time")).or_else(|| in_linked_data(bytes))?;
    // Some publishing systems call every page an article, so one that was edited later counts from then.
    Some(published).max(in_meta("article:modified_time"))
}

/// A byline is often dropped as furniture, so this reads all that is seen from the main heading on.
fn shown<'a>(dom: &'a Dom, dropped: &[bool], unseen: &[bool]) -> Option<Date> {
    let heading = main_headings(dom, dropped).next()?;
    let after = dom.root().walk(|node| !unseen[node.id]).filter(|node| node.id >= heading.span().end);
    // A list or a table of dates is the page's content.
    let lead = after.take_while(|node| !matches!(node.tag(), "table" | "h1" | "h2" | "h3" | "footer"));
    let in_block = |node: Node<'a>| Some((node.ancestors().find(|outer| outer.is_block())?.id, node.as_text()?));
    let texts: Vec<_> = lead.filter(|node| node.as_text().is_some()).take(MAX_TEXTS).filter_map(in_block).collect();
    let line = |texts: &[(usize, &str)]| {
        texts.iter().flat_map(|(_, text)| text.split_whitespace()).collect::<Vec<_>>().join(" ")
    };
    let lines: Vec<String> = texts.chunk_by(|a, b| a.0 == b.0).map(line).collect();
    dateline::find(lines.iter().map(String::as_str), true)
}

fn in_linked_data(bytes: &[u8]) -> Option<Date> {
    let [kind, dates] = &*ARTICLE;
    let dates = kind.is_match(bytes).then(|| dates.captures_iter(bytes))?;
    dates.filter_map(|found| Date::strptime("%F", &found[1]).ok()).max()
}
