//! The gate between a language model and the visitor.
//!
//! A reply passes whole or not at all. A sentence that is taken out may be the exception to the one before it, or a step,
//! and only a reply's end shows whether its start was a thought.

mod clause;
mod evidence;
mod qualifiers;
mod reply;
mod steps;
mod support;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::sync::LazyLock;

use citewell_search::Language;
use regex::Regex;

use crate::{Citation, Passage, Reply, facts};
use clause::{Clause, Content};
use evidence::Evidence;
use reply::Sentence;
use steps::Retold;
pub(crate) use steps::numbered_lists;
use support::{Claim, Grounds, Origin};

/// What the model is told to say if no passage answers.
pub(crate) const NO_ANSWER: &str = "NO_ANSWER";
/// A model that writes a longer answer, in bytes, has lost its way.
const MAX_ANSWER: usize = 5000;

/// How a model says in its own words that it has no answer. Matched against normalized text.
static HAS_NO_ANSWER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"^[^.\n]*\b(?:i (?:\w+ ){1,2}not (?:know|find|have|answer|sure)|no (?:lo se|tengo|encuentro|encontre|puedo responder)",
        r"|no informa[tc]ion|no hay informacion|none of the (?:\w+ )?passages|ningun\w* (?:de los )?pasajes?",
        r"|(?:passages?|documents?|context|text|information|pasajes?)(?: \w+){0,2} (?:not|no) (?:answer|say|mention|contain|provide|specify|respond|dice|mencion|contien)\w*)\b",
        r"|^no se\W*$"
    ))
});

fn pattern(pattern: &str) -> Regex {
    Regex::new(pattern).expect("a valid pattern")
}

/// What is to be done with a model's reply.
#[derive(Clone, Debug)]
pub enum Verdict {
    /// It may be sent.
    Passed {
        /// Its markers are numbered in the order in which the visitor meets them.
        reply: Reply,
        /// For each citation, its passage's place among those that the model was given.
        cited: Vec<usize>,
    },
    /// The model says that no passage answers.
    Declined,
    /// None of it may be sent.
    Rejected(Fault),
}

/// Why a reply was rejected. Each completes "The reply ...".
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[expect(missing_docs, reason = "the messages say it")]
pub enum Fault {
    #[strum(to_string = "was empty, too long, or not plain text")]
    Malformed,
    #[strum(to_string = "had a sentence that cites no passage")]
    Unmarked,
    #[strum(to_string = "had an amount, date, number or link that its passage lacks")]
    Fact,
    #[strum(to_string = "gave a figure for something other than its passage does")]
    Misplaced,
    #[strum(to_string = "said something that its passage does not")]
    Words,
    #[strum(to_string = "added or dropped a negation")]
    Negation,
    #[strum(to_string = "changed a qualifier, such as \"before\" or \"at least\"")]
    Qualifier,
    #[strum(to_string = "left out a condition")]
    Condition,
    #[strum(to_string = "left out or moved a step")]
    Step,
}

/// Whether an answer in this language can be checked. In any other, a dropped "not" would go unseen.
pub(crate) fn can_check(language: Language) -> bool {
    [Language::ENGLISH, Language::SPANISH].contains(&language)
}

/// Checks all that a model replied to a question, against the passages that it knows as `[1]`, `[2]` and so on.
pub fn check(reply: &str, question: &str, passages: &[Passage]) -> Verdict {
    let answer = reply::answer_in(reply);
    if answer.to_uppercase().replace('\\', "").contains(NO_ANSWER) {
        return Verdict::Declined;
    }
    match verified(&answer, question, passages) {
        Ok(sentences) => passed(&sentences, passages),
        Err(_) if HAS_NO_ANSWER.is_match(&facts::normalized(&answer)) => Verdict::Declined,
        Err(fault) => Verdict::Rejected(fault),
    }
}

fn verified<'a>(answer: &'a str, question: &str, passages: &[Passage]) -> Result<Vec<Sentence<'a>>, Fault> {
    if answer.is_empty() || answer.len() > MAX_ANSWER {
        return Err(Fault::Malformed);
    }
    let sentences = Sentence::all_in(answer, passages.len())?;
    let cited = (0..sentences.len()).map(|at| cited_for(&sentences[at..])).collect::<Result<Vec<_>, _>>()?;
    let mut evidence = BTreeMap::new();
    for &place in cited.iter().copied().flatten() {
        evidence.entry(place).or_insert_with(|| Evidence::of(&passages[place]));
    }

    let asked_in = Language::english_or_spanish(question, None);
    // A Spanish question makes a Spanish reply likely. An English one says less, since a bot may be told to use Spanish.
    let language = Language::english_or_spanish(answer, Some(asked_in).filter(|asked| *asked == Language::SPANISH));
    let question = Content::of(question, asked_in);
    let answer = Content::of(&said_by(sentences.iter()), language);
    let mut origins = Vec::new();
    for (at, places) in cited.iter().enumerate() {
        let cited = places.iter().map(|place| (*place, &evidence[place])).collect();
        let found =
            Grounds { cited, question: &question, answer: &answer }.support(&claim(&sentences, at, language))?;
        if found.is_empty() && !sentences[at].introduces {
            return Err(Fault::Words);
        }
        origins.push(found);
    }
    if keeps_steps(&sentences, &origins, &evidence) { Ok(sentences) } else { Err(Fault::Step) }
}

/// The passages that the first of these sentences is held against. A line that introduces others may use their marker.
fn cited_for<'a>(sentences: &'a [Sentence<'_>]) -> Result<&'a [usize], Fault> {
    let is_left_open = sentences.iter().all(|sentence| sentence.introduces);
    let marked = sentences.iter().find(|sentence| !sentence.cited.is_empty() || !sentence.introduces);
    let places = marked.map(|sentence| sentence.cited.as_slice());
    places.filter(|places| !places.is_empty() && !is_left_open).ok_or(Fault::Unmarked)
}

fn claim(sentences: &[Sentence<'_>], at: usize, language: Language) -> Claim {
    let sentence = &sentences[at];
    let above = sentences[..at].iter().rev().find(|above| !above.is_item);
    let lead_in = above.filter(|above| above.introduces && sentence.is_item);
    let lead_in = Clause::all_in(lead_in.map_or("", |above| &above.words), language);
    let clauses = Clause::all_under(&lead_in, &sentence.words, language);
    let text = lead_in.iter().chain(&clauses).map(|clause| format!("{} ", clause.text)).collect();
    Claim { clauses, facts: facts::claimed(&sentence.words), text }
}

fn keeps_steps(sentences: &[Sentence<'_>], origins: &[Vec<Origin>], evidence: &BTreeMap<usize, Evidence>) -> bool {
    let keeps_those_of = |(&place, evidence): (&usize, &Evidence)| {
        let retold = |(sentence, origins): (&Sentence<'_>, &Vec<Origin>)| Retold {
            units: origins.iter().filter(|origin| origin.passage == place).map(|origin| origin.unit).collect(),
            is_step: sentence.step.is_some(),
        };
        // A heading such as "To file a claim:" only names what follows.
        let saying = sentences.iter().zip(origins).filter(|(sentence, _)| sentence.is_item || !sentence.introduces);
        let answer: Vec<Retold> = saying.map(retold).collect();
        evidence.procedures.iter().all(|procedure| procedure.is_kept_by(&answer))
    };
    steps::are_consecutive(sentences.iter().filter_map(|sentence| sentence.step)) && evidence.iter().all(keeps_those_of)
}

fn said_by<'a>(sentences: impl Iterator<Item = &'a Sentence<'a>>) -> String {
    sentences.map(|sentence| sentence.words.as_str()).collect::<Vec<_>>().join("\n")
}

fn passed(sentences: &[Sentence<'_>], passages: &[Passage]) -> Verdict {
    let mut cited = Vec::new();
    for &place in sentences.iter().flat_map(|sentence| &sentence.cited) {
        if !cited.contains(&place) {
            cited.push(place);
        }
    }
    let citation = |(place, index): (&usize, usize)| {
        let said = said_by(sentences.iter().filter(|sentence| sentence.cited.contains(place)));
        Citation::supporting(index, &passages[*place], &said)
    };
    let content = sentences.iter().map(|sentence| sentence.renumbered(&cited, passages.len())).collect();
    let citations = cited.iter().zip(1..).map(citation).collect();
    Verdict::Passed { reply: Reply { content, citations }, cited }
}
