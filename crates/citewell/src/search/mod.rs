//! From a query to passages: the indexes' candidates, ranked by the reader and widened.

mod indexes;
mod library;
mod widen;

use std::slice;
use std::sync::Arc;

use citewell_answer::{DEPTH, Library, Passage, Question, judge};
use citewell_store::Access;

pub use indexes::{Indexes, tend};
pub use library::Namespaces;

use crate::app::App;
use crate::error::Result;

pub const MAX_QUESTION: usize = 2000;

#[derive(Clone, Debug)]
pub struct Hit {
    pub passage: Passage,
    /// The probability that it answers or, without the reader, the index's score.
    pub score: f32,
}

/// The best passages of one namespace. Repeats of a passage come after all the distinct ones.
pub async fn search(
    app: &Arc<App>,
    access: &Access,
    namespace: String,
    text: String,
    limit: usize,
    rerank: bool,
) -> Result<Vec<Hit>> {
    let _place = app.place_to_search()?;
    let library = Namespaces { app, access, names: slice::from_ref(&namespace) };
    let question = Question::alone(&text);
    let mut candidates = library.candidates(question.whole(), limit.max(DEPTH)).await?;
    let mut hits = Vec::new();
    if rerank {
        let unread = candidates.split_off(DEPTH.min(candidates.len()));
        for judged in judge(&app.models(access)?, &question, candidates).await? {
            hits.push(Hit { passage: judged.candidate.passage, score: judged.probability });
        }
        hits.extend(unread.into_iter().map(|candidate| Hit { passage: candidate.passage, score: 0.0 }));
    } else {
        hits.extend(candidates.into_iter().map(|candidate| Hit { passage: candidate.passage, score: candidate.score }));
    }

    let mut hits = widen::widen(&library, hits, limit).await?;
    for at in 0..hits.len() {
        let room = limit - hits.len();
        if room > 0 {
            let score = hits[at].score;
            let repeats = library.repeats(&hits[at].passage, room).await?;
            hits.extend(repeats.into_iter().map(|passage| Hit { passage, score }));
        }
    }
    // Repeats and covered hits have moved down, but clients expect a score that never rises.
    for at in 1..hits.len() {
        hits[at].score = hits[at].score.min(hits[at - 1].score);
    }
    Ok(hits)
}
