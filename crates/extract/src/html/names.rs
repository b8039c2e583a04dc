//! The words in `class` and `id` attributes, which is where authors say what an element is for.

use super::dom::Node;

/// No word that we look for is longer.
const MAX_WORD: usize = 16;

/// A word in lower case. A page has a great many, so they are not allocated.
#[derive(Clone, Copy)]
pub(super) struct Word {
    letters: [u8; MAX_WORD],
    length: usize,
}

impl Word {
    fn new(word: &[u8]) -> Self {
        let mut letters = [0; MAX_WORD];
        for (lower, letter) in letters.iter_mut().zip(word) {
            *lower = letter.to_ascii_lowercase();
        }
        Self { letters, length: word.len().min(MAX_WORD) }
    }

    pub fn as_bytes(&self) -> &[u8] {
        &self.letters[..self.length]
    }
}

/// An element's classes, and its id unless that only spells its heading, as in `<section id="judicial-review">`.
pub(super) fn names(node: Node<'_>) -> impl Iterator<Item = &str> {
    let id = node.attribute("id").filter(|id| !spells_heading(node, id));
    node.attribute("class").unwrap_or_default().split_ascii_whitespace().chain(id)
}

/// Splits `ctl00_LeftNav` into `ctl`, `left` and `nav`.
pub(super) fn words(name: &str) -> impl Iterator<Item = Word> {
    let mut rest = name.as_bytes();
    std::iter::from_fn(move || {
        rest = &rest[rest.iter().position(u8::is_ascii_alphabetic)?..];
        let capitals = rest.iter().take_while(|letter| letter.is_ascii_uppercase()).count();
        let small = rest[capitals..].iter().take_while(|letter| letter.is_ascii_lowercase()).count();
        rest.split_off(..capitals + small).map(Word::new)
    })
}

/// Whether one of the words of `name` is among `wanted`.
pub(super) fn has_word(name: &str, wanted: &[&str]) -> bool {
    words(name).any(|word| wanted.iter().any(|wanted| word.as_bytes() == wanted.as_bytes()))
}

fn spells_heading(node: Node, id: &str) -> bool {
    fn letters(text: &str) -> impl Iterator<Item = u8> {
        text.bytes().filter(u8::is_ascii_alphabetic).map(|letter| letter.to_ascii_lowercase())
    }
    let heading = node.subtree().take(4).find(|node| node.heading_level().is_some());
    heading.is_some_and(|heading| heading.texts().flat_map(letters).eq(letters(id)))
}
