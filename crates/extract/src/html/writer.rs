//! Lays text out as Markdown. Gaps and markers wait for the next word, so empty elements leave no trace.

use super::buttons::Button;
use crate::linked::Linked;
use crate::spelling::ends_in_number;

/// Deeper lists are not indented further.
const MAX_INDENT: usize = 12;

/// What separates the last word from the next. The widest gap asked for wins.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Gap {
    #[default]
    None,
    /// Two elements touch. A style sheet may well part them, so a space is written if they look like two words.
    Edge,
    Space,
    /// A new list item, which stays apart from the last even on one line.
    Item,
    Line,
    Block,
}

#[derive(Default)]
pub(super) struct Writer {
    markdown: Linked,
    gap: Gap,
    /// A list marker or heading marks for the next line.
    marker: Option<String>,
    /// How many list items are open.
    depth: usize,
    /// Whether everything goes on one line, as in a heading or a table cell.
    one_line: bool,
}

impl Writer {
    pub fn one_line() -> Self {
        Self { one_line: true, ..Self::default() }
    }

    pub fn is_one_line(&self) -> bool {
        self.one_line
    }

    pub fn finish(self) -> Linked {
        self.markdown
    }

    /// How many bytes have been written.
    pub fn position(&self) -> usize {
        self.markdown.len()
    }

    /// Makes a link of the words that were written from `position` on.
    pub fn link_from(&mut self, position: usize, target: &str) {
        self.markdown.link_from(position, target);
    }

    pub fn button(&mut self, button: &Button) {
        self.markdown.add_button(&button.label, &button.target);
    }

    pub fn gap(&mut self, gap: Gap) {
        let gap = match gap {
            Gap::Line | Gap::Block if self.one_line => Gap::Space,
            Gap::Block if self.depth > 0 => Gap::Line,
            gap => gap,
        };
        self.gap = self.gap.max(gap);
    }

    /// A `<br>`. Two in a row are how older pages end a paragraph.
    pub fn line_break(&mut self) {
        self.gap(if self.gap == Gap::Line { Gap::Block } else { Gap::Line });
    }

    pub fn open_item(&mut self, marker: String) {
        self.gap(Gap::Item);
        if !self.one_line || marker != "-" {
            self.marker = Some(marker);
        }
        self.depth += 1;
    }

    pub fn close_item(&mut self) {
        self.gap(Gap::Item);
        self.marker = None;
        self.depth -= 1;
    }

    /// Whether the next word would extend a number.
    pub fn is_in_number(&self) -> bool {
        self.gap <= Gap::Edge && ends_in_number(&self.markdown)
    }

    /// Whether the next word would touch the last.
    pub fn is_in_word(&self) -> bool {
        self.gap <= Gap::Edge && self.markdown.ends_with(char::is_alphanumeric)
    }

    pub fn text(&mut self, text: &str) {
        for (index, word) in text.split(char::is_whitespace).enumerate() {
            if index > 0 {
                self.gap(Gap::Space);
            }
            if word.bytes().all(|byte| byte.is_ascii_graphic()) {
                self.word(word);
            } else {
                word.split(is_invisible).for_each(|piece| self.word(piece));
            }
        }
    }

    pub fn heading(&mut self, level: usize, text: &Linked) {
        if !text.is_empty() {
            // A numbered item that opens with a heading keeps its number.
            let number = self.marker.take().filter(|marker| marker != "-");
            let number = number.map(|marker| format!("{} ", marker.trim_start_matches("- ")));
            self.block(&text.after(&format!("{} {}", "#".repeat(level), number.unwrap_or_default())));
        }
    }

    pub fn code(&mut self, code: &str) {
        let code = code.trim_end().trim_start_matches('\n');
        if !code.is_empty() {
            let longest_run = code.split(|c| c != '`').map(str::len).max().unwrap_or(0);
            let fence = "`".repeat(longest_run.max(2) + 1);
            self.block(&format!("{fence}\n{code}\n{fence}").into());
        }
    }

    /// Writes finished Markdown between blank lines, even within a list.
    pub fn block(&mut self, markdown: &Linked) {
        if !markdown.is_empty() {
            if !self.markdown.is_empty() {
                self.markdown.push_str("\n\n");
            }
            self.markdown.append(markdown);
            self.gap = Gap::Block;
        }
    }

    fn word(&mut self, word: &str) {
        let Some(first) = word.chars().next() else { return };
        let gap = std::mem::take(&mut self.gap);
        let last = self.markdown.chars().next_back();
        let starts_line = !self.one_line && (gap >= Gap::Item || last.is_none());
        if let Some(last) = last {
            self.markdown.push_str(match gap {
                Gap::None => "",
                Gap::Edge if !looks_like_two_words(last, first) => "",
                Gap::Item if self.one_line && last.is_alphanumeric() => "; ",
                Gap::Block => "\n\n",
                _ if starts_line => "\n",
                _ => " ",
            });
        }
        let marker = self.marker.take();
        if starts_line {
            let indent = 2 * (self.depth - usize::from(marker.is_some()));
            self.markdown.text.extend(std::iter::repeat_n(' ', indent.min(MAX_INDENT)));
        }
        match marker {
            Some(marker) => self.markdown.text.extend([&marker, " "]),
            // The dialect has no escapes, so a space keeps "# of copies" from being read as a heading.
            None if starts_line && self.depth == 0 && is_syntax(word) => self.markdown.push_str(" "),
            None => {}
        }
        self.markdown.push_str(word);
    }
}

fn looks_like_two_words(last: char, first: char) -> bool {
    (first.is_uppercase() && (last.is_lowercase() || last.is_numeric() || ".:!?)".contains(last)))
        || (first.is_numeric() && last.is_lowercase())
        || (matches!(first, '$' | '£' | '€') && (last.is_lowercase() || last.is_numeric()))
}

fn is_syntax(word: &str) -> bool {
    word.bytes().all(|byte| byte == b'#') || word.starts_with('|') || word.starts_with("```")
}

/// Control characters, soft hyphens, zero-width spaces, and the private characters of icon fonts.
fn is_invisible(c: char) -> bool {
    c.is_control() || matches!(c, '\u{ad}' | '\u{200b}' | '\u{2060}' | '\u{feff}' | '\u{e000}'..='\u{f8ff}')
}
