//! Fixed replies that staff have written for certain questions, matched by meaning.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::app::{App, lock};
use crate::error::Result;
use crate::fields::{Invalid, list, object, string, text};
use crate::models::Priority;

/// The cosine from which a question means the same as an example.
const SAME_MEANING: f32 = 0.82;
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

/// The reply in force whose example is closest to the question, if any is close enough.
pub(super) async fn find<'a>(app: &App, answers: &'a [StaffAnswer], question: &str) -> Result<Option<&'a str>> {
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

    let mut cache = lock(cache);
    if cache.len() > MAX_CACHED {
        cache.clear();
    }
    cache.extend(examples.iter().map(|(example, _)| (*example).clone()).zip(vectors.iter().cloned()));
    let cosines = vectors.iter().map(|vector| vector.iter().zip(asked.iter()).map(|(a, b)| a * b).sum::<f32>());
    let closest = cosines.zip(&examples).max_by(|a, b| a.0.total_cmp(&b.0));
    Ok(closest.filter(|(cosine, _)| *cosine >= SAME_MEANING).map(|(_, (_, reply))| *reply))
}
