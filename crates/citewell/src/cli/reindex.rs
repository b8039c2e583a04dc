//! `citewell reindex`

use std::sync::Mutex;

use anyhow::{Result, bail};
use clap::parser::ValueSource;
use clap::{ArgMatches, Args, Command, FromArgMatches};
use serde_json::json;

use super::Exit;
use super::options::Global;
use super::output::{self, count};
use crate::app::{Config, lock};
use crate::ingest::{self, Reading};
use crate::models::ModelOptions;
use crate::search;

pub struct Reindex {
    models: ModelOptions,
    /// Whether the operator named the embedder. A forgotten option must not change a namespace's model.
    names_embedder: bool,
}

impl Args for Reindex {
    fn augment_args(command: Command) -> Command {
        ModelOptions::augment_args(command)
    }

    fn augment_args_for_update(command: Command) -> Command {
        ModelOptions::augment_args_for_update(command)
    }
}

impl FromArgMatches for Reindex {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let names_embedder = matches.value_source("embedder") != Some(ValueSource::DefaultValue);
        Ok(Self { models: ModelOptions::from_arg_matches(matches)?, names_embedder })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        *self = Self::from_arg_matches(matches)?;
        Ok(())
    }
}

impl Reindex {
    pub async fn run(self, global: &Global) -> Result<Exit> {
        let app = global.app_with_models(Config::default(), &self.models).await?;
        let mut namespaces = app.store.all_namespaces().await?;
        namespaces.retain(|namespace| namespace.chunk_count > 0);
        let embedder = app.encoders()?.embedder_id.clone();
        if let Some(other) = namespaces.iter().find(|namespace| namespace.embedder != embedder && !self.names_embedder)
        {
            bail!(
                "namespace '{}' does not use the default embedder, so nothing was changed; give the --embedder that the \
                 server runs with, or `--embedder {}` to change to the default",
                other.name,
                self.models.embedder
            );
        }

        let bar = output::progress_bar(0);
        let partial = Mutex::new(Vec::new());
        for namespace in &namespaces {
            bar.set_message(namespace.name.clone());
            let done = |document: &citewell_store::Document, reading| {
                lock(&partial)
                    .extend((reading == Reading::Partial).then(|| (document.id.clone(), document.filename.clone())));
                bar.inc(1);
            };
            ingest::reindex(&app, namespace, |documents| bar.inc_length(documents as u64), done).await?;
        }
        search::tend(&app).await?;
        let documents = bar.position() as i64;
        bar.finish_and_clear();

        let partial = lock(&partial);
        let mut lines = vec![format!("Reindexed {}.", count(documents, "document"))];
        lines.extend(partial.iter().map(|(id, filename)| {
            format!("{filename} could not be read in full, and keeps earlier text: citewell documents warnings {id}")
        }));
        let ids: Vec<_> = partial.iter().map(|(id, _)| id).collect();
        global.print(&json!({ "documents": documents, "kept_earlier_text": ids }), |_| lines.join("\n"))?;
        Ok(if partial.is_empty() { Exit::Done } else { Exit::Partial })
    }
}
