//! From glyphs, in the order that they are drawn, to words.

use std::collections::HashSet;

use hayro::hayro_interpret::font::{Glyph, OutlineGlyph, PositionedGlyph};
use hayro::hayro_interpret::hayro_cmap::BfString;
use hayro::kurbo::{Affine, Vec2};

use super::shapes;
use super::words::{Piece, WORD_GAP, is_filler, median};

/// Glyphs are measured in thousandths of an em.
pub(super) const EM: f64 = 1000.0;

#[derive(Clone, Copy, Default)]
pub(super) struct Font {
    pub is_bold: bool,
    /// Whether the file is known to hold the font.
    pub is_embedded: bool,
}

impl Font {
    /// Nothing if the font does not state its weight, and `run` has no letters to show it.
    pub fn of(first: &OutlineGlyph, run: &[PositionedGlyph<'_>]) -> Option<Self> {
        let Some(font) = first.font_data() else {
            return Some(Self { is_bold: shapes::are_bold(run)?, is_embedded: false });
        };
        let is_bold = font.weight >= Some(600) || font.postscript_name.is_some_and(|name| name.contains("Bold"));
        Some(Self { is_bold, is_embedded: true })
    }
}

pub(super) fn advance(glyph: &Glyph<'_>) -> f64 {
    let stated = match glyph {
        Glyph::Outline(outline) => outline.advance_width(),
        Glyph::Type3(drawn) => drawn.advance_width(),
    };
    stated.map_or(0.5 * EM, f64::from)
}

/// Points along the line for each unit of a glyph's advance, in a run that is not empty.
///
/// Where a font is missing, `hayro` stretches each glyph of a substitute to fit. Their transforms then overstate or
/// understate the scale, which would open spaces inside words, so it is taken from how far apart they stand.
pub(super) fn horizontal_scale(run: &[PositionedGlyph<'_>], to_line: Affine, font: Font) -> f64 {
    let place = |glyph: &PositionedGlyph<'_>| (to_line * glyph.transform()).as_coeffs();
    let [scale, _, _, height, ..] = place(&run[0]);
    let is_uniform = run.iter().all(|glyph| glyph.transform().as_coeffs()[..2] == run[0].transform().as_coeffs()[..2]);
    if is_uniform && (font.is_embedded || run.iter().any(|glyph| glyph.char_code() != run[0].char_code())) {
        return scale;
    }
    let steps = run.windows(2).map(|pair| (place(&pair[1])[4] - place(&pair[0])[4]) / advance(&pair[0]));
    median(steps.filter(|step| (0.5..1.3).contains(&(step / height.abs())))).unwrap_or(height.abs())
}

/// Adds the glyph that stands for `text` to the last word, or starts a word with it.
pub(super) fn add(words: &mut Vec<Piece>, text: &str, glyph: Piece) {
    let is_level =
        |word: &&mut Piece| word.angle == glyph.angle && (word.baseline - glyph.baseline).abs() < 0.15 * glyph.size;
    if let Some(word) = words.last_mut().filter(is_level) {
        let gap = word.gap_to(&glyph);
        let is_overprint = (glyph.right - word.right).abs() < 0.08 * glyph.size && gap < -0.1;
        if is_overprint && word.text.ends_with(text) {
            return;
        }
        // Leader dots and blanks to fill in are words of their own, which the layout discards.
        let ends_leader = word.text.len() > 2 && !is_filler(text) && is_filler(&word.text);
        let is_apart = ends_leader || (glyph.follows_space && gap > 0.02);
        if !is_apart && (-0.5..WORD_GAP).contains(&gap) {
            word.text.push_str(text);
            word.right = word.right.max(glyph.right);
            let leader = split_off_leader(word, &glyph);
            return words.extend(leader);
        }
    }
    if !text.is_empty() {
        words.push(Piece { text: text.to_owned(), ..glyph });
    }
}

/// Bold type and shadows are faked by drawing a word again, a hair to the side.
pub(super) fn remove_overprints(words: &mut Vec<Piece>) {
    let mut seen = HashSet::with_capacity(words.len());
    words.retain(|word| {
        let step = 0.12 * word.size;
        let (x, y) = ((word.left / step) as i32, (word.baseline / step) as i32);
        let hash = word.text.bytes().fold(0u64, |hash, byte| hash.rotate_left(7) ^ u64::from(byte));
        let mut near = (-1..=1).flat_map(|dx| (-1..=1).map(move |dy| (hash, x.wrapping_add(dx), y.wrapping_add(dy))));
        !near.any(|place| seen.contains(&place)) && seen.insert((hash, x, y))
    });
}

/// Takes the dots or underscores that `glyph` has just completed off the end of a word.
fn split_off_leader(word: &mut Piece, glyph: &Piece) -> Option<Piece> {
    let stem = ["....", "___"].iter().find_map(|leader| word.text.strip_suffix(leader))?;
    if stem.is_empty() || stem.ends_with(['.', '_']) {
        return None;
    }
    let text = word.text.split_off(stem.len());
    word.right = (word.right - glyph.width() * text.len() as f64).max(word.left);
    Some(Piece { text, left: word.right, order: word.order, ..glyph.clone() })
}

/// What a glyph stands for, unless its font does not say.
pub(super) fn meaning<'t>(glyph: &Glyph<'_>, text: &'t mut String) -> Option<&'t str> {
    text.clear();
    match glyph.as_unicode()? {
        // Symbol and Wingdings put their bullets and boxes in the private use area.
        BfString::Char('\u{F0B7}' | '\u{F0A7}' | '\u{F0D8}' | '\u{F076}') => text.push('•'),
        BfString::Char('\u{F0A8}' | '\u{F06F}' | '\u{F071}' | '\u{F072}') => text.push('☐'),
        BfString::Char('\u{F0FE}' | '\u{F0FD}' | '\u{F078}') => text.push('☒'),
        BfString::Char('\u{F0FC}') => text.push('✓'),
        // A soft hyphen that is drawn is a hyphen.
        BfString::Char('\u{AD}' | '\u{2010}' | '\u{2011}') => text.push('-'),
        BfString::Char(c) => text.push(c),
        // The letters of an Arabic ligature have to survive the reversal of their line.
        BfString::String(ligature) if ligature.starts_with(|c| ('\u{590}'..='\u{8FF}').contains(&c)) => {
            text.extend(ligature.chars().rev());
        }
        BfString::String(ligature) => text.push_str(&ligature),
    }
    let is_meaningless =
        |c: char| (c.is_control() && !c.is_whitespace()) || matches!(c, '\u{E000}'..='\u{F8FF}' | '\u{FFFD}');
    (!text.contains(is_meaningless)).then_some(text)
}

/// The direction of `advance` in whole degrees. Text on a crooked scan counts as square.
pub(super) fn angle_of(advance: Vec2) -> i32 {
    let degrees = advance.atan2().to_degrees();
    let square = (degrees / 90.0).round() * 90.0;
    (if (degrees - square).abs() < 10.0 { square } else { degrees.round() } as i32).rem_euclid(360)
}
