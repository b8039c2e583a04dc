//! Ranking by the reranker: whole passages first, then the sentences and rows of the few that lead.
//!
//! The reranker is nearly all of a question's cost, so it reads further down the candidates only while one of them
//! could still win.

use std::collections::HashSet;

use citewell_search::terms;
use citewell_store::Passage;

use super::{Hit, Question};
use crate::app::App;
use crate::error::Result;
use crate::models::Priority;
use crate::text::{Outline, in_context};

pub(super) const MAX_DEPTH: usize = 20;
const MIN_DEPTH: usize = 10;
/// The worth, in logits, of one point of the index's score. The two err in different ways.
const INDEX_WEIGHT: f32 = 12.0;
/// No further passage is read once the leader would beat it even if it scored this logit.
const GOOD_LOGIT: f32 = 3.0;
const FINALISTS: usize = 3;
/// A passage this far behind the leader is no finalist.
const FINALIST_MARGIN: f32 = 6.0;
const MAX_UNITS: usize = 32;
/// When the question's words single out some rows of a table, only so many are read.
const MAX_NAMED_ROWS: usize = 5;
/// What a row gains for having every term of the question. To the reranker, one fee looks much like the next.
const ROW_BONUS: f32 = 3.0;
/// How much the best unit counts, beside its passage, when the rest of the passage is about other things.
const APART_WEIGHT: f32 = 0.75;

/// What a close reading of a passage found.
#[derive(Clone, Debug)]
pub struct Reading {
    /// How surely it answers, as a logit.
    pub relevance: f32,
    /// The best unit with its label if that is a row, or else the whole passage with its headings.
    pub evidence: String,
    /// Whether the best unit is a row that has words of the question which the rest of its table lacks.
    pub is_named_row: bool,
    /// A score for each unit of its outline; `None` for headings, and for units that were not read.
    pub units: Vec<Option<f32>>,
}

/// The reranker's logit for each text. A text must suit a follow-up both in itself and after the question before it.
async fn logits(app: &App, question: &Question, texts: Vec<String>) -> Result<Vec<f32>> {
    let (encoders, forms) = (app.encoders()?, question.forms());
    let mean = move |text: String| {
        forms.iter().map(|form| encoders.reranker.score(form, &text)).sum::<f32>() / forms.len() as f32
    };
    app.pool.map(Priority::Question, texts, mean).await
}

/// The units worth reading, each with the share of the question's terms that it has, highest first.
/// Also tells whether those terms single out some rows of a table.
fn shortlist(outline: &Outline<'_>, passage: &Passage, question: &Question) -> (Vec<(usize, f32)>, bool) {
    let asked = terms(&question.whole());
    let share = |at: usize| {
        let own = terms(&format!("{} {}", outline.label(at, passage), outline.display(at)));
        asked.iter().filter(|term| own.contains(term)).count() as f32 / asked.len().max(1) as f32
    };
    let mut units: Vec<_> =
        (0..outline.units.len()).filter(|&at| !outline.is_heading(at)).map(|at| (at, share(at))).collect();
    units.sort_by(|a, b| b.1.total_cmp(&a.1));
    let rows: Vec<_> = units.iter().copied().filter(|(at, _)| outline.is_row(*at)).collect();
    let names_rows = rows.first().zip(rows.last()).is_some_and(|(first, last)| first.1 > last.1);
    if names_rows {
        units.retain(|unit| !rows[MAX_NAMED_ROWS.min(rows.len())..].contains(unit));
    }
    units.truncate(MAX_UNITS);
    (units, names_rows)
}

/// What the reranker reads of a passage. It makes little of a grid, so a table is cut to its likeliest rows.
fn gist(Hit { passage, .. }: &Hit, question: &Question) -> String {
    let outline = Outline::new(&passage.text);
    let has_rows = (0..outline.units.len()).any(|at| outline.is_row(at));
    let text = match has_rows.then(|| shortlist(&outline, passage, question)) {
        Some((units, true)) => {
            let rows: Vec<_> = units.iter().map(|(at, _)| *at).filter(|&at| outline.is_row(at)).take(2).collect();
            let kept = (0..outline.units.len()).filter(|at| !outline.is_row(*at) || rows.contains(at));
            kept.map(|at| outline.display(at)).collect::<Vec<_>>().join("\n")
        }
        _ => passage.text.clone(),
    };
    in_context(passage.title.as_deref(), &passage.heading, &text)
}

/// A unit as the reranker reads it. Its title is added only if the question needs that, since it also distracts.
fn labelled(outline: &Outline<'_>, at: usize, passage: &Passage, asked: &[String]) -> String {
    let text = format!("{}\n{}", outline.label(at, passage), outline.display(at)).trim().to_owned();
    let own = terms(&text);
    let helps = |title: &&String| terms(title).iter().any(|term| asked.contains(term) && !own.contains(term));
    passage.title.as_ref().filter(helps).map(|title| format!("{title}\n{text}")).unwrap_or(text)
}

/// Scores a passage's units. The best counts for half beside its passage, or for more if it is one of many rows or
/// in one of several sections.
async fn read_closely(app: &App, question: &Question, hit: &mut Hit, passage_logit: f32, prior: f32) -> Result<()> {
    let (passage, outline, asked) = (&hit.passage, Outline::new(&hit.passage.text), terms(&question.whole()));
    let (chosen, names_rows) = shortlist(&outline, passage, question);
    let texts: Vec<_> = chosen.iter().map(|&(at, _)| labelled(&outline, at, passage, &asked)).collect();
    let logits = logits(app, question, texts.clone()).await?;
    let score =
        |place: usize| logits[place] + if outline.is_row(chosen[place].0) { ROW_BONUS * chosen[place].1 } else { 0.0 };

    let blend = |place: usize, weight: f32| weight * logits[place] + (1.0 - weight) * passage_logit;

    let evidence = in_context(passage.title.as_deref(), &passage.heading, &passage.text);
    let mut reading =
        Reading { relevance: passage_logit, evidence, is_named_row: false, units: vec![None; outline.units.len()] };
    (0..chosen.len()).for_each(|place| reading.units[chosen[place].0] = Some(score(place)));
    hit.score = match (0..chosen.len()).max_by(|a, b| score(*a).total_cmp(&score(*b))) {
        Some(best) if outline.is_row(chosen[best].0) => {
            let (row, share) = chosen[best];
            let mut table = (0..outline.units.len()).filter(|&at| outline.units[at].kind == outline.units[row].kind);
            reading.is_named_row =
                names_rows && table.any(|at| chosen.iter().all(|other| other.0 != at || other.1 < share));
            reading.relevance = blend(best, APART_WEIGHT);
            reading.evidence.clone_from(&texts[best]);
            score(best)
        }
        best => {
            let sections: HashSet<_> = chosen.iter().map(|&(at, _)| outline.label(at, passage)).collect();
            let weight = if sections.len() > 1 { APART_WEIGHT } else { 0.5 };
            reading.relevance = best.map_or(passage_logit, |best| blend(best, weight));
            reading.relevance
        }
    } + prior / 2.0;
    hit.reading = Some(reading);
    Ok(())
}

/// Reorders hits that come in the index's order. The finalists come first, and only they get a [`Reading`].
/// A lone finalist needs none to be ranked, so it gets one only `to_answer`.
pub(super) async fn rerank(app: &App, question: &Question, hits: Vec<Hit>, to_answer: bool) -> Result<Vec<Hit>> {
    let top = hits.first().map_or(0.0, |hit| hit.score);
    let mut waiting = hits.into_iter().map(|hit| (INDEX_WEIGHT * (hit.score - top), hit)).peekable();
    let (mut read, mut leader) = (Vec::<(f32, f32, Hit)>::new(), f32::MIN);
    while read.len() < MAX_DEPTH && waiting.peek().is_some_and(|(prior, _)| leader < GOOD_LOGIT + prior) {
        let size = if read.is_empty() { MIN_DEPTH } else { app.pool.threads().max(2) };
        let batch: Vec<_> = waiting.by_ref().take(size.min(MAX_DEPTH - read.len())).collect();
        let texts = batch.iter().map(|(_, hit)| gist(hit, question)).collect();
        for ((prior, hit), logit) in batch.into_iter().zip(logits(app, question, texts).await?) {
            leader = leader.max(logit + prior);
            read.push((logit, prior, Hit { score: logit + prior, ..hit }));
        }
    }
    read.sort_by(|a, b| b.2.score.total_cmp(&a.2.score));

    let finalists = read.iter().take(FINALISTS).filter(|(.., hit)| hit.score >= leader - FINALIST_MARGIN).count();
    if to_answer || finalists > 1 {
        let readings =
            read[..finalists].iter_mut().map(|(logit, prior, hit)| read_closely(app, question, hit, *logit, *prior));
        futures::future::try_join_all(readings).await?;
        read[..finalists].sort_by(|a, b| b.2.score.total_cmp(&a.2.score));
    }
    Ok(read.into_iter().map(|(.., hit)| hit).chain(waiting.map(|(_, hit)| hit)).collect())
}
