//! Finds what a site wraps around every page.

use super::dom::Dom;

pub(super) fn subtract(dom: &Dom, dropped: &mut [bool]) {
    for node in dom.nodes() {
        dropped[node.id] |= matches!(node.tag(), "nav" | "footer" | "noscript");
    }
}
