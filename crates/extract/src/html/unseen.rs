//! Elements that are not text for a reader wherever they stand: code, media, controls and what is struck out.

use super::dom::Node;
use super::names::{has_word, names};
use super::widgets;

pub(super) fn is_unseen(node: Node) -> bool {
    match node.tag() {
        "" => false,
        "head" | "title" | "script" | "style" | "template" | "svg" | "canvas" | "video" | "audio" | "iframe"
        | "noembed" | "noframes" | "select" | "datalist" | "textarea" | "annotation" | "rp" => true,
        "button" => !widgets::is_question(node) && !widgets::is_tab(node),
        _ => is_struck(node),
    }
}

fn is_struck(node: Node) -> bool {
    matches!(node.tag(), "s" | "del" | "strike")
        || node.attribute("style").is_some_and(|style| style.to_ascii_lowercase().contains("line-through"))
        || names(node).any(|name| name == "line-through" || has_word(name, &["strike", "strikethrough", "strikeout"]))
}
