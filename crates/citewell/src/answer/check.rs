//! The gate between a language model and the reader. Text goes in as it is generated, and only whole sentences
//! whose facts stand in the passages that they cite come out.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::facts::{self, Fact};
use super::sentences::sentences;

static MARKER: LazyLock<Regex> = LazyLock::new(|| Regex::new(r" ?\[(\d[\d, ]*)\]").expect("a valid pattern"));
static ITEM_NUMBER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^\s*[0-9]{1,2}[.)] +\pL").expect("a valid pattern"));

/// Checks one answer against its passages, which the model knows as `[1]`, `[2]` and so on.
pub struct Checker {
    passages: Vec<HashSet<Fact>>,
    unchecked: String,
    /// Sentences that passed but cite nothing. They go out only along with, or after, one that does.
    held: String,
    /// The passages cited so far, in the order in which the reader meets them, each with the sentences that cite it.
    cited: Vec<(usize, String)>,
    withheld: u64,
}

impl Checker {
    /// A checker for an answer written from these passages.
    pub fn new(passages: &[String]) -> Self {
        let passages = passages.iter().map(|passage| facts::supported(passage)).collect();
        Self { passages, unchecked: String::new(), held: String::new(), cited: Vec::new(), withheld: 0 }
    }

    /// Takes more of the model's text, and returns what may now be sent.
    pub fn push(&mut self, text: &str) -> String {
        self.unchecked.push_str(text);
        let mut ranges = sentences(&self.unchecked);
        let rest = self.unchecked.split_off(ranges.pop().map_or(0, |last| last.start));
        let finished = std::mem::replace(&mut self.unchecked, rest);
        ranges.into_iter().map(|range| self.check(&finished[range])).collect()
    }

    /// Takes the end of the model's text, and returns what is left to send.
    pub fn finish(&mut self) -> String {
        let last = std::mem::take(&mut self.unchecked);
        self.check(last.trim_end())
    }

    /// For each marker that was sent, from `[1]` on: its passage's place, and the sentences that bear it.
    pub fn cited(&self) -> &[(usize, String)] {
        &self.cited
    }

    /// How many sentences were kept back for an unsupported fact.
    pub fn withheld(&self) -> u64 {
        self.withheld
    }

    fn places(&self, marker: &Captures<'_>) -> Vec<usize> {
        let numbers = marker[1].split([',', ' ']).filter_map(|number| number.parse::<usize>().ok()?.checked_sub(1));
        numbers.filter(|place| *place < self.passages.len()).collect()
    }

    fn check(&mut self, sentence: &str) -> String {
        let places: Vec<usize> = MARKER.captures_iter(sentence).flat_map(|marker| self.places(&marker)).collect();
        // Taking out a marker can join what stood around it into a new number or marker, so the joined form counts too.
        let [spaced, joined] = [" ", ""].map(|gap| MARKER.replace_all(sentence, gap).replace('*', ""));
        let claims = [&spaced, &joined].into_iter().flat_map(|text| facts::claimed(&ITEM_NUMBER.replace(text, "x")));
        let is_supported = |fact: Fact| places.iter().any(|&place| self.passages[place].contains(&fact));
        if MARKER.is_match(&joined) || !claims.into_iter().all(is_supported) {
            self.withheld += 1;
            return String::new();
        }

        let renumbered = MARKER.replace_all(sentence, |marker: &Captures<'_>| {
            let markers: String = self.places(marker).into_iter().map(|place| self.cite(place, &joined)).collect();
            if markers.is_empty() || !marker[0].starts_with(' ') { markers } else { format!(" {markers}") }
        });
        self.held.push_str(&renumbered);
        if self.cited.is_empty() { String::new() } else { std::mem::take(&mut self.held) }
    }

    fn cite(&mut self, place: usize, sentence: &str) -> String {
        let at = self.cited.iter().position(|(cited, _)| *cited == place).unwrap_or_else(|| {
            self.cited.push((place, String::new()));
            self.cited.len() - 1
        });
        self.cited[at].1.push_str(sentence);
        format!("[{}]", at + 1)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn checked(pieces: impl IntoIterator<Item = impl AsRef<str>>) -> String {
        let mut checker = Checker::new(&["Parking costs $5.".into(), "The filing fee is $435.".into()]);
        let sent: String = pieces.into_iter().map(|piece| checker.push(piece.as_ref())).collect();
        sent + &checker.finish()
    }

    #[test]
    fn markers_are_numbered_as_met_and_unknown_ones_go() {
        assert_eq!(
            checked(["Here. Filing is $435 [2][9]. Parking is $5. [1, 2]"]),
            "Here. Filing is $435 [1]. Parking is $5. [2][1]"
        );
    }

    #[test]
    fn a_fact_must_stand_in_the_passage_cited_for_it() {
        assert_eq!(
            checked(["Filing is $5 [2]. It is $435. Parking is $5 [1].\n1. Pay there."]),
            "Parking is $5 [1].\n1. Pay there."
        );
        assert_eq!(checked(["Parking is $5[7]5 [1]."]), "");
    }

    #[test]
    fn nothing_is_sent_of_an_answer_that_cites_nothing() {
        assert_eq!(checked(["Yes. The fee is $20 [2]. Have a nice day."]), "");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(5), ..ProptestConfig::default() })]

        #[test]
        fn the_result_does_not_depend_on_how_the_stream_is_cut(text in r"(Fee|is|\$5|\$20|\[1\]|\[2\]|\[7\]|\[|\.|\. | |\n){0,24}") {
            let whole = checked([&text]);
            prop_assert!(!whole.contains("$20") && !whole.contains("[7]"));
            prop_assert_eq!(checked(text.chars().map(String::from)), whole);
        }
    }
}
