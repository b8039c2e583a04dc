//! Removes second copies of text, such as a page carries for small screens, screen readers or an endless carousel.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::iter;

use super::Remainder;
use super::facts::Worth;
use crate::html::dom::Node;

/// A shorter block, in bytes, is often repeated in earnest: "No appointment is needed".
const MIN_BLOCK: u32 = 100;
/// A shorter run of text, in bytes, is often repeated in earnest even at once: "Closed", "No charge".
const MIN_ECHO: u32 = 30;

/// Removes text that comes twice in a row.
pub(super) fn echoes(page: &mut Remainder) {
    let runs: Vec<Node> = page.within(page.root).filter(|node| node.as_text().is_some()).collect();
    let is_hidden = |run: Node| run.ancestors().take(3).any(|outer| outer.attribute("aria-hidden") == Some("true"));
    let in_heading = |run: Node| run.ancestors().take(3).any(|outer| outer.heading_level().is_some());
    let mut echoes = HashSet::new();
    for &[first, second] in runs.array_windows() {
        let text = second.as_text().unwrap_or_default().trim();
        if first.as_text().map(str::trim) == Some(text)
            && (is_hidden(first) != is_hidden(second)
                || (page.of(second).text >= MIN_ECHO && !Worth::Terms.is_found_in(text)))
            && !is_verbatim(second)
        {
            echoes.insert(if in_heading(second) && !in_heading(first) { first.id } else { second.id });
        }
    }
    page.remove(|_, node| echoes.contains(&node.id).then_some(Worth::Nothing));
}

/// Removes long blocks and links that have come before.
pub(super) fn blocks(page: &mut Remainder) {
    let fingerprints = fingerprints(page);
    let mut seen = HashSet::new();
    page.remove(|page, node| {
        let measure = page.of(node);
        let is_link = measure.unlinked() == 0 && measure.links == 1;
        let is_candidate = (measure.text >= MIN_BLOCK || is_link) && node.is_block();
        let is_copy = is_candidate && !is_wrapped(page, node) && !seen.insert(fingerprints[node.id]);
        (is_copy && !says_something_new(page, node)).then_some(if is_link { Worth::Link } else { Worth::Nothing })
    });
}

/// Whether a block around `node` has the same text, and so has been seen in its place.
fn is_wrapped(page: &Remainder, node: Node) -> bool {
    node.ancestors().take_while(|&ancestor| page.of(ancestor).text == page.of(node).text).any(Node::is_block)
}

/// Cells, steps and code have their meaning by their place.
fn is_verbatim(node: Node) -> bool {
    iter::once(node).chain(node.ancestors()).any(|node| matches!(node.tag(), "table" | "ol" | "pre"))
}

/// A fact that comes again applies to something else, unless its block names its own subject in a link.
fn says_something_new<'a>(page: &Remainder<'a>, node: Node<'a>) -> bool {
    let is_teaser = || {
        page.of(node).link_share() > 0.5
            || page.within(node).any(|inner| inner.heading_level().is_some() && page.of(inner).links > 0)
    };
    node.heading_level().is_some() || is_verbatim(node) || (!is_teaser() && Worth::Terms.is_found_in(&page.text(node)))
}

/// A hash of each subtree's text, which an element that only wraps another shares with it.
fn fingerprints(page: &Remainder) -> Vec<u64> {
    let mut fingerprints = vec![0; page.dropped.len()];
    let nodes: Vec<Node> = page.within(page.root).collect();
    for node in nodes.into_iter().rev() {
        let parts = node.children().filter(|&child| page.of(child).text > 0).map(|child| fingerprints[child.id]);
        let own = node.as_text().map(|text| hash(text.trim()));
        fingerprints[node.id] = own.or_else(|| parts.reduce(|earlier, part| hash((earlier, part)))).unwrap_or_default();
    }
    fingerprints
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
