//! Fonts that draw tick boxes and signs in the places of letters.

use std::ops::RangeInclusive;

/// Where programs put the codes of such a font, to keep them from passing for letters.
const PRIVATE: RangeInclusive<char> = '\u{F020}'..='\u{F0FF}';

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Face {
    /// Any font of letters.
    Ordinary,
    Symbol,
    Wingdings,
    Wingdings2,
    Webdings,
    /// What documents that began in WordPerfect have for their punctuation.
    WordPerfect,
}

impl Face {
    /// By the name of a font, or the first of a list of them.
    pub fn named(names: &str) -> Self {
        let first = names.split(',').next().unwrap_or_default();
        match &*first.trim_matches([' ', '"', '\'']).to_ascii_lowercase() {
            "symbol" => Self::Symbol,
            // LibreOffice numbers the fonts that it declares twice.
            "wingdings" | "wingdings1" => Self::Wingdings,
            "wingdings 2" => Self::Wingdings2,
            "webdings" => Self::Webdings,
            "wp typographicsymbols" => Self::WordPerfect,
            _ => Self::Ordinary,
        }
    }

    /// Adds what a character shows in this font to `text`. A symbol that is not known stays one, by [`is_unknown`].
    pub fn spell(self, c: char, text: &mut String) {
        let code = u8::try_from(c).ok().or(is_unknown(c).then_some(c as u8));
        match code.filter(|&code| code > b' ' && c != '\u{A0}' && self != Self::Ordinary) {
            None => text.push(c),
            Some(code) => match self.meaning(code) {
                Some(meaning) => text.push_str(meaning),
                // Its digits and punctuation are the usual ones.
                None if self == Self::Symbol && (c.is_ascii() || code < b'@') => text.push(code.into()),
                None => text.push(private(code)),
            },
        }
    }

    fn meaning(self, code: u8) -> Option<&'static str> {
        Some(match (self, code) {
            (Self::Wingdings, 0x6F..=0x72 | 0xA8) | (Self::Wingdings2, 0x2A | 0xA3) | (Self::Webdings, 0x63) => "[ ]",
            (Self::Wingdings, 0x78 | 0xFD | 0xFE) | (Self::Wingdings2, 0x51..=0x54) => "[x]",
            (Self::Wingdings, 0xFC) | (Self::Wingdings2, 0x50) | (Self::Webdings, 0x61) | (Self::Symbol, 0xD6) => "✓",
            (Self::Wingdings, 0xFB) | (Self::Wingdings2, 0x4F) | (Self::Webdings, 0x72) => "✗",
            (Self::Wingdings, 0x6C | 0x6E | 0x75 | 0x76 | 0x9F | 0xA7 | 0xD8) | (Self::Symbol, 0xB7) => "•",
            (Self::Wingdings, 0xE0 | 0xE8) | (Self::Symbol, 0xAE) => "→",
            (Self::Symbol, 0xA3) => "≤",
            (Self::Symbol, 0xB3) => "≥",
            (Self::Symbol, 0xB9) => "≠",
            (Self::Symbol, 0xBB) => "≈",
            (Self::Symbol, 0xB0) => "°",
            (Self::Symbol, 0xB1) => "±",
            (Self::Symbol, 0xB4) => "×",
            (Self::Symbol, 0xB8) => "÷",
            (Self::Symbol, 0xBE) | (Self::WordPerfect, b'C') => "—",
            (Self::WordPerfect, b'B') => "–",
            (Self::WordPerfect, b'\'') => "§",
            (Self::WordPerfect, b'&') => "¶",
            (Self::WordPerfect, b'A') => "“",
            (Self::WordPerfect, b'@') => "”",
            (Self::WordPerfect, b'=') => "’",
            _ => return None,
        })
    }
}

/// The character that stands for a code of a symbol font.
pub(crate) fn private(code: u8) -> char {
    char::from_u32(0xF000 + u32::from(code)).expect("the private use area has no gaps")
}

/// Whether a character is a code of a symbol font that has not been spelled out.
pub(crate) fn is_unknown(c: char) -> bool {
    PRIVATE.contains(&c)
}

/// Spells out the symbols whose font was not stated, where a code has only one likely meaning.
pub(crate) fn guessed(text: &str) -> String {
    let mut spelled = String::with_capacity(text.len());
    for c in text.chars() {
        let face = match c {
            '\u{F0A8}' | '\u{F0FB}'..='\u{F0FE}' | '\u{F0A7}' => Face::Wingdings,
            '\u{F0B7}' => Face::Symbol,
            _ => Face::Ordinary,
        };
        face.spell(c, &mut spelled);
    }
    spelled
}
