//! The texts that citewell brings, in each language that it has them in. A language model translated them.

use std::collections::{BTreeMap, HashMap};
use std::sync::LazyLock;

use citewell_search::Language;
use serde::{Deserialize, Serialize};

const FILES: [(&str, &str); 8] = [
    ("en", include_str!("../stock/en.json")),
    ("es", include_str!("../stock/es.json")),
    ("zh", include_str!("../stock/zh.json")),
    ("vi", include_str!("../stock/vi.json")),
    ("ko", include_str!("../stock/ko.json")),
    ("tl", include_str!("../stock/tl.json")),
    ("ru", include_str!("../stock/ru.json")),
    ("ar", include_str!("../stock/ar.json")),
];

static TEXTS: LazyLock<HashMap<&str, HashMap<Stock, String>>> = LazyLock::new(|| {
    FILES.into_iter().map(|(code, file)| (code, serde_json::from_str(file).expect("a valid file"))).collect()
});

/// A stock text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, strum::VariantArray)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "`stock/en.json` shows each")]
pub enum Stock {
    Greeting,
    Fallback,
    Disclaimer,
    Sources,
    Suggestions,
    Published,
    InEnglish,
    InSpanish,
    InAnotherLanguage,
    Danger,
    SelfHarm,
    LegalAdvice,
    OwnCase,
    Person,
    Courtesy,
}

impl Stock {
    /// The languages that the texts come in.
    pub fn languages() -> impl Iterator<Item = Language> {
        FILES.into_iter().filter_map(|(code, _)| Language::from_tag(code))
    }

    /// In English, if there is no text in this language.
    pub fn text(self, language: Language) -> &'static str {
        &TEXTS.get(language.code()).unwrap_or(&TEXTS["en"])[&self]
    }

    /// A bot's `own` text for this one, unless that is only the English stock text, as a new bot stores it.
    pub fn or_own(self, own: &str, language: Language) -> &str {
        if own == self.text(Language::ENGLISH) { self.text(language) } else { own }
    }

    /// What tells a visitor that a quotation is in this language.
    pub(crate) fn naming(language: Language) -> Self {
        match language {
            Language::ENGLISH => Self::InEnglish,
            Language::SPANISH => Self::InSpanish,
            _ => Self::InAnotherLanguage,
        }
    }
}

/// A text of the staff's in other languages, by ISO 639-1 code.
pub type Translations = BTreeMap<String, String>;

#[cfg(test)]
mod tests {
    use strum::VariantArray;

    use super::*;

    #[test]
    fn every_language_has_every_text_with_the_same_numbers() {
        let numbers = |text: &str| {
            let mut numbers: Vec<String> =
                text.split(|c: char| !c.is_ascii_digit()).filter(|run| run.len() > 2).map(str::to_owned).collect();
            numbers.sort();
            numbers
        };
        for (code, _) in FILES {
            for stock in Stock::VARIANTS {
                let text = stock.text(Language::from_tag(code).unwrap());
                assert_eq!(numbers(text), numbers(stock.text(Language::ENGLISH)), "{code}: {text}");
            }
        }
    }

    /// Stored bots hold these sentences, and would lose their translations if one were reworded.
    #[test]
    fn the_texts_that_bots_store_stay_as_they_were() {
        for (stock, stored) in [
            (Stock::Greeting, "Hello. Ask me a question, and I will show you what this website says about it."),
            (
                Stock::Fallback,
                "I don't know. I could not find that on this website. Try other words, or contact the office directly.",
            ),
            (Stock::Disclaimer, "This is general information, not legal advice. Please do not enter personal details."),
        ] {
            assert_eq!(stock.or_own(stored, Language::SPANISH), stock.text(Language::SPANISH));
            assert_eq!(stock.or_own(stored, Language::from_tag("pt").unwrap()), stored);
        }
    }
}
