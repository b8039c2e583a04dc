//! The options that several commands share.

use std::net::{IpAddr, SocketAddr};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};
use citewell_store::{Access, Location, Store};
use clap::Args;
use clap::builder::BoolishValueParser;
use ipnet::IpNet;

use crate::answer::LanguageModel;
use crate::app::{App, Config};
use crate::fields::check_name;
use crate::models::ModelOptions;

/// How the audit log names whoever runs a command.
pub const ACTOR: &str = "command line";

#[derive(Args)]
#[command(next_help_heading = "Global options")]
pub struct Global {
    /// Where this machine keeps its data [default: citewell in the user's data folder]
    #[arg(long, global = true, env = "CITEWELL_DATA_DIR", value_name = "DIR")]
    data_dir: Option<PathBuf>,
    /// Use PostgreSQL (postgres://…) instead of SQLite
    #[arg(long, global = true, env = "CITEWELL_DATABASE_URL", value_name = "URL", hide_env_values = true)]
    database_url: Option<String>,
    /// Keep the stored copies in a bucket (s3://BUCKET/PREFIX), set up by the AWS_ variables
    #[arg(long, global = true, env = "CITEWELL_BLOB_URL", value_name = "URL")]
    blob_url: Option<String>,
    /// The account to act for
    #[arg(long, global = true, env = "CITEWELL_ACCOUNT", value_name = "NAME", default_value = "default", value_parser = account)]
    account: String,
    /// Print JSON, and nothing else, on standard output
    #[arg(long, global = true, env = "CITEWELL_JSON", value_parser = BoolishValueParser::new())]
    pub json: bool,
    /// error, warn, info or debug [default: info for a server, otherwise warn]
    #[arg(long, global = true, env = "CITEWELL_LOG_LEVEL", value_name = "LEVEL")]
    pub log_level: Option<tracing::Level>,
}

fn account(name: &str) -> Result<String, &'static str> {
    let is_fit = (1..=100).contains(&name.trim().len()) && !name.contains(char::is_control);
    if is_fit { Ok(name.to_owned()) } else { Err("an account's name has 1 to 100 printable characters") }
}

/// An empty variable, as a compose file leaves for one that is not set, is the same as none.
fn given(value: Option<String>) -> Option<String> {
    value.filter(|value| !value.is_empty())
}

impl Global {
    pub fn location(&self) -> Result<Location> {
        let data_dir = self.data_dir.clone().or_else(|| Some(dirs::data_dir()?.join("citewell")));
        Ok(Location {
            data_dir: data_dir.context("there is no home folder: pass --data-dir")?,
            database_url: given(self.database_url.clone()),
            blob_url: given(self.blob_url.clone()),
        })
    }

    pub fn access(&self) -> Access {
        Access::whole(&self.account, ACTOR)
    }

    pub async fn store(&self) -> Result<Store> {
        Ok(Store::open(&self.location()?).await?)
    }

    /// The application, for a command that reads or writes stored copies.
    pub async fn app(&self, config: Config) -> Result<Arc<App>> {
        let app = App::open(&self.location()?, config).await?;
        app.store.check_copies().await?;
        Ok(app)
    }

    pub async fn app_with_models(&self, config: Config, models: &ModelOptions) -> Result<Arc<App>> {
        let app = self.app(config).await?;
        app.set_encoders(models.load(&app.data_dir).await?);
        Ok(app)
    }
}

#[derive(Args)]
pub struct NamespaceOption {
    /// The namespace to use
    #[arg(long, env = "CITEWELL_NAMESPACE", value_name = "NS", default_value = "default", value_parser = check_name)]
    pub namespace: String,
}

#[derive(Args, Default)]
#[command(next_help_heading = "Network")]
pub struct Network {
    /// Let crawls and webhooks reach this non-public range, such as an intranet's
    #[arg(long, env = "CITEWELL_ALLOW_ADDRESS", value_name = "CIDR", value_delimiter = ',', value_parser = range)]
    allow_address: Vec<IpNet>,
    /// Resolve the hosts of crawls and webhooks here, instead of with the system's resolvers
    #[arg(long, env = "CITEWELL_DNS_SERVER", value_name = "IP:PORT")]
    dns_server: Option<SocketAddr>,
}

pub fn range(text: &str) -> Result<IpNet, &'static str> {
    text.parse()
        .or_else(|_| text.parse::<IpAddr>().map(IpNet::from))
        .map_err(|_| "expected an address, or a range such as 10.0.0.0/8")
}

impl Network {
    pub fn config(&self) -> Config {
        Config { allow_addresses: self.allow_address.clone(), dns_server: self.dns_server, ..Config::default() }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Language model (its key goes in CITEWELL_LLM_API_KEY)")]
pub struct LlmOptions {
    /// Have answers written by the OpenAI-compatible server at this URL, such as http://localhost:11434/v1
    #[arg(long, env = "CITEWELL_LLM_URL", value_name = "URL", hide_env_values = true)]
    llm_url: Option<String>,
    /// The model to ask there
    #[arg(long, env = "CITEWELL_LLM_MODEL", value_name = "NAME")]
    llm_model: Option<String>,
}

impl LlmOptions {
    pub fn model(&self) -> Result<Option<LanguageModel>> {
        match (given(self.llm_url.clone()), given(self.llm_model.clone())) {
            (Some(url), Some(name)) => {
                let key = given(std::env::var("CITEWELL_LLM_API_KEY").ok());
                LanguageModel::new(url.parse().context("--llm-url is not a URL")?, name, key).map(Some)
            }
            (None, None) => Ok(None),
            _ => anyhow::bail!("--llm-url and --llm-model go together"),
        }
    }
}
