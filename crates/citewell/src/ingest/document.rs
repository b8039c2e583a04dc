//! From a document's text to its chunks and vectors.

use std::collections::HashSet;

use citewell_answer::in_context;
use citewell_crawl::Target;
use citewell_extract::{Chunk, ExtractError, Extracted};
use citewell_search::Vector;
use citewell_store::{Document, DocumentId, Indexed, JobKind, Lease, NamespaceId, NewChunk};
use futures::stream::{self, StreamExt, TryStreamExt};
use sha2::{Digest, Sha256};

use super::parse::{self, Parsed};
use super::{INTERNAL_ERROR, UNREADABLE, links};
use crate::app::App;
use crate::error::Result;
use crate::models::Priority;

/// Enough that the pool stays busy while one document is being read and another written.
pub(super) const DOCUMENTS_AT_ONCE: usize = 3;

/// A passage that many pages repeat gets one vector, so the title of its page is no part of this.
fn digest(embedder: &str, chunk: &Chunk) -> i64 {
    let digest = Sha256::digest([embedder, &chunk.heading, &chunk.text].join("\0"));
    i64::from_le_bytes(*digest.first_chunk().expect("a digest has 32 bytes"))
}

/// Embeds those of the chunks for which the namespace has no vector yet.
pub(super) async fn embed(app: &App, namespace: &NamespaceId, about: Extracted, chunks: Vec<Chunk>) -> Result<Indexed> {
    let encoders = app.encoders()?;
    let embedder = encoders.embedder_id.clone();
    let digests: Vec<i64> = chunks.iter().map(|chunk| digest(&embedder, chunk)).collect();
    let mut vectors = app.store.vectors(namespace, &digests).await?;

    let mut seen = HashSet::new();
    let missing =
        chunks.iter().zip(&digests).filter(|(_, digest)| !vectors.contains_key(digest) && seen.insert(**digest));
    let texts: Vec<_> = missing
        .map(|(chunk, digest)| (*digest, in_context(about.title.as_deref(), &chunk.heading, &chunk.text)))
        .collect();
    app.metrics.embedded.inc_by(texts.len() as u64);
    let embed = move |(digest, text): (i64, String)| {
        (digest, Vector::new(&encoders.embedder.embed_passage(&text)).into_bytes())
    };
    vectors.extend(app.pool.map(Priority::Ingest, texts, embed).await?);

    let chunks = chunks.into_iter().zip(digests).map(|(Chunk { heading, page, text, links }, digest)| NewChunk {
        digest,
        heading,
        page: page.map(i64::from),
        text,
        links: links.into_iter().map(links::to_stored).collect(),
        vector: vectors[&digest].clone(),
    });
    let published = about.published.map(|day| day.to_string());
    Ok(Indexed {
        title: about.title,
        published,
        warnings: about.warnings,
        has_failed_redaction: about.left_out.has_failed_redaction,
        embedder,
        chunks: chunks.collect(),
    })
}

/// Returns what is known of a document without its text, and the text as chunks.
pub(super) async fn cut(app: &App, mut text: Extracted) -> Result<(Extracted, Vec<Chunk>)> {
    let cut = move || {
        let chunks = citewell_extract::chunk(&text);
        text.parts = Vec::new();
        (text, chunks)
    };
    app.pool.run(Priority::Ingest, cut).await
}

pub(super) async fn index(app: &App, lease: &Lease, id: &DocumentId, text: Extracted) -> Result<()> {
    let (about, chunks) = cut(app, text).await?;
    let indexed = embed(app, &lease.job.namespace_id, about, chunks).await?;
    app.store.publish(lease, id, &indexed).await?;
    log_failed_redaction(id, &indexed);
    Ok(())
}

pub(super) fn log_failed_redaction(id: &DocumentId, indexed: &Indexed) {
    if indexed.has_failed_redaction {
        tracing::warn!(document = %id, "a PDF has live text under a redaction; see `citewell documents warnings {id}`");
    }
}

pub(super) async fn read_copy(app: &App, document: &Document) -> Parsed<Extracted> {
    let body = match app.store.copies().get(&document.id).await {
        Err(error) if error.is_missing_copy() => {
            return Ok(Err(ExtractError::Damaged("its stored copy is missing".into())));
        }
        body => body?,
    };
    let text = parse::read::<Extracted>(&app.pool, body, parse::format_of(&document.format)?, document.charset.clone())
        .await?;
    let page = app.store.answered_url(&document.id).await?.and_then(|url| Target::parse(&url).ok());
    Ok(text.map(|mut text| {
        links::resolve(&mut text, page.as_ref());
        Extracted { title: text.title.or_else(|| document.title.clone()), ..text }
    }))
}

async fn index_copy(app: &App, lease: &Lease, document: Document) -> Result<()> {
    match read_copy(app, &document).await? {
        Ok(text) => index(app, lease, &document.id, text).await,
        Err(fault) => {
            let cause = fault.to_string();
            let error = if lease.job.kind == JobKind::Upload { &cause } else { UNREADABLE };
            Ok(app.store.fail_document(lease, &document.id, error, &cause).await?)
        }
    }
}

/// Indexes the documents that a job has stored but not finished: an upload's, or those of a crawl that was cut off.
pub(super) async fn index_waiting(app: &App, lease: &Lease) -> Result<()> {
    // After repeated setbacks they go one by one, so that the first is the one to blame for the next.
    let at_once = if lease.job.setbacks >= 2 { 1 } else { DOCUMENTS_AT_ONCE };
    let waiting = stream::iter(app.store.waiting_documents(&lease.job.id).await?);
    waiting.map(Ok).try_for_each_concurrent(at_once, |document| index_copy(app, lease, document)).await
}

/// Gives up on the document that a job keeps stumbling over, and tells whether there was one.
pub(super) async fn abandon_first(app: &App, lease: &Lease) -> Result<bool> {
    let Some(first) = app.store.waiting_documents(&lease.job.id).await?.into_iter().next() else { return Ok(false) };
    app.store.fail_document(lease, &first.id, INTERNAL_ERROR, INTERNAL_ERROR).await?;
    Ok(true)
}
