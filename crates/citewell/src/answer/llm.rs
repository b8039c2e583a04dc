//! A client for any server that speaks OpenAI's chat completions.

use std::pin::pin;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use eventsource_stream::{EventStreamError, Eventsource};
use futures::{StreamExt, TryStreamExt};
use reqwest::Response;
use serde_json::{Value, json};
use tokio::sync::Semaphore;
use url::{Host, Url};

use super::Usage;
use super::health::Health;
use crate::models::plain_client;

/// A model on a CPU can take this long over its prompt before the first token.
const SILENCE: Duration = Duration::from_secs(90);
const TIME_LIMIT: Duration = Duration::from_mins(3);
const MAX_AT_ONCE: usize = 64;
/// In bytes. It leaves room for the thoughts that some models write before their answer.
const MAX_REPLY: usize = 32_000;
const MAX_ERROR_CODE: usize = 40;
/// OpenAI's word for a reply that the model itself ended, and those of servers that pass on their backend's.
const CLEAN_ENDS: [&str; 4] = ["stop", "eos", "eos_token", "end_turn"];

pub struct LanguageModel {
    endpoint: String,
    name: String,
    key: Option<String>,
    http: reqwest::Client,
    places: Semaphore,
    /// Until the server refuses to be asked for them.
    counts_tokens: AtomicBool,
    pub health: Health,
}

/// Why there is no whole reply. It never quotes the server's messages, which can echo its key or the question.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("The language model was already writing {MAX_AT_ONCE} answers.")]
    Busy,
    #[error("The language model could not be reached, or hung up.")]
    Unreachable,
    #[error("The language model did not answer in time.")]
    TooSlow,
    #[error("The language model answered HTTP {0}{1}.")]
    Status(u16, Code),
    #[error("The language model reported an error{0}.")]
    Reported(Code),
    #[error("The language model sent a stream that cannot be read.")]
    Unreadable,
    #[error("The language model refused the question.")]
    Refused,
    #[error("The language model's reply was cut off{0}.")]
    CutOff(Code),
    #[error("The language model wrote over {MAX_REPLY} bytes.")]
    TooLong,
}

/// The server's own name for what went wrong, such as `content_filter`.
#[derive(Debug, Default)]
pub struct Code(Option<String>);

impl std::fmt::Display for Code {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.iter().try_for_each(|code| write!(formatter, " ({code})"))
    }
}

impl Code {
    /// Only a name is taken, and no sentence or key has that shape.
    fn of(value: &Value) -> Self {
        let is_name =
            |code: &&str| code.len() <= MAX_ERROR_CODE && code.chars().all(|c| c.is_ascii_alphabetic() || c == '_');
        Self(value.as_str().filter(is_name).map(str::to_owned))
    }

    fn of_error(error: &Value) -> Self {
        Self::of(if error["code"].is_string() { &error["code"] } else { &error["type"] })
    }
}

impl From<reqwest::Error> for Failure {
    fn from(error: reqwest::Error) -> Self {
        if error.is_timeout() { Self::TooSlow } else { Self::Unreachable }
    }
}

/// A proxy cannot reach this machine's own model, and would read the questions of any that is asked without TLS.
fn is_direct(url: &Url) -> bool {
    let is_loopback = match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        Some(Host::Domain(name)) => name == "localhost",
        None => false,
    };
    is_loopback || url.scheme() == "http"
}

impl LanguageModel {
    /// `url` is the API's base, such as `http://localhost:11434/v1`. A bare host gets the usual `/v1`.
    pub fn new(mut url: Url, name: String, key: Option<String>) -> anyhow::Result<Self> {
        anyhow::ensure!(matches!(url.scheme(), "http" | "https"), "--llm-url must start with http:// or https://");
        let base = url.path().trim_end_matches('/').trim_end_matches("/chat/completions");
        url.set_path(&format!("{}/chat/completions", if base.is_empty() { "/v1" } else { base }));
        let client = plain_client().read_timeout(SILENCE).timeout(TIME_LIMIT);
        Ok(Self {
            http: if is_direct(&url) { client.no_proxy() } else { client }.build()?,
            endpoint: url.into(),
            name,
            key,
            places: Semaphore::new(MAX_AT_ONCE),
            counts_tokens: AtomicBool::new(true),
            health: Health::default(),
        })
    }

    /// The model's whole reply. Dropping the future closes the connection, which stops the model, and `usage` then has
    /// what was spent so far.
    pub async fn complete(&self, system: &str, user: &str, usage: &mut Usage) -> Result<String, Failure> {
        let _place = self.places.try_acquire().map_err(|_| Failure::Busy)?;
        let messages = json!([{ "role": "system", "content": system }, { "role": "user", "content": user }]);
        read(self.start(&messages).await?, usage).await
    }

    /// No sampling or length setting is sent, since servers and models disagree on which they accept.
    async fn start(&self, messages: &Value) -> Result<Response, Failure> {
        loop {
            let asks_for_counts = self.counts_tokens.load(Ordering::Relaxed);
            let mut body = json!({ "model": self.name, "messages": messages, "stream": true });
            if asks_for_counts {
                body["stream_options"] = json!({ "include_usage": true });
            }
            let request = self.http.post(&self.endpoint).json(&body);
            let request = if let Some(key) = &self.key { request.bearer_auth(key) } else { request };
            let response = request.send().await?;
            let status = response.status();
            if status.is_success() {
                return Ok(response);
            }
            let refusal = start_of(response).await;
            if !(asks_for_counts && status.is_client_error() && refusal.contains("stream_options")) {
                let refusal: Value = serde_json::from_str(&refusal).unwrap_or_default();
                return Err(Failure::Status(status.as_u16(), Code::of_error(&refusal["error"])));
            }
            self.counts_tokens.store(false, Ordering::Relaxed);
        }
    }
}

/// As much of an error's body as a reply may have.
async fn start_of(mut response: Response) -> String {
    let mut body = Vec::new();
    while body.len() < MAX_REPLY
        && let Ok(Some(bytes)) = response.chunk().await
    {
        body.extend_from_slice(&bytes);
    }
    String::from_utf8_lossy(&body).into_owned()
}

async fn read(response: Response, usage: &mut Usage) -> Result<String, Failure> {
    let mut events = pin!(response.bytes_stream().eventsource().map_err(|error| match error {
        EventStreamError::Transport(error) => error.into(),
        EventStreamError::Utf8(_) | EventStreamError::Parser(_) => Failure::Unreadable,
    }));
    let mut reply = String::new();
    let mut has_ended = false;
    while let Some(event) = events.next().await {
        match event?.data.trim() {
            "" => {}
            "[DONE]" => return Ok(reply),
            data => {
                has_ended |= take(&serde_json::from_str(data).map_err(|_| Failure::Unreadable)?, &mut reply, usage)?
            }
        }
    }
    if has_ended { Ok(reply) } else { Err(Failure::CutOff(Code::default())) }
}

/// Adds one chunk of the stream to the reply, and tells whether the model ended there.
fn take(chunk: &Value, reply: &mut String, usage: &mut Usage) -> Result<bool, Failure> {
    let choice = &chunk["choices"][0];
    let text = text_of(&choice["delta"]["content"]);
    reply.push_str(&text);
    // An estimate, until the server gives its own counts.
    usage.completion_tokens += usize::from(!text.is_empty());
    let count = |name: &str| chunk["usage"][name].as_u64().map(|count| count.min(u32::MAX.into()) as usize);
    if let (Some(prompt), Some(completion)) = (count("prompt_tokens"), count("completion_tokens")) {
        (usage.prompt_tokens, usage.completion_tokens) = (prompt, completion);
    }

    if !chunk["error"].is_null() {
        return Err(Failure::Reported(Code::of_error(&chunk["error"])));
    }
    if !text_of(&choice["delta"]["refusal"]).is_empty() {
        return Err(Failure::Refused);
    }
    if reply.len() > MAX_REPLY {
        return Err(Failure::TooLong);
    }
    match choice["finish_reason"].as_str() {
        None | Some("") => Ok(false),
        Some(reason) if CLEAN_ENDS.contains(&reason) => Ok(true),
        Some(_) => Err(Failure::CutOff(Code::of(&choice["finish_reason"]))),
    }
}

/// Content is a text, or a list of parts, of which those of other types are thoughts.
fn text_of(content: &Value) -> String {
    match content {
        Value::Array(parts) => {
            parts.iter().filter(|part| part["type"] == "text").map(|part| text_of(&part["text"])).collect()
        }
        other => other.as_str().unwrap_or_default().to_owned(),
    }
}
