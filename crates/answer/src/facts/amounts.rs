//! Money, percentages and bare numbers.

use super::{Fact, Recogniser};

pub const NUMBER: &str = r"\d+(?:[.,]\d+)*";

/// `1,250.5` and `1.250,5` are one number: a separator before three digits groups thousands. The last zero of `5.10`
/// stays, since Rule 5.1 is another rule.
pub fn plain(number: &str) -> String {
    let mut parts = number.split(['.', ',']);
    let whole = parts.next().unwrap_or_default().trim_start_matches('0');
    let mut plain = if whole.is_empty() { "0" } else { whole }.to_owned();
    for part in parts {
        if part.len() != 3 || plain == "0" {
            plain.push('.');
        }
        plain.push_str(part);
    }
    plain
}

/// A number that is a quantity, so that zeros after its point say nothing.
pub fn quantity(number: &str) -> String {
    let plain = plain(number);
    if plain.contains('.') { plain.trim_end_matches('0').trim_end_matches('.').to_owned() } else { plain }
}

fn dollars(number: &str) -> Vec<Fact> {
    vec![Fact::Dollars(quantity(number))]
}

pub fn sums() -> Vec<Recogniser> {
    let in_dollars = r"(?:dollars?|dolar(?:es)?|usd|bucks)\b";
    vec![
        Recogniser::new(&format!(r"\$? ?({NUMBER}) ([mb])illi?on(?:es)?\b(?: de)?(?: {in_dollars})?"), |found| {
            vec![Fact::OtherMoney(format!("{}{}", quantity(&found[1]), &found[2]))]
        }),
        Recogniser::new(&format!("([€£]) ?({NUMBER})"), |found| {
            vec![Fact::OtherMoney(format!("{}{}", &found[1], quantity(&found[2])))]
        }),
        Recogniser::new(r"\$(\.\d\d)\b", |found| dollars(&found[1])),
        Recogniser::new(&format!(r"(?:\$|\busd-?) ?({NUMBER})(?: {in_dollars})?"), |found| dollars(&found[1])),
        Recogniser::new(&format!(r"({NUMBER})\)?[ -]?(?:de )?(?:\$|{in_dollars})"), |found| dollars(&found[1])),
        Recogniser::new(r"\b(\d\d?)\)? ?(?:¢|cent(?:avo)?s?\b)", |found| dollars(&format!("0.{:0>2}", &found[1]))),
        Recogniser::new(&format!(r"({NUMBER})\)? ?(?:%|percent\b)"), |found| vec![Fact::Percent(quantity(&found[1]))]),
    ]
}

/// A bare number that is said to be a price is an amount.
pub fn numbers() -> Vec<Recogniser> {
    let price = format!(r"\b(?:fee|costs?|cuesta|tarifa)(?: is| of| es de|:)? ({NUMBER})");
    vec![
        Recogniser::new(&price, |found| dollars(&found[1])),
        Recogniser::new(r"\b(?:half|mitad)\b|½", |_| vec![Fact::Number("0.5".into())]),
        Recogniser::new(r"\b(?:twice|double|doble)\b", |_| vec![Fact::Number("2".into())]),
        Recogniser::new(&format!(r"{NUMBER}|\p{{N}}"), |found| vec![Fact::Number(plain(&found[0]))]),
    ]
}
