//! The arithmetic. Linear layers and attention take nearly all the time, so each backend has its own.

#[cfg(target_arch = "x86_64")]
#[expect(unsafe_code, reason = "calls functions compiled for instructions that are detected at run time")]
mod avx2;
mod buffer;
mod gelu;
mod portable;
mod quantize;
#[cfg(test)]
mod tests;

pub use self::{buffer::Buffer, gelu::Gelu, quantize::Quantized};
use crate::config::Config;

/// Which implementation of the arithmetic to run. Their results differ only by rounding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Backend {
    /// Hand-tuned AVX2 where the processor has it and the model's widths suit it; otherwise [`Backend::Portable`].
    Fastest,
    /// The kernels of the `rten` project, which use NEON, AVX2 or AVX-512 where they find them.
    Portable,
}

impl Backend {
    pub(crate) fn kernels(self, config: &Config) -> &'static dyn Kernels {
        match self {
            Self::Fastest => tuned(&[config.head_width(), config.inner_width]),
            Self::Portable => None,
        }
        .unwrap_or(&portable::Portable)
    }
}

/// This processor's hand-tuned kernels, if it has any for matrices of these widths.
fn tuned(widths: &[usize]) -> Option<&'static dyn Kernels> {
    cfg_select! {
        target_arch = "x86_64" => avx2::detect(widths),
        _ => {
            let _ = widths;
            None
        }
    }
}

pub trait Kernels: Sync {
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
    pub width: usize,
    pub head_width: usize,
}

impl Attention<'_> {
    /// What scores are multiplied by before the softmax.
    fn score_scale(&self) -> f32 {
        (self.head_width as f32).sqrt().recip()
    }
}
