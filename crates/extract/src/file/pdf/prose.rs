//! From lines to paragraphs, headings and list items, judged against the whole document's type and vocabulary.

use std::collections::{BTreeMap, HashSet};

use super::layout::Block;
use super::words::{Piece, breaks_off, is_bullet, median, starts_with_box};
use crate::file::limits::TEXT_MIB;
use crate::file::writer::{Writer, continues_sentence, is_figure, is_list_number};
use crate::{ExtractError, Part};

/// More words than a heading has.
const HEADING_WORDS: usize = 16;
/// A hyphen after one of these is nearly always part of the spelling.
const COMPOUNDING: [&str; 5] = ["self", "non", "well", "half", "third"];

pub(super) fn write(pages: Vec<Vec<Block>>) -> Result<Vec<Part>, ExtractError> {
    let habits = Habits::of(&pages);
    let mut parts = Vec::new();
    let mut length = 0;
    let mut header = None;
    for (blocks, number) in pages.into_iter().zip(1..) {
        let mut out = Writer::default();
        for block in blocks {
            match block {
                Block::Table(table) => header = table.write(header.take(), number, &mut out)?,
                Block::Lines(lines) => {
                    let column = Column::of(&lines);
                    for paragraph in lines.chunk_by(|line, next| column.is_one_paragraph(line, next)) {
                        habits.write(paragraph, &column, &mut out);
                    }
                }
            }
        }
        length += out.len();
        TEXT_MIB.check_bytes(length)?;
        parts.extend(out.finish(Some(number)));
    }
    Ok(parts)
}

/// Adds a wrapped line to `text`. `keeps_hyphen` is asked about the two halves of a word that the wrap has cut.
pub(super) fn join_line(text: &mut String, line: &str, keeps_hyphen: impl Fn(&str, &str) -> bool) {
    match halves(text, line) {
        Some((head, tail)) if tail.starts_with(char::is_lowercase) && !keeps_hyphen(head, tail) => drop(text.pop()),
        Some(_) => {}
        None if text.is_empty() => {}
        None => text.push(' '),
    }
    text.push_str(line);
}

/// The letters or digits on either side of a hyphen that ends `line`.
fn halves<'a>(line: &'a str, next: &'a str) -> Option<(&'a str, &'a str)> {
    let is_break = |c: char| !c.is_alphanumeric();
    let (head, tail) = (line.strip_suffix('-')?.rsplit(is_break).next()?, next.split(is_break).next()?);
    (!head.is_empty() && !tail.is_empty() && !matches!(tail, "and" | "or")).then_some((head, tail))
}

fn could_be_one_word(head: &str, tail: &str) -> bool {
    tail.starts_with(char::is_lowercase) && !is_figure(head) && !COMPOUNDING.contains(&&*head.to_lowercase())
}

/// What is usual in one document.
struct Habits {
    body_size: f64,
    /// Its words in lower case, hyphenated ones included, but not the halves of any cut by a wrap.
    vocabulary: HashSet<String>,
    /// Whether it breaks words at the ends of lines. Word processors do not, unless asked.
    breaks_words: bool,
    /// The lines that end several pages, without their numbers. However they are set, they open no section.
    footers: HashSet<String>,
}

fn without_numbers(line: &str) -> String {
    line.replace(char::is_numeric, "")
}

fn footers(pages: &[Vec<Block>]) -> HashSet<String> {
    let last_lines = pages.iter().filter_map(|blocks| match blocks.last()? {
        Block::Lines(lines) => Some(without_numbers(&lines.last()?.text)),
        Block::Table(_) => None,
    });
    let mut seen = HashSet::new();
    last_lines.filter(|line| !seen.insert(line.clone())).collect()
}

/// The commonest size of running text, or that of the tables if they are the body and the text is only their notes.
fn body_size(pages: &[Vec<Block>]) -> f64 {
    let commonest = |with_tables: bool| {
        let mut sizes = BTreeMap::<u32, usize>::new();
        let mut add = |size: f64, length: usize| *sizes.entry(size.round() as u32).or_default() += length;
        for block in pages.iter().flatten() {
            match block {
                Block::Lines(lines) => lines.iter().for_each(|line| add(line.size, line.text.len())),
                Block::Table(table) if with_tables => add(table.size(), table.length()),
                Block::Table(_) => {}
            }
        }
        sizes.into_iter().max_by_key(|&(_, length)| length).map_or(0, |(size, _)| size)
    };
    commonest(false).max(commonest(true)).into()
}

impl Habits {
    fn of(pages: &[Vec<Block>]) -> Self {
        let texts = pages.iter().flatten().filter_map(|block| match block {
            Block::Lines(lines) => Some(lines),
            Block::Table(_) => None,
        });
        let mut vocabulary = HashSet::new();
        let mut rejoined = Vec::new();
        let mut broken = 0;
        for lines in texts {
            let mut previous = "";
            for line in lines {
                let cut = halves(previous, &line.text);
                rejoined.extend(cut.map(|(head, tail)| format!("{head}{tail}").to_lowercase()));
                broken += usize::from(cut.is_some_and(|(head, tail)| could_be_one_word(head, tail)));
                let text = line.text.to_lowercase();
                for word in text.split(|c: char| !c.is_alphabetic() && c != '-').skip(cut.is_some().into()) {
                    if !vocabulary.contains(word) {
                        vocabulary.insert(word.to_owned());
                    }
                }
                previous = &line.text;
            }
        }
        // Few compounds happen to fall at the end of a line, so hyphens that are mostly there were put in to break words.
        let compounds = vocabulary.iter().filter(|word| word.trim_matches('-').contains('-')).count();
        let breaks_words = broken > compounds.max(1) || rejoined.iter().any(|word| vocabulary.contains(word));
        Self { body_size: body_size(pages), breaks_words, vocabulary, footers: footers(pages) }
    }

    fn keeps_hyphen(&self, head: &str, tail: &str) -> bool {
        let knows = |word: &str| self.vocabulary.contains(&word.to_lowercase());
        let is_compound = || knows(&format!("{head}-{tail}")) || (head.len() > 3 && knows(head) && knows(tail));
        !knows(&format!("{head}{tail}")) && (!self.breaks_words || !could_be_one_word(head, tail) || is_compound())
    }

    fn write(&self, lines: &[Piece], column: &Column, out: &mut Writer) {
        let mut text = lines[0].text.clone();
        for pair in lines.windows(2) {
            if column.wraps(&pair[0], &pair[1]) {
                join_line(&mut text, &pair[1].text, |head, tail| self.keeps_hyphen(head, tail));
            } else {
                text.extend(["\n", &pair[1].text]);
            }
        }
        match (text.split_once(' '), self.heading_level(lines, &text)) {
            (Some((bullet, item)), _) if is_bullet(bullet) => out.item(0, None, item),
            (_, Some(level)) => out.heading(level, text.as_str()),
            _ => out.paragraph(text.as_str()),
        }
    }

    fn heading_level(&self, lines: &[Piece], text: &str) -> Option<usize> {
        let words: usize = lines.iter().map(Piece::word_count).sum();
        let is_statement = text.ends_with(['.', ',', ';']) || text.contains('$') || continues_sentence(text);
        if lines.len() > 3 || !(1..=HEADING_WORDS).contains(&words) || is_statement || is_figure(text) {
            return None;
        }
        let is_bold = lines.iter().all(|line| line.is_bold);
        match lines[0].size / self.body_size {
            _ if self.footers.contains(&without_numbers(text)) => None,
            1.5.. => Some(1),
            1.15.. => Some(2),
            1.08.. if is_bold => Some(2),
            0.95.. if is_bold => Some(3),
            _ => None,
        }
    }
}

/// The measure of a run of lines.
struct Column {
    right: f64,
    /// The usual distance between the lines of a paragraph, in ems. Pleadings are double-spaced.
    leading: f64,
}

impl Column {
    fn of(lines: &[Piece]) -> Self {
        let wrapped = lines.windows(2).filter(|pair| continues_sentence(&pair[1].text));
        let usual = median(wrapped.map(|pair| leading(&pair[0], &pair[1])));
        Self {
            right: lines.iter().map(|line| line.right).fold(f64::MIN, f64::max),
            leading: usual.map_or(1.3, |usual| usual.clamp(1.1, 2.6)),
        }
    }

    fn is_one_paragraph(&self, line: &Piece, next: &Piece) -> bool {
        let first_word = next.text.split(' ').next().unwrap_or_default();
        let is_finished = line.text.ends_with(['.', ':', ';', '?', '!']);
        let starts_item = is_bullet(first_word)
            || starts_with_box(&next.text)
            || (is_list_number(first_word) && (is_finished || !self.wraps(line, next)));
        // A question in larger type may share its line with the start of the answer.
        let is_run_in = line.opens_bold && !line.is_bold && !next.is_bold;
        let is_alike = (0.85..if is_run_in { 1.35 } else { 1.18 }).contains(&(line.size / next.size));
        if !is_finished && is_alike && self.is_full(line, next) && !starts_item && line.is_bold == next.is_bold {
            return leading(line, next) < if continues_sentence(&next.text) { 2.8 } else { 1.4 * self.leading };
        }
        let opens_item = starts_with_box(&line.text) || line.text.split(' ').next().is_some_and(is_bullet);
        let hangs = opens_item && self.is_full(line, next);
        let is_indented = is_finished && next.left > line.left + next.size && !hangs;
        // A bold title of a form may fill a line in the middle of a sentence.
        let is_emphasis = line.is_bold && self.is_full(line, next) && (next.opens_bold || next.text.starts_with('('));
        let goes_on = continues_sentence(&next.text) || breaks_off(&line.text) || is_emphasis;
        let changes_weight = line.is_bold != next.is_bold && !goes_on;
        leading(line, next) < 1.2 * self.leading && is_alike && !starts_item && !is_indented && !changes_weight
    }

    /// Whether `line` ended for want of room, rather than by choice as the lines of an address do.
    fn wraps(&self, line: &Piece, next: &Piece) -> bool {
        self.is_full(line, next)
            || continues_sentence(&next.text)
            || breaks_off(&line.text)
            || halves(&line.text, &next.text).is_some()
    }

    fn is_full(&self, line: &Piece, next: &Piece) -> bool {
        const NARROWEST_MEASURE: f64 = 12.0;
        let first_word = next.text.split(' ').next().unwrap_or_default().chars().count() as f64;
        line.width() > NARROWEST_MEASURE * line.size && line.right + (0.6 * first_word + 4.0) * line.size > self.right
    }
}

fn leading(line: &Piece, next: &Piece) -> f64 {
    (next.baseline - line.baseline) / line.size.max(next.size)
}
