//! The structure of a Markdown text: its headings, sentences, list items and table rows.
//!
//! The chunker cuts between these units and answers quote them, so both go by the same definitions.

pub(crate) mod blocks;
mod sentences;

use std::ops::Range;

pub use self::blocks::ListMarker;
use self::blocks::{Block, BlockKind, backticks, blocks, lines};
pub use self::sentences::sentences;

/// What a unit is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum UnitKind {
    /// A `#` line.
    Heading {
        /// From 1 to 6.
        level: usize,
    },
    /// A sentence, or a line that is less than one, as in an address.
    Sentence,
    /// One line of a list.
    Item {
        /// Only for a numbered item of an outermost list.
        number: Option<u32>,
    },
    /// A table's row, other than its header.
    Row {
        /// The place of its table's header line. Empty if there is none.
        header: Range<usize>,
    },
    /// What stands between two fences.
    Code,
}

/// The least that an answer can quote.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unit {
    /// What it is.
    pub kind: UnitKind,
    /// Its place in the text, with any indentation and marker but no white space after it.
    pub range: Range<usize>,
}

/// A text and its units.
#[derive(Clone, Debug)]
pub struct Outline<'a> {
    /// The Markdown.
    pub text: &'a str,
    /// In order. There is always one.
    pub units: Vec<Unit>,
}

impl<'a> Outline<'a> {
    /// Finds the units of a text.
    pub fn new(text: &'a str) -> Self {
        let mut outline = Self { text, units: Vec::new() };
        for block in blocks(text) {
            match block.kind {
                BlockKind::Heading { level } => outline.push(UnitKind::Heading { level }, block.range),
                BlockKind::Paragraph | BlockKind::List => outline.add_lines(&block),
                BlockKind::Table => outline.add_rows(&block),
                BlockKind::Code => outline.add_code(&block),
            }
        }
        // A text of only markup must still be quotable.
        if outline.units.is_empty() {
            outline.push(UnitKind::Sentence, 0..text.len());
        }
        outline
    }

    fn push(&mut self, kind: UnitKind, range: Range<usize>) {
        self.units.push(Unit { kind, range });
    }

    fn add_lines(&mut self, block: &Block) {
        for (start, line) in lines(self.text, block.range.clone()).filter(|(_, line)| !line.is_empty()) {
            let follows_item = self.units.last().is_some_and(|last| matches!(last.kind, UnitKind::Item { .. }));
            if ListMarker::of(line.trim_start()).is_some() || (follows_item && line.starts_with("  ")) {
                let number = ListMarker::of(line).and_then(|marker| marker.number);
                self.push(UnitKind::Item { number }, start..start + line.len());
                continue;
            }
            for sentence in sentences(line) {
                let sentence_start = start + sentence.start;
                self.push(UnitKind::Sentence, sentence_start..sentence_start + line[sentence].trim_end().len());
            }
        }
    }

    fn add_rows(&mut self, table: &Block) {
        let (header, body_start) = match table.table_header(self.text) {
            Some((header, rule_end)) if rule_end < table.range.end => (header, rule_end),
            _ => (0..0, table.range.start),
        };
        for (start, row) in lines(self.text, body_start..table.range.end) {
            if row.contains(char::is_alphanumeric) {
                self.push(UnitKind::Row { header: header.clone() }, start..start + row.len());
            }
        }
    }

    fn add_code(&mut self, block: &Block) {
        let mut inside: Vec<_> = lines(self.text, block.range.clone()).skip(1).collect();
        inside.pop_if(|(_, last)| backticks(last) == last.len());
        if let (Some((start, _)), Some((last_start, last))) = (inside.first(), inside.last()) {
            self.push(UnitKind::Code, *start..last_start + last.len());
        }
    }

    /// Whether the unit at this place is a heading.
    pub fn is_heading(&self, at: usize) -> bool {
        matches!(self.units[at].kind, UnitKind::Heading { .. })
    }

    /// Whether there is a list item at this place.
    pub fn is_item(&self, at: usize) -> bool {
        self.units.get(at).is_some_and(|unit| matches!(unit.kind, UnitKind::Item { .. }))
    }

    /// Whether the unit at this place is a table's row.
    pub fn is_row(&self, at: usize) -> bool {
        matches!(self.units[at].kind, UnitKind::Row { .. })
    }

    /// A unit's Markdown.
    pub fn source(&self, at: usize) -> &'a str {
        &self.text[self.units[at].range.clone()]
    }

    /// The Markdown from the start of the first of these units to the end of the last.
    pub fn span(&self, units: &Range<usize>) -> &'a str {
        &self.text[self.units[units.start].range.start..self.units[units.end - 1].range.end]
    }

    /// A unit's words, without a heading's marks or an item's marker.
    pub fn words(&self, at: usize) -> &'a str {
        let source = self.source(at).trim_start();
        match self.units[at].kind {
            UnitKind::Heading { level } => source[level..].trim_start(),
            UnitKind::Item { .. } => source[ListMarker::of(source).map_or(0, |marker| marker.len)..].trim_start(),
            UnitKind::Sentence | UnitKind::Row { .. } | UnitKind::Code => source,
        }
    }

    /// A row's cells, the empty ones included.
    pub fn cells(&self, at: usize) -> Vec<String> {
        cells(self.source(at))
    }

    /// The labels of a row's columns. Empty for a unit that has no header.
    pub fn column_labels(&self, at: usize) -> Vec<String> {
        match &self.units[at].kind {
            UnitKind::Row { header } if !header.is_empty() => cells(&self.text[header.clone()]),
            _ => Vec::new(),
        }
    }
}

fn cells(row: &str) -> Vec<String> {
    let row = row.trim().replace("\\|", "\0");
    let inner = row.strip_prefix('|').unwrap_or(&row);
    let inner = inner.strip_suffix('|').unwrap_or(inner);
    inner.split('|').map(|cell| cell.trim().replace('\0', "|")).collect()
}
