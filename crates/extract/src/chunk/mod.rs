//! Markdown to chunks: passages small enough to embed, and whole enough to answer from.
//!
//! Each chunk ends at the cleanest seam within its reach. A seam is weighed at most once for each grade of quality,
//! so time is linear in the size of the text.

mod seams;

use std::ops::Range;

use serde::{Deserialize, Serialize};

use self::seams::{Layout, Quality, fits};
use crate::outline::blocks::{Block, BlockKind, blocks};
use crate::{Extracted, Part, TextLink};

const MAX_CHARS: usize = 1000;
/// A section of up to this many characters may share its chunk with the next one.
const SMALL_SECTION: usize = 250;
/// The room that rows keep, however long the header repeated above them is.
const MIN_ROOM: usize = 400;
/// More links than this in one chunk are a gallery of pictures.
const MAX_LINKS: usize = 200;

/// One passage of a document.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Chunk {
    /// The headings that all of the text stands under, joined with `" > "`. Empty if there are none.
    pub heading: String,
    /// The page or slide, in formats that have them.
    pub page: Option<u32>,
    /// A verbatim slice of the Markdown. One that continues a table comes after that table's caption and header.
    pub text: String,
    /// The links that start in the slice, and the buttons that follow its words, in order. Their spans are in `text`.
    pub links: Vec<TextLink>,
}

/// Cuts a document into chunks of at most about 1,000 characters, none of which crosses a [`Part`].
///
/// Headings make a chunk without other text only where they would otherwise be lost.
pub fn chunk(document: &Extracted) -> Vec<Chunk> {
    let mut chunker = Chunker::default();
    for part in &document.parts {
        chunker.add(part);
    }
    chunker.chunks
}

#[derive(Clone, Copy, PartialEq)]
struct Heading<'a> {
    level: usize,
    text: &'a str,
}

#[derive(Default)]
struct Chunker<'a> {
    chunks: Vec<Chunk>,
    /// The headings in force, outermost first.
    path: Vec<Heading<'a>>,
    /// The headings of the last chunk, if it has nothing else, as on a title page.
    bare: Vec<Heading<'a>>,
}

impl<'a> Chunker<'a> {
    fn add(&mut self, part: &'a Part) {
        if part.page.is_none() {
            self.path.clear();
        }
        let markdown = part.markdown.trim_end();
        let blocks = blocks(markdown);
        let layout = Layout::new(markdown, &blocks);
        let mut links: Vec<&TextLink> = part.links.iter().collect();
        links.sort_by_key(|link| link.first_byte());
        let mut start = blocks.first().map_or(markdown.len(), |block| block.range.start);
        while start < markdown.len() {
            let head = repeated_head(markdown, &layout, start);
            let room = MAX_CHARS.saturating_sub(head.map_or(0, |head| head.chars().count() + 1)).max(MIN_ROOM);
            let end = end_of_chunk(markdown, &layout, start, room);
            let slice = markdown[start..end].trim_end();
            let path = self.enter(markdown, overlapping(&blocks, start..end));
            if !slice.is_empty() {
                let text = head.map_or_else(|| slice.to_owned(), |head| format!("{head}\n{slice}"));
                self.chunks.push(Chunk {
                    heading: path.iter().map(|heading| heading.text).collect::<Vec<_>>().join(" > "),
                    page: part.page,
                    links: links_in(&links, start..start + slice.len(), text.len() - slice.len()),
                    text,
                });
            }
            start = end;
        }
    }

    /// Follows the headings among a chunk's blocks, and returns the path that all its other blocks share.
    fn enter(&mut self, markdown: &'a str, blocks: &[Block]) -> Vec<Heading<'a>> {
        let mut shared: Option<Vec<Heading>> = None;
        let mut headings = Vec::new();
        for block in blocks {
            if let BlockKind::Heading { level } = block.kind {
                let heading = Heading { level, text: markdown[block.range.clone()][level..].trim_start() };
                self.path.retain(|outer| outer.level < level);
                self.path.push(heading);
                headings.push(heading);
            } else {
                let shared = shared.get_or_insert_with(|| self.path.clone());
                shared.truncate(shared.iter().zip(&self.path).take_while(|(a, b)| a == b).count());
            }
        }
        let bare = std::mem::replace(&mut self.bare, if shared.is_none() { headings } else { Vec::new() });
        if !bare.is_empty() && shared.as_ref().is_some_and(|path| bare.iter().all(|heading| path.contains(heading))) {
            self.chunks.pop();
        }
        shared.unwrap_or_else(|| self.path.clone())
    }
}

/// The links of a slice of the Markdown, for a text in which that slice starts at `offset`.
fn links_in(links: &[&TextLink], slice: Range<usize>, offset: usize) -> Vec<TextLink> {
    let rest = &links[links.partition_point(|link| link.first_byte() < Some(slice.start))..];
    rest.iter().map_while(|link| link.within(&slice)).take(MAX_LINKS).map(|link| link.shifted(offset)).collect()
}

fn overlapping(blocks: &[Block], range: Range<usize>) -> &[Block] {
    let rest = &blocks[blocks.partition_point(|block| block.range.end <= range.start)..];
    &rest[..rest.partition_point(|block| block.range.start < range.end)]
}

/// The caption and header of the table whose rows a chunk at `start` continues.
fn repeated_head<'a>(markdown: &'a str, layout: &Layout, start: usize) -> Option<&'a str> {
    let table = layout.tables.get(layout.tables.partition_point(|table| table.body.end <= start))?;
    table.body.contains(&start).then(|| &markdown[table.head.clone()])
}

fn end_of_chunk(markdown: &str, layout: &Layout, start: usize, room: usize) -> usize {
    let reach = markdown[start..].char_indices().nth(room).map_or(markdown.len(), |(offset, _)| start + offset);
    let ahead = &layout.seams[layout.seams.partition_point(|seam| seam.at <= start)..];
    let within = &ahead[..ahead.partition_point(|seam| seam.at <= reach)];

    let mut sections = within.iter().filter(|seam| seam.quality == Quality::Section);
    if let Some(seam) = sections.find(|seam| !fits(&markdown[start..seam.at], SMALL_SECTION)) {
        return seam.at;
    }
    if reach == markdown.len() {
        return reach;
    }
    // A cut among the opening headings would leave them alone, so it is taken only when they fill the chunk.
    let best = within.iter().max_by_key(|seam| seam.quality);
    if let Some(seam) =
        best.filter(|seam| seam.quality > Quality::AmongHeadings || (seam.at - start) * 2 > reach - start)
    {
        return seam.at;
    }
    // A row or sentence that nearly fits is better kept whole.
    let next = ahead.get(within.len()).map_or(markdown.len(), |seam| seam.at);
    if fits(&markdown[start..next], MAX_CHARS + MAX_CHARS / 5) {
        return next;
    }
    let half = markdown.floor_char_boundary(start.midpoint(reach));
    markdown[half..reach].rfind([' ', '\t']).map_or(reach, |space| half + space + 1)
}
