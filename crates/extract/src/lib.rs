//! Bytes to title, Markdown and links; Markdown to chunks. Knows nothing of the network or the database.
//!
//! The Markdown is deliberately plain, so that a sentence of it is the sentence that a reader sees on the page:
//! `#` headings, `- ` and `1. ` list items, `| a | b |` tables and fenced code, with a blank line between blocks.
//! It has no emphasis, images, link targets or backslash escapes (but for `\|` in a table cell).
//! Links are kept beside it, each with its place.

mod chunk;
mod dateline;
mod document;
mod file;
pub mod html;
mod linked;
mod look;
mod outline;
mod spelling;
mod symbols;
mod table;

pub use chunk::{Chunk, chunk};
pub use document::{ExtractError, Extracted, LeftOut, Part};
pub use file::{Format, delimited_rows, extract, limits};
pub use linked::TextLink;
pub use outline::{ListMarker, Outline, Unit, UnitKind, sentences};
