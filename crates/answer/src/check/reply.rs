//! A model's reply, taken apart: its thoughts, its sentences and their markers.

use std::sync::LazyLock;

use citewell_extract::{ListMarker, sentences};
use regex::{Captures, Regex};

use super::{Fault, pattern};

/// Some chat templates open the thought in the prompt, so only its end is sure to show.
static END_OF_THOUGHT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?i)</(?:think|thinking|thought|reasoning)>|\[/think\]|<\|channel\|>final<\|message\|>|assistantfinal")
});
static TAG: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)<[/|a-z]|\[think\]"));
/// The ways in which models write a marker, such as `[1, 2]`, `[^1]`, `[Passage 1]` and `【1†L3】`.
static ANY_MARKER: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)[\[【［](?:\^|passage |pasaje )?([0-9][0-9, ]*)(?:†[^\]】\n]*)?[\]】］]"));
static MARKER: LazyLock<Regex> = LazyLock::new(|| pattern(r" ?\[([0-9][0-9, ]*)\]"));
static EMPHASIS: LazyLock<Regex> = LazyLock::new(|| pattern(r"\*\*|`"));
static STEP: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)^(?:step|paso) ([0-9]{1,2})\b[.:]? *"));
/// No passage can support a bare yes or no, and what follows it says the same.
static YES_OR_NO: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)^(?:yes|no|sí)(?:[.,!:;]| ?[—–])\s*(\p{L})"));

/// What the model meant for the visitor, as plain text with its markers in one form.
pub fn answer_in(reply: &str) -> String {
    let answer = END_OF_THOUGHT.split(reply).last().unwrap_or_default();
    let answer = EMPHASIS.replace_all(answer, "");
    let answer = ANY_MARKER.replace_all(answer.trim(), "[$1]");
    YES_OR_NO.replace(&answer, |found: &Captures<'_>| found[1].to_uppercase()).into_owned()
}

/// A sentence of the answer.
pub struct Sentence<'a> {
    /// As it was written, with the white space after it.
    written: &'a str,
    /// Without markers, and without a list's bullet or number.
    pub words: String,
    /// The places of the passages that it cites.
    pub cited: Vec<usize>,
    /// Its number, if it opens a step.
    pub step: Option<u32>,
    pub is_item: bool,
    /// Whether it is a heading, or ends in a colon.
    pub introduces: bool,
}

/// The places that a marker names, of those that the `count` passages have.
fn places(marker: &Captures<'_>, count: usize) -> Vec<usize> {
    let numbers = marker[1].split([',', ' ']).filter_map(|number| number.parse::<usize>().ok());
    numbers.filter(|number| (1..=count).contains(number)).map(|number| number - 1).collect()
}

impl<'a> Sentence<'a> {
    /// The sentences of an answer that was written from `count` passages.
    pub fn all_in(answer: &'a str, count: usize) -> Result<Vec<Self>, Fault> {
        // Taking out a marker must not join what stood around it into a new number or marker.
        let is_wedged =
            MARKER.find_iter(answer).any(|marker| answer[marker.end()..].starts_with(char::is_alphanumeric));
        if is_wedged || TAG.is_match(answer) || ANY_MARKER.is_match(&MARKER.replace_all(answer, "")) {
            return Err(Fault::Malformed);
        }
        let mut ranges = sentences(answer);
        // A marker on a line of its own belongs to the sentence before it.
        ranges.dedup_by(|next, last| {
            let is_bare = MARKER.replace_all(&answer[next.clone()], "").trim().is_empty();
            if is_bare {
                last.end = next.end;
            }
            is_bare
        });
        Ok(ranges.into_iter().map(|range| Self::new(&answer[range], count)).collect())
    }

    fn new(written: &'a str, count: usize) -> Self {
        let unmarked = MARKER.replace_all(written, "");
        let line = unmarked.trim().trim_start_matches(['#', ' ']);
        let bullet = ListMarker::of(line);
        let words = &line[bullet.as_ref().map_or(0, |bullet| bullet.len)..];
        let step = STEP.captures(words).and_then(|step| step[1].parse().ok());
        let words = STEP.replace(words, "").into_owned();
        Self {
            written,
            cited: MARKER.captures_iter(written).flat_map(|marker| places(&marker, count)).collect(),
            is_item: bullet.is_some(),
            introduces: written.starts_with('#') || line.ends_with(':') || (step.is_some() && words.is_empty()),
            step: step.or(bullet.and_then(|bullet| bullet.number)),
            words,
        }
    }

    /// The sentence as it is sent. A marker gets its passage's number among `order`, and one without a passage goes.
    pub fn renumbered(&self, order: &[usize], count: usize) -> String {
        let renumber = |marker: &Captures<'_>| {
            let numbers =
                places(marker, count).into_iter().filter_map(|place| order.iter().position(|at| *at == place));
            let markers: String = numbers.map(|at| format!("[{}]", at + 1)).collect();
            if markers.is_empty() || !marker[0].starts_with(' ') { markers } else { format!(" {markers}") }
        };
        MARKER.replace_all(self.written.trim_start_matches(['#', ' ']), renumber).into_owned()
    }
}
