//! The values of a form's fields. They are taken from the fields themselves, as many programs that fill in a form
//! leave the drawing of them to the viewer.

use std::iter::successors;

use hayro::hayro_interpret::{RectExt, TransformExt};
use hayro::hayro_syntax::object::{self, Array, Dict, Name, Object};
use hayro::hayro_syntax::page::Page;
use hayro::kurbo::{Point, Rect};

use super::markup;
use super::words::{Piece, starts_with_box, upright};
use crate::file::writer::one_line;

/// Field flags: a password, and a button such as Print.
const NOT_A_VALUE: u32 = 1 << 13 | 1 << 16;
/// Bounds the search of a field's ancestors, which may form a loop.
const MOST_ANCESTORS: usize = 32;
/// The size that values are taken to have, in points.
const SIZE: f64 = 10.0;

pub(super) struct Field {
    pub area: Rect,
    value: String,
}

impl Field {
    /// Whether it has a value, and an annotation hides where that starts or the middle of the field.
    pub fn is_under(&self, overlay: &markup::Overlay) -> bool {
        let middle = self.area.center();
        let start = Point::new(middle.x.min(self.area.x0 + SIZE), middle.y.min(self.area.y0 + SIZE));
        !self.value.is_empty() && (overlay.hides(start) || overlay.hides(middle))
    }

    /// Puts the value among the page's words, on the line of its label. `angle` is the direction of those words.
    pub fn place(self, words: &mut Vec<Piece>, angle: i32) {
        if self.value.is_empty() {
            return;
        }
        let area = upright(angle).transform_rect_bbox(self.area);
        // The page may print an empty box of its own under the field's.
        let is_symbol = |word: &Piece| word.text.chars().count() == 1 && !word.text.contains(char::is_alphanumeric);
        if starts_with_box(&self.value) {
            words.retain(|word| !(area.contains(word.body().center()) && is_symbol(word)));
        }
        let Rect { x0: left, y0: top, x1: right, y1: bottom } = area;
        let first_line = top..bottom.min(top + 2.4 * SIZE);
        let is_beside = |word: &&Piece| word.angle == angle && first_line.contains(&word.body().center().y);
        let distance = |word: &Piece| (left - word.right).max(word.left - right);
        let label = words.iter().filter(is_beside).min_by(|a, b| distance(a).total_cmp(&distance(b)));
        let baseline = label.map_or(first_line.start.midpoint(first_line.end) + 0.3 * SIZE, |word| word.baseline);
        let size = label.map_or(SIZE, |word| word.size.min(SIZE));
        let right = right.min(left + 0.5 * size * self.value.len() as f64);
        let order = label.map_or(words.len(), |word| word.order);
        words.push(Piece {
            text: self.value,
            left,
            right,
            baseline,
            size,
            follows_space: true,
            angle,
            order,
            ..Piece::default()
        });
    }
}

/// The fields on a page whose value is known.
pub(super) fn read(page: &Page<'_>) -> Vec<Field> {
    let to_page = page.initial_transform(true).to_kurbo();
    let annotations = page.raw().get::<Array<'_>>("Annots");
    let widgets = annotations.iter().flat_map(|all| all.filter_iter::<Dict<'_>>());
    let fields = widgets.filter(markup::is_shown).filter_map(|widget| {
        let area = to_page.transform_rect_bbox(widget.get::<object::Rect>("Rect")?.to_kurbo());
        Some(Field { area, value: one_line(&value(&widget).or_else(|| typed_note(&widget))?) })
    });
    fields.collect()
}

/// Text that was typed onto the page, and left to the viewer to draw. One with a colour of its own may be a cover.
fn typed_note(annotation: &Dict<'_>) -> Option<String> {
    let is_text = annotation.get::<Name<'_>>("Subtype")?.as_str() == "FreeText";
    let is_coloured = annotation.get::<Vec<f32>>("C").is_some_and(|channels| !channels.is_empty());
    let style = annotation.get("DA").and_then(|style| text(&style)).unwrap_or_default();
    let is_white = ["1 g", "1 1 1 rg"].iter().any(|white| format!(" {style}").contains(&format!(" {white}")));
    let is_clear = is_white || annotation.get::<f32>("CA") == Some(0.0);
    let is_read = is_text && !annotation.contains_key("AP") && !is_coloured && !is_clear;
    text(&annotation.get("Contents").filter(|_| is_read)?)
}

fn value(widget: &Dict<'_>) -> Option<String> {
    let lineage = || successors(Some(widget.clone()), |field| field.get::<Dict<'_>>("Parent")).take(MOST_ANCESTORS);
    let kind = lineage().find_map(|field| field.get::<Name<'_>>("FT"))?;
    if lineage().find_map(|field| field.get::<u32>("Ff")).unwrap_or(0) & NOT_A_VALUE != 0 {
        return Some(String::new());
    }
    let value = lineage().find_map(|field| field.get::<Object<'_>>("V"));
    match (kind.as_str(), value) {
        ("Btn", value) => {
            let state = widget.get::<Name<'_>>("AS").or_else(|| value?.into_name());
            Some(if state.is_some_and(|state| !matches!(state.as_str(), "Off" | "")) { "[x]" } else { "[ ]" }.into())
        }
        ("Tx", Some(value)) => text(&value),
        ("Ch", Some(value)) => {
            let options = lineage().find_map(|field| field.get::<Array<'_>>("Opt"));
            let chosen = match value {
                Object::Array(values) => values.filter_iter::<Object<'_>>().collect(),
                single => vec![single],
            };
            let labels =
                chosen.iter().filter_map(text).map(|code| option_label(options.as_ref(), &code).unwrap_or(code));
            Some(labels.collect::<Vec<_>>().join(", "))
        }
        _ => None,
    }
}

/// A list may store a code for the choice that it shows.
fn option_label(options: Option<&Array<'_>>, code: &str) -> Option<String> {
    options?.filter_iter::<Array<'_>>().find_map(|pair| {
        let mut texts = pair.filter_iter::<Object<'_>>().filter_map(|item| text(&item));
        texts.next().filter(|first| first == code).and(texts.next())
    })
}

fn text(value: &Object<'_>) -> Option<String> {
    match value {
        Object::String(string) => Some(text_string(string.as_bytes())),
        Object::Stream(stream) => Some(text_string(&stream.decoded().ok()?)),
        _ => None,
    }
}

/// Decodes a string from outside a page's content: Unicode after a byte order mark, or else PDFDocEncoding.
pub(super) fn text_string(bytes: &[u8]) -> String {
    /// Where PDFDocEncoding differs from Latin-1: 0x80 to 0xA0.
    const PUNCTUATION: &str = "•†‡…—–ƒ⁄‹›−‰„“”‘’‚™ﬁﬂŁŒŠŸŽıłœšž €";
    if let Some((encoding, _)) = encoding_rs::Encoding::for_bom(bytes) {
        return encoding.decode(bytes).0.into_owned();
    }
    let special = |byte: u8| PUNCTUATION.chars().nth(byte.checked_sub(0x80)?.into());
    bytes.iter().map(|&byte| special(byte).unwrap_or(byte.into())).collect()
}
