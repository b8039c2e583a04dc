//! Hand-tuned kernels for x86 processors with AVX2 and FMA.
//!
//! Every product is built from tiles of [`ROWS`] by [`COLUMNS`] sums, which fill twelve of the sixteen registers.
//! Memory is reached through slices and arrays only; all that is unsafe is to enter code that needs AVX2.
//!
//! Hot code uses `for` loops where `array::map` or `fold` would read as well. Those are compiled without AVX2, so
//! unless they happen to be inlined, a closure that uses it stays a call for every element.

mod attention;
mod linear;

use std::arch::x86_64::__m256i;

use bytemuck::cast;

use super::{Attention, Kernels, Linear, Quantized};

const ROWS: usize = 6;
const COLUMNS: usize = 16;

/// A 32-bit lane for each column.
type Columns = [__m256i; 2];
type Tile = [Columns; ROWS];

/// The kernels, if the processor can run them and the widths are whole tiles.
pub fn detect(widths: &[usize]) -> Option<&'static dyn Kernels> {
    let supported = is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma");
    (supported && widths.iter().all(|width| width.is_multiple_of(COLUMNS))).then_some(&Avx2)
}

/// Only [`detect`] hands this out, so to hold one proves that the processor has AVX2 and FMA.
struct Avx2;

impl Kernels for Avx2 {
    fn linear(&self, weights: &Quantized, biases: Vec<f32>) -> Box<dyn Linear> {
        Box::new(linear::Panels::new(weights, &biases))
    }

    fn attend(&self, attention: Attention, output: &mut [f32]) {
        // SAFETY: `self` proves that the processor has AVX2 and FMA.
        attention::SCRATCH.with_borrow_mut(|scratch| unsafe { attention::attend(attention, output, scratch) });
    }
}

impl Linear for linear::Panels {
    fn apply(&self, input: &Quantized, output: &mut [f32]) {
        // SAFETY: only an `Avx2` makes panels, and it proves that the processor has AVX2 and FMA.
        unsafe { self.multiply(input, output) }
    }
}

/// Adds a product to a tile. Each step pairs four bytes of each row, `rows(row, step)`, with four of each column.
/// `multiply_add(sum, row, column)` decides what those bytes mean.
#[inline(always)]
fn accumulate(
    mut tile: Tile,
    rows: impl Fn(usize, usize) -> i32,
    columns: &[Columns],
    multiply_add: impl Fn(__m256i, __m256i, __m256i) -> __m256i,
) -> Tile {
    for (step, &[left, right]) in columns.iter().enumerate() {
        for (row, sums) in tile.iter_mut().enumerate() {
            let row = cast([rows(row, step); 8]);
            *sums = [multiply_add(sums[0], row, left), multiply_add(sums[1], row, right)];
        }
    }
    tile
}

/// The first `len` elements of the first rows of a matrix. Where the rows run out, the first stands in.
#[inline(always)]
fn tile_rows<T>(matrix: &[T], stride: usize, len: usize) -> [&[T]; ROWS] {
    let mut rows = [&matrix[..len]; ROWS];
    for (index, row) in rows.iter_mut().enumerate() {
        let start = if index * stride < matrix.len() { index * stride } else { 0 };
        *row = &matrix[start..][..len];
    }
    rows
}
