//! The messages of a chat request, and the one question that they come down to.

use citewell_search::words;
use serde_json::Value;

use crate::fields::{Fields, Invalid, list, object, string, text, word};
use crate::search::{MAX_QUESTION, Question};
use crate::text::{POINTERS, is_in, subjects, without_courtesies};

const MAX_MESSAGES: usize = 1000;
/// How many earlier questions a chain of follow-ups can lean on.
const MAX_CHAIN: usize = 3;
/// A question that names more things than this stands on its own.
const MAX_SUBJECTS: usize = 2;

const OPENERS: [&str; 8] = ["and", "also", "what about", "how about", "what if", "y", "también", "qué tal"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString, strum::VariantNames, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Role {
    System,
    Developer,
    User,
    Assistant,
    Tool,
    Function,
}

/// The turns up to the user's last question. There is always one.
#[derive(Clone, Debug)]
pub struct Conversation {
    /// What `system` and `developer` messages said.
    pub instructions: Vec<String>,
    /// The turns of the user and the assistant before the question.
    pub earlier: Vec<(Role, String)>,
    question: String,
}

fn part(value: &Value) -> Result<String, Invalid> {
    let part = object(value)?;
    match part.required("type", string)?.as_str() {
        "text" | "input_text" => part.required("text", string),
        "refusal" => Ok(String::new()),
        "image_url" | "input_image" => Err(Invalid::value("Image parts are not supported: send text only.")),
        _ => Err(Invalid::value("Only parts of type 'text' are supported.")),
    }
}

fn message(value: &Value) -> Result<(Role, String), Invalid> {
    let content = |value: &Value| match value {
        Value::Array(_) => Ok(list(0..=MAX_MESSAGES, part)(value)?.join("\n")),
        other => string(other),
    };
    let message = object(value)?;
    Ok((message.required("role", word)?, message.optional("content", content)?.unwrap_or_default()))
}

impl Conversation {
    pub fn of_question(question: &str) -> Result<Self, Invalid> {
        let question = text(1..=MAX_QUESTION)(&question.into()).map_err(|_| {
            let problem = if question.trim().is_empty() { "empty" } else { "too long" };
            Invalid::value(format!("The question is {problem}: it must have 1 to {MAX_QUESTION} characters."))
        })?;
        Ok(Self { instructions: Vec::new(), earlier: Vec::new(), question })
    }

    pub fn read(fields: &Fields) -> Result<Self, Invalid> {
        let mut messages = fields.required("messages", list(1..=MAX_MESSAGES, message))?;
        let last = messages.iter().rposition(|(role, _)| *role == Role::User);
        let last =
            last.ok_or_else(|| Invalid::new("messages", "The conversation has no message with the role 'user'."))?;
        let question =
            Self::of_question(&messages[last].1).map_err(|fault| fault.under(format!("messages[{last}].content")))?;
        let instructions = messages.iter().filter(|(role, _)| matches!(role, Role::System | Role::Developer));
        let instructions = instructions.map(|(_, text)| text.chars().take(4 * MAX_QUESTION).collect()).collect();
        messages.truncate(last);
        let turns = messages.into_iter().filter(|(role, _)| matches!(role, Role::User | Role::Assistant));
        let earlier = turns.map(|(role, text)| (role, text.chars().take(MAX_QUESTION).collect())).collect();
        Ok(Self { instructions, earlier, ..question })
    }

    pub fn question(&self) -> &str {
        &self.question
    }

    /// The ways to take the question, in the order in which to try them: on its own, or after the earlier question
    /// that names its subject.
    pub fn interpretations(&self) -> Vec<Question> {
        let asked =
            self.earlier.iter().rev().filter(|(role, _)| *role == Role::User).map(|(_, text)| without_courtesies(text));
        let earlier = asked.take(MAX_CHAIN).find(|text| !is_follow_up(text));
        let question = without_courtesies(&self.question);
        let alone = Question::new(&question, None);
        let Some(following) = earlier.map(|earlier| Question::new(&question, Some(&earlier))) else {
            return vec![alone];
        };
        match (subjects(&question).len(), is_follow_up(&question)) {
            (0, _) => vec![following],
            // Alone, "Can I renew it?" would find the renewal of anything.
            (_, true) if points_back(&question) => vec![following],
            (_, true) => vec![following, alone],
            _ => vec![alone],
        }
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
