//! Other ways to say a word or phrase: English for Spanish, and official English for everyday English.
//!
//! Each line of `glossary/*.txt` is `phrase: wording, wording`, likeliest first. A language model wrote them.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::LazyLock;

use crate::words::Form;

/// The most words that an entry has.
pub(crate) const LONGEST_PHRASE: usize = 4;

const SPANISH_LINES: &str = include_str!("../glossary/spanish.txt");
const ENGLISH_LINES: &str = include_str!("../glossary/english.txt");

/// People leave out accents, and the entries leave out regular endings.
pub(crate) static SPANISH: LazyLock<Glossary> =
    LazyLock::new(|| Glossary::new(SPANISH_LINES, &[Form::Unaccented, Form::SpanishSingular, Form::SpanishStem]));
pub(crate) static ENGLISH: LazyLock<Glossary> =
    LazyLock::new(|| Glossary::new(ENGLISH_LINES, &[Form::Unaccented, Form::EnglishStem]));

#[derive(Clone, Copy)]
struct Entry {
    phrase: &'static str,
    wordings: &'static str,
}

fn entries(lines: &'static str) -> impl Iterator<Item = Entry> {
    lines.lines().filter_map(|line| line.split_once(": ")).map(|(phrase, wordings)| Entry { phrase, wordings })
}

/// The entries by each form of their phrases, strictest first.
pub(crate) struct Glossary(Vec<(Form, HashMap<String, Vec<Entry>>)>);

impl Glossary {
    fn new(lines: &'static str, forms: &[Form]) -> Self {
        let by_form = |&form: &Form| {
            let (mut table, mut reduce) = (HashMap::<_, Vec<_>>::new(), form.reducer());
            entries(lines).for_each(|entry| table.entry(reduce(entry.phrase)).or_default().push(entry));
            (form, table)
        };
        Self(forms.iter().map(by_form).collect())
    }

    /// The other wordings of a phrase in lower case, if it has any.
    pub fn look_up(&self, phrase: &str) -> Option<Vec<&'static str>> {
        self.0.iter().find_map(|(form, table)| {
            let mut found = table.get(&form.reducer()(phrase))?.clone();
            let shared = |entry: &Entry| entry.phrase.chars().zip(phrase.chars()).take_while(|(a, b)| a == b).count();
            match form {
                // "Fired" has an entry, which says nothing of "fire".
                Form::EnglishStem => found.retain(|entry| phrase.len() > entry.phrase.len()),
                // An ending that no noun has is a verb's.
                Form::SpanishStem => found.sort_by_key(|entry| (!entry.phrase.ends_with('r'), Reverse(shared(entry)))),
                _ => found.sort_by_key(|entry| Reverse(shared(entry))),
            }
            let senses = if found.first()?.phrase == phrase { 1 } else { 2 };
            Some(found.iter().take(senses).flat_map(|entry| entry.wordings.split(", ")).collect())
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::words::split;

    #[test]
    fn every_line_is_an_entry_that_can_be_found() {
        for (glossary, lines) in [(&SPANISH, SPANISH_LINES), (&ENGLISH, ENGLISH_LINES)] {
            assert_eq!(entries(lines).count(), lines.lines().count());
            for Entry { phrase, wordings } in entries(lines) {
                assert!(split(phrase).count() <= LONGEST_PHRASE, "{phrase}");
                assert_eq!(split(phrase).collect::<Vec<_>>().join(" "), phrase.to_lowercase());
                assert_eq!(glossary.look_up(phrase).unwrap().join(", "), wordings, "{phrase}");
            }
        }
    }

    #[test]
    fn a_word_is_found_without_its_accents_and_with_any_ending() {
        for (word, english) in
            [("interprete", "interpreter"), ("sabados", "saturday"), ("pagaron", "pay"), ("otra", "other")]
        {
            assert!(SPANISH.look_up(word).unwrap().contains(&english), "{word}");
        }
        assert_eq!(ENGLISH.look_up("translators"), Some(vec!["interpreter"]));
        assert_eq!(ENGLISH.look_up("fire"), None);
    }

    /// The index keeps neither word, so "no fee" would find every fee.
    #[test]
    fn only_a_negated_phrase_has_a_negated_wording() {
        let is_negated = |text: &str| split(text).any(|word| matches!(word, "no" | "not"));
        for Entry { phrase, wordings } in entries(SPANISH_LINES).chain(entries(ENGLISH_LINES)) {
            let mut several_words = wordings.split(", ").filter(|wording| split(wording).count() > 1);
            assert!(is_negated(phrase) || !several_words.any(is_negated), "{phrase}");
        }
    }
}
