//! `citewell sync`

use std::collections::{HashMap, HashSet};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use citewell_store::{Access, Document, DocumentStatus, JobStatus};
use data_encoding::HEXLOWER;
use sha2::{Digest, Sha256};

use super::Exit;
use super::files::{File, Found, Report};
use super::options::{Global, NamespaceOption};
use super::output::count;
use super::runner::Runner;
use crate::app::{App, Config};
use crate::ingest::upload::MAX_FILE_SIZE;
use crate::models::ModelOptions;

#[derive(clap::Args)]
#[command(after_help = "Example:
  citewell sync /srv/forms --namespace forms

Uploads that are not in the folder are removed, and can be put back for 30 days: see `citewell documents replaced`.
Crawled pages are left alone.")]
pub struct Sync {
    /// The folder
    dir: PathBuf,
    #[command(flatten)]
    namespace: NamespaceOption,
    #[command(flatten)]
    models: ModelOptions,
}

impl Sync {
    pub async fn run(self, global: &Global) -> Result<Exit> {
        ensure!(self.dir.is_dir(), "{} is not a folder", self.dir.display());
        // An empty folder is more often a drive that is not mounted than a wish to remove everything.
        let mut found = Found::at(std::slice::from_ref(&self.dir)).context("nothing was changed")?;
        let app = global.app_with_models(Config::default(), &self.models).await?;
        let namespace = &self.namespace.namespace;
        let access = global.access();

        let paths: HashSet<String> = found.files.iter().map(File::path).collect();
        let before = app.store.uploads(&access, namespace).await?;
        let digests = sole_digests(&before);
        let total = found.files.len();
        found.files.retain(|file| {
            let known = digests.get(&*file.path()).copied().flatten();
            known.is_none_or(|known| !digest(&file.location).is_ok_and(|digest| digest == known))
        });
        let unchanged = (total - found.files.len()) as i64;
        // A file that still fails is about to say so again.
        for failed in before.iter().filter(|upload| upload.status == DocumentStatus::Failed) {
            app.store.delete_document(&access, &failed.id).await?;
        }

        let runner = Runner::new(app.clone(), global, namespace, found.files.len() as u64).await?;
        let report = Report::index(&app, &runner, namespace, &found.files, true).await?;
        // Only now, so that a file which was renamed is never missing from the answers.
        let removed = match runner.stop.is_cancelled() {
            true => Vec::new(),
            false => remove_others(&app, &access, namespace, &paths).await?,
        };

        let status = JobStatus::of(report.documents_indexed + unchanged, report.documents_failed);
        let exit = runner.finish(status).await?;
        let mut lines = report.lines(namespace);
        lines.extend(removed.iter().map(|path| format!("Removed {path}, which is not in the folder.")));
        lines.extend((unchanged > 0).then(|| format!("Left {} unchanged.", count(unchanged, "file"))));
        lines.extend(found.passed_over());
        let mut json = serde_json::to_value(&report)?;
        json["status"] = status.to_string().into();
        json["documents_total"] = total.into();
        json["documents_unchanged"] = unchanged.into();
        json["removed"] = removed.into();
        global.print(&json, |_| lines.join("\n"))?;
        Ok(exit)
    }
}

/// For each path, the digest of its ready upload. It has none if it has several, which a new upload will then replace.
fn sole_digests(uploads: &[Document]) -> HashMap<&str, Option<&str>> {
    let mut digests = HashMap::new();
    for upload in uploads.iter().filter(|upload| upload.status == DocumentStatus::Ready) {
        digests.entry(upload.path()).and_modify(|digest| *digest = None).or_insert(upload.upload_digest.as_deref());
    }
    digests
}

fn digest(location: &Path) -> io::Result<String> {
    let mut bytes = Vec::new();
    std::fs::File::open(location)?.take(MAX_FILE_SIZE as u64 + 1).read_to_end(&mut bytes)?;
    Ok(HEXLOWER.encode(&Sha256::digest(bytes)))
}

/// Withdraws the uploads that are not at one of `paths`, and returns their paths.
async fn remove_others(app: &App, access: &Access, namespace: &str, paths: &HashSet<String>) -> Result<Vec<String>> {
    let names: HashSet<&str> = paths.iter().filter_map(|path| path.rsplit('/').next()).collect();
    let mut removed = Vec::new();
    for upload in app.store.uploads(access, namespace).await? {
        // An upload whose folder was not recorded is still here only if its new version failed.
        let is_in_folder =
            upload.upload_path.as_ref().map_or(names.contains(&*upload.filename), |path| paths.contains(path));
        if upload.status == DocumentStatus::Ready && !is_in_folder {
            app.store.withdraw(access, &upload).await?;
            removed.push(upload.path().to_owned());
        }
    }
    Ok(removed)
}
