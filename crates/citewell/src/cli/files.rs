//! Finding the files that `citewell add` and `citewell sync` are given, and indexing them.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, anyhow, ensure};
use citewell_extract::Format;
use citewell_store::{DocumentId, Paging};
use serde::Serialize;
use tokio_util::io::ReaderStream;
use walkdir::{DirEntry, WalkDir};

use super::output::count;
use super::runner::Runner;
use crate::app::App;
use crate::ingest::upload::{Rejection, Upload, path_of};

pub struct File {
    pub location: PathBuf,
    /// Its folders below the one that was given, and then its name.
    components: Vec<String>,
}

impl File {
    /// What tells it from the other uploads of its namespace.
    pub fn path(&self) -> String {
        path_of(&self.components)
    }

    async fn add_to(&self, upload: &mut Upload) -> Result<(), Rejection<std::io::Error>> {
        let file = tokio::fs::File::open(&self.location).await.map_err(Rejection::Input)?;
        upload.add(&self.components, ReaderStream::with_capacity(file, 1 << 20)).await
    }
}

/// The files at or below some paths.
pub struct Found {
    pub files: Vec<File>,
    /// How many in the folders are of other formats.
    others: i64,
}

impl Found {
    /// Fails if there is none.
    pub fn at(paths: &[PathBuf]) -> Result<Self> {
        // Office leaves `~$` lock files beside the documents that are open.
        let is_shown = |entry: &DirEntry| {
            entry.depth() == 0 || ![".", "~$"].iter().any(|mark| entry.file_name().to_string_lossy().starts_with(mark))
        };
        let mut found = Self { files: Vec::new(), others: 0 };
        for entry in
            paths.iter().flat_map(|path| WalkDir::new(path).sort_by_file_name().into_iter().filter_entry(is_shown))
        {
            let entry = entry.map_err(|error| anyhow!("{error}"))?;
            let is_wanted = entry.depth() == 0 || Format::from_filename(&entry.file_name().to_string_lossy()).is_some();
            match entry.path().is_file() {
                true if is_wanted => {
                    let components = last_components(entry.path(), entry.depth().max(1));
                    found.files.push(File { location: entry.into_path(), components });
                }
                is_file => found.others += i64::from(is_file),
            }
        }
        let formats = Format::ALL.map(Format::label).join(", ");
        ensure!(!found.files.is_empty(), "found no file in a format that can be read: {formats}");
        Ok(found)
    }

    pub fn passed_over(&self) -> Option<String> {
        (self.others > 0).then(|| format!("Passed over {} in other formats.", count(self.others, "file")))
    }
}

fn last_components(path: &Path, count: usize) -> Vec<String> {
    let mut components: Vec<_> = path.iter().map(|component| component.to_string_lossy().into_owned()).collect();
    components.split_off(components.len().saturating_sub(count))
}

#[derive(Serialize)]
pub struct Failure {
    filename: String,
    error: String,
}

#[derive(Serialize)]
pub struct Warning {
    filename: String,
    warning: String,
}

/// What came of indexing files.
#[derive(Default, Serialize)]
pub struct Report {
    documents_total: usize,
    pub documents_indexed: i64,
    pub documents_failed: i64,
    errors: Vec<Failure>,
    warnings: Vec<Warning>,
    /// The paths of the earlier uploads that they replaced.
    replaced: Vec<String>,
}

impl Report {
    /// Indexes `files` in as many jobs as they need.
    pub async fn index(
        app: &Arc<App>,
        runner: &Runner,
        namespace: &str,
        files: &[File],
        replace: bool,
    ) -> Result<Self> {
        let mut report = Self { documents_total: files.len(), ..Self::default() };
        let mut ids = HashSet::new();
        let mut submitted_paths = HashSet::new();
        let mut rest = files.iter().peekable();
        while rest.peek().is_some() && !runner.stop.is_cancelled() {
            let mut upload = Upload::new(app.clone());
            let mut paths = Vec::new();
            while upload.has_room()
                && let Some(file) = rest.next()
            {
                match file.add_to(&mut upload).await {
                    Ok(()) => paths.push(file.path()),
                    Err(Rejection::Store(error)) => return Err(error.into()),
                    Err(why) => report.fail(file.location.display().to_string(), why.to_string()),
                }
            }
            if upload.files() == 0 {
                continue;
            }
            // Two files of one name in one command both stay, also when they fall into two jobs.
            upload.keep_namesakes(|path| !replace || submitted_paths.contains(path));
            submitted_paths.extend(paths);
            let job = upload.submit(&runner.access, namespace.into(), None, true).await?.job;
            ids.extend(serde_json::from_value::<Vec<DocumentId>>(job.request.0.clone())?);
            let job = runner.run(job, report.documents_indexed + report.documents_failed).await?;
            report.documents_indexed += job.indexed_count;
            app.store.job_errors(&job).await?.into_iter().for_each(|file| report.fail(file.subject, file.error));
        }

        for document in
            app.store.uploads(&runner.access, namespace).await?.iter().filter(|upload| ids.contains(&upload.id))
        {
            let warning = |warning: &String| Warning { filename: document.path().into(), warning: warning.clone() };
            report.warnings.extend(document.warnings.0.iter().map(warning));
        }
        let replaced = app.store.replaced_files(&runner.access, Some(namespace), &Paging::ALL).await?.items.into_iter();
        let replaced = replaced.filter(|file| file.replaced_by.as_ref().is_some_and(|id| ids.contains(id)));
        report.replaced = replaced.map(|file| file.path).collect();
        Ok(report)
    }

    fn fail(&mut self, filename: String, error: String) {
        self.documents_failed += 1;
        self.errors.push(Failure { filename, error });
    }

    pub fn lines(&self, namespace: &str) -> Vec<String> {
        let mut lines =
            vec![format!("Indexed {} in the namespace '{namespace}'.", count(self.documents_indexed, "file"))];
        lines.extend(self.replaced.iter().map(|path| format!("Replaced the earlier {path}.")));
        lines.extend(self.errors.iter().map(|Failure { filename, error }| format!("{filename}: {error}")));
        lines.extend(self.warnings.iter().map(|Warning { filename, warning }| format!("{filename}: {warning}")));
        lines
    }
}
