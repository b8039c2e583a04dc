//! What a page paints besides text, in order, so that one can ask what lies over and under a point.

use hayro::hayro_interpret::{BlendMode, DrawMode, DrawProps, FillRule, Image, Paint};
use hayro::kurbo::{self, BezPath, PathEl, Point, Rect, Shape, Stroke, StrokeOpts, Vec2};

use crate::look::{Colour, Rgb};

/// The page is cut into this many strips, each with a list of the patches that touch it.
const BANDS: usize = 64;
/// What is thinner, in points, is a line: it may cross a letter, but does not hide it.
const LINE_WIDTH: f64 = 1.5;
/// Nothing can be read through paint that is this opaque.
const OPAQUE: f32 = 0.95;

/// A filled outline, in the page's frame.
#[derive(Clone)]
pub(super) struct Area {
    path: BezPath,
    rule: FillRule,
    pub bounds: Rect,
    /// Whether it fills its bounds, as nearly all do. Those need no counting of edges.
    is_box: bool,
}

impl Area {
    pub fn new(path: BezPath, rule: FillRule) -> Self {
        let mut closed = BezPath::new();
        // Filling closes each figure, whether or not the file does.
        for figure in path.elements().chunk_by(|_, next| !matches!(next, PathEl::MoveTo(_))) {
            if matches!(figure[0], PathEl::MoveTo(_)) {
                closed.extend(figure.iter().copied().chain([PathEl::ClosePath]));
            }
        }
        let bounds = closed.control_box();
        let corners = || closed.elements().iter().filter_map(PathEl::end_point);
        let is_corner =
            |point: Point| [bounds.x0, bounds.x1].contains(&point.x) && [bounds.y0, bounds.y1].contains(&point.y);
        let is_box = corners().count() <= 5 && corners().all(is_corner) && closed.area().abs() > 0.99 * bounds.area();
        Self { path: closed, rule, bounds, is_box }
    }

    pub fn of(shape: impl Shape) -> Self {
        Self::new(shape.to_path(0.1), FillRule::NonZero)
    }

    /// What a pen of this width leaves along `path`.
    pub fn stroked(path: &BezPath, width: f64) -> Self {
        Self::new(kurbo::stroke(path, &Stroke::new(width), &StrokeOpts::default(), 0.25), FillRule::NonZero)
    }

    pub fn contains(&self, point: Point) -> bool {
        self.bounds.contains(point)
            && match self.rule {
                _ if self.is_box => true,
                FillRule::NonZero => self.path.winding(point) != 0,
                FillRule::EvenOdd => self.path.winding(point) % 2 != 0,
            }
    }

    fn is_broad_at(&self, point: Point) -> bool {
        let steps = [Vec2::new(LINE_WIDTH, 0.0), Vec2::new(0.0, LINE_WIDTH)];
        steps.into_iter().all(|step| self.contains(point + step) || self.contains(point - step))
    }

    fn is_curved(&self) -> bool {
        self.path.iter().any(|element| matches!(element, PathEl::CurveTo(..) | PathEl::QuadTo(..)))
    }
}

/// A colour, and how it mixes with what is under it.
#[derive(Clone, Copy)]
pub(super) struct Ink {
    pub colour: Colour,
    pub opacity: f32,
    pub mixing: Mixing,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Mixing {
    Covers,
    /// As a marker pen does.
    Darkens,
    /// Through a mask, or in a way that only drawing the page will show.
    Unknown,
}

impl Mixing {
    pub fn of(blend: BlendMode, is_masked: bool) -> Self {
        match blend {
            BlendMode::Normal if !is_masked => Self::Covers,
            BlendMode::Multiply | BlendMode::Darken if !is_masked => Self::Darkens,
            _ => Self::Unknown,
        }
    }
}

impl Ink {
    pub const UNKNOWN: Self = Self { colour: Colour::Unknown, opacity: 1.0, mixing: Mixing::Unknown };

    /// Whether nothing under it can be read.
    pub fn is_opaque(self) -> bool {
        let is_dark = matches!(self.colour, Colour::Plain(colour) if colour.is_dark());
        self.opacity >= OPAQUE && (self.mixing == Mixing::Covers || (self.mixing == Mixing::Darkens && is_dark))
    }

    pub fn over(self, ground: Colour) -> Colour {
        if self.is_opaque() {
            return self.colour;
        }
        let (Colour::Plain(Rgb(ink)), Colour::Plain(Rgb(ground))) = (self.colour, ground) else {
            return Colour::Unknown;
        };
        let mix = |channel: usize| {
            let under = f32::from(ground[channel]);
            let light = if self.mixing == Mixing::Darkens { under / 255.0 } else { 1.0 };
            (under + self.opacity * (f32::from(ink[channel]) * light - under)).round() as u8
        };
        if self.mixing == Mixing::Unknown { Colour::Unknown } else { Colour::Plain(Rgb([0, 1, 2].map(mix))) }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Shape,
    /// A shape with curves, which may be a letter.
    Figure,
    Picture,
}

/// The number of a clipping area. `None` is the whole page.
pub(super) type Clip = Option<usize>;

struct Patch {
    area: Area,
    clip: Clip,
    ink: Ink,
    kind: Kind,
}

/// A patch of paint, as it is at one point.
pub(super) struct Coat {
    /// How many patches were painted before it.
    pub order: usize,
    pub kind: Kind,
    pub width: f64,
    /// `None` where the point is within the patch's bounds, but not on its paint.
    pub ink: Option<Ink>,
}

#[derive(Default)]
pub(super) struct Scene {
    pub bounds: Rect,
    /// The area of the page's pictures together.
    pub picture_area: f64,
    patches: Vec<Patch>,
    bands: Vec<Vec<usize>>,
    /// Each with the one that it lies within.
    clips: Vec<(Area, Clip)>,
    pub clip: Clip,
    /// The opacity and the mixing of each open transparency group.
    pub groups: Vec<(f32, Mixing)>,
}

impl Scene {
    pub fn new(bounds: Rect) -> Self {
        Self { bounds, bands: vec![Vec::new(); BANDS], ..Self::default() }
    }

    /// The order of the next patch.
    pub fn painted(&self) -> usize {
        self.patches.len()
    }

    pub fn push_clip(&mut self, area: Area) {
        self.clips.push((area, self.clip));
        self.clip = Some(self.clips.len() - 1);
    }

    pub fn pop_clip(&mut self) {
        self.clip = self.clip.and_then(|clip| self.clips[clip].1);
    }

    fn clip_areas(&self, clip: Clip) -> impl Iterator<Item = &Area> {
        std::iter::successors(clip, |&inner| self.clips[inner].1).map(|clip| &self.clips[clip].0)
    }

    pub fn shows(&self, clip: Clip, point: Point) -> bool {
        self.bounds.contains(point) && self.clip_areas(clip).all(|area| area.contains(point))
    }

    pub fn ink(&self, props: &DrawProps<'_>) -> Ink {
        let Paint::Color(colour) = &props.paint else { return self.grouped(Ink::UNKNOWN) };
        let [red, green, blue, alpha] = colour.to_rgba().to_rgba8();
        self.grouped(Ink {
            colour: Colour::Plain(Rgb([red, green, blue])),
            opacity: f32::from(alpha) / 255.0,
            mixing: Mixing::of(props.blend_mode, props.soft_mask.is_some()),
        })
    }

    fn grouped(&self, mut ink: Ink) -> Ink {
        for &(opacity, mixing) in &self.groups {
            ink.opacity *= opacity;
            ink.mixing = ink.mixing.max(mixing);
        }
        ink
    }

    pub fn add_path(&mut self, path: &BezPath, props: &DrawProps<'_>, mode: &DrawMode) {
        let ink = self.ink(props);
        if let DrawMode::Fill(rule) | DrawMode::FillAndStroke(rule, _) = mode {
            self.add_shape(Area::new(props.transform * path, *rule), ink);
        }
        if let DrawMode::Stroke(pen) | DrawMode::FillAndStroke(_, pen) = mode {
            let width = f64::from(pen.line_width) * props.transform.determinant().abs().sqrt();
            if width > 2.0 * LINE_WIDTH && pen.dash_array.is_empty() {
                let stroke = Stroke::new(width).with_caps(pen.line_cap).with_join(pen.line_join);
                let outline = kurbo::stroke(props.transform * path, &stroke, &StrokeOpts::default(), 0.25);
                self.add(Area::new(outline, FillRule::NonZero), ink, Kind::Shape);
            }
        }
    }

    pub fn add_shape(&mut self, area: Area, ink: Ink) {
        // Letters are also drawn by painting through their outlines.
        let is_curved = area.is_curved() || self.clip_areas(self.clip).take(1).any(Area::is_curved);
        self.add(area, ink, if is_curved { Kind::Figure } else { Kind::Shape });
    }

    pub fn add_picture(&mut self, image: &Image<'_, '_>, transform: kurbo::Affine) {
        let pixels = Rect::new(0.0, 0.0, image.width().into(), image.height().into());
        let area = Area::of(transform * pixels.to_path(0.1));
        self.picture_area += area.bounds.intersect(self.bounds).area();
        let has_holes = match image {
            Image::Stencil(_) => true,
            Image::Raster(raster) => {
                ["SMask", "Mask", "SMaskInData"].into_iter().any(|key| raster.stream().dict().contains_key(key))
            }
        };
        let ink = Ink { mixing: Mixing::of(BlendMode::Normal, has_holes), ..Ink::UNKNOWN };
        self.add(area, self.grouped(ink), Kind::Picture);
    }

    fn add(&mut self, area: Area, ink: Ink, kind: Kind) {
        if ink.opacity > 0.0 && area.bounds.overlaps(self.bounds) {
            for band in self.band(area.bounds.y0)..=self.band(area.bounds.y1) {
                self.bands[band].push(self.patches.len());
            }
            self.patches.push(Patch { area, clip: self.clip, ink, kind });
        }
    }

    fn band(&self, y: f64) -> usize {
        ((y / self.bounds.height() * BANDS as f64) as usize).min(BANDS - 1)
    }

    /// What was painted at `point`, from the bottom up.
    pub fn coats(&self, point: Point) -> Vec<Coat> {
        let mut coats = Vec::new();
        for &order in &self.bands[self.band(point.y)] {
            let patch = &self.patches[order];
            let areas = || self.clip_areas(patch.clip).chain([&patch.area]);
            if !patch.area.bounds.contains(point) || !areas().all(|area| area.bounds.contains(point)) {
                continue;
            }
            let is_on_paint = areas().all(|area| area.contains(point));
            let ink = || if areas().all(|area| area.is_broad_at(point)) { patch.ink } else { Ink::UNKNOWN };
            coats.push(Coat { order, kind: patch.kind, width: patch.area.bounds.width(), ink: is_on_paint.then(ink) });
        }
        coats
    }
}
