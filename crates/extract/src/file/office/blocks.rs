//! Writes `anydoc`'s model of a document as Markdown.

use std::collections::HashMap;

use anydoc::model::{Block, CellSlot, Document, Inline, LinkTarget, List, Table, checkbox_text};

use crate::file::grid::{Grid, Merge};
use crate::file::writer::Writer;
use crate::linked::Linked;
use crate::look::Look;
use crate::spelling::Speller;
use crate::{ExtractError, Part, symbols};

/// The whole document, and then its notes.
pub(super) fn part(document: &Document) -> Result<Option<Part>, ExtractError> {
    whole(document, &Blocks::new(document))
}

/// The same for a document in which italics stand for raised text.
pub(super) fn part_with_raised_italics(document: &Document) -> Result<Option<Part>, ExtractError> {
    whole(document, &Blocks { are_italics_raised: true, ..Blocks::new(document) })
}

fn whole(document: &Document, blocks: &Blocks<'_>) -> Result<Option<Part>, ExtractError> {
    let mut out = Writer::default();
    blocks.write(&document.blocks, &mut out)?;
    for (note, number) in document.notes.iter().zip(1..) {
        let text = blocks.flat(&note.blocks);
        if !text.trim().is_empty() {
            out.paragraph(text.after(&format!("[{number}] ")));
        }
    }
    Ok(out.finish(None))
}

pub(super) struct Blocks<'a> {
    note_numbers: HashMap<&'a str, usize>,
    are_italics_raised: bool,
}

impl<'a> Blocks<'a> {
    pub fn new(document: &'a Document) -> Self {
        let note_numbers = document.notes.iter().map(|note| note.id.as_str()).zip(1..).collect();
        Self { note_numbers, are_italics_raised: false }
    }

    pub fn write(&self, blocks: &[Block], out: &mut Writer) -> Result<(), ExtractError> {
        for block in blocks {
            match block {
                Block::Heading { level, content, .. } => out.heading((*level).into(), self.text(content)),
                Block::Paragraph(inlines) => out.paragraph(self.text(inlines)),
                Block::List(list) => self.write_list(list, 0, out)?,
                Block::Table(table) => self.write_table(table, out)?,
                Block::BlockQuote(blocks) => self.write(blocks, out)?,
                Block::CodeBlock { text, .. } => out.code(text),
                Block::Math(formula) => out.paragraph(formula.as_str()),
                Block::Rule => {}
            }
        }
        Ok(())
    }

    fn write_list(&self, list: &List, depth: usize, out: &mut Writer) -> Result<(), ExtractError> {
        for (number, blocks) in items(list) {
            for (index, block) in blocks.iter().enumerate() {
                match block {
                    Block::Paragraph(inlines) if index == 0 => out.item(depth, number.as_deref(), self.text(inlines)),
                    Block::Heading { level, content, .. } if index == 0 => {
                        let number = number.as_deref().unwrap_or_default();
                        out.heading((*level).into(), self.text(content).after(&format!("{number} ")));
                    }
                    Block::List(inner) => self.write_list(inner, depth + 1, out)?,
                    other => self.write(std::slice::from_ref(other), out)?,
                }
            }
        }
        Ok(())
    }

    fn write_table(&self, table: &Table, out: &mut Writer) -> Result<(), ExtractError> {
        // A table that only frames other tables or sections would flatten them into one line.
        let is_frame = table.grid.iter().all(|row| row.len() <= 1)
            || cells(table).flat_map(|(.., cell)| &cell.blocks).any(|block| matches!(block, Block::Table(_)));
        if is_frame {
            return cells(table).try_for_each(|(.., cell)| self.write(&cell.blocks, out));
        }
        let mut grid = Grid::default();
        for (row, column, cell) in cells(table) {
            grid.add(row, column, self.flat(&cell.blocks))?;
            let (height, width) = (cell.row_span as usize, cell.col_span as usize);
            grid.merge(Merge { rows: row..row + height, columns: column..column + width });
        }
        grid.write(out)
    }

    /// The text of blocks that have to fit on one line.
    fn flat(&self, blocks: &[Block]) -> Linked {
        let texts = blocks.iter().flat_map(|block| match block {
            Block::Heading { content, .. } | Block::Paragraph(content) => vec![self.text(content)],
            Block::List(list) => items(list)
                .flat_map(|(number, blocks)| number.map(Linked::from).into_iter().chain([self.flat(blocks)]))
                .collect(),
            Block::Table(table) => cells(table).map(|(.., cell)| self.flat(&cell.blocks)).collect(),
            Block::BlockQuote(blocks) => vec![self.flat(blocks)],
            Block::CodeBlock { text, .. } | Block::Math(text) => vec![text.as_str().into()],
            Block::Rule => Vec::new(),
        });
        Linked::join(texts, " ")
    }

    /// Struck-through text is left out: it is what the document no longer says.
    fn text(&self, inlines: &[Inline]) -> Linked {
        let mut line = Linked::default();
        let mut speller = Speller::default();
        for inline in inlines {
            match inline {
                Inline::Text { style, .. } if style.strike => {}
                Inline::Text { text, style } => {
                    let look = Look::raised(self.are_italics_raised && style.italic);
                    speller.write(&symbols::guessed(text), look, &mut line.text);
                }
                Inline::Math(text) => line.push_str(text),
                Inline::Link { content, target } => {
                    let start = line.len();
                    line.append(&self.text(content));
                    if let LinkTarget::External(target) | LinkTarget::Relative(target) = target {
                        line.link_from(start, target);
                    }
                }
                Inline::NoteRef(id) => {
                    line.text.extend(self.note_numbers.get(&**id).map(|number| format!("[{number}]")))
                }
                Inline::LineBreak => line.push_str("\n"),
                Inline::Checkbox(checked) => line.push_str(checkbox_text(*checked)),
                Inline::Image { .. } | Inline::Anchor(_) => {}
            }
        }
        line
    }
}

/// Each item's number as the document shows it, and its content.
fn items(list: &List) -> impl Iterator<Item = (Option<String>, &[Block])> {
    list.items.iter().zip(list.start..).map(|(item, ordinal)| {
        let number = || item.marker_label.clone().unwrap_or_else(|| list.marker.label(ordinal));
        (list.ordered().then(number), item.blocks.as_slice())
    })
}

/// Each cell with its row and column.
fn cells(table: &Table) -> impl Iterator<Item = (usize, usize, &anydoc::model::Cell)> {
    table.grid.iter().enumerate().flat_map(|(row, slots)| {
        slots.iter().enumerate().filter_map(move |(column, slot)| match slot {
            CellSlot::Origin(cell) => Some((row, column, cell)),
            CellSlot::Covered { .. } => None,
        })
    })
}
