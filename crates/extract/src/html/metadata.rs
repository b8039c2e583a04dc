//! What a page says about itself.

use super::dom::{Dom, Node};
use super::patterns::Patterns;
use super::render::Renderer;

/// Longer titles and link texts are cut to this many bytes.
const MAX_LABEL: usize = 300;

static PLACEHOLDER: Patterns = Patterns::new(&[r"^(?:untitled(?: document| page)?|new page \d+)$"]);

pub(super) fn base(dom: &Dom) -> Option<String> {
    dom.nodes().filter(|node| node.tag() == "base").find_map(|node| node.attribute("href")).map(str::to_owned)
}

pub(super) fn canonical(dom: &Dom) -> Option<String> {
    let link = dom.nodes().find(|&node| node.tag() == "link" && has_token(node, "rel", "canonical"))?;
    link.attribute("href").map(str::to_owned)
}

/// The `content` of each `<meta>` that speaks to all robots, or to citewell.
pub(super) fn robots(dom: &Dom) -> Vec<String> {
    let is_for_us =
        |node: &Node| node.tag() == "meta" && ["robots", "citewell"].iter().any(|name| has_token(*node, "name", name));
    dom.nodes().filter(is_for_us).filter_map(|node| node.attribute("content")).map(str::to_owned).collect()
}

pub(super) fn has_token(node: Node, attribute: &str, token: &str) -> bool {
    node.attribute(attribute).is_some_and(|list| list.split([' ', ',']).any(|item| item.eq_ignore_ascii_case(token)))
}

pub(super) fn refresh(dom: &Dom) -> Option<String> {
    refresh_target(meta(dom, "http-equiv", "refresh")?)
}

/// Where the value of a `Refresh` header, or of its `<meta>`, sends the reader.
pub fn refresh_target(content: &str) -> Option<String> {
    let rest = content.trim_start_matches(|c: char| c.is_ascii_digit() || c.is_ascii_whitespace() || c == '.');
    let rest = rest.strip_prefix([';', ',']).unwrap_or(rest).trim();
    let target = match rest.split_once('=') {
        Some((key, target)) if key.trim_end().eq_ignore_ascii_case("url") => target.trim_start(),
        _ => rest,
    };
    let target = match target.chars().next()? {
        quote @ ('"' | '\'') => target[1..].split(quote).next()?,
        _ => target,
    };
    (!target.is_empty()).then(|| target.to_owned())
}

/// The `<title>`, narrowed to the page's main heading where the rest of it only names the site.
pub(super) fn title(dom: &Dom, dropped: &[bool], renderer: &mut Renderer) -> Option<String> {
    let mut text_of = |node| Some(renderer.line(node).text).filter(|text| !text.is_empty());
    let title = dom.root().walk(|node| node.tag() != "svg").find(|node| node.tag() == "title").and_then(&mut text_of);
    let mut headings = main_headings(dom, dropped).take(3).filter_map(text_of);
    let title = match title.filter(|title| !PLACEHOLDER.matches(title)) {
        Some(title) => headings.find(|heading| leads(heading, &title)).unwrap_or(title),
        None => headings.next().or_else(|| meta(dom, "property", "og:title").map(|title| title.trim().to_owned()))?,
    };
    Some(shorten(title)).filter(|title| !title.is_empty())
}

pub(super) fn main_headings<'a>(dom: &'a Dom, dropped: &[bool]) -> impl Iterator<Item = Node<'a>> {
    dom.root().walk(|node| !dropped[node.id]).filter(|&node| node.tag() == "h1" && !names_the_site(node))
}

fn names_the_site(heading: Node) -> bool {
    let is_in = |tags: &[&str]| heading.ancestors().any(|outer| tags.contains(&outer.tag()));
    is_in(&["header"]) && !is_in(&["main", "article"])
}

/// Whether `title` is `heading`, a separator, and something more.
fn leads(heading: &str, title: &str) -> bool {
    title.strip_prefix(heading).is_some_and(|rest| {
        [" | ", " - ", " – ", " — ", " · ", " :: "].iter().any(|separator| rest.starts_with(separator))
    })
}

/// One in `<noscript>` is for browsers without scripts, which it sends to a page of advice.
pub(super) fn meta<'a>(dom: &'a Dom, key: &str, name: &str) -> Option<&'a str> {
    let is_wanted = |node: &Node| {
        node.tag() == "meta" && node.attribute(key).is_some_and(|value| value.trim().eq_ignore_ascii_case(name))
    };
    dom.root().walk(|node| node.tag() != "noscript").filter(is_wanted).find_map(|node| node.attribute("content"))
}

pub(super) fn shorten(mut label: String) -> String {
    label.truncate(label.floor_char_boundary(MAX_LABEL));
    label
}
