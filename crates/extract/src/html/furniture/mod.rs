//! Subtracts what a site wraps around its content.
//!
//! Each rule removes only what it has evidence against, and never the bulk of a page. Whatever a rule removes is then
//! searched for addresses, hours and amounts, so that a wrong guess moves a fact but does not lose it.

mod controls;
mod facts;
mod marked;
mod marks;
mod measure;
mod position;
mod repeats;
mod salvage;
mod wording;

use self::facts::Worth;
use self::measure::{Measure, Measures};
use super::dom::{Dom, Node};

/// The surest come first, since each rule weighs an element against what the earlier ones have left.
const RULES: [fn(&mut Remainder); 14] = [
    controls::script_fallbacks,
    controls::field_labels,
    marked::by_tag_or_role,
    marked::by_name,
    position::outside_main,
    position::menus_around_prose,
    position::before_title,
    wording::remarks,
    position::lone_menu,
    wording::sections,
    wording::commands,
    controls::buttons_and_hints,
    repeats::echoes,
    repeats::blocks,
];

/// A page, sorted.
pub(super) struct Selection<'a> {
    /// For each node, whether its subtree is left out. Does not apply to the salvaged nodes themselves.
    pub dropped: Vec<bool>,
    /// What is worth keeping of each piece of furniture, in document order.
    pub salvaged: Vec<Vec<Node<'a>>>,
    /// What gives the text no words, but may hold a link that belongs with it.
    pub controls: Vec<Node<'a>>,
}

/// `unseen` says for each node whether its subtree is already left out.
pub(super) fn subtract<'a>(dom: &'a Dom, unseen: &[bool]) -> Selection<'a> {
    let whole = Measures::new(dom, unseen);
    let mut page =
        Remainder { root: dom.root(), measures: whole.clone(), dropped: unseen.to_vec(), removed: Vec::new() };
    for rule in RULES {
        rule(&mut page);
    }
    salvage::run(page, &whole)
}

/// What the rules have left of a page so far.
struct Remainder<'a> {
    root: Node<'a>,
    measures: Measures,
    dropped: Vec<bool>,
    removed: Vec<(Node<'a>, Worth)>,
}

impl<'a> Remainder<'a> {
    fn of(&self, node: Node) -> Measure {
        self.measures[node]
    }

    fn total(&self) -> Measure {
        self.of(self.root)
    }

    /// The nodes within `node` that still have text.
    fn within(&self, node: Node<'a>) -> impl Iterator<Item = Node<'a>> {
        node.walk(|node| self.of(node).text > 0)
    }

    /// The remaining text within `node`, with single spaces between its words.
    fn text(&self, node: Node<'a>) -> String {
        spaced(self.within(node))
    }

    /// Whether `node` is a few words of running text.
    fn is_in_sentence(&self, node: Node) -> bool {
        let is_words = |sibling: Node| sibling.as_text().is_some() && self.of(sibling).text > 20;
        !node.is_block() && node.parent().is_some_and(|parent| parent.children().take(16).any(is_words))
    }

    /// Whether `node` is in a table with headers.
    fn is_in_data(&self, node: Node) -> bool {
        node.ancestors().find(|outer| outer.tag() == "table").is_some_and(|table| self.of(table).header_cells > 0)
    }

    /// Removes each outermost node for which `rule` says what it may still be worth.
    fn remove(&mut self, mut rule: impl FnMut(&Self, Node<'a>) -> Option<Worth>) {
        let mut found = Vec::new();
        let stays = |node| self.of(node).text > 0 && rule(self, node).map(|worth| found.push((node, worth))).is_none();
        self.root.walk(stays).for_each(drop);
        for (node, worth) in found {
            self.measures.remove(node);
            self.dropped[node.id] = true;
            self.removed.push((node, worth));
        }
    }
}

fn spaced<'a>(nodes: impl Iterator<Item = Node<'a>>) -> String {
    nodes.filter_map(Node::as_text).flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ")
}
