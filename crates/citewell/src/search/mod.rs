//! From a question to passages: candidates from each namespace's index, read back from the database, then reranked.

mod indexes;

use std::collections::HashSet;
use std::sync::Arc;

use citewell_search::Vector;
use citewell_store::{Access, NamespaceId, Passage};

pub use indexes::{Indexes, tend};

use crate::app::App;
use crate::error::{Error, Result};
use crate::models::Priority;

pub const MAX_QUESTION: usize = 2000;
const RERANK_DEPTH: usize = 20;
/// Each retry means that a candidate was deleted in the moment between the search and the reading.
const MAX_TRIES: usize = 5;

#[derive(Clone, Debug)]
pub struct Hit {
    pub namespace: NamespaceId,
    pub passage: Passage,
    /// The reranker's logit, or else the index's score. Higher is better.
    pub score: f32,
}

pub struct Query<'a> {
    pub access: &'a Access,
    pub namespaces: &'a [String],
    pub text: &'a str,
}

/// A text as the models read it: after its title and those of its headings that it does not itself show.
pub fn in_context(title: Option<&str>, heading: &str, text: &str) -> String {
    let own: Vec<&str> =
        text.lines().filter(|line| line.starts_with('#')).map(|line| line.trim_start_matches(['#', ' '])).collect();
    let title = title.filter(|title| !heading.contains(title));
    let context: Vec<&str> =
        title.into_iter().chain(heading.split(" > ")).filter(|part| !part.is_empty() && !own.contains(part)).collect();
    // Markup costs tokens, and says nothing to the models.
    let lines = text
        .lines()
        .filter(|line| !line.chars().all(|c| "|-: `".contains(c)))
        .map(|line| line.trim_start_matches(['#', ' ']));
    context.into_iter().chain(lines).collect::<Vec<_>>().join("\n")
}

/// The best passages. Repeats of a passage come after all the distinct ones.
pub async fn search(app: &Arc<App>, query: &Query<'_>, limit: usize, rerank: bool) -> Result<Vec<Hit>> {
    let mut hits = distinct(app, query, limit, rerank).await?;
    hits.truncate(limit);
    let last_score = hits.last().map_or(0.0, |hit| hit.score);
    for at in 0..hits.len() {
        let (hit, room) = (hits[at].clone(), limit - hits.len());
        if room > 0 {
            let repeats = app.store.repeats(&hit.namespace, &hit.passage, room).await?;
            hits.extend(repeats.into_iter().map(|passage| Hit { passage, score: last_score, ..hit.clone() }));
        }
    }
    Ok(hits)
}

/// At least `wanted` distinct passages, if there are that many, best first.
pub async fn distinct(app: &Arc<App>, query: &Query<'_>, wanted: usize, rerank: bool) -> Result<Vec<Hit>> {
    let _place = app.searches.try_acquire().map_err(|_| Error::Overloaded)?;
    let depth = if rerank { wanted.max(RERANK_DEPTH) } else { wanted };
    let (encoders, text) = (app.encoders()?, query.text.to_owned());
    let vector = app.pool.run(Priority::Question, move || Vector::new(&encoders.embedder.embed(&text))).await?;
    let mut hits = Vec::new();
    for name in query.namespaces {
        hits.extend(candidates(app, query, name, &vector, depth).await?);
    }
    best_first(&mut hits);
    let mut seen = HashSet::new();
    hits.retain(|hit| seen.len() < depth && seen.insert(hit.passage.digest));
    if rerank {
        let texts = hits
            .iter()
            .map(|Hit { passage, .. }| in_context(passage.title.as_deref(), &passage.heading, &passage.text));
        let scores = relevance(app, query.text, texts.collect()).await?;
        hits.iter_mut().zip(scores).for_each(|(hit, score)| hit.score = score);
        best_first(&mut hits);
    }
    Ok(hits)
}

/// The reranker's logit for each text as an answer to the question.
pub async fn relevance(app: &App, question: &str, texts: Vec<String>) -> Result<Vec<f32>> {
    let (encoders, question) = (app.encoders()?, question.to_owned());
    app.pool.map(Priority::Question, texts, move |text| encoders.reranker.score(&question, &text)).await
}

fn best_first(hits: &mut [Hit]) {
    hits.sort_by(|a, b| b.score.total_cmp(&a.score));
}

async fn candidates(app: &Arc<App>, query: &Query<'_>, name: &str, vector: &Vector, depth: usize) -> Result<Vec<Hit>> {
    for _ in 0..MAX_TRIES {
        let namespace = app.store.namespace(query.access, name).await?;
        let Some(namespace) = namespace.filter(|namespace| namespace.chunk_count > 0) else { return Ok(Vec::new()) };
        namespace.check_embedder(&app.encoders()?.embedder_id)?;
        let Some(searcher) = indexes::searcher(app, &namespace).await? else { continue };
        let (text, vector) = (query.text.to_owned(), vector.clone());
        let mut found = app.pool.run(Priority::Question, move || searcher.search(&text, &vector)).await??;
        found.truncate(depth);

        let numbers: Vec<i64> = found.iter().map(|candidate| candidate.number).collect();
        let mut passages = app.store.passages(&namespace.id, &numbers).await?;
        if passages.len() == found.len() {
            passages.sort_by_key(|passage| numbers.iter().position(|number| *number == passage.number));
            let hits = passages.into_iter().zip(found);
            return Ok(hits
                .map(|(passage, found)| Hit { namespace: namespace.id.clone(), passage, score: found.score })
                .collect());
        }
    }
    Err(Error::Overloaded)
}
