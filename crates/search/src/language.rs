//! Which language a text is in: a linear model over runs of letters, trained on messages of a few words.
//!
//! `training/reader_training/train_languages.py` makes `languages.bin`: a line of codes, then for each bucket a signed
//! byte for each language.

use std::sync::LazyLock;

const BUCKETS: usize = 1 << 14;
const LONGEST_GRAM: usize = 4;
/// What one step of a weight is worth, in logits.
const STEP: f32 = 1.0 / 8.0;
/// A hint wins where the words alone leave its language at least a twentieth as likely as the best.
const HINT_LOGIT: f32 = 3.0;
/// A passage's language is known only if no other comes within this many logits.
const CLEAR_LEAD: f32 = 4.0;
/// More words than this tell no more.
const WORDS_READ: usize = 80;

struct Model {
    /// English is first, so it wins a tie.
    codes: Vec<&'static str>,
    weights: &'static [u8],
}

static MODEL: LazyLock<Model> = LazyLock::new(|| {
    let file: &[u8] = include_bytes!("../languages.bin");
    let line_end = file.iter().position(|byte| *byte == b'\n').expect("the file opens with a line of codes");
    let codes = str::from_utf8(&file[..line_end]).expect("the codes are text");
    Model { codes: codes.split(' ').collect(), weights: &file[line_end + 1..] }
});

/// A language that the detector knows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Language(&'static str);

impl Language {
    /// Also what a text without words is taken for.
    pub const ENGLISH: Self = Self("en");
    /// The one other language that has a glossary.
    pub const SPANISH: Self = Self("es");

    /// Every language that the detector knows.
    pub fn all() -> impl Iterator<Item = Self> {
        MODEL.codes.iter().copied().map(Self)
    }

    /// The language of a tag such as `es` or `zh-Hant`, if the detector knows it.
    pub fn from_tag(tag: &str) -> Option<Self> {
        let code = tag.split(['-', '_']).next()?;
        MODEL.codes.iter().copied().find(|known| known.eq_ignore_ascii_case(code)).map(Self)
    }

    /// Its ISO 639-1 code.
    pub fn code(self) -> &'static str {
        self.0
    }

    /// The likeliest language of a message. A hint decides only where the words leave doubt.
    pub fn of_message(text: &str, hint: Option<Self>) -> Self {
        // "ok" belongs to every language.
        let is_too_short = text.is_ascii() && text.bytes().filter(u8::is_ascii_alphabetic).count() <= 2;
        hint.filter(|_| is_too_short).unwrap_or_else(|| ranked(text, hint)[0].0)
    }

    /// The likelier of English and Spanish, for a text that is to be read as one of the two.
    pub fn english_or_spanish(text: &str, hint: Option<Self>) -> Self {
        let mut languages = ranked(text, hint).into_iter().map(|(language, _)| language);
        languages.find(|language| [Self::ENGLISH, Self::SPANISH].contains(language)).unwrap_or(Self::ENGLISH)
    }

    /// `None` for a passage that is too short or too mixed to tell.
    pub fn of_passage(text: &str) -> Option<Self> {
        let ranked = ranked(text, None);
        (ranked[0].1 - ranked[1].1 >= CLEAR_LEAD).then_some(ranked[0].0)
    }
}

/// Each language with its logit, likeliest first.
fn ranked(text: &str, hint: Option<Language>) -> Vec<(Language, f32)> {
    let Model { codes, weights } = &*MODEL;
    let buckets = buckets(text);
    let scale = STEP / (buckets.len().max(1) as f32).sqrt();
    let mut ranked = Vec::new();
    for (column, code) in codes.iter().enumerate() {
        let sum: i32 =
            buckets.iter().map(|bucket| i32::from(weights[bucket * codes.len() + column].cast_signed())).sum();
        let bonus = if hint == Some(Language(code)) { HINT_LOGIT } else { 0.0 };
        ranked.push((Language(code), sum as f32 * scale + bonus));
    }
    ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
    ranked
}

fn buckets(text: &str) -> Vec<usize> {
    let mut buckets = Vec::new();
    let mut add = |feature: &str| buckets.push(crc32fast::hash(feature.as_bytes()) as usize % BUCKETS);
    for word in text.to_lowercase().split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).take(WORDS_READ)
    {
        let padded = format!(" {word} ");
        let edges: Vec<usize> = padded.char_indices().map(|(at, _)| at).chain([padded.len()]).collect();
        for size in 2..=LONGEST_GRAM {
            edges.windows(size + 1).for_each(|gram| add(&padded[gram[0]..gram[size]]));
        }
        add(&padded);
        add(&padded);
        // A script shows in a letter's code, even if the letter itself was never seen.
        for letter in word.chars().filter(|letter| !letter.is_ascii()) {
            [0, 7, 12].iter().for_each(|shift| add(&format!("#{}/{shift}", u32::from(letter) >> shift)));
        }
    }
    buckets
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn short_messages_are_told_apart() {
        let cases: [(&str, &[&str]); 8] = [
            (
                "es",
                &[
                    "cuanto cuesta un divorcio",
                    "¿Horario?",
                    "servicio de jurado",
                    "Desalojo",
                    "cómo pido child support",
                ],
            ),
            (
                "en",
                &[
                    "pro se divorce forms",
                    "trial de novo",
                    "Los Angeles courthouse hours",
                    "parking",
                    "fines",
                    "42",
                    "",
                ],
            ),
            ("vi", &["Tôi cần thông dịch viên"]),
            ("tl", &["Kailangan ko ng abogado"]),
            ("zh", &["我需要翻译"]),
            ("ko", &["통역사가 필요합니다"]),
            ("ru", &["Мне нужен переводчик"]),
            ("pt", &["Preciso de um advogado, não posso pagar"]),
        ];
        for (code, messages) in cases {
            for message in messages {
                assert_eq!(Language::of_message(message, None).code(), code, "{message}");
            }
        }
    }

    #[test]
    fn a_hint_decides_only_a_doubtful_message() {
        let hint = Language::from_tag("ES-mx");
        assert_eq!(Language::of_message("FL-100", hint), Language::SPANISH);
        assert_eq!(Language::of_message("What time does the clerk open?", hint), Language::ENGLISH);
        assert_eq!(Language::from_tag("tlh"), None);
    }

    #[test]
    fn a_passage_without_words_has_no_language() {
        assert_eq!(Language::of_passage("| 555-0100 | $435 |"), None);
        assert_eq!(Language::of_passage("La oficina abre de lunes a viernes."), Some(Language::SPANISH));
    }
}
