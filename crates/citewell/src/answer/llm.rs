//! A client for any server that speaks OpenAI's chat completions.

use std::time::Duration;

use eventsource_stream::Eventsource;
use futures::{Stream, StreamExt, future};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::{Semaphore, SemaphorePermit};
use url::Url;

use crate::error::{Error, Result};
use crate::models::plain_client;

/// A model on a CPU can take this long over its prompt before the first token.
const SILENCE: Duration = Duration::from_secs(90);
const TIME_LIMIT: Duration = Duration::from_mins(3);
const MAX_AT_ONCE: usize = 64;

pub struct LanguageModel {
    endpoint: String,
    name: String,
    key: Option<String>,
    http: reqwest::Client,
    places: Semaphore,
}

/// One event of the model's stream.
#[derive(Default)]
pub struct Delta {
    pub text: String,
    pub ends_cleanly: bool,
    /// Prompt and completion tokens, if the server counts them.
    pub tokens: Option<(usize, usize)>,
}

#[derive(Deserialize)]
struct Chunk {
    #[serde(default)]
    choices: Vec<Value>,
    usage: Option<Value>,
    error: Option<Value>,
}

fn failure(what: impl Into<String>) -> Error {
    Error::LanguageModel(what.into())
}

fn transport(error: &reqwest::Error) -> Error {
    failure(if error.is_timeout() { "did not answer in time" } else { "could not be reached, or hung up" })
}

fn delta(data: &str) -> Result<Delta> {
    if data.trim() == "[DONE]" {
        return Ok(Delta { ends_cleanly: true, ..Delta::default() });
    }
    let chunk: Chunk = serde_json::from_str(data).map_err(|_| failure("sent a stream that cannot be read"))?;
    if chunk.error.is_some() {
        return Err(failure("reported an error"));
    }
    let choice = chunk.choices.first().unwrap_or(&Value::Null);
    let count = |usage: &Value, name| Some(usage.get::<&str>(name)?.as_u64()? as usize);
    Ok(Delta {
        text: choice["delta"]["content"].as_str().unwrap_or_default().to_owned(),
        ends_cleanly: choice["finish_reason"].is_string(),
        tokens: chunk.usage.and_then(|usage| count(&usage, "prompt_tokens").zip(count(&usage, "completion_tokens"))),
    })
}

impl LanguageModel {
    /// `url` is the API's base, such as `http://localhost:11434/v1`. A bare host gets the usual `/v1`.
    pub fn new(mut url: Url, name: String, key: Option<String>) -> anyhow::Result<Self> {
        anyhow::ensure!(matches!(url.scheme(), "http" | "https"), "--llm-url must start with http:// or https://");
        let base = url.path().trim_end_matches('/').trim_end_matches("/chat/completions");
        url.set_path(&format!("{}/chat/completions", if base.is_empty() { "/v1" } else { base }));
        let http = plain_client().read_timeout(SILENCE).timeout(TIME_LIMIT).build()?;
        Ok(Self { endpoint: url.into(), name, key, http, places: Semaphore::new(MAX_AT_ONCE) })
    }

    pub fn place(&self) -> Result<SemaphorePermit<'_>> {
        self.places.try_acquire().map_err(|_| Error::Overloaded)
    }

    /// Starts a completion. Dropping the stream closes the connection, which stops the model.
    ///
    /// No sampling or length setting is sent, since servers and models disagree on which they accept.
    pub async fn complete(&self, messages: &[Value]) -> Result<impl Stream<Item = Result<Delta>> + use<>> {
        let body = json!({ "model": self.name, "messages": messages, "stream": true, "stream_options": { "include_usage": true } });
        let request = self.http.post(&self.endpoint).json(&body);
        let request = if let Some(key) = &self.key { request.bearer_auth(key) } else { request };
        let reply = request.send().await.map_err(|error| transport(&error))?;
        if !reply.status().is_success() {
            return Err(failure(format!("answered HTTP {}", reply.status().as_u16())));
        }
        let events = reply.bytes_stream().eventsource().map(|event| match event {
            Ok(event) => Ok(event.data),
            Err(eventsource_stream::EventStreamError::Transport(error)) => Err(transport(&error)),
            Err(_) => Err(failure("sent a stream that cannot be read")),
        });
        Ok(events.filter(|data| future::ready(!data.as_ref().is_ok_and(String::is_empty))).map(|data| delta(&data?)))
    }
}
