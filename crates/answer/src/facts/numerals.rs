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
        "ten diez, eleven once, twelve doce dozen docena, thirteen trece, fourteen catorce, fifteen quince, sixteen dieciseis, \
        seventeen diecisiete, eighteen dieciocho, nineteen diecinueve",
    ),
    (
        21,
        1,
        "veintiuno veintiun, veintidos, veintitres, veinticuatro, veinticinco, veintiseis, veintisiete, veintiocho, veintinueve",
    ),
    (
        20,
        10,
        "twenty veinte, thirty treinta, forty cuarenta, fifty cincuenta, sixty sesenta, seventy setenta, eighty ochenta, ninety noventa",
    ),
    (
        100,
        100,
        "hundred cien ciento, doscientos doscientas, trescientos trescientas, cuatrocientos cuatrocientas, \
        quinientos quinientas, seiscientos seiscientas, setecientos setecientas, ochocientos ochocientas, \
        novecientos novecientas, thousand mil",
    ),
];
/// From the first on.
const ORDINALS: &str = "first primer primero primera, second segundo segunda, third tercer tercero tercera, \
    fourth cuarto cuarta, fifth quinto quinta, sixth sexto sexta, seventh septimo septima, eighth octavo octava, \
    ninth noveno novena, tenth decimo decima, eleventh undecimo, twelfth duodecimo, thirteenth, fourteenth, fifteenth, \
    sixteenth, seventeenth, eighteenth, nineteenth, twentieth vigesimo";
/// Words that are more often something else. They count only before a unit.
const AMBIGUOUS: [&str; 5] = ["one", "uno", "una", "un", "once"];
const UNITS: &str = "dollars?|dolar(?:es)?|(?:business |calendar |court |working )?days?|dias?|weeks?|semanas?|months?|\
    mes(?:es)?|years?|años?|hours?|horas?|minut[eo]s?|percent|million|millon";

fn numbered(first: u64, step: u64, line: &'static str) -> impl Iterator<Item = (&'static str, u64)> {
    let entries = line.split(", ").zip((0..).map(move |at| first + at * step));
    entries.flat_map(|(words, value)| words.split(' ').map(move |word| (word, value)))
}

static CARDINAL_VALUES: LazyLock<HashMap<&str, u64>> =
    LazyLock::new(|| WORDS.into_iter().flat_map(|(first, step, line)| numbered(first, step, line)).collect());
static ORDINAL_VALUES: LazyLock<HashMap<&str, u64>> =
    LazyLock::new(|| numbered(1, 1, ORDINALS).chain([("thirtieth", 30)]).collect());

static SPELLED: LazyLock<Regex> = LazyLock::new(|| {
    let any_of =
        |values: &HashMap<&str, u64>| format!(r"(?:{})\b", values.keys().copied().collect::<Vec<_>>().join("|"));
    let word = any_of(&CARDINAL_VALUES);
    let part = format!("(?:(?:hundred|thousand) and |{word}(?: y |[ -]))");
    let ordinal = format!("(?<ordinal>(?:(?:twenty|thirty)[ -])?{})", any_of(&ORDINAL_VALUES));
    Regex::new(&format!(r"\b(?:{ordinal}|(?<words>{part}*{word})(?<unit>[ -](?:{UNITS})\b)?)"))
        .expect("a valid pattern")
});

fn value(words: &str) -> u64 {
    let values = words.split([' ', '-']).filter_map(|word| CARDINAL_VALUES.get(word).or(ORDINAL_VALUES.get(word)));
    let (thousands, rest) = values.fold((0_u64, 0_u64), |(thousands, rest), value| match value {
        1000 => (rest.max(1).saturating_mul(1000), 0),
        100 => (thousands, rest.max(1).saturating_mul(100)),
        _ => (thousands, rest.saturating_add(*value)),
    });
    thousands.saturating_add(rest)
}

/// `text` is in lower case, without accents. Every ordinal ends in `th`.
pub fn with_digits(text: &str) -> String {
    let to_digits = |found: &Captures<'_>| {
        if let Some(ordinal) = found.name("ordinal") {
            return format!("{}th", value(ordinal.as_str()));
        }
        let unit = found.name("unit").map_or("", |unit| unit.as_str());
        if unit.is_empty() && AMBIGUOUS.contains(&&found["words"]) {
            return found[0].to_owned();
        }
        format!("{}{unit}", value(&found["words"]))
    };
    SPELLED.replace_all(text, to_digits).into_owned()
}
