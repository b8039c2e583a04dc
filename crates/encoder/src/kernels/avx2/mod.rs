//! Hand-tuned kernels for x86 processors with AVX2 and FMA.
//!
//! Every product is built from tiles of [`ROWS`] by [`COLUMNS`] sums, which fill twelve of the sixteen registers.
//! Memory is reached through slices and arrays only; all that is unsafe is to enter code that needs AVX2.

mod attention;
mod linear;

use std::arch::x86_64::{__m256i, _mm256_set1_epi32};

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

/// Adds the product of `rows` and `columns` to a tile. A step pairs four bytes of each row with four of each column,
/// and `multiply_add(sum, row, column)` decides what those bytes mean.
#[inline]
#[target_feature(enable = "avx2,fma")]
fn accumulate(
    mut tile: Tile,
    rows: [&[[u8; 4]]; ROWS],
    columns: &[Columns],
    multiply_add: impl Fn(__m256i, __m256i, __m256i) -> __m256i,
) -> Tile {
    let rows = rows.map(|row| &row[..columns.len()]);
    for (step, &[left, right]) in columns.iter().enumerate() {
        for (sums, row) in tile.iter_mut().zip(rows) {
            let row = _mm256_set1_epi32(i32::from_ne_bytes(row[step]));
            *sums = [multiply_add(sums[0], row, left), multiply_add(sums[1], row, right)];
        }
    }
    tile
}

/// The rows of the tile that starts at row `first`. Past the end of the matrix, its last row stands in.
#[inline]
fn tile_rows<T>(matrix: &[T], width: usize, first: usize) -> [&[T]; ROWS] {
    std::array::from_fn(|row| &matrix[((first + row) * width).min(matrix.len() - width)..][..width])
}
