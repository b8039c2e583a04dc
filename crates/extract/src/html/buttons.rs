//! Links whose words are no part of the text: buttons, linked pictures, and "Read more".

use std::collections::HashMap;

use super::dom::Node;
use super::render::Renderer;
use super::{hidden, links};

pub(super) struct Button {
    pub label: String,
    pub target: String,
}

/// By the id of the node in whose place each stands.
pub(super) type Buttons = HashMap<usize, Button>;

/// The link in each of `controls` that has one. `unseen` says for each node whether its subtree is never shown.
pub(super) fn find(controls: &[Node], unseen: &[bool], labels: &mut Renderer) -> Buttons {
    let mut buttons = Buttons::new();
    for control in controls {
        // A `<button>` counts as unseen for being no text, so nothing has yet asked whether it shows.
        let is_shown =
            |node: Node| if node.tag() == "button" { !hidden::is_switched_off(node) } else { !unseen[node.id] };
        if let Some((link, target)) = control.walk(is_shown).find_map(|node| Some((node, links::destination(node)?))) {
            buttons.insert(control.id, Button { label: links::label(link, labels), target: target.into_owned() });
        }
    }
    buttons
}
