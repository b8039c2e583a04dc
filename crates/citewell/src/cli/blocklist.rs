//! `citewell blocklist`

use anyhow::{Result, bail};
use axum::http::Method;
use clap::Subcommand;
use clap::builder::BoolishValueParser;
use serde_json::{Value, json};

use super::manage::{Api, encoded};
use super::options::NamespaceOption;
use super::output;

#[derive(Subcommand)]
pub enum Blocklist {
    /// List the entries
    List(NamespaceOption),
    /// Delete what a URL, a path or a file's name covers, and keep it out; * stands for anything
    #[command(after_help = "Example:\n  citewell blocklist add '/sealed/*'")]
    Add {
        pattern: String,
        #[command(flatten)]
        namespace: NamespaceOption,
        /// Go ahead even if that is most of the namespace
        #[arg(long, env = "CITEWELL_CONFIRM", value_parser = BoolishValueParser::new())]
        confirm: bool,
    },
    /// Show what a pattern would delete
    Preview {
        pattern: String,
        #[command(flatten)]
        namespace: NamespaceOption,
    },
    /// Remove an entry
    Remove {
        id: String,
        #[command(flatten)]
        namespace: NamespaceOption,
    },
}

fn describe_preview(preview: &Value) -> String {
    let names = preview["filenames"].as_array().into_iter().flatten().filter_map(Value::as_str);
    let names: String = names.map(|name| format!("\n  {}", output::printable(name))).collect();
    format!("It would delete {} of the {} documents.{names}", preview["documents_matched"], preview["documents_total"])
}

impl Api<'_> {
    pub async fn blocklist(&self, command: Blocklist) -> Result<()> {
        let path = |option: &NamespaceOption| format!("namespaces/{}/blocklist", encoded(&option.namespace));
        let preview = async |namespace: &NamespaceOption, pattern: &str| {
            self.call(Method::POST, &format!("{}/preview", path(namespace)), json!({ "pattern": pattern })).await
        };
        match command {
            Blocklist::List(namespace) => self.list(&path(&namespace), &[], "id pattern created_at").await,
            Blocklist::Add { pattern, namespace, confirm } => {
                let preview = preview(&namespace, &pattern).await?;
                if preview["wide"] == true && !confirm {
                    bail!("nothing was blocked. {}\nTo go ahead, pass --confirm.", describe_preview(&preview));
                }
                self.send(Method::POST, &path(&namespace), json!({ "pattern": pattern, "confirm": confirm })).await
            }
            Blocklist::Preview { pattern, namespace } => {
                self.global.print(&preview(&namespace, &pattern).await?, describe_preview)
            }
            Blocklist::Remove { id, namespace } => self.on(Method::DELETE, &path(&namespace), &id, "").await,
        }
    }
}
