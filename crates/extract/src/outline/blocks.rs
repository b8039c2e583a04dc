//! The blocks of a Markdown text. This is the one place that says what a heading, a list item or a table is.

use std::ops::Range;

/// A `#` line longer than this, in bytes, is a paragraph that was styled as a heading.
const MAX_HEADING: usize = 300;
const MAX_NUMBER_DIGITS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BlockKind {
    Heading { level: usize },
    Paragraph,
    List,
    Table,
    Code,
}

/// Whole lines of one kind, without the last line break.
pub(crate) struct Block {
    pub kind: BlockKind,
    pub range: Range<usize>,
}

impl Block {
    /// A table's header line, and the end of the line of dashes under it. Dashes further down are a row like any other.
    pub fn table_header(&self, markdown: &str) -> Option<(Range<usize>, usize)> {
        let mut lines = lines(markdown, self.range.clone());
        let (header_start, header) = lines.next()?;
        let (rule_start, rule) = lines.next()?;
        let is_rule = rule.contains('-') && rule.bytes().all(|byte| b"|-: ".contains(&byte));
        is_rule.then_some((header_start..header_start + header.len(), rule_start + rule.len()))
    }
}

pub(crate) fn blocks(markdown: &str) -> Vec<Block> {
    let mut blocks: Vec<Block> = Vec::new();
    let mut open_fence = None;
    let mut after_blank = false;
    for (start, line) in lines(markdown, 0..markdown.len()) {
        if line.is_empty() {
            after_blank = true;
            continue;
        }
        let kind = kind_of(line);
        let continues = |block: &Block| match (block.kind, kind) {
            _ if open_fence.is_some() => true,
            (BlockKind::List, BlockKind::List) => true,
            (BlockKind::List | BlockKind::Paragraph, BlockKind::Paragraph) => !after_blank,
            (BlockKind::Table, BlockKind::Table) => !after_blank,
            _ => false,
        };
        match blocks.last_mut() {
            Some(block) if continues(block) => block.range.end = start + line.len(),
            _ => blocks.push(Block { kind, range: start..start + line.len() }),
        }
        open_fence = match open_fence {
            Some(length) if backticks(line) == line.len() && line.len() >= length => None,
            None if kind == BlockKind::Code => Some(backticks(line)),
            unchanged => unchanged,
        };
        after_blank = false;
    }
    blocks
}

/// The lines in `range`, each with its offset and without trailing white space.
pub(crate) fn lines(markdown: &str, range: Range<usize>) -> impl Iterator<Item = (usize, &str)> {
    markdown[range.clone()].split_inclusive('\n').scan(range.start, |next, line| {
        let start = *next;
        *next += line.len();
        Some((start, line.trim_end()))
    })
}

/// What opens a list item.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ListMarker {
    /// `None` for a bullet.
    pub number: Option<u32>,
    /// The bytes that it takes, with the space after it.
    pub len: usize,
}

impl ListMarker {
    /// The marker at the very start of a line. An indented item has none until its line is trimmed.
    pub fn of(line: &str) -> Option<Self> {
        let (marker, _) = line.split_once(' ')?;
        let len = marker.len() + 1;
        if matches!(marker, "-" | "*" | "+" | "•") {
            return Some(Self { number: None, len });
        }
        let digits = marker.strip_suffix(['.', ')'])?;
        let is_number = digits.len() <= MAX_NUMBER_DIGITS && digits.bytes().all(|byte| byte.is_ascii_digit());
        let number = digits.parse().ok().filter(|_| is_number)?;
        Some(Self { number: Some(number), len })
    }
}

fn kind_of(line: &str) -> BlockKind {
    let level = line.bytes().take_while(|&byte| byte == b'#').count();
    if (1..=6).contains(&level) && line[level..].starts_with(' ') && line.len() <= MAX_HEADING {
        BlockKind::Heading { level }
    } else if backticks(line) >= 3 && !line.trim_start_matches('`').contains('`') {
        BlockKind::Code
    } else if line.starts_with('|') {
        BlockKind::Table
    } else if ListMarker::of(line.trim_start()).is_some() {
        BlockKind::List
    } else {
        BlockKind::Paragraph
    }
}

pub(crate) fn backticks(line: &str) -> usize {
    line.bytes().take_while(|&byte| byte == b'`').count()
}
