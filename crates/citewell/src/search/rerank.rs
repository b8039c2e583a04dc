//! Ranking by the reranker: whole passages first, then the sentences and rows of the few that lead.
//!
//! The reranker is nearly all of a question's cost, so it reads further down the candidates only while one of them
//! could still win. All weights are in its logits.

use citewell_encoder::Reranker;

use super::prominence::Field;
use super::reading::{Reading, Shortlist};
use super::{Hit, Question};
use crate::app::App;
use crate::error::Result;
use crate::models::Priority;
use crate::text::is_old_news;

pub(super) const MAX_DEPTH: usize = 20;
pub(super) const MIN_DEPTH: usize = 10;
/// The worth of one point of the index's score. The two err in different ways.
const INDEX_WEIGHT: f32 = 14.0;
/// No further passage is read once the leader would beat it even if it scored this logit.
const GOOD_LOGIT: f32 = 3.0;
const FINALISTS: usize = 6;
/// A passage this far behind the leader is no finalist.
const FINALIST_MARGIN: f32 = 8.0;
/// How much a finalist's best unit counts, beside the whole passage.
const UNIT_WEIGHT: f32 = 0.8;
/// The reranker learned on prose, and scores a row lower than a sentence that says the same.
const ROW_BONUS: f32 = 3.0;
/// A page's first passage sums it up.
const OPENING_BONUS: f32 = 1.0;
/// An announcement reads more like an answer than the fee table that has since overtaken it.
const OLD_NEWS_PENALTY: f32 = 3.0;

/// A passage that was read closely.
#[derive(Clone, Debug)]
pub struct Finalist {
    pub hit: Hit,
    pub reading: Reading,
    /// What it gains or loses, as an answer, by how far it stands out among the candidates.
    pub prominence: f32,
}

/// A passage that the reranker has read whole.
struct Read {
    hit: Hit,
    logit: f32,
    index_score: f32,
    prior: f32,
}

/// The reranker's logit for each text. A text must suit a follow-up both in itself and after the question before it.
async fn logits(
    app: &App,
    question: &Question,
    texts: Vec<String>,
    score: fn(&Reranker, &str, &str) -> f32,
) -> Result<Vec<f32>> {
    let (encoders, forms) = (app.encoders()?, question.0.clone());
    let mean = move |text: String| {
        let worded = forms.iter().map(|form| form.worded_for(&text));
        worded.map(|form| score(&encoders.reranker, &form, &text)).sum::<f32>() / forms.len() as f32
    };
    app.pool.map(Priority::Question, texts, mean).await
}

/// Reorders hits that come in the index's order, into the finalists and the rest.
pub(super) async fn rerank(app: &App, question: &Question, hits: Vec<Hit>) -> Result<(Vec<Finalist>, Vec<Hit>)> {
    let index_scores: Vec<f32> = hits.iter().take(MAX_DEPTH).map(|hit| hit.score).collect();
    let behind = |hit: &Hit| INDEX_WEIGHT * (hit.score - index_scores[0]);
    let mut waiting = hits.into_iter().peekable();
    let (mut read, mut leader) = (Vec::<Read>::new(), f32::MIN);
    while read.len() < MAX_DEPTH && waiting.peek().is_some_and(|hit| leader < GOOD_LOGIT + behind(hit)) {
        let size = if read.is_empty() { MIN_DEPTH } else { app.pool.threads().max(2) };
        let batch: Vec<_> = waiting.by_ref().take(size.min(MAX_DEPTH - read.len())).collect();
        let texts = batch.iter().map(|hit| Shortlist::new(&hit.passage, question.whole()).gist()).collect();
        for (hit, logit) in batch.into_iter().zip(logits(app, question, texts, Reranker::skim).await?) {
            let prior = behind(&hit) - if is_old_news(&hit.passage) { OLD_NEWS_PENALTY } else { 0.0 };
            leader = leader.max(logit + prior);
            read.push(Read { logit, prior, index_score: hit.score, hit: Hit { score: logit + prior, ..hit } });
        }
    }
    let field = Field { logits: read.iter().take(MIN_DEPTH).map(|read| read.logit).collect(), index_scores };
    read.sort_by(|a, b| b.hit.score.total_cmp(&a.hit.score));

    let close = read.iter().take(FINALISTS).filter(|read| read.hit.score >= leader - FINALIST_MARGIN).count();
    let rest = read.split_off(close).into_iter().map(|read| read.hit).chain(waiting).collect();
    let read_closely = async |Read { mut hit, logit, index_score, prior }| {
        let shortlist = Shortlist::new(&hit.passage, question.whole());
        let reading = shortlist.conclude(logit, &logits(app, question, shortlist.texts(), Reranker::score).await?);
        hit.score = UNIT_WEIGHT * reading.unit_score + (1.0 - UNIT_WEIGHT) * logit + prior;
        hit.score += if reading.row.is_some() { ROW_BONUS } else { 0.0 };
        hit.score += if hit.passage.position == 0 { OPENING_BONUS } else { 0.0 };
        Result::<_>::Ok(Finalist { hit, reading, prominence: field.prominence(index_score) })
    };
    let mut finalists = futures::future::try_join_all(read.into_iter().map(read_closely)).await?;
    finalists.sort_by(|a, b| b.hit.score.total_cmp(&a.hit.score));
    Ok((finalists, rest))
}
