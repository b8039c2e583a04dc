//! Recognises a page that stands in the way of the real one.

use super::dom::Dom;

/// Why a page shows none of its content to a crawler.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Obstacle {
    /// An empty shell that scripts fill, or only a request to enable JavaScript.
    NeedsJavascript,
    /// Only a challenge, a captcha or a refusal.
    BotWall,
}

pub(super) fn find(dom: &Dom, text: &str) -> Option<Obstacle> {
    (text.is_empty() && dom.nodes().any(|node| node.tag() == "script" && node.attribute("src").is_some()))
        .then_some(Obstacle::NeedsJavascript)
}
