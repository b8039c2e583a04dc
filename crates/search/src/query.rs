//! A question as a row of phrases, each with the other ways in which a page might word it.

use crate::Language;
use crate::glossary::{ENGLISH, LONGEST_PHRASE, SPANISH};
use crate::words::{split, terms};

/// A question, read with the glossary of its language.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Query {
    text: String,
    /// The distinct ones that carry meaning.
    phrases: Vec<Phrase>,
}

/// A word of a question, or a few that the glossary has as one entry.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Phrase {
    /// As it was typed, then as the glossary has it.
    pub(crate) wordings: Vec<Wording>,
    /// The place of its likeliest English wording.
    pub(crate) english: usize,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Wording {
    text: String,
    pub terms: Vec<String>,
}

impl Phrase {
    fn new(typed: &str, others: Vec<&str>, is_spanish: bool) -> Self {
        let wordings = [typed].into_iter().chain(others).map(|text| Wording { text: text.into(), terms: terms(text) });
        let wordings: Vec<_> = wordings.collect();
        Self { english: usize::from(is_spanish && wordings.len() > 1), wordings }
    }

    /// Its terms in English.
    pub fn terms(&self) -> &[String] {
        &self.wordings[self.english].terms
    }

    /// The terms of all its wordings.
    pub fn all_terms(&self) -> impl Iterator<Item = &String> {
        self.wordings.iter().flat_map(|wording| &wording.terms)
    }

    fn has_meaning(&self) -> bool {
        let typed = &self.wordings[0];
        !self.terms().is_empty() && (!typed.terms.is_empty() || typed.text.contains(' '))
    }

    /// The place of the first wording that is whole among a text's terms.
    fn found_in(&self, terms: &[String]) -> Option<usize> {
        let is_there =
            |wording: &Wording| !wording.terms.is_empty() && wording.terms.iter().all(|term| terms.contains(term));
        self.wordings.iter().position(is_there)
    }

    /// How much of it is among a text's terms, from 0 to 1.
    pub fn share_in(&self, terms: &[String]) -> f32 {
        let part =
            |own: &[String]| own.iter().filter(|term| terms.contains(term)).count() as f32 / own.len().max(1) as f32;
        if self.found_in(terms).is_some() { 1.0 } else { part(self.terms()).max(part(&self.wordings[0].terms)) }
    }
}

impl Query {
    /// Reads a question in whatever language it seems to be in.
    pub fn new(text: &str) -> Self {
        Self::in_language(text, Language::of_message(text, None))
    }

    /// Reads a question, taking the longest entry of the glossary at each word.
    pub fn in_language(text: &str, language: Language) -> Self {
        let is_spanish = language == Language::SPANISH;
        let glossary = if is_spanish { &SPANISH } else { &ENGLISH };
        let words: Vec<&str> = split(text).collect();
        let mut phrases = Vec::<Phrase>::new();
        let mut rest = &words[..];
        while !rest.is_empty() {
            let typed = |len: usize| rest[..len].join(" ").to_lowercase();
            let entry = |len: usize| Some((len, glossary.look_up(&typed(len))?));
            let (len, others) = (1..=LONGEST_PHRASE.min(rest.len())).rev().find_map(entry).unwrap_or((1, Vec::new()));
            let phrase = Phrase::new(&typed(len), others, is_spanish);
            if phrase.has_meaning() && phrases.iter().all(|earlier| earlier.terms() != phrase.terms()) {
                phrases.push(phrase);
            }
            rest = &rest[len..];
        }
        Self { text: text.to_owned(), phrases }
    }

    /// The question as it was typed.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The distinct phrases that carry meaning.
    pub fn phrases(&self) -> impl Iterator<Item = &Phrase> {
        self.phrases.iter()
    }

    /// The share of its phrases that a text has, in any wording.
    pub fn share_in(&self, text: &str) -> f32 {
        let own = terms(text);
        self.phrases().map(|phrase| phrase.share_in(&own)).sum::<f32>() / self.phrases.len().max(1) as f32
    }

    /// The question, followed in brackets by any other wordings of its phrases that a text has. The reader knows fewer
    /// synonyms and translations than the glossary.
    pub fn worded_for(&self, text: &str) -> String {
        let own = terms(text);
        let others = self.phrases.iter().filter_map(|phrase| {
            let other = phrase.found_in(&own).filter(|at| *at > 0)?;
            Some(phrase.wordings[other].text.as_str())
        });
        let others = others.collect::<Vec<_>>().join(", ");
        if others.is_empty() { self.text.clone() } else { format!("{} ({others})", self.text) }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    #[test]
    fn a_question_takes_on_only_the_wordings_that_a_text_has() {
        let text = "Interpreters are provided in small claims cases.";
        for (asked, worded) in [
            ("Can't my lawyer be my translator?", "Can't my lawyer be my translator? (interpreter)"),
            (
                "¿Hay traductor para reclamos menores?",
                "¿Hay traductor para reclamos menores? (interpreter, small claims)",
            ),
            ("Where do I park?", "Where do I park?"),
        ] {
            assert_eq!(Query::new(asked).worded_for(text), worded);
        }
        assert_eq!(Query::new("intérprete para el divorcio").share_in(text), 0.5);
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn any_question_has_its_own_words_and_survives_rewording(question in "(¿|İ|[a-z]{1,6}|fee|corte|\\PC| ){0,30}") {
            prop_assert!(Query::new(&question).worded_for("cost court").starts_with(&question));
            let query = Query::new(&question.to_lowercase());
            let mut typed = query.phrases().filter(|phrase| !phrase.wordings[0].terms.is_empty());
            prop_assert!(typed.all(|phrase| phrase.share_in(&terms(query.text())) == 1.0));
        }
    }
}
