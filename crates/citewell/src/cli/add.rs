//! `citewell add`

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use citewell_extract::Format;
use citewell_store::{Access, DocumentFilter, JobStatus, Paging, SourceType, Summary};
use serde_json::json;
use tokio_util::io::ReaderStream;

use super::Exit;
use super::options::{Global, NamespaceOption};
use super::output::count;
use super::runner::Runner;
use crate::app::{App, Config};
use crate::ingest::upload::{Rejection, Upload, sanitize};
use crate::models::ModelOptions;

#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  citewell add fee-schedule.pdf forms/ --namespace county\n\nA file that is added again is a second document: remove the first with `citewell documents delete`."
)]
pub struct Add {
    /// Files, and folders to take every readable file from
    #[arg(required = true, value_name = "FILE|DIR")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    namespace: NamespaceOption,
    #[command(flatten)]
    models: ModelOptions,
}

impl Add {
    /// The files to add, and how many in the folders are of other formats.
    fn files(&self) -> Result<(Vec<PathBuf>, i64)> {
        let (mut files, mut others) = (Vec::new(), 0);
        // Office leaves `~$` lock files beside the documents that are open.
        let is_shown = |entry: &walkdir::DirEntry| {
            entry.depth() == 0 || ![".", "~$"].iter().any(|mark| entry.file_name().to_string_lossy().starts_with(mark))
        };
        for entry in self
            .paths
            .iter()
            .flat_map(|path| walkdir::WalkDir::new(path).sort_by_file_name().into_iter().filter_entry(is_shown))
        {
            let entry = entry.map_err(|error| anyhow::anyhow!("{error}"))?;
            let is_wanted = entry.depth() == 0 || Format::from_filename(&entry.file_name().to_string_lossy()).is_some();
            match entry.path().is_file() {
                true if is_wanted => files.push(entry.into_path()),
                is_file => others += i64::from(is_file),
            }
        }
        Ok((files, others))
    }

    pub async fn run(self, global: &Global) -> Result<Exit> {
        let is_url = |path: &PathBuf| path.starts_with("http:") || path.starts_with("https:");
        anyhow::ensure!(!self.paths.iter().any(is_url), "`add` takes files; for a URL, use `citewell crawl`");
        let (files, others) = self.files()?;
        anyhow::ensure!(
            !files.is_empty(),
            "found no file in a format that can be read: {}",
            Format::ALL.map(Format::label).join(", ")
        );
        let (app, namespace) =
            (global.app_with_models(Config::default(), &self.models).await?, &self.namespace.namespace);
        let runner = Runner::new(app.clone(), global, namespace, files.len() as u64).await?;
        let (mut rest, mut indexed, mut errors) = (files.iter().peekable(), 0, Vec::new());
        while rest.peek().is_some() && !runner.stop.is_cancelled() {
            let mut upload = Upload::new(app.clone());
            while upload.has_room()
                && let Some(path) = rest.next()
            {
                match add(&mut upload, path).await {
                    Err(Rejection::Store(error)) => return Err(error.into()),
                    added => errors.extend(added.err().map(|why| (path.display().to_string(), why.to_string()))),
                }
            }
            if upload.files() > 0 {
                let job = upload.submit(&runner.access, namespace.clone(), None, true).await?.job;
                let job = runner.run(job, indexed + errors.len() as i64).await?;
                indexed += job.indexed_count;
                errors.extend(app.store.job_errors(&job).await?.into_iter().map(|file| (file.subject, file.error)));
            }
        }
        let doubled = doubled(&app, &runner.access, namespace, &files).await?;
        let status = JobStatus::of(indexed, errors.len() as i64);
        let exit = runner.finish(status).await?;
        let listed: Vec<_> =
            errors.iter().map(|(filename, error)| json!({ "filename": filename, "error": error })).collect();
        let report = json!({ "status": status, "documents_total": files.len(), "documents_indexed": indexed, "documents_failed": errors.len(), "errors": listed });
        global.print(&report, |_| {
            let passed_over = (others > 0).then(|| format!("Passed over {} in other formats.", count(others, "file")));
            let lines =
                errors.iter().map(|(filename, error)| format!("{filename}: {error}")).chain(passed_over).chain(doubled);
            lines.fold(format!("Indexed {} in the namespace '{namespace}'.", count(indexed, "file")), |text, line| {
                text + "\n" + &line
            })
        })?;
        Ok(exit)
    }
}

/// A line for each older document that has the name of an added file. Files in two folders can share a name, so it
/// is for the user to say whether the older one is out of date.
async fn doubled(app: &App, access: &Access, namespace: &str, files: &[PathBuf]) -> Result<Vec<String>> {
    let mut added = HashMap::<_, i64>::new();
    files.iter().for_each(|path| *added.entry(sanitize(&path.to_string_lossy())).or_default() += 1);
    let uploads = DocumentFilter {
        namespace: Some(namespace.into()),
        source_type: Some(SourceType::Upload),
        ..DocumentFilter::default()
    };
    let mut documents = app.store.documents(access, &uploads, &Paging::ALL).await?.items;
    // They come newest first, so those just added are counted off before any older one.
    documents.retain(|document| {
        added.get_mut(&document.filename).is_some_and(|left| std::mem::replace(left, *left - 1) <= 0)
    });
    let advice = |Summary { filename, id, .. }| {
        format!("An earlier {filename} is still there. If it is out of date: citewell documents delete {id}")
    };
    Ok(documents.into_iter().map(advice).collect())
}

async fn add(upload: &mut Upload, path: &Path) -> Result<(), Rejection<std::io::Error>> {
    let file = tokio::fs::File::open(path).await.map_err(Rejection::Input)?;
    upload.add(&path.to_string_lossy(), ReaderStream::with_capacity(file, 1 << 20)).await
}
