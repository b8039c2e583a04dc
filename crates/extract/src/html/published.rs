//! The day on which a page came out, if it is a news item or a post.

use std::sync::LazyLock;

use jiff::civil::Date;
use regex::bytes::Regex;

use super::dom::Dom;
use super::metadata::{main_headings, meta};
use crate::dateline;

/// JSON-LD is looked for in the page's bytes, since the tree keeps no scripts.
static ARTICLE: LazyLock<[Regex; 2]> = LazyLock::new(|| {
    [
        r#"(?-u)"@type"\s*:\s*\[?\s*"(?:NewsArticle|BlogPosting|PressRelease)""#,
        r#"(?-u)"date(?:Published|Modified)"\s*:\s*"(\d{4}-\d\d-\d\d)"#,
    ]
    .map(|pattern| Regex::new(pattern).expect("a valid pattern"))
});

pub(super) fn find(bytes: &[u8], dom: &Dom, dropped: &[bool], unseen: &[bool]) -> Option<Date> {
    shown(dom, dropped, unseen).or_else(|| in_meta(dom)).or_else(|| in_linked_data(bytes))
}

/// A byline is often dropped as furniture, so this reads all that is seen from the main heading on.
fn shown(dom: &Dom, dropped: &[bool], unseen: &[bool]) -> Option<Date> {
    let heading = main_headings(dom, dropped).next()?;
    let after = dom.root().walk(|node| !unseen[node.id]).filter(|node| node.id >= heading.span().end);
    // A list or a table of dates is the page's content.
    let lead = after.take_while(|node| !matches!(node.tag(), "table" | "h1" | "h2" | "h3" | "footer"));
    dateline::find(lead.filter_map(|node| node.as_text()), true)
}

/// Some publishing systems call every page an article, so one that was edited later counts from then.
fn in_meta(dom: &Dom) -> Option<Date> {
    let date = |name| Some(dateline::first_date(meta(dom, "property", name)?)?.1);
    date("article:published_time").map(Some)?.max(date("article:modified_time"))
}

fn in_linked_data(bytes: &[u8]) -> Option<Date> {
    let [kind, dates] = &*ARTICLE;
    let dates = kind.is_match(bytes).then(|| dates.captures_iter(bytes))?;
    dates.filter_map(|found| Date::strptime("%F", &found[1]).ok()).max()
}
