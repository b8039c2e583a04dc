//! The one fitted decision: a logistic model of whether a candidate answers.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::reading::sigmoid;
use crate::{Feature, Features};

/// Weights and thresholds, which hold only for the models that they were fitted to.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fit {
    /// A feature that is missing has no weight.
    pub weights: BTreeMap<Feature, f32>,
    /// From this probability on, a passage is given as the answer.
    pub answers: f32,
    /// From this probability on, its page is suggested.
    pub suggests: f32,
    /// From this probability of the reader's on, a question means what a staff answer's example does.
    pub same_question: f32,
}

impl Fit {
    /// For models that have no fit: the reranker's logit is taken at its word.
    ///
    /// Only a trained reader has learned to compare two questions. Any other likes all that share a subject, so it must
    /// be all but certain.
    pub fn unfitted(is_trained: bool) -> Self {
        let same_question = if is_trained { 0.5 } else { 0.999 };
        Self { weights: [(Feature::Reader, 1.0)].into(), answers: 0.5, suggests: 0.01, same_question }
    }

    /// The probability that a candidate with these features answers.
    pub fn probability(&self, features: &Features) -> f32 {
        sigmoid(self.weights.iter().map(|(feature, weight)| weight * features[*feature]).sum())
    }
}
