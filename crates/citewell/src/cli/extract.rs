//! `citewell extract`

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use citewell_extract::{Extracted, Format};
use futures::stream::{self, StreamExt};
use serde_json::json;

use super::options::Global;
use super::{Exit, output};
use crate::error::Error;
use crate::ingest::parse;
use crate::ingest::upload::{MAX_FILE_SIZE, Rejection};
use crate::models::Pool;

async fn read(pool: &Pool, path: &Path) -> Result<Extracted> {
    let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    ensure!(std::fs::metadata(path)?.len() <= MAX_FILE_SIZE as u64, Rejection::<Error>::FileTooLarge(name));
    let body = std::fs::read(path)?;
    let format = Format::from_filename(&name).or_else(|| Format::detect(&body, &name, None));
    Ok(parse::read(pool, body.into(), format.ok_or(Rejection::<Error>::Format(name))?, None).await??)
}

pub async fn run(global: &Global, files: &[PathBuf]) -> Result<Exit> {
    let (pool, mut failures) = (Pool::start(), 0);
    let mut results = stream::iter(files)
        .map(async |path| (path.to_string_lossy(), read(&pool, path).await))
        .buffered(2 * pool.threads());
    while let Some((path, result)) = results.next().await {
        let error = result.as_ref().err().map(ToString::to_string);
        let document = result.unwrap_or_default();
        failures += usize::from(error.is_some());
        for note in document.warnings.iter().chain(error.iter().filter(|_| !global.json)) {
            eprintln!("{}", output::printable(&format!("{path}: {note}")));
        }
        if global.json || error.is_none() {
            let (text, heading) =
                (document.text(), if files.len() > 1 { format!("==> {path} <==\n") } else { String::new() });
            global.print(&json!({ "path": path, "title": document.title, "text": text, "error": error }), |_| {
                heading + &text
            })?;
        }
    }
    Ok(match failures {
        // Each line of JSON has its own `error`.
        _ if global.json => Exit::Done,
        0 => Exit::Done,
        _ if failures == files.len() => Exit::Failed,
        _ => Exit::Partial,
    })
}
