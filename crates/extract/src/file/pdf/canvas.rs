//! A drawing surface that records words and ruled lines rather than pixels.

use std::collections::{BTreeSet, HashMap};

use hayro::hayro_interpret::font::{Glyph, GlyphRun, PositionedGlyph};
use hayro::hayro_interpret::{
    BlendMode, ClipPath, Context, Device, DrawMode, DrawProps, Image, ImageDrawProps, InterpreterCache,
    InterpreterSettings, Paint, RenderContent, SoftMask, TransformExt, interpret_page,
};
use hayro::hayro_syntax::object::{self, Dict};
use hayro::hayro_syntax::page::Page;
use hayro::kurbo::{Affine, BezPath, PathEl, PathSeg, Point, Rect, Shape, Vec2};

use super::fields::{self, Field};
use super::glyphs::{self, EM, Font};
use super::markup::{self, Overlay};
use super::picture::Painter;
use super::scene::{Area, Ink, Mixing, Scene};
use super::shapes;
use super::sight::{Letter, Sight, View};
use super::unread::Cause;
use super::words::{Piece, WORD_GAP, upright};
use crate::file::limits::PAGE_CHARACTERS;
use crate::look::SPECK;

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
    characters: usize,
    /// Glyphs whose font does not say which characters they are.
    unknown: usize,
    curves: usize,
    scene: Scene,
    overlays: Vec<Overlay>,
    letters: Vec<Letter>,
    /// How each letter is seen, once the page has been drawn to find that out. Hidden ones make no words.
    sights: Vec<Sight>,
    /// Why the page has text that is not among its words.
    pub losses: BTreeSet<Cause>,
    /// Whether the page has invisible text, as one that has been through OCR does.
    has_text_layer: bool,
    after_space: bool,
    fonts: HashMap<u128, Option<Font>>,
    bullets: HashMap<u128, bool>,
    /// Form fields whose value is known, so that how it is drawn does not matter.
    ignored: Vec<Rect>,
    /// For each open stretch of marked content, the text that stands for its glyphs. The first glyph takes it all.
    replacements: Vec<Option<String>>,
}

impl Canvas {
    /// What a reader sees of the page.
    pub fn of<'a>(page: &'a Page<'a>, cache: &InterpreterCache<'a>, painter: &mut Painter<'a>) -> Self {
        let mut fields = fields::read(page);
        let mut canvas = Self::drawn(page, cache, &fields, Vec::new());
        let view = View { scene: &canvas.scene, overlays: &canvas.overlays, letters: &canvas.letters };
        let mut losses = BTreeSet::new();
        let sights = view.sights(|| {
            let picture = painter.glance(page);
            losses.extend(picture.is_none().then_some(Cause::Unchecked));
            picture
        });
        // What hides a letter is often drawn after it, so the words of such a page take a second pass.
        if sights.iter().any(|sight| sight.is_hidden()) && canvas.letters.len() <= PAGE_CHARACTERS.most {
            losses.extend(view.losses(&sights));
            canvas = Self::drawn(page, cache, &fields, sights);
        }
        let count = fields.len();
        fields.retain(|field| !canvas.overlays.iter().any(|overlay| field.is_under(overlay)));
        losses.extend((fields.len() < count).then_some(Cause::Covered));
        canvas.losses = losses;

        glyphs::remove_overprints(&mut canvas.words);
        let count = |angle: &i32| canvas.words.iter().filter(|word| word.angle == *angle).count();
        let main_angle = [270, 180, 90, 0].into_iter().max_by_key(count).unwrap_or(0);
        for field in fields {
            field.place(&mut canvas.words, main_angle);
        }
        canvas
    }

    fn drawn<'a>(page: &Page<'a>, cache: &InterpreterCache<'a>, fields: &[Field], sights: Vec<Sight>) -> Self {
        let (width, height) = page.render_dimensions();
        let bounds = Rect::new(0.0, 0.0, width.into(), height.into());
        let mut canvas = Self { bounds, scene: Scene::new(bounds), sights, ..Self::default() };
        canvas.draw(page, cache, RenderContent::PAGE);
        canvas.overlays = markup::overlays(page);
        for overlay in canvas.overlays.iter().filter(|overlay| !overlay.has_appearance) {
            canvas.scene.add_shape(overlay.area.clone(), overlay.ink);
        }
        canvas.ignored = fields.iter().map(|field| field.area).collect();
        canvas.draw(page, cache, RenderContent::ANNOTATIONS);
        canvas
    }

    /// How many glyphs the page draws, seen or not.
    pub fn glyph_count(&self) -> usize {
        self.letters.len()
    }

    /// Whether the page shows text that is not in [`Self::words`].
    pub fn needs_ocr(&self) -> bool {
        let share = self.scene.picture_area / self.bounds.area();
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
        let count = words.len();
        words.retain(|word| !self.overlays.iter().any(|overlay| overlay.hides(on_page(word).center())));
        self.losses.extend((words.len() < count).then_some(Cause::Covered));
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

    fn font(&mut self, first: &Glyph<'_>, run: &[PositionedGlyph<'_>]) -> Font {
        let Glyph::Outline(first) = first else { return Font { is_bold: false, is_embedded: true } };
        let font = self.fonts.entry(first.identifier().font_key()).or_default();
        *font = font.or_else(|| Font::of(first, run));
        font.unwrap_or_default()
    }

    /// For a glyph whose font does not say what it is.
    fn is_bullet(&mut self, glyph: &Glyph<'_>) -> bool {
        let Glyph::Outline(outline) = glyph else { return false };
        *self.bullets.entry(outline.identifier().glyph_key()).or_insert_with(|| shapes::is_bullet(&outline.outline()))
    }

    /// Notes a letter, and returns how it is seen if that is known yet.
    fn add_letter(&mut self, frame: Affine, text: Option<&str>, ink: Option<Ink>, is_sized: bool) -> Sight {
        let character = text.and_then(|text| text.chars().next());
        let start = frame * Point::ZERO;
        let size = (frame * Point::new(0.0, 1.0)).distance(start);
        let gap = self.letters.last().map(|last| (last.frame * Point::new(1.0, 0.0)).distance(start));
        let starts_word = gap.is_none_or(|gap| gap > WORD_GAP * size);
        let sight = self.sights.get(self.letters.len()).copied().unwrap_or(Sight::Shown);
        if let (Some('█'), Some(ink)) = (character, ink) {
            self.scene.add_shape(Area::of(frame * Rect::new(0.0, -0.2, 1.0, 0.8).to_path(0.1)), ink);
        }
        let clip = self.scene.clip;
        let is_speck = is_sized && size <= SPECK;
        self.letters.push(Letter { frame, character, starts_word, ink, is_speck, clip, order: self.scene.painted() });
        sight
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
        let Some(first) = run.glyphs().first().filter(|_| self.letters.len() <= PAGE_CHARACTERS.most) else { return };
        let is_invisible = matches!(mode, DrawMode::Invisible);
        let ink = Some(self.scene.ink(&props)).filter(|ink| !is_invisible && ink.opacity > 0.0);
        let font = self.font(first, run.glyphs());
        let [a, b, ..] = (props.transform * first.transform()).as_coeffs();
        let angle = glyphs::angle_of(Vec2::new(a, b));
        let turn = upright(angle) * props.transform;
        let scale = glyphs::horizontal_scale(run.glyphs(), turn, font);
        let mut buffer = String::new();
        for glyph in run.glyphs() {
            let advance = glyphs::advance(glyph);
            let frame = props.transform * glyph.transform() * Affine::scale_non_uniform(advance, EM);
            let middle = frame * Point::new(0.5, 0.25);
            if self.ignored.iter().any(|field| field.contains(middle)) {
                continue;
            }
            let replacement = self.replacements.iter_mut().flatten().next().map(std::mem::take);
            let text = replacement.as_deref().or_else(|| glyphs::meaning(glyph, &mut buffer));
            let is_space = text.is_some_and(|text| !text.is_empty() && text.chars().all(char::is_whitespace));
            // The size of a Type 3 font says nothing of the size of its letters.
            let is_sized = matches!(&**glyph, Glyph::Outline(_));
            let is_hidden = !is_space && self.add_letter(frame, text, ink, is_sized).is_hidden();
            if is_hidden || !self.bounds.contains(middle) {
                self.after_space = true;
                continue;
            }
            self.has_text_layer |= is_invisible;
            self.unknown += usize::from(text.is_none());
            let Some(text) = text.or_else(|| self.is_bullet(glyph).then_some("•")) else { continue };
            let [.., height, left, baseline] = (turn * glyph.transform()).as_coeffs();
            let (width, size) = (scale * advance, (height * EM).abs().max(1.0));
            if !is_space {
                let (follows_space, order) = (std::mem::take(&mut self.after_space), self.words.len());
                let (right, is_bold) = (left + width, font.is_bold);
                let place = Piece { left, right, baseline, size, follows_space, angle, order, ..Piece::default() };
                glyphs::add(&mut self.words, text, Piece { is_bold, opens_bold: is_bold, ..place });
                self.characters += 1;
            } else if !std::mem::replace(&mut self.after_space, true) && is_invisible {
                // OCR programs squeeze a word and the space after it into the box of the word.
                self.words.last_mut().into_iter().for_each(|word| word.right += (0.8 * width).min(0.5 * size));
            }
        }
    }

    fn draw_path(&mut self, path: &BezPath, props: DrawProps<'a>, mode: &DrawMode) {
        self.scene.add_path(path, &props, mode);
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
        self.scene.add_picture(&image, props.transform);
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

    fn push_clip_path(&mut self, clip: &ClipPath) {
        self.scene.push_clip(Area::new(clip.path.clone(), clip.fill));
    }

    fn pop_clip(&mut self) {
        self.scene.pop_clip();
    }

    fn push_transparency_group(
        &mut self,
        opacity: f32,
        mask: Option<SoftMask<'a>>,
        blend: BlendMode,
        _: bool,
        _: bool,
    ) {
        self.scene.groups.push((opacity, Mixing::of(blend, mask.is_some())));
    }

    fn pop_transparency_group(&mut self) {
        self.scene.groups.pop();
    }
}
