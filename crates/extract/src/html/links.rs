//! Everywhere that a visitor can go from a page without filling in a form.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::bytes::{Regex, RegexBuilder};

use super::dom::{Dom, Node};
use super::email;
use super::metadata::{has_token, shorten};
use super::patterns::Patterns;
use super::render::Renderer;
use crate::linked::leads_away;

/// An address that a script is sent to whole, not one that it puts together.
static SCRIPT_TARGET: LazyLock<Regex> = LazyLock::new(|| {
    let going = r"(?:location(?:\.href)?\s*=|(?:location\.(?:assign|replace)|window\.open)\s*\()";
    quoted_after(going)
});
/// The first argument of any other call, as in `showPopup('/hours.html')`.
static FIRST_ARGUMENT: LazyLock<Regex> = LazyLock::new(|| quoted_after(r"(?:^|[\s;:])\w+\s*\("));
static PLAIN_URL: Patterns = Patterns::new(&[
    r"^(?:https?://|\.{0,2}/)[^\s<>]*$",
    r"^[\w%./-]+\.(?:s?html?|php|aspx?|jsp|cfm|pdf|docx?|xlsx?|pptx|rtf)(?:[?#]\S*)?$",
]);
static POSTBACK: Patterns = Patterns::new(&[r"__doPostBack|DoPostBackWithOptions|\.submit\(\)|jsfcljs\("]);

fn quoted_after(start: &str) -> Regex {
    let pattern = format!(r#"{start}\s*(?:'([^'\\]+)'|"([^"\\]+)")\s*(?:[,;)}}]|$)"#);
    RegexBuilder::new(&pattern).unicode(false).build().expect("the pattern is a constant")
}

/// A link, a frame, an embedded file, a translation, or the target of a button or a menu.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(default)]
pub struct Link {
    /// The target as written, with entities decoded.
    pub href: String,
    /// The link's text, or else its label or its image's description. May be empty.
    pub text: String,
    /// Whether it is marked `nofollow`.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub nofollow: bool,
}

pub(super) fn find(dom: &Dom, renderer: &mut Renderer) -> Vec<Link> {
    let mut links = Vec::new();
    for node in dom.nodes() {
        let targets = targets(node);
        if targets.is_empty() {
            continue;
        }
        let text = shorten(label(node, renderer));
        links.extend(targets.into_iter().map(|href| Link {
            href: href.to_owned(),
            text: text.clone(),
            nofollow: has_token(node, "rel", "nofollow"),
        }));
    }
    links
}

/// Where a click on the element leads, if it is a link or a button that leaves the page.
pub(super) fn destination(node: Node<'_>) -> Option<Cow<'_, str>> {
    if !matches!(node.tag(), "a" | "button" | "input") {
        return None;
    }
    let mail = email::linked_address(node).map(|address| format!("mailto:{address}").into());
    mail.or_else(|| targets(node).into_iter().find(|target| leads_away(target.trim())).map(Cow::from))
}

/// Whether some link sends a form, and so has no address that could be followed.
pub(super) fn has_postbacks(dom: &Dom) -> bool {
    let links = dom.nodes().filter(|node| node.tag() == "a");
    links.flat_map(scripts).any(|script| POSTBACK.matches(script))
}

fn targets(node: Node<'_>) -> Vec<&str> {
    let written = match node.tag() {
        "a" | "area" => node.attribute("href").filter(|href| !email::is_placeholder_link(href)),
        "link" if node.attribute("hreflang").is_some() && has_token(node, "rel", "alternate") => node.attribute("href"),
        // Until a frame scrolls into view, its `src` may be a placeholder.
        "frame" | "iframe" | "embed" => {
            node.attribute("data-src").or(node.attribute("data-lazy-src")).or(node.attribute("src"))
        }
        "object" => node.attribute("data").or(node.attribute("data-src")),
        "option" => node.attribute("value").filter(|value| PLAIN_URL.matches(value)),
        _ => node.attribute("data-href").filter(|href| PLAIN_URL.matches(href)),
    };
    let mut targets = Vec::from_iter(written.filter(|href| script_of(href).is_none()));
    for script in scripts(node) {
        targets.extend(quoted(&SCRIPT_TARGET, script));
        targets.extend(quoted(&FIRST_ARGUMENT, script).filter(|argument| PLAIN_URL.matches(argument)));
    }
    targets.dedup();
    targets
}

/// What runs when the element is clicked.
fn scripts(node: Node<'_>) -> impl Iterator<Item = &str> {
    node.attribute("href").and_then(script_of).into_iter().chain(node.attribute("onclick"))
}

fn script_of(href: &str) -> Option<&str> {
    let (scheme, script) = href.split_once(':')?;
    scheme.trim_start().eq_ignore_ascii_case("javascript").then_some(script)
}

fn quoted<'a>(pattern: &'static Regex, script: &'a str) -> impl Iterator<Item = &'a str> {
    pattern.captures_iter(script.as_bytes()).filter_map(|found| script.get(found.get(1).or(found.get(2))?.range()))
}

pub(super) fn label(node: Node, renderer: &mut Renderer) -> String {
    // Links nest only in broken markup, where reading each one's whole text would take quadratic time.
    let text = match node.tag() {
        "a" if node.subtree().skip(1).all(|inner| inner.tag() != "a") => renderer.line(node).text,
        "button" | "option" => first_words(node),
        "input" => node.attribute("value").unwrap_or_default().to_owned(),
        _ => String::new(),
    };
    if !text.is_empty() {
        return text;
    }
    let described = node.subtree().take(8).find_map(|inner| inner.attribute("aria-label").or(inner.attribute("alt")));
    let button = || node.children().find(|inner| inner.tag() == "button").map(first_words);
    described.map(str::to_owned).or_else(button).unwrap_or_default()
}

fn first_words(control: Node) -> String {
    control.subtree().take(8).filter_map(Node::as_text).collect::<String>().trim().to_owned()
}
