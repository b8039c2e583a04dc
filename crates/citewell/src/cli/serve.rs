//! `citewell serve`

use std::io::IsTerminal;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use citewell_store::NewKey;
use ipnet::IpNet;
use rustix::process::{Resource, getrlimit, setrlimit};
use tokio::net::TcpListener;
use tokio::signal::unix::{SignalKind, signal};
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;

use super::Exit;
use super::options::{Global, LlmOptions, Network, range};
use crate::app::{App, Config};
use crate::models::ModelOptions;
use crate::{api, ingest, upkeep, webhooks};

/// Under the ten seconds after which container runtimes kill.
const DRAIN: Duration = Duration::from_secs(8);

#[derive(clap::Args)]
#[command(after_help = "Examples:
  citewell serve
  citewell serve --listen 0.0.0.0:8080 --trusted-proxy 10.0.0.0/8
  citewell serve --llm-url http://localhost:11434/v1 --llm-model llama3.2")]
pub struct Serve {
    /// The address to listen on
    #[arg(long, env = "CITEWELL_LISTEN", value_name = "IP:PORT", default_value = "127.0.0.1:8080")]
    listen: SocketAddr,
    /// How long a crawl may run
    #[arg(long, env = "CITEWELL_CRAWL_BUDGET", value_name = "SECONDS", default_value_t = 600, value_parser = clap::value_parser!(u32).range(1..))]
    crawl_budget: u32,
    /// Believe the X-Forwarded-For header of proxies in this range, to limit each widget visitor on their own
    #[arg(long, env = "CITEWELL_TRUSTED_PROXY", value_name = "CIDR", value_delimiter = ',', value_parser = range)]
    trusted_proxy: Vec<IpNet>,
    #[command(flatten)]
    network: Network,
    #[command(flatten)]
    llm: LlmOptions,
    #[command(flatten)]
    models: ModelOptions,
}

/// A token that is cancelled by Ctrl-C or SIGTERM.
pub fn stop_signal() -> Result<CancellationToken> {
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    let stop = CancellationToken::new();
    let guard = stop.clone().drop_guard();
    tokio::spawn(async move {
        tokio::select! { _ = interrupt.recv() => {}, _ = terminate.recv() => {} }
        drop(guard);
    });
    Ok(stop)
}

async fn prepare_examples(app: Arc<App>) {
    if let Err(error) = crate::answer::staff::prepare_all(&app).await {
        tracing::warn!(%error, "the examples of staff answers will be embedded when they are first needed");
    }
}

impl Serve {
    pub async fn run(self, global: &Global) -> Result<Exit> {
        // The usual soft limit of 1,024 files is fewer than the connections that are accepted.
        let files = getrlimit(Resource::Nofile);
        setrlimit(Resource::Nofile, rustix::process::Rlimit { current: files.maximum, ..files }).ok();
        let listener = TcpListener::bind(self.listen).await;
        let listener = listener
            .with_context(|| format!("cannot listen on {}; choose another address with --listen", self.listen))?;
        let address = listener.local_addr()?;
        let config = Config {
            trusted_proxies: self.trusted_proxy,
            crawl_budget: Some(Duration::from_secs(self.crawl_budget.into())),
            language_model: self.llm.model()?,
            ..self.network.config()
        };
        let (app, stop) = (global.app(config).await?, stop_signal()?);

        // Already listening, so that health checks pass during a first download.
        let mut draining = JoinSet::new();
        draining.spawn(api::listener::serve(listener, api::router(app.clone()), stop.clone()));
        let Some(encoders) = stop.run_until_cancelled(self.models.load(&app.data_dir)).await.transpose()? else {
            return Ok(Exit::Done);
        };
        app.store
            .all_namespaces()
            .await?
            .iter()
            .try_for_each(|namespace| namespace.check_embedder(&encoders.embedder_id))?;
        app.set_encoders(encoders);

        let mut chores = JoinSet::new();
        chores.spawn(prepare_examples(app.clone()));
        draining.spawn(ingest::worker::run(app.clone(), stop.clone()));
        chores.spawn(webhooks::run(app.clone()));
        upkeep::spawn(&app, &mut chores);
        let data = global.location()?.data_dir;
        tracing::info!(
            "citewell {} is ready on http://{address}, with its data in {}",
            env!("CARGO_PKG_VERSION"),
            data.display()
        );
        welcome(&app, global, address).await?;

        stop.cancelled().await;
        tracing::info!("stopping");
        chores.abort_all();
        let drain = async {
            draining.join_all().await;
            app.store.close().await;
        };
        tokio::time::timeout(DRAIN, drain).await.ok();
        Ok(Exit::Done)
    }
}

/// Tells a first-time user what to do next. A key is shown only to a terminal, since a log is read by many.
async fn welcome(app: &Arc<App>, global: &Global, address: SocketAddr) -> Result<()> {
    if !app.store.keys().await?.is_empty() {
        return Ok(());
    }
    let access = global.access();
    if !std::io::stderr().is_terminal() || global.json {
        app.store.create_account(&access.account).await?;
        let data = global.location()?.data_dir;
        tracing::info!(
            "there is no key yet; make one with: citewell keys create --account '{}' --data-dir '{}'",
            access.account,
            data.display()
        );
        return Ok(());
    }
    let (_, key) = app.store.create_key(&access, &NewKey::default()).await?;
    eprintln!(
        "
Your API key, shown only this once:

  {key}

Sign in with it at http://{address}/console, or start a crawl from another terminal:

  curl http://{address}/v1/ingest/crawl -H 'Authorization: Bearer {key}' \\
    -d '{{\"namespace\": \"default\", \"seed_urls\": [\"https://example.com\"]}}'
"
    );
    Ok(())
}
