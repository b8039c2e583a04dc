//! What an element's tag, role and names say that it is.

use crate::html::dom::Node;
use crate::html::names::{Word, names, words};

/// A kind of furniture, from the most doubtful to the surest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Mark {
    /// Often a list of links to other pages, and content when it is not.
    Links,
    Header,
    Sidebar,
    Navigation,
    Footer,
    /// Beside the page's subject: what visitors wrote, and tools for shopping, sorting or signing up.
    Extra,
    /// Laid over the page.
    Dialog,
    /// Never holds a fact.
    Noise,
}

/// The mark that HTML or ARIA gives an element.
pub(super) fn declared(node: Node) -> Option<Mark> {
    let of = |name| match name {
        "nav" | "navigation" | "menu" | "menubar" | "toolbar" => Some(Mark::Navigation),
        "header" | "banner" => Some(Mark::Header),
        "footer" | "contentinfo" => Some(Mark::Footer),
        "aside" | "complementary" => Some(Mark::Sidebar),
        "dialog" | "alertdialog" => Some(Mark::Dialog),
        "search" | "radiogroup" => Some(Mark::Extra),
        _ => None,
    };
    node.attribute("role").and_then(of).or_else(|| of(node.tag()).filter(|_| node.tag() != "menu"))
}

/// The mark that an element's id and classes suggest.
pub(super) fn named(node: Node) -> Option<Mark> {
    names(node).filter_map(of_name).max()
}

fn of_name(name: &str) -> Option<Mark> {
    // Such a class is a style rule, which may mention anything.
    if name.bytes().any(|byte| matches!(byte, b':' | b'[' | b'(')) {
        return None;
    }
    let (mut mark, mut is_component) = (None, false);
    for word in words(name) {
        match word.as_bytes() {
            // `has-sidebar` and `category-reviews` describe the content, and do not name a part of the page.
            b"has" | b"with" | b"without" | b"no" | b"not" | b"is" | b"category" | b"tag" | b"type" => return None,
            b"card" | b"panel" | b"accordion" | b"table" | b"item" | b"entry" | b"post" | b"section" => {
                is_component = true
            }
            _ => mark = mark.max(of_word(word)),
        }
    }
    mark.filter(|mark| !(is_component && matches!(mark, Mark::Header | Mark::Footer)))
}

fn of_word(word: Word) -> Option<Mark> {
    Some(match word.as_bytes() {
        b"nav" | b"navbar" | b"navigation" | b"menu" | b"megamenu" | b"submenu" | b"subnav" | b"topnav"
        | b"leftnav" | b"sidenav" | b"dropdown" | b"toolbar" | b"topbar" | b"social" | b"share" | b"sharing"
        | b"skip" | b"breadcrumb" | b"breadcrumbs" | b"pagination" | b"pager" | b"logo" | b"latest" | b"trending"
        | b"account" | b"meta" | b"actions" => Mark::Links,
        b"header" | b"masthead" => Mark::Header,
        b"sidebar" => Mark::Sidebar,
        b"footer" | b"copyright" => Mark::Footer,
        b"related" | b"recommended" | b"recommendations" | b"similar" | b"upsell" | b"comments" | b"reviews"
        | b"review" | b"feedback" | b"newsletter" | b"subscribe" | b"signup" | b"login" | b"cart" | b"minicart"
        | b"wishlist" | b"filter" | b"filters" | b"facet" | b"facets" | b"sort" | b"signature" | b"userinfo"
        | b"reactions" | b"respond" | b"nocontent" | b"byline" | b"instagram" => Mark::Extra,
        b"modal" | b"popup" | b"dialog" | b"drawer" | b"flyout" | b"offcanvas" | b"lightbox" => Mark::Dialog,
        b"cookie" | b"cookies" | b"cookiebot" | b"gdpr" | b"onetrust" | b"advert" | b"adsbygoogle" => Mark::Noise,
        _ => return None,
    })
}
