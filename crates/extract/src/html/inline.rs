//! What the look of an element within a line does to its words.

use super::dom::Node;
use super::grid;
use super::names::{has_word, names};
use super::style::Rules;
use crate::symbols::Face;

/// Words in the names of a note's mark, whose style is in a sheet that was not fetched.
const NOTE_MARKS: [&str; 7] = ["sup", "super", "superscript", "footnote", "endnote", "fn", "noteref"];
/// The classes by which the common frameworks give an element a box of its own, and its children one each.
const BOXES: [&str; 3] = ["d-block", "block", "display-block"];
const ROWS: [&str; 6] = ["d-flex", "flex", "display-flex", "d-grid", "grid", "row"];
/// A symbol font is chosen for a sign or two, in bytes, and not for a passage.
const MAX_SYMBOLS: usize = 12;

/// Whether the element is digits that are set above the line, or that lead to a note.
pub(super) fn is_note_mark(node: Node, rules: &Rules<'_>) -> bool {
    let starts_with_digit = node
        .subtree()
        .take(4)
        .find_map(Node::as_text)
        .is_some_and(|text| text.starts_with(|c: char| c.is_ascii_digit()));
    starts_with_digit
        && (node.tag() == "sup"
            || node.attribute("href").is_some_and(|href| href.contains('#'))
            || names(node).any(|name| has_word(name, &NOTE_MARKS))
            || rules.style(node).look.is_raised == Some(true))
}

/// Whether a browser sets the element apart from the text beside it, though no space stands between them.
pub(super) fn stands_apart(node: Node, rules: &Rules<'_>) -> bool {
    let has_class = |node: Node, wanted: &[&str]| {
        node.attribute("class")
            .is_some_and(|classes| classes.split_ascii_whitespace().any(|class| wanted.contains(&class)))
    };
    let is_row = |node: Node| rules.style(node).has_boxes.unwrap_or_else(|| has_class(node, &ROWS));
    grid::is_cell(node)
        || rules.style(node).is_box.unwrap_or_else(|| has_class(node, &BOXES))
        || node.parent().is_some_and(is_row)
}

/// What the element shows, if it is a few characters in a symbol font. Pages that were pasted from Word have those.
pub(super) fn symbols(node: Node, rules: &Rules<'_>) -> Option<String> {
    let holds_only_text = matches!(node.tag(), "span" | "font") && node.span().len() == 2;
    let codes =
        node.children().next().filter(|_| holds_only_text)?.as_text().filter(|text| text.len() <= MAX_SYMBOLS)?;
    let face = rules.style(node).look.face.filter(|&face| face != Face::Ordinary)?;
    let mut text = String::new();
    codes.chars().for_each(|code| face.spell(code, &mut text));
    Some(text)
}
