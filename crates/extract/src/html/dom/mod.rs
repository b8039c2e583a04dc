//! A parsed page as one flat list in document order, in which a subtree is a range.
//!
//! html5ever builds the tree, so broken markup means what it means to a browser. Its tokens come from html5gum, which
//! lets scripts and unused attributes, most of a page's bytes, pass without being copied.

mod parser;
mod sink;
mod tokens;

use std::ops::Range;

use html5ever::tendril::StrTendril;
use html5ever::{Attribute, LocalName};

pub(super) use self::parser::parse;

enum Data {
    Element { tag: LocalName, attributes: Vec<Attribute> },
    Text(StrTendril),
}

impl Data {
    fn tag(&self) -> &str {
        match self {
            Self::Element { tag, .. } => tag,
            Self::Text(_) => "",
        }
    }
}

struct Entry {
    data: Data,
    parent: Option<usize>,
    /// The index after the last descendant.
    end: usize,
}

/// A tree that is shallow enough to recurse over.
pub(super) struct Dom {
    entries: Vec<Entry>,
}

impl Dom {
    pub fn root(&self) -> Node<'_> {
        self.node(0)
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Every node in document order, so in reverse each comes before its parent.
    pub fn nodes(&self) -> impl DoubleEndedIterator<Item = Node<'_>> {
        (0..self.len()).map(|id| self.node(id))
    }

    fn node(&self, id: usize) -> Node<'_> {
        Node { dom: self, id }
    }
}

/// An element or a run of text.
#[derive(Clone, Copy)]
pub(super) struct Node<'a> {
    dom: &'a Dom,
    /// The position in document order, for side tables.
    pub id: usize,
}

impl<'a> Node<'a> {
    fn entry(self) -> &'a Entry {
        &self.dom.entries[self.id]
    }

    /// The element's name in lower case. Empty for text.
    pub fn tag(self) -> &'a str {
        self.entry().data.tag()
    }

    pub fn as_text(self) -> Option<&'a str> {
        match &self.entry().data {
            Data::Element { .. } => None,
            Data::Text(text) => Some(text),
        }
    }

    /// Only the attributes that [`tokens::is_kept`] names are there to be found.
    pub fn attribute(self, name: &str) -> Option<&'a str> {
        let Data::Element { attributes, .. } = &self.entry().data else { return None };
        attributes.iter().find(|attribute| &*attribute.name.local == name).map(|attribute| &*attribute.value)
    }

    pub fn heading_level(self) -> Option<usize> {
        match self.tag().as_bytes() {
            [b'h', digit @ b'1'..=b'6'] => Some(usize::from(digit - b'0')),
            _ if self.attribute("role") == Some("heading") => {
                Some(self.attribute("aria-level").and_then(|level| level.parse().ok()).unwrap_or(2).clamp(1, 6))
            }
            _ => None,
        }
    }

    /// Whether the element starts on a line of its own.
    #[rustfmt::skip]
    pub fn is_block(self) -> bool {
        matches!(
            self.tag(),
            "address" | "article" | "aside" | "blockquote" | "body" | "caption" | "center" | "dd" | "details" | "dialog"
                | "div" | "dl" | "dt" | "fieldset" | "figcaption" | "figure" | "footer" | "form" | "h1" | "h2" | "h3"
                | "h4" | "h5" | "h6" | "header" | "hgroup" | "hr" | "legend" | "li" | "main" | "menu" | "nav" | "ol"
                | "p" | "pre" | "section" | "summary" | "table" | "td" | "th" | "tr" | "ul"
        )
    }

    /// The ids of this node and its descendants.
    pub fn span(self) -> Range<usize> {
        self.id..self.entry().end
    }

    pub fn contains(self, other: Node) -> bool {
        self.span().contains(&other.id)
    }

    pub fn parent(self) -> Option<Self> {
        self.entry().parent.map(|id| self.dom.node(id))
    }

    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        std::iter::successors(self.parent(), |node| node.parent())
    }

    pub fn children(self) -> impl Iterator<Item = Self> {
        self.siblings(self.id + 1..self.span().end)
    }

    /// The siblings after this node.
    pub fn following(self) -> impl Iterator<Item = Self> {
        self.siblings(self.span().end..self.parent().unwrap_or(self).span().end)
    }

    fn siblings(self, ids: Range<usize>) -> impl Iterator<Item = Self> {
        let at = move |id| (id < ids.end).then(|| self.dom.node(id));
        std::iter::successors(at(ids.start), move |previous| at(previous.span().end))
    }

    /// This node and its descendants, without the subtrees whose root `enter` refuses.
    pub fn walk(self, mut enter: impl FnMut(Self) -> bool) -> impl Iterator<Item = Self> {
        let mut rest = self.span();
        std::iter::from_fn(move || {
            loop {
                let node = self.dom.node(rest.next()?);
                if enter(node) {
                    return Some(node);
                }
                rest.start = node.span().end;
            }
        })
    }

    /// Every run of text within this node, seen or not.
    pub fn texts(self) -> impl Iterator<Item = &'a str> {
        self.subtree().filter_map(Self::as_text)
    }

    /// This node and its descendants.
    pub fn subtree(self) -> impl Iterator<Item = Self> {
        self.span().map(move |id| self.dom.node(id))
    }
}
