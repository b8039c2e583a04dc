//! Cutting text into sentences.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

/// A citation marker after the full stop belongs to the sentence before it, which Unicode's rules do not know.
static END: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"[.!?]+["')”’*]*(?: ?\[\d[\d, ]*\])*\s+|[。！？]|\n\s*"#).expect("a valid pattern"));

const ABBREVIATIONS: &str = "mr mrs ms dr sr sra jr st ave blvd rd ste no nos núm vs inc co corp dept div sec art \
    fig ext tel hon gov cal civ proc stat rev jan feb mar apr jun jul aug sep sept oct nov dec approx ud p pp";

/// The sentences, each with the white space after it, so that together they are the whole text.
/// In a text that is still growing, all but the last are final.
pub fn sentences(text: &str) -> Vec<Range<usize>> {
    let (mut ranges, mut start) = (Vec::new(), 0);
    for end in END.find_iter(text) {
        let Some(next) = text[end.end()..].chars().next() else { break };
        let word = text[start..end.start()].rsplit([' ', '(']).next().unwrap_or_default();
        let is_abbreviation = end.as_str().trim_end() == "."
            && (ABBREVIATIONS.split(' ').any(|known| known.eq_ignore_ascii_case(word))
                || word
                    .rsplit('.')
                    .next()
                    .is_some_and(|last| last.len() == 1 && last.chars().all(char::is_alphabetic))
                || (word.len() == end.start() - start && word.chars().all(|c| c.is_ascii_digit())));
        if end.as_str().contains('\n') || !(is_abbreviation || next.is_lowercase() || next == '[') {
            ranges.push(start..end.end());
            start = end.end();
        }
    }
    ranges.extend((start < text.len()).then_some(start..text.len()));
    ranges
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
