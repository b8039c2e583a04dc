//! The messages of a chat request, and the one question that they come down to.

use citewell_answer::Language;
use serde_json::Value;

use crate::fields::{Fields, Invalid, list, object, string, text, word};
use crate::search::MAX_QUESTION;

const MAX_MESSAGES: usize = 1000;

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
    /// Whether the answer is to say why it is what it is.
    pub wants_explanation: bool,
    /// The language that the client believes the visitor to speak.
    pub hint: Option<Language>,
    /// The most characters that the answer may have.
    pub max_chars: Option<usize>,
    /// Whether to write the sources into the answer, if the client does not leave that to the bot.
    pub list_sources: Option<bool>,
}

struct Message {
    role: Role,
    text: String,
    /// Why it could not be the question. Clients send the whole chat again each time, so an image in an earlier turn
    /// is passed over.
    unsupported: Option<Invalid>,
}

enum Part {
    Text(String),
    Unsupported(&'static str),
}

fn part(value: &Value) -> Result<Part, Invalid> {
    let part = object(value)?;
    Ok(match part.required("type", string)?.as_str() {
        "text" | "input_text" => Part::Text(part.required("text", string)?),
        "refusal" => Part::Text(String::new()),
        "image_url" | "input_image" => Part::Unsupported("Image parts are not supported: send text only."),
        _ => Part::Unsupported("Only parts of type 'text' are supported."),
    })
}

fn message(value: &Value) -> Result<Message, Invalid> {
    let content = |value: &Value| match value {
        Value::Array(_) => list(0..=MAX_MESSAGES, part)(value),
        other => Ok(vec![Part::Text(string(other)?)]),
    };
    let message = object(value)?;
    let role = message.required("role", word)?;
    let mut texts = Vec::new();
    let mut unsupported = None;
    for (at, part) in message.optional("content", content)?.into_iter().flatten().enumerate() {
        match part {
            Part::Text(text) => texts.push(text),
            Part::Unsupported(why) => unsupported = unsupported.or(Some(Invalid::new(format!("[{at}]"), why))),
        }
    }
    Ok(Message { role, text: texts.join("\n"), unsupported })
}

impl Conversation {
    pub fn of_question(question: &str) -> Result<Self, Invalid> {
        let question = text(1..=MAX_QUESTION)(&question.into()).map_err(|_| {
            let problem = if question.trim().is_empty() { "empty" } else { "too long" };
            Invalid::value(format!("The question is {problem}: it must have 1 to {MAX_QUESTION} characters."))
        })?;
        Ok(Self {
            instructions: Vec::new(),
            earlier: Vec::new(),
            question,
            wants_explanation: false,
            hint: None,
            max_chars: None,
            list_sources: None,
        })
    }

    /// The same question, with one more turn of the user's just before it.
    pub fn after(mut self, turn: &str) -> Self {
        self.earlier.push((Role::User, turn.chars().take(MAX_QUESTION).collect()));
        self
    }

    pub fn read(fields: &Fields) -> Result<Self, Invalid> {
        let mut messages = fields.required("messages", list(1..=MAX_MESSAGES, message))?;
        let last = messages.iter().rposition(|message| message.role == Role::User);
        let last =
            last.ok_or_else(|| Invalid::new("messages", "The conversation has no message with the role 'user'."))?;
        let question = messages[last].unsupported.take().map_or_else(|| Self::of_question(&messages[last].text), Err);
        let question = question.map_err(|fault| fault.under(format!("messages[{last}].content")))?;
        let instructions = messages.iter().filter(|message| matches!(message.role, Role::System | Role::Developer));
        let instructions = instructions.map(|message| message.text.chars().take(4 * MAX_QUESTION).collect()).collect();
        messages.truncate(last);
        let turns = messages.into_iter().filter(|message| matches!(message.role, Role::User | Role::Assistant));
        let earlier = turns.map(|turn| (turn.role, turn.text.chars().take(MAX_QUESTION).collect())).collect();
        Ok(Self { instructions, earlier, ..question })
    }

    pub fn question(&self) -> &str {
        &self.question
    }

    /// The language in which to reply. Where the question leaves doubt, as "ok" does, the hint decides, or the turn before.
    pub fn language(&self) -> Language {
        let of_last_turn = || self.earlier_questions().pop().map(|turn| Language::of_message(turn, None));
        Language::of_message(&self.question, self.hint.or_else(of_last_turn))
    }

    /// What the user asked before, oldest first.
    pub fn earlier_questions(&self) -> Vec<&str> {
        self.earlier.iter().filter(|(role, _)| *role == Role::User).map(|(_, text)| text.as_str()).collect()
    }
}
