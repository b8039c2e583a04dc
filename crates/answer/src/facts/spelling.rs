//! One spelling for what can be written in several ways.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::numerals::with_digits;

/// A form's name is told from a word by its capitals, which the other patterns no longer see.
static FORM: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\b(?<prefix>[A-Z]{2,4})(?: (?<digits>\d{2,})|-(?<letters>[A-Z]{2,4})\b)").expect("a valid pattern")
});

/// Patterns and their replacements, in the order in which they apply.
const REWRITES: [(&str, &str); 10] = [
    (r"\bcan't\b|\bcannot\b", "can not"),
    (r"\bwon't\b", "will not"),
    (r"n't\b", " not"),
    (r"\bpor ciento\b", "%"),
    // An ordinal that only orders what is said is no fact.
    (r"^(?:first|second|third|fourth|fifth|primero|segundo|tercero|cuarto|quinto), ", ""),
    (r"\b(must|should|to|you|debe) (?:first|primero)\b", "$1"),
    // Nor is every "free" a price.
    (r"\b(?:feel |toll[ -])free\b|\bfree (to|from)\b|-free\b", "freely $1"),
    (r"\b(?:no|without(?: an?| any)?|not charge an?y?) ((?:[a-z]+ ){0,2}?)(?:fee|cost|charge)s?\b", "$$0 $1"),
    (r"\bfree(?: of charge)?\b|\bcosts? nothing\b|\bgratis\b|\bgratuit\w+|\bno cuesta nada\b", "$$0"),
    (r"\b(?:sin|no (?:hay|tiene|se cobra))(?: ningun| ningun?a| una?)? (?:costo|cargo|cuota|tarifa)s?\b", "$$0"),
];

static COMPILED: LazyLock<[(Regex, &str); REWRITES.len()]> = LazyLock::new(|| {
    REWRITES.map(|(pattern, replacement)| (Regex::new(pattern).expect("a valid pattern"), replacement))
});

fn plain_letter(letter: char) -> char {
    match letter {
        'á' => 'a',
        'é' => 'e',
        'í' => 'i',
        'ó' => 'o',
        'ú' => 'u',
        '’' => '\'',
        '‐' | '‑' | '–' => '-',
        '\u{a0}' | '\u{2009}' | '\u{202f}' => ' ',
        other => other,
    }
}

/// The text in lower case and without accents, with its numbers in digits, its forms' names in one spelling, and `$0` for
/// whatever is free.
pub fn normalized(text: &str) -> String {
    let form = |found: &Captures<'_>| match found.name("letters") {
        Some(letters) => format!("{}{}0", &found["prefix"], letters.as_str()),
        None => format!("{}-{}", &found["prefix"], &found["digits"]),
    };
    // Once for the dashes and spaces of a form's name, and again for the letters that were capitals.
    let text: String = text.chars().map(plain_letter).collect();
    let mut text: String = FORM.replace_all(&text, form).to_lowercase().chars().map(plain_letter).collect();
    for (pattern, replacement) in COMPILED.iter() {
        text = pattern.replace_all(&text, *replacement).into_owned();
    }
    with_digits(&text)
}
