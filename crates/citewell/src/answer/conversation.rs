//! The messages of a chat request, and the one question that they come down to.

use serde_json::Value;

use super::language::words;
use crate::fields::{Fields, Invalid, list, object, string, text, word};
use crate::search::MAX_QUESTION;

const MAX_MESSAGES: usize = 1000;
/// How many earlier questions a chain of follow-ups can lean on.
const MAX_CHAIN: usize = 3;

/// Words that point back at something already said.
const POINTERS: &str = "it its that this they them those these there one ones eso esto ello ese esa esos esas allí ahí";
const OPENERS: [&str; 8] = ["and", "also", "what about", "how about", "what if", "y", "también", "qué tal"];
/// Terms that ask about something without naming it.
const GENERIC: &str = "much mani long take cost price fee open close get pay need appli free onlin hour cuesta cuestan \
    tarda dura abr pago pagar";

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

    /// The question, after the earlier one that names its subject if it has none of its own.
    pub fn standalone_question(&self) -> String {
        let mut asked =
            self.earlier.iter().rev().filter(|(role, _)| *role == Role::User).map(|(_, text)| text).take(MAX_CHAIN);
        let subject = asked.find(|text| !is_follow_up(text)).filter(|_| is_follow_up(&self.question));
        subject.map_or_else(|| self.question.clone(), |subject| format!("{subject} {}", self.question))
    }
}

fn is_follow_up(question: &str) -> bool {
    let question = question.to_lowercase();
    let words: Vec<&str> = words(&question).collect();
    let is_in = |list: &str, word: &str| list.split(' ').any(|listed| listed == word);
    let subjects =
        citewell_search::terms(&question).iter().filter(|term| !is_in(GENERIC, term) && !is_in(POINTERS, term)).count();
    // "Is there parking?" and "Is it legal to record?" point at nothing.
    let is_empty_subject =
        |at: usize| words[at] == "there" || (words[at] == "it" && words[at..].contains(&"to") && subjects > 1);
    let points_back = (0..words.len()).any(|at| is_in(POINTERS, words[at]) && !is_empty_subject(at));
    let opens_as_one = OPENERS.iter().any(|opener| words.starts_with(&opener.split(' ').collect::<Vec<_>>()));
    subjects == 0 || ((points_back || opens_as_one) && subjects <= 2 && (points_back || words.len() <= 5))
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
        ] {
            assert!(!is_follow_up(question), "{question}");
        }
    }
}
