//! Recognises a page that only stands in the way of the real one.
//!
//! Such a page has a notice and nothing but padding beside it, or no text and the machinery. So a short page that
//! merely mentions a captcha or JavaScript is still read.

use super::dom::{Dom, Node};
use super::names::{has_word, names};
use super::patterns::Patterns;

/// No interstitial has more text than this, in bytes.
const MAX_TEXT: usize = 1200;
/// How much unknown text a page may have if its title gives it away.
const MAX_UNKNOWN: usize = 120;

static WALL: Patterns = Patterns::new(&[
    r"just a moment|checking (?:your browser|if the site)|security of your connection|security verification",
    r"you(?: are|.{1,3}re) (?:a )?human|(?:not|are you|you were) a (?:ro)?bot\b|complete the (?:security check|captcha)",
    r"access (?:to this page has been )?denied|permission to access|you have been blocked|url was rejected",
    r"request unsuccessful|unusual traffic|enable javascript and cookies|pardon our interruption",
]);
static WALL_TITLE: Patterns = Patterns::new(&[
    r"^(?:just a moment|access (?:to this page has been )?denied|request rejected|403 forbidden)\W*$",
    r"^(?:attention required! \| cloudflare|pardon our interruption|human verification|robot check)\W*$",
]);
static WALL_SOURCE: Patterns =
    Patterns::new(&[r"/_Incapsula_Resource|captcha-delivery\.|challenges\.cloudflare\.|\.awswaf\."]);
static SCRIPT_PLEA: Patterns = Patterns::new(&[
    r"(?:enable|requires?|turn on|needs?|without|support|activ\w+|habilit\w+) (?:\w+ )?(?:javascript|js\b)",
    r"javascript\b.{0,30}(?:enabled|disabled|required|turned off|not available|aktiv|activ)",
]);
static FORWARDING: Patterns =
    Patterns::new(&[r"redirect|forwarded|(?:page|site|document) has (?:been )?moved|click here"]);
static WAITING: Patterns = Patterns::new(&[r"^\W*(?:loading)?\W*(?:please wait)?\W*$"]);
/// What notices go on to talk about.
static PADDING: Patterns = Patterns::new(&[
    r"browser|javascript|enable it|cookies|few seconds|redirect|try again|verif(?:y|ication)|captcha",
    r"reference|(?:ray|support|incident) id|administrator|cloudflare|security s|this block|site owner|https?://",
]);
static AMOUNT: Patterns = Patterns::new(&[r"(?:\$|£|€) ?\d"]);

/// Why a page shows none of its content to a crawler.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Obstacle {
    /// An empty shell that scripts fill, or only a request to enable JavaScript.
    NeedsJavascript,
    /// Only a challenge, a captcha or a refusal.
    BotWall,
}

/// `body` is the page's Markdown without its furniture.
pub(super) fn find(dom: &Dom, title: Option<&str>, body: &str) -> Option<Obstacle> {
    if !may_be_notice(body) {
        return None;
    }
    let is_blank = body.is_ascii() && WAITING.matches(body);
    let pleads = is_only(&SCRIPT_PLEA, body);
    let has_wall_title = title.is_some_and(|title| WALL_TITLE.matches(title));
    let loads_wall = || dom.nodes().filter_map(|node| node.attribute("src")).any(|source| WALL_SOURCE.matches(source));

    if is_only(&WALL, body)
        || (has_wall_title && unknown_text(&[&WALL], body) <= MAX_UNKNOWN)
        || ((is_blank || pleads) && loads_wall())
    {
        Some(Obstacle::BotWall)
    } else {
        (pleads || (is_blank && is_shell(dom))).then_some(Obstacle::NeedsJavascript)
    }
}

/// Whether `body` says no more than that the reader is being sent elsewhere.
pub fn only_forwards(body: &str) -> bool {
    body.is_empty() || (may_be_notice(body) && is_only(&FORWARDING, body))
}

pub(super) fn may_be_notice(body: &str) -> bool {
    body.len() <= MAX_TEXT && !AMOUNT.matches(body)
}

fn is_only(notice: &Patterns, body: &str) -> bool {
    notice.matches(body) && unknown_text(&[notice], body) == 0
}

/// How many bytes the [`unknown_sentences`] have.
pub(super) fn unknown_text(notices: &[&Patterns], body: &str) -> usize {
    unknown_sentences(notices, body).iter().map(|sentence| sentence.len()).sum()
}

/// What in `body` is neither a notice, nor padding, nor a heading or a few words without a number.
pub(super) fn unknown_sentences<'a>(notices: &[&Patterns], body: &'a str) -> Vec<&'a str> {
    let is_known = |sentence: &str| {
        let is_fragment = sentence.starts_with('#') || (sentence.is_ascii() && sentence.split(' ').nth(3).is_none());
        (is_fragment && !sentence.contains(|c: char| c.is_ascii_digit()))
            || notices.iter().any(|notice| notice.matches(sentence))
            || PADDING.matches(sentence)
    };
    body.lines().flat_map(|line| line.split(". ")).filter(|sentence| !is_known(sentence)).collect()
}

/// Whether a page without text has a script, and an empty place for it to write into or nothing else at all.
fn is_shell(dom: &Dom) -> bool {
    let scripts = || dom.nodes().filter(|node| node.tag() == "script");
    let loads_script = scripts().any(|script| script.attribute("src").is_some());
    let shows_nothing = || !dom.root().walk(|node| node.tag() != "noscript").any(shows_something);
    (scripts().next().is_some() && dom.nodes().any(is_mount)) || (loads_script && shows_nothing())
}

fn is_mount(node: Node) -> bool {
    const NAMES: [&str; 7] = ["root", "app", "main", "next", "nuxt", "gatsby", "content"];
    let is_named = matches!(node.tag(), "main" | "app-root") || names(node).any(|name| has_word(name, &NAMES));
    is_named && (node.is_block() || node.tag() == "app-root") && !node.subtree().take(50).any(shows_something)
}

fn shows_something(node: Node) -> bool {
    matches!(node.tag(), "a" | "img" | "frame" | "iframe" | "video" | "embed" | "object" | "input")
}
