//! The facts in a text that a reader would act on, in a form that does not depend on language or spelling.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::numerals::with_digits;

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
const UNITS: [&str; 6] = [
    "minute minutes minuto minutos",
    "hour hours hora horas",
    "day days día días",
    "week weeks semana semanas",
    "month months mes meses",
    "year years año años",
];

fn alternatives<'a>(lists: impl IntoIterator<Item = &'a str>) -> String {
    lists.into_iter().flat_map(|list| list.split(' ')).collect::<Vec<_>>().join("|")
}

/// A form's name is told from a word by its capitals, which the other patterns no longer see.
static FORM: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\b(?<prefix>[A-Z]{2,4})(?: (?<digits>\d{2,})|-(?<letters>[A-Z]{2,4})\b)").expect("a valid pattern")
});

/// Ranges, whose ends a passage states once for both.
static WEEKDAY_RANGE: LazyLock<Regex> = LazyLock::new(|| {
    let day = alternatives(WEEKDAYS);
    Regex::new(&format!(r"\b({day})s?\.? ?(?:-|to|through|thru|a) ?({day})s?\b")).expect("a valid pattern")
});
static NUMBER_RANGE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(\b[a-z]+ )?\b(\d\d?)(?: ?- ?| to | a )(\d\d?)\b((?: business| calendar)? ?[a-zñí.]+)?")
        .expect("a valid pattern")
});

/// Where two kinds could match at one place, the earlier wins.
static FACT: LazyLock<Regex> = LazyLock::new(|| {
    let (month, unit, number) = (alternatives(MONTHS), alternatives(UNITS), r"\d+(?:[.,]\d+)*");
    let kinds = [
        r#"\]\((?<target>[^\s)]*)"#.to_owned(),
        r#"(?<link>(?:https?://|www\.)[^\s<>"|)\]]+|[\w.+-]+@[\w-]+(?:\.[\w-]+)+|\b[a-z][\w-]+(?:\.[\w-]+)*\.[a-z]{2,}\b(?:/[^\s<>"|)\]]*)?)"#.to_owned(),
        r"(?:\+?\b1[ .-]?)?(?<phone>(?:\(\d{3}\) ?|\b\d{3}[ .-])\d{3}[ .-]\d{4}\b|\b\d{3}[.-]\d{4}\b)".to_owned(),
        r"\b(?<iso_year>\d{4})-(?<iso_month>\d\d)-(?<iso_day>\d\d)\b".to_owned(),
        r"\b(?<us_month>\d\d?)/(?<us_day>\d\d?)/(?<us_year>\d{4}|\d\d)\b".to_owned(),
        format!(r"\b(?<en_month>{month})\.? (?<en_day>\d\d?)(?:st|nd|rd|th)?\b(?:,? (?<en_year>\d{{4}})\b)?"),
        format!(r"\b(?<es_day>\d\d?)(?:st|nd|rd|th|º)? (?:de |of )?(?<es_month>{month})\b(?:,? (?:de )?(?<es_year>\d{{4}})\b)?"),
        format!(r"\b(?<month_of>{month}) (?:of |de )?(?<year>\d{{4}})\b"),
        format!(r"(?:(?<foreign>[€£]) ?|\$ ?|\busd-? ?)(?<dollars>{number})(?: (?<scale>million|billion|mill[oó]n))?"),
        format!(r"(?<amount>{number})\)? ?(?:de )?(?:\$|(?:dollars?|d[óo]lar(?:es)?|usd|bucks|(?<cents>cents?|centavos?))\b)"),
        format!(r"(?<length>{number})\)?[ -](?:(?:business|calendar|court|working|full) )?(?<unit>{unit})\b"),
        format!(r"(?<percent>{number}) ?(?:%|percent\b|por ciento\b)"),
        r"\b(?<hour>\d\d?)(?::(?<minute>\d\d))? ?(?<half>[ap])\.? ?m\b|\b(?<clock>\d\d?:\d\d)\b".to_owned(),
        r"\b(?<code>[a-z]+-?\d[a-z\d]*(?:[-.][a-z\d]+)*|\d+-?[a-z]{1,3}\d*\b(?:-\d+)*)".to_owned(),
        format!("(?<number>{number})"),
        r"(?<free>\b(?:is|are|it's) free\b|\bfree of charge|\bfor free\b|\b(?:no|without) (?:cost|charge|fee)|\bcosts? nothing|\bgratis|\bgratuit|\bsin (?:costo|cargo))".to_owned(),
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
    /// An amount in another currency, or in millions.
    OtherMoney(String),
    /// A number of one of [`UNITS`].
    Length(String, Option<usize>),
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

/// The text in lower case, with its numbers in digits and its forms' names in one spelling.
fn normalized(text: &str) -> String {
    let form = |found: &Captures<'_>| match found.name("letters") {
        Some(letters) => format!("{}{}0", &found["prefix"], letters.as_str()),
        None => format!("{}-{}", &found["prefix"], &found["digits"]),
    };
    with_digits(&FORM.replace_all(text, form).to_lowercase().replace("por ciento", "%").replace(['‑', '–'], "-"))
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
    let money = || {
        let amount = plain(get("dollars").or(get("amount")).or(get("free").and(Some("0")))?);
        Some(match (get("foreign").or(get("scale").map(|scale| &scale[..1])), get("cents")) {
            (Some(kind), _) => Fact::OtherMoney(format!("{amount} {kind}")),
            (_, Some(_)) => Fact::Dollars(plain(&format!("0.{:0>2}", amount.trim_end_matches('.')))),
            _ => Fact::Dollars(amount),
        })
    };
    let month_of = || {
        Some(Fact::Date {
            month: place(&MONTHS, get("month_of")?, 9)? + 1,
            day: String::new(),
            year: get("year").map(Into::into),
        })
    };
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
    (get("link").or(get("target")).map(link))
        .or_else(|| get("phone").map(|phone| Fact::Phone(phone.replace(|c: char| !c.is_ascii_digit(), ""))))
        .or_else(|| ["iso", "us", "en", "es"].into_iter().find_map(date))
        .or_else(month_of)
        .or_else(money)
        .or_else(|| Some(Fact::Length(plain(get("length")?), place(&UNITS, get("unit")?, 9))))
        .or_else(|| get("percent").map(plain).map(Fact::Percent))
        .or_else(|| get("hour").map(|hour| Fact::Time(time(hour), get("half").and_then(|half| half.chars().next()))))
        .or_else(|| get("clock").map(|clock| Fact::Time(clock.trim_start_matches('0').to_owned(), None)))
        .or_else(|| get("code").map(code))
        .or_else(|| get("number").map(plain).map(Fact::Number))
}

/// What a sentence claims. A bare number that is said to be a price is an amount.
pub fn claimed(sentence: &str) -> Vec<Fact> {
    let text = normalized(sentence);
    let claim = |found: Captures<'_>| {
        let before = text[..found.get_match().start()].trim_end_matches([' ', ':']);
        let is_price = ["fee is", "fee of", "fee", "cost", "costs", "cost is", "cuesta", "tarifa es de"]
            .iter()
            .any(|words| before.ends_with(words));
        fact(&found, false).map(|fact| match fact {
            Fact::Number(amount) if is_price => Fact::Dollars(amount),
            other => other,
        })
    };
    FACT.captures_iter(&text).filter_map(claim).collect()
}

/// What a passage supports: its facts, and the less exact ones that follow from them.
pub fn supported(passage: &str) -> HashSet<Fact> {
    let (text, mut facts) = (normalized(passage), HashSet::from_iter(claimed(passage)));
    for range in WEEKDAY_RANGE.captures_iter(&text) {
        let [first, last] = [1, 2].map(|end| place(&WEEKDAYS, &range[end], 9).unwrap_or_default());
        facts.extend((first..=last).map(Fact::Weekday));
    }
    let text = format!("{text}\n{}", NUMBER_RANGE.replace_all(&text, "$1$2$4 ; $1$3$4"));
    for fact in FACT.captures_iter(&text).filter_map(|found| fact(&found, true)) {
        match &fact {
            Fact::Date { month, day, year } => {
                facts.extend([Fact::Month(*month), Fact::Date { month: *month, day: day.clone(), year: None }]);
                facts.extend(year.as_deref().map(plain).map(Fact::Number));
                facts.insert(Fact::Date { month: *month, day: String::new(), year: year.clone() });
            }
            Fact::Dollars(number) | Fact::Percent(number) | Fact::Length(number, _) => {
                facts.extend([Fact::Number(number.clone())])
            }
            Fact::Time(time, None) => facts.extend(['a', 'p'].map(|half| Fact::Time(time.clone(), Some(half)))),
            Fact::Code(code) => facts.extend([Fact::Number(plain(code.trim_start_matches(char::is_alphabetic)))]),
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
        dollars. Open Mon–Fri from 8:30 a.m. Call (555) 010-0199 or see https://www.court.gov/fees. Interest is 10%. \
        Use AO 240 within 7-10 business days, on June 3-4. A page is 50 cents, a motion $435, and the cap $2 million.";

    fn holds(sentence: &str) -> bool {
        claimed(sentence).iter().all(|fact| supported(PASSAGE).contains(fact))
    }

    #[test]
    fn the_same_facts_pass_in_other_words_and_in_spanish() {
        for sentence in [
            "La tarifa es de 1.250 dólares y vence el 5 de marzo de 2027.",
            "Bring AO-240 and FL 100 on a Wednesday, by June 4 or in March 2027; it takes 7 días, and $0.50 a page.",
            "A motion is four hundred and thirty-five dollars.",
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
            "The fee is 20.",
            "Pay USD 20, not 20$.",
            "It is €50.",
            "It takes 20 days.",
            "It takes 10 weeks.",
            "It is $2.",
            "It is $435 million.",
            "Son quinientos dólares.",
            "Use form SC 435.",
            "Use form DV-EZ.",
            "Pay at courtpay.xyz.",
            "Pay [here](/pay).",
            "It is due in May 2027.",
            "Filing costs nothing.",
        ] {
            assert!(!holds(sentence), "{sentence}");
        }
    }
}
