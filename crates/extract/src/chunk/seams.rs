//! Lists the places where a text may be cut, and how clean a cut each one makes.

use std::ops::Range;

use super::MAX_CHARS;
use crate::outline::blocks::{Block, BlockKind, lines};
use crate::outline::{ListMarker, sentences};

/// A list of up to this many characters leaves room in its chunk for a heading and a lead-in.
const SHORT_LIST: usize = MAX_CHARS * 4 / 5;
/// A longer line before a table, in bytes, is prose and not its caption.
const MAX_CAPTION: usize = 240;

/// From the worst place to cut to the best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Quality {
    /// Between two headings, which only a run of them longer than a chunk justifies.
    AmongHeadings,
    InShortList,
    /// After a line that introduces a list or a table, or is a label or a question.
    AfterLeadIn,
    Sentence,
    /// A line within a paragraph or list item.
    Line,
    /// A list item or a table row.
    Item,
    Block,
    Section,
}

#[derive(Clone, Copy)]
pub(super) struct Seam {
    /// The offset at which the next chunk would start.
    pub at: usize,
    pub quality: Quality,
}

/// What the chunks that continue a table must repeat.
pub(super) struct TableHead {
    /// The caption, the header and the separator row.
    pub head: Range<usize>,
    /// The rows after the head.
    pub body: Range<usize>,
}

/// The seams and tables of one text, both in order.
#[derive(Default)]
pub(super) struct Layout {
    pub seams: Vec<Seam>,
    pub tables: Vec<TableHead>,
}

impl Layout {
    pub fn new(markdown: &str, blocks: &[Block]) -> Self {
        let mut layout = Self::default();
        let last_body = blocks.iter().rposition(|block| !matches!(block.kind, BlockKind::Heading { .. }));
        for (index, block) in blocks.iter().enumerate() {
            let previous = index.checked_sub(1).map(|index| &blocks[index]);
            let caption = previous.filter(|previous| is_caption(previous));
            let quality = match (previous.map(|previous| previous.kind), block.kind) {
                (None, _) => None,
                (Some(BlockKind::Heading { .. }), BlockKind::Heading { .. }) => Some(Quality::AmongHeadings),
                (Some(BlockKind::Heading { .. }), _) => None,
                (_, BlockKind::Heading { .. }) => (Some(index) < last_body).then_some(Quality::Section),
                (Some(BlockKind::Paragraph), BlockKind::List) => Some(Quality::AfterLeadIn),
                (_, BlockKind::Table) if caption.is_some() => Some(Quality::AfterLeadIn),
                _ if caption.is_some_and(|label| !markdown[label.range.clone()].ends_with(['.', '!', '。'])) => {
                    Some(Quality::AfterLeadIn)
                }
                _ => Some(Quality::Block),
            };
            layout.seams.extend(quality.map(|quality| Seam { at: block.range.start, quality }));
            match block.kind {
                BlockKind::Heading { .. } => {}
                BlockKind::Table => layout.add_table(markdown, block, caption),
                _ => layout.add_lines(markdown, block),
            }
        }
        layout
    }

    fn add_lines(&mut self, markdown: &str, block: &Block) {
        let short_list = block.kind == BlockKind::List && fits(&markdown[block.range.clone()], SHORT_LIST);
        for (at, line) in lines(markdown, block.range.clone()).filter(|(_, line)| !line.is_empty()) {
            if at > block.range.start {
                let quality = match block.kind {
                    BlockKind::List if short_list => Quality::InShortList,
                    BlockKind::List if ListMarker::of(line).is_some() => Quality::Item,
                    _ => Quality::Line,
                };
                self.seams.push(Seam { at, quality });
            }
            if !short_list {
                self.add_sentences(at, line);
            }
        }
    }

    fn add_table(&mut self, markdown: &str, table: &Block, caption: Option<&Block>) {
        let rule_end = table.table_header(markdown).map(|(_, rule_end)| rule_end);
        let head_end = rule_end.unwrap_or(table.range.start);
        let head = caption.unwrap_or(table).range.start..head_end;
        let body = head_end..table.range.end;
        let rows = lines(markdown, body.clone()).filter(|(_, row)| !row.is_empty());
        for (index, (at, row)) in rows.enumerate() {
            if index > 0 {
                self.seams.push(Seam { at, quality: Quality::Item });
            }
            if !fits(row, MAX_CHARS) {
                self.add_sentences(at, row);
            }
        }
        if rule_end.is_some() && fits(&markdown[head.clone()], MAX_CHARS) {
            self.tables.push(TableHead { head, body });
        }
    }

    fn add_sentences(&mut self, offset: usize, line: &str) {
        let starts = sentences(line).into_iter().skip(1).map(|sentence| offset + sentence.start);
        self.seams.extend(starts.map(|at| Seam { at, quality: Quality::Sentence }));
    }
}

/// Whether `text` has at most `limit` characters, in time that does not depend on its length.
pub(super) fn fits(text: &str, limit: usize) -> bool {
    text.len() <= limit || text.chars().nth(limit).is_none()
}

fn is_caption(block: &Block) -> bool {
    block.kind == BlockKind::Paragraph && block.range.len() <= MAX_CAPTION
}
