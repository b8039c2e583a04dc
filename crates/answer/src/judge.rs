//! Reading candidates, and ranking them by the probability that they answer.

use citewell_extract::Outline;

use crate::display::display;
use crate::{Candidate, Features, Models, Pair, Piece, Question, Reading};

/// How many candidates are read. Reading is nearly all of an answer's cost. On the held-out sites, 16 were no better.
pub const DEPTH: usize = 12;
/// A model that judges only whole passages reads so many units in a second pass, best passage first.
const UNITS_READ_ALONE: usize = 40;

/// What a row loses, in logits, if another has all of the question's words and it has none.
const ROW_WORDS: f32 = 8.0;

/// A candidate that was read.
#[derive(Clone, Debug)]
pub struct Judged {
    /// What the index found.
    pub candidate: Candidate,
    /// What the reader made of it.
    pub reading: Reading,
    /// What the decision went by.
    pub features: Features,
    /// That it answers.
    pub probability: f32,
}

/// Reads the candidates, and gives them likeliest first.
pub async fn judge<M: Models>(
    models: &M,
    question: &Question,
    candidates: Vec<Candidate>,
) -> Result<Vec<Judged>, M::Error> {
    let pairs: Vec<Pair> = candidates.iter().map(|candidate| question.pair(&candidate.passage)).collect();
    let mut readings = models.read(pairs.clone()).await?;
    if readings.iter().all(|reading| reading.units.is_empty()) {
        read_units_alone(models, &pairs, &mut readings).await?;
    }
    for (candidate, reading) in candidates.iter().zip(&mut readings) {
        favour_named_rows(question, &Outline::new(&candidate.passage.text), reading);
    }
    let read: Vec<(Candidate, Reading)> = candidates.into_iter().zip(readings).collect();
    let features = Features::of_all(question, &read);
    let mut judged = Vec::new();
    for ((candidate, reading), features) in read.into_iter().zip(features) {
        judged.push(Judged { candidate, reading, features, probability: models.fit().probability(&features) });
    }
    judged.sort_by(|a, b| b.probability.total_cmp(&a.probability));
    Ok(judged)
}

/// A table's rows can differ in one word, which the reader may overlook. The wrong row is a wrong fee.
fn favour_named_rows(question: &Question, outline: &Outline<'_>, reading: &mut Reading) {
    let rows = reading.units.iter_mut().filter(|(at, _)| outline.is_row(*at));
    let rows: Vec<_> = rows.map(|(at, logit)| (question.whole().share_in(&display(outline, *at)), logit)).collect();
    let most = rows.iter().map(|(share, _)| *share).fold(0.0, f32::max);
    for (share, logit) in rows {
        *logit -= ROW_WORDS * (most - share);
    }
}

/// Gives the leading passages' units to the model as passages of their own, each under its context.
async fn read_units_alone<M: Models>(models: &M, pairs: &[Pair], readings: &mut [Reading]) -> Result<(), M::Error> {
    let mut order: Vec<usize> = (0..pairs.len()).collect();
    order.sort_by(|a, b| readings[*b].passage.total_cmp(&readings[*a].passage));
    let mut places = Vec::new();
    let mut singles = Vec::new();
    for passage in order {
        if singles.len() >= UNITS_READ_ALONE {
            break;
        }
        let mut context: Option<&Piece> = None;
        for piece in &pairs[passage].pieces {
            let Some(unit) = piece.unit else {
                context = Some(piece);
                continue;
            };
            let pieces = context.into_iter().chain([piece]).cloned().collect();
            singles.push(Pair { question: pairs[passage].question.clone(), pieces });
            places.push((passage, unit));
        }
    }
    for ((passage, unit), reading) in places.into_iter().zip(models.read(singles).await?) {
        readings[passage].units.push((unit, reading.passage));
    }
    Ok(())
}
