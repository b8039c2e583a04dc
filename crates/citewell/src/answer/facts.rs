//! The facts in a text that a reader would act on, in a form that does not depend on language or spelling.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::{Captures, Regex};

const MONTHS: [&str; 12] = [
    "january enero jan",
    "february febrero feb",
    "march marzo mar",
    "april abril apr",
    "may mayo",
    "june junio jun",
    "july julio jul",
    "august agosto aug",
    "september septiembre setiembre sept sep",
    "october octubre oct",
    "november noviembre nov",
    "december diciembre dec",
];
/// The first two of each are claims; the short forms only ever support one.
const WEEKDAYS: [&str; 7] = [
    "monday lunes mon",
    "tuesday martes tue tues",
    "wednesday miércoles wed",
    "thursday jueves thu thurs",
    "friday viernes fri",
    "saturday sábado sat",
    "sunday domingo sun",
];
const NUMBER_WORDS: [(&str, u64); 31] = [
    ("zero cero", 0),
    ("one uno una un", 1),
    ("two dos", 2),
    ("three tres", 3),
    ("four cuatro", 4),
    ("five cinco", 5),
    ("six seis", 6),
    ("seven siete", 7),
    ("eight ocho", 8),
    ("nine nueve", 9),
    ("ten diez", 10),
    ("eleven once", 11),
    ("twelve doce", 12),
    ("thirteen trece", 13),
    ("fourteen catorce", 14),
    ("fifteen quince", 15),
    ("sixteen dieciséis", 16),
    ("seventeen diecisiete", 17),
    ("eighteen dieciocho", 18),
    ("nineteen diecinueve", 19),
    ("twenty veinte", 20),
    ("veinticinco", 25),
    ("thirty treinta", 30),
    ("forty cuarenta", 40),
    ("fifty cincuenta", 50),
    ("sixty sesenta", 60),
    ("seventy setenta", 70),
    ("eighty ochenta", 80),
    ("ninety noventa", 90),
    ("hundred cien ciento", 100),
    ("thousand mil", 1000),
];
/// Number words that are more often something else. They count only before a unit.
const AMBIGUOUS: [&str; 5] = ["one", "uno", "una", "un", "once"];
const UNITS: &str =
    r"dollars?|d[óo]lar(?:es)?|days?|d[íi]as?|weeks?|semanas?|months?|mes(?:es)?|years?|años?|hours?|horas?";

fn alternatives<'a>(lists: impl IntoIterator<Item = &'a str>) -> String {
    lists.into_iter().flat_map(|list| list.split(' ')).collect::<Vec<_>>().join("|")
}

static SPELLED: LazyLock<Regex> = LazyLock::new(|| {
    let word = alternatives(NUMBER_WORDS.map(|(words, _)| words));
    let pattern = format!(r"\b(?<words>(?:{word})\b(?:(?: y |[ -])(?:{word})\b)*)(?<unit> (?:{UNITS})\b)?");
    Regex::new(&pattern).expect("a valid pattern")
});

/// Where two kinds could match at one place, the earlier wins.
static FACT: LazyLock<Regex> = LazyLock::new(|| {
    let (month, number) = (alternatives(MONTHS), r"\d+(?:[.,]\d+)*");
    let kinds = [
        r#"(?<link>(?:https?://|www\.)[^\s<>"|)\]]+|[\w.+-]+@[\w-]+(?:\.[\w-]+)+|\b[\w-]+(?:\.[\w-]+)*\.(?:gov|com|org|net|edu|us|info|io|mx|es|co|ly|app)\b(?:/[^\s<>"|)\]]*)?)"#.to_owned(),
        r"(?:\+?\b1[ .-]?)?(?<phone>(?:\(\d{3}\) ?|\b\d{3}[ .-])?\b\d{3}[.-]\d{4}\b)".to_owned(),
        r"\b(?<iso_year>\d{4})-(?<iso_month>\d\d)-(?<iso_day>\d\d)\b".to_owned(),
        r"\b(?<us_month>\d\d?)/(?<us_day>\d\d?)/(?<us_year>\d{4}|\d\d)\b".to_owned(),
        format!(r"\b(?<en_month>{month})\.? (?<en_day>\d\d?)(?:st|nd|rd|th)?\b(?:,? (?<en_year>\d{{4}})\b)?"),
        format!(r"\b(?<es_day>\d\d?)(?:st|nd|rd|th|º)? (?:de |of )?(?<es_month>{month})\b(?:,? (?:de )?(?<es_year>\d{{4}})\b)?"),
        format!(r"\$ ?(?<dollars>{number})|(?<dollars_after>{number})\)? ?(?:dollars?|d[óo]lar(?:es)?|usd)\b"),
        format!(r"(?<percent>{number}) ?(?:%|percent\b|por ciento\b)"),
        r"\b(?<hour>\d\d?)(?::(?<minute>\d\d))? ?(?<half>[ap])\.? ?m\b|\b(?<clock>\d\d?:\d\d)\b".to_owned(),
        r"\b(?<code>[a-z]+-?\d[a-z\d]*(?:[-.][a-z\d]+)*|\d+-?[a-z]{1,3}\d*\b(?:-\d+)*)".to_owned(),
        format!("(?<number>{number})"),
        r"(?<free>\b(?:is|are|it's) free\b|\bfree of charge|\bfor free\b|\b(?:no|without) (?:cost|charge|fee)|\bgratis|\bgratuit|\bsin (?:costo|cargo))".to_owned(),
        r"(?<word>\b[\p{L}]+\b)".to_owned(),
    ];
    Regex::new(&kinds.join("|")).expect("a valid pattern")
});

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Fact {
    Link(String),
    Phone(String),
    Date {
        month: usize,
        day: String,
        year: Option<String>,
    },
    Dollars(String),
    Percent(String),
    Time(String, Option<char>),
    /// A form's number, or the like.
    Code(String),
    Number(String),
    Month(usize),
    Weekday(usize),
}

fn place(lists: &[&str], word: &str, among_first: usize) -> Option<usize> {
    lists.iter().position(|list| list.split(' ').take(among_first).any(|listed| listed == word))
}

fn with_digits(text: &str) -> String {
    let to_digits = |found: &Captures<'_>| {
        let unit = found.name("unit").map_or("", |unit| unit.as_str());
        if unit.is_empty() && AMBIGUOUS.contains(&&found["words"]) {
            return found[0].to_owned();
        }
        let values =
            found["words"].split([' ', '-']).filter_map(|word| place(&NUMBER_WORDS.map(|(words, _)| words), word, 9));
        let (thousands, rest) = values.fold((0_u64, 0_u64), |(thousands, rest), at| match NUMBER_WORDS[at].1 {
            1000 => (rest.max(1).saturating_mul(1000), 0),
            100 => (thousands, rest.max(1).saturating_mul(100)),
            value => (thousands, rest.saturating_add(value)),
        });
        format!("{}{unit}", thousands.saturating_add(rest))
    };
    SPELLED
        .replace_all(&text.to_lowercase().replace("por ciento", "%").replace(['‑', '–'], "-"), to_digits)
        .into_owned()
}

/// `1,250.50` and `1.250,5` are one number: a separator before three digits groups thousands.
fn plain(number: &str) -> String {
    let (whole, fraction) = match number.rsplit_once(['.', ',']) {
        Some((whole, fraction)) if fraction.len() != 3 || whole == "0" => (whole, fraction.trim_end_matches('0')),
        _ => (number, ""),
    };
    format!("{}.{fraction}", whole.replace(['.', ','], "").trim_start_matches('0'))
}

fn fact(found: &Captures<'_>, short_names: bool) -> Option<Fact> {
    let get = |name: &str| found.name(name).map(|part| part.as_str());
    let date = |style: &str| {
        let month = get(&format!("{style}_month"))?;
        let month = month.parse().ok().or_else(|| Some(place(&MONTHS, month, 9)? + 1))?;
        let year = get(&format!("{style}_year"))
            .map(|year| if year.len() == 2 { format!("20{year}") } else { year.to_owned() });
        Some(Fact::Date { month, day: plain(get(&format!("{style}_day"))?), year })
    };
    if let Some(word) = get("word") {
        let names = if short_names { 9 } else { 2 };
        let month = place(&MONTHS, word, names).filter(|_| short_names || !matches!(word, "may" | "march"));
        return month.map(|at| Fact::Month(at + 1)).or_else(|| {
            place(&WEEKDAYS, word.strip_suffix('s').filter(|w| w.ends_with(['y', 'o'])).unwrap_or(word), names)
                .map(Fact::Weekday)
        });
    }
    let link = |link: &str| {
        let link = link.trim_start_matches("https://").trim_start_matches("http://").trim_start_matches("www.");
        Fact::Link(link.trim_end_matches(['.', ',', ';', ':', '/', '*', '!', '?']).to_owned())
    };
    let time = |hour: &str| format!("{}:{}", hour.trim_start_matches('0'), get("minute").unwrap_or("00"));
    let code = |code: &str| match code
        .strip_suffix("st")
        .or(code.strip_suffix("nd"))
        .or(code.strip_suffix("rd"))
        .or(code.strip_suffix("th"))
    {
        Some(ordinal) if ordinal.bytes().all(|byte| byte.is_ascii_digit()) => Fact::Number(plain(ordinal)),
        _ => Fact::Code(code.replace('-', "")),
    };
    (get("link").map(link))
        .or_else(|| get("phone").map(|phone| Fact::Phone(phone.replace(|c: char| !c.is_ascii_digit(), ""))))
        .or_else(|| ["iso", "us", "en", "es"].into_iter().find_map(date))
        .or_else(|| {
            get("dollars").or(get("dollars_after")).or(get("free").and(Some("0"))).map(plain).map(Fact::Dollars)
        })
        .or_else(|| get("percent").map(plain).map(Fact::Percent))
        .or_else(|| get("hour").map(|hour| Fact::Time(time(hour), get("half").and_then(|half| half.chars().next()))))
        .or_else(|| get("clock").map(|clock| Fact::Time(clock.trim_start_matches('0').to_owned(), None)))
        .or_else(|| get("code").map(code))
        .or_else(|| get("number").map(plain).map(Fact::Number))
}

/// What a sentence claims.
pub fn claimed(sentence: &str) -> Vec<Fact> {
    FACT.captures_iter(&with_digits(sentence)).filter_map(|found| fact(&found, false)).collect()
}

/// What a passage supports: its facts, and the less exact ones that follow from them.
pub fn supported(passage: &str) -> HashSet<Fact> {
    let (text, mut facts) = (with_digits(passage), HashSet::new());
    for fact in FACT.captures_iter(&text).filter_map(|found| fact(&found, true)) {
        match &fact {
            Fact::Date { month, day, year } => {
                facts.extend([Fact::Month(*month), Fact::Date { month: *month, day: day.clone(), year: None }]);
                facts.extend(year.as_deref().map(plain).map(Fact::Number));
            }
            Fact::Dollars(number) | Fact::Percent(number) => facts.extend([Fact::Number(number.clone())]),
            Fact::Time(time, _) => facts.extend([Fact::Time(time.clone(), None)]),
            Fact::Link(link) => facts.extend(link.split_once('/').map(|(host, _)| Fact::Link(host.to_owned()))),
            Fact::Phone(digits) => {
                facts.extend([Fact::Phone(digits.chars().skip(digits.chars().count().saturating_sub(7)).collect())])
            }
            _ => {}
        }
        facts.insert(fact);
    }
    facts
}

#[cfg(test)]
mod tests {
    use super::*;

    const PASSAGE: &str = "File form FL-100 in room 20 by March 5, 2027. The fee is $1,250.00, and copies cost fifty \
        dollars. Open Mon–Fri from 8:30 a.m. Call (555) 010-0199 or see https://www.court.gov/fees. Interest is 10%.";

    fn holds(sentence: &str) -> bool {
        claimed(sentence).iter().all(|fact| supported(PASSAGE).contains(fact))
    }

    #[test]
    fn the_same_facts_pass_in_other_words_and_in_spanish() {
        for sentence in [
            "La tarifa es de 1.250 dólares y vence el 5 de marzo de 2027.",
            "Copies are $50; bring FL100 on Monday at 8:30 AM, or by 3/5/2027.",
            "Once you call 555-010-0199, you may visit court.gov/fees or ask one clerk about ten percent.",
        ] {
            assert!(holds(sentence), "{sentence}: {:?}", claimed(sentence));
        }
    }

    #[test]
    fn any_other_fact_fails() {
        for sentence in [
            "Yes, $20.",
            "It costs twenty dollars.",
            "It is $125.",
            "Filing is free.",
            "Use FL-110.",
            "It is due March 6.",
            "It is due on March 5, 2028.",
            "It is due in April.",
            "Call 555-010-0198.",
            "See court.gov/pay.",
            "Write to clerk@court.gov.",
            "We open at 8:30 p.m.",
            "Come on Saturday.",
            "It takes 30 days.",
            "Tarda un año.",
        ] {
            assert!(!holds(sentence), "{sentence}");
        }
    }
}
