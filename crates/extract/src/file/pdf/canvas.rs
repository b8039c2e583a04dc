//! A drawing surface that records words and ruled lines rather than pixels.

use std::collections::{HashMap, HashSet};

use hayro::hayro_interpret::font::{Glyph, GlyphRun};
use hayro::hayro_interpret::hayro_cmap::BfString;
use hayro::hayro_interpret::{
    BlendMode, ClipPath, Context, Device, DrawMode, DrawProps, Image, ImageDrawProps, InterpreterCache,
    InterpreterSettings, Paint, RenderContent, SoftMask, TransformExt, interpret_page,
};
use hayro::hayro_syntax::page::Page;
use hayro::kurbo::{Affine, BezPath, PathEl, PathSeg, Point, Rect, Shape, Vec2};

use super::fields;
use super::words::{Piece, WORD_GAP, upright};
use crate::file::limits::PAGE_CHARACTERS;

/// Glyphs are measured in thousandths of an em.
const EM: f64 = 1000.0;
/// A filled shape that is no thicker, in points, is a line.
const RULE_THICKNESS: f64 = 3.0;
/// More characters than a filing stamp and a page number have: a page with this many is not just a picture.
const STAMP_LENGTH: usize = 300;
/// More curves than a seal or a border has: about ten words whose letters were converted to outlines.
const OUTLINED_TEXT_CURVES: usize = 400;

#[derive(Default)]
pub(super) struct Canvas {
    pub words: Vec<Piece>,
    /// Horizontal and vertical lines, as boxes of no thickness in the page's frame.
    pub rules: Vec<Rect>,
    pub bounds: Rect,
    pub characters: usize,
    /// Glyphs whose font does not say which characters they are.
    unknown: usize,
    curves: usize,
    image_area: f64,
    /// Whether the page has invisible text, as one that has been through OCR does.
    has_text_layer: bool,
    after_space: bool,
    bold_fonts: HashMap<u128, bool>,
    /// Form fields whose value is known, so that how it is drawn does not matter.
    ignored: Vec<Rect>,
}

impl Canvas {
    pub fn of<'a>(page: &Page<'a>, cache: &InterpreterCache<'a>) -> Self {
        let (width, height) = page.render_dimensions();
        let mut canvas = Self { bounds: Rect::new(0.0, 0.0, width.into(), height.into()), ..Self::default() };
        canvas.draw(page, cache, RenderContent::PAGE);
        let fields = fields::read(page);
        canvas.ignored = fields.iter().map(|field| field.area).collect();
        canvas.draw(page, cache, RenderContent::ANNOTATIONS);
        canvas.remove_overprints();
        for field in fields {
            field.place(&mut canvas.words);
        }
        canvas
    }

    /// Whether the page shows text that is not in [`Self::words`].
    pub fn needs_ocr(&self) -> bool {
        let share = self.image_area / self.bounds.area();
        let is_picture = match self.characters {
            0 => share > 0.0 || self.curves > 0,
            1..STAMP_LENGTH => !self.has_text_layer && (share > 0.25 || self.curves > OUTLINED_TEXT_CURVES),
            _ => false,
        };
        is_picture || self.unknown > self.characters.max(20) / 2
    }

    /// Adds words found by OCR, except where the file has its own: those are exact.
    pub fn add_recognised(&mut self, mut words: Vec<Piece>) {
        let on_page = |word: &Piece| upright(word.angle).inverse().transform_rect_bbox(word.body());
        let known = self.words.iter().filter(|word| word.text.contains(char::is_alphanumeric)).map(on_page);
        let known: Vec<Rect> = known.collect();
        words.retain(|word| {
            let area = on_page(word);
            known.iter().map(|known| known.intersect(area).area()).sum::<f64>() < 0.3 * area.area()
        });
        let first = self.words.len();
        self.words.extend(words.into_iter().map(|word| Piece { order: first + word.order, ..word }));
    }

    fn draw<'a>(&mut self, page: &Page<'a>, cache: &InterpreterCache<'a>, render_content: RenderContent) {
        let settings = InterpreterSettings { render_content, ..InterpreterSettings::default() };
        let transform = page.initial_transform(true).to_kurbo();
        interpret_page(page, &mut Context::new(transform, self.bounds, cache, page.xref(), settings), self);
    }

    /// Bold type and shadows are faked by drawing a word again, a hair to the side.
    fn remove_overprints(&mut self) {
        let mut seen = HashSet::new();
        self.words.retain(|word| {
            let step = 0.12 * word.size;
            let (x, y) = ((word.left / step) as i64, (word.baseline / step) as i64);
            let hash = word.text.bytes().fold(0u64, |hash, byte| hash.rotate_left(7) ^ u64::from(byte));
            let mut near = (-1..=1).flat_map(|dx| (-1..=1).map(move |dy| (hash, x + dx, y + dy)));
            !near.any(|place| seen.contains(&place)) && seen.insert((hash, x, y))
        });
    }

    fn is_bold(&mut self, glyph: &Glyph<'_>) -> bool {
        let Glyph::Outline(glyph) = glyph else { return false };
        *self.bold_fonts.entry(glyph.identifier().font_key()).or_insert_with(|| {
            glyph.font_data().is_some_and(|font| {
                font.weight >= Some(600) || font.postscript_name.is_some_and(|name| name.contains("Bold"))
            })
        })
    }

    /// Adds a glyph to the word in hand, or starts a word with it.
    fn add_glyph(&mut self, text: &str, glyph: Piece) {
        self.characters += 1;
        let follows_space = std::mem::take(&mut self.after_space);
        let is_leader = |c: char| matches!(c, '.' | '_' | '…');
        if let Some(word) = self.words.last_mut().filter(|word| word.angle == glyph.angle) {
            let is_level = (word.baseline - glyph.baseline).abs() < 0.15 * glyph.size;
            let gap = word.gap_to(&glyph);
            let is_overprint = (glyph.right - word.right).abs() < 0.08 * glyph.size && gap < -0.1;
            if is_level && is_overprint && word.text.ends_with(text) {
                return;
            }
            // Leader dots and blanks to fill in are words of their own, which the layout discards.
            let ends_leader = word.text.chars().nth(2).is_some() && word.text.chars().all(is_leader);
            let is_apart = (follows_space && gap > 0.02) || (ends_leader && !text.starts_with(is_leader));
            if is_level && !is_apart && (-0.5..WORD_GAP).contains(&gap) {
                word.text.push_str(text);
                word.right = word.right.max(glyph.right);
                if let Some(leader) = split_off_leader(word, &glyph) {
                    self.words.push(leader);
                }
                return;
            }
        }
        self.words.push(Piece { text: text.to_owned(), follows_space, order: self.words.len(), ..glyph });
    }

    fn add_rule(&mut self, from: Point, to: Point) {
        let line = Rect::from_points(from, to);
        let Point { x, y } = line.center();
        if line.height() <= RULE_THICKNESS && line.width() > RULE_THICKNESS {
            self.rules.push(Rect::new(line.x0, y, line.x1, y));
        } else if line.width() <= RULE_THICKNESS && line.height() > RULE_THICKNESS {
            self.rules.push(Rect::new(x, line.y0, x, line.y1));
        }
    }
}

/// Takes the three dots or underscores that `glyph` has just completed off the end of a word.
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
fn meaning(glyph: &Glyph<'_>, text: &mut String) -> Option<()> {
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
    (!text.contains(is_meaningless)).then_some(())
}

/// The direction of `advance` in whole degrees. Text on a crooked scan counts as square.
fn angle_of(advance: Vec2) -> i32 {
    let degrees = advance.atan2().to_degrees();
    let square = (degrees / 90.0).round() * 90.0;
    (if (degrees - square).abs() < 10.0 { square } else { degrees.round() } as i32).rem_euclid(360)
}

impl<'a> Device<'a> for Canvas {
    fn draw_glyph_run(&mut self, run: &GlyphRun<'_, 'a>, props: DrawProps<'a>, mode: &DrawMode) {
        let Some(first) = run.glyphs().first().filter(|_| self.characters <= PAGE_CHARACTERS.most) else { return };
        self.has_text_layer |= matches!(mode, DrawMode::Invisible);
        let is_bold = self.is_bold(first);
        let [a, b, ..] = (props.transform * first.transform()).as_coeffs();
        let angle = angle_of(Vec2::new(a, b));
        let turn = upright(angle);
        let mut text = String::new();
        for glyph in run.glyphs() {
            let transform = props.transform * glyph.transform();
            let advance = match &**glyph {
                Glyph::Outline(outline) => outline.advance_width(),
                Glyph::Type3(drawn) => drawn.advance_width(),
            };
            let advance = advance.map_or(0.5 * EM, f64::from);
            let middle = transform * Point::new(0.5 * advance, 0.25 * EM);
            if !self.bounds.contains(middle) || self.ignored.iter().any(|field| field.contains(middle)) {
                continue;
            }
            if meaning(glyph, &mut text).is_none() {
                self.unknown += 1;
            } else if text.chars().all(char::is_whitespace) {
                self.after_space = true;
            } else {
                let [width, _, _, height, left, baseline] = (turn * transform).as_coeffs();
                let (right, size) = (left + width * advance, (height * EM).abs().max(1.0));
                self.add_glyph(&text, Piece { left, right, baseline, size, is_bold, angle, ..Piece::default() });
            }
        }
    }

    fn draw_path(&mut self, path: &BezPath, props: DrawProps<'a>, mode: &DrawMode) {
        let curves = path.iter().filter(|element| matches!(element, PathEl::CurveTo(..) | PathEl::QuadTo(..))).count();
        self.curves += curves;
        let is_white = matches!(&props.paint, Paint::Color(color) if color.to_rgba().to_rgba8()[..3] == [255; 3]);
        let path = props.transform * path;
        match mode {
            DrawMode::Fill(_) if curves == 0 && !is_white => {
                for shape in path.elements().chunk_by(|_, next| !matches!(next, PathEl::MoveTo(_))) {
                    let Rect { x0, y0, x1, y1 } = shape.bounding_box();
                    self.add_rule(Point::new(x0, y0), Point::new(x1, y1));
                }
            }
            DrawMode::Stroke(_) | DrawMode::FillAndStroke(..) => {
                for segment in path.segments() {
                    if let PathSeg::Line(line) = segment {
                        self.add_rule(line.p0, line.p1);
                    }
                }
            }
            _ => {}
        }
    }

    fn draw_image(&mut self, image: Image<'a, '_>, props: ImageDrawProps<'a>) {
        let pixels = Affine::scale_non_uniform(image.width().into(), image.height().into());
        let area = (props.transform * pixels).transform_rect_bbox(Rect::new(0.0, 0.0, 1.0, 1.0));
        self.image_area += area.intersect(self.bounds).area();
    }

    fn push_clip_path(&mut self, _: &ClipPath) {}
    fn push_clip_rect(&mut self, _: &Rect) {}
    fn pop_clip(&mut self) {}
    fn push_transparency_group(&mut self, _: f32, _: Option<SoftMask<'a>>, _: BlendMode, _: bool, _: bool) {}
    fn pop_transparency_group(&mut self) {}
}
