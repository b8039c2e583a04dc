//! Elements that are not text for a reader wherever they stand: code, media, controls and what is struck out.

use std::collections::HashSet;

use super::dom::{Dom, Node};
use super::patterns::Patterns;
use super::widgets;

/// A button with more words than this says something, as well as doing something.
const MAX_COMMAND_WORDS: usize = 8;

static STRIKING_STYLE: Patterns = Patterns::new(&[r"text-decoration[^;}]*line-through"]);
/// A class that starts with a state, such as `hover:line-through`, does not count.
static UNSEEN_CLASS: Patterns = Patterns::new(&[
    r"(?:^|\s)(?:text-|is-)?(?:strike|striked|struck|(?:decoration-)?line-through)(?:\s|$)",
    r"(?:^|\s)[\w-]*strike-?(?:through|out)",
    r"(?:^|\s)[\w-]*(?:\b(?:old|was)[-_]*(?:price|fee)|(?:price|fee)[-_]+(?:old|was))(?:\s|$)",
    // Icon fonts draw a word such as `expand_more` as a picture.
    r"(?:^|\s)material-(?:icons|symbols)",
]);

/// For each node, whether its subtree is to be left out.
pub(super) fn find(dom: &Dom) -> Vec<bool> {
    let striking = striking_classes(dom);
    let has_unseen_class = |classes: &str| {
        UNSEEN_CLASS.matches(classes)
            || (!striking.is_empty() && classes.split_ascii_whitespace().any(|class| striking.contains(class)))
    };
    let is_unseen = |node: Node| match node.tag() {
        "" | "html" | "body" => false,
        "head" | "title" | "script" | "style" | "template" | "svg" | "canvas" | "video" | "audio" | "iframe"
        | "noembed" | "noframes" | "select" | "datalist" | "textarea" | "annotation" | "rp" => true,
        "s" | "del" | "strike" => true,
        "button" if is_command(node) => true,
        _ => {
            node.attribute("style").is_some_and(|style| STRIKING_STYLE.matches(style))
                || node.attribute("class").is_some_and(has_unseen_class)
        }
    };
    dom.nodes().map(is_unseen).collect()
}

/// The classes that the page's own style sheets strike through without any condition.
fn striking_classes(dom: &Dom) -> HashSet<&str> {
    let sheets = dom.nodes().filter(|node| node.tag() == "style").flat_map(Node::texts);
    let rules = sheets.flat_map(|sheet| sheet.split('}')).filter_map(|rule| rule.split_once('{'));
    let selectors = rules.filter(|(_, style)| !style.contains('{') && STRIKING_STYLE.matches(style));
    let is_name = |name: &str| name.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_'));
    let selectors =
        selectors.flat_map(|(selectors, _)| selectors.split(',')).filter_map(|one| one.trim().split_once('.'));
    selectors.filter(|(tag, class)| matches!(*tag, "" | "span") && is_name(class)).map(|(_, class)| class).collect()
}

fn is_command(button: Node) -> bool {
    let says_something = |(index, word): (usize, &str)| index >= MAX_COMMAND_WORDS || word.contains(['$', '£', '€']);
    let is_label =
        |node: Node| node.heading_level().is_some() || matches!(node.tag(), "th" | "dt") || widgets::is_question(node);
    !(button.texts().flat_map(str::split_whitespace).enumerate().any(says_something)
        || button.ancestors().take(2).any(is_label)
        || button.subtree().take(4).any(is_label)
        || widgets::is_tab(button))
}
