//! The small words that turn a sentence into another without changing its facts.

use std::sync::LazyLock;

use regex::Regex;

use super::pattern;

/// In each set, one may not stand in for another. They are matched against normalized text.
const OPPOSITES: [&[&str]; 5] = [
    &["before|prior to|in advance|antes|anticipacion", "after|despues|tras"],
    &[
        r"must|shall|required?s?|mandatory|(?:have|has|needs?) to|deben?|debera|tienen? que|obligatori\w+|necesitan?",
        "may|can|allowed|permitted|optional|pueden?|podra|opcional",
    ],
    &[r"opens?|abren?|abiert\w+", r"close[sd]?|cierran?|cerrad\w+"],
    &[r"\$0(?:\.?$| \w*|,)", "fees?|costs?|charges?|costos?|cuotas?|tarifas?|cuestan?"],
    &["within|dentro de", "(?:after|despues de) [0-9]+"],
];
/// These may be neither added nor left out.
const LIMITS: [&str; 5] = [
    r"at least|minimum|more than|or (?:more|older)|over \$?[0-9]+|(?:al|por lo) menos|minim[oa]|mas de|o (?:mas|mayor(?:es)?)|mayor(?:es)? de",
    r"at most|maximum|up to|(?:less|fewer) than|or (?:less|fewer|younger)|under \$?[0-9]+|hasta (?:por )?\$?[0-9]+|maxim[oa]|menos de|o menos|menor(?:es)? de",
    "(?:business|working|work)[ -]days?|habil(?:es)?|laborables?|laborales",
    "(?:later|earlier) than",
    "only|solely|solo|solamente|unicamente",
];

/// Where the source has the first of a pair, the reply must have the second.
const KEPT: [(&str, &str); 3] =
    [("may|might", OPPOSITES[1][1]), (OPPOSITES[0][0], OPPOSITES[0][0]), (OPPOSITES[0][1], OPPOSITES[0][1])];

fn whole_words(alternatives: &str) -> Regex {
    pattern(&format!(r"(?:^|\W)(?:{alternatives})(?:$|\W)"))
}

static OPPOSITE_SETS: LazyLock<[Vec<Regex>; OPPOSITES.len()]> =
    LazyLock::new(|| OPPOSITES.map(|set| set.iter().copied().map(whole_words).collect()));
static LIMIT_WORDS: LazyLock<[Regex; LIMITS.len()]> = LazyLock::new(|| LIMITS.map(whole_words));
static KEPT_WORDS: LazyLock<[(Regex, Regex); KEPT.len()]> =
    LazyLock::new(|| KEPT.map(|(of_source, of_reply)| (whole_words(of_source), whole_words(of_reply))));

/// A clause, and the sentence that it stands in.
#[derive(Clone, Copy)]
pub struct Wording<'a> {
    pub clause: &'a str,
    pub sentence: &'a str,
}

/// Whether a clause of the model's keeps the qualifiers of the clause that it comes from.
pub fn agree(said: Wording<'_>, source: Wording<'_>) -> bool {
    let only_in = |words: &Regex, one: &str, other: &str| words.is_match(one) && !words.is_match(other);
    let more_in = |words: &Regex, one: &str, other: &str| words.find_iter(one).count() > words.find_iter(other).count();
    let is_swapped = OPPOSITE_SETS.iter().any(|set| {
        set.iter().any(|words| more_in(words, said.clause, source.clause))
            && set.iter().any(|words| more_in(words, source.clause, said.clause))
    });
    let is_added_or_lost = LIMIT_WORDS
        .iter()
        .any(|words| only_in(words, said.clause, source.sentence) || only_in(words, source.clause, said.sentence));
    let is_dropped = KEPT_WORDS
        .iter()
        .any(|(of_source, of_reply)| of_source.is_match(source.clause) && !of_reply.is_match(said.sentence));
    !is_swapped && !is_added_or_lost && !is_dropped
}
