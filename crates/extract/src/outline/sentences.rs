//! Cutting text into sentences.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

/// A citation marker after the full stop belongs to the sentence before it, which Unicode's rules do not know.
static END: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"[.!?]+["')”’*]*(?: ?\[[0-9][0-9, ]*\])*[ \t\r\n\xa0]+|[。！？]|\n[ \t\r\n]*"#)
        .expect("a valid pattern")
});

const ABBREVIATIONS: &str = "mr mrs ms dr sr sra jr st ave blvd rd ste no nos núm vs inc co corp dept div sec art \
    fig ext tel hon gov cal civ proc stat rev jan feb mar apr jun jul aug sep sept oct nov dec approx ud p pp";
/// No abbreviation is longer, in bytes, so the search for the word before a stop goes no further back.
const LONGEST_WORD: usize = 16;

/// The sentences, each with the white space after it, so that together they are the whole text.
/// In a text that is still growing, all but the last are final.
pub fn sentences(text: &str) -> Vec<Range<usize>> {
    let mut ranges = Vec::new();
    let mut start = 0;
    for end in END.find_iter(text) {
        let Some(next) = text[end.end()..].chars().next() else { break };
        let is_abbreviated = end.as_str().trim_end() == "." && ends_in_abbreviation(&text[start..end.start()]);
        let goes_on = is_abbreviated || next.is_lowercase() || next == '[';
        if end.as_str().contains('\n') || !goes_on {
            ranges.push(start..end.end());
            start = end.end();
        }
    }
    if start < text.len() {
        ranges.push(start..text.len());
    }
    ranges
}

/// Whether a stop after this start of a sentence closes an abbreviation, an initial or a list's number.
fn ends_in_abbreviation(so_far: &str) -> bool {
    let tail = &so_far[so_far.floor_char_boundary(so_far.len().saturating_sub(LONGEST_WORD))..];
    let word = tail.rsplit([' ', '(']).next().unwrap_or_default();
    let last_part = word.rsplit('.').next().unwrap_or_default();
    let is_initial = last_part.len() == 1 && last_part.chars().all(char::is_alphabetic);
    let is_list_number = word.len() == so_far.len() && word.chars().all(|c| c.is_ascii_digit());
    is_initial || is_list_number || ABBREVIATIONS.split(' ').any(|known| known.eq_ignore_ascii_case(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn abbreviations_numbers_and_markers_end_no_sentence() {
        let text = "See Dr. Ruiz at 9 a.m. Monday. It is $1.50. [1] ¿Dudas? Call.\n2. File form No. 7 [2].";
        let found: Vec<_> = sentences(text).into_iter().map(|range| text[range].trim()).collect();
        assert_eq!(
            found,
            ["See Dr. Ruiz at 9 a.m. Monday.", "It is $1.50. [1]", "¿Dudas?", "Call.", "2. File form No. 7 [2]."]
        );
    }
}
