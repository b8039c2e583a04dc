//! The facts in a text that a reader would act on, in a form that does not depend on language or spelling.

mod amounts;
mod calendar;
mod numerals;
mod references;
mod spelling;

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use calendar::{Days, Half, Unit};
pub use spelling::normalized;

/// Numbers are kept as text, in the spelling that [`amounts::plain`] gives them.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Fact {
    Link(String),
    Phone(String),
    /// A form's number, or the like.
    Code(String),
    Dollars(String),
    /// An amount in another currency, or in millions.
    OtherMoney(String),
    Percent(String),
    Date {
        month: usize,
        day: Option<usize>,
        year: Option<usize>,
    },
    Weekday(usize),
    Time {
        hour: usize,
        minute: usize,
        half: Option<Half>,
    },
    Length {
        count: String,
        unit: Unit,
        days: Option<Days>,
    },
    /// "A day", "each day" or "daily".
    Per(Unit),
    Ordinal(String),
    Number(String),
}

/// Finds one way of writing one kind of fact, in a normalized text.
struct Recogniser {
    pattern: Regex,
    read: fn(&Captures<'_>) -> Vec<Fact>,
}

impl Recogniser {
    fn new(pattern: &str, read: fn(&Captures<'_>) -> Vec<Fact>) -> Self {
        Self { pattern: Regex::new(pattern).expect("a valid pattern"), read }
    }
}

/// Each takes its finds out of the text, so the earlier wins. The last takes every digit that is left.
static RECOGNISERS: LazyLock<Vec<Recogniser>> = LazyLock::new(|| {
    let kinds = [
        references::contacts(),
        calendar::dates(),
        amounts::sums(),
        calendar::lengths(),
        calendar::times(),
        calendar::names(),
        references::codes(),
        amounts::numbers(),
    ];
    kinds.into_iter().flatten().collect()
});

/// A range, whose unit or month is stated once for both ends.
static RANGE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(\b[a-z]+ )?\b(\d\d?)(?: ?- ?| to | a )(\d\d?)\b((?: ?[a-zñ.]+){0,2})").expect("a valid pattern")
});

/// The facts of a normalized text, and what is left of it without them.
pub fn take_from(text: &str) -> (Vec<Fact>, String) {
    let mut facts = Vec::new();
    let mut rest = text.to_owned();
    for Recogniser { pattern, read } in RECOGNISERS.iter() {
        let take = |found: &Captures<'_>| {
            facts.extend(read(found));
            " ; "
        };
        rest = pattern.replace_all(&rest, take).into_owned();
    }
    (facts, rest)
}

/// What a text claims.
pub fn claimed(text: &str) -> Vec<Fact> {
    take_from(&normalized(text)).0
}

/// The facts that tell one question from a like one. "A day" is only a manner of speaking.
pub fn particulars(question: &str) -> Vec<Fact> {
    claimed(question).into_iter().filter(|fact| !matches!(fact, Fact::Per(_))).collect()
}

/// What a text supports: its facts, and the less exact ones that follow from them.
pub fn supported(text: &str) -> HashSet<Fact> {
    let text = normalized(text);
    let mut stated = take_from(&text).0;
    for range in RANGE.captures_iter(&text) {
        let mut ends = String::new();
        range.expand("$1$2$4 ; $1$3$4", &mut ends);
        stated.extend(take_from(&ends).0);
    }
    stated.extend(calendar::abbreviated_weekdays(&text));
    let implied: Vec<Fact> = stated.iter().flat_map(Fact::implies).collect();
    stated.into_iter().chain(implied).collect()
}

impl Fact {
    /// Whether the two may be one thing, of which one says less.
    pub fn may_be(&self, other: &Self) -> bool {
        self == other || self.implies().contains(other) || other.implies().contains(self)
    }

    fn implies(&self) -> Vec<Self> {
        match self {
            Self::Link(link) => link.split_once('/').map(|(host, _)| Self::Link(host.to_owned())).into_iter().collect(),
            Self::Phone(digits) => vec![Self::Phone(references::without_area_code(digits).to_owned())],
            Self::Code(code) => vec![Self::Number(amounts::plain(code.trim_start_matches(char::is_alphabetic)))],
            Self::Dollars(number) | Self::Percent(number) | Self::Ordinal(number) => vec![Self::Number(number.clone())],
            &Self::Date { month, day, year } => {
                let vaguer =
                    [(day, None), (None, year), (None, None)].map(|(day, year)| Self::Date { month, day, year });
                vaguer.into_iter().chain(year.map(|year| Self::Number(year.to_string()))).collect()
            }
            &Self::Time { hour, minute, half } => {
                let halves = if half.is_some() { vec![None] } else { vec![Some(Half::Am), Some(Half::Pm)] };
                halves.into_iter().map(|half| Self::Time { hour, minute, half }).collect()
            }
            Self::Length { count, unit, days } => {
                let mut implied = vec![Self::Number(count.clone())];
                // Days are taken for calendar days unless it is said otherwise, so no other kind may go unsaid.
                if days.is_none_or(|days| days == Days::Calendar) {
                    implied.push(Self::Length { count: count.clone(), unit: *unit, days: None });
                    implied.extend((count == "1").then_some(Self::Per(*unit)));
                }
                implied
            }
            &Self::Per(unit) => vec![Self::Length { count: "1".into(), unit, days: None }],
            Self::OtherMoney(_) | Self::Weekday(_) | Self::Number(_) => Vec::new(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PASSAGE: &str = "File form FL-100 in room 20 by March 5, 2027. The fee is $1,250.00, and copies cost fifty \
        dollars. Open Mon–Fri from 8:30 a.m. Call (555) 010-0199 or see https://www.court.gov/fees. Interest is 10%. \
        Use AO 240 within 7-10 business days, on June 3-4. A page is 50 cents, a motion $435, and the cap $2 million. \
        You may see Rule 5.10 on the second floor until 16:30. You are free to bring a lawyer.";

    fn holds(sentence: &str) -> bool {
        claimed(sentence).iter().all(|fact| supported(PASSAGE).contains(fact))
    }

    #[test]
    fn the_same_facts_pass_in_other_words_and_in_spanish() {
        for sentence in [
            "La tarifa es de 1.250 dólares y vence el 5 de marzo de 2027.",
            "Bring AO-240 and FL 100 on a Wednesday, by June 4 or in March 2027; it takes 7 días hábiles, and $0.50 a page.",
            "First, lea la regla 5.10 en el segundo piso, entre semana, hasta las 4:30 de la tarde.",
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
            "There is no filing fee.",
            "No hay costo.",
            "It takes 10 days.",
            "It takes 10 calendar days.",
            "Tarda diez días naturales.",
            "You have a year.",
            "It is due by the end of May.",
            "We open at noon.",
            "Go to the fifth floor.",
            "Vaya al tercer piso.",
            "See Rule 5.1.",
            "We are open on weekends.",
            "Bring a dozen copies.",
        ] {
            assert!(!holds(sentence), "{sentence}");
        }
    }
}
