//! Making a [`Fit`] from labelled questions.

use std::fmt;

use strum::{EnumCount, VariantArray};

use crate::{Feature, Features, Fit};

/// With fewer questions of either kind, a threshold would rest on one or two of them.
const FEWEST_QUESTIONS: usize = 20;
/// The threshold is set to decline this share of the questions that the site does not answer. On other sites than
/// those of the fit, it declines somewhat fewer.
const DECLINED: f32 = 0.85;
/// Suggestions keep this share of the passages that answer.
const SUGGESTED: f32 = 0.98;
/// Keeps the weights finite when a feature never varies, or when the examples can be told apart perfectly.
const RIDGE: f64 = 0.1;
/// Newton's method settles in about ten.
const STEPS: usize = 30;

/// One labelled question.
#[derive(Clone, Debug, Default)]
pub struct Example {
    /// Whether the site answers it, among the candidates or not.
    pub is_answerable: bool,
    /// Each candidate's features, and whether it answers.
    pub candidates: Vec<(Features, bool)>,
}

/// There are too few examples to fit.
#[derive(Debug, PartialEq, Eq)]
pub struct FitError {
    answered: usize,
    unanswerable: usize,
}

impl fmt::Display for FitError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "a fit needs {FEWEST_QUESTIONS} questions whose answer the search finds and {FEWEST_QUESTIONS} that have no \
             answer, but there are {} and {}",
            self.answered, self.unanswerable
        )
    }
}

impl std::error::Error for FitError {}

impl Fit {
    /// Fits new weights by logistic regression, and then the thresholds for passages.
    pub fn refit(&self, examples: &[Example]) -> Result<Self, FitError> {
        let answered = examples.iter().filter(|example| example.candidates.iter().any(|(_, answers)| *answers)).count();
        let unanswerable: Vec<&Example> = examples.iter().filter(|example| !example.is_answerable).collect();
        if answered.min(unanswerable.len()) < FEWEST_QUESTIONS {
            return Err(FitError { answered, unanswerable: unanswerable.len() });
        }
        let rows: Vec<(Features, bool)> = examples.iter().flat_map(|example| example.candidates.clone()).collect();
        let weights = Feature::VARIANTS.iter().copied().zip(regress(&rows)).collect();
        let fit = Self { weights, ..self.clone() };

        let best = |example: &&Example| {
            example.candidates.iter().map(|(features, _)| fit.probability(features)).fold(0.0, f32::max)
        };
        let answers = quantile(unanswerable.iter().map(best).collect(), DECLINED).next_up();
        let right = rows.iter().filter(|(_, answers)| *answers).map(|(features, _)| fit.probability(features));
        let suggests = quantile(right.collect(), 1.0 - SUGGESTED).min(answers);
        Ok(Self { answers, suggests, ..fit })
    }
}

type Vector = [f64; Feature::COUNT];
type Matrix = [Vector; Feature::COUNT];

/// The weights of greatest likelihood, by Newton's method.
fn regress(rows: &[(Features, bool)]) -> [f32; Feature::COUNT] {
    let mut weights: Vector = [0.0; Feature::COUNT];
    for _ in 0..STEPS {
        let mut gradient = weights.map(|weight| RIDGE * weight);
        let mut hessian: Matrix = std::array::from_fn(|i| std::array::from_fn(|j| if i == j { RIDGE } else { 0.0 }));
        for (features, answers) in rows {
            let values = features.0.map(f64::from);
            let logit: f64 = values.iter().zip(&weights).map(|(value, weight)| value * weight).sum();
            let probability = 1.0 / (1.0 + (-logit).exp());
            add_scaled(&mut gradient, probability - f64::from(*answers), &values);
            for (row, value) in hessian.iter_mut().zip(values) {
                add_scaled(row, probability * (1.0 - probability) * value, &values);
            }
        }
        add_scaled(&mut weights, -1.0, &solve(hessian, gradient));
    }
    weights.map(|weight| weight as f32)
}

fn add_scaled(sum: &mut Vector, scale: f64, term: &Vector) {
    sum.iter_mut().zip(term).for_each(|(sum, term)| *sum += scale * term);
}

/// Gauss-Jordan elimination. The matrix is positive definite, so no pivot is zero.
fn solve(mut matrix: Matrix, mut vector: Vector) -> Vector {
    for pivot in 0..Feature::COUNT {
        let pivot_row = matrix[pivot];
        for row in (0..Feature::COUNT).filter(|row| *row != pivot) {
            let scale = matrix[row][pivot] / pivot_row[pivot];
            add_scaled(&mut matrix[row], -scale, &pivot_row);
            vector[row] -= scale * vector[pivot];
        }
    }
    std::array::from_fn(|row| vector[row] / matrix[row][row])
}

fn quantile(mut values: Vec<f32>, share: f32) -> f32 {
    values.sort_by(f32::total_cmp);
    values[((values.len() - 1) as f32 * share).round() as usize]
}
