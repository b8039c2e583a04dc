//! Attention in 16-bit integers, which AVX2 multiplies twice as fast as floats.

use std::{arch::x86_64::*, array, cell::RefCell, f32::consts::LOG2_E};

use bytemuck::{Zeroable, cast, cast_slice, cast_slice_mut};

use super::{COLUMNS, Columns, ROWS, Tile, accumulate, tile_rows};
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
    key_panels: Buffer<Columns>,
    value_panels: Buffer<Columns>,
    scores: Buffer<Columns>,
    probabilities: Buffer<__m256i>,
}

thread_local! {
    pub static SCRATCH: RefCell<Scratch> = RefCell::default();
}

#[target_feature(enable = "avx2,fma")]
pub fn attend(attention: Attention, output: &mut [f32], scratch: &mut Scratch) {
    let Attention { width, head_width, .. } = attention;
    let (rows, tokens) = (attention.queries.len() / width, attention.keys.len() / width);
    let (groups, head_steps, token_steps) = (tokens.div_ceil(COLUMNS), head_width / 2, tokens.div_ceil(2));

    // Scores stay within ±2³⁰, so the difference of two fits an `i32`.
    let limit = ((1 << 30) / head_width).isqrt() as f32 - 1.0;
    let (queries, query_scale) = quantize(attention.queries, limit, &mut scratch.queries);
    let (keys, key_scale) = quantize(attention.keys, limit, &mut scratch.keys);
    let (values, value_scale) = quantize(attention.values, ONE, &mut scratch.values);
    let score_scale = query_scale * key_scale * attention.score_scale() * LOG2_E;
    let output_scale = _mm256_set1_ps(value_scale / ONE);

    let key_panels = scratch.key_panels.take(groups * head_steps);
    let value_panels = scratch.value_panels.take(head_width / COLUMNS * token_steps);
    let scores = scratch.scores.take(ROWS * groups);
    let probabilities = scratch.probabilities.take(ROWS * groups);

    for head in (0..width).step_by(head_width) {
        pack_keys(keys, width, head, head_steps, key_panels);
        pack_values(values, width, head, token_steps, value_panels);
        for first in (0..rows).step_by(ROWS) {
            let queries = cast_slice(&queries[first * width + head..]);
            score(queries, width / 2, key_panels, scores);
            softmax(scores, tokens, score_scale, probabilities);
            for (panel, column) in value_panels.chunks_exact(token_steps).zip((head..).step_by(COLUMNS)) {
                let tile = blend(cast_slice(probabilities), panel);
                for (row, &[left, right]) in (first..rows).zip(&tile) {
                    let floats = |sums| _mm256_mul_ps(_mm256_cvtepi32_ps(sums), output_scale);
                    output[row * width + column..][..COLUMNS]
                        .copy_from_slice(cast_slice(&[floats(left), floats(right)]));
                }
            }
        }
    }
}

/// Rounds a matrix to integers within `±limit`, and gives their scale.
#[target_feature(enable = "avx2,fma")]
fn quantize<'a>(matrix: &[f32], limit: f32, buffer: &'a mut Buffer<i16>) -> (&'a [i16], f32) {
    let scale = (largest(matrix) / limit).max(SMALLEST_SCALE);
    let integers = buffer.take(matrix.len());
    for (integers, &values) in integers.as_chunks_mut::<COLUMNS>().0.iter_mut().zip(matrix.as_chunks::<COLUMNS>().0) {
        *integers = cast(round(cast(values), scale.recip()));
    }
    (integers, scale)
}

/// Multiplies by `factor`, and rounds to 16-bit integers.
#[inline]
#[target_feature(enable = "avx2,fma")]
fn round([left, right]: [__m256; 2], factor: f32) -> __m256i {
    let integers = |values| _mm256_cvtps_epi32(_mm256_mul_ps(values, _mm256_set1_ps(factor)));
    // Packing works within each half of a register, which leaves the middle quarters swapped.
    _mm256_permute4x64_epi64::<0b11_01_10_00>(_mm256_packs_epi32(integers(left), integers(right)))
}

/// Makes each of a head's keys a column. Copies of the last key fill the last panel.
#[target_feature(enable = "avx2,fma")]
fn pack_keys(keys: &[i16], width: usize, head: usize, steps: usize, panels: &mut [Columns]) {
    for (panel, first) in panels.chunks_exact_mut(steps).zip((0..).step_by(COLUMNS)) {
        let panel: &mut [[[i16; 2]; COLUMNS]] = cast_slice_mut(panel);
        for column in 0..COLUMNS {
            let key = &keys[((first + column) * width).min(keys.len() - width) + head..];
            for (step, &pair) in panel.iter_mut().zip(key.as_chunks().0) {
                step[column] = pair;
            }
        }
    }
}

/// Interleaves a head's values, two tokens to a step. An odd last token is paired with zeros.
#[target_feature(enable = "avx2,fma")]
fn pack_values(values: &[i16], width: usize, head: usize, steps: usize, panels: &mut [Columns]) {
    for (panel, column) in panels.chunks_exact_mut(steps).zip((head..).step_by(COLUMNS)) {
        for (step, pair) in panel.iter_mut().zip(values.chunks(2 * width)) {
            let part = |start| pair.get(start..).and_then(<[_]>::first_chunk).unwrap_or(&[0; COLUMNS]);
            let (even, odd) = (part(column), part(width + column));
            *step = cast::<[[i16; 2]; COLUMNS], _>(array::from_fn(|lane| [even[lane], odd[lane]]));
        }
    }
}

/// Multiplies a tile's queries by all the keys.
#[target_feature(enable = "avx2,fma")]
fn score(queries: &[i32], stride: usize, key_panels: &[Columns], scores: &mut [Columns]) {
    let groups = scores.len() / ROWS;
    let steps = key_panels.len() / groups;
    let queries = tile_rows(queries, stride, steps);
    for (group, panel) in key_panels.chunks_exact(steps).enumerate() {
        for (row, &sums) in multiply_tile(queries, panel).iter().enumerate() {
            scores[row * groups + group] = sums;
        }
    }
}

/// Multiplies a tile's probabilities by a panel of values.
#[target_feature(enable = "avx2,fma")]
fn blend(probabilities: &[i32], panel: &[Columns]) -> Tile {
    multiply_tile(tile_rows(probabilities, probabilities.len() / ROWS, panel.len()), panel)
}

/// Multiplies rows of 16-bit pairs by a panel.
#[inline]
#[target_feature(enable = "avx2,fma")]
fn multiply_tile(rows: [&[i32]; ROWS], panel: &[Columns]) -> Tile {
    let multiply_add = |sum, row, column| _mm256_add_epi32(sum, _mm256_madd_epi16(row, column));
    accumulate(Tile::zeroed(), |row, step| rows[row][step], panel, multiply_add)
}

/// Turns a tile's rows of scores, which `scale` makes powers of two, into 16-bit probabilities. Overwrites the scores.
///
/// Each stage waits on a reduction by the one before, so it is done for all the rows before the next begins.
#[target_feature(enable = "avx2,fma")]
fn softmax(scores: &mut [Columns], tokens: usize, scale: f32, probabilities: &mut [__m256i]) {
    let groups = scores.len() / ROWS;
    let mut highest = [0; ROWS];
    for (highest, row) in highest.iter_mut().zip(scores.chunks_exact(groups)) {
        let mut lanes = row[0][0];
        for &[left, right] in row {
            lanes = _mm256_max_epi32(lanes, _mm256_max_epi32(left, right));
        }
        *highest = cast::<_, [i32; 8]>(lanes).iter().fold(i32::MIN, |a, &b| a.max(b));
    }

    let weights: &mut [[__m256; 2]] = cast_slice_mut(scores);
    let mut totals = [0.0; ROWS];
    for ((total, row), highest) in totals.iter_mut().zip(weights.chunks_exact_mut(groups)).zip(highest) {
        let weight = |score| {
            let gap = _mm256_cvtepi32_ps(_mm256_sub_epi32(_mm256_castps_si256(score), _mm256_set1_epi32(highest)));
            exp2(_mm256_mul_ps(gap, _mm256_set1_ps(scale)))
        };
        let mut lanes = _mm256_setzero_ps();
        for [left, right] in row.iter_mut() {
            (*left, *right) = (weight(*left), weight(*right));
            lanes = _mm256_add_ps(lanes, _mm256_add_ps(*left, *right));
        }
        // The padding repeats the last key, so it is cheaper to take out of the total than to mask.
        let padded: &[f32] = cast_slice(row);
        let [a, b, c, d, e, f, g, h]: [f32; 8] = cast(lanes);
        *total = ((a + e) + (c + g)) + ((b + f) + (d + h)) - (padded.len() - tokens) as f32 * padded[tokens - 1];
    }

    for ((probabilities, row), total) in
        probabilities.chunks_exact_mut(groups).zip(weights.chunks_exact(groups)).zip(totals)
    {
        for (probabilities, &weights) in probabilities.iter_mut().zip(row) {
            *probabilities = round(weights, ONE / total);
        }
    }
}

/// 2ˣ for x ≤ 0, within 0.02% down to 2⁻³⁰, which is as good as zero to a 16-bit probability.
#[inline]
#[target_feature(enable = "avx2,fma")]
fn exp2(x: __m256) -> __m256 {
    /// A minimax fit of 2ˣ between −½ and ½, highest power first.
    const COEFFICIENTS: [f32; 4] = [0.055_171_7, 0.242_611_1, 0.693_261, 0.999_928_1];
    /// Floats of this size are one apart, so adding it rounds, and leaves the integer in the low bits.
    const ROUNDER: f32 = (3 << 22) as f32;

    let x = _mm256_max_ps(x, _mm256_set1_ps(-30.0));
    let rounded = _mm256_add_ps(x, _mm256_set1_ps(ROUNDER));
    let fraction = _mm256_sub_ps(x, _mm256_sub_ps(rounded, _mm256_set1_ps(ROUNDER)));
    let mut power = _mm256_set1_ps(COEFFICIENTS[0]);
    for &coefficient in &COEFFICIENTS[1..] {
        power = _mm256_fmadd_ps(power, fraction, _mm256_set1_ps(coefficient));
    }
    let exponent = _mm256_slli_epi32::<23>(_mm256_castps_si256(rounded));
    _mm256_castsi256_ps(_mm256_add_epi32(_mm256_castps_si256(power), exponent))
}
