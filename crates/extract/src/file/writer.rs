//! Writing the crate's plain Markdown, one block at a time.

use crate::linked::Linked;
use crate::{Part, table};

/// Collects blocks, and skips blank ones.
#[derive(Default)]
pub(super) struct Writer {
    markdown: Linked,
    in_list: bool,
}

impl Writer {
    pub fn heading(&mut self, level: usize, text: impl Into<Linked>) {
        let text = on_one_line(&text.into());
        if !text.is_empty() {
            self.block(text.after(&format!("{} ", "#".repeat(level.clamp(1, 6)))));
        }
    }

    /// Line breaks in `text` are kept.
    pub fn paragraph(&mut self, text: impl Into<Linked>) {
        let text = text.into();
        let lines: Vec<_> = text.lines().map(one_line).filter(|line| !line.is_empty()).collect();
        self.block(text.laid_out(lines.join("\n")));
    }

    /// An item of a list, with the number that the document shows for it, if any.
    pub fn item(&mut self, depth: usize, number: Option<&str>, text: impl Into<Linked>) {
        let text = on_one_line(&text.into());
        if text.is_empty() {
            return;
        }
        let indent = "  ".repeat(depth.min(8));
        let is_markdown = |number: &str| number.strip_suffix('.').is_some_and(|digits| digits.parse::<u32>().is_ok());
        let marker = match number {
            Some(number) if is_markdown(number) => format!("{indent}{number} "),
            Some(number) => format!("{indent}- {number} "),
            None => format!("{indent}- "),
        };
        if self.in_list {
            self.markdown.push_str("\n");
            self.markdown.append(&text.after(&marker));
        } else {
            self.block(text.after(marker.trim_start()));
        }
        self.in_list = true;
    }

    pub fn code(&mut self, text: &str) {
        if !text.trim().is_empty() {
            let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
            let fence = "`".repeat(longest_run.max(2) + 1);
            self.block(format!("{fence}\n{}\n{fence}", text.trim_end()));
        }
    }

    /// The first row is the header.
    pub fn table(&mut self, rows: &[Vec<Linked>]) {
        self.block(table::to_markdown(rows));
    }

    /// A block that is Markdown already.
    pub fn block(&mut self, markdown: impl Into<Linked>) {
        let mut markdown = markdown.into();
        if markdown.trim().is_empty() {
            return;
        }
        if !self.markdown.is_empty() {
            self.markdown.push_str("\n\n");
        }
        markdown.text.truncate(markdown.trim_end().len());
        self.markdown.append(&markdown);
        self.in_list = false;
    }

    pub fn len(&self) -> usize {
        self.markdown.len()
    }

    pub fn finish(self, page: Option<u32>) -> Option<Part> {
        (!self.markdown.is_empty()).then(|| Part::new(page, self.markdown))
    }
}

/// `text` with single spaces between its words, and without characters that show nothing.
pub(super) fn one_line(text: &str) -> String {
    let is_visible = |c: &char| !c.is_control() && !matches!(c, '\u{AD}' | '\u{200B}' | '\u{2060}' | '\u{FEFF}');
    let mut line = String::with_capacity(text.len());
    for word in text.split_whitespace() {
        let mut characters = word.chars().filter(is_visible).peekable();
        if !line.is_empty() && characters.peek().is_some() {
            line.push(' ');
        }
        line.extend(characters);
    }
    line
}

/// The same for a text with links.
pub(super) fn on_one_line(text: &Linked) -> Linked {
    text.laid_out(one_line(text))
}

/// Whether `text` reads as the rest of a sentence that began on the line before.
pub(super) fn continues_sentence(text: &str) -> bool {
    text.starts_with(char::is_lowercase) && !text.split(' ').next().is_some_and(is_list_number)
}

/// `1.`, `(a)`, `iv)` and the like.
pub(super) fn is_list_number(word: &str) -> bool {
    word.strip_suffix(['.', ')']).map(|rest| rest.trim_start_matches('(')).is_some_and(|ordinal| {
        let all =
            |most: usize, test: fn(char) -> bool| (1..=most).contains(&ordinal.len()) && ordinal.chars().all(test);
        all(3, |c| c.is_ascii_digit()) || all(1, |c| c.is_ascii_alphabetic()) || all(4, |c| "ivxIVX".contains(c))
    })
}

/// The signs that make a figure a price.
pub(super) const CURRENCIES: [char; 3] = ['$', '€', '£'];

pub(super) fn is_price(text: &str) -> bool {
    text.contains(CURRENCIES) && is_figure(text)
}

/// Whether `text` is an amount, a date or the like rather than words.
pub(super) fn is_figure(text: &str) -> bool {
    let count = |test: fn(char) -> bool| text.chars().filter(|&c| test(c)).count();
    count(char::is_numeric) > count(char::is_alphabetic)
}
