//! Hiding what could identify a person in a question that is kept.

use std::sync::LazyLock;

use regex::Regex;

/// Seven digits or more, however they are spaced, cover phone, Social Security, card and case numbers alike.
static PERSONAL: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?<email>[^\s@]+ ?@ ?[^\s@]+\w)|\+?\(?\d(?:[\s().\-–/]{0,3}\d){6,}").expect("a valid pattern")
});

pub(super) fn mask(question: &str) -> String {
    let label = |found: &regex::Captures<'_>| if found.name("email").is_some() { "[e-mail]" } else { "[number]" };
    PERSONAL.replace_all(question, label).into_owned()
}

#[cfg(test)]
mod tests {
    #[test]
    fn long_numbers_and_addresses_go_and_the_question_stays() {
        assert_eq!(
            super::mask(
                "SSN 123-45-6789, card 4111 1111 1111 1111, call +1 (555) 010.0199 or a.b@mail.test. Is FL-100 $435?"
            ),
            "SSN [number], card [number], call [number] or [e-mail]. Is FL-100 $435?"
        );
    }
}
