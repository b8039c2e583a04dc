//! Dates, times of day and lengths of time.

use regex::Captures;

use super::amounts::{NUMBER, quantity};
use super::{Fact, Recogniser};

/// In each of these lists, an entry has all the names of one thing.
const MONTHS: [&str; 12] = [
    "january|enero|jan",
    "february|febrero|feb",
    "march|marzo|mar",
    "april|abril|apr",
    "may|mayo",
    "june|junio|jun",
    "july|julio|jul",
    "august|agosto|aug",
    "september|septiembre|setiembre|sept|sep",
    "october|octubre|oct",
    "november|noviembre|nov",
    "december|diciembre|dec",
];
const WEEKDAYS: [&str; 7] = [
    "monday|lunes|mon",
    "tuesday|martes|tues|tue",
    "wednesday|miercoles|wed",
    "thursday|jueves|thurs|thu",
    "friday|viernes|fri",
    "saturday|sabado|sat",
    "sunday|domingo|sun",
];
const UNITS: [(Unit, &str); 6] = [
    (Unit::Minute, "minutes|minute|minutos|minuto"),
    (Unit::Hour, "hours|hour|horas|hora"),
    (Unit::Day, "days|day|dias|dia"),
    (Unit::Week, "weeks|week|semanas|semana"),
    (Unit::Month, "months|month|meses|mes"),
    (Unit::Year, "years|year|años|año"),
];
const RATES: [(Unit, &str); 5] = [
    (Unit::Hour, "hourly"),
    (Unit::Day, "daily|diem|diarios|diarias|diario|diaria"),
    (Unit::Week, "weekly|semanales|semanal"),
    (Unit::Month, "monthly|mensuales|mensual"),
    (Unit::Year, "yearly|annually|annual|anuales|anual"),
];
const KINDS_OF_DAYS: [(Days, &str); 3] = [
    (Days::Calendar, "calendar|calendarios|calendario|de calendario|naturales|corridos"),
    (Days::Business, "business|working|work|habiles|habil|laborables|laborable|laborales"),
    (Days::Court, "court|judicial|judiciales|de corte|de la corte"),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unit {
    Minute,
    Hour,
    Day,
    Week,
    Month,
    Year,
}

/// Which days count toward a deadline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Days {
    Calendar,
    Business,
    Court,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Half {
    Am,
    Pm,
}

fn place(entries: &[&str], name: &str) -> Option<usize> {
    entries.iter().position(|names| names.split('|').any(|known| known == name))
}

fn named<T: Copy>(entries: &[(T, &str)], name: &str) -> Option<T> {
    entries.iter().find(|(_, names)| names.split('|').any(|known| known == name)).map(|(thing, _)| *thing)
}

fn any_of<T>(entries: &[(T, &str)]) -> String {
    entries.iter().map(|(_, names)| *names).collect::<Vec<_>>().join("|")
}

/// The English and the Spanish name of each entry. An abbreviation alone may be any word.
fn full_names<'a>(entries: &[&'a str]) -> Vec<&'a str> {
    entries.iter().flat_map(|names| names.split('|').take(2)).collect()
}

fn number(found: &Captures<'_>, group: &str) -> Option<usize> {
    found.name(group)?.as_str().parse().ok()
}

fn date(found: &Captures<'_>) -> Vec<Fact> {
    let month = place(&MONTHS, &found["month"]).map(|at| at + 1).or(number(found, "month")).unwrap_or_default();
    let year = number(found, "year").map(|year| if year < 100 { 2000 + year } else { year });
    vec![Fact::Date { month, day: number(found, "day"), year }]
}

pub fn dates() -> Vec<Recogniser> {
    let month = format!("(?<month>{})", MONTHS.join("|"));
    let day = "(?<day>[0-9]{1,2})(?:st|nd|rd|th|º)?";
    let year = "(?<year>[0-9]{4})";
    let patterns = [
        format!(r"\b{year}-(?<month>[0-9]{{2}})-{day}\b"),
        format!(r"\b(?<month>[0-9]{{1,2}})/{day}/(?<year>[0-9]{{4}}|[0-9]{{2}})\b"),
        format!(r"\b{month}\.? {day}\b(?:,? {year}\b)?"),
        format!(r"\b{day} (?:de |of )?{month}\b(?:,? (?:del? )?{year}\b)?"),
        format!(r"\b{month} (?:of |del? )?{year}\b"),
    ];
    patterns.iter().map(|pattern| Recogniser::new(pattern, date)).collect()
}

fn length(found: &Captures<'_>) -> Vec<Fact> {
    let count = found.name("count").map_or("1".into(), |count| quantity(count.as_str()));
    let days = found.name("before").or(found.name("after")).and_then(|kind| named(&KINDS_OF_DAYS, kind.as_str()));
    let unit = named(&UNITS, &found["unit"]).expect("the pattern has only these units");
    let is_rate = found.name("count").is_none() && days.is_none();
    vec![if is_rate { Fact::Per(unit) } else { Fact::Length { count, unit, days } }]
}

pub fn lengths() -> Vec<Recogniser> {
    let kind = any_of(&KINDS_OF_DAYS);
    let unit = format!(r"(?:full )?(?:(?<before>{kind})[ -])?(?<unit>{})\b(?: (?<after>{kind})\b)?", any_of(&UNITS));
    vec![
        Recogniser::new(&format!(r"(?<count>{NUMBER})\)?[ -]{unit}"), length),
        Recogniser::new(&format!(r"(?:\b(?:an?|per|each|every|al|a la|por|cada) |/){unit}"), length),
        Recogniser::new(&format!(r"\b(?:{})\b", any_of(&RATES)), |found| {
            named(&RATES, &found[0]).map(Fact::Per).into_iter().collect()
        }),
    ]
}

fn time(found: &Captures<'_>) -> Vec<Fact> {
    let hour = number(found, "hour").unwrap_or_default();
    let minute = number(found, "minute").unwrap_or_default();
    let said = found.name("half").map(|half| half.as_str());
    let half = said.map(|said| if said.starts_with('a') || said.ends_with("mañana") { Half::Am } else { Half::Pm });
    vec![match hour {
        13..24 => Fact::Time { hour: hour - 12, minute, half: Some(Half::Pm) },
        _ => Fact::Time { hour, minute, half },
    }]
}

pub fn times() -> Vec<Recogniser> {
    let half = r"(?<half>[ap]\.? ?m|de la (?:mañana|tarde|noche))\b";
    let twelve = |found: &Captures<'_>| {
        let half = if found.name("noon").is_some() { Half::Pm } else { Half::Am };
        vec![Fact::Time { hour: 12, minute: 0, half: Some(half) }]
    };
    vec![
        Recogniser::new(r"\b(?:12(?::00)? )?(?:(?<noon>noon|midday|mediodia)|midnight|medianoche)\b", twelve),
        Recogniser::new(&format!(r"\b(?<hour>[0-9]{{1,2}})(?::(?<minute>[0-9]{{2}}))? ?{half}"), time),
        Recogniser::new(r"\b(?<hour>[0-9]{1,2})(?::(?<minute>[0-9]{2})| o'clock)\b", time),
    ]
}

fn weekdays(first: &str, last: &str) -> Vec<Fact> {
    let [first, last] = [first, last].map(|name| place(&WEEKDAYS, name).unwrap_or_default());
    let last = if last < first { last + WEEKDAYS.len() } else { last };
    (first..=last).map(|day| Fact::Weekday(day % WEEKDAYS.len())).collect()
}

/// Months and days of the week that stand without a number.
pub fn names() -> Vec<Recogniser> {
    let day = WEEKDAYS.join("|");
    let mut months = full_names(&MONTHS);
    months.retain(|name| !matches!(*name, "may" | "march"));
    let also_verbs = r"\b(?:in|of|by|until|from|to|through|before|after|early|late|mid|next)[ -](?<month>may|march)\b";
    vec![
        Recogniser::new(&format!(r"\b({day})s?\.? ?(?:-|to|through|thru|al?) ?({day})s?\b"), |found| {
            weekdays(&found[1], &found[2])
        }),
        Recogniser::new(&format!(r"\b({})s?\b", full_names(&WEEKDAYS).join("|")), |found| {
            weekdays(&found[1], &found[1])
        }),
        Recogniser::new(r"\b(?:weekdays?|entre semana)\b", |_| weekdays("monday", "friday")),
        Recogniser::new(r"\b(?:weekends?|fin(?:es)? de semana)\b", |_| weekdays("saturday", "sunday")),
        Recogniser::new(&format!(r"\b(?<month>{})\b", months.join("|")), date),
        Recogniser::new(also_verbs, date),
    ]
}

/// "Sat" is too often another word to be a claim, but it may support one.
pub fn abbreviated_weekdays(text: &str) -> impl Iterator<Item = Fact> {
    citewell_search::words(text).filter_map(|word| place(&WEEKDAYS, word)).map(Fact::Weekday)
}
