//! Matching a question with example questions that staff have written.

use std::mem::discriminant;

use citewell_search::{Language, Query, words};

use crate::facts::Fact;
use crate::question::TURN;
use crate::reading::sigmoid;
use crate::{Models, Pair, Piece, facts};

/// The reader was trained to take a text under this heading for a question, and to say whether it means the same.
const HEADING: &str = "Same question:";
/// How many of the examples whose vectors are nearest are read.
const EXAMPLES_READ: usize = 6;
/// A notice for one day matters to whoever asks about that day, even if they ask something a little different.
const ON_ITS_DAY: f32 = 0.15;
/// It must not displace the usual hours for whoever names no day.
const ON_NO_DAY: f32 = 0.9;

/// An example that means the same as a question.
#[derive(Clone, Debug, PartialEq)]
pub struct Match {
    /// As the staff wrote it.
    pub example: String,
    /// That the two mean the same.
    pub probability: f32,
}

/// The examples that mean the same as the question, each with whatever it belongs to, likeliest first.
pub(crate) async fn matches<M: Models, T: Copy>(
    models: &M,
    question: &str,
    examples: &[(T, &str)],
) -> Result<Vec<(T, Match)>, M::Error> {
    if examples.is_empty() {
        return Ok(Vec::new());
    }
    let own = models.understand(vec![question.to_owned()]).await?.remove(0).vector;
    let vectors = models.embed_examples(examples.iter().map(|(_, example)| (*example).to_owned()).collect()).await?;
    let cosines = vectors.iter().map(|other| other.iter().zip(own.iter()).map(|(a, b)| a * b).sum::<f32>());
    let mut nearest: Vec<(f32, &(T, &str))> = cosines.zip(examples).collect();
    nearest.sort_by(|a, b| b.0.total_cmp(&a.0));
    nearest.truncate(EXAMPLES_READ);
    let newest = newest_particulars(question);
    nearest.retain(|(_, (_, example))| !is_about_another(&newest, example));

    // The glossary helps the reader with a translation, as it does with a passage.
    let in_spanish = Some(Language::of_message(question, None)).filter(|language| *language == Language::SPANISH);
    let translatable = in_spanish.map(|language| Query::in_language(question, language));
    let pair = |example: &str| {
        let question = translatable.as_ref().map_or_else(|| question.to_owned(), |query| query.worded_for(example));
        let pieces = [HEADING, example].map(|text| Piece { text: text.to_owned(), unit: None });
        Pair { question, pieces: pieces.into() }
    };
    let readings = models.read(nearest.iter().map(|(_, (_, example))| pair(example)).collect()).await?;
    let asked = facts::particulars(question);
    let mut found = Vec::new();
    for ((_, &(owner, example)), reading) in nearest.into_iter().zip(readings) {
        let probability = if has_same_words(question, example) { 1.0 } else { sigmoid(reading.passage) };
        if probability >= needed(&asked, example, models.fit().same_question) {
            found.push((owner, Match { example: example.to_owned(), probability }));
        }
    }
    found.sort_by(|a, b| b.1.probability.total_cmp(&a.1.probability));
    Ok(found)
}

fn has_same_words(question: &str, example: &str) -> bool {
    words(question).next().is_some() && words(question).map(str::to_lowercase).eq(words(example).map(str::to_lowercase))
}

/// The probability from which the example is taken to match.
fn needed(asked: &[Fact], example: &str, usually: f32) -> f32 {
    let mut days = facts::particulars(example);
    days.retain(|fact| matches!(fact, Fact::Weekday(_) | Fact::Date { day: Some(_), .. }));
    if days.is_empty() {
        usually
    } else if days.iter().any(|day| asked.iter().any(|fact| fact.may_be(day))) {
        ON_ITS_DAY
    } else {
        usually.max(ON_NO_DAY)
    }
}

/// Those of the latest turn that has any: "What about Monday?" overrules the Friday of the turn before it.
fn newest_particulars(question: &str) -> Vec<Fact> {
    question.rsplit(TURN).map(facts::particulars).find(|facts| !facts.is_empty()).unwrap_or_default()
}

/// Monday and Friday are all but the same to the models, and so are two forms' numbers.
fn is_about_another(asked: &[Fact], example: &str) -> bool {
    let meant = facts::particulars(example);
    if asked.is_empty() || meant.is_empty() {
        return false;
    }
    let shared: Vec<&Fact> = asked.iter().filter(|fact| meant.iter().any(|other| fact.may_be(other))).collect();
    let differs = |fact: &Fact| {
        let is_of_its_kind = |other: &Fact| discriminant(other) == discriminant(fact);
        meant.iter().any(is_of_its_kind) && !shared.iter().copied().any(is_of_its_kind)
    };
    shared.is_empty() || asked.iter().any(differs)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_particular_that_both_name_must_agree() {
        for (question, example, is_another) in [
            ("open january 8?", "Are you closed on January 8, 2027?", false),
            ("abren el 8 de enero", "Are you closed on Friday, January 8?", false),
            ("open friday january 15?", "Are you closed on Friday, January 8?", true),
            ("open on saturday?", "Are you open on weekends?", false),
            ("open at 9 am?", "Are you open on Friday?", true),
            ("open on friday? >> what about monday?", "Are you open on Friday?", true),
            ("open on friday? >> all day?", "Are you open on Friday?", false),
        ] {
            assert_eq!(is_about_another(&newest_particulars(question), example), is_another, "{question}");
        }
    }
}
