//! Links, phone numbers and the numbers of forms.

use super::amounts::plain;
use super::{Fact, Recogniser};

const LOCAL_DIGITS: usize = 7;

fn link(link: &str) -> Vec<Fact> {
    let link = link.trim_start_matches("https://").trim_start_matches("http://").trim_start_matches("www.");
    vec![Fact::Link(link.trim_end_matches(['.', ',', ';', ':', '/', '*', '!', '?']).to_owned())]
}

pub fn contacts() -> Vec<Recogniser> {
    let phone =
        r"(?:\+?\b1[ .-]?)?((?:\([0-9]{3}\) ?|\b[0-9]{3}[ .-])[0-9]{3}[ .-][0-9]{4}\b|\b[0-9]{3}[.-][0-9]{4}\b)";
    vec![
        Recogniser::new(r"\]\(([^\s)]*)", |found| link(&found[1])),
        Recogniser::new(r#"(?:https?://|www\.|mailto:|tel:)[^\s<>"|)\]]+"#, |found| link(&found[0])),
        Recogniser::new(r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+", |found| link(&found[0])),
        Recogniser::new(r#"\b\w[\w-]*(?:\.[\w-]+)*\.[a-z]{2,}\b(?:/[^\s<>"|)\]]*)?"#, |found| link(&found[0])),
        Recogniser::new(phone, |found| vec![Fact::Phone(found[1].replace(|c: char| !c.is_ascii_digit(), ""))]),
    ]
}

pub fn without_area_code(digits: &str) -> &str {
    &digits[digits.len().saturating_sub(LOCAL_DIGITS)..]
}

/// What mixes digits and letters.
pub fn codes() -> Vec<Recogniser> {
    let code = r"\b(?:[a-z]+-?\d[a-z\d]*(?:[-.][a-z\d]+)*|\d+-?[a-z]{1,3}\d*\b(?:-\d+)*)";
    vec![
        Recogniser::new(r"\b(\d+)(?:st|nd|rd|th|\.?[ºª])\b", |found| vec![Fact::Ordinal(plain(&found[1]))]),
        Recogniser::new(code, |found| vec![Fact::Code(found[0].replace('-', ""))]),
    ]
}
