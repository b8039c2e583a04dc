//! Which of the two languages a text is in, and the stock phrases in both.

use whatlang::{Detector, Lang};

use crate::Passage;

/// A bot's stock first words.
pub const GREETING: &str = "Hello. Ask me a question, and I will show you what this website says about it.";
/// A bot's stock reply when nothing answers.
pub const FALLBACK: &str =
    "I don't know. I could not find that on this website. Try other words, or contact the office directly.";
/// A bot's stock notice.
pub const DISCLAIMER: &str = "This is general information, not legal advice. Please do not enter personal details.";
pub(crate) const SOURCES: &str = "Sources";
pub(crate) const SUGGESTIONS: &str = "These pages may help";
const PUBLISHED: &str = "Published";

const SPANISH: [(&str, &str); 6] = [
    (GREETING, "Hola. Hágame una pregunta y le mostraré lo que dice este sitio web al respecto."),
    (
        FALLBACK,
        "No lo sé. No encontré esa información en este sitio web. Pruebe con otras palabras o comuníquese directamente con la oficina.",
    ),
    (DISCLAIMER, "Esta es información general, no asesoría legal. Por favor, no escriba datos personales."),
    (SOURCES, "Fuentes"),
    (SUGGESTIONS, "Estas páginas pueden ayudar"),
    (PUBLISHED, "Publicado"),
];

/// A language that the stock phrases come in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    /// Also stands in for any other.
    English,
    /// Of any country.
    Spanish,
}

impl Language {
    /// The language in which to reply.
    pub fn of_question(question: &str) -> Self {
        if citewell_search::is_spanish(question) { Self::Spanish } else { Self::English }
    }

    /// `None` for a passage that is too short or too mixed to tell.
    pub(crate) fn of_passage(text: &str) -> Option<Self> {
        let found = Detector::with_allowlist(vec![Lang::Eng, Lang::Spa]).detect(text)?;
        (found.confidence() > 0.3).then(|| if found.lang() == Lang::Spa { Self::Spanish } else { Self::English })
    }

    /// A line that gives the date of a passage from a news item, and nothing for any other.
    pub fn dateline(self, passage: &Passage) -> String {
        passage.published.map_or_else(String::new, |day| format!("{}: {day}\n", self.translate(PUBLISHED)))
    }

    /// A stock phrase in this language. What the staff wrote themselves stays as it is.
    pub fn translate(self, text: &str) -> &str {
        let translation = SPANISH.iter().find(|(english, _)| self == Self::Spanish && *english == text);
        translation.map_or(text, |(_, spanish)| spanish)
    }
}
