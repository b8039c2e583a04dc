//! Finds the blocks of a Markdown text: just enough structure to know where it may be cut.

use std::ops::Range;

/// A `#` line longer than this, in bytes, is a paragraph that was styled as a heading.
const MAX_HEADING: usize = 300;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Heading { level: usize },
    Paragraph,
    List,
    Table,
    Code,
}

/// Whole lines of one kind, without the last line break.
pub(super) struct Block {
    pub kind: Kind,
    pub range: Range<usize>,
}

pub(super) fn blocks(markdown: &str) -> Vec<Block> {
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
            (Kind::List, Kind::List) => true,
            (Kind::List | Kind::Paragraph, Kind::Paragraph) | (Kind::Table, Kind::Table) => !after_blank,
            _ => false,
        };
        match blocks.last_mut() {
            Some(block) if continues(block) => block.range.end = start + line.len(),
            _ => blocks.push(Block { kind, range: start..start + line.len() }),
        }
        open_fence = match open_fence {
            Some(length) if backticks(line) == line.len() && line.len() >= length => None,
            None if kind == Kind::Code => Some(backticks(line)),
            unchanged => unchanged,
        };
        after_blank = false;
    }
    blocks
}

/// The lines in `range`, each with its offset and without trailing white space.
pub(super) fn lines(markdown: &str, range: Range<usize>) -> impl Iterator<Item = (usize, &str)> {
    markdown[range.clone()].split_inclusive('\n').scan(range.start, |next, line| {
        let start = *next;
        *next += line.len();
        Some((start, line.trim_end()))
    })
}

pub(super) fn is_list_item(line: &str) -> bool {
    let unnumbered = line.trim_start_matches(|c: char| c.is_ascii_digit());
    unnumbered.starts_with(if unnumbered.len() < line.len() { ". " } else { "- " })
}

fn kind_of(line: &str) -> Kind {
    let level = line.bytes().take_while(|&byte| byte == b'#').count();
    if (1..=6).contains(&level) && line[level..].starts_with(' ') && line.len() <= MAX_HEADING {
        Kind::Heading { level }
    } else if backticks(line) >= 3 && !line.trim_start_matches('`').contains('`') {
        Kind::Code
    } else if line.starts_with('|') {
        Kind::Table
    } else if is_list_item(line.trim_start()) {
        Kind::List
    } else {
        Kind::Paragraph
    }
}

fn backticks(line: &str) -> usize {
    line.bytes().take_while(|&byte| byte == b'`').count()
}
