//! The forward pass of BERT and its relatives.
//!
//! Matrices are flat slices with one row for each token.

use std::{cell::RefCell, mem, ops::Range, sync::Arc};

use rten_simd::{SimdOp, SimdUnaryOp};
use rten_vecmath::{Normalize, NormalizeOptions, Sum, SumSquareSub};

use crate::{
    Backend, LoadError,
    checkpoint::{Checkpoint, Tensor},
    config::{Config, Pooling},
    gaze::{Attended, Gaze},
    kernels::{Attention, Buffer, Gelu, Kernels, Linear, Quantized},
    merging::{self, Merger, Plan},
    tokenizer::Token,
};

/// After attention, tokens are independent. Taking this many at a time keeps their wide rows in the cache.
const ROWS_AT_A_TIME: usize = 96;

pub struct Transformer {
    config: Config,
    pooling: Pooling,
    kernels: Arc<dyn Kernels>,
    embeddings: Arc<Embeddings>,
    layers: Vec<Arc<Layer>>,
}

/// A thread's working memory, which grows to fit the longest input and is then reused.
#[derive(Default)]
struct Scratch {
    quantized: Quantized,
    queries: Buffer<f32>,
    keys: Buffer<f32>,
    values: Buffer<f32>,
    inner: Buffer<f32>,
    update: Buffer<f32>,
    merger: Merger,
}

thread_local! {
    static SCRATCH: RefCell<Scratch> = RefCell::default();
}

impl Transformer {
    pub fn load(checkpoint: Checkpoint, config: Config, pooling: Pooling, backend: Backend) -> Result<Self, LoadError> {
        let kernels: Arc<dyn Kernels> = backend.kernels(&[config.head_width(), config.inner_width]).into();
        let layers = (0..config.layers)
            .map(|number| Layer::load(&checkpoint, number, &config, &*kernels).map(Arc::new))
            .collect::<Result<_, _>>()?;
        let embeddings = Arc::new(Embeddings::load(checkpoint, &config)?);
        Ok(Self { config, pooling, kernels, embeddings, layers })
    }

    pub fn width(&self) -> usize {
        self.config.width
    }

    /// This model with the layers that learning has changed in `checkpoint`. The two share all the rest.
    pub fn variant(&self, checkpoint: &Checkpoint) -> Result<Self, LoadError> {
        let mut layers = self.layers.clone();
        for (number, layer) in layers.iter_mut().enumerate() {
            if checkpoint.is_changed(&Layer::prefix(number)) {
                *layer = Arc::new(Layer::load(checkpoint, number, &self.config, &*self.kernels)?);
            }
        }
        Ok(Self {
            config: self.config.clone(),
            pooling: self.pooling,
            kernels: self.kernels.clone(),
            embeddings: self.embeddings.clone(),
            layers,
        })
    }

    /// The states with which tokens enter the first layer, when the first of them stands at `position`.
    pub fn look_up(&self, tokens: &[Token], position: usize) -> Vec<f32> {
        self.embeddings.look_up(tokens, position, &self.config)
    }

    /// Whether the model is as deep as `layers`, and pools its first token.
    fn pools_first_after(&self, layers: usize) -> bool {
        self.layers.len() == layers && matches!(self.pooling, Pooling::First)
    }

    /// The pooled vector of a tokenizer's output. A `plan` that was made for another shape of model is ignored.
    pub fn encode(&self, tokens: &[Token], plan: Plan) -> Vec<f32> {
        let shares = if self.pools_first_after(plan.shares.len()) { plan.shares } else { &[] };
        let (mut states, mut sizes) = (self.look_up(tokens, 0), vec![1.0; tokens.len()]);
        self.kernels.on_one_core(&mut || {
            SCRATCH.with_borrow_mut(|scratch| {
                for (number, layer) in self.layers.iter().enumerate() {
                    let rows = if self.pools_first_after(number + 1) { 1 } else { sizes.len() };
                    self.attend(layer, &mut states, &sizes, &[Gaze { from: 0..rows, at: 0..sizes.len() }], scratch);
                    sizes.truncate(rows);
                    if let Some(&share) = shares.get(number).filter(|share| **share > 0.0) {
                        let importance = merging::importance(self.attention(scratch, &sizes), plan.kept);
                        scratch.merger.merge(&*self.kernels, &mut states, &mut sizes, importance, (share, plan.kept));
                    }
                    self.feed_forward(layer, &mut states, scratch);
                }
            });
        });

        let (mut pooled, total) = (vec![0.0; self.width()], sizes.iter().sum::<f32>());
        for (row, size) in states.chunks_exact(self.width()).zip(&sizes) {
            pooled.iter_mut().zip(row).for_each(|(mean, value)| *mean += value * size / total);
        }
        pooled
    }

    /// Runs the model over a passage's states and a question's after them, and leaves only the question's.
    ///
    /// The passage attends only to itself. The question attends to everything but the passage's first token, which is
    /// there to soak up the passage's idle attention. For each of the `watched` layers, the result says how much of the
    /// question's attention went to each of the `spans` of the passage.
    pub fn run_one_way(
        &self,
        states: &mut Vec<f32>,
        passage_len: usize,
        watched: &[usize],
        spans: &[Range<usize>],
    ) -> Vec<Attended> {
        let sizes = vec![1.0; states.len() / self.width()];
        let passage = Gaze { from: 0..passage_len, at: 0..passage_len };
        let question = Gaze { from: passage_len..sizes.len(), at: 1..sizes.len() };
        let gazes = [passage, question];
        let mut attended = Vec::new();
        self.kernels.on_one_core(&mut || {
            SCRATCH.with_borrow_mut(|scratch| {
                for (number, layer) in self.layers.iter().enumerate() {
                    let is_last = number + 1 == self.layers.len();
                    self.attend(layer, states, &sizes, if is_last { &gazes[1..] } else { &gazes }, scratch);
                    if watched.contains(&number) {
                        let attention = gazes[1].within(self.attention(scratch, &sizes));
                        attended.push(Attended::measure(&*self.kernels, attention, gazes[1].at.start, spans));
                    }
                    self.feed_forward(layer, states, scratch);
                }
            });
        });
        attended
    }

    fn attention<'a>(&self, Scratch { queries, keys, values, .. }: &'a Scratch, sizes: &'a [f32]) -> Attention<'a> {
        Attention { queries, keys, values, sizes, width: self.width(), head_width: self.config.head_width() }
    }

    /// Updates the rows that gaze, which are consecutive. The others only serve as keys and values, and are then dropped.
    fn attend(&self, layer: &Layer, states: &mut Vec<f32>, sizes: &[f32], gazes: &[Gaze], scratch: &mut Scratch) {
        let width = self.width();
        let elements = |rows: &Range<usize>| rows.start * width..rows.end * width;
        let kept = elements(&(gazes[0].from.start..gazes[gazes.len() - 1].from.end));
        let input = scratch.quantized.set_activations(states, width);
        layer.query.apply(input, scratch.queries.take(kept.end));
        layer.key.apply(input, scratch.keys.take(states.len()));
        layer.value.apply(input, scratch.values.take(states.len()));
        states.truncate(kept.end);
        states.drain(..kept.start);

        let mut update = mem::take(&mut scratch.update);
        let rows = update.take(kept.end);
        for gaze in gazes {
            self.kernels.attend(gaze.within(self.attention(scratch, sizes)), &mut rows[elements(&gaze.from)]);
        }
        let rows = &mut rows[kept.start..];
        layer.mix.apply(scratch.quantized.set_activations(rows, width), rows);
        add(states, rows);
        layer.mix_norm.apply(states);
        scratch.update = update;
    }

    fn feed_forward(&self, layer: &Layer, states: &mut [f32], scratch: &mut Scratch) {
        let Config { width, inner_width, .. } = self.config;
        let Scratch { quantized, inner, update, .. } = scratch;
        for states in states.chunks_mut(ROWS_AT_A_TIME * width) {
            let (inner, update) = (inner.take(states.len() / width * inner_width), update.take(states.len()));
            layer.widen.apply(quantized.set_activations(states, width), inner);
            Gelu.map_mut(inner);
            layer.narrow.apply(quantized.set_activations(inner, inner_width), update);
            add(states, update);
            layer.narrow_norm.apply(states);
        }
    }
}

struct Embeddings {
    checkpoint: Checkpoint,
    words: Tensor,
    positions: Vec<f32>,
    token_types: Vec<f32>,
    norm: LayerNorm,
}

impl Embeddings {
    fn load(checkpoint: Checkpoint, config: &Config) -> Result<Self, LoadError> {
        let name = |table| format!("embeddings.{table}_embeddings.weight");
        Ok(Self {
            words: checkpoint.locate(&name("word"), &[config.vocab_size, config.width])?,
            positions: checkpoint.tensor(&name("position"), &[config.positions, config.width])?,
            token_types: checkpoint.tensor(&name("token_type"), &[config.token_types, config.width])?,
            norm: LayerNorm::load(&checkpoint, "embeddings.LayerNorm", config)?,
            checkpoint,
        })
    }

    fn look_up(&self, tokens: &[Token], position: usize, config: &Config) -> Vec<f32> {
        let row = |index: usize| index * config.width..(index + 1) * config.width;
        let first = row(config.first_position() + position);
        let mut states = self.positions[first.start..][..tokens.len() * config.width].to_vec();
        for (state, token) in states.chunks_exact_mut(config.width).zip(tokens) {
            let word = self.checkpoint.read(&self.words, row(token.id as usize));
            add(state, &word.unwrap_or_else(|error| panic!("the model was lost after it was loaded: {error}")));
            add(state, &self.token_types[row(token.type_id.into())]);
        }
        self.norm.apply(&mut states);
        states
    }
}

struct Layer {
    query: Box<dyn Linear>,
    key: Box<dyn Linear>,
    value: Box<dyn Linear>,
    mix: Box<dyn Linear>,
    mix_norm: LayerNorm,
    widen: Box<dyn Linear>,
    narrow: Box<dyn Linear>,
    narrow_norm: LayerNorm,
}

impl Layer {
    fn prefix(number: usize) -> String {
        format!("encoder.layer.{number}.")
    }

    fn load(checkpoint: &Checkpoint, number: usize, config: &Config, kernels: &dyn Kernels) -> Result<Self, LoadError> {
        let Config { width, inner_width, .. } = *config;
        let name = |part| Self::prefix(number) + part;
        let linear = |part, inputs, outputs| {
            let (weights, biases) = checkpoint.weights_and_biases(&name(part), &[outputs, inputs])?;
            Ok(kernels.linear(&Quantized::weights(&weights, inputs), biases))
        };
        Ok(Self {
            query: linear("attention.self.query", width, width)?,
            key: linear("attention.self.key", width, width)?,
            value: linear("attention.self.value", width, width)?,
            mix: linear("attention.output.dense", width, width)?,
            mix_norm: LayerNorm::load(checkpoint, &name("attention.output.LayerNorm"), config)?,
            widen: linear("intermediate.dense", width, inner_width)?,
            narrow: linear("output.dense", inner_width, width)?,
            narrow_norm: LayerNorm::load(checkpoint, &name("output.LayerNorm"), config)?,
        })
    }
}

struct LayerNorm {
    scales: Vec<f32>,
    biases: Vec<f32>,
    epsilon: f32,
}

impl LayerNorm {
    fn load(checkpoint: &Checkpoint, name: &str, config: &Config) -> Result<Self, LoadError> {
        let (scales, biases) = checkpoint.weights_and_biases(name, &[config.width])?;
        Ok(Self { scales, biases, epsilon: config.layer_norm_eps })
    }

    fn apply(&self, states: &mut [f32]) {
        let width = self.scales.len();
        for row in states.chunks_exact_mut(width) {
            let mean = Sum::new(row).dispatch() / width as f32;
            let variance = SumSquareSub::new(row, mean).dispatch() / width as f32;
            let options = NormalizeOptions {
                pre_scale_bias: mean,
                scale: (variance + self.epsilon).sqrt().recip(),
                element_scale: Some(&self.scales),
                bias: 0.0,
                element_bias: Some(&self.biases),
            };
            Normalize::new_mut(row, options).dispatch();
        }
    }
}

fn add(sums: &mut [f32], terms: &[f32]) {
    sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
}
