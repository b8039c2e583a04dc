//! The rules that find furniture by what it says. They know only English, and leave other pages as they are.

use std::collections::HashSet;
use std::iter;

use super::Remainder;
use super::facts::Worth;
use super::measure::share;
use crate::html::dom::Node;
use crate::html::patterns::Patterns;

/// No command or heading that we know is longer than this, in bytes.
const MAX_LABEL: u32 = 60;
const MAX_REMARK: u32 = 240;

/// A whole line that says what to click, and nothing of the subject.
static COMMAND: Patterns = Patterns::new(&[
    r"^(?:skip|jump|back|return) to (?:the )?(?:main|top|content|nav|search|footer|primary)",
    r"^(?:add to (?:cart|bag|basket|wishlist|compare)|quick (?:view|shop|add)|(?:shop|buy) now|compare)$",
    r"^(?:share|tweet|print|subscribe)(?: this(?: page| post| article)?| on \w+)?\W{0,4}$",
    r"^(?:advertisement|sponsored|click to expand|follow us|facebook|twitter|linkedin|instagram|pinterest)\W{0,4}$",
    r"^(?:¶|#)$",
]);

/// A command that leads on from the text before it.
static ONWARD: Patterns =
    Patterns::new(&[r"^(?:read|learn|see|show|view|load|find out) (?:more|less|all|details)\W{0,4}$"]);

/// A paragraph about the site or the browser.
static REMARK: Patterns = Patterns::new(&[
    r"^(?:this (?:web)?site uses|we use|by (?:continuing|using)\b.*) cookies\b",
    r"^you are using an? (?:out of date|outdated|unsupported) browser",
    r"^this site is protected by recaptcha",
    r"^(?:copyright|©).*all rights reserved\.?$",
]);

/// The heading over links to other pages, or over a tool.
static SIGNPOST: Patterns = Patterns::new(&[
    r"^(?:related|similar|recommended|suggested) (?:articles|posts|stories|content|threads|searches)\b",
    r"\b(?:recommended for you|more to explore|read next|up next)\b",
    r"^(?:more|recent|latest|popular) (?:posts|articles|stories)$",
    r"^(?:share this|follow us|connect with us|stay connected|was this (?:\w+ )?(?:helpful|useful))\b",
    r"^(?:filters?|filter by|sort by|on this page|footer)\W{0,4}$",
]);

/// The heading over text that is not about the page's subject, or not the site's own.
static DIGRESSION: Patterns = Patterns::new(&[
    r"\b(?:also (?:bought|viewed)|recently viewed|bought together|products related|customers (?:who|say))\b",
    r"\b(?:(?:related|similar|recommended) (?:products|items)$|you (?:may|might) (?:also )?(?:like|love|enjoy)\W{0,4}$)",
    r"^(?:(?:customer|product|user|top) |ratings (?:&|and) )reviews\b",
    r"^(?:\d+ comments?$|leave a (?:reply|comment)\b)",
    r"^(?:subscribe|sign up|join)\b.*\b(?:newsletter|mailing list)\b",
    r"^(?:privacy preference|cookie (?:settings|preferences|consent)|we value your privacy|your (?:cart|bag)\b)",
]);

pub(super) fn commands(page: &mut Remainder) {
    page.remove(|page, node| {
        let is_label = page.of(node).text <= MAX_LABEL
            && (node.is_block() || (node.tag() == "a" && !page.is_in_sentence(node)))
            && node.heading_level().is_none();
        let text = is_label.then(|| page.text(node))?;
        let worth =
            if ONWARD.matches(&text) { Worth::Link } else { COMMAND.matches(&text).then_some(Worth::Nothing)? };
        (!page.is_in_data(node)).then_some(worth)
    });
}

pub(super) fn remarks(page: &mut Remainder) {
    page.remove(|page, node| {
        let is_remark = page.of(node).text <= MAX_REMARK
            && node.is_block()
            && !page.within(node).skip(1).any(Node::is_block)
            && REMARK.matches(&page.text(node));
        is_remark.then_some(Worth::Contact)
    });
}

/// Removes whole sections by their headings.
pub(super) fn sections(page: &mut Remainder) {
    let mut doomed = HashSet::new();
    let mut end = 0;
    for heading in page.within(page.root).filter(|&node| page.of(node).text <= MAX_LABEL) {
        let Some(level) = heading.heading_level().filter(|&level| level > 1 && heading.id >= end) else { continue };
        let text = page.text(heading);
        let has_prose = DIGRESSION.matches(&text);
        if !has_prose && !SIGNPOST.matches(&text) {
            continue;
        }
        let belongs = |node: &Node| {
            let measure = page.of(*node);
            measure.header_cells == 0
                && (has_prose || measure.link_share() >= 0.2 || measure.text <= MAX_LABEL || measure.fields > 0)
                && !page.within(*node).any(|inner| inner.heading_level().is_some_and(|other| other <= level))
        };
        let head = with_wrappers(page, heading);
        let section: Vec<Node> = iter::once(head).chain(head.following().take_while(belongs)).collect();
        end = section.last().map_or(end, |last| last.span().end);
        if section.len() > 1 && share(section.iter().map(|&node| page.of(node).text).sum(), page.total().text) < 0.9 {
            doomed.extend(section.iter().map(|node| node.id));
        }
    }
    page.remove(|_, node| doomed.contains(&node.id).then_some(Worth::Fees));
}

/// The outermost element that opens with `heading` and has little else.
fn with_wrappers<'a>(page: &Remainder<'a>, heading: Node<'a>) -> Node<'a> {
    let wraps = |ancestor: &Node<'a>| {
        page.of(*ancestor).text <= page.of(heading).text + MAX_REMARK
            && page.of(*ancestor).titles == 0
            && page.within(*ancestor).find(|node| node.as_text().is_some()).is_some_and(|text| heading.contains(text))
    };
    heading.ancestors().take_while(wraps).last().unwrap_or(heading)
}
