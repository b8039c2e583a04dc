//! Linear layers: bytes multiplied into partial sums, which are widened only once a block.

use bytemuck::{cast_slice, cast_slice_mut};
use rten_simd::{
    Isa, Simd,
    ops::{BitOps, NumOps, SignedIntOps, ToFloat},
};

use super::{Instructions, ROWS, Tile, accumulate, load_pair, store_pair, tile_rows, transpose, zeros};
use crate::kernels::{
    Buffer, Linear, Quantized,
    quantize::{BLOCK, ZERO_POINT, signed},
};

const STEPS: usize = BLOCK / 4;

/// A layer's weights in the order that they are read: a panel for each tile's columns, and in it a block for each
/// [`BLOCK`] inputs. A block has the partial sums to start from, then four weights of each column for each step.
pub struct Panels<I> {
    cpu: I,
    blocks: Buffer<i32>,
    scales: Vec<f32>,
    biases: Vec<f32>,
}

impl<I: Instructions> Panels<I> {
    const BLOCK_LEN: usize = (1 + STEPS) * I::COLUMNS;

    pub fn new(cpu: I, weights: &Quantized, biases: Vec<f32>) -> Self {
        let (depth, mut blocks) = (weights.depth(), Buffer::default());
        let panel_len = depth / BLOCK * Self::BLOCK_LEN;
        let panels = blocks.take(biases.len() / I::COLUMNS * panel_len).chunks_exact_mut(panel_len);
        for (panel, rows) in panels.zip(weights.bytes().chunks(I::COLUMNS * depth)) {
            for (block, first) in panel.chunks_exact_mut(Self::BLOCK_LEN).zip((0..).step_by(BLOCK)) {
                let (start, steps) = block.split_at_mut(I::COLUMNS);
                transpose::<I>(&rows[first..], depth, steps);
                cpu.enter(
                    #[inline(always)]
                    || Self::remove_zero_points(cpu, start, steps),
                );
            }
        }
        Self { cpu, blocks, scales: weights.scales().to_vec(), biases }
    }

    /// Makes a block's weights signed, and has its sums start at minus what the activations' zero point will add.
    #[inline(always)]
    fn remove_zero_points(cpu: I, start: &mut [i32], steps: &mut [i32]) {
        for byte in cast_slice_mut::<_, u8>(steps) {
            *byte = signed(*byte).cast_unsigned();
        }
        let (ints, bytes) = (cpu.isa().i32(), cpu.isa().i8());
        let (zero_point, mut sums) = (ints.splat(i32::from_ne_bytes([ZERO_POINT; 4])), [ints.zero(); 2]);
        for step in steps.chunks_exact(I::COLUMNS) {
            for (sum, weights) in sums.iter_mut().zip(load_pair(bytes, cast_slice(step))) {
                *sum = cpu.add_quads(*sum, zero_point, bytes.neg(weights).reinterpret_cast());
            }
        }
        store_pair(ints, sums, start);
    }

    /// Each panel stays in the cache while all the rows pass by it.
    #[inline(always)]
    fn multiply(&self, input: &Quantized, output: &mut [f32]) {
        let (ints, floats) = (self.cpu.isa().i32(), self.cpu.isa().f32());
        let (depth, width) = (input.depth() / BLOCK, self.scales.len());
        let rows = output.len() / width;
        for (panel, column) in self.blocks.chunks_exact(depth * Self::BLOCK_LEN).zip((0..).step_by(I::COLUMNS)) {
            let (scales, biases) =
                (load_pair(floats, &self.scales[column..]), load_pair(floats, &self.biases[column..]));
            for first in (0..rows).step_by(ROWS) {
                let tile = self.multiply_tile(&input.bytes().as_chunks().0[first * depth..], panel);
                for (row, sums) in (first..rows).zip(&tile) {
                    let (row_scale, mut values) = (floats.splat(input.scales()[row]), biases);
                    for (half, value) in values.iter_mut().enumerate() {
                        *value = floats.mul_add(ints.to_float(sums[half]), floats.mul(row_scale, scales[half]), *value);
                    }
                    store_pair(floats, values, &mut output[row * width + column..][..I::COLUMNS]);
                }
            }
        }
    }

    /// Multiplies the first rows of `input` by a panel.
    #[inline(always)]
    fn multiply_tile(&self, input: &[[u8; BLOCK]], panel: &[i32]) -> Tile<I> {
        let (cpu, depth) = (self.cpu, panel.len() / Self::BLOCK_LEN);
        let rows = tile_rows(input, depth, depth);
        let mut tile = zeros(cpu);
        for (index, block) in panel.chunks_exact(Self::BLOCK_LEN).enumerate() {
            let rows = |row: usize, step: usize| i32::from_ne_bytes(rows[row][index].as_chunks().0[step]);
            let start = [load_pair(cpu.isa().i32(), block); ROWS];
            let partial = accumulate(cpu, start, rows, &block[I::COLUMNS..], I::add_quads);
            for (sums, &partial) in tile.as_flattened_mut().iter_mut().zip(partial.as_flattened()) {
                *sums = cpu.widen(*sums, partial);
            }
        }
        tile
    }
}

impl<I: Instructions> Linear for Panels<I> {
    fn apply(&self, input: &Quantized, output: &mut [f32]) {
        self.cpu.enter(
            #[inline(always)]
            || self.multiply(input, output),
        );
    }
}
