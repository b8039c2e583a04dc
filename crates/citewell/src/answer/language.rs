//! Which of the two languages a text is in, and the stock phrases in both.

use whatlang::{Detector, Lang};

use crate::text::is_in;

pub const GREETING: &str = "Hello. Ask me a question, and I will show you what this website says about it.";
pub const FALLBACK: &str =
    "I don't know. I could not find that on this website. Try other words, or contact the office directly.";
pub const DISCLAIMER: &str = "This is general information, not legal advice. Please do not enter personal details.";
pub const SOURCES: &str = "Sources";

const SPANISH: [(&str, &str); 4] = [
    (GREETING, "Hola. Hágame una pregunta y le mostraré lo que dice este sitio web al respecto."),
    (
        FALLBACK,
        "No lo sé. No encontré esa información en este sitio web. Pruebe con otras palabras o comuníquese directamente con la oficina.",
    ),
    (DISCLAIMER, "Esta es información general, no asesoría legal. Por favor, no escriba datos personales."),
    (SOURCES, "Fuentes"),
];

/// Words that no English question has. A few words are too little for statistics to tell the languages apart.
const SPANISH_WORDS: &str = "qué que cómo como cuál cual cuáles cuales cuándo cuando cuánto cuanto cuánta cuántos \
    cuantos cuántas dónde donde quién quien puedo tengo necesito quiero debo para por una es está hay mi y en el hola \
    de del la las los un se";
const ENGLISH_WORDS: &str = "what how when where who which why the is are do does can i my to of for and in you it";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    English,
    Spanish,
}

impl Language {
    pub fn of_question(question: &str) -> Self {
        let question = question.to_lowercase();
        let count = |known: &str| words(&question).filter(|word| is_in(known, word)).count();
        if question.contains('¿') || count(SPANISH_WORDS) > count(ENGLISH_WORDS) {
            Self::Spanish
        } else {
            Self::English
        }
    }

    /// `None` for a passage that is too short or too mixed to tell.
    pub fn of_passage(text: &str) -> Option<Self> {
        let found = Detector::with_allowlist(vec![Lang::Eng, Lang::Spa]).detect(text)?;
        (found.confidence() > 0.3).then(|| if found.lang() == Lang::Spa { Self::Spanish } else { Self::English })
    }

    /// A stock phrase in this language. What the staff wrote themselves stays as it is.
    pub fn translate(self, text: &str) -> &str {
        let translation = SPANISH.iter().find(|(english, _)| self == Self::Spanish && *english == text);
        translation.map_or(text, |(_, spanish)| spanish)
    }
}

pub(super) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn short_questions_are_told_apart() {
        for question in ["cuanto cuesta un divorcio", "¿Horario?", "servicio de jurado"] {
            assert_eq!(Language::of_question(question), Language::Spanish, "{question}");
        }
        for question in ["Where is the Los Angeles court?", "pro se divorce forms for my case", "parking"] {
            assert_eq!(Language::of_question(question), Language::English, "{question}");
        }
    }
}
