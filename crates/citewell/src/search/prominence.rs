//! How far a passage stands out among the candidates.
//!
//! The reranker's logits are low for everyday wording, and high for any passage on the right subject. So its word is
//! not enough: a question that the site answers picks out a passage, and one that it does not matches many alike.

use std::ops::RangeInclusive;

use super::rerank::{MAX_DEPTH, MIN_DEPTH};

/// The worth, in logits, of a lead over the last candidate in the index's score, beyond the usual lead.
const LEAD_WEIGHT: f32 = 22.0;
const USUAL_LEAD: f32 = 0.13;
/// What each logit of the middling candidate takes away, above that of a passage on something else.
const CROWD_WEIGHT: f32 = 0.36;
const UNRELATED: f32 = -4.0;
/// The passage's own logit must still decide a clear case.
const LIMITS: RangeInclusive<f32> = -4.0..=4.0;

/// The scores of the candidates, in the index's order.
pub(super) struct Field {
    pub index_scores: Vec<f32>,
    pub logits: Vec<f32>,
}

impl Field {
    /// In logits. Where a small namespace has too few candidates to tell, the missing ones count as usual.
    pub fn prominence(&self, index_score: f32) -> f32 {
        let (best, last) = (self.index_scores[0], self.index_scores[self.index_scores.len() - 1]);
        let usual = USUAL_LEAD * self.index_scores.len() as f32 / MAX_DEPTH as f32;
        let mut logits = self.logits.clone();
        logits.sort_by(|a, b| b.total_cmp(a));
        let middling = logits.get(MIN_DEPTH / 2).copied().unwrap_or(UNRELATED);
        let prominence =
            LEAD_WEIGHT * (index_score.midpoint(best) - last - usual) - CROWD_WEIGHT * (middling - UNRELATED);
        prominence.clamp(*LIMITS.start(), *LIMITS.end())
    }
}
