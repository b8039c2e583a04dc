//! The gate between a language model and the reader. Text goes in as it is generated, and only whole sentences
//! whose facts stand in the passages that they cite come out.

use std::collections::HashSet;
use std::mem::take;
use std::sync::LazyLock;

use citewell_extract::sentences;
use regex::{Captures, Regex};

use crate::facts::{self, Fact};

static MARKER: LazyLock<Regex> = LazyLock::new(|| Regex::new(r" ?\[(\d[\d, ]*)\]").expect("a valid pattern"));
static ITEM: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^[\s*]*(?:(?<step>(?i:step|paso) [0-9]{1,2}\b[.:]?|[0-9]{1,2}[.)])[* ]|[-•*] )")
        .expect("a valid pattern")
});

/// Checks one answer against its passages, which the model knows as `[1]`, `[2]` and so on.
pub struct Checker {
    passages: Vec<HashSet<Fact>>,
    /// Text that is not yet a whole sentence.
    unfinished: String,
    /// Sentences that are judged together: those that wait for their paragraph's marker, or a whole list.
    group: Vec<String>,
    is_thinking: bool,
    /// Sentences that passed but cite nothing. They go out only along with, or after, one that does.
    held: String,
    /// The passages cited so far, in the order in which the reader meets them, each with the sentences that cite it.
    cited: Vec<(usize, String)>,
    withheld: u64,
}

fn opens_list(sentence: &str) -> bool {
    ITEM.is_match(sentence) || MARKER.replace_all(sentence, "").trim_end_matches(['*', ' ', '\n']).ends_with(':')
}

impl Checker {
    /// A checker for an answer written from these passages.
    pub fn new(passages: &[String]) -> Self {
        Self {
            passages: passages.iter().map(|passage| facts::supported(passage)).collect(),
            unfinished: String::new(),
            group: Vec::new(),
            is_thinking: false,
            held: String::new(),
            cited: Vec::new(),
            withheld: 0,
        }
    }

    /// Takes more of the model's text, and returns what may now be sent.
    pub fn push(&mut self, text: &str) -> String {
        self.unfinished.push_str(text);
        let mut ranges = sentences(&self.unfinished);
        let rest = self.unfinished.split_off(ranges.pop().map_or(0, |last| last.start));
        let finished = std::mem::replace(&mut self.unfinished, rest);
        ranges.into_iter().for_each(|range| self.add(&finished[range]));
        self.release()
    }

    /// Takes the end of the model's text, and returns what is left to send.
    pub fn finish(&mut self) -> String {
        let last = take(&mut self.unfinished);
        self.add(last.trim_end());
        self.judge();
        self.release()
    }

    /// For each marker that was sent, from `[1]` on: its passage's place, and the sentences that bear it.
    pub fn cited(&self) -> &[(usize, String)] {
        &self.cited
    }

    /// How many sentences were kept back for an unsupported fact.
    pub fn withheld(&self) -> u64 {
        self.withheld
    }

    fn release(&mut self) -> String {
        if self.cited.is_empty() { String::new() } else { take(&mut self.held) }
    }

    fn add(&mut self, sentence: &str) {
        // Reasoning models open with notes to themselves.
        self.is_thinking |= sentence.contains("<think>");
        let after_thoughts = sentence.rsplit_once("</think>").map(|(_, rest)| rest.trim_start());
        self.is_thinking &= after_thoughts.is_none();
        let sentence = after_thoughts.unwrap_or(sentence);
        if self.is_thinking || sentence.trim().is_empty() {
            return;
        }
        if MARKER.replace_all(sentence, "").trim().is_empty() {
            if let Some(last) = self.group.last_mut() {
                *last = format!("{} {}", last.trim_end(), sentence.trim_start());
            }
            return;
        }
        let (in_list, last) =
            (self.group.iter().any(|earlier| opens_list(earlier)), self.group.last().map_or("", String::as_str));
        let leaves_group =
            if in_list { last.ends_with('\n') && !ITEM.is_match(sentence) } else { last.ends_with("\n\n") };
        if leaves_group {
            self.judge();
        }
        self.group.push(sentence.to_owned());
        if MARKER.is_match(sentence) && !self.group.iter().any(|sentence| opens_list(sentence)) {
            self.judge();
        }
    }

    fn places(&self, text: &str) -> Vec<usize> {
        let numbers = |marker: Captures<'_>| {
            marker[1].split([',', ' ']).filter_map(|number| number.parse().ok()).collect::<Vec<usize>>()
        };
        MARKER
            .captures_iter(text)
            .flat_map(numbers)
            .filter_map(|number| number.checked_sub(1))
            .filter(|place| *place < self.passages.len())
            .collect()
    }

    /// A sentence without a marker is covered by the next one in its group, or else by the one before it.
    fn judge(&mut self) {
        let group = take(&mut self.group);
        let verdicts: Vec<bool> = (0..group.len())
            .map(|at| {
                let covering =
                    group[at..].iter().chain(group[..at].iter().rev()).find(|sentence| MARKER.is_match(sentence));
                self.holds(&group[at], &covering.map(|sentence| self.places(sentence)).unwrap_or_default())
            })
            .collect();
        // A procedure with a step missing is worse than none, and a marker that goes takes those it covered with it.
        let is_procedure =
            group.iter().any(|sentence| ITEM.captures(sentence).is_some_and(|item| item.name("step").is_some()));
        let is_broken =
            group.iter().zip(&verdicts).any(|(sentence, holds)| !holds && (is_procedure || MARKER.is_match(sentence)));
        let said: String =
            group.iter().zip(&verdicts).filter(|(_, holds)| **holds).map(|(sentence, _)| sentence.as_str()).collect();
        for (sentence, holds) in group.iter().zip(verdicts) {
            let stands_alone = !is_procedure && MARKER.is_match(sentence);
            if holds && (!is_broken || stands_alone) {
                self.send(sentence, &said);
            } else {
                self.withheld += 1;
            }
        }
    }

    fn holds(&self, sentence: &str, places: &[usize]) -> bool {
        // Taking out a marker can join what stood around it into a new number or marker, so the joined form counts too.
        let [spaced, joined] =
            [" ", ""].map(|gap| MARKER.replace_all(&ITEM.replace(sentence, ""), gap).replace('*', ""));
        let is_supported = |fact: Fact| places.iter().any(|&place| self.passages[place].contains(&fact));
        !MARKER.is_match(&joined)
            && facts::claimed(&spaced).into_iter().chain(facts::claimed(&joined)).all(is_supported)
    }

    /// Queues a sentence with its markers renumbered. `said` is all that those markers vouch for.
    fn send(&mut self, sentence: &str, said: &str) {
        let said = MARKER.replace_all(said, "");
        let renumbered = MARKER.replace_all(sentence, |marker: &Captures<'_>| {
            let markers: String = self.places(&marker[0]).into_iter().map(|place| self.cite(place, &said)).collect();
            if markers.is_empty() || !marker[0].starts_with(' ') { markers } else { format!(" {markers}") }
        });
        self.held.push_str(&renumbered);
    }

    fn cite(&mut self, place: usize, said: &str) -> String {
        let at = self.cited.iter().position(|(cited, _)| *cited == place).unwrap_or_else(|| {
            self.cited.push((place, String::new()));
            self.cited.len() - 1
        });
        self.cited[at].1.push_str(said);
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
    fn a_marker_covers_its_paragraph_or_list() {
        for text in [
            "It is $435. Pay it. [1]",
            "Do this [1]:\n1. $435 is due.\n2. Sign it.",
            "Step 1: pay $435.\nStep 2: sign [1].",
        ] {
            assert_eq!(checked([text.replace("[1]", "[2]")]), text);
        }
        assert_eq!(checked(["<think>It is $9. Hm.</think>\nIt is $435.\n[2]"]), "It is $435. [1]");
    }

    #[test]
    fn a_procedure_goes_whole_or_not_at_all() {
        assert_eq!(checked(["Do this [2]:\n1. Pay $20.\n2. Sign it [2].\nParking is $5 [1]."]), "Parking is $5 [1].");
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
