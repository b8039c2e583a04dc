//! Matching a question with example questions that staff have written.

use citewell_search::words;

use crate::reading::sigmoid;
use crate::{Models, Pair, Piece, facts};

/// The reader was trained to take a text under this heading for a question, and to say whether it means the same.
const HEADING: &str = "Same question:";
/// How many of the examples whose vectors are nearest are read.
const EXAMPLES_READ: usize = 6;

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
    nearest.retain(|(_, (_, example))| !is_about_another(question, example));

    let pair = |example: &str| {
        let pieces = [HEADING, example].map(|text| Piece { text: text.to_owned(), unit: None });
        Pair { question: question.to_owned(), pieces: pieces.into() }
    };
    let readings = models.read(nearest.iter().map(|(_, (_, example))| pair(example)).collect()).await?;
    let mut found = Vec::new();
    for ((_, &(owner, example)), reading) in nearest.into_iter().zip(readings) {
        let probability = if has_same_words(question, example) { 1.0 } else { sigmoid(reading.passage) };
        if probability >= models.fit().same_question {
            found.push((owner, Match { example: example.to_owned(), probability }));
        }
    }
    found.sort_by(|a, b| b.1.probability.total_cmp(&a.1.probability));
    Ok(found)
}

fn has_same_words(question: &str, example: &str) -> bool {
    words(question).next().is_some() && words(question).map(str::to_lowercase).eq(words(example).map(str::to_lowercase))
}

/// Monday and Friday are all but the same to the models, and so are two forms' numbers.
fn is_about_another(question: &str, example: &str) -> bool {
    let asked = facts::particulars(question);
    let meant = facts::particulars(example);
    !asked.is_empty() && !meant.is_empty() && !asked.iter().any(|fact| meant.contains(fact))
}
