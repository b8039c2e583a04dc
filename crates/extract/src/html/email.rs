//! E-mail addresses that Cloudflare replaces with a placeholder and restores by script.

use super::dom::Node;

const LINK_MARK: &str = "/cdn-cgi/l/email-protection";

/// The address that an element stands in for.
pub(super) fn hidden_address(node: Node) -> Option<String> {
    let from_link = || linked_address(node).filter(|_| node.texts().any(|text| text.contains("protected]")));
    node.attribute("data-cfemail").map_or_else(from_link, decode)
}

/// The address that a link in disguise writes to.
pub(super) fn linked_address(node: Node) -> Option<String> {
    decode(node.attribute("href").filter(|href| is_placeholder_link(href))?.split_once('#')?.1)
}

fn decode(hex: &str) -> Option<String> {
    // The first byte is a key that the others are XORed with.
    let mut bytes = (0..hex.len()).step_by(2).map(|at| u8::from_str_radix(hex.get(at..at + 2)?, 16).ok());
    let key = bytes.next()??;
    let address = String::from_utf8(bytes.map(|byte| Some(byte? ^ key)).collect::<Option<_>>()?).ok()?;
    address.split('?').next().map(str::to_owned)
}

/// Whether a link is a `mailto:` in disguise, and so leads to no page.
pub(super) fn is_placeholder_link(href: &str) -> bool {
    href.contains(LINK_MARK)
}
