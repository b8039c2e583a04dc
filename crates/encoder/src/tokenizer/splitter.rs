//! Splits text into words. No piece crosses from one word into the next.

use serde::Deserialize;
use unicode_properties::{GeneralCategoryGroup, UnicodeGeneralCategory};

#[derive(Deserialize)]
#[serde(tag = "type")]
pub enum Splitter {
    Sequence {
        pretokenizers: Vec<Splitter>,
    },
    WhitespaceSplit,
    /// Splits at white space, and makes each punctuation mark a word.
    #[serde(rename = "BertPreTokenizer")]
    Bert,
    /// SentencePiece's way: a space becomes a marker that opens the next word.
    Metaspace {
        replacement: char,
        add_prefix_space: Option<bool>,
        prepend_scheme: Option<String>,
    },
}

/// Calls `emit` with each word that is left once every splitter has split the words of the one before it.
pub fn split(splitters: &[Splitter], text: &str, emit: &mut dyn FnMut(&str)) {
    if text.is_empty() {
        return;
    }
    let [splitter, rest @ ..] = splitters else { return emit(text) };
    let mut emit = |word: &str| split(rest, word, emit);
    match splitter {
        Splitter::Sequence { pretokenizers } => split(pretokenizers, text, &mut emit),
        Splitter::WhitespaceSplit => text.split_whitespace().for_each(emit),
        Splitter::Bert => {
            for run in text.split_whitespace().flat_map(|word| word.split_inclusive(is_punctuation)) {
                let word = run.strip_suffix(is_punctuation).unwrap_or(run);
                emit(word);
                emit(&run[word.len()..]);
            }
        }
        Splitter::Metaspace { replacement, add_prefix_space, prepend_scheme } => {
            let marks_first_word = *add_prefix_space != Some(false) && prepend_scheme.as_deref() != Some("never");
            let mut marked = String::new();
            for (index, word) in text.split([' ', *replacement]).enumerate() {
                marked.clear();
                if index > 0 || (marks_first_word && !word.is_empty()) {
                    marked.push(*replacement);
                }
                marked.push_str(word);
                emit(&marked);
            }
        }
    }
}

fn is_punctuation(c: char) -> bool {
    if c.is_ascii() {
        c.is_ascii_punctuation()
    } else {
        c.general_category_group() == GeneralCategoryGroup::Punctuation
    }
}
