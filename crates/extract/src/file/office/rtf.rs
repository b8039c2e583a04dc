//! Tracked deletions and hidden text in RTF.
//!
//! `anydoc` reads both as ordinary text, so a fee changed from $10 to $20 would come out as "$10$20". It does know what
//! is struck through, which is left out. So it is given a copy in which all such text is.

use memchr::memmem;

use super::styles::{Style, Styles};
use crate::look::{Colour, Look, Rgb};

/// The copy, and whether the document has hidden text.
pub(super) fn strike_unseen(bytes: &[u8]) -> (Vec<u8>, bool) {
    let has_any = |words: &[&str]| words.iter().any(|word| memmem::find(bytes, word.as_bytes()).is_some());
    let mut reader = Reader {
        has_backdrop: has_any(&[r"\background", r"\shpfblwtxt1", r"\shptxt"]),
        has_shaded_cells: has_any(&[r"\clcbpat", r"\clshdng", r"\trcbpat"]),
        ..Reader::default()
    };
    let mut copy = Vec::with_capacity(bytes.len());
    let mut is_copy_struck = vec![false];
    let mut rest = bytes;
    while !rest.is_empty() {
        let (token, length) = Token::at(rest);
        reader.take(&token);
        match token {
            Token::Open => is_copy_struck.push(is_copy_struck.last() == Some(&true)),
            Token::Close => drop(is_copy_struck.pop()),
            _ => {}
        }
        let source;
        (source, rest) = rest.split_at(length);
        let is_gone = reader.state.is_struck || reader.state.is_deleted || reader.look().hides_text();
        let (Token::Word(word, _), Some(is_struck)) = (token, is_copy_struck.last_mut()) else {
            copy.extend_from_slice(source);
            continue;
        };
        copy.extend_from_slice(source);
        if *is_struck != is_gone || matches!(word, b"plain" | b"strike" | b"striked") {
            // What ended the word before now ends this one.
            copy.extend_from_slice(if is_gone { br"\strike1" } else { br"\strike0" });
            *is_struck = is_gone;
        }
    }
    (copy, reader.has_hidden_text)
}

#[derive(Clone, Copy)]
pub(super) enum Token<'a> {
    Open,
    Close,
    /// A control word and its number.
    Word(&'a [u8], Option<i32>),
    Text(u8),
    Other,
}

impl<'a> Token<'a> {
    /// The token that `bytes` start with, and its length.
    pub fn at(bytes: &'a [u8]) -> (Self, usize) {
        let [b'\\', rest @ ..] = bytes else {
            return match bytes[0] {
                b'{' => (Self::Open, 1),
                b'}' => (Self::Close, 1),
                byte => (Self::Text(byte), 1),
            };
        };
        let (word, rest) = rest.split_at(rest.iter().take_while(|byte| byte.is_ascii_alphabetic()).count());
        if word.is_empty() {
            return (Self::Other, bytes.len().min(2));
        }
        let sign = usize::from(rest.first() == Some(&b'-'));
        let digits = sign + rest[sign..].iter().take_while(|byte| byte.is_ascii_digit()).count();
        let number: Option<i32> = String::from_utf8_lossy(&rest[..digits]).parse().ok();
        let length = 1 + word.len() + digits;
        match (word, number.and_then(|number| usize::try_from(number).ok())) {
            (b"bin", Some(size)) => (Self::Other, bytes.len().min(length + 1 + size)),
            _ => (Self::Word(word, number), length),
        }
    }
}

/// What a group passes on to those within it.
#[derive(Clone, Copy, Default)]
struct State {
    run: Look,
    paragraph: Look,
    /// What their named styles add.
    run_style: Look,
    paragraph_style: Look,
    is_struck: bool,
    is_deleted: bool,
    is_in_table: bool,
    place: Place,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Place {
    #[default]
    Body,
    ColourTable,
    StyleSheet,
    /// Definitions, and marks for an index, which are hidden text of no reader's concern.
    Apparatus,
}

#[derive(Default)]
struct Reader {
    state: State,
    outer: Vec<State>,
    colours: Vec<Option<Rgb>>,
    /// The entry of the colour table that is being read. One without channels is the automatic colour.
    colour: Option<Rgb>,
    styles: Styles,
    /// The number and the parent of the style that is being defined. One without a number is style 0.
    definition: (i32, Option<i32>),
    has_backdrop: bool,
    has_shaded_cells: bool,
    has_hidden_text: bool,
}

impl Reader {
    fn look(&self) -> Look {
        let is_plain = !(self.has_backdrop || (self.state.is_in_table && self.has_shaded_cells));
        let page = Look::on(if is_plain { Colour::WHITE } else { Colour::Unknown });
        let State { run, run_style, paragraph, paragraph_style, place, .. } = self.state;
        let paragraph = paragraph.based_on(paragraph_style).within(page);
        if place == Place::Body { run.based_on(run_style).within(paragraph) } else { page }
    }

    /// Its colours do not count. Writers repeat those in the text, and where they do not, the text has others.
    fn define_style(&mut self) {
        let (number, parent) = std::mem::take(&mut self.definition);
        let look = Look { is_hidden: self.state.run.is_hidden, ..Look::default() };
        self.styles.0.insert(number.to_string(), Style { look, parent: parent.map(|parent| parent.to_string()) });
    }

    fn take(&mut self, token: &Token<'_>) {
        match *token {
            Token::Open => self.outer.push(self.state),
            Token::Close => self.state = self.outer.pop().unwrap_or_default(),
            Token::Word(word, number) => self.take_word(word, number),
            Token::Text(b';') if self.state.place == Place::ColourTable => self.colours.push(self.colour.take()),
            Token::Text(b';') if self.state.place == Place::StyleSheet => self.define_style(),
            Token::Text(byte) => self.has_hidden_text |= byte.is_ascii_alphanumeric() && self.look().hides_text(),
            Token::Other => {}
        }
    }

    fn take_word(&mut self, word: &[u8], number: Option<i32>) {
        let is_on = number != Some(0);
        let listed = number.and_then(|number| *self.colours.get(usize::try_from(number).ok()?)?).map(Colour::Plain);
        let named = || self.styles.look(&number.unwrap_or(0).to_string());
        let state = &mut self.state;
        match word {
            b"colortbl" => state.place = Place::ColourTable,
            b"stylesheet" => state.place = Place::StyleSheet,
            b"s" | b"cs" | b"ds" | b"ts" if state.place == Place::StyleSheet => self.definition.0 = number.unwrap_or(0),
            b"sbasedon" => self.definition.1 = number,
            b"s" => state.paragraph_style = named(),
            b"cs" => state.run_style = named(),
            b"listtable" | b"fldinst" | b"xe" | b"tc" => state.place = Place::Apparatus,
            b"red" | b"green" | b"blue" => {
                let channel = [&b"red"[..], b"green"].iter().position(|name| *name == word).unwrap_or(2);
                self.colour.get_or_insert(Rgb::BLACK).0[channel] = number.unwrap_or(0) as u8;
            }
            b"plain" => {
                let plain = Look::default();
                *state = State { run: plain, run_style: plain, is_struck: false, is_deleted: false, ..*state };
            }
            b"pard" => {
                let plain = Look::default();
                *state = State { paragraph: plain, paragraph_style: plain, is_in_table: false, ..*state };
            }
            b"intbl" => state.is_in_table = true,
            b"strike" | b"striked" => state.is_struck = is_on,
            b"deleted" => state.is_deleted = is_on,
            b"v" => state.run.is_hidden = Some(is_on),
            b"fs" => state.run.size = number.filter(|&size| size > 0).map(|half_points| f64::from(half_points) / 2.0),
            b"cf" => state.run.ink = listed,
            b"highlight" => state.run.highlight = listed.filter(|_| is_on),
            b"cb" | b"chcbpat" => state.run.ground = listed.filter(|_| is_on),
            b"cbpat" => state.paragraph.ground = listed.filter(|_| is_on),
            b"chshdng" if is_on => state.run.ground = Some(Colour::Unknown),
            b"shading" if is_on => state.paragraph.ground = Some(Colour::Unknown),
            _ => {}
        }
    }
}
