//! What the reader is given, and what it gives back. It was trained on exactly this form.

use citewell_extract::{Outline, UnitKind};
use serde::Serialize;

use crate::Passage;
use crate::passage::context;

/// A longer title or path of headings is cut, so that it leaves the reader room for the passage. In bytes.
const MAX_CONTEXT: usize = 240;

/// A stretch of what the reader reads.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Piece {
    /// Its words.
    pub text: String,
    /// Its place in the passage's outline, if it could be the answer. A heading or a table's header cannot.
    pub unit: Option<usize>,
}

/// A question and a passage to be read together.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Pair {
    /// The question, after any earlier turn.
    pub question: String,
    /// The passage, after its title and headings.
    pub pieces: Vec<Piece>,
}

/// The reader's logits.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reading {
    /// That the passage answers.
    pub passage: f32,
    /// For units, by their places in the outline: that each is part of the answer, if the passage has one.
    /// Empty if the model judges only whole passages.
    pub units: Vec<(usize, f32)>,
}

impl Reading {
    /// The place and logit of the unit that is likeliest to answer. The first wins a tie.
    pub(crate) fn best_unit(&self) -> Option<(usize, f32)> {
        self.units.iter().copied().rev().max_by(|a, b| a.1.total_cmp(&b.1))
    }
}

/// A passage as the reader reads it.
pub fn pieces(passage: &Passage) -> Vec<Piece> {
    let above = context(passage.title.as_deref(), &passage.heading, &passage.text).join(" > ");
    let above = &above[above.ceil_char_boundary(above.len().saturating_sub(MAX_CONTEXT))..];
    let mut pieces = Vec::new();
    if !above.is_empty() {
        pieces.push(Piece { text: closed(above, ':'), unit: None });
    }
    let outline = Outline::new(&passage.text);
    for (at, unit) in outline.units.iter().enumerate() {
        match unit.kind {
            UnitKind::Heading { .. } => pieces.push(Piece { text: closed(outline.words(at), ':'), unit: None }),
            UnitKind::Row { .. } => {
                let opens_table = at == 0 || outline.units[at - 1].kind != unit.kind;
                let header = joined(outline.column_labels(at));
                if opens_table && !header.is_empty() {
                    pieces.push(Piece { text: closed(&header, ':'), unit: None });
                }
                pieces.push(Piece { text: closed(&joined(outline.cells(at)), '.'), unit: Some(at) });
            }
            _ => pieces.push(Piece { text: closed(outline.source(at).trim_start(), '.'), unit: Some(at) }),
        }
    }
    pieces
}

fn joined(mut cells: Vec<String>) -> String {
    cells.retain(|cell| !cell.is_empty());
    cells.dedup();
    cells.join("; ")
}

/// The model sees no line breaks, so a line that lacks punctuation would run on into the next.
fn closed(text: &str, mark: char) -> String {
    if text.ends_with(char::is_alphanumeric) { format!("{text}{mark}") } else { text.to_owned() }
}

/// The probability that a logit stands for.
pub(crate) fn sigmoid(logit: f32) -> f32 {
    1.0 / (1.0 + (-logit).exp())
}
