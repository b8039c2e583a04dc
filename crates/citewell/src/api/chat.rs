//! `/v1/chat/completions`, in the shape of OpenAI's, and what the widget needs before its first question.

use std::convert::Infallible;

use axum::Json;
use axum::extract::State;
use axum::response::sse::{Event, KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use citewell_answer::Language;
use citewell_store::{Scope, Timestamp};
use futures::stream::{self, StreamExt};
use serde::Serialize;
use serde_json::{Value, json};
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::extract::{Params, Posted};
use super::gate::{Asker, Visitor};
use super::{ApiError, Reply, Routes, Shared};
use crate::answer::{Answer, Answering, Assistant, Conversation, Piece, Sources, Usage};
use crate::error::Error;
use crate::fields::{boolean, object, string};

pub fn routes() -> Routes {
    Routes::new().routes(routes!(complete_chat)).routes(routes!(describe_widget))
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

/// Ask a question
///
/// With `stream`, the reply is server-sent events, and `outcome`, `citations` and `suggestions` are on the chunk that has `finish_reason`.
#[utoipa::path(post, path = "/v1/chat/completions", tag = "Search and chat", request_body = ChatRequest,
    responses((status = OK, content((ChatCompletion = "application/json"), ("text/event-stream")))))]
async fn complete_chat(State(app): Shared, Posted(asker, fields): Posted<Asker>) -> Result<Response, ApiError> {
    let ChatRequest { model, mut messages, stream, include_usage, explain } = ChatRequest {
        model: fields.required("model", string)?,
        messages: Conversation::read(&fields)?,
        stream: fields.optional("stream", boolean)?,
        include_usage: fields
            .optional("stream_options", |options| object(options)?.optional("include_usage", boolean))?
            .flatten(),
        explain: fields.optional("explain", boolean)?,
    };
    messages.wants_explanation = explain == Some(true);
    let (assistant, payer) = match asker {
        Asker::Key(caller) => {
            if messages.wants_explanation {
                caller.require(Scope::Ingest)?;
            }
            (Assistant::named(&app, &caller.access, &model).await?, caller.payer())
        }
        Asker::Visitor(_) if messages.wants_explanation => {
            return Err(ApiError::forbidden("A publishable key cannot ask for an explanation."));
        }
        Asker::Visitor(visitor) if visitor.bot.id == model => {
            messages.instructions.clear();
            (Assistant::of(visitor.bot)?, None)
        }
        Asker::Visitor(_) => return Err(Error::UnknownModel(model).into()),
    };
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
    // Until the first piece, a refusal can still be a status of its own. The model's failure is an event either way.
    let first = match answering.next().await {
        Err(error) if !matches!(error, Error::LanguageModel(_)) => return Err(error.into()),
        first => first,
    };
    let chunks = Chunks {
        heading: Heading { object: "chat.completion.chunk", ..heading },
        include_usage: include_usage == Some(true),
    };
    let opening = chunks.delta(json!({ "role": "assistant", "content": "" }), None).to_string();
    let pieces = stream::unfold(Some((Some(first), answering)), async |state| {
        let (first, mut answering) = state?;
        let piece = if let Some(first) = first { first } else { answering.next().await };
        let goes_on = matches!(piece, Ok(Piece::Text(_)));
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

#[derive(Serialize, ToSchema)]
struct Widget {
    /// The `model` to ask.
    id: String,
    name: String,
    greeting: String,
    disclaimer: String,
}

/// Get what a widget shows first
///
/// It takes a bot's publishable key, from one of the bot's `allowed_origins`.
#[utoipa::path(get, path = "/v1/widget", tag = "Bots",
    params(("lang" = Option<String>, Query, description = "With `es`, the stock phrases are in Spanish.")), responses((status = OK, body = Widget)))]
async fn describe_widget(Visitor { bot, settings, .. }: Visitor, params: Params) -> Reply<Widget> {
    let language = if params.text("lang")?.is_some_and(|tag| tag.starts_with("es")) {
        Language::Spanish
    } else {
        Language::English
    };
    let [greeting, disclaimer] =
        [&settings.greeting, &settings.disclaimer].map(|text| language.translate(text).to_owned());
    Ok(Json(Widget { id: bot.id, name: settings.name, greeting, disclaimer }))
}
