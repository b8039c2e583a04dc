//! Fixed replies that staff have written for certain questions, matched by meaning.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::facts;
use crate::app::{App, lock};
use crate::error::Result;
use crate::fields::{Invalid, list, object, string, text};
use crate::models::Priority;

/// Likeness is a cosine plus this much for each logit of the reranker, which is better at telling "open today" from
/// "open on Saturday". From `SAME` a question means what an example does, and from `SIMILAR` it may.
const LOGIT_WEIGHT: f32 = 0.015;
const SAME: f32 = 0.9;
const SIMILAR: f32 = 0.78;
const EXAMPLES_COMPARED: usize = 3;
const MAX_CACHED: usize = 10_000;

/// A reply that is given word for word.
#[derive(Clone, Debug, Serialize, Deserialize, utoipa::ToSchema)]
pub struct StaffAnswer {
    /// Ways of asking for it, in any language.
    pub questions: Vec<String>,
    pub answer: String,
    /// When it stops being given.
    #[schema(value_type = Option<String>, format = DateTime)]
    pub expires_at: Option<jiff::Timestamp>,
}

impl StaffAnswer {
    pub fn read(value: &Value) -> Result<Self, Invalid> {
        let moment = |value: &Value| {
            let moment = string(value)?.parse().ok().filter(|moment| *moment >= jiff::Timestamp::UNIX_EPOCH);
            moment.ok_or_else(|| Invalid::value("Input should be a time such as '2027-01-04T08:00:00Z'"))
        };
        let fields = object(value)?;
        Ok(Self {
            questions: fields.required("questions", list(1..=20, text(1..=500)))?,
            answer: fields.required("answer", text(1..=4000))?,
            expires_at: fields.optional("expires_at", moment)?,
        })
    }
}

/// The vectors of example questions. They are keyed by text, so a change to a bot needs no notice.
#[derive(Default)]
pub struct StaffVectors(Mutex<HashMap<String, Arc<[f32]>>>);

impl StaffVectors {
    fn remember(&self, vectors: impl Iterator<Item = (String, Arc<[f32]>)>) {
        let mut cache = lock(&self.0);
        if cache.len() > MAX_CACHED {
            cache.clear();
        }
        cache.extend(vectors);
    }
}

pub(super) struct Match<'a> {
    pub reply: &'a str,
    /// If not, a page that clearly answers is to be preferred.
    pub is_sure: bool,
}

/// The reply in force whose example is most like the question, if any is enough like it.
pub(super) async fn find<'a>(app: &App, answers: &'a [StaffAnswer], question: &str) -> Result<Option<Match<'a>>> {
    let now = jiff::Timestamp::now();
    let in_force = answers.iter().filter(|answer| answer.expires_at.is_none_or(|expiry| expiry > now));
    let examples: Vec<_> =
        in_force.flat_map(|staff| staff.questions.iter().map(|example| (example, staff.answer.as_str()))).collect();
    if examples.is_empty() {
        return Ok(None);
    }
    let (encoders, cache) = (app.encoders()?, &app.staff_vectors.0);
    let cached = examples.iter().map(|(example, _)| ((*example).clone(), lock(cache).get(*example).cloned()));
    let texts = cached.chain([(question.to_owned(), None)]).collect();
    let embed = move |(text, cached): (String, Option<Arc<[f32]>>)| {
        cached.unwrap_or_else(|| encoders.embedder.embed(&text).into())
    };
    let vectors = app.pool.map(Priority::Question, texts, embed).await?;
    let (asked, vectors) = vectors.split_last().expect("the question is among them");

    app.staff_vectors.remember(examples.iter().map(|(example, _)| (*example).clone()).zip(vectors.iter().cloned()));
    let cosines = vectors.iter().map(|vector| vector.iter().zip(asked.iter()).map(|(a, b)| a * b).sum::<f32>());
    let mut closest: Vec<_> = cosines.zip(examples).collect();
    closest.retain(|(_, (example, _))| !is_about_another(question, example));
    closest.sort_by(|a, b| b.0.total_cmp(&a.0));
    closest.truncate(EXAMPLES_COMPARED);

    let (encoders, asked) = (app.encoders()?, question.to_owned());
    let both_ways = move |example: String| {
        encoders.reranker.score(&asked, &example).midpoint(encoders.reranker.score(&example, &asked))
    };
    let texts = closest.iter().map(|(_, (example, _))| (*example).clone()).collect();
    let logits = app.pool.map(Priority::Question, texts, both_ways).await?;
    // The reranker's dislike of a short text must not undo a match that is word for word.
    let likeness = |cosine: f32, logit: f32| if cosine > 0.97 { cosine } else { cosine + LOGIT_WEIGHT * logit };
    let matches = closest
        .iter()
        .zip(logits)
        .map(|(&(cosine, (example, reply)), logit)| (likeness(cosine, logit), example, reply));
    let close_enough = matches
        .filter(|(likeness, example, _)| *likeness >= if swaps_a_word(question, example) { SAME } else { SIMILAR });
    let best = close_enough.max_by(|a, b| a.0.total_cmp(&b.0));
    Ok(best.map(|(likeness, _, reply)| Match { reply, is_sure: likeness >= SAME }))
}

/// Monday and Friday are all but the same to the models, and so are two forms' numbers.
fn is_about_another(question: &str, example: &str) -> bool {
    let (asked, meant) = (facts::claimed(question), facts::claimed(example));
    !asked.is_empty() && !meant.is_empty() && !asked.iter().any(|fact| meant.contains(fact))
}

/// Whether each names something that the other does not, as with "fight a ticket" and "pay a ticket".
fn swaps_a_word(question: &str, example: &str) -> bool {
    let (asked, meant) = (citewell_search::terms(question), citewell_search::terms(example));
    asked.iter().any(|term| !meant.contains(term)) && meant.iter().any(|term| !asked.contains(term))
}
