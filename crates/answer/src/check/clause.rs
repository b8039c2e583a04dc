//! A sentence as clauses, each with its words, its facts, and whether it is negated or a condition.
//!
//! The model's sentences and the passages' are read alike, in English or Spanish, and compared clause by clause.

use std::collections::HashSet;
use std::sync::LazyLock;

use citewell_search::{Language, Phrase, Query, terms, words};
use regex::{Captures, Regex};

use super::pattern;
use crate::facts::{self, Fact};

/// A comma or an "and" parts two clauses only with this many words on each side. With fewer it parts the members of a
/// list, which share their verb and its negation.
const SHORTEST_CLAUSE: usize = 4;

const CONDITION: &str = "if|si|provided that|as long as|siempre que";
const EXCEPTION: &str = "unless|except|salvo|excepto|a menos que";
const NEGATION: &str = r"no|not|never|none|nothing|nobody|neither|without|prohib\w+|forbid\w*|banned|sin";
/// These negate a clause by themselves, but only repeat a negation that it has already.
const ECHO: &str = "nor|nunca|jamas|nada|nadie|ningun[oa]?|ni|tampoco";
/// Words that name nothing, which a model may add or swap. `qualifiers` compares those that can change the sense.
const LIGHT: &str = r"also|however|please|then|next|finally|here|follow(?:ing)?|steps?|any|all|each|per|must|shall|needs?|gets?|receives?|costs?|fees?|allow(?:s|ed)?|permitted|required?s?|uses?|using|go|takes?|makes?|tambien|favor|luego|finalmente|pasos?|sig[au]\w*|usted|cada|tod[oa]s?|deben?|debera|pueden?|tienen?|necesitan?|reciben?|cuestan?|costos?|tarifas?|cuotas?|permit(?:en?|id[oa]s?)|least|most|menos|son|estan?|ser|sera|hace[nr]?";

/// Forms that the stemmer leaves apart from their word, which is all that the glossary gives.
const IRREGULAR: &str = "paid pay, sent send, held hold, brought bring, given give, heard hear, kept keep, told tell, \
    written write, chosen choose, lost lose, found find, shown show, sold sell, children child, payment pay, payments pay";

/// Turns of speech that look like a negation and are none, or hide one.
const REWRITES: [(&str, &str); 8] = [
    (r"\bno\. ?([0-9#:])", "number $1"),
    (r"^no,", "no;"),
    (r"\b(?:no|not) (?:later|mas tarde) (?:than|de)\b|\ba mas tardar\b", "by"),
    (r"\b(?:no|not) (?:more than|to exceed|exceeding|exceed|mas de)\b", "at most"),
    (r"\b(?:no|not) (?:less than|fewer than|menos de)\b", "at least"),
    (r"\b(?:whether or not|not only|no solo|sin embargo|even if|incluso si)\b", "also"),
    (r"\bnon-|\b(?:non|in|un)(able|available|eligible|elegible|necessary|lawful|valid|refundable|paid)\b", "not $1"),
    // Each of these forbids, which "not have to" does not.
    (r"\b(?:must|shall|should) not\b|\bno deben?\b", "may not"),
];

static COMPILED: LazyLock<[(Regex, &str); REWRITES.len()]> =
    LazyLock::new(|| REWRITES.map(|(from, to)| (pattern(from), to)));
static WORD: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?:^| )([a-z]+)\b"));
static HARD_BREAK: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(
        r"[;—]| \b(?:but|because|although|when|without|pero|porque|aunque|cuando|sin|{CONDITION}|{EXCEPTION})\b|[a-z]{{2}}(?<stop>\. )"
    ))
});
static SOFT_BREAK: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?:,| and| y) [^0-9]"));
static OPENS_CONDITION: LazyLock<Regex> =
    LazyLock::new(|| pattern(&format!(r"^\W*(?:(?:and|but|or|y|pero) )?(?:{CONDITION}|(?<exception>{EXCEPTION}))\b")));
/// After a comma, a clause that has a subject of its own.
static OPENS_ANEW: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^, (?:and|so|you|your|we|it|they|the|there|which|y|usted|su|se|el|la|los|las)\b"));
static NEGATED: LazyLock<Regex> = LazyLock::new(|| pattern(&format!(r"\b(?:{NEGATION})\b")));
static ECHOED: LazyLock<Regex> = LazyLock::new(|| pattern(&format!(r"\b(?:{ECHO})\b")));
static NO_SUBJECT: LazyLock<Regex> =
    LazyLock::new(|| pattern(&format!(r"\b(?:{CONDITION}|{EXCEPTION}|{NEGATION}|{ECHO}|{LIGHT})\b")));

/// The text normalized, with its negations in the open and its words in forms that the stemmer knows.
fn plainly(text: &str) -> String {
    let mut text = facts::normalized(text);
    for (from, to) in COMPILED.iter() {
        text = from.replace_all(&text, *to).into_owned();
    }
    let regular = |word: &Captures<'_>| {
        let known = IRREGULAR.split(", ").filter_map(|pair| pair.split_once(' ')).find(|(form, _)| *form == &word[1]);
        word[0].replacen(&word[1], known.map_or(&word[1], |(_, base)| base), 1)
    };
    WORD.replace_all(&text, regular).into_owned()
}

pub struct Clause {
    /// Normalized.
    pub text: String,
    /// Its words that name something, other than those of its facts.
    words: Query,
    pub claimed: Vec<Fact>,
    /// A count, since "not prohibited" is not "prohibited".
    pub negations: usize,
    pub is_condition: bool,
}

/// All that a text can vouch for.
#[derive(Clone, Default)]
pub struct Content {
    /// Its own terms, and the English for its Spanish.
    terms: Vec<String>,
    pub facts: HashSet<Fact>,
}

impl Content {
    pub fn of(text: &str, language: Language) -> Self {
        let text = plainly(text);
        let mut terms = terms(&text);
        if language == Language::SPANISH {
            terms.extend(Query::in_language(&text, language).phrases().flat_map(Phrase::all_terms).cloned());
        }
        Self { terms, facts: facts::supported(&text) }
    }

    pub fn joined<'a>(parts: impl IntoIterator<Item = &'a Self>) -> Self {
        let mut whole = Self::default();
        for part in parts {
            whole.terms.extend_from_slice(&part.terms);
            whole.facts.extend(part.facts.iter().cloned());
        }
        whole
    }

    /// Whether it has a phrase, in any wording of the glossary's.
    pub fn has(&self, phrase: &Phrase) -> bool {
        phrase.share_in(&self.terms) >= 0.5
    }
}

/// Cuts a text at each of these offsets.
fn cut(text: &str, offsets: impl IntoIterator<Item = usize>) -> Vec<&str> {
    let edges: Vec<usize> = [0].into_iter().chain(offsets).chain([text.len()]).collect();
    edges.windows(2).map(|edges| &text[edges[0]..edges[1]]).filter(|part| words(part).next().is_some()).collect()
}

/// Where a stretch without a hard break parts into clauses.
fn soft_breaks(text: &str) -> Vec<usize> {
    let is_long = |part: &str| words(part).count() >= SHORTEST_CLAUSE;
    let candidates: Vec<usize> = SOFT_BREAK.find_iter(text).map(|found| found.start()).collect();
    let mut breaks = Vec::new();
    for (nth, &at) in candidates.iter().enumerate() {
        let before = &text[breaks.last().copied().unwrap_or(0)..at];
        let after = &text[at..candidates.get(nth + 1).copied().unwrap_or(text.len())];
        let ends_condition = OPENS_CONDITION.is_match(before) && after.starts_with(',') && words(after).count() > 2;
        if ends_condition || (is_long(before) && is_long(after)) {
            breaks.push(at);
        }
    }
    breaks
}

impl Clause {
    pub fn all_in(sentence: &str, language: Language) -> Vec<Self> {
        let text = plainly(sentence);
        let hard_breaks =
            HARD_BREAK.captures_iter(&text).map(|found| found.name("stop").unwrap_or(found.get_match()).start());
        let stretches = cut(&text, hard_breaks).into_iter();
        let mut clauses = Vec::<Self>::new();
        for text in stretches.flat_map(|stretch| cut(stretch, soft_breaks(stretch))) {
            let mut clause = Self::new(text, language);
            // In "you cannot get loans, pause payments or change plans", the "not" reaches past the comma.
            if text.starts_with(',') && !OPENS_ANEW.is_match(text) {
                clause.negate_like(clauses.last());
            }
            clauses.push(clause);
        }
        clauses
    }

    fn negate_like(&mut self, governing: Option<&Self>) {
        let negations = governing.filter(|clause| !clause.is_condition).map_or(0, |clause| clause.negations);
        self.negations = self.negations.max(negations);
    }

    fn new(text: &str, language: Language) -> Self {
        let (claimed, rest) = facts::take_from(text);
        let condition = OPENS_CONDITION.captures(text);
        // "Unless" is "if not".
        let is_exception = condition.as_ref().is_some_and(|condition| condition.name("exception").is_some());
        Self {
            text: text.to_owned(),
            words: Query::in_language(&NO_SUBJECT.replace_all(&rest, ";"), language),
            claimed,
            negations: NEGATED.find_iter(text).count().max(ECHOED.is_match(text).into()) + usize::from(is_exception),
            is_condition: condition.is_some(),
        }
    }

    /// The clauses of an item of a list, which a lead-in such as "Do not bring:" negates.
    pub fn all_under(lead_in: &[Self], item: &str, language: Language) -> Vec<Self> {
        let mut clauses = Self::all_in(item, language);
        if let Some(first) = clauses.first_mut() {
            first.negate_like(lead_in.last());
        }
        clauses
    }

    pub fn phrases(&self) -> impl Iterator<Item = &Phrase> {
        self.words.phrases()
    }

    /// How many words and facts it has.
    pub fn size(&self) -> usize {
        self.phrases().count() + self.claimed.len()
    }

    /// How many of those a text has too.
    pub fn shared_with(&self, content: &Content) -> usize {
        self.words_in(content) + self.claimed.iter().filter(|fact| content.facts.contains(fact)).count()
    }

    pub fn words_in(&self, content: &Content) -> usize {
        self.phrases().filter(|phrase| content.has(phrase)).count()
    }
}
