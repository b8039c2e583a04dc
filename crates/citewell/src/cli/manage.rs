//! `citewell sources`, `documents`, `blocklist`, `jobs` and `bots`. Each is a call of the API's own handlers, in this process.

use anyhow::{Result, bail};
use axum::Router;
use axum::body::{Body, to_bytes};
use axum::http::{Method, Request};
use citewell_store::Access;
use clap::Subcommand;
use clap::builder::BoolishValueParser;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use tower::ServiceExt;

use super::blocklist::Blocklist;
use super::crawl::Site;
use super::options::Global;
use super::{Exit, output};
use crate::answer::bot::BotSettings;
use crate::app::Config;
use crate::{api, search};

#[derive(Subcommand)]
pub enum Manage {
    /// Manage the crawls that a server repeats on a schedule
    #[command(subcommand)]
    Sources(Sources),
    /// List, read and delete documents
    #[command(subcommand)]
    Documents(Documents),
    /// Keep pages and files out of every answer
    #[command(subcommand)]
    Blocklist(Blocklist),
    /// List, inspect and cancel crawls and uploads
    #[command(subcommand)]
    Jobs(Jobs),
    /// Manage bots
    #[command(subcommand)]
    Bots(Bots),
}

#[derive(Subcommand)]
pub enum Sources {
    /// List the sources
    List,
    /// Save a crawl, which a server then runs at once and at each interval
    #[command(after_help = "Example:\n  citewell sources create https://courts.example.gov --interval-minutes 720")]
    Create {
        /// The time from one run to the next
        #[arg(long, env = "CITEWELL_INTERVAL_MINUTES", value_name = "N", default_value_t = 1440)]
        interval_minutes: u32,
        #[command(flatten)]
        site: Box<Site>,
    },
    /// Show a source
    Show { id: String },
    /// Change a source's fields, as in max_pages=5000
    Update(Change),
    /// Queue a run for the server
    Run { id: String },
    /// Delete a source
    Delete {
        id: String,
        /// Delete its documents too; otherwise they stay
        #[arg(long, env = "CITEWELL_DELETE_DOCUMENTS", value_parser = BoolishValueParser::new())]
        delete_documents: bool,
    },
}

#[derive(Subcommand)]
pub enum Documents {
    /// List the documents, newest first
    List {
        /// Only those of this namespace
        #[arg(long, env = "CITEWELL_NAMESPACE", value_name = "NS")]
        namespace: Option<String>,
        /// Only those that are processing, ready or failed
        #[arg(long, env = "CITEWELL_STATUS")]
        status: Option<String>,
    },
    /// Show a document
    Show { id: String },
    /// Print a document's indexed text
    Text { id: String },
    /// List what could not be read of a document
    Warnings { id: String },
    /// Delete a document for good
    Delete { id: String },
    /// List the files that newer ones have replaced in the last 30 days
    Replaced,
    /// Queue a replaced file for the server to put back
    Restore { id: String },
}

#[derive(Subcommand)]
pub enum Jobs {
    /// List the crawls and uploads, newest first
    List,
    /// Show a job
    Show { id: String },
    /// List every URL that a crawl met, and what came of it
    Pages {
        id: String,
        /// Only URLs with this outcome, such as http_error
        #[arg(long, env = "CITEWELL_OUTCOME")]
        outcome: Option<String>,
        /// Only URLs whose documents were added, changed, removed or held, or are failing
        #[arg(long, env = "CITEWELL_CHANGE")]
        change: Option<String>,
    },
    /// Remove the pages whose removal a crawl held
    Confirm { id: String },
    /// Keep the pages whose removal a crawl held
    Dismiss { id: String },
    /// Cancel a crawl
    Cancel { id: String },
}

#[derive(Subcommand)]
pub enum Bots {
    /// List the bots
    List,
    /// Create a bot; it answers from the namespace 'default' unless told otherwise
    #[command(
        after_help = "Example:\n  citewell bots create clerk name='Court assistant' allowed_origins=https://courts.example.gov"
    )]
    Create(Change),
    /// Show a bot
    Show { id: String },
    /// Change a bot's fields, as in quote_only=true
    Update(Change),
    /// Delete a bot
    Delete { id: String },
}

#[derive(clap::Args)]
pub struct Change {
    id: String,
    /// Fields of the API. A value is JSON or plain text; a list may be written with commas
    #[arg(value_name = "FIELD=VALUE", value_parser = field)]
    fields: Vec<(String, Value)>,
}

const LISTS: [&str; 6] =
    ["namespaces", "allowed_origins", "seed_urls", "allowed_domains", "include_paths", "exclude_paths"];

const TEXTS: [&str; 6] = ["name", "namespace", "instructions", "greeting", "fallback", "disclaimer"];

fn field(text: &str) -> Result<(String, Value), &'static str> {
    let (name, value) = text.split_once('=').ok_or("expected FIELD=VALUE")?;
    let is_list = LISTS.contains(&name) && !value.starts_with('[');
    let list = || value.split(',').filter(|item| !item.is_empty()).collect();
    Ok((
        name.to_owned(),
        if is_list {
            list()
        } else {
            serde_json::from_str(value).ok().filter(|_| !TEXTS.contains(&name)).unwrap_or_else(|| value.into())
        },
    ))
}

impl Change {
    /// The API ignores a field that it does not know, but here that is a slip of the keys.
    fn over(&self, mut base: Value, known: &Value) -> Result<Value> {
        if let Some((name, _)) = self.fields.iter().find(|(name, _)| known.get(name).is_none()) {
            bail!("there is no field '{name}'; `show` lists them");
        }
        self.fields.iter().for_each(|(name, value)| base[name] = value.clone());
        Ok(base)
    }
}

pub fn encoded(text: &str) -> String {
    utf8_percent_encode(text, NON_ALPHANUMERIC).to_string()
}

pub struct Api<'a> {
    router: Router,
    access: Access,
    pub global: &'a Global,
}

impl Api<'_> {
    pub async fn call(&self, method: Method, path: &str, body: Value) -> Result<Value> {
        let request = Request::builder().method(method).uri(format!("/v1/{path}")).extension(self.access.clone());
        let reply = self.router.clone().oneshot(request.body(Body::from(body.to_string()))?).await?;
        let is_success = reply.status().is_success();
        let reply: Value = serde_json::from_slice(&to_bytes(reply.into_body(), usize::MAX).await?)?;
        let param = reply["error"]["param"].as_str().map(|param| format!("{param}: ")).unwrap_or_default();
        if is_success { Ok(reply) } else { bail!("{param}{}", reply["error"]["message"].as_str().unwrap_or_default()) }
    }

    /// Every item of a list, however many pages it has.
    async fn all(&self, path: &str, filters: &[(&str, &Option<String>)]) -> Result<Vec<Value>> {
        let query: String =
            filters.iter().filter_map(|(name, value)| Some(format!("&{name}={}", encoded(value.as_ref()?)))).collect();
        let (mut items, mut after) = (Vec::new(), String::new());
        loop {
            let mut page = self.call(Method::GET, &format!("{path}?limit=1000{query}{after}"), Value::Null).await?;
            items.append(page["data"].as_array_mut().unwrap_or(&mut Vec::new()));
            match page["last_id"].as_str().filter(|_| page["has_more"] == true) {
                Some(last) => after = format!("&after={}", encoded(last)),
                None => return Ok(items),
            }
        }
    }

    pub async fn list(&self, path: &str, filters: &[(&str, &Option<String>)], columns: &str) -> Result<()> {
        self.global.print(&self.all(path, filters).await?, |rows| output::table(rows, columns))
    }

    pub async fn send(&self, method: Method, path: &str, body: Value) -> Result<()> {
        self.global.print(&self.call(method, path, body).await?, output::record)
    }

    /// A call without a body, on `{kind}/{id}{rest}`.
    pub async fn on(&self, method: Method, kind: &str, id: &str, rest: &str) -> Result<()> {
        self.send(method, &format!("{kind}/{}{rest}", encoded(id)), Value::Null).await
    }

    async fn update(&self, kind: &str, change: &Change) -> Result<()> {
        let path = format!("{kind}/{}", encoded(&change.id));
        let current = self.call(Method::GET, &path, Value::Null).await?;
        self.send(Method::PATCH, &path, change.over(json!({}), &current)?).await
    }

    async fn sources(&self, command: Sources) -> Result<()> {
        match command {
            Sources::List => {
                self.list("sources", &[], "id namespace seed_urls interval_minutes paused next_run_at needs_attention")
                    .await
            }
            Sources::Create { interval_minutes, site } => {
                let mut request = site.request();
                request["interval_minutes"] = interval_minutes.into();
                self.send(Method::POST, "sources", request).await
            }
            Sources::Show { id } => self.on(Method::GET, "sources", &id, "").await,
            Sources::Update(change) => self.update("sources", &change).await,
            Sources::Run { id } => self.on(Method::POST, "sources", &id, "/run").await,
            Sources::Delete { id, delete_documents } => {
                self.on(Method::DELETE, "sources", &id, &format!("?delete_documents={delete_documents}")).await
            }
        }
    }

    async fn documents(&self, command: Documents) -> Result<()> {
        match command {
            Documents::List { namespace, status } => {
                self.list(
                    "documents",
                    &[("namespace", &namespace), ("status", &status)],
                    "id namespace status chunk_count filename error",
                )
                .await
            }
            Documents::Show { id } => self.on(Method::GET, "documents", &id, "?details=true").await,
            Documents::Text { id } => {
                self.global.print(&self.all(&format!("documents/{}/chunks", encoded(&id)), &[]).await?, |chunks| {
                    chunks.iter().filter_map(|chunk| chunk["text"].as_str()).collect::<Vec<_>>().join("\n\n")
                })
            }
            Documents::Warnings { id } => {
                self.list(&format!("documents/{}/warnings", encoded(&id)), &[], "message").await
            }
            Documents::Delete { id } => self.on(Method::DELETE, "documents", &id, "").await,
            Documents::Replaced => self.list("replaced", &[], "id namespace path uploaded_at expires_at").await,
            Documents::Restore { id } => self.on(Method::POST, "replaced", &id, "/restore").await,
        }
    }

    async fn jobs(&self, command: Jobs) -> Result<()> {
        match command {
            Jobs::List => {
                let mut jobs = [self.all("ingest/crawl", &[]).await?, self.all("ingest/jobs", &[]).await?].concat();
                jobs.sort_by(|a, b| b["created_at"].as_str().cmp(&a["created_at"].as_str()));
                let row = |job: &Value| {
                    let (kind, id, indexed) = if job["job_id"].is_null() {
                        ("crawl", "crawl_job_id", "pages_indexed")
                    } else {
                        ("upload", "job_id", "documents_indexed")
                    };
                    let errors = job["errors"].as_array().map(Vec::len);
                    json!({ "id": job[id], "kind": kind, "namespace": job["namespace"], "status": job["status"], "indexed": job[indexed], "errors": errors, "created": job["created_at"] })
                };
                self.global.print(&jobs, |jobs| {
                    output::table(
                        &jobs.iter().map(row).collect::<Vec<_>>(),
                        "id kind namespace status indexed errors created",
                    )
                })
            }
            Jobs::Show { id } => match self.on(Method::GET, "ingest/crawl", &id, "/summary").await {
                Err(_) => self.on(Method::GET, "ingest/jobs", &id, "").await,
                shown => shown,
            },
            Jobs::Pages { id, outcome, change } => {
                self.list(
                    &format!("ingest/crawl/{}/pages", encoded(&id)),
                    &[("outcome", &outcome), ("change", &change)],
                    "outcome change url detail",
                )
                .await
            }
            Jobs::Confirm { id } => self.on(Method::POST, "ingest/crawl", &id, "/removals/confirm").await,
            Jobs::Dismiss { id } => self.on(Method::POST, "ingest/crawl", &id, "/removals/dismiss").await,
            Jobs::Cancel { id } => self.on(Method::POST, "ingest/crawl", &id, "/cancel").await,
        }
    }

    async fn bots(&self, command: Bots) -> Result<()> {
        match command {
            Bots::List => self.list("bots", &[], "id name namespaces allowed_origins publishable_key").await,
            Bots::Create(new) => {
                self.send(
                    Method::POST,
                    "bots",
                    new.over(json!({ "id": new.id, "namespaces": ["default"] }), &json!(BotSettings::default()))?,
                )
                .await
            }
            Bots::Show { id } => self.on(Method::GET, "bots", &id, "").await,
            Bots::Update(change) => self.update("bots", &change).await,
            Bots::Delete { id } => self.on(Method::DELETE, "bots", &id, "").await,
        }
    }
}

impl Manage {
    pub async fn run(self, global: &Global) -> Result<Exit> {
        let config = if let Self::Sources(Sources::Create { site, .. }) = &self {
            site.network.config()
        } else {
            Config::default()
        };
        let app = global.app(config).await?;
        let deletes = matches!(
            self,
            Self::Documents(Documents::Delete { .. })
                | Self::Blocklist(Blocklist::Add { .. })
                | Self::Jobs(Jobs::Confirm { .. })
                | Self::Sources(Sources::Delete { delete_documents: true, .. })
        );
        let api = Api { router: api::router(app.clone()), access: global.access(), global };
        match self {
            Self::Sources(command) => api.sources(command).await,
            Self::Documents(command) => api.documents(command).await,
            Self::Blocklist(command) => api.blocklist(command).await,
            Self::Jobs(command) => api.jobs(command).await,
            Self::Bots(command) => api.bots(command).await,
        }?;
        // There may be no server to clear away the traces.
        if deletes {
            search::tend(&app).await?;
            app.store.scrub().await?;
        }
        Ok(Exit::Done)
    }
}
