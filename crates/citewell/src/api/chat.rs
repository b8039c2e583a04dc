//! `/v1/chat/completions`, in the shape of OpenAI's.

use std::convert::Infallible;

use axum::Json;
use axum::extract::State;
use axum::response::sse::{Event, KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use citewell_answer::Language;
use citewell_store::{KeyId, Scope, Timestamp};
use futures::stream::{self, StreamExt};
use serde::Serialize;
use serde_json::{Value, json};
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::extract::Posted;
use super::gate::{Asker, Visitor};
use super::{ApiError, Routes, Shared};
use crate::answer::{Answer, Answering, Assistant, Conversation, Piece, Sources, Usage};
use crate::app::App;
use crate::error::Error;
use crate::fields::{Fields, Invalid, boolean, integer, object, string};

pub fn routes() -> Routes {
    Routes::new().routes(routes!(complete_chat))
}

/// Other fields of OpenAI's request are taken and ignored.
#[derive(ToSchema)]
struct ChatRequest {
    /// A bot's id, or the name of a namespace that holds documents.
    model: String,
    /// Each has a `role`, and a `content` that is text or a list of text parts.
    #[schema(value_type = Vec<Object>, min_items = 1)]
    messages: Conversation,
    stream: Option<bool>,
    /// With `include_usage`, a stream ends with a chunk that has the token counts.
    #[schema(value_type = Option<Object>, rename = "stream_options")]
    include_usage: Option<bool>,
    /// Adds an `explanation` to the reply. The key needs the `ingest` scope too.
    explain: Option<bool>,
    /// The visitor's language, as an ISO 639-1 code. It decides where the question's words leave doubt.
    language: Option<String>,
    /// Gives a plain answer of at most so many characters, as for a text message.
    #[schema(minimum = 70, maximum = 100_000)]
    max_chars: Option<u32>,
    /// Takes the place of the bot's `list_sources`, for a client that shows citations and suggestions itself.
    list_sources: Option<bool>,
}

#[derive(Clone, Serialize, ToSchema)]
struct Heading {
    id: String,
    object: &'static str,
    created: i64,
    model: String,
}

#[derive(Serialize, ToSchema)]
struct ChatCompletion {
    #[serde(flatten)]
    heading: Heading,
    /// One choice, whose `message` has the answer as `content`, and a `url_citation` in `annotations` for each marker.
    #[schema(value_type = Vec<Object>)]
    choices: [Value; 1],
    #[serde(flatten)]
    sources: Sources,
    usage: Usage,
}

/// The citations in the form that OpenAI's clients know, which counts characters.
fn annotations(answer: &Answer) -> Vec<Value> {
    let linked = answer.sources.citations.iter().filter_map(|citation| Some((citation, citation.link.as_ref()?)));
    let each_use = linked.flat_map(|(citation, url)| {
        let (marker, title) = (citation.marker(), citation.title.as_ref().unwrap_or(&citation.source_filename));
        let starts: Vec<_> = answer.content.match_indices(&marker).map(|(at, _)| answer.content[..at].chars().count()).collect();
        starts.into_iter().map(move |start| {
            json!({ "type": "url_citation", "url_citation": { "start_index": start, "end_index": start + marker.len(), "url": url, "title": title } })
        })
    });
    each_use.collect()
}

impl ChatRequest {
    fn read(fields: &Fields) -> Result<Self, Invalid> {
        let include_usage = |options: &Value| object(options)?.optional("include_usage", boolean);
        let mut request = Self {
            model: fields.required("model", string)?,
            messages: Conversation::read(fields)?,
            stream: fields.optional("stream", boolean)?,
            include_usage: fields.optional("stream_options", include_usage)?.flatten(),
            explain: fields.optional("explain", boolean)?,
            language: fields.optional("language", string)?,
            max_chars: fields.optional("max_chars", integer(70..=100_000))?,
            list_sources: fields.optional("list_sources", boolean)?,
        };
        request.messages.wants_explanation = request.explain == Some(true);
        request.messages.hint = request.language.as_deref().and_then(Language::from_tag);
        request.messages.max_chars = request.max_chars.map(|limit| limit as usize);
        request.messages.list_sources = request.list_sources;
        Ok(request)
    }
}

/// The request, whom it asks, and the key that pays for it.
async fn admit(app: &App, asker: Asker, fields: &Fields) -> Result<(ChatRequest, Assistant, Option<KeyId>), ApiError> {
    match asker {
        Asker::Key(caller) => {
            let request = ChatRequest::read(fields)?;
            if request.messages.wants_explanation {
                caller.require(Scope::Ingest)?;
            }
            let assistant = Assistant::named(app, &caller.access, &request.model).await?;
            Ok((request, assistant, caller.payer()))
        }
        Asker::Visitor(visitor, None) => {
            let request = request_of(&visitor, fields)?;
            Ok((request, Assistant::of(visitor.bot)?, None))
        }
        Asker::Visitor(visitor, Some(refusal)) => {
            let Ok(request) = request_of(&visitor, fields) else { return Err(refusal) };
            let assistant = Assistant::of(visitor.bot)?.for_crisis_only(app, &request.messages).await.ok_or(refusal)?;
            Ok((request, assistant, None))
        }
    }
}

/// A visitor can ask only the key's own bot, and can neither instruct it nor look into it.
fn request_of(visitor: &Visitor, fields: &Fields) -> Result<ChatRequest, ApiError> {
    let mut request = ChatRequest::read(fields)?;
    if request.messages.wants_explanation {
        return Err(ApiError::forbidden("A publishable key cannot ask for an explanation."));
    }
    if request.model != visitor.bot.id {
        return Err(Error::UnknownModel(request.model).into());
    }
    request.messages.instructions.clear();
    Ok(request)
}

/// Ask a question
///
/// With `stream`, the reply is server-sent events, and `outcome`, `citations` and `suggestions` are on the chunk that has `finish_reason`.
#[utoipa::path(post, path = "/v1/chat/completions", tag = "Search and chat", request_body = ChatRequest,
    responses((status = OK, content((ChatCompletion = "application/json"), ("text/event-stream")))))]
async fn complete_chat(State(app): Shared, Posted(asker, fields): Posted<Asker>) -> Result<Response, ApiError> {
    let (ChatRequest { model, messages, stream, include_usage, .. }, assistant, payer) =
        admit(&app, asker, &fields).await?;
    let mut answering = Answering::start(app, assistant, messages, payer);
    let id = format!("chatcmpl-{}", uuid::Uuid::new_v4().simple());
    let heading = Heading { id, object: "chat.completion", created: Timestamp::now().0 / 1000, model };

    if stream != Some(true) {
        let answer = answering.whole().await?;
        let message = json!({ "role": "assistant", "content": answer.content, "refusal": null, "annotations": annotations(&answer) });
        let choices = [json!({ "index": 0, "message": message, "logprobs": null, "finish_reason": "stop" })];
        return Ok(
            Json(ChatCompletion { heading, choices, sources: answer.sources, usage: answer.usage }).into_response()
        );
    }
    // Until the first piece, a refusal can still be a status of its own.
    let first = Ok(answering.next().await?);
    let chunks = Chunks {
        heading: Heading { object: "chat.completion.chunk", ..heading },
        include_usage: include_usage == Some(true),
    };
    let opening = chunks.delta(json!({ "role": "assistant", "content": "" }), None).to_string();
    let pieces = stream::unfold(Some((Some(first), answering)), async |state| {
        let (first, mut answering) = state?;
        let piece = if let Some(first) = first { first } else { answering.next().await };
        let goes_on = matches!(piece, Ok(Piece::Waiting | Piece::Text(_)));
        Some((piece, goes_on.then_some((None, answering))))
    });
    let data = stream::iter([opening]).chain(pieces.flat_map(move |piece| stream::iter(chunks.of(piece))));
    let events =
        Sse::new(data.map(|data| Ok::<_, Infallible>(Event::default().data(data)))).keep_alive(KeepAlive::default());
    // Tells nginx not to hold the stream back.
    Ok(([("x-accel-buffering", "no")], events).into_response())
}

struct Chunks {
    heading: Heading,
    include_usage: bool,
}

impl Chunks {
    fn with_choices(&self, choices: Value) -> Value {
        let mut chunk = json!(self.heading);
        chunk["choices"] = choices;
        chunk
    }

    fn delta(&self, delta: Value, finish_reason: Option<&str>) -> Value {
        self.with_choices(json!([{ "index": 0, "delta": delta, "finish_reason": finish_reason }]))
    }

    /// The data of the events that a piece becomes.
    fn of(&self, piece: Result<Piece, Error>) -> Vec<String> {
        match piece {
            Ok(Piece::Waiting) => Vec::new(),
            Ok(Piece::Text(text)) => vec![self.delta(json!({ "content": text }), None).to_string()],
            Ok(Piece::Whole(answer)) => {
                let (mut last, mut usage) = (
                    self.delta(json!({ "annotations": annotations(&answer) }), Some("stop")),
                    self.with_choices(json!([])),
                );
                if let (Value::Object(last), Value::Object(sources)) = (&mut last, json!(answer.sources)) {
                    last.extend(sources);
                }
                usage["usage"] = json!(answer.usage);
                [last]
                    .into_iter()
                    .chain(self.include_usage.then_some(usage))
                    .map(|chunk| chunk.to_string())
                    .chain(["[DONE]".into()])
                    .collect()
            }
            Err(error) => vec![json!(ApiError::from(error).log_and_unwrap()).to_string()],
        }
    }
}
