//! Linear layers: bytes multiplied into 16-bit sums, which are widened only once a block.

use std::{arch::x86_64::*, array};

use bytemuck::{Zeroable, cast};

use super::{COLUMNS, Columns, ROWS, Tile, accumulate, tile_rows};
use crate::kernels::{
    Quantized,
    quantize::{BLOCK, ZERO_POINT, signed},
};

const STEPS: usize = BLOCK / 4;

/// A layer's weights in the order that they are read: a panel for each [`COLUMNS`] outputs.
pub struct Panels {
    blocks: Vec<Block>,
    scales: Vec<[__m256; 2]>,
    biases: Vec<[__m256; 2]>,
}

/// The weights that join [`BLOCK`] inputs to [`COLUMNS`] outputs.
#[repr(C, align(64))]
struct Block {
    /// Cancels the activations' zero point. Sums may wrap around on the way, but end within an `i16`.
    start: Columns,
    steps: [Columns; STEPS],
}

impl Block {
    fn new(columns: [&[u8; BLOCK]; COLUMNS]) -> Self {
        let mut start = [[0_i16; 2]; COLUMNS];
        let steps = array::from_fn(|step| {
            let quads: [[u8; 4]; COLUMNS] = array::from_fn(|column| columns[column].as_chunks().0[step]);
            let weights: [i8; 4 * COLUMNS] = cast::<_, [u8; 4 * COLUMNS]>(quads).map(signed);
            for (start, &[a, b]) in start.as_flattened_mut().iter_mut().zip(weights.as_chunks().0) {
                *start = start.wrapping_sub((i16::from(a) + i16::from(b)).wrapping_mul(ZERO_POINT.into()));
            }
            cast(weights)
        });
        Self { start: cast(start), steps }
    }
}

impl Panels {
    pub fn new(weights: &Quantized, biases: &[f32]) -> Self {
        let depth = weights.depth() / BLOCK;
        let source = weights.bytes().as_chunks().0;
        let mut blocks = Vec::with_capacity(source.len() / COLUMNS);
        for panel in source.chunks_exact(COLUMNS * depth) {
            blocks.extend((0..depth).map(|block| Block::new(array::from_fn(|column| &panel[column * depth + block]))));
        }
        let vectors = |values: &[f32]| values.as_chunks::<COLUMNS>().0.iter().copied().map(cast).collect();
        Self { blocks, scales: vectors(weights.scales()), biases: vectors(biases) }
    }

    /// Each panel stays in the first-level cache while all the rows pass by it.
    #[target_feature(enable = "avx2,fma")]
    pub fn multiply(&self, input: &Quantized, output: &mut [f32]) {
        let (depth, panels) = (input.depth() / BLOCK, self.scales.len());
        let output = output.as_chunks_mut::<COLUMNS>().0;
        let rows = output.len() / panels;
        for (panel, blocks) in self.blocks.chunks_exact(depth).enumerate() {
            let (scales, biases) = (self.scales[panel], self.biases[panel]);
            for first in (0..rows).step_by(ROWS) {
                let tile = multiply_tile(&input.bytes().as_chunks().0[first * depth..], blocks);
                for (row, sums) in (first..rows).zip(&tile) {
                    let row_scale = _mm256_set1_ps(input.scales()[row]);
                    let value = |half: usize| {
                        _mm256_fmadd_ps(
                            _mm256_cvtepi32_ps(sums[half]),
                            _mm256_mul_ps(row_scale, scales[half]),
                            biases[half],
                        )
                    };
                    output[row * panels + panel] = cast([value(0), value(1)]);
                }
            }
        }
    }
}

/// Multiplies the first rows of `input` by a panel.
#[inline]
#[target_feature(enable = "avx2,fma")]
fn multiply_tile(input: &[[u8; BLOCK]], panel: &[Block]) -> Tile {
    let rows = tile_rows(input, panel.len(), panel.len());
    let mut wide = Tile::zeroed();
    for (index, block) in panel.iter().enumerate() {
        let rows = |row: usize, step: usize| i32::from_ne_bytes(rows[row][index].as_chunks().0[step]);
        let narrow = accumulate([block.start; ROWS], rows, &block.steps, |sum, activations, weights| {
            _mm256_add_epi16(sum, _mm256_maddubs_epi16(activations, weights))
        });
        for (wide, &narrow) in wide.as_flattened_mut().iter_mut().zip(narrow.as_flattened()) {
            *wide = _mm256_add_epi32(*wide, _mm256_madd_epi16(narrow, _mm256_set1_epi16(1)));
        }
    }
    wide
}
