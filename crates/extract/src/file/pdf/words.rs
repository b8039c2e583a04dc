//! Words, and the pieces of line that they form.
//!
//! Coordinates are points, with y growing downwards, in the frame in which the word reads from left to right.
//! Distances are judged in ems, the size of the type.

use hayro::kurbo::{Affine, Rect};
use unicode_bidi::{BidiInfo, Level};
use unicode_normalization::UnicodeNormalization;

use crate::file::writer::is_list_number;
use crate::spelling::{RAISED, ends_in_number};

/// A wider gap between glyphs is a space. Kerning stays well under it, and a squeezed space just over.
pub(super) const WORD_GAP: f64 = 0.14;
/// A wider gap between words may be the edge of a cell or column.
pub(super) const CELL_GAP: f64 = 0.75;
/// The same, between two numbers.
const NUMBER_GAP: f64 = 0.3;
/// Baselines that are closer are one line, so that superscripts stay on theirs.
const SAME_LINE: f64 = 0.5;
const BOXES: [&str; 5] = ["[ ]", "[x]", "☐", "☑", "☒"];

/// A word, or a run of words with no wide gap in it.
#[derive(Clone, Debug, Default)]
pub(super) struct Piece {
    pub text: String,
    pub left: f64,
    pub right: f64,
    pub baseline: f64,
    pub size: f64,
    pub is_bold: bool,
    /// Whether its first word is bold.
    pub opens_bold: bool,
    /// Whether the file put a space before it, however narrow.
    pub follows_space: bool,
    /// The direction of the text on the page, in degrees clockwise.
    pub angle: i32,
    /// Its place in the order of drawing, which is usually the order in which the author wrote.
    pub order: usize,
    /// Where it leads, as a number that the links to one address share.
    pub link: Option<usize>,
}

impl Piece {
    pub fn width(&self) -> f64 {
        self.right - self.left
    }

    /// The box of its lower-case letters.
    pub fn body(&self) -> Rect {
        Rect::new(self.left, self.baseline - 0.5 * self.size, self.right, self.baseline)
    }

    pub fn overlaps(&self, other: &Piece) -> bool {
        self.left < other.right && other.left < self.right
    }

    pub fn shares_line(&self, other: &Piece) -> bool {
        (self.baseline - other.baseline).abs()
            < SAME_LINE * self.size.max(other.size).min(1.6 * self.size.min(other.size))
    }

    /// The gap between this and the piece to its right, in ems.
    pub fn gap_to(&self, next: &Piece) -> f64 {
        (next.left - self.right) / self.size.max(next.size)
    }

    /// Whether the piece to its right is too near to be in another cell. Columns of numbers are set closer than others.
    pub fn adjoins(&self, next: &Piece) -> bool {
        let is_number = |word: Option<&str>| {
            word.is_some_and(|word| {
                word.ends_with(char::is_numeric) && word.contains([',', '.']) && !word.contains(char::is_alphabetic)
            })
        };
        let gap = self.gap_to(next);
        gap < NUMBER_GAP
            || (gap < CELL_GAP && !(is_number(self.text.rsplit(' ').next()) && is_number(next.text.split(' ').next())))
    }

    pub fn word_count(&self) -> usize {
        self.text.split(' ').filter(|word| word.contains(char::is_alphabetic)).count()
    }

    /// A bullet, a tick box or a list's number, which belongs to the text after it.
    pub fn is_marker(&self) -> bool {
        let after_box = BOXES.iter().find_map(|tick_box| self.text.strip_prefix(tick_box)).map(str::trim_start);
        is_bullet(&self.text) || after_box == Some("") || is_list_number(after_box.unwrap_or(&self.text))
    }

    pub fn append(&mut self, next: &Piece) {
        let rise = (self.baseline - next.baseline) / self.size.max(next.size);
        let is_apart = next.follows_space || !(-0.5..WORD_GAP).contains(&self.gap_to(next));
        // A footnote's mark must not become another digit of an amount, or the end of a word.
        let is_numeral = next.text.starts_with(|c: char| c.is_ascii_digit());
        let is_mark = rise > 0.2 && is_numeral && next.size < 0.9 * self.size && !next.text.contains('/');
        if is_mark && !is_apart {
            self.text.push_str(RAISED);
        } else if is_apart || (rise.abs() > 0.2 && is_numeral && ends_in_number(&self.text)) {
            self.text.push(' ');
        }
        if next.width() > self.width() {
            (self.baseline, self.size) = (next.baseline, next.size);
        }
        self.is_bold = (next.is_bold || is_mark) && (self.is_bold || self.is_marker());
        self.link = self.link.or(next.link);
        self.text.push_str(&next.text);
        self.right = self.right.max(next.right);
    }
}

pub(super) fn is_bullet(text: &str) -> bool {
    let mut characters = text.chars();
    characters.next().is_some_and(|c| "•◦▪■●○‣·➢►".contains(c)) && characters.next().is_none()
}

pub(super) fn starts_with_box(text: &str) -> bool {
    BOXES.iter().any(|tick_box| text.starts_with(tick_box))
}

/// Whether `text` is only dots or underscores.
pub(super) fn is_filler(text: &str) -> bool {
    text.chars().all(|c| matches!(c, '.' | '_' | '…'))
}

/// From the page's frame to that of text at `angle`.
pub(super) fn upright(angle: i32) -> Affine {
    Affine::rotate(-f64::from(angle).to_radians())
}

/// The pieces on one baseline, from left to right. Never empty.
pub(super) type Line = Vec<Piece>;

/// Joins words that were drawn one after another and sit side by side. Text that overprints other text stays whole.
pub(super) fn phrases(words: Vec<Piece>) -> Vec<Piece> {
    join(words, |piece, next| piece.shares_line(next) && piece.gap_to(next) > -0.5 && piece.adjoins(next))
}

pub(super) fn lines(mut pieces: Vec<Piece>) -> Vec<Line> {
    pieces.sort_by(|a, b| a.baseline.total_cmp(&b.baseline));
    let mut lines: Vec<Line> = Vec::new();
    // The widest piece so far stands for the line.
    let mut anchor = 0;
    for piece in pieces {
        match lines.last_mut() {
            Some(line) if line[anchor].shares_line(&piece) => {
                if piece.width() > line[anchor].width() {
                    anchor = line.len();
                }
                line.push(piece);
            }
            _ => {
                anchor = 0;
                lines.push(vec![piece]);
            }
        }
    }
    for line in &mut lines {
        line.sort_by(|a, b| a.left.total_cmp(&b.left));
    }
    lines
}

/// Joins the neighbours on a line that are one cell of a table, if it is a row of one.
pub(super) fn cells(line: Line) -> Line {
    let is_stretched = is_justified(&line);
    join(line, |piece, next| {
        let gap = piece.gap_to(next);
        // Accountants set the currency sign at the far side of the cell.
        let is_sign = matches!(&*piece.text, "$" | "€" | "£") && next.text.starts_with(|c: char| !c.is_alphabetic());
        is_stretched || piece.adjoins(next) || is_sign || (gap < 4.0 && piece.is_marker() && !next.is_marker())
    })
}

/// Justifying a line widens all its spaces alike, in typewriter faces far past the gap between two cells.
fn is_justified(line: &Line) -> bool {
    let mut gaps: Vec<f64> = line.windows(2).map(|pair| pair[0].gap_to(&pair[1])).collect();
    gaps.sort_by(f64::total_cmp);
    let in_lower_case = line.iter().filter(|piece| piece.text.starts_with(char::is_lowercase)).count();
    line.len() > 3 && in_lower_case * 2 >= line.len() && gaps[gaps.len() - 2] - gaps[0] < 0.15
}

/// The whole line as one piece.
pub(super) fn whole(line: Line) -> Piece {
    let mut piece = join(line, |_, _| true).pop().unwrap_or_default();
    piece.text = readable(&piece.text);
    piece
}

fn join(pieces: Vec<Piece>, belongs: impl Fn(&Piece, &Piece) -> bool) -> Vec<Piece> {
    let mut joined: Vec<Piece> = Vec::new();
    for piece in pieces {
        match joined.last_mut() {
            Some(last) if belongs(last, &piece) => last.append(&piece),
            _ => joined.push(piece),
        }
    }
    joined
}

/// Text as it is typed, from glyphs as they are set: Arabic and Hebrew turned round, and ligatures spelled out.
pub(super) fn readable(text: &str) -> String {
    if text.is_ascii() {
        return text.to_owned();
    }
    let is_rightward = |c: char| matches!(c, '\u{590}'..='\u{8FF}' | '\u{FB1D}'..='\u{FEFC}');
    let letters = text.chars().filter(|c| c.is_alphabetic());
    let balance: isize = letters.map(|c| if is_rightward(c) { 1 } else { -1 }).sum();
    let bidi = BidiInfo::new(text, Some(if balance > 0 { Level::rtl() } else { Level::ltr() }));
    let mut typed = String::with_capacity(text.len());
    for paragraph in &bidi.paragraphs {
        for c in bidi.reorder_line(paragraph, paragraph.range.clone()).chars() {
            match c {
                '\u{FB00}'..='\u{FDFF}' | '\u{FE70}'..='\u{FEFC}' => typed.extend(c.nfkc()),
                _ => typed.push(c),
            }
        }
    }
    typed.nfc().collect()
}

/// The middle value, or the lower of the middle two.
pub(super) fn median(values: impl Iterator<Item = f64>) -> Option<f64> {
    let mut values: Vec<f64> = values.collect();
    let middle = values.len().checked_sub(1)? / 2;
    Some(*values.select_nth_unstable_by(middle, f64::total_cmp).1)
}

/// Whether a figure goes on in the next line. A hyphen at its end may stand for no cents.
pub(super) fn runs_on(figure: &str) -> bool {
    figure.ends_with(';') || (breaks_off(figure) && !figure.ends_with('-'))
}

/// Whether `text` ends where no label or sentence would.
pub(super) fn breaks_off(text: &str) -> bool {
    const JOINING: [&str; 14] = ["a", "an", "and", "by", "for", "in", "of", "on", "or", "the", "to", "de", "para", "y"];
    text.ends_with([',', '-', '/']) || text.rsplit(' ').next().is_some_and(|word| JOINING.contains(&word))
}
