//! Whether a reader can see text, from how it is formatted. Each format's reader says how its text looks, and the
//! judgement is made here alone.

use crate::symbols::Face;

/// Colours that differ by less than this in every channel cannot be told apart in type.
const LEAST_DIFFERENCE: u8 = 20;
/// The black of a printer's ink is lighter than that of a screen, and neither can be read on the other.
const DARK: u8 = 56;
/// Type of this size, in points, is a speck.
pub(crate) const SPECK: f64 = 1.05;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Rgb(pub [u8; 3]);

impl Rgb {
    pub const WHITE: Self = Self([255; 3]);
    pub const BLACK: Self = Self([0; 3]);

    /// From `RRGGBB` or `RGB`, with or without `#`.
    pub fn from_hex(text: &str) -> Option<Self> {
        let digits = text.trim().trim_start_matches('#');
        let [_, red, green, blue] = u32::from_str_radix(digits, 16).ok()?.to_be_bytes();
        match digits.len() {
            3 => Some(Self([green, blue >> 4, blue & 15].map(|digit| digit * 17))),
            6 => Some(Self([red, green, blue])),
            _ => None,
        }
    }

    pub fn is_dark(self) -> bool {
        self.0.iter().all(|&channel| channel <= DARK)
    }

    pub fn is_like(self, other: Self) -> bool {
        let is_near = (0..3).all(|channel| self.0[channel].abs_diff(other.0[channel]) < LEAST_DIFFERENCE);
        is_near || (self.is_dark() && other.is_dark())
    }
}

/// The colour of text, or of what lies behind it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Colour {
    Plain(Rgb),
    /// A picture, a pattern, a colour that adapts to its ground, or one that the file does not spell out.
    /// It hides nothing.
    Unknown,
    /// What is behind shows through.
    Clear,
}

impl Colour {
    pub const WHITE: Self = Self::Plain(Rgb::WHITE);
    pub const BLACK: Self = Self::Plain(Rgb::BLACK);

    pub fn from_hex(text: &str) -> Self {
        Rgb::from_hex(text).map_or(Self::Unknown, Self::Plain)
    }

    /// From the name of a colour that text is commonly hidden in, or from hexadecimal digits after `#`.
    pub fn from_name(name: &str) -> Self {
        match name {
            "white" => Self::WHITE,
            "black" => Self::BLACK,
            "none" | "transparent" => Self::Clear,
            _ => name.strip_prefix('#').map_or(Self::Unknown, Self::from_hex),
        }
    }
}

/// What a style or an element says of its text. `None` leaves the matter to what is around it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Look {
    pub is_hidden: Option<bool>,
    /// In points.
    pub size: Option<f64>,
    pub ink: Option<Colour>,
    pub ground: Option<Colour>,
    /// A marker pen's colour. Text with no colour of its own turns white on dark shading, but stays black under this.
    pub highlight: Option<Colour>,
    /// Whether it is set above the line, as a note's mark is.
    pub is_raised: Option<bool>,
    pub face: Option<Face>,
}

impl Look {
    pub fn on(ground: Colour) -> Self {
        Self { ground: Some(ground), ..Self::default() }
    }

    pub fn raised(is_raised: bool) -> Self {
        Self { is_raised: Some(is_raised), ..Self::default() }
    }

    /// This look, with its gaps filled from that of an enclosing element.
    pub fn within(self, outer: Self) -> Self {
        let painted = |colour: Option<Colour>| colour.filter(|&colour| colour != Colour::Clear);
        Self { ground: painted(self.ground), highlight: painted(self.highlight), ..self }.based_on(outer)
    }

    /// This look, with its gaps filled from that of a style. A clear ground undoes the style's.
    pub fn based_on(self, outer: Self) -> Self {
        Self {
            is_hidden: self.is_hidden.or(outer.is_hidden),
            size: self.size.or(outer.size),
            ink: self.ink.or(outer.ink),
            ground: self.ground.or(outer.ground),
            highlight: self.highlight.or(outer.highlight),
            is_raised: self.is_raised.or(outer.is_raised),
            face: self.face.or(outer.face),
        }
    }

    pub fn hides_text(self) -> bool {
        let colours = match (self.highlight, self.ink) {
            (Some(highlight), None | Some(Colour::Unknown)) => (Some(Colour::BLACK), Some(highlight)),
            (highlight, ink) => (ink, highlight.or(self.ground)),
        };
        let blends_in =
            matches!(colours, (Some(Colour::Plain(ink)), Some(Colour::Plain(ground))) if ink.is_like(ground));
        blends_in
            || self.ink == Some(Colour::Clear)
            || self.is_hidden == Some(true)
            || self.size.is_some_and(|size| size <= SPECK)
    }
}
