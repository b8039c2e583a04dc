//! `/mcp`: search, ask and read, as tools of the Model Context Protocol. It keeps no sessions, so any node will do.

use std::sync::Arc;

use axum::Router;
use axum::extract::Request;
use axum::http::request::Parts;
use axum::routing::any;
use citewell_store::{Paging, Scope};
use rmcp::handler::server::common::Extension;
use rmcp::handler::server::wrapper::Parameters;
use rmcp::model::{CallToolResult, ContentBlock};
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use rmcp::{ServerHandler, schemars, tool, tool_handler, tool_router};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::gate::{Caller, Chat};
use super::{ApiError, documents, search};
use crate::answer::{Answering, Assistant, Conversation};
use crate::app::App;
use crate::fields::Fields;

/// About 40,000 characters.
const CHUNKS_A_READ: usize = 40;

pub fn route(app: Arc<App>) -> Router<Arc<App>> {
    // The check of `Host` guards servers that take no key from DNS rebinding. This one takes a key.
    let config = StreamableHttpServerConfig::default()
        .disable_allowed_hosts()
        .with_legacy_session_mode(false)
        .with_json_response(true);
    let service = StreamableHttpService::new(
        move || Ok(Tools { app: app.clone() }),
        Arc::new(NeverSessionManager::default()),
        config,
    );
    let handler = async move |caller: Caller<Chat>, mut request: Request| {
        request.extensions_mut().insert(Arc::new(caller));
        service.handle(request).await
    };
    Router::new().route("/mcp", any(handler))
}

#[derive(Deserialize, Serialize, schemars::JsonSchema)]
struct Search {
    /// The namespace to search, as `list_models` names it.
    namespace: String,
    /// A question or some words, in any language.
    query: String,
    /// How many passages to return, from 1 to 50.
    #[serde(default = "five")]
    limit: u32,
}

fn five() -> u32 {
    5
}

#[derive(Deserialize, schemars::JsonSchema)]
struct Ask {
    /// The bot or namespace to ask, as `list_models` names it.
    model: String,
    question: String,
}

#[derive(Deserialize, schemars::JsonSchema)]
struct Read {
    /// The `document_id` of a search hit or a citation.
    document_id: String,
    /// The `next` of the call before, to go on with a long document.
    after: Option<String>,
}

#[derive(Clone)]
struct Tools {
    app: Arc<App>,
}

async fn call(parts: &Parts, tool: impl AsyncFnOnce(&Caller<Chat>) -> Result<Value, ApiError>) -> CallToolResult {
    let caller = parts.extensions.get::<Arc<Caller<Chat>>>().expect("the route has added the caller");
    match tool(caller).await {
        Ok(value) => CallToolResult::structured(value),
        Err(error) => CallToolResult::error(vec![ContentBlock::text(error.log_and_unwrap().error.message)]),
    }
}

#[tool_router]
impl Tools {
    /// Lists the bots and namespaces that can be asked. Namespaces can also be searched.
    #[tool(annotations(read_only_hint = true))]
    async fn list_models(&self, Extension(parts): Extension<Parts>) -> CallToolResult {
        call(&parts, async |caller| Ok(json!(search::models(&self.app, caller).await?))).await
    }

    /// Finds the passages of a namespace that best match a query, each with its source.
    #[tool(annotations(read_only_hint = true))]
    async fn search(
        &self,
        Extension(parts): Extension<Parts>,
        Parameters(request): Parameters<Search>,
    ) -> CallToolResult {
        call(&parts, async |caller| Ok(json!(search::run(&self.app, caller, &Fields::new(json!(request))?).await?)))
            .await
    }

    /// Answers a question from a bot's or a namespace's documents, with citations, or says that it does not know
    /// and suggests the nearest pages.
    #[tool(annotations(read_only_hint = true))]
    async fn ask(&self, Extension(parts): Extension<Parts>, Parameters(request): Parameters<Ask>) -> CallToolResult {
        call(&parts, async |caller| {
            let conversation = Conversation::of_question(&request.question)?;
            let assistant = Assistant::named(&self.app, &caller.access, &request.model).await?;
            Ok(json!(Answering::start(self.app.clone(), assistant, conversation, caller.payer()).whole().await?))
        })
        .await
    }

    /// Reads a document's text as Markdown. The key needs the `ingest` scope.
    #[tool(annotations(read_only_hint = true))]
    async fn read_document(
        &self,
        Extension(parts): Extension<Parts>,
        Parameters(request): Parameters<Read>,
    ) -> CallToolResult {
        call(&parts, async |caller| {
            caller.require(Scope::Ingest)?;
            let document = documents::find(&self.app, &caller.access, &request.document_id.into()).await?;
            let page = self.app.store.chunks(&document, &Paging { limit: CHUNKS_A_READ, after: request.after }).await?;
            let text = page.items.iter().map(|chunk| chunk.text.as_str()).collect::<Vec<_>>().join("\n\n");
            let next = page.items.last().filter(|_| page.has_more).map(|last| last.id());
            Ok(json!({ "source_filename": document.filename, "title": document.title, "text": text, "next": next }))
        })
        .await
    }
}

#[tool_handler(name = "citewell", instructions = "Cited answers from this organisation's website and files.")]
impl ServerHandler for Tools {}
