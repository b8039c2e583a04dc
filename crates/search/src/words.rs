//! How text becomes the terms that BM25 counts.

use std::sync::LazyLock;

use tantivy::tokenizer::{
    AsciiFoldingFilter, Language, LowerCaser, RemoveLongFilter, SimpleTokenizer, Stemmer, StopWordFilter, TextAnalyzer,
};

/// The words that make a sentence a question. The library's English list is meant for documents, and keeps them.
const ASKING: &str = "i me my we our you your am do does did can could would should may how what when where which \
    who why has have had been so about from its s t m cómo cuál cuáles cuándo cuánto cuánta cuántos cuántas dónde \
    quién puedo puede";

/// One analyser serves both languages: the English stemmer also takes the plural off most Spanish nouns.
pub(crate) static ANALYZER: LazyLock<TextAnalyzer> = LazyLock::new(|| {
    let stop_words = |language| StopWordFilter::new(language).expect("the library has this list");
    TextAnalyzer::builder(SimpleTokenizer::default())
        .filter(RemoveLongFilter::limit(64))
        .filter(LowerCaser)
        .filter(stop_words(Language::English))
        .filter(StopWordFilter::remove(ASKING.split(' ').chain(SPANISH.split(' ')).map(str::to_owned)))
        .filter(AsciiFoldingFilter)
        .filter(Stemmer::new(Language::English))
        .build()
});

/// Shorter than the library's list, which has `son`, `sea` and `estado`.
const SPANISH: &str = "de la que qué el en y los del se las por un para con una su al lo como más pero sus le es mi \
    si sí o este esta hay yo";

/// The distinct terms of a text, in order: its words that carry meaning, stemmed.
pub fn terms(text: &str) -> Vec<String> {
    let mut terms = Vec::new();
    ANALYZER.clone().token_stream(text).process(&mut |token| {
        if !terms.contains(&token.text) {
            terms.push(token.text.clone());
        }
    });
    terms
}

/// The words of a text, as the analyser cuts them.
pub fn split(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

/// A way to reduce words, so that more of them count as the same.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Form {
    Unaccented,
    /// Without accents, number or gender.
    SpanishSingular,
    SpanishStem,
    EnglishStem,
}

impl Form {
    /// What reduces each word of a phrase in lower case.
    pub fn reducer(self) -> impl FnMut(&str) -> String {
        let words = TextAnalyzer::builder(SimpleTokenizer::default()).dynamic();
        let words = match self {
            Self::Unaccented | Self::SpanishSingular => words,
            Self::SpanishStem => words.filter_dynamic(Stemmer::new(Language::Spanish)),
            Self::EnglishStem => words.filter_dynamic(Stemmer::new(Language::English)),
        };
        let mut analyzer = words.filter_dynamic(AsciiFoldingFilter).build();
        move |phrase| {
            let mut reduced = String::new();
            analyzer.token_stream(phrase).process(&mut |token| {
                let word = if self == Self::SpanishSingular { without_ending(&token.text) } else { &token.text };
                reduced.extend([word, " "]);
            });
            reduced
        }
    }
}

fn without_ending(word: &str) -> &str {
    let singular = word.strip_suffix('s').unwrap_or(word);
    Some(singular.strip_suffix(['a', 'e', 'o']).unwrap_or(singular)).filter(|base| base.len() > 2).unwrap_or(word)
}

#[cfg(test)]
mod tests {
    #[test]
    fn terms_are_stems_without_accents_or_function_words() {
        assert_eq!(
            super::terms("How do I pay the filing fees? ¿Cuánto cuesta la petición? Fee"),
            ["pay", "file", "fee", "cuesta", "peticion"]
        );
    }
}
