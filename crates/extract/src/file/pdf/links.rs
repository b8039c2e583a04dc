//! A page's links. The file gives each as an area, so its words are those that lie there, and they are looked up again
//! in the page's finished text.

use std::ops::Range;

use hayro::hayro_interpret::TransformExt;
use hayro::hayro_syntax::object::{self, Array, Dict};
use hayro::hayro_syntax::page::Page;

use super::markup;
use super::words::{Piece, readable, upright};
use crate::{Part, TextLink};

/// Each link is compared with every word of its page.
const MOST_LINKS: usize = 500;
/// How many of the words before a link may be needed to tell it from the same words elsewhere.
const CONTEXT: usize = 12;

pub(super) struct Annotation {
    target: String,
    /// The letters of each word before its own, the nearest last.
    before: Vec<String>,
    letters: String,
}

/// `words` are those that a reader sees, in the order of their drawing. Each is told of its link.
pub(super) fn read(page: &Page<'_>, words: &mut [Piece]) -> Vec<Annotation> {
    let to_page = page.initial_transform(true).to_kurbo();
    let annotations = page.raw().get::<Array<'_>>("Annots");
    let shown = annotations.iter().flat_map(|all| all.filter_iter::<Dict<'_>>()).filter(markup::is_shown);
    let mut links: Vec<(String, Range<usize>)> = Vec::new();
    for (target, annotation) in shown.filter_map(|one| Some((target(&one)?, one))).take(MOST_LINKS) {
        let areas = markup::areas(&annotation, "Link", to_page);
        let is_within = |word: &Piece| {
            let middle = upright(word.angle).inverse() * word.body().center();
            areas.iter().any(|area| area.contains(middle))
        };
        let Some(first) = words.iter().position(is_within) else { continue };
        let end = first + words[first..].iter().take_while(|word| is_within(word)).count();
        match links.last_mut() {
            // A link that wraps has an annotation for each line.
            Some((last_target, last)) if *last_target == target && last.end == first => last.end = end,
            _ => links.push((target, first..end)),
        }
    }
    for (target, own) in &links {
        let first_alike = links.iter().position(|(other, _)| other == target);
        words[own.clone()].iter_mut().for_each(|word| word.link = first_alike);
    }
    let letters = |word: &Piece| readable(&word.text).replace(|c: char| !c.is_alphanumeric(), "");
    let annotation = |(target, own): (String, Range<usize>)| Annotation {
        target,
        before: words[own.start.saturating_sub(CONTEXT)..own.start].iter().map(letters).collect(),
        letters: words[own].iter().map(letters).collect(),
    };
    links.into_iter().map(annotation).filter(|link| !link.letters.is_empty()).collect()
}

fn target(annotation: &Dict<'_>) -> Option<String> {
    let uri = annotation.get::<Dict<'_>>("A")?.get::<object::String<'_>>("URI")?;
    Some(String::from_utf8_lossy(uri.as_bytes()).into_owned())
}

/// Gives a page's text its links. One whose place is in doubt is left out, since it could pass for another row's.
pub(super) fn place(annotations: &[Annotation], part: &mut Part) {
    if annotations.is_empty() {
        return;
    }
    let mut letters = String::new();
    // For each byte of `letters`, its offset in the text.
    let mut offsets = Vec::new();
    for (at, letter) in part.markdown.char_indices().filter(|(_, c)| c.is_alphanumeric()) {
        letters.push(letter);
        offsets.extend(at..at + letter.len_utf8());
    }
    for annotation in annotations {
        if let Some(start) = annotation.find(&letters) {
            let span = offsets[start]..offsets[start + annotation.letters.len() - 1] + 1;
            part.links.extend(TextLink::new(&part.markdown[span.clone()], &annotation.target, span));
        }
    }
}

impl Annotation {
    /// Where it starts among the letters of its page.
    fn find(&self, letters: &str) -> Option<usize> {
        let mut places: Vec<usize> = letters.match_indices(&self.letters).map(|(at, _)| at).collect();
        let mut context = String::new();
        for word in self.before.iter().rev() {
            if places.len() > 1 {
                context.insert_str(0, word);
                places.retain(|&at| letters[..at].ends_with(&context));
            }
        }
        (places.len() == 1).then(|| places[0])
    }
}
