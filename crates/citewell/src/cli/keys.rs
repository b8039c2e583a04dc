//! `citewell keys`

use anyhow::{Context, Result};
use citewell_store::{Key, NewKey, Scope};
use serde_json::{Value, json};

use super::options::{ACTOR, Global};
use super::{Exit, output};
use crate::fields::{check_name, parse_word};

#[derive(clap::Subcommand)]
pub enum Keys {
    /// Make a key for --account, and the account if it is new
    #[command(
        after_help = "Example:\n  citewell keys create --account county --scope chat --only-namespace public-site"
    )]
    Create {
        /// ingest or chat [default: both]
        #[arg(long, env = "CITEWELL_SCOPE", value_delimiter = ',', value_parser = parse_word::<Scope>)]
        scope: Vec<Scope>,
        /// Requests a minute
        #[arg(long, env = "CITEWELL_RPM", value_name = "N", default_value_t = NewKey::default().rpm, value_parser = clap::value_parser!(i64).range(1..=1 << 40))]
        rpm: i64,
        /// Chat tokens a UTC day [default: no limit]
        #[arg(long, env = "CITEWELL_DAILY_TOKENS", value_name = "N", value_parser = clap::value_parser!(i64).range(1..))]
        daily_tokens: Option<i64>,
        /// Let the key see nothing but this namespace
        #[arg(long, env = "CITEWELL_ONLY_NAMESPACE", value_name = "NS", value_delimiter = ',', value_parser = check_name)]
        only_namespace: Vec<String>,
    },
    /// List the keys of all accounts
    List,
    /// Stop a key from working, within two seconds
    Revoke { id: String },
}

fn describe(key: &Key) -> Value {
    json!({
        "id": key.id,
        "account": key.account,
        "scopes": key.scopes.0,
        "namespaces": key.namespaces.0,
        "rpm": key.rpm,
        "daily_tokens": key.daily_tokens,
        "created_at": key.created_at,
        "revoked_at": key.revoked_at,
    })
}

impl Keys {
    pub async fn run(self, global: &Global) -> Result<Exit> {
        let store = global.store().await?;
        match self {
            Self::Create { mut scope, rpm, daily_tokens, only_namespace } => {
                scope.sort();
                scope.dedup();
                let scopes = if scope.is_empty() { NewKey::default().scopes } else { scope };
                let new = NewKey { scopes, namespaces: only_namespace, rpm, daily_tokens };
                let (key, secret) = store.create_key(&global.access(), &new).await?;
                let created = json!({ "id": key.id, "key": secret, "account": key.account, "scopes": key.scopes.0 });
                global.print(&created, |created| {
                    format!("{}\n\nKeep the key safe: it is not shown again.", output::record(created))
                })?;
            }
            Self::List => {
                let keys: Vec<_> = store.keys().await?.iter().map(describe).collect();
                global.print(&keys, |keys| {
                    output::table(keys, "id account scopes namespaces rpm daily_tokens revoked_at")
                })?;
            }
            Self::Revoke { id } => {
                let key = store
                    .revoke_key(&id.into(), ACTOR)
                    .await?
                    .context("no key has this id; see `citewell keys list`")?;
                global.print(&describe(&key), |_| format!("Revoked {}.", key.id))?;
            }
        }
        Ok(Exit::Done)
    }
}
