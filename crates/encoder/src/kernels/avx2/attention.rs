//! Attention in 16-bit integers, which AVX2 multiplies twice as fast as floats.

use std::{arch::x86_64::*, array, cell::RefCell, f32::consts::LOG2_E};

use bytemuck::{Zeroable, cast, cast_slice};

use super::{COLUMNS, Columns, ROWS, Tile, accumulate, tile_rows};
use crate::kernels::{
    Attention, Buffer,
    quantize::{ROUNDER, SMALLEST_SCALE, largest, round},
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
            let queries = tile_rows(queries, width, first).map(|row| cast_slice(&row[head..][..head_width]));
            for (group, panel) in key_panels.chunks_exact(head_steps).enumerate() {
                for (row, sums) in multiply_tile(queries, panel).into_iter().enumerate() {
                    scores[row * groups + group] = sums;
                }
            }
            for (scores, probabilities) in scores.chunks_exact_mut(groups).zip(probabilities.chunks_exact_mut(groups)) {
                softmax(scores, tokens, score_scale, probabilities);
            }
            let probabilities = tile_rows(probabilities, groups, 0).map(cast_slice);
            for (panel, column) in value_panels.chunks_exact(token_steps).zip((head..).step_by(COLUMNS)) {
                for (row, sums) in (first..rows).zip(multiply_tile(probabilities, panel)) {
                    let floats: [f32; COLUMNS] =
                        cast(sums.map(|sum| _mm256_mul_ps(_mm256_cvtepi32_ps(sum), output_scale)));
                    output[row * width + column..][..COLUMNS].copy_from_slice(&floats);
                }
            }
        }
    }
}

/// Rounds a matrix to integers within `±limit`, and gives their scale.
#[target_feature(enable = "avx2,fma")]
fn quantize<'a>(matrix: &[f32], limit: f32, buffer: &'a mut Buffer<i16>) -> (&'a [i16], f32) {
    let scale = (largest(matrix) / limit).max(SMALLEST_SCALE);
    let inverse = scale.recip();
    let integers = buffer.take(matrix.len());
    for (integer, value) in integers.iter_mut().zip(matrix) {
        *integer = round(value * inverse) as i16;
    }
    (integers, scale)
}

/// Makes each of a head's keys a column. Copies of the last key fill the last panel.
#[target_feature(enable = "avx2,fma")]
fn pack_keys(keys: &[i16], width: usize, head: usize, steps: usize, panels: &mut [Columns]) {
    for (panel, first) in panels.chunks_exact_mut(steps).zip((0..).step_by(COLUMNS)) {
        let panel: &mut [[[i16; 2]; COLUMNS]] = bytemuck::cast_slice_mut(panel);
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

#[inline]
#[target_feature(enable = "avx2,fma")]
fn multiply_tile(rows: [&[[u8; 4]]; ROWS], panel: &[Columns]) -> Tile {
    accumulate(Tile::zeroed(), rows, panel, |sum, row, column| _mm256_add_epi32(sum, _mm256_madd_epi16(row, column)))
}

/// Turns a row of scores, which `scale` makes powers of two, into 16-bit probabilities. Overwrites the scores.
#[inline]
#[target_feature(enable = "avx2,fma")]
fn softmax(scores: &mut [Columns], tokens: usize, scale: f32, probabilities: &mut [__m256i]) {
    let highest =
        scores.iter().fold(scores[0][0], |highest, &[a, b]| _mm256_max_epi32(highest, _mm256_max_epi32(a, b)));
    let highest = _mm256_set1_epi32(cast::<_, [i32; 8]>(highest).into_iter().fold(i32::MIN, i32::max));

    let weights: &mut [[__m256; 2]] = bytemuck::cast_slice_mut(scores);
    let mut totals = _mm256_setzero_ps();
    for pair in weights.iter_mut() {
        *pair = pair.map(|score| {
            let gap = _mm256_cvtepi32_ps(_mm256_sub_epi32(_mm256_castps_si256(score), highest));
            exp2(_mm256_mul_ps(gap, _mm256_set1_ps(scale)))
        });
        totals = _mm256_add_ps(totals, _mm256_add_ps(pair[0], pair[1]));
    }
    // The padding repeats the last key, so it is cheaper to take out of the total than to mask.
    let padded: &[f32] = cast_slice(weights);
    let padding = (padded.len() - tokens) as f32 * padded[tokens - 1];
    let factor = _mm256_set1_ps(ONE / (cast::<_, [f32; 8]>(totals).iter().sum::<f32>() - padding));

    for (probabilities, pair) in probabilities.iter_mut().zip(weights) {
        let [left, right] = pair.map(|weight| _mm256_cvtps_epi32(_mm256_mul_ps(weight, factor)));
        // Packing works within each half of a register, which leaves the middle quarters swapped.
        *probabilities = _mm256_permute4x64_epi64::<0b11_01_10_00>(_mm256_packs_epi32(left, right));
    }
}

/// 2ˣ for x ≤ 0, within 0.02% down to 2⁻³⁰, which is as good as zero to a 16-bit probability.
#[inline]
#[target_feature(enable = "avx2,fma")]
fn exp2(x: __m256) -> __m256 {
    /// A polynomial fitted to 2ˣ between −½ and ½, highest power first.
    const COEFFICIENTS: [f32; 4] = [0.055_171_7, 0.242_611_1, 0.693_261, 0.999_928_1];
    let x = _mm256_max_ps(x, _mm256_set1_ps(-30.0));
    let rounded = _mm256_add_ps(x, _mm256_set1_ps(ROUNDER));
    let fraction = _mm256_sub_ps(x, _mm256_sub_ps(rounded, _mm256_set1_ps(ROUNDER)));
    let [highest, lower @ ..] = COEFFICIENTS.map(|coefficient| _mm256_set1_ps(coefficient));
    let power = lower.into_iter().fold(highest, |sum, coefficient| _mm256_fmadd_ps(sum, fraction, coefficient));
    let exponent = _mm256_slli_epi32::<23>(_mm256_castps_si256(rounded));
    _mm256_castsi256_ps(_mm256_add_epi32(_mm256_castps_si256(power), exponent))
}
