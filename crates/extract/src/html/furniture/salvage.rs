//! Takes back the facts in what the rules removed.

use std::collections::HashSet;

use super::facts::Worth;
use super::measure::Measures;
use super::{Remainder, Selection, controls, spaced};
use crate::html::dom::Node;
use crate::html::names::{has_word, names};
use crate::html::patterns::Patterns;

/// A fact is kept with the text around it up to this many bytes, so that it keeps its label.
const CONTEXT: u32 = 300;
/// A longer paragraph in a footer or a dialog, in bytes, is small print.
const MAX_PASSAGE: u32 = 400;

/// A paragraph that has an address or a period only for the law's sake.
static SMALL_PRINT: Patterns = Patterns::new(&[
    r"privacy(?: policy| rights| notice|@)|personal (?:data|information)",
    r"unsubscribe|opt.out|cookies|terms of (?:use|service)",
]);

/// `whole` has the measures from before anything was removed.
pub(super) fn run<'a>(page: Remainder<'a>, whole: &Measures) -> Selection<'a> {
    let controls = controls::without_words(&page);
    let Remainder { dropped, mut removed, .. } = page;
    removed.retain(|&(_, worth)| worth >= Worth::Contact);
    removed.sort_by_key(|(node, _)| node.id);
    let mut search = Search { whole, dropped, seen: HashSet::new(), found: Vec::new() };
    let mut salvaged = Vec::new();
    for (node, worth) in removed {
        search.visit(node, worth);
        if !search.found.is_empty() {
            salvaged.push(std::mem::take(&mut search.found));
        }
    }
    Selection { dropped: search.dropped, salvaged, controls }
}

struct Search<'a, 'b> {
    whole: &'b Measures,
    dropped: Vec<bool>,
    /// The text of each find, since a header and a footer often give the same details.
    seen: HashSet<String>,
    found: Vec<Node<'a>>,
}

impl<'a> Search<'a, '_> {
    fn is_there(&self, node: Node) -> bool {
        !self.dropped[node.id] && self.whole[node].text > 0
    }

    fn text(&self, node: Node) -> String {
        spaced(node.walk(|inner| inner.id == node.id || self.is_there(inner)))
    }

    fn visit(&mut self, node: Node<'a>, worth: Worth) {
        let measure = self.whole[node];
        if measure.unlinked() == 0 {
            return;
        }
        let is_short = measure.text <= CONTEXT;
        let is_one_piece = (is_short && measure.link_share() < 0.5)
            || (node.tag() == "table" && measure.header_cells > 0)
            || ((is_short || !measure.is_menu()) && !node.subtree().skip(1).any(Node::is_block));
        if is_one_piece {
            return self.examine(node, worth);
        }
        let mut heading = None;
        for child in node.children() {
            if self.is_there(child) {
                let before = self.found.len();
                self.visit(child, worth);
                if self.found.len() > before {
                    self.found.splice(before..before, heading.take());
                } else if child.heading_level().is_some() {
                    heading = Some(child);
                }
            }
        }
    }

    fn examine(&mut self, node: Node<'a>, worth: Worth) {
        let measure = self.whole[node];
        let text = self.text(node);
        // The price on a link belongs to the page that it leads to.
        let worth = if measure.link_share() < 0.5 { worth } else { Worth::Contact };
        let is_small_print = || {
            let is_long = measure.text > MAX_PASSAGE && worth < Worth::Terms;
            (is_long || (measure.is_prose() && SMALL_PRINT.matches(&text))) && !self.has_lines(node)
        };
        let is_alert = || worth >= Worth::Fees && measure.prose > 0 && is_in_alert(node);
        let is_wanted = node.tag() == "address" || ((worth.is_found_in(&text) || is_alert()) && !is_small_print());
        if is_wanted && self.seen.insert(text) {
            let is_menu = |inner: &Node| {
                self.whole[*inner].is_menu() && inner.is_block() && !Worth::Contact.is_found_in(&self.text(*inner))
            };
            for menu in node.subtree().skip(1).filter(is_menu).collect::<Vec<_>>() {
                self.dropped[menu.id] = true;
            }
            self.found.push(node);
        }
    }

    /// Whether `node` is more than one paragraph, so that small print may be only a part of it.
    fn has_lines(&self, node: Node) -> bool {
        let text = self.whole[node].text;
        node.subtree()
            .any(|inner| inner.tag() == "br" || (inner.is_block() && (1..text).contains(&self.whole[inner].text)))
    }
}

/// Whether `node` is, or is part of, a banner for urgent news.
fn is_in_alert(node: Node) -> bool {
    let mut around = node.subtree().take(4).chain(node.ancestors().take(3));
    around.any(|node| names(node).any(|name| has_word(name, &["alert", "alerts", "emergency"])))
}
