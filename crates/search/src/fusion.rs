//! Merging two rankings into one.

use crate::Candidate;

/// The larger this is, the less the very first ranks count for more than those behind them.
const DAMPING: f32 = 20.0;

/// Reciprocal rank fusion. Repeats of one passage merge, and the earlier list chooses which of them stands for all.
pub(crate) fn fuse(rankings: [(f32, Vec<Candidate>); 2]) -> Vec<Candidate> {
    let mut fused: Vec<Candidate> = Vec::new();
    for (weight, ranking) in rankings {
        for (rank, candidate) in ranking.into_iter().enumerate() {
            let score = weight / (DAMPING + rank as f32);
            match fused.iter_mut().find(|earlier| earlier.digest == candidate.digest) {
                Some(earlier) => earlier.score += score,
                None => fused.push(Candidate { score, ..candidate }),
            }
        }
    }
    fused.sort_by(|a, b| b.score.total_cmp(&a.score));
    fused
}

/// How much BM25 counts beside the vectors, given the share of the question's terms that the namespace has at all.
/// A question in another language than the pages matches a few words by chance, and those would mislead.
pub(crate) fn word_weight(known_share: f32) -> f32 {
    known_share.powi(3)
}
