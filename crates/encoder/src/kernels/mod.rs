//! The arithmetic. Linear layers and attention take nearly all the time, so each backend has its own.

mod buffer;
mod gelu;
mod portable;
mod quantize;
#[cfg(test)]
mod tests;
#[cfg(target_arch = "x86_64")]
mod x86;

pub use self::{buffer::Buffer, gelu::Gelu, portable::multiply, quantize::Quantized};

/// All backends can multiply by a matrix whose outputs are a multiple of this.
pub const WIDEST_TILE: usize = 32;

/// Which implementation of the arithmetic to run. Their results differ only by rounding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Backend {
    /// Hand-tuned AVX-512 or AVX2 where the processor has it and the model's widths suit it; otherwise
    /// [`Backend::Portable`].
    Fastest,
    /// The kernels of the `rten` project, which use NEON, AVX2 or AVX-512 where they find them.
    Portable,
}

impl Backend {
    pub(crate) fn kernels(self, widths: &[usize]) -> Box<dyn Kernels> {
        match self {
            Self::Fastest => tuned(widths).into_iter().next(),
            Self::Portable => None,
        }
        .unwrap_or_else(|| Box::new(portable::Portable))
    }
}

/// This processor's hand-tuned kernels for matrices of these widths, fastest first.
fn tuned(widths: &[usize]) -> Vec<Box<dyn Kernels>> {
    cfg_select! {
        target_arch = "x86_64" => x86::detect(widths),
        _ => {
            let _ = widths;
            Vec::new()
        }
    }
}

pub trait Kernels: Send + Sync {
    /// Lays out a layer for multiplying. It has a row of weights and a bias for each output.
    fn linear(&self, weights: &Quantized, biases: Vec<f32>) -> Box<dyn Linear>;

    /// Writes `softmax(q · kᵀ / √head_width) · v` for each head, side by side, one row for each query.
    fn attend(&self, attention: Attention, output: &mut [f32]);

    /// Runs `work`, which calls these kernels, without letting them spread over other cores.
    fn on_one_core(&self, work: &mut (dyn FnMut() + Send)) {
        work();
    }
}

pub trait Linear: Send + Sync {
    /// Writes `input · weightsᵀ + biases`, for as many rows of `input` as `output` has room for.
    fn apply(&self, input: &Quantized, output: &mut [f32]);
}

/// Three matrices whose rows are `width` long and hold every head, side by side.
#[derive(Clone, Copy)]
pub struct Attention<'a> {
    pub queries: &'a [f32],
    pub keys: &'a [f32],
    pub values: &'a [f32],
    /// How many tokens each key stands for. It is attended to as if it were there that often.
    pub sizes: &'a [f32],
    pub width: usize,
    pub head_width: usize,
}

impl Attention<'_> {
    /// What scores are multiplied by before the softmax.
    pub fn score_scale(&self) -> f32 {
        (self.head_width as f32).sqrt().recip()
    }

    /// Adds the keys' sizes to one query's scores.
    pub fn weigh(&self, scores: &mut [f32]) {
        for (score, size) in scores.iter_mut().zip(self.sizes).filter(|(_, size)| **size > 1.0) {
            *score += size.ln();
        }
    }
}
