//! Words such as "SAMPLE" that are laid across a page's text, and are no part of it.

use std::collections::{BTreeMap, HashSet};

use hayro::kurbo::Rect;

use super::words::{Piece, median, upright};

/// A watermark's type is at least this many times the size of the text under it.
const LARGER: f64 = 2.0;
/// A slanted phrase that comes this often is a pattern.
const REPEATS: usize = 4;
/// Each large word is compared with every word of its page.
const MOST_LARGE_WORDS: usize = 200;

pub(super) fn remove(words: &mut Vec<Piece>) {
    let usual = median(words.iter().map(|word| word.size)).unwrap_or(0.0);
    let large = words.iter().filter(|word| word.size >= LARGER * usual).take(MOST_LARGE_WORDS);
    let overlaid: Vec<Piece> = large.filter(|word| lies_over_text(word, words)).cloned().collect();
    let tiled = tiled_angles(words);
    let is_part = |word: &Piece, mark: &Piece| {
        word.angle == mark.angle && (word.size - mark.size).abs() < 0.01 * mark.size && word.shares_line(mark)
    };
    words.retain(|word| !tiled.contains(&word.angle) && !overlaid.iter().any(|mark| is_part(word, mark)));
}

/// Whether several smaller words lie among its letters. One letter may be an initial, and a figure may be an amount.
fn lies_over_text(mark: &Piece, words: &[Piece]) -> bool {
    let letters = Rect::new(mark.left, mark.baseline - 0.7 * mark.size, mark.right, mark.baseline);
    let is_under = |word: &&Piece| {
        let middle = upright(mark.angle - word.angle) * word.body().center();
        LARGER * word.size <= mark.size && letters.contains(middle)
    };
    let count = mark.text.chars().filter(|c| c.is_alphabetic()).count();
    // Some fonts overstate their size, which the width of their letters gives away.
    let is_large = mark.width() > 0.3 * mark.size * count as f64;
    count > 2 && is_large && words.iter().filter(is_under).count() > 2
}

/// The slants at which the page only repeats a few words. Slanted headings of columns differ from one another.
fn tiled_angles(words: &[Piece]) -> Vec<i32> {
    let mut slanted = BTreeMap::<i32, Vec<&str>>::new();
    for word in words.iter().filter(|word| word.angle % 90 != 0) {
        slanted.entry(word.angle).or_default().push(&word.text);
    }
    slanted.retain(|_, texts| texts.iter().collect::<HashSet<_>>().len() * REPEATS <= texts.len());
    slanted.into_keys().collect()
}
