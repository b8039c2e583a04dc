//! Accordions and tabs, whose labels are the headings of what they reveal.

use std::collections::{HashMap, HashSet};

use super::dom::{Dom, Node};
use super::names::{has_word, names};
use super::patterns::Patterns;

/// An element with more nodes, or more bytes of text, holds the answer as well as the question.
const MAX_LABEL_NODES: usize = 30;
const MAX_LABEL_TEXT: usize = 280;

const ACCORDIONS: [&str; 5] = ["accordion", "faq", "faqs", "collapsible", "expander"];
const LABELS: [&str; 8] = ["question", "title", "header", "heading", "trigger", "button", "toggle", "label"];
const PANELS: [&str; 5] = ["collapse", "panel", "content", "body", "answer"];

/// A toggle that does not say what it opens.
static COMMAND: Patterns = Patterns::new(&[
    r"^\s*(?:(?:see|show|read|view|expand|collapse) (?:more|less|all)|more|menu|toggle navigation)\W*$",
]);

/// Whether the element is what a reader clicks to open the text after it.
pub(super) fn is_question(node: Node) -> bool {
    let is_control = matches!(node.tag(), "button" | "label" | "dt") || node.attribute("role") == Some("button");
    let is_named = || {
        names(node)
            .any(|name| name == "question" || (has_word(name, &ACCORDIONS) && (is_control || has_word(name, &LABELS))))
    };
    // Some libraries put the state on the panel as well.
    let expands = || {
        node.attribute("aria-expanded").is_some()
            && (is_control || node.tag() == "a" || !names(node).any(|name| has_word(name, &PANELS)))
    };
    let asks =
        || is_control && node.texts().filter(|text| !text.trim().is_empty()).any(|text| text.trim_end().ends_with('?'));
    node.span().len() <= MAX_LABEL_NODES
        && (node.tag() == "summary" || toggles(node) == Some("collapse") || expands() || asks() || is_named())
        && is_one_label(node)
}

fn is_one_label(node: Node) -> bool {
    let has_text = |node: &Node| node.texts().any(|text| !text.trim().is_empty());
    let paragraphs = node.subtree().filter(|inner| matches!(inner.tag(), "p" | "li" | "td")).filter(has_text);
    !node.texts().any(|text| COMMAND.matches(text))
        && paragraphs.count() < 2
        && node.texts().map(|text| text.trim().len()).sum::<usize>() <= MAX_LABEL_TEXT
}

fn toggles(node: Node<'_>) -> Option<&str> {
    node.attribute("data-toggle").or_else(|| node.attribute("data-bs-toggle"))
}

pub(super) fn is_tab(node: Node) -> bool {
    node.span().len() <= MAX_LABEL_NODES
        && (node.attribute("role") == Some("tab") || matches!(toggles(node), Some("tab" | "pill")))
}

/// Which tab opens which panel. A row of tabs comes before all its panels, so each label has to be moved to its own.
#[derive(Default)]
pub(super) struct Tabs<'a> {
    by_panel: HashMap<usize, Node<'a>>,
    moved: HashSet<usize>,
}

impl<'a> Tabs<'a> {
    pub fn find(dom: &'a Dom) -> Self {
        let mut tabs = Self::default();
        let (mut by_target, mut by_id) = (HashMap::new(), HashMap::new());
        for node in dom.nodes() {
            if is_tab(node) {
                let fragment = || node.subtree().find_map(|inner| inner.attribute("href")?.strip_prefix('#'));
                by_target.extend(node.attribute("aria-controls").or_else(fragment).map(|target| (target, node)));
                by_id.extend(node.attribute("id").map(|id| (id, node)));
            } else if let Some(tab) = (node.attribute("id").and_then(|id| by_target.remove(id)))
                .or_else(|| by_id.remove(node.attribute("aria-labelledby")?))
                && !tab.contains(node)
                && tabs.moved.insert(tab.id)
            {
                tabs.by_panel.insert(node.id, tab);
            }
        }
        tabs
    }

    pub fn label_of(&self, panel: Node) -> Option<Node<'a>> {
        self.by_panel.get(&panel.id).copied()
    }

    pub fn is_moved(&self, tab: Node) -> bool {
        self.moved.contains(&tab.id)
    }
}
