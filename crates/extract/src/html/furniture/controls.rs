//! The rules that remove text which only helps to operate a page.

use super::Remainder;
use super::facts::Worth;
use super::marks;
use super::measure::share;
use crate::html::dom::Node;
use crate::html::patterns::Patterns;
use crate::html::widgets;

/// Limits in bytes, past which such an element is more than a control.
const MAX_BUTTON: u32 = 24;
const MAX_HINT: u32 = 100;

static BUTTON_CLASS: Patterns = Patterns::new(&[r"btn|button|cta"]);
static SCREEN_READER_CLASS: Patterns = Patterns::new(&[r"(?:^|\s)[\w-]*(?:sr-only|visually-?hidden|screen-?reader)"]);

/// What `<noscript>` holds is the content where the page has little else, and otherwise a plea to enable scripts.
pub(super) fn script_fallbacks(page: &mut Remainder) {
    page.remove(|page, node| {
        (node.tag() == "noscript" && share(page.of(node).unlinked(), page.total().unlinked()) < 0.5)
            .then_some(Worth::Contact)
    });
}

/// The label of a field goes with the field, unless it asks a question or states a fact.
pub(super) fn field_labels(page: &mut Remainder) {
    page.remove(|page, node| {
        let is_label = node.tag() == "label"
            && node.ancestors().take(2).any(|ancestor| page.of(ancestor).fields > 0)
            && !widgets::is_question(node)
            && !Worth::Terms.is_found_in(&page.text(node));
        is_label.then_some(Worth::Nothing)
    });
}

/// Removes links that are dressed as buttons, and hints for screen readers such as "opens in a new window".
pub(super) fn buttons_and_hints(page: &mut Remainder) {
    let has_class = |node: Node, class: &Patterns| node.attribute("class").is_some_and(|names| class.matches(names));
    page.remove(|page, node| {
        let measure = page.of(node);
        let is_button = || {
            measure.text <= MAX_BUTTON
                && (measure.links, measure.unlinked()) == (1, 0)
                && node.is_block()
                && node.subtree().take(6).any(|inner| has_class(inner, &BUTTON_CLASS))
        };
        let is_hint = || measure.text <= MAX_HINT && measure.titles == 0 && has_class(node, &SCREEN_READER_CLASS);
        let worth = if is_button() { Worth::Link } else { is_hint().then_some(Worth::Nothing)? };
        // In a table, such text may be all that says "yes" or "no".
        let is_control = !page.is_in_data(node) && !page.text(node).contains(|c: char| c.is_ascii_digit());
        is_control.then_some(worth)
    });
}

/// The links that the rules have removed from the content, and the controls in it that never had words of their own.
pub(super) fn without_words<'a>(page: &Remainder<'a>) -> Vec<Node<'a>> {
    let mut controls: Vec<_> =
        page.removed.iter().filter(|(_, worth)| *worth == Worth::Link).map(|(node, _)| *node).collect();
    let has_no_words = |node: &Node| page.of(*node).text == 0;
    // The rules weigh only what has text, so a bar of icons is still there.
    let is_furniture = |node: Node| {
        let mut around = [node].into_iter().chain(node.ancestors()).take_while(has_no_words);
        around.any(|outer| marks::declared(outer).or_else(|| marks::named(outer)).is_some())
    };
    let is_searched = |node: Node<'a>| {
        // A `<button>` is left out for what it is, and a link only for a reason.
        let is_link = node.tag() == "a" && !page.dropped[node.id];
        let is_control = (is_link || matches!(node.tag(), "button" | "input")) && has_no_words(&node);
        controls.extend((is_control && !is_furniture(node)).then_some(node));
        !is_control && !page.dropped[node.id]
    };
    page.root.walk(is_searched).for_each(drop);
    controls
}
