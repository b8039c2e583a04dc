//! From a question to passages: candidates from each namespace's index, read back from the database, then reranked.

mod indexes;
mod prominence;
mod reading;
mod rerank;
mod widen;

use std::collections::HashSet;
use std::slice;
use std::sync::Arc;

use citewell_search::{Query, Vector};
use citewell_store::{Access, NamespaceId, Passage};

pub use indexes::{Indexes, tend};
pub use reading::{Reading, Row};
pub use rerank::Finalist;

use crate::app::App;
use crate::error::{Error, Result};
use crate::models::Priority;
use crate::text::without_courtesies;

pub const MAX_QUESTION: usize = 2000;
/// Each retry means that a candidate was deleted in the moment between the search and the reading.
const MAX_TRIES: usize = 5;

#[derive(Clone, Debug)]
pub struct Hit {
    pub namespace: NamespaceId,
    pub passage: Passage,
    /// Higher is better.
    pub score: f32,
}

/// A question on its own and, if it follows up an earlier one, also after that.
#[derive(Clone, Debug)]
pub struct Question(Arc<[Query]>);

impl Question {
    pub fn new(text: &str, earlier: Option<&str>) -> Self {
        let following = earlier.map(|earlier| Query::new(&format!("{earlier} {text}")));
        Self([Query::new(text)].into_iter().chain(following).collect())
    }

    pub fn own(&self) -> &Query {
        &self.0[0]
    }

    fn whole(&self) -> &Query {
        &self.0[self.0.len() - 1]
    }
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
    let _place = app.searches.try_acquire().map_err(|_| Error::Overloaded)?;
    let (question, depth) = (Question::new(&without_courtesies(&text), None), limit.max(rerank::MAX_DEPTH));
    let mut hits = candidates(app, access, slice::from_ref(&namespace), &question, depth).await?;
    if rerank {
        let (finalists, rest) = rerank::rerank(app, &question, hits).await?;
        hits = finalists.into_iter().map(|finalist| finalist.hit).chain(rest).collect();
    }
    let mut hits = widen::widen(app, hits, limit).await?;
    for at in 0..hits.len() {
        let (hit, room) = (hits[at].clone(), limit - hits.len());
        if room > 0 {
            let repeats = app.store.repeats(&hit.namespace, &hit.passage, room).await?;
            hits.extend(repeats.into_iter().map(|passage| Hit { passage, ..hit.clone() }));
        }
    }
    // The order is settled by several kinds of score, but clients expect one that never rises.
    for at in 1..hits.len() {
        hits[at].score = hits[at].score.min(hits[at - 1].score);
    }
    Ok(hits)
}

/// The few passages that are likeliest to answer, best first.
pub async fn finalists(
    app: &Arc<App>,
    access: &Access,
    namespaces: &[String],
    question: &Question,
) -> Result<Vec<Finalist>> {
    let _place = app.searches.try_acquire().map_err(|_| Error::Overloaded)?;
    let hits = candidates(app, access, namespaces, question, rerank::MAX_DEPTH).await?;
    Ok(rerank::rerank(app, question, hits).await?.0)
}

/// Up to `depth` distinct passages, in the order of the indexes' scores.
async fn candidates(
    app: &Arc<App>,
    access: &Access,
    namespaces: &[String],
    question: &Question,
    depth: usize,
) -> Result<Vec<Hit>> {
    let mut hits = Vec::new();
    for query in question.0.iter() {
        let (encoders, input) = (app.encoders()?, query.text().to_owned());
        let vector = app.pool.run(Priority::Question, move || Vector::new(&encoders.embedder.embed(&input))).await?;
        for name in namespaces {
            hits.extend(in_namespace(app, access, name, (query, &vector), depth).await?);
        }
    }
    hits.sort_by(|a, b| b.score.total_cmp(&a.score));
    let mut seen = HashSet::new();
    hits.retain(|hit| seen.len() < depth && seen.insert(hit.passage.digest));
    Ok(hits)
}

async fn in_namespace(
    app: &Arc<App>,
    access: &Access,
    name: &str,
    query: (&Query, &Vector),
    depth: usize,
) -> Result<Vec<Hit>> {
    for _ in 0..MAX_TRIES {
        let namespace = app.store.namespace(access, name).await?;
        let Some(namespace) = namespace.filter(|namespace| namespace.chunk_count > 0) else { return Ok(Vec::new()) };
        namespace.check_embedder(&app.encoders()?.embedder_id)?;
        let Some(searcher) = indexes::searcher(app, &namespace).await? else { continue };
        let (words, vector) = (query.0.clone(), query.1.clone());
        let mut found = app.pool.run(Priority::Question, move || searcher.search(&words, &vector)).await??;
        found.truncate(depth);

        let numbers: Vec<i64> = found.iter().map(|candidate| candidate.number).collect();
        let mut passages = app.store.passages(&namespace.id, &numbers).await?;
        if passages.len() == found.len() {
            passages.sort_by_key(|passage| numbers.iter().position(|number| *number == passage.number));
            let mut hits = Vec::new();
            for (passage, candidate) in passages.into_iter().zip(found) {
                let passage = app.store.undated(&namespace.id, passage).await?;
                hits.push(Hit { namespace: namespace.id.clone(), passage, score: candidate.score });
            }
            return Ok(hits);
        }
    }
    Err(Error::Overloaded)
}
