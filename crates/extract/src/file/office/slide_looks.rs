//! What a slide does not show: shapes that are switched off, beside the slide or under another, and text in the colour
//! of its ground.

use std::ops::Range;

use hayro::kurbo::Rect;

use super::theme::Theme;
use super::xml::{self, Edits, Path, Step};
use crate::ExtractError;
use crate::look::{Colour, Look};

/// Each shape is compared with all others. A slide with more is a drawing, and only its flags are heeded.
const MOST_SHAPES: usize = 2000;

/// A slide, its layout or its master.
#[derive(Default)]
pub(super) struct Slide {
    pub is_hidden: bool,
    background: Option<Colour>,
    /// From the back to the front.
    shapes: Vec<Shape>,
    /// An animation may take a cover away, or bring a shape in from the side.
    is_animated: bool,
}

#[derive(Default)]
struct Shape {
    /// In the slide's frame. A placeholder has its place from the layout, and a group's members from the group.
    area: Option<Rect>,
    /// `None` if it has none.
    fill: Option<Colour>,
    is_opaque_box: bool,
    is_placeholder: bool,
    is_hidden: bool,
    runs: Vec<(Range<usize>, Look)>,
}

impl Slide {
    pub fn read(xml: &str, theme: &Theme) -> Result<Self, ExtractError> {
        let mut reader = Reader::default();
        xml::walk(xml, |step, path| {
            match step {
                Step::Open => reader.open(path, theme),
                Step::Text(text) => reader.has_text |= path.is(&["t"]) && !text.trim().is_empty(),
                Step::Close(end_tag) => reader.close(path, path.start_tag(0).start..end_tag.end),
            }
            Ok(())
        })?;
        Ok(reader.slide)
    }

    /// Removes the runs that cannot be seen. `behind` is the layout and then the master.
    pub fn unseen_runs(&self, behind: &[&Slide], bounds: Option<Rect>) -> Edits {
        let background = [self].iter().chain(behind).find_map(|slide| slide.background).unwrap_or(Colour::WHITE);
        let decorations = || behind.iter().flat_map(|slide| &slide.shapes);
        let is_still = !self.is_animated && self.shapes.len() <= MOST_SHAPES;
        let mut edits = Edits::default();
        for (index, shape) in self.shapes.iter().enumerate().filter(|(_, shape)| !shape.runs.is_empty()) {
            let (under, over) = (&self.shapes[..index], &self.shapes[index + 1..]);
            let is_beside = || shape.area.zip(bounds).is_some_and(|(area, bounds)| !area.overlaps(bounds));
            let is_covered = || over.iter().any(|other| other.is_opaque_box && other.surrounds(shape));
            let is_gone = shape.is_hidden || (is_still && (is_beside() || is_covered()));
            let backing = || decorations().chain(under).rfind(|other| other.fill.is_some() && other.may_touch(shape));
            let ground = shape.fill.unwrap_or_else(|| match is_still.then(backing) {
                Some(None) => background,
                Some(Some(other)) if other.is_opaque_box && other.surrounds(shape) => {
                    other.fill.unwrap_or(Colour::Unknown)
                }
                _ => Colour::Unknown,
            });
            for (run, look) in &shape.runs {
                if is_gone || look.within(Look::on(ground)).hides_text() {
                    edits.remove(run.clone());
                }
            }
        }
        edits
    }
}

impl Shape {
    fn surrounds(&self, other: &Self) -> bool {
        let is_around = |(outer, inner): (Rect, Rect)| inner.area() > 0.0 && outer.contains_rect(inner);
        !self.is_hidden && self.area.zip(other.area).is_some_and(is_around)
    }

    fn may_touch(&self, other: &Self) -> bool {
        let may_fill = self.is_placeholder && other.is_placeholder;
        may_fill || self.area.zip(other.area).is_none_or(|(own, other)| own.overlaps(other))
    }
}

#[derive(Default)]
struct Reader {
    slide: Slide,
    shape: Shape,
    /// Whether each open group is switched off.
    groups: Vec<bool>,
    has_plain_background: bool,
    is_rectangle: bool,
    is_turned: bool,
    is_see_through: bool,
    /// Whether the shape's own properties give its fill, which the theme's then does not.
    states_fill: bool,
    run: Look,
    has_text: bool,
}

impl Reader {
    fn open(&mut self, path: &Path<'_>, theme: &Theme) {
        let name = path.name();
        let length = |name| path.attribute(name).and_then(|value| value.parse().ok()).unwrap_or(0.0);
        match name {
            "sld" => self.slide.is_hidden = path.flag("show") == Some(false),
            "spTgt" => self.slide.is_animated = true,
            "grpSp" => self.groups.push(false),
            "sp" | "pic" | "graphicFrame" | "cxnSp" => {
                // A table's cells have fills of their own.
                let fill = matches!(name, "pic" | "graphicFrame").then_some(Colour::Unknown);
                let shape = Shape { fill, is_hidden: self.groups.contains(&true), ..Shape::default() };
                *self = Self {
                    shape,
                    slide: std::mem::take(&mut self.slide),
                    groups: std::mem::take(&mut self.groups),
                    ..Self::default()
                };
            }
            "cNvPr" if path.flag("hidden") == Some(true) => match self.groups.last_mut() {
                Some(group) if path.is(&["nvGrpSpPr", name]) => *group = true,
                _ => self.shape.is_hidden = true,
            },
            "ph" => self.shape.is_placeholder = true,
            "xfrm" => self.is_turned = length("rot") != 0.0,
            "off" if path.is(&["xfrm", name]) => {
                self.shape.area = Some(Rect::from_origin_size((length("x"), length("y")), (0.0, 0.0)))
            }
            "ext" if path.is(&["xfrm", name]) => {
                self.shape.area = self.shape.area.map(|area| area.with_size((length("cx"), length("cy"))))
            }
            "prstGeom" => self.is_rectangle = path.attribute("prst").is_some_and(|shape| shape == "rect"),
            "fillRef" if !self.states_fill && path.number("idx") != Some(0) => self.shape.fill = Some(Colour::Unknown),
            "bg" => self.slide.background = Some(Colour::Unknown),
            "bgRef" => self.has_plain_background = path.number("idx") == Some(1001),
            "r" | "fld" => (self.run, self.has_text) = (Look::default(), false),
            "rPr" => self.run.size = path.number("sz").map(|hundredths| hundredths as f64 / 100.0),
            // Letters with an outline can be read whatever fills them.
            "solidFill" if path.is(&["rPr", "ln", name]) => self.run.ground = Some(Colour::Unknown),
            "noFill" if path.is(&["rPr", name]) && self.run.ground.is_none() => self.run.ink = Some(Colour::Clear),
            "noFill" | "solidFill" | "gradFill" | "blipFill" | "pattFill" | "grpFill" if path.is(&["spPr", name]) => {
                self.states_fill = true;
                self.is_see_through = name != "solidFill";
                self.shape.fill = (name != "noFill").then_some(Colour::Unknown).or(self.shape.fill);
            }
            _ => self.read_colour(path, theme),
        }
    }

    /// Reads a colour, or a change to one such as a tint.
    fn read_colour(&mut self, path: &Path<'_>, theme: &Theme) {
        let levels = usize::from(!path.name().ends_with("Clr"));
        if !path.name_at(levels).ends_with("Clr") {
            return;
        }
        let colour = match (path.name(), path.number("val")) {
            ("alpha", Some(0)) => Colour::Clear,
            ("alpha" | "lumMod", Some(100_000)) => return,
            _ => theme.colour(path),
        };
        match (path.name_at(levels + 2), path.name_at(levels + 1)) {
            ("rPr", "solidFill") => self.run.ink = Some(colour),
            ("rPr", "highlight") => self.run.ground = Some(colour),
            ("spPr", "solidFill") => {
                self.is_see_through |= path.name() == "alpha";
                self.shape.fill = Some(colour).filter(|&colour| colour != Colour::Clear);
            }
            // The first of a theme's backgrounds is its plain one.
            ("bg", "bgRef") if self.has_plain_background => self.slide.background = Some(colour),
            ("bgPr", "solidFill") => self.slide.background = Some(colour),
            _ => {}
        }
    }

    fn close(&mut self, path: &Path<'_>, element: Range<usize>) {
        match path.name() {
            "grpSp" => drop(self.groups.pop()),
            "r" | "fld" if self.has_text => self.shape.runs.push((element, self.run)),
            name @ ("sp" | "pic" | "graphicFrame" | "cxnSp") => {
                let mut shape = std::mem::take(&mut self.shape);
                shape.area = shape.area.filter(|_| self.groups.is_empty() && !self.is_turned);
                // A picture may have clear parts.
                shape.is_opaque_box = name == "sp" && self.is_rectangle && shape.fill.is_some() && !self.is_see_through;
                self.slide.shapes.push(shape);
            }
            _ => {}
        }
    }
}
