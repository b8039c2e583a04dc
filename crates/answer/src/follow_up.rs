//! Whether a question leans on an earlier one.

use citewell_search::words;

use crate::Question;
use crate::courtesy::without_courtesies;
use crate::subjects::{POINTERS, is_in, subjects};

/// How many earlier questions a chain of follow-ups can lean on.
const MAX_CHAIN: usize = 3;
/// A question that names more things than this stands on its own.
const MAX_SUBJECTS: usize = 2;

const OPENERS: [&str; 8] = ["and", "also", "what about", "how about", "what if", "y", "también", "qué tal"];

/// The ways to take a question, in the order in which to try them: on its own, or after the earlier question that names
/// its subject.
pub(crate) fn interpretations(question: &str, earlier: &[&str]) -> Vec<Question> {
    let alone = Question::new(question, None);
    let leaned_on = earlier.iter().rev().take(MAX_CHAIN).find(|text| !is_follow_up(&without_courtesies(text)));
    let Some(following) = leaned_on.map(|earlier| Question::new(question, Some(earlier))) else {
        return vec![alone];
    };
    let question = without_courtesies(question);
    match (subjects(&question).len(), is_follow_up(&question)) {
        (0, _) => vec![following],
        // Alone, "Can I renew it?" would find the renewal of anything.
        (_, true) if points_back(&question) => vec![following],
        (_, true) => vec![following, alone],
        _ => vec![alone],
    }
}

fn points_back(question: &str) -> bool {
    let question = question.to_lowercase();
    let words: Vec<&str> = words(&question).collect();
    // "Is there parking?", "How much is it for a passport?" and "How do I seal this record?" point at nothing.
    let names_its_own = |at: usize| match (words[at], words.get(at + 1).copied()) {
        ("there", _) => true,
        ("it", _) => {
            words[at..].iter().any(|word| matches!(*word, "to" | "for"))
                && at > 0
                && matches!(words[at - 1], "is" | "does")
        }
        ("this" | "that" | "these" | "those", next) => next.is_some_and(|next| !subjects(next).is_empty()),
        _ => false,
    };
    (0..words.len()).any(|at| is_in(POINTERS, words[at]) && !names_its_own(at))
}

fn is_follow_up(question: &str) -> bool {
    let lower = question.to_lowercase();
    let words: Vec<&str> = words(&lower).collect();
    let opens_as_one =
        words.len() <= 5 && OPENERS.iter().any(|opener| words.starts_with(&opener.split(' ').collect::<Vec<_>>()));
    let subjects = subjects(question).len();
    subjects == 0 || (subjects <= MAX_SUBJECTS && (opens_as_one || points_back(question)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_follow_up_is_a_question_without_a_subject_of_its_own() {
        for question in [
            "and how much is it?",
            "How long does that take?",
            "¿Y cuánto cuesta?",
            "What about for minors?",
            "Can I renew it online?",
        ] {
            assert!(is_follow_up(question), "{question}");
        }
        for question in [
            "How much does a marriage license cost?",
            "Is there parking?",
            "And where do I report for jury duty?",
            "hours of the clerk",
            "How much is it for a passport?",
            "How do I seal this record?",
        ] {
            assert!(!is_follow_up(question), "{question}");
        }
    }
}
