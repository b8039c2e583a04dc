//! `citewell doctor`

use std::process::Command;

use anyhow::{Context, Result};
use citewell_crawl::Renderer;
use citewell_store::{DocumentId, FORMAT_VERSION, Store};
use serde::Serialize;

use super::Exit;
use super::options::{Global, LlmOptions};
use crate::answer::Usage;
use crate::models::{ModelOptions, NO_FIT};

#[derive(clap::Args)]
pub struct Doctor {
    #[command(flatten)]
    llm: LlmOptions,
    #[command(flatten)]
    models: ModelOptions,
}

#[derive(Serialize)]
struct Finding {
    check: &'static str,
    /// `ok`, `absent` for something that citewell can do without, or `fault`.
    status: &'static str,
    detail: String,
    advice: Option<&'static str>,
}

/// `Ok(None)` means that the thing is not there.
fn finding(check: &'static str, result: Result<Option<String>>, advice: &'static str) -> Finding {
    let (status, detail, advice) = match result {
        Ok(Some(detail)) => ("ok", detail, None),
        Ok(None) => ("absent", "not set up".into(), Some(advice)),
        Err(error) => ("fault", format!("{error:#}"), Some(advice)),
    };
    Finding { check, status, detail, advice }
}

fn data_folder(global: &Global) -> Result<Option<String>> {
    let folder = global.location()?.data_dir;
    let mut probe = tempfile::tempfile_in(&folder).with_context(|| folder.display().to_string())?;
    std::io::Write::write_all(&mut probe, &vec![0; 1 << 20])
        .and_then(|()| probe.sync_all())
        .with_context(|| folder.display().to_string())?;
    Ok(Some(format!("{} can be written", folder.display())))
}

async fn copies(store: &Store) -> Result<Option<String>> {
    store.check_copies().await?;
    let id = DocumentId::generate();
    store.copies().put(&id, "probe".into()).await?;
    store.copies().get(&id).await?;
    store.copies().delete(&[id]).await?;
    Ok(Some("written, read and deleted".into()))
}

/// What a program prints when asked about itself.
fn ask_program(program: Option<std::path::PathBuf>, argument: &str) -> Result<Option<String>> {
    let Some(program) = program else { return Ok(None) };
    let output = Command::new(&program).arg(argument).output()?;
    anyhow::ensure!(output.status.success(), "{} failed: {}", program.display(), output.status);
    Ok(Some(String::from_utf8_lossy(&output.stdout).split_whitespace().collect::<Vec<_>>().join(" ")))
}

impl Doctor {
    async fn models(&self, global: &Global, store: Option<&Store>) -> Result<Option<String>> {
        let [embedder, reranker] = self.models.models();
        if self.models.model_dir.is_none() && (embedder.find().is_none() || reranker.find().is_none()) {
            return Ok(None);
        }
        let encoders = self.models.load(&global.location()?.data_dir).await?;
        if let Some(store) = store {
            store
                .all_namespaces()
                .await?
                .iter()
                .try_for_each(|namespace| namespace.check_embedder(&encoders.embedder_id))?;
        }
        let caveat = if encoders.is_fitted { String::new() } else { format!(", but {NO_FIT}") };
        Ok(Some(format!("{} and {}{caveat}", embedder.name, reranker.name)))
    }

    async fn language_model(&self) -> Result<Option<String>> {
        let Some(model) = self.llm.model()? else { return Ok(None) };
        let reply = model.complete("Reply with one word.", "Say OK.", &mut Usage::default()).await?;
        anyhow::ensure!(!reply.trim().is_empty(), "its reply was empty");
        Ok(Some("it answers".into()))
    }

    pub async fn run(self, global: &Global) -> Result<Exit> {
        let (store, database) = match global.store().await {
            Ok(store) => (Some(store), Ok(Some(format!("open, in format {FORMAT_VERSION}")))),
            Err(error) => (None, Err(error)),
        };
        let mut findings = vec![
            finding(
                "data folder",
                data_folder(global),
                "Free some space, mend its permissions, or choose another with --data-dir.",
            ),
            finding(
                "database",
                database,
                "With PostgreSQL, check --database-url, and that the server runs and the database exists.",
            ),
        ];
        if let Some(store) = &store {
            let advice = "Check --blob-url, that the bucket exists, and AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY, AWS_REGION and AWS_ENDPOINT.";
            findings.push(finding("stored copies", copies(store).await, advice));
        }
        findings.extend([
            finding(
                "models",
                self.models(global, store.as_ref()).await,
                "`citewell download` fetches them, as does the first `citewell serve`.",
            ),
            finding(
                "language model",
                self.language_model().await,
                "Without one, answers are quoted. It needs --llm-url, --llm-model and perhaps CITEWELL_LLM_API_KEY.",
            ),
            finding(
                "Chromium",
                ask_program(Renderer::program(), "--version"),
                "Pages built by scripts need it. On Debian: apt install chromium",
            ),
            finding(
                "tesseract",
                ask_program(which::which("tesseract").ok(), "--list-langs"),
                "Scanned PDFs need it. On Debian: apt install tesseract-ocr tesseract-ocr-spa",
            ),
        ]);
        global.print(&findings, |findings| {
            let line = |Finding { check, status, detail, advice }: &Finding| {
                format!(
                    "{status:<8}{check:<16}{detail}{}",
                    advice.map(|advice| format!("\n{:24}{advice}", "")).unwrap_or_default()
                )
            };
            findings.iter().map(line).collect::<Vec<_>>().join("\n")
        })?;
        Ok(if findings.iter().any(|finding| finding.status == "fault") { Exit::Failed } else { Exit::Done })
    }
}
