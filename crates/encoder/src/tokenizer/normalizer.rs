//! Rewrites text into the form that a vocabulary was learned from.

use serde::Deserialize;
use spm_precompiled::Precompiled;
use unicode_normalization::UnicodeNormalization;
use unicode_properties::{GeneralCategory, UnicodeGeneralCategory};

#[derive(Deserialize)]
#[serde(tag = "type")]
pub enum Normalizer {
    Sequence {
        normalizers: Vec<Normalizer>,
    },
    /// SentencePiece's table of replacements, which is close to NFKC.
    Precompiled(Precompiled),
    Replace {
        pattern: Pattern,
        content: String,
    },
    Strip {
        strip_left: bool,
        strip_right: bool,
    },
    Lowercase,
    #[serde(rename = "NFKC")]
    Nfkc,
    #[serde(rename = "BertNormalizer")]
    Bert {
        clean_text: bool,
        handle_chinese_chars: bool,
        strip_accents: Option<bool>,
        lowercase: bool,
    },
}

#[derive(Deserialize)]
pub enum Pattern {
    String(String),
    Regex(KnownRegex),
}

/// The one regular expression that these tokenizers use does not call for an engine.
#[derive(Deserialize)]
pub enum KnownRegex {
    #[serde(rename = " {2,}")]
    RunOfSpaces,
}

impl Normalizer {
    pub fn apply(&self, mut text: String) -> String {
        match self {
            Self::Sequence { normalizers } => normalizers.iter().fold(text, |text, normalizer| normalizer.apply(text)),
            Self::Precompiled(table) => table.normalize_string(&text),
            Self::Replace { pattern: Pattern::String(pattern), content } => text.replace(pattern, content),
            Self::Replace { pattern: Pattern::Regex(KnownRegex::RunOfSpaces), content } => {
                replace_space_runs(&text, content)
            }
            Self::Strip { strip_left, strip_right } => {
                let text = if *strip_left { text.trim_start() } else { &text };
                if *strip_right { text.trim_end() } else { text }.into()
            }
            // `str::to_lowercase` would give a final sigma its own form, which vocabularies do not expect.
            Self::Lowercase => text.chars().flat_map(char::to_lowercase).collect(),
            Self::Nfkc => text.nfkc().collect(),
            &Self::Bert { clean_text, handle_chinese_chars, strip_accents, lowercase } => {
                if clean_text {
                    text = text
                        .chars()
                        .filter(|&c| !is_noise(c))
                        .map(|c| if c.is_whitespace() { ' ' } else { c })
                        .collect();
                }
                if handle_chinese_chars {
                    text = isolate_ideographs(&text);
                }
                if strip_accents.unwrap_or(lowercase) {
                    text = text.nfd().filter(|c| c.general_category() != GeneralCategory::NonspacingMark).collect();
                }
                if lowercase { Self::Lowercase.apply(text) } else { text }
            }
        }
    }
}

fn replace_space_runs(mut text: &str, replacement: &str) -> String {
    let mut result = String::with_capacity(text.len());
    while let Some((before, after)) = text.split_once("  ") {
        result.extend([before, replacement]);
        text = after.trim_start_matches(' ');
    }
    result + text
}

fn is_noise(c: char) -> bool {
    use GeneralCategory::{Control, Format, PrivateUse};
    match c {
        '\t' | '\n' | '\r' => false,
        char::REPLACEMENT_CHARACTER => true,
        _ => matches!(c.general_category(), Control | Format | PrivateUse),
    }
}

/// Makes each CJK ideograph a word.
fn isolate_ideographs(text: &str) -> String {
    let mut result = String::with_capacity(text.len());
    for c in text.chars() {
        match u32::from(c) {
            0x3400..=0x4DBF
            | 0x4E00..=0x9FFF
            | 0xF900..=0xFAFF
            | 0x2_0000..=0x2_A6DF
            | 0x2_A700..=0x2_B81F
            | 0x2_B920..=0x2_CEAF
            | 0x2_F800..=0x2_FA1F => result.extend([' ', c, ' ']),
            _ => result.push(c),
        }
    }
    result
}
