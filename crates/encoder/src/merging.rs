//! Merging tokens that have become alike, so that the later layers have fewer to work on.
//!
//! A passage repeats itself, and by the second layer its commas and articles are near twins. A merged token is the
//! mean of its parts, and draws as much attention as they did together. The cost of a merge is Ward's: the squared
//! distance, weighted, so that tokens which the pooled one or the question attends to are the last to go.

use std::mem;

use rten_simd::SimdOp;
use rten_vecmath::{Softmax, SumSquare};

use crate::kernels::{Attention, Buffer, Kernels, Quantized, WIDEST_TILE};

/// A shorter text is cheap as it is, and has no token to spare.
const FEWEST_TOKENS: usize = 32;

/// How many of the kept tokens are asked what matters to them.
const JUDGES: usize = 6;

/// What to merge.
#[derive(Clone, Copy, Default)]
pub struct Plan<'a> {
    /// The share of the other tokens that each layer merges away.
    pub shares: &'a [f32],
    /// So many tokens at the start stay as they are: the pooled one, and any question.
    pub kept: usize,
}

#[derive(Default)]
pub struct Merger {
    quantized: Quantized,
    products: Buffer<f32>,
}

/// How much it matters to keep each token as it is: its size, times the root of the attention that the kept tokens
/// pay to each of its parts. The root measured better than either the attention itself or none.
pub fn importance(attention: Attention, kept: usize) -> Vec<f32> {
    let Attention { queries, keys, sizes, width, head_width, .. } = attention;
    let (mut paid, mut shares) = (vec![0.0; sizes.len()], vec![0.0; sizes.len()]);
    let judges = queries.chunks_exact(width).take(kept).step_by(kept.div_ceil(JUDGES));
    for (query, head) in judges.flat_map(|row| row.chunks_exact(head_width).zip((0..).step_by(head_width))) {
        for (share, key) in shares.iter_mut().zip(keys.chunks_exact(width)) {
            *share = dot(query, &key[head..]) * attention.score_scale();
        }
        attention.weigh(&mut shares);
        paid.iter_mut().zip(Softmax::new_mut(&mut shares).dispatch()).for_each(|(paid, share)| *paid += *share);
    }
    paid.iter().zip(sizes).map(|(paid, size)| (paid * size).sqrt().max(1e-6)).collect()
}

/// Separate sums, which the compiler may keep in one vector.
fn dot(a: &[f32], b: &[f32]) -> f32 {
    let mut sums = [0.0; 4];
    for (a, b) in a.as_chunks::<4>().0.iter().zip(b.as_chunks::<4>().0) {
        sums = std::array::from_fn(|lane| sums[lane] + a[lane] * b[lane]);
    }
    sums.iter().sum()
}

impl Merger {
    /// Merges away a `share` of the rows of `states` that come after the `kept` ones.
    pub fn merge(
        &mut self,
        kernels: &dyn Kernels,
        states: &mut Vec<f32>,
        sizes: &mut Vec<f32>,
        mut weights: Vec<f32>,
        (share, kept): (f32, usize),
    ) {
        let (tokens, width) = (sizes.len(), states.len() / sizes.len());
        let free = tokens.saturating_sub(kept);
        let surplus = ((free as f32 * share).round() as usize).min(free.saturating_sub(FEWEST_TOKENS));
        if surplus == 0 {
            return;
        }
        let mut merges = self.partners(kernels, states, &weights, kept);
        merges.select_nth_unstable_by(surplus, |a, b| a.cost.total_cmp(&b.cost));
        merges.truncate(surplus);
        // From the end, so that a token which both takes and gives passes on what it took.
        merges.sort_unstable_by_key(|merge| std::cmp::Reverse(merge.from));
        for Merge { from, into, .. } in merges {
            weights[into] += weights[from];
            sizes[into] += mem::take(&mut sizes[from]);
            let (pull, (earlier, later)) = (weights[from] / weights[into], states.split_at_mut(from * width));
            for (mean, gone) in earlier[into * width..][..width].iter_mut().zip(&later[..width]) {
                *mean += pull * (gone - *mean);
            }
        }

        for (place, token) in (0..tokens).filter(|&token| sizes[token] > 0.0).enumerate() {
            states.copy_within(token * width..(token + 1) * width, place * width);
        }
        sizes.retain(|&size| size > 0.0);
        states.truncate(sizes.len() * width);
    }

    /// For each token, the earlier one that it is cheapest to merge into.
    fn partners(&mut self, kernels: &dyn Kernels, states: &mut Vec<f32>, weights: &[f32], kept: usize) -> Vec<Merge> {
        let (tokens, width) = (weights.len(), states.len() / weights.len());
        let padded = tokens.next_multiple_of(WIDEST_TILE);
        states.resize(padded * width, 0.0);
        let by_states = kernels.linear(&Quantized::weights(states, width), vec![0.0; padded]);
        states.truncate(tokens * width);
        let products = self.products.take(tokens * padded);
        by_states.apply(self.quantized.set_activations(states, width), products);

        let squares: Vec<f32> = states.chunks_exact(width).map(|row| SumSquare::new(row).dispatch()).collect();
        let cheapest = |(from, products): (usize, &mut [f32])| {
            let (costs, square, weight) = (&mut products[kept..from], squares[from], weights[from]);
            for ((cost, other_square), other_weight) in costs.iter_mut().zip(&squares[kept..]).zip(&weights[kept..]) {
                *cost = (square + other_square - 2.0 * *cost) * weight * other_weight / (weight + other_weight);
            }
            let mut best = Merge { from, into: kept, cost: f32::INFINITY };
            for (into, &cost) in (kept..).zip(&*costs) {
                if cost < best.cost {
                    best = Merge { from, into, cost };
                }
            }
            best
        };
        products.chunks_exact_mut(padded).enumerate().skip(kept + 1).map(cheapest).collect()
    }
}

struct Merge {
    from: usize,
    into: usize,
    cost: f32,
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Backend;

    #[test]
    fn twins_merge_and_the_first_token_and_all_others_stay() {
        const WIDTH: usize = 64;
        let one_hot = |place: usize| (0..WIDTH).map(move |at| if at == place { 1.0 } else { 0.0 });
        for backend in [Backend::Fastest, Backend::Portable] {
            let mut states: Vec<f32> = [0].into_iter().chain(0..47).chain(0..16).flat_map(one_hot).collect();
            let mut sizes = vec![1.0; 64];
            Merger::default().merge(&*backend.kernels(&[WIDTH]), &mut states, &mut sizes, vec![1.0; 64], (0.25, 1));
            assert_eq!(states, [0].into_iter().chain(0..47).flat_map(one_hot).collect::<Vec<_>>());
            assert_eq!(sizes, [&[1.0][..], &[2.0; 16], &[1.0; 31]].concat());
        }
    }
}
