//! Fixed replies that staff have written for certain questions, matched by meaning.

use citewell_search::words;
use serde::{Deserialize, Serialize};

use crate::courtesy::without_courtesies;
use crate::reading::sigmoid;
use crate::{Inquiry, Models, Pair, Piece, Question, facts};

/// The reader was trained to take a text under this heading for a question, and to say whether it means the same.
const HEADING: &str = "Same question:";
/// How many of the examples whose vectors are nearest are read.
const EXAMPLES_READ: usize = 6;

/// A reply that is given word for word.
#[derive(Clone, Debug, Serialize, Deserialize, utoipa::ToSchema)]
pub struct StaffAnswer {
    /// Ways of asking for it, in any language.
    pub questions: Vec<String>,
    /// The reply.
    pub answer: String,
    /// When it stops being given.
    #[schema(value_type = Option<String>, format = DateTime)]
    pub expires_at: Option<jiff::Timestamp>,
}

/// The example that a question was taken for.
#[derive(Clone, Debug, PartialEq)]
pub struct StaffMatch {
    /// As the staff wrote it.
    pub example: String,
    /// That the two mean the same.
    pub probability: f32,
}

/// The reply in force with the example that is most like the question, if any means the same. The later of two wins.
pub(crate) async fn find<'a, M: Models>(
    models: &M,
    inquiry: Inquiry<'a>,
) -> Result<Option<(&'a StaffAnswer, StaffMatch)>, M::Error> {
    let in_force =
        inquiry.staff_answers.iter().filter(|staff| staff.expires_at.is_none_or(|expiry| expiry > inquiry.now));
    let examples: Vec<(&StaffAnswer, &str)> =
        in_force.flat_map(|staff| staff.questions.iter().map(move |example| (staff, example.as_str()))).collect();
    if examples.is_empty() {
        return Ok(None);
    }
    let question = Question::new(inquiry.question, None);
    let asked = question.own().text();
    let found =
        |at: usize, probability| (examples[at].0, StaffMatch { example: examples[at].1.to_owned(), probability });
    if let Some(at) = examples.iter().rposition(|(_, example)| has_same_words(inquiry.question, example)) {
        return Ok(Some(found(at, 1.0)));
    }

    let texts = examples.iter().map(|(_, example)| without_courtesies(example).into_owned());
    let mut vectors = models.embed(texts.chain([asked.to_owned()]).collect()).await?;
    let own = vectors.pop().expect("the question is among them");
    let cosines: Vec<f32> =
        vectors.iter().map(|other| other.iter().zip(own.iter()).map(|(a, b)| a * b).sum()).collect();
    let mut nearest: Vec<usize> = (0..examples.len()).rev().collect();
    nearest.sort_by(|a, b| cosines[*b].total_cmp(&cosines[*a]));
    nearest.truncate(EXAMPLES_READ);
    nearest.retain(|&at| !is_about_another(asked, examples[at].1));
    nearest.sort_unstable();

    let pair = |&at: &usize| {
        let pieces = [HEADING, examples[at].1].map(|text| Piece { text: text.to_owned(), unit: None });
        Pair { question: asked.to_owned(), pieces: pieces.into() }
    };
    let readings = models.read(nearest.iter().map(pair).collect()).await?;
    let probabilities = nearest.into_iter().zip(readings).map(|(at, reading)| (at, sigmoid(reading.passage)));
    let best = probabilities
        .filter(|(_, probability)| *probability >= models.fit().same_question)
        .max_by(|a, b| a.1.total_cmp(&b.1));
    Ok(best.map(|(at, probability)| found(at, probability)))
}

fn has_same_words(question: &str, example: &str) -> bool {
    words(question).next().is_some() && words(question).map(str::to_lowercase).eq(words(example).map(str::to_lowercase))
}

/// Monday and Friday are all but the same to the models, and so are two forms' numbers.
fn is_about_another(question: &str, example: &str) -> bool {
    let asked = facts::claimed(question);
    let meant = facts::claimed(example);
    !asked.is_empty() && !meant.is_empty() && !asked.iter().any(|fact| meant.contains(fact))
}
