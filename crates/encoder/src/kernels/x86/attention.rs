//! Attention in 16-bit integers, which x86 multiplies twice as fast as floats.

use std::{cell::RefCell, f32::consts::LOG2_E};

use bytemuck::{cast_slice, cast_slice_mut};
use rten_simd::{
    Isa, Simd,
    ops::{BitOps, FloatOps, IntOps, NarrowSaturate, NumOps, ToFloat},
};

use super::{Instructions, ROWS, Tile, accumulate, load_pair, store_pair, tile_rows, transpose, zeros};
use crate::kernels::{
    Attention, Buffer,
    quantize::{SMALLEST_SCALE, largest},
};

/// The integer that stands for a probability of one, and for the largest value. A row of probabilities sums to one,
/// so its product with values stays near 2³⁰.
const ONE: f32 = i16::MAX as f32;

#[derive(Default)]
pub struct Scratch {
    queries: Buffer<i16>,
    keys: Buffer<i16>,
    values: Buffer<i16>,
    key_panels: Buffer<i32>,
    value_panels: Buffer<i32>,
    biases: Buffer<f32>,
    scores: Buffer<f32>,
    probabilities: Buffer<i16>,
}

thread_local! {
    pub static SCRATCH: RefCell<Scratch> = RefCell::default();
}

#[inline(always)]
pub fn attend<I: Instructions>(cpu: I, attention: Attention, output: &mut [f32], scratch: &mut Scratch) {
    let (isa, Attention { width, head_width, sizes, .. }) = (cpu.isa(), attention);
    let (rows, tokens) = (attention.queries.len() / width, sizes.len());
    let (padded, token_steps) = (tokens.next_multiple_of(I::COLUMNS), tokens.div_ceil(2));

    // Scores stay within ±2³⁰.
    let limit = ((1 << 30) / head_width).isqrt() as f32 - 1.0;
    let (queries, query_scale) = quantize(isa, attention.queries, limit, &mut scratch.queries);
    let (keys, key_scale) = quantize(isa, attention.keys, limit, &mut scratch.keys);
    let (values, value_scale) = quantize(isa, attention.values, ONE, &mut scratch.values);
    let score_scale = query_scale * key_scale * attention.score_scale() * LOG2_E;
    let output_scale = isa.f32().splat(value_scale / ONE);

    // A bias multiplies a key's weight by its size, and the padding's by zero.
    let biases = scratch.biases.take(padded);
    biases.fill(f32::MIN);
    biases.iter_mut().zip(sizes).for_each(|(bias, size)| *bias = size.log2());

    let key_panels = scratch.key_panels.take(padded * head_width / 2);
    let value_panels = scratch.value_panels.take(head_width * token_steps);
    let (scores, probabilities) = (scratch.scores.take(ROWS * padded), scratch.probabilities.take(ROWS * padded));

    for head in (0..width).step_by(head_width) {
        for (panel, keys) in
            key_panels.chunks_exact_mut(head_width / 2 * I::COLUMNS).zip(keys.chunks(I::COLUMNS * width))
        {
            transpose::<I>(cast_slice(&keys[head..]), 2 * width, panel);
        }
        pack_values::<I>(values, width, head, token_steps, value_panels);
        for first in (0..rows).step_by(ROWS) {
            let queries = tile_rows(cast_slice(&queries[first * width + head..]), width / 2, head_width / 2);
            score(cpu, queries, key_panels, score_scale, biases, scores);
            softmax(isa, scores, probabilities);
            let probabilities = tile_rows(cast_slice(probabilities), padded / 2, token_steps);
            for (panel, column) in value_panels.chunks_exact(token_steps * I::COLUMNS).zip((head..).step_by(I::COLUMNS))
            {
                for (row, &[left, right]) in (first..rows).zip(&multiply_tile(cpu, probabilities, panel)) {
                    let (left, right) = (isa.i32().to_float(left), isa.i32().to_float(right));
                    let blend = [isa.f32().mul(left, output_scale), isa.f32().mul(right, output_scale)];
                    store_pair(isa.f32(), blend, &mut output[row * width + column..][..I::COLUMNS]);
                }
            }
        }
    }
}

/// Rounds a matrix to integers within `±limit`, and gives their scale.
#[inline(always)]
fn quantize<'a>(isa: impl Isa, matrix: &[f32], limit: f32, buffer: &'a mut Buffer<i16>) -> (&'a [i16], f32) {
    let scale = (largest(matrix) / limit).max(SMALLEST_SCALE);
    let integers = buffer.take(matrix.len());
    round(isa, matrix, scale.recip(), integers);
    (integers, scale)
}

/// Multiplies by `factor`, and rounds to 16-bit integers.
#[inline(always)]
fn round(isa: impl Isa, values: &[f32], factor: f32, integers: &mut [i16]) {
    let (ops, len) = (isa.f32(), isa.i16().len());
    for (values, integers) in values.chunks_exact(len).zip(integers.chunks_exact_mut(len)) {
        let [left, right] = load_pair(ops, values);
        let (left, right) = (ops.mul(left, ops.splat(factor)), ops.mul(right, ops.splat(factor)));
        isa.i16().store(isa.i32().narrow_saturate(ops.to_int_round(left), ops.to_int_round(right)), integers);
    }
}

/// Interleaves a head's values, two tokens to a step. An odd last token is paired with itself, at no probability.
#[inline(always)]
fn pack_values<I: Instructions>(values: &[i16], width: usize, head: usize, steps: usize, panels: &mut [i32]) {
    for (panel, column) in panels.chunks_exact_mut(steps * I::COLUMNS).zip((head..).step_by(I::COLUMNS)) {
        for (step, pair) in panel.chunks_exact_mut(I::COLUMNS).zip(values.chunks(2 * width)) {
            let (even, odd) = (&pair[column..][..I::COLUMNS], &pair[pair.len() - width + column..][..I::COLUMNS]);
            for ((lane, &even), &odd) in cast_slice_mut(step).iter_mut().zip(even).zip(odd) {
                *lane = [even, odd];
            }
        }
    }
}

/// Multiplies a tile's queries by all the keys, into the powers of two that weigh them.
#[inline(always)]
fn score<I: Instructions>(
    cpu: I,
    queries: [&[i32]; ROWS],
    keys: &[i32],
    scale: f32,
    biases: &[f32],
    scores: &mut [f32],
) {
    let (ints, floats) = (cpu.isa().i32(), cpu.isa().f32());
    for (panel, first) in keys.chunks_exact(queries[0].len() * I::COLUMNS).zip((0..).step_by(I::COLUMNS)) {
        for (row, sums) in multiply_tile(cpu, queries, panel).iter().enumerate() {
            let mut powers = load_pair(floats, &biases[first..][..I::COLUMNS]);
            for (power, &sum) in powers.iter_mut().zip(sums) {
                *power = floats.mul_add(ints.to_float(sum), floats.splat(scale), *power);
            }
            store_pair(floats, powers, &mut scores[row * biases.len() + first..][..I::COLUMNS]);
        }
    }
}

/// Multiplies rows of 16-bit pairs by a panel.
#[inline(always)]
fn multiply_tile<I: Instructions>(cpu: I, rows: [&[i32]; ROWS], panel: &[i32]) -> Tile<I> {
    accumulate(cpu, zeros(cpu), |row, step| rows[row][step], &panel[..rows[0].len() * I::COLUMNS], I::add_pairs)
}

/// Turns a tile's rows of powers of two into 16-bit probabilities. Overwrites the powers.
///
/// Each stage waits on a reduction by the one before, so it is done for all the rows before the next begins.
#[inline(always)]
fn softmax(isa: impl Isa, powers: &mut [f32], probabilities: &mut [i16]) {
    let (ops, padded) = (isa.f32(), powers.len() / ROWS);
    let mut highest = [0.0; ROWS];
    for (highest, row) in highest.iter_mut().zip(powers.chunks_exact(padded)) {
        let mut lanes = ops.load(row);
        for pair in row.chunks_exact(2 * ops.len()) {
            let [left, right] = load_pair(ops, pair);
            lanes = ops.max(lanes, ops.max(left, right));
        }
        *highest = reduce(lanes, |a, b| if a > b { a } else { b });
    }

    let mut totals = [0.0; ROWS];
    for ((total, row), highest) in totals.iter_mut().zip(powers.chunks_exact_mut(padded)).zip(highest) {
        let (highest, mut lanes) = (ops.splat(highest), ops.zero());
        for pair in row.chunks_exact_mut(2 * ops.len()) {
            let [left, right] = load_pair(ops, pair);
            let (left, right) = (exp2(isa, ops.sub(left, highest)), exp2(isa, ops.sub(right, highest)));
            lanes = ops.add(lanes, ops.add(left, right));
            store_pair(ops, [left, right], pair);
        }
        *total = reduce(lanes, |a, b| a + b);
    }

    for ((probabilities, row), total) in
        probabilities.chunks_exact_mut(padded).zip(powers.chunks_exact(padded)).zip(totals)
    {
        round(isa, row, ONE / total, probabilities);
    }
}

/// Combines a vector's lanes by halves, which takes few steps.
#[inline(always)]
fn reduce(lanes: impl Simd<Elem = f32>, combine: impl Fn(f32, f32) -> f32) -> f32 {
    let (lanes, mut quarter) = (lanes.to_array(), [0.0; 4]);
    let (first, rest) = lanes.as_ref().split_at(4);
    quarter.copy_from_slice(first);
    for other in rest.as_chunks::<4>().0 {
        for (lane, &other) in quarter.iter_mut().zip(other) {
            *lane = combine(*lane, other);
        }
    }
    combine(combine(quarter[0], quarter[2]), combine(quarter[1], quarter[3]))
}

/// 2ˣ for x ≤ 0, within 0.02% down to 2⁻³⁰, which is as good as zero to a 16-bit probability.
#[inline(always)]
fn exp2<I: Isa>(isa: I, x: I::F32) -> I::F32 {
    /// A minimax fit of 2ˣ between −½ and ½, highest power first.
    const COEFFICIENTS: [f32; 4] = [0.055_171_7, 0.242_611_1, 0.693_261, 0.999_928_1];
    /// Floats of this size are one apart, so adding it rounds, and leaves the integer in the low bits.
    const ROUNDER: f32 = (3 << 22) as f32;

    let ops = isa.f32();
    let x = ops.max(x, ops.splat(-30.0));
    let rounded = ops.add(x, ops.splat(ROUNDER));
    let fraction = ops.sub(x, ops.sub(rounded, ops.splat(ROUNDER)));
    let mut power = ops.splat(COEFFICIENTS[0]);
    for &coefficient in &COEFFICIENTS[1..] {
        power = ops.mul_add(power, fraction, ops.splat(coefficient));
    }
    let exponent = isa.i32().shift_left::<23>(rounded.reinterpret_cast());
    isa.i32().add(power.reinterpret_cast(), exponent).reinterpret_cast()
}
