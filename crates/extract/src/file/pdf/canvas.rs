//! A drawing surface that records words and ruled lines rather than pixels.

use std::collections::HashMap;

use hayro::hayro_interpret::font::{Glyph, GlyphRun};
use hayro::hayro_interpret::{
    BlendMode, ClipPath, Context, Device, DrawMode, DrawProps, Image, ImageDrawProps, InterpreterCache,
    InterpreterSettings, Paint, RenderContent, SoftMask, TransformExt, interpret_page,
};
use hayro::hayro_syntax::object::{self, Dict};
use hayro::hayro_syntax::page::Page;
use hayro::kurbo::{Affine, BezPath, PathEl, PathSeg, Point, Rect, Shape, Vec2};

use super::fields;
use super::glyphs::{self, EM, Font};
use super::words::{Piece, upright};
use crate::file::limits::PAGE_CHARACTERS;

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
    fonts: HashMap<u128, Font>,
    /// Form fields whose value is known, so that how it is drawn does not matter.
    ignored: Vec<Rect>,
    /// For each open stretch of marked content, the text that stands for its glyphs. The first glyph takes it all.
    replacements: Vec<Option<String>>,
}

impl Canvas {
    pub fn of<'a>(page: &Page<'a>, cache: &InterpreterCache<'a>) -> Self {
        let (width, height) = page.render_dimensions();
        let mut canvas = Self { bounds: Rect::new(0.0, 0.0, width.into(), height.into()), ..Self::default() };
        canvas.draw(page, cache, RenderContent::PAGE);
        let fields = fields::read(page);
        canvas.ignored = fields.iter().map(|field| field.area).collect();
        canvas.draw(page, cache, RenderContent::ANNOTATIONS);
        glyphs::remove_overprints(&mut canvas.words);
        let count = |angle: &i32| canvas.words.iter().filter(|word| word.angle == *angle).count();
        let main_angle = [270, 180, 90, 0].into_iter().max_by_key(count).unwrap_or(0);
        for field in fields {
            field.place(&mut canvas.words, main_angle);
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

    fn font(&mut self, glyph: &Glyph<'_>) -> Font {
        match glyph {
            Glyph::Outline(glyph) => {
                *self.fonts.entry(glyph.identifier().font_key()).or_insert_with(|| Font::of(glyph))
            }
            Glyph::Type3(_) => Font { is_bold: false, is_embedded: true },
        }
    }

    fn add_rule(&mut self, from: Point, to: Point) {
        let line = Rect::from_points(from, to);
        let Point { x, y } = line.center();
        if self.ignored.iter().any(|field| field.inflate(1.0, 1.0).contains_rect(line)) {
            return;
        }
        if line.height() <= RULE_THICKNESS && line.width() > RULE_THICKNESS {
            self.rules.push(Rect::new(line.x0, y, line.x1, y));
        } else if line.width() <= RULE_THICKNESS && line.height() > RULE_THICKNESS {
            self.rules.push(Rect::new(x, line.y0, x, line.y1));
        }
    }
}

impl<'a> Device<'a> for Canvas {
    fn draw_glyph_run(&mut self, run: &GlyphRun<'_, 'a>, props: DrawProps<'a>, mode: &DrawMode) {
        let Some(first) = run.glyphs().first().filter(|_| self.characters <= PAGE_CHARACTERS.most) else { return };
        let is_invisible = matches!(mode, DrawMode::Invisible);
        self.has_text_layer |= is_invisible;
        let font = self.font(first);
        let [a, b, ..] = (props.transform * first.transform()).as_coeffs();
        let angle = glyphs::angle_of(Vec2::new(a, b));
        let turn = upright(angle) * props.transform;
        let scale = glyphs::horizontal_scale(run.glyphs(), turn, font);
        let mut buffer = String::new();
        for glyph in run.glyphs() {
            let advance = glyphs::advance(glyph);
            let middle = props.transform * (glyph.transform() * Point::new(0.5 * advance, 0.25 * EM));
            if !self.bounds.contains(middle) || self.ignored.iter().any(|field| field.contains(middle)) {
                continue;
            }
            let replacement = self.replacements.iter_mut().flatten().next().map(std::mem::take);
            let Some(text) = replacement.as_deref().or_else(|| glyphs::meaning(glyph, &mut buffer)) else {
                self.unknown += 1;
                continue;
            };
            let [.., height, left, baseline] = (turn * glyph.transform()).as_coeffs();
            let (width, size) = (scale * advance, (height * EM).abs().max(1.0));
            if text.is_empty() || !text.chars().all(char::is_whitespace) {
                let (follows_space, order) = (std::mem::take(&mut self.after_space), self.words.len());
                let (right, is_bold) = (left + width, font.is_bold);
                let place =
                    Piece { text: String::new(), left, right, baseline, size, is_bold, follows_space, angle, order };
                glyphs::add(&mut self.words, text, place);
                self.characters += 1;
            } else if !std::mem::replace(&mut self.after_space, true) && is_invisible {
                // OCR programs squeeze a word and the space after it into the box of the word.
                self.words.last_mut().into_iter().for_each(|word| word.right += (0.8 * width).min(0.5 * size));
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

    fn begin_marked_content(&mut self, _: &[u8], properties: Option<&Dict<'_>>) {
        let text = properties.and_then(|properties| properties.get::<object::String<'_>>("ActualText"));
        // Browsers spell out ligatures this way. A replacement of several words has lost their positions.
        let is_word = |text: &String| text.contains(char::is_alphanumeric) && !text.contains(char::is_whitespace);
        self.replacements.push(text.map(|text| fields::text_string(text.as_bytes())).filter(is_word));
    }

    fn end_marked_content(&mut self) {
        self.replacements.pop();
    }

    fn push_clip_path(&mut self, _: &ClipPath) {}
    fn push_clip_rect(&mut self, _: &Rect) {}
    fn pop_clip(&mut self) {}
    fn push_transparency_group(&mut self, _: f32, _: Option<SoftMask<'a>>, _: BlendMode, _: bool, _: bool) {}
    fn pop_transparency_group(&mut self) {}
}
