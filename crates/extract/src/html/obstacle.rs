//! Recognises a page that stands in the way of the real one.
//!
//! A page is an obstacle only if it is short and says so at length, or says nothing and has the machinery. So a short
//! notice that merely mentions a captcha or JavaScript is still read.

use super::dom::{Dom, Node};
use super::names::{has_word, names};

/// No interstitial has more text than this, in bytes.
const MAX_TEXT: usize = 1200;

const WALL_PHRASES: [&str; 24] = [
    "just a moment",
    "checking your browser",
    "checking if the site connection is secure",
    "security of your connection",
    "security verification",
    "you are human",
    "you are a human",
    "you're human",
    "not a robot",
    "are you a robot",
    "not a bot",
    "you were a bot",
    "complete the security check",
    "complete the captcha",
    "access denied",
    "access to this page has been denied",
    "you don't have permission to access",
    "you have been blocked",
    "requested url was rejected",
    "request unsuccessful",
    "unusual traffic",
    "enable javascript and cookies",
    "pardon our interruption",
    "attention required",
];
/// The titles that interstitials give themselves, and no page of content does.
const WALL_TITLES: [&str; 9] = [
    "just a moment",
    "attention required! | cloudflare",
    "access denied",
    "access to this page has been denied",
    "request rejected",
    "pardon our interruption",
    "human verification",
    "robot check",
    "403 forbidden",
];
/// Parts of the addresses from which challenges are loaded.
const WALL_SOURCES: [&str; 4] = ["/_Incapsula_Resource", "captcha-delivery.", "challenges.cloudflare.", "awswaf."];
const SCRIPT_PLEAS: [&str; 8] = ["enable", "disabled", "require", "turn on", "turned off", "need", "activ", "support"];

/// Why a page shows none of its content to a crawler.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Obstacle {
    /// An empty shell that scripts fill, or only a request to enable JavaScript.
    NeedsJavascript,
    /// Only a challenge, a captcha or a refusal.
    BotWall,
}

/// `body` is the page's Markdown without its furniture.
pub(super) fn find(dom: &Dom, title: Option<&str>, body: &str) -> Option<Obstacle> {
    if body.len() > MAX_TEXT {
        return None;
    }
    let body = body.to_lowercase().replace('’', "'");
    let title = title.unwrap_or_default().to_lowercase();
    let sentences: Vec<&str> = body.lines().flat_map(|line| line.split_inclusive(". ")).collect();
    // How much text is left when the sentences that `is_notice` picks, if there are any, are taken away.
    let besides = |is_notice: fn(&str) -> bool| {
        let others = sentences.iter().filter(|sentence| !is_notice(sentence) && !is_filler(sentence));
        sentences
            .iter()
            .any(|sentence| is_notice(sentence))
            .then(|| others.map(|sentence| sentence.len()).sum::<usize>())
    };
    let is_blank = sentences.iter().all(|sentence| !sentence.contains(char::is_alphanumeric) || is_loading(sentence));

    let has_wall_title = WALL_TITLES.contains(&title.trim_end_matches(['.', '!', '…']));
    let loads_wall = || {
        dom.nodes()
            .filter_map(|node| node.attribute("src"))
            .any(|source| WALL_SOURCES.iter().any(|part| source.contains(part)))
    };
    let besides_wall = besides(is_wall_notice);
    if besides_wall == Some(0)
        || (has_wall_title && (besides_wall.is_some() || body.len() < 200))
        || ((is_blank || besides(is_script_plea) == Some(0)) && loads_wall())
    {
        Some(Obstacle::BotWall)
    } else if besides(is_script_plea) == Some(0) || (is_blank && is_shell(dom)) {
        Some(Obstacle::NeedsJavascript)
    } else {
        None
    }
}

fn is_wall_notice(sentence: &str) -> bool {
    WALL_PHRASES.iter().any(|phrase| sentence.contains(phrase))
}

fn is_script_plea(sentence: &str) -> bool {
    (sentence.contains("javascript") || sentence.contains("enable js"))
        && SCRIPT_PLEAS.iter().any(|plea| sentence.contains(plea))
}

fn is_loading(sentence: &str) -> bool {
    matches!(sentence.trim_matches(|c: char| !c.is_alphanumeric()), "loading" | "please wait" | "loading, please wait")
}

/// What a notice is padded with: a heading, a few words without a number, or more talk of browsers and access.
fn is_filler(sentence: &str) -> bool {
    const TOPICS: [&str; 12] = [
        "browser",
        "javascript",
        "enable it",
        "cookies",
        "reference",
        "ray id",
        "support id",
        "administrator",
        "few seconds",
        "cloudflare",
        "redirect",
        "try again",
    ];
    let is_fragment = sentence.split_whitespace().nth(3).is_none() || sentence.starts_with('#');
    (is_fragment && !sentence.contains(|c: char| c.is_ascii_digit()))
        || TOPICS.iter().any(|topic| sentence.contains(topic))
}

/// Whether a page without text has a script, and an empty place for it to write into or nothing else at all.
fn is_shell(dom: &Dom) -> bool {
    let is_mount = |node: Node| {
        (node.tag() == "main"
            || node.tag().ends_with("-root")
            || names(node).any(|name| has_word(name, &["root", "app", "next", "nuxt", "gatsby", "content"])))
            && !matches!(node.tag(), "html" | "body" | "script")
            && node.subtree().take(50).all(|inner| !matches!(inner.tag(), "img" | "a" | "iframe"))
    };
    let has_script = dom.nodes().any(|node| node.tag() == "script");
    let loads_script = dom.nodes().any(|node| node.tag() == "script" && node.attribute("src").is_some());
    let shows_something = dom
        .root()
        .walk(|node| node.tag() != "noscript")
        .any(|node| matches!(node.tag(), "img" | "a" | "frame" | "iframe" | "video" | "embed" | "object" | "input"));
    (has_script && dom.nodes().any(is_mount)) || (loads_script && !shows_something)
}
