//! The small layers on top of a transformer. They see few vectors, so they can afford full precision.

use crate::{
    LoadError,
    checkpoint::Checkpoint,
    config::{Config, Family},
};

pub struct Dense {
    weights: Vec<f32>,
    biases: Vec<f32>,
}

impl Dense {
    /// Takes a row of weights and a bias for each output.
    pub fn new(weights: Vec<f32>, biases: Vec<f32>) -> Self {
        Self { weights, biases }
    }

    fn load(checkpoint: &Checkpoint, name: &str, inputs: usize, outputs: usize) -> Result<Self, LoadError> {
        let (weights, biases) = checkpoint.weights_and_biases(name, &[outputs, inputs])?;
        Ok(Self::new(weights, biases))
    }

    pub fn apply(&self, input: &[f32]) -> impl Iterator<Item = f32> {
        let rows = self.weights.chunks_exact(input.len()).zip(&self.biases);
        rows.map(move |(row, bias)| bias + row.iter().zip(input).map(|(weight, value)| weight * value).sum::<f32>())
    }
}

/// Turns the first token's last state into a logit.
pub struct Classifier {
    hidden: Dense,
    output: Dense,
}

impl Classifier {
    pub fn load(checkpoint: &Checkpoint, config: &Config) -> Result<Self, LoadError> {
        let (hidden, output) = match config.family {
            Family::Bert => ("pooler.dense", "classifier"),
            Family::XlmRoberta => ("classifier.dense", "classifier.out_proj"),
        };
        Ok(Self {
            hidden: Dense::load(checkpoint, hidden, config.width, config.width)?,
            output: Dense::load(checkpoint, output, config.width, 1)?,
        })
    }

    pub fn logit(&self, state: &[f32]) -> f32 {
        let hidden: Vec<f32> = self.hidden.apply(state).map(f32::tanh).collect();
        self.output.apply(&hidden).sum()
    }
}
