//! Icons and tick boxes, which in a table may be all that says yes or no.

use super::dom::Node;
use super::hidden;
use super::patterns::Patterns;

/// An icon is a few nodes, and its label a few bytes. Anything larger is a picture with a description.
const MAX_NODES: usize = 24;
const MAX_LABEL: usize = 40;

/// The names that icon fonts have for a tick and a cross, as a class or as the text that they draw.
static TICK: Patterns = Patterns::new(&[
    r"(?:^|\s)(?:fa|bi|icon|glyphicon|dashicons)-(?:circle-)?(?:check|ok|yes)\b",
    r"^(?:check|done|check_circle)$",
]);
static CROSS: Patterns = Patterns::new(&[
    r"(?:^|\s)(?:fa|bi|icon|glyphicon|dashicons)-(?:circle-)?(?:times|xmark|x|close|remove|no)\b",
    r"^(?:close|clear|cancel)$",
]);

fn is_tick_box(node: Node) -> bool {
    node.tag() == "input" && matches!(node.attribute("type"), Some("checkbox" | "radio"))
}

/// Whether it is a tick box that tells the reader something, and is not theirs to change.
pub(super) fn shows_a_state(node: Node) -> bool {
    is_tick_box(node) && node.attribute("disabled").is_some()
}

pub(super) fn tick_box(node: Node) -> &'static str {
    if node.attribute("checked").is_some() { "[x]" } else { "[ ]" }
}

/// What the icon in a cell without words says. `dropped` says for each node whether its subtree is left out.
pub(super) fn meaning<'a>(cell: Node<'a>, dropped: &[bool]) -> Option<&'a str> {
    // Drawings and the words that a font draws are left out of the text, and are still seen.
    let is_drawn = |node: Node| node.tag() == "svg" || is_ligature(node);
    let is_shown = |node: Node| if is_drawn(node) { !hidden::is_switched_off(node) } else { !dropped[node.id] };
    cell.walk(|node| node.tag() != "a" && is_shown(node)).take(MAX_NODES).find_map(icon)
}

fn is_ligature(node: Node) -> bool {
    node.attribute("class").is_some_and(|classes| classes.contains("material-"))
}

fn icon(node: Node<'_>) -> Option<&str> {
    if is_tick_box(node) {
        return Some(tick_box(node));
    }
    let title = || node.children().find(|inner| inner.tag() == "title")?.texts().next();
    let label = node.attribute("alt").or(node.attribute("aria-label")).or_else(title).map(str::trim);
    let name = if is_ligature(node) { node.texts().next().map(str::trim) } else { node.attribute("class") };
    let sign =
        || [(&TICK, "✓"), (&CROSS, "✗")].into_iter().find(|(names, _)| name.is_some_and(|name| names.matches(name)));
    label.filter(|label| (1..=MAX_LABEL).contains(&label.len())).or_else(|| Some(sign()?.1))
}
