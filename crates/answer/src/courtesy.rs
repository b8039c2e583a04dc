//! Greetings and polite openings, which say nothing of what is asked and make every passage score lower.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

/// These stand alone, before a comma or a stop.
const ASIDES: &str = "(?:hi|hello|hey)(?: there)?|good (?:morning|afternoon|evening|day)|oh|ok|okay|well|say\
    |yes|yeah|sure|(?:oh )?(?:that['’]?s (?:great|good|fine)|great|perfect)\
    |thanks?(?: you)?(?: (?:so|very) much)?|got it|i see|makes sense\
    |sorry|excuse me|(?:next|one more|another|quick) question|hola|buenos d[ií]as|buenas(?: tardes| noches)?\
    |(?:muchas )?gracias|disculpe|perd[oó]n|bueno|oiga|s[ií]|perfecto|entiendo|de acuerdo|otra pregunta";
/// These run on into the question.
const OPENINGS: &str = "hi|hello|hola|please|por favor\
    |(?:what )?(?:can|could|would) you (?:please |also )?(?:tell me|explain|help me)\
    (?: please| something| more)?(?: about| with)?\
    |i(?: just)?(?: want| wanted| need| would like|['’]?d like) to (?:know|ask|find out|learn)(?: more)?(?: about)?\
    |i have a question(?: about)?|i was wondering(?: about)?|tell me(?: more)?(?: about)?\
    |i need (?:some )?help(?: with)?\
    |(?:qu[eé] )?(?:me )?(?:puedes?|podr[ií]as?) (?:decir|explicar|ayudar)(?:me)?\
    (?: algo| m[aá]s)?(?: sobre| con| a)?\
    |(?:quiero|quisiera|necesito|me gustar[ií]a) saber(?: m[aá]s)?(?: sobre)?|tengo una pregunta(?: sobre)?\
    |necesito ayuda(?: con)?";

static COURTESY: LazyLock<Regex> = LazyLock::new(|| {
    let one = format!(r"[¿¡]?(?:(?:{ASIDES})(?:[,.!]+|$)|(?:{OPENINGS})(?:[,.!?:]+|\s|$))\s*");
    Regex::new(&format!(r"(?i)(^\s*|[,.!?]\s+)(?:{one})+")).expect("a valid pattern")
});

/// The question without them, unless they are all of it.
pub fn without_courtesies(question: &str) -> Cow<'_, str> {
    let rest = COURTESY.replace_all(question, "$1");
    if citewell_search::terms(&rest).is_empty() { question.into() } else { rest }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_opens_a_sentence_or_clause_goes() {
        for (asked, meant) in [
            ("Hi there! Could you please tell me about parking? Thanks.", "parking?"),
            ("Hola, quisiera saber cuánto cuesta el divorcio", "cuánto cuesta el divorcio"),
            ("I got a summons, can you tell me where to go?", "I got a summons, where to go?"),
            ("Good Friday hours", "Good Friday hours"),
            ("Will the judge say yes, or tell me later?", "Will the judge say yes, or tell me later?"),
            ("Hello!", "Hello!"),
        ] {
            assert_eq!(without_courtesies(asked).trim(), meant);
        }
    }
}
