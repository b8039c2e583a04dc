//! `citewell backup`, `restore` and `download`: commands on the installation as a whole.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result};
use serde_json::json;

use super::Exit;
use super::options::Global;
use super::output::count;
use crate::models::ModelOptions;

pub async fn back_up(global: &Global, path: &Path) -> Result<Exit> {
    // A mistyped --data-dir must not replace a good backup with that of an empty installation.
    let store = global.store().await?;
    let is_empty = store.keys().await?.is_empty() && store.all_namespaces().await?.is_empty();
    anyhow::ensure!(
        !is_empty,
        "there is nothing to back up in {}; check --data-dir and --database-url",
        global.location()?.data_dir.display()
    );
    store.check_copies().await?;
    let mut start = [0; 7];
    let is_other_file = File::open(path)
        .is_ok_and(|mut file| file.read(&mut start).is_ok_and(|read| read > 0) && start != *b"format\0");
    anyhow::ensure!(!is_other_file, "{} exists and is not a backup, so it is left alone", path.display());
    // Written beside its place and then renamed, so that a failure leaves an earlier backup whole.
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let draft =
        tempfile::NamedTempFile::new_in(folder).with_context(|| format!("cannot write in {}", folder.display()))?;
    let lost = store.back_up(draft.as_file(), path).await?;
    let bytes = draft.persist(path).with_context(|| format!("cannot write {}", path.display()))?.metadata()?.len();
    File::open(folder)?.sync_all()?;
    global.print(&json!({ "path": path.to_string_lossy(), "bytes": bytes, "missing_copies": lost }), |_| {
        let missing =
            lost.iter().map(|id| format!("\nThe stored copy of document {id} was missing; its text is saved."));
        format!("Saved {} to {}.{}", indicatif::HumanBytes(bytes), path.display(), missing.collect::<String>())
    })?;
    Ok(if lost.is_empty() { Exit::Done } else { Exit::Partial })
}

pub async fn restore(global: &Global, path: &Path) -> Result<Exit> {
    let store = global.store().await?;
    store.check_copies().await?;
    store.restore(path).await?;
    let chunks = store.totals().await?.chunks;
    global.print(&json!({ "chunks": chunks }), |_| {
        format!("Restored {}, with {}.", path.display(), count(chunks, "chunk"))
    })?;
    Ok(Exit::Done)
}

pub async fn download(global: &Global, options: &ModelOptions, to: Option<&Path>) -> Result<Exit> {
    let mut folders = Vec::new();
    for model in options.models() {
        let folder = if let Some(to) = to { model.export(to).await? } else { model.fetch().await? };
        folders.push(folder.to_string_lossy().into_owned());
    }
    global.print(&folders, |folders| folders.join("\n"))?;
    Ok(Exit::Done)
}
