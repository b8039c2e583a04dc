//! What the outlines of glyphs show where their font does not say.

use hayro::hayro_interpret::font::{Glyph, PositionedGlyph};
use hayro::hayro_interpret::hayro_cmap::BfString;
use hayro::kurbo::{BezPath, Line, Shape};

use super::glyphs::EM;
use super::words::median;

/// In thousandths of an em, the stems of common regular faces are 80 to 100 wide, and those of bold ones 130 to 160.
const BOLD_STEM: f64 = 118.0;
/// How many letters are measured.
const SAMPLE: usize = 5;

/// Whether the letters of a run have thick strokes. Nothing if it has no letters.
pub(super) fn are_bold(run: &[PositionedGlyph<'_>]) -> Option<bool> {
    let stems = run.iter().filter_map(|glyph| match (&**glyph, glyph.as_unicode()?) {
        (Glyph::Outline(letter), BfString::Char(c)) if c.is_alphanumeric() => stem(&letter.outline()),
        _ => None,
    });
    median(stems.take(SAMPLE)).map(|stem| stem > BOLD_STEM)
}

/// Whether a glyph is a small solid dot or square above the baseline.
pub(super) fn is_bullet(outline: &BezPath) -> bool {
    let bounds = outline.bounding_box();
    let is_small = (0.2 * EM..0.65 * EM).contains(&bounds.width()) && bounds.y0 > 0.04 * EM;
    is_small
        && (0.85..1.18).contains(&(bounds.height() / bounds.width()))
        && outline.area().abs() > 0.72 * bounds.area()
}

/// The width of a letter's thickest stroke, taken at several heights since a bar may lie along one of them.
fn stem(letter: &BezPath) -> Option<f64> {
    let thickest = |height: f64| {
        let level = Line::new((-EM, height), (2.0 * EM, height));
        let crossings = letter.segments().flat_map(|segment| segment.intersect_line(level));
        let mut edges: Vec<f64> = crossings.map(|crossing| crossing.line_t * level.length()).collect();
        edges.sort_by(f64::total_cmp);
        edges.chunks_exact(2).map(|stroke| stroke[1] - stroke[0]).reduce(f64::max)
    };
    median([130.5, 200.5, 270.5, 340.5, 400.5].into_iter().filter_map(thickest))
}
