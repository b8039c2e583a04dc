//! Reading a ready document again from its stored copy: after an upgrade, and for `citewell reindex`.
//!
//! The new reading loses the text that is hidden, and nothing else. Where this machine cannot read what was read
//! before, as when it lacks tesseract, the earlier text stays.

use citewell_extract::{Chunk, ExtractError, Extracted, LeftOut};
use citewell_store::{Document, Paging};

use super::{document, links};
use crate::app::App;
use crate::error::Result;

const KEPT: &str = "The text of an earlier reading is still in use";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reading {
    Whole,
    /// Some or all of the earlier text was kept, and the document's warnings say why.
    Partial,
}

/// Gives a document new chunks, if its namespace names `embedder`.
pub(super) async fn reread(app: &App, document: &Document, embedder: &str) -> Result<Reading> {
    let (about, chunks, reading) = match document::read_copy(app, document).await? {
        Ok(text) => {
            let (mut about, mut chunks) = document::cut(app, text).await?;
            let reading = keep_unread_pages(app, document, &mut about, &mut chunks).await?;
            (about, chunks, reading)
        }
        Err(fault @ ExtractError::AllHidden(_)) => {
            app.store.drop_text(document, &fault.to_string()).await?;
            return Ok(Reading::Whole);
        }
        Err(fault) => (as_it_was(document, &fault), present_chunks(app, document).await?, Reading::Partial),
    };
    let indexed = document::embed(app, &document.namespace_id, about, chunks).await?;
    app.store.replace_chunks(document, &indexed, embedder).await?;
    document::log_failed_redaction(&document.id, &indexed);
    Ok(reading)
}

/// Reads all the documents that an earlier release stored, one at a time, so that questions hardly notice.
pub async fn reread_outdated(app: &App) -> Result<()> {
    let embedder = app.encoders()?.embedder_id.clone();
    while let Some(document) = app.store.claim_outdated().await? {
        if let Err(error) = reread(app, &document, &embedder).await {
            tracing::warn!(document = %document.id, %error, "a document will be read again later");
        }
    }
    Ok(())
}

/// The same for the namespaces that a command is about to quote, since there may be no server to do it.
pub async fn reread_before_use(
    app: &App,
    account: &str,
    namespaces: &[String],
    progress: &indicatif::ProgressBar,
) -> Result<()> {
    let embedder = app.encoders()?.embedder_id.clone();
    let outdated = app.store.outdated(account, namespaces).await?;
    progress.set_length(outdated.len() as u64);
    for document in &outdated {
        progress.set_message("reading stored documents again after an upgrade");
        reread(app, document, &embedder).await?;
        progress.inc(1);
    }
    progress.finish_and_clear();
    Ok(())
}

async fn present_chunks(app: &App, document: &Document) -> Result<Vec<Chunk>> {
    let passages = app.store.chunks(document, &Paging::ALL).await?.items.into_iter();
    let chunks = passages.map(|passage| Chunk {
        heading: passage.heading,
        page: passage.page.map(|page| page as u32),
        text: passage.text,
        links: passage.links.0.into_iter().map(links::from_stored).collect(),
    });
    Ok(chunks.collect())
}

/// Puts back the earlier chunks of each page that could not be read in full now, and had more text before.
async fn keep_unread_pages(
    app: &App,
    document: &Document,
    about: &mut Extracted,
    chunks: &mut Vec<Chunk>,
) -> Result<Reading> {
    if about.left_out.unread_pages.is_empty() {
        return Ok(Reading::Whole);
    }
    let mut present = present_chunks(app, document).await?;
    let length = |chunks: &[Chunk], page: u32| -> usize {
        chunks.iter().filter(|chunk| chunk.page == Some(page)).map(|chunk| chunk.text.len()).sum()
    };
    let mut poorer = about.left_out.unread_pages.clone();
    poorer.retain(|&page| length(chunks, page) < length(&present, page));
    if poorer.is_empty() {
        return Ok(Reading::Whole);
    }
    let is_poorer = |chunk: &Chunk| chunk.page.is_some_and(|page| poorer.contains(&page));
    chunks.retain(|chunk| !is_poorer(chunk));
    present.retain(is_poorer);
    chunks.append(&mut present);
    chunks.sort_by_key(|chunk| chunk.page);
    about.warnings.push(format!("{KEPT} for pages that could not be read again."));
    Ok(Reading::Partial)
}

fn as_it_was(document: &Document, fault: &ExtractError) -> Extracted {
    let mut warnings = document.warnings.0.clone();
    warnings.retain(|warning| !warning.starts_with(KEPT));
    warnings.push(format!("{KEPT}, because its stored copy could not be read again. {fault}"));
    Extracted {
        title: document.title.clone(),
        published: document.published.as_ref().and_then(|day| day.parse().ok()),
        warnings,
        left_out: LeftOut { has_failed_redaction: document.has_failed_redaction(), ..LeftOut::default() },
        ..Extracted::default()
    }
}
