//! `citewell add`

use std::path::PathBuf;

use anyhow::{Result, ensure};
use citewell_store::JobStatus;
use clap::ArgAction;

use super::Exit;
use super::files::{Found, Report};
use super::options::{Global, NamespaceOption};
use super::runner::Runner;
use crate::app::Config;
use crate::models::ModelOptions;

#[derive(clap::Args)]
#[command(after_help = "Example:
  citewell add fee-schedule.pdf forms/ --namespace county

A file replaces the earlier one of its name, or of its path below DIR. `citewell documents replaced` lists those.")]
pub struct Add {
    /// Files, and folders to take every readable file from
    #[arg(required = true, value_name = "FILE|DIR")]
    paths: Vec<PathBuf>,
    /// With false, earlier files of the same names stay in use too
    #[arg(long, env = "CITEWELL_REPLACE", value_name = "BOOL", default_value_t = true, action = ArgAction::Set)]
    replace: bool,
    #[command(flatten)]
    namespace: NamespaceOption,
    #[command(flatten)]
    models: ModelOptions,
}

impl Add {
    pub async fn run(self, global: &Global) -> Result<Exit> {
        let is_url = |path: &PathBuf| path.starts_with("http:") || path.starts_with("https:");
        ensure!(!self.paths.iter().any(is_url), "`add` takes files; for a URL, use `citewell crawl`");
        let found = Found::at(&self.paths)?;
        let app = global.app_with_models(Config::default(), &self.models).await?;
        let namespace = &self.namespace.namespace;
        let runner = Runner::new(app.clone(), global, namespace, found.files.len() as u64).await?;
        let report = Report::index(&app, &runner, namespace, &found.files, self.replace).await?;

        let status = JobStatus::of(report.documents_indexed, report.documents_failed);
        let exit = runner.finish(status).await?;
        let mut json = serde_json::to_value(&report)?;
        json["status"] = status.to_string().into();
        let mut lines = report.lines(namespace);
        lines.extend(found.passed_over());
        global.print(&json, |_| lines.join("\n"))?;
        Ok(exit)
    }
}
