//! Numbers that are spelled out, in English or Spanish, as digits.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::{Captures, Regex};

/// Each line gives its first value, the step from one entry to the next, and the entries.
const WORDS: [(u64, u64, &str); 5] = [
    (
        0,
        1,
        "zero cero, one uno una un, two dos, three tres, four cuatro, five cinco, six seis, seven siete, eight ocho, nine nueve",
    ),
    (
        10,
        1,
        "ten diez, eleven once, twelve doce, thirteen trece, fourteen catorce, fifteen quince, sixteen dieciséis, \
        seventeen diecisiete, eighteen dieciocho, nineteen diecinueve",
    ),
    (
        21,
        1,
        "veintiuno veintiún, veintidós, veintitrés, veinticuatro, veinticinco, veintiséis, veintisiete, veintiocho, veintinueve",
    ),
    (
        20,
        10,
        "twenty veinte, thirty treinta, forty cuarenta, fifty cincuenta, sixty sesenta, seventy setenta, eighty ochenta, ninety noventa",
    ),
    (
        100,
        100,
        "hundred cien ciento, doscientos, trescientos, cuatrocientos, quinientos, seiscientos, setecientos, ochocientos, \
        novecientos, thousand mil",
    ),
];
/// Words that are more often something else. They count only before a unit.
const AMBIGUOUS: [&str; 5] = ["one", "uno", "una", "un", "once"];
const UNITS: &str =
    r"dollars?|d[óo]lar(?:es)?|days?|d[íi]as?|weeks?|semanas?|months?|mes(?:es)?|years?|años?|hours?|horas?";

static VALUES: LazyLock<HashMap<&str, u64>> = LazyLock::new(|| {
    let entries =
        WORDS.into_iter().flat_map(|(first, step, line)| line.split(", ").zip((0..).map(move |at| first + at * step)));
    entries.flat_map(|(words, value)| words.split(' ').map(move |word| (word, value))).collect()
});

static SPELLED: LazyLock<Regex> = LazyLock::new(|| {
    let word = format!(r"(?:{})\b", VALUES.keys().copied().collect::<Vec<_>>().join("|"));
    let part = format!("(?:(?:hundred|thousand) and |{word}(?: y |[ -]))");
    Regex::new(&format!(r"\b(?<words>{part}*{word})(?<unit> (?:{UNITS})\b)?")).expect("a valid pattern")
});

/// `text` is in lower case.
pub fn with_digits(text: &str) -> String {
    let to_digits = |found: &Captures<'_>| {
        let unit = found.name("unit").map_or("", |unit| unit.as_str());
        if unit.is_empty() && AMBIGUOUS.contains(&&found["words"]) {
            return found[0].to_owned();
        }
        let values = found["words"].split([' ', '-']).filter_map(|word| VALUES.get(word));
        let (thousands, rest) = values.fold((0_u64, 0_u64), |(thousands, rest), value| match value {
            1000 => (rest.max(1).saturating_mul(1000), 0),
            100 => (thousands, rest.max(1).saturating_mul(100)),
            _ => (thousands, rest.saturating_add(*value)),
        });
        format!("{}{unit}", thousands.saturating_add(rest))
    };
    SPELLED.replace_all(text, to_digits).into_owned()
}
