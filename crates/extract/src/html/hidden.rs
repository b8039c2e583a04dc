//! Text that a page holds, and that no visitor gets to see.
//!
//! A closed answer or tab is switched off in the same way as last year's fee. What tells them apart is whether the page
//! has anything that could open it, and in doubt the text stays.

use std::cell::RefCell;
use std::collections::HashMap;

use memchr::memmem;

use super::dom::{Dom, Node};
use super::names::{has_word, names};
use super::patterns::Patterns;
use super::style::{Rules, Style};
use super::widgets;
use crate::look::{Colour, Look};

/// How far out from an element its control is looked for.
const REACH: usize = 3;
/// A control is a few nodes. What has more is a section that happens to hold one.
const MAX_CONTROL_NODES: usize = 40;
/// Bounds the bytes that are searched for names in one page. Any further name counts as mentioned.
const MOST_SEARCHED: usize = 256 << 20;
/// More bytes of text than a paragraph has.
const LEAST_SECTION: usize = 400;
/// A passage has no more blocks than a wrapper, a heading and a paragraph.
const MOST_BLOCKS: usize = 3;
/// Fewer words without a figure are the label of an icon, or a message that a form keeps ready.
const LEAST_WORDS: usize = 5;

/// Words in the names of what opens and closes.
#[rustfmt::skip]
const WIDGETS: [&str; 26] = [
    "accordion", "answer", "carousel", "collapse", "collapsed", "collapsible", "details", "dialog", "drawer", "dropdown",
    "expand", "expandable", "faq", "faqs", "modal", "more", "pane", "panel", "popup", "slide", "slider", "step", "tab",
    "tabs", "toggle", "tooltip",
];
/// The classes by which the common frameworks switch an element off, and those that switch it on for some screens.
const HIDING_CLASSES: [&str; 5] = ["hidden", "hide", "d-none", "is-hidden", "display-none"];
static SHOWING_CLASS: Patterns =
    Patterns::new(&[r"(?:^|\s)d-\w+-|:|display-(?:block|flex|inline)|(?:^|\s)(?:show|visible)"]);

/// The outermost nodes that are hidden. `unseen` says for each node whether its subtree is left out already.
pub(super) fn find<'a>(source: &'a [u8], dom: &'a Dom, rules: &Rules<'_>, unseen: &[bool]) -> Vec<Node<'a>> {
    let mut controls = None;
    let paper = Look::on(if rules.has_other_colours { Colour::Unknown } else { Colour::WHITE });
    let paper = Look { ink: (!rules.has_other_colours).then_some(Colour::BLACK), ..paper };
    let mut looks = vec![paper; dom.len()];
    let mut hidden = Vec::new();
    let is_shown = |node: Node<'a>| {
        let outer = node.parent().map_or(paper, |parent| looks[parent.id]);
        let is_hidden = match node.as_text() {
            _ if unseen[node.id] => return false,
            Some(text) => outer.hides_text() && !text.trim().is_empty(),
            None => {
                let style = rules.style(node);
                looks[node.id] = look(node, style, outer, rules);
                let is_folded = style.is_folded.unwrap_or_else(|| has_hiding_class(node));
                (is_folded || style.is_faded == Some(true)) && {
                    let controls = controls.get_or_insert_with(|| Controls::of(source, dom, unseen));
                    !(controls.may_open(node) || (!is_folded && controls.has_scripts))
                }
            }
        };
        hidden.extend(is_hidden.then_some(node));
        !is_hidden
    };
    dom.root().walk(is_shown).for_each(drop);
    hidden
}

fn look(node: Node, style: Style, mut outer: Look, rules: &Rules<'_>) -> Look {
    // Style sheets that were not read may give any element with a name its own colours and size.
    if rules.has_other_colours && (node.is_block() || node.attribute("class").is_some()) {
        outer = Look::on(Colour::Unknown);
    }
    if style.is_lifted == Some(true) {
        outer.ground = Some(Colour::Unknown);
    }
    if style.look.ground.is_some() {
        outer.highlight = None;
    }
    style.look.within(outer)
}

/// Whether an element's own attributes take it off the page.
pub(super) fn is_switched_off(node: Node) -> bool {
    Rules::default().style(node).is_folded.unwrap_or_else(|| has_hiding_class(node))
}

fn has_hiding_class(node: Node) -> bool {
    let classes = node.attribute("class").unwrap_or_default();
    classes.split_ascii_whitespace().any(|class| HIDING_CLASSES.contains(&class)) && !SHOWING_CLASS.matches(classes)
}

/// Whether a hidden node says something, in a part of the page that is kept.
pub(super) fn is_worth_a_warning(node: Node, dropped: &[bool]) -> bool {
    let runs = || node.walk(|inner| !matches!(inner.tag(), "script" | "style" | "svg" | "a")).filter_map(Node::as_text);
    let says_something = runs().any(|text| text.contains(|c: char| c.is_ascii_digit()))
        || runs().flat_map(str::split_whitespace).count() >= LEAST_WORDS
        || node.as_text().is_some();
    says_something && !node.ancestors().any(|outer| dropped[outer.id])
}

/// What a page has that could open something.
struct Controls<'a> {
    source: &'a [u8],
    /// What has been looked for in the source so far.
    mentions: RefCell<HashMap<String, usize>>,
    has_scripts: bool,
    /// For each node, the sibling before it that has text or is a control.
    previous: Vec<Option<Node<'a>>>,
    /// For each node, the bytes of text before it. One more entry has those of the whole page.
    text_before: Vec<usize>,
}

impl<'a> Controls<'a> {
    fn of(source: &'a [u8], dom: &'a Dom, unseen: &[bool]) -> Self {
        let mut previous = vec![None; dom.len()];
        for node in dom.nodes() {
            let mut last = None;
            for child in node.children() {
                previous[child.id] = last;
                last = Some(child).filter(|child| !is_blank(*child)).or(last);
            }
        }
        let mut text_before = vec![0; dom.len() + 1];
        for node in dom.root().walk(|node| !unseen[node.id]) {
            text_before[node.id + 1] = node.as_text().map_or(0, |text| text.trim().len());
        }
        for id in 0..dom.len() {
            text_before[id + 1] += text_before[id];
        }
        // A page that was saved or cleaned has lost its scripts, and still links its styles.
        let has_scripts = dom.nodes().any(|node| matches!(node.tag(), "script" | "link"));
        Self { source, mentions: RefCell::default(), has_scripts, previous, text_before }
    }

    fn may_open(&self, node: Node<'a>) -> bool {
        let around = || {
            let ancestors = node.ancestors().take_while(|outer| outer.tag() != "body");
            [node].into_iter().chain(ancestors).take(REACH)
        };
        // What comes first in a wrapper opens with the wrapper.
        let leading = around().take_while(|inner| self.previous[inner.id].is_none()).count();
        let is_opened = |node: Node<'a>| is_widget(node) || self.is_beside_control(node) || self.is_mentioned(node);
        matches!(node.tag(), "html" | "body" | "main")
            || around().take(leading + 1).any(is_opened)
            || (self.has_scripts && (self.is_for_scripts(node) || (node.is_block() && around().any(is_widget))))
    }

    /// Whether a script or a link names it. The tree does not keep the text of scripts, so the source is searched.
    fn is_mentioned(&self, node: Node) -> bool {
        // The element's own `id` is one mention.
        node.attribute("id").is_some_and(|id| self.mentions("", id) > 1 || self.mentions("#", id) > 0)
            || names(node).any(|name| !HIDING_CLASSES.contains(&name) && self.mentions(".", name) > 0)
    }

    /// How often a name or a selector starts a string or an attribute's value, up to twice.
    fn mentions(&self, sign: &str, name: &str) -> usize {
        let wanted = format!("{sign}{name}");
        let mut counts = self.mentions.borrow_mut();
        if counts.len() >= MOST_SEARCHED / self.source.len().max(1) && !counts.contains_key(&wanted) {
            return 2;
        }
        let is_whole = |start: usize, end: usize| {
            let goes_on = |byte: &u8| byte.is_ascii_alphanumeric() || b"-_:".contains(byte);
            self.source[..start].last().is_some_and(|byte| b"\"'=".contains(byte))
                && !self.source.get(end).is_some_and(goes_on)
        };
        *counts.entry(wanted).or_insert_with_key(|wanted| {
            memmem::find_iter(self.source, wanted)
                .filter(|&start| is_whole(start, start + wanted.len()))
                .take(2)
                .count()
        })
    }

    /// Whether it is the page itself, which waits for its scripts, or a whole section that a class switches off.
    /// Scripts work by classes, and an editor who puts a passage away marks the passage.
    fn is_for_scripts(&self, node: Node) -> bool {
        let text = self.text_before[node.span().end] - self.text_before[node.id];
        let is_by_class = node.attribute("hidden").is_none() && node.attribute("style").is_none();
        5 * text > 4 * self.text_before[self.text_before.len() - 1]
            || node.subtree().any(|inner| matches!(inner.tag(), "h1" | "main"))
            || (is_by_class
                && (text > LEAST_SECTION || node.subtree().filter(|inner| inner.is_block()).count() > MOST_BLOCKS))
    }

    fn is_beside_control(&self, node: Node<'a>) -> bool {
        let next = node.following().find(|&next| !is_blank(next));
        let before = self.previous[node.id];
        // Scripts make headings and questions into controls, and leave no trace of it in the page.
        let is_label = |label: Node| {
            let asks = label
                .texts()
                .filter(|text| !text.trim().is_empty())
                .last()
                .is_some_and(|text| text.trim_end().ends_with('?'));
            (asks || label.tag() == "dt" || label.heading_level().is_some_and(|level| level > 1))
                && next.is_none_or(|next| next.tag() == label.tag())
        };
        let is_labelled =
            self.has_scripts && before.is_some_and(|label| label.span().len() <= MAX_CONTROL_NODES && is_label(label));
        is_labelled || before.is_some_and(holds_control) || (self.has_scripts && next.is_some_and(holds_control))
    }
}

fn is_widget(node: Node) -> bool {
    matches!(node.attribute("role"), Some("tabpanel" | "dialog" | "tooltip"))
        || node.attribute("aria-labelledby").is_some()
        || names(node).any(|name| has_word(name, &WIDGETS))
}

fn is_local(href: &str) -> bool {
    href.starts_with('#') || href.starts_with("javascript:")
}

fn is_blank(node: Node) -> bool {
    node.as_text().is_some_and(|text| text.trim().is_empty()) || matches!(node.tag(), "br" | "script" | "style")
}

fn holds_control(node: Node) -> bool {
    let is_control = |node: Node| {
        matches!(node.tag(), "button" | "select" | "label")
            || matches!(node.attribute("role"), Some("button" | "tab"))
            || node.attribute("onclick").is_some()
            || node.attribute("href").is_some_and(is_local)
            || (node.as_text().is_none() && widgets::is_question(node))
    };
    node.span().len() <= MAX_CONTROL_NODES && node.subtree().any(is_control)
}
