//! Note marks, symbols and tick boxes in RTF. `anydoc` is given a copy in which they are plain text.

use std::collections::HashMap;

use super::rtf::Token;
use crate::look::Look;
use crate::spelling::Speller;
use crate::symbols::{self, Face};

/// A form's tick box with this result is as its default has it.
const UNTOUCHED: i32 = 25;

pub(super) fn spelled_out(bytes: &[u8]) -> Vec<u8> {
    let mut reader = Reader::default();
    let mut rest = bytes;
    let mut follows_word = false;
    while !rest.is_empty() {
        let (token, length) = escaped_byte(rest).map_or_else(|| Token::at(rest), |byte| (Token::Text(byte), 4));
        let source;
        (source, rest) = rest.split_at(length);
        // A space ends a control word, and the file's line breaks mean nothing.
        let is_layout = matches!(source, b"\r" | b"\n") || (follows_word && source == b" ");
        follows_word = matches!(token, Token::Word(..));
        if is_layout { reader.copy.extend_from_slice(source) } else { reader.take(token, source) }
    }
    reader.copy
}

/// The byte that a start such as `\'e9` stands for.
fn escaped_byte(bytes: &[u8]) -> Option<u8> {
    u8::from_str_radix(str::from_utf8(bytes.strip_prefix(br"\'")?.get(..2)?).ok()?, 16).ok()
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Place {
    #[default]
    Body,
    FontTable,
    /// What a field is to show.
    Instruction,
    /// Definitions, pictures, and the marks of a list, which are judged by their codes.
    Apparatus,
}

/// What a group passes on to those within it.
#[derive(Clone, Copy, Default)]
struct State {
    place: Place,
    font: Option<i32>,
    is_raised: bool,
    /// How many bytes follow each Unicode character for the sake of older programs, if not one.
    substitutes: Option<i32>,
}

/// The field in hand.
#[derive(Default)]
struct Field {
    instruction: String,
    result: Option<i32>,
    default: Option<i32>,
}

#[derive(Default)]
struct Reader {
    copy: Vec<u8>,
    state: State,
    outer: Vec<State>,
    font_names: HashMap<i32, String>,
    field: Field,
    /// How many of the next bytes are substitutes.
    to_skip: i32,
    speller: Speller,
}

impl Reader {
    fn take(&mut self, token: Token<'_>, source: &[u8]) {
        let mut spelled = None;
        match token {
            Token::Open => self.outer.push(self.state),
            Token::Close => (self.state, self.to_skip) = (self.outer.pop().unwrap_or_default(), 0),
            Token::Text(_) if self.to_skip > 0 => self.to_skip -= 1,
            Token::Text(byte) => spelled = self.take_character(byte.into()),
            Token::Word(b"u", Some(number)) => {
                self.to_skip = self.state.substitutes.unwrap_or(1);
                let character = char::from_u32((number as u16).into());
                if let Some(text) = character.and_then(|character| self.take_character(character)) {
                    self.write(&text);
                    // A space of no width, which is dropped, takes the substitutes with it.
                    return self.copy.extend_from_slice(br"\u8203");
                }
            }
            Token::Word(b"fldrslt", _) => {
                self.copy.extend_from_slice(source);
                let field = std::mem::take(&mut self.field);
                return field.shown().into_iter().for_each(|text| self.write(&text));
            }
            Token::Word(word, number) => self.take_word(word, number),
            Token::Other => {}
        }
        match spelled {
            Some(text) => self.write(&text),
            None => self.copy.extend_from_slice(source),
        }
    }

    /// Returns its plain spelling, if that differs.
    fn take_character(&mut self, character: char) -> Option<String> {
        match self.state.place {
            Place::FontTable => self.font_names.entry(self.state.font?).or_default().push(character),
            Place::Instruction => self.field.instruction.push(character),
            Place::Apparatus => {}
            Place::Body => {
                let name = self.state.font.and_then(|font| self.font_names.get(&font)?.split(';').next());
                let look = Look { face: name.map(Face::named), ..Look::raised(self.state.is_raised) };
                return self.speller.respell(character.encode_utf8(&mut [0; 4]), look);
            }
        }
        None
    }

    fn take_word(&mut self, word: &[u8], number: Option<i32>) {
        let state = &mut self.state;
        match word {
            b"fonttbl" => state.place = Place::FontTable,
            b"fldinst" => (state.place, self.field) = (Place::Instruction, Field::default()),
            b"stylesheet" | b"listtable" | b"listtext" | b"pntext" | b"pn" | b"pict" | b"objdata" | b"datafield"
            | b"panose" | b"falt" | b"bkmkstart" | b"bkmkend" | b"formfield" | b"sp" => state.place = Place::Apparatus,
            b"f" => state.font = number,
            b"uc" => state.substitutes = number,
            b"super" => state.is_raised = true,
            b"up" => state.is_raised = number != Some(0),
            b"nosupersub" | b"sub" => state.is_raised = false,
            b"plain" => (state.font, state.is_raised) = (None, false),
            b"ffres" => self.field.result = number,
            b"ffdefres" => self.field.default = number,
            b"par" | b"pard" | b"cell" | b"tab" | b"line" => self.speller.part(),
            _ => {}
        }
    }

    fn write(&mut self, text: &str) {
        let characters: String = text.encode_utf16().map(|unit| format!(r"\u{}", unit as i16)).collect();
        self.copy.extend(format!(r"{{\uc0{characters}}}").bytes());
    }
}

impl Field {
    /// What Word draws for a symbol or a tick box. It leaves the result of such a field empty.
    fn shown(self) -> Option<String> {
        let mut words = self.instruction.split_whitespace();
        match words.next()? {
            "FORMCHECKBOX" => {
                let state = self.result.filter(|&result| result != UNTOUCHED).or(self.default);
                Some(if state == Some(1) { "[x] " } else { "[ ] " }.into())
            }
            "SYMBOL" => {
                let code = symbols::private(words.next()?.parse().ok()?);
                let mut text = String::new();
                Face::named(self.instruction.split('"').nth(1)?).spell(code, &mut text);
                Some(text)
            }
            _ => None,
        }
    }
}
