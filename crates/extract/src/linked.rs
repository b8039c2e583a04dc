//! Text with its links kept beside it, so that the Markdown reads the same with them as without.

use std::ops::{Deref, Range};

use serde::{Deserialize, Serialize};

use crate::ListMarker;

/// A link's words are cut to this many bytes.
const MAX_WORDS: usize = 200;
/// A longer target, in bytes, is data and not an address.
const MAX_TARGET: usize = 2048;

/// A link in a text, or a button that follows some of it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TextLink {
    /// What it says. Never blank.
    pub text: String,
    /// Where it leads. A reader gives it as written, so it may be relative, and of any scheme.
    pub target: String,
    /// The bytes of the text that it covers. A button's words are not in the text, so it has an empty span just after
    /// the words that it follows.
    pub span: Range<usize>,
}

impl TextLink {
    /// The same link, once `offset` more bytes stand before it.
    pub fn shifted(&self, offset: usize) -> Self {
        Self { span: self.span.start + offset..self.span.end + offset, ..self.clone() }
    }

    /// The link as a slice of its text has it, if it goes with that slice.
    pub fn within(&self, slice: &Range<usize>) -> Option<Self> {
        self.first_byte().filter(|byte| slice.contains(byte))?;
        let place = |at: usize| at.min(slice.end) - slice.start;
        Some(Self { span: place(self.span.start)..place(self.span.end), ..self.clone() })
    }

    /// The byte that decides which slice it goes with. A button goes with the words before it, if there are any.
    pub(crate) fn first_byte(&self) -> Option<usize> {
        self.span.start.checked_sub(self.span.is_empty().into())
    }

    /// `None` for one that says nothing, or that leads only to another place in its own document.
    pub(crate) fn new(words: &str, target: &str, span: Range<usize>) -> Option<Self> {
        let words = &words[..words.floor_char_boundary(MAX_WORDS)];
        let target = target.trim();
        let is_usable = words.contains(char::is_alphanumeric) && leads_away(target) && target.len() <= MAX_TARGET;
        let text = || words.split_whitespace().collect::<Vec<_>>().join(" ").replace(char::is_control, "");
        is_usable.then(|| Self { text: text(), target: target.to_owned(), span })
    }
}

pub(crate) fn leads_away(target: &str) -> bool {
    !target.is_empty() && !target.starts_with('#')
}

/// A text that is being put together. It dereferences to its words.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Linked {
    pub text: String,
    pub links: Vec<TextLink>,
}

impl Linked {
    pub fn push_str(&mut self, words: &str) {
        self.text.push_str(words);
    }

    pub fn append(&mut self, other: &Self) {
        self.links.extend(other.links.iter().map(|link| link.shifted(self.text.len())));
        self.text.push_str(other);
    }

    /// This text after `prefix`.
    pub fn after(&self, prefix: &str) -> Self {
        let mut whole = Self::from(prefix);
        whole.append(self);
        whole
    }

    pub fn join(texts: impl IntoIterator<Item = Self>, separator: &str) -> Self {
        let mut texts = texts.into_iter();
        let mut whole = texts.next().unwrap_or_default();
        for text in texts {
            whole.push_str(separator);
            whole.append(&text);
        }
        whole
    }

    /// Makes a link of all that was written from `start` on. One around several blocks is named by the first.
    pub fn link_from(&mut self, start: usize, target: &str) {
        let written = self.text.get(start..).unwrap_or_default().trim_start_matches([' ', '\n', ';', '#']);
        let words = &written[ListMarker::of(written).map_or(0, |marker| marker.len)..];
        let first_block = words.split("\n\n").next().unwrap_or_default();
        self.links.extend(TextLink::new(first_block, target, self.len() - words.len()..self.len()));
    }

    /// Adds a link whose words are no part of the text.
    pub fn add_button(&mut self, words: &str, target: &str) {
        self.links.extend(TextLink::new(words, target, self.len()..self.len()));
    }

    /// Another layout of this text, which must have the same letters and digits. The links go by those.
    pub fn laid_out(&self, text: String) -> Self {
        if self.links.is_empty() {
            return text.into();
        }
        let (old, new) = (letters(self), letters(&text));
        let moved = |link: &TextLink| {
            let first = old.partition_point(|letter| letter.start < link.span.start);
            let past = old.partition_point(|letter| letter.start < link.span.end);
            let end = new[..past.min(new.len())].last().map_or(0, |letter| letter.end);
            let start = new.get(first).map_or(end, |letter| letter.start.min(end));
            TextLink { span: start..end, ..link.clone() }
        };
        Self { links: self.links.iter().map(moved).collect(), text }
    }

    /// The bytes that a copy of it takes.
    pub fn size(&self) -> usize {
        self.len() + self.links.iter().map(|link| link.text.len() + link.target.len()).sum::<usize>()
    }
}

/// Where each letter or digit of a text is.
fn letters(text: &str) -> Vec<Range<usize>> {
    text.char_indices().filter(|(_, c)| c.is_alphanumeric()).map(|(at, c)| at..at + c.len_utf8()).collect()
}

impl Deref for Linked {
    type Target = str;

    fn deref(&self) -> &str {
        &self.text
    }
}

impl From<String> for Linked {
    fn from(text: String) -> Self {
        Self { text, links: Vec::new() }
    }
}

impl From<&str> for Linked {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}
