//! Annotations that can hide text. Many come with no drawing of their own, and leave that to the viewer.

use hayro::hayro_interpret::{RectExt, TransformExt};
use hayro::hayro_syntax::object::{self, Array, Dict, Name};
use hayro::hayro_syntax::page::Page;
use hayro::kurbo::{Affine, BezPath, Ellipse, PathEl, Point, Rect};

use super::scene::{Area, Ink, Mixing};
use crate::look::{Colour, Rgb};

/// Annotation flags: hidden, and not shown on screen.
const UNSEEN: u32 = 1 << 1 | 1 << 5;

/// What an annotation lays over the page.
pub(super) struct Overlay {
    pub area: Area,
    pub ink: Ink,
    /// Whether it marks text for a redaction that was never applied.
    pub is_redaction: bool,
    /// Whether the file says how to draw it.
    pub has_appearance: bool,
}

impl Overlay {
    pub fn hides(&self, point: Point) -> bool {
        self.ink.is_opaque() && self.area.contains(point)
    }
}

pub(super) fn is_shown(annotation: &Dict<'_>) -> bool {
    annotation.get::<u32>("F").unwrap_or(0) & UNSEEN == 0
}

pub(super) fn overlays(page: &Page<'_>) -> Vec<Overlay> {
    let to_page = page.initial_transform(true).to_kurbo();
    let annotations = page.raw().get::<Array<'_>>("Annots");
    let mut overlays = Vec::new();
    for annotation in annotations.iter().flat_map(|all| all.filter_iter::<Dict<'_>>()) {
        let Some(kind) = annotation.get::<Name<'_>>("Subtype") else { continue };
        let is_redaction = kind.as_str() == "Redact";
        let Some(ink) = ink(&annotation, kind.as_str()).filter(|_| is_redaction || is_shown(&annotation)) else {
            continue;
        };
        let has_appearance = annotation.get::<Dict<'_>>("AP").is_some_and(|appearances| appearances.contains_key("N"));
        for area in areas(&annotation, kind.as_str(), to_page) {
            overlays.push(Overlay { area, ink, is_redaction, has_appearance });
        }
    }
    overlays
}

fn ink(annotation: &Dict<'_>, kind: &str) -> Option<Ink> {
    let (colour, mixing) = match kind {
        "Redact" => return Some(Ink { colour: Colour::BLACK, opacity: 1.0, mixing: Mixing::Covers }),
        "Square" | "Circle" | "Polygon" => (colour(annotation, "IC")?, Mixing::Covers),
        "FreeText" | "Ink" | "Line" | "PolyLine" => (colour(annotation, "C")?, Mixing::Covers),
        "Highlight" => (colour(annotation, "C")?, Mixing::Darkens),
        // A black field is a makeshift redaction. One of any other colour is there to show its value.
        "Widget" => (colour(&annotation.get("MK")?, "BG").filter(|ground| ground.is_dark())?, Mixing::Covers),
        _ => return None,
    };
    Some(Ink { colour: Colour::Plain(colour), opacity: annotation.get::<f32>("CA").unwrap_or(1.0), mixing })
}

fn colour(dictionary: &Dict<'_>, key: &str) -> Option<Rgb> {
    let channels = match dictionary.get::<Vec<f32>>(key)?[..] {
        [grey] => [grey; 3],
        [red, green, blue] => [red, green, blue],
        [cyan, magenta, yellow, black] => [cyan, magenta, yellow].map(|ink| (1.0 - ink) * (1.0 - black)),
        _ => return None,
    };
    Some(Rgb(channels.map(|channel| (channel * 255.0) as u8)))
}

pub(super) fn areas(annotation: &Dict<'_>, kind: &str, to_page: Affine) -> Vec<Area> {
    let numbers = |key: &str| annotation.get::<Vec<f64>>(key).unwrap_or_default();
    let line = |numbers: &[f64]| to_page * polyline(numbers);
    let width = annotation.get::<Dict<'_>>("BS").and_then(|border| border.get::<f64>("W")).unwrap_or(1.0);
    let stroke = |numbers: &[f64]| Area::stroked(&line(numbers), width);
    let frame: Option<Rect> =
        annotation.get::<object::Rect>("Rect").map(|frame| to_page.transform_rect_bbox(frame.to_kurbo()));
    match kind {
        // Programs disagree on the order of the corners.
        "Redact" | "Highlight" | "Link" if numbers("QuadPoints").len() >= 8 => {
            numbers("QuadPoints").chunks_exact(8).map(|corners| Area::of(line(corners).control_box())).collect()
        }
        "Ink" => annotation.get::<Vec<Vec<f64>>>("InkList").iter().flatten().map(|points| stroke(points)).collect(),
        "Line" => vec![stroke(&numbers("L"))],
        "PolyLine" => vec![stroke(&numbers("Vertices"))],
        "Polygon" => vec![Area::of(line(&numbers("Vertices")))],
        "Circle" => frame.map(Ellipse::from_rect).map(Area::of).into_iter().collect(),
        _ => frame.map(Area::of).into_iter().collect(),
    }
}

fn polyline(numbers: &[f64]) -> BezPath {
    let points = numbers.chunks_exact(2).map(|pair| Point::new(pair[0], pair[1]));
    points.enumerate().map(|(at, point)| if at == 0 { PathEl::MoveTo(point) } else { PathEl::LineTo(point) }).collect()
}
