//! Building a namespace's chunks anew from its stored copies, as after a change of embedder.

use citewell_extract::{Chunk, Extracted};
use citewell_store::{Access, Document, DocumentFilter, DocumentStatus, Indexed, Namespace, Paging, Summary};
use futures::stream::{self, StreamExt, TryStreamExt};

use super::document::{self, DOCUMENTS_AT_ONCE};
use crate::app::App;
use crate::error::Result;

/// Calls `found` with the number of documents, then `done` after each.
/// If it is interrupted, running it again embeds only what is left.
pub async fn reindex(app: &App, namespace: &Namespace, found: impl Fn(usize), done: impl Fn()) -> Result<()> {
    let embedder = app.encoders()?.embedder_id.clone();
    let changes_model = namespace.embedder != embedder;
    if changes_model {
        app.store.set_embedder(&namespace.id, "").await?;
    }
    let access = Access::whole(&namespace.account, "reindex");
    let ready = DocumentFilter {
        namespace: Some(namespace.name.clone()),
        status: Some(DocumentStatus::Ready),
        ..DocumentFilter::default()
    };
    // Listed in one go: a cursor would fail if its document were deleted meanwhile.
    let documents = app.store.documents(&access, &ready, &Paging::ALL).await?.items;
    found(documents.len());
    let redo = async |listed: Summary| {
        let Some(document) = app.store.document(&access, &listed.id).await? else { return Ok(()) };
        let indexed = match document::read_copy(app, &document).await? {
            Ok(text) => document::prepare(app, &namespace.id, text).await?,
            Err(fault) => {
                tracing::warn!(document = %document.id, "{fault} Its present text is kept.");
                present_text(app, namespace, &document).await?
            }
        };
        app.store.replace_chunks(&document, &indexed).await?;
        done();
        Result::<()>::Ok(())
    };
    stream::iter(documents).map(Ok).try_for_each_concurrent(DOCUMENTS_AT_ONCE, redo).await?;
    if changes_model {
        app.store.set_embedder(&namespace.id, &embedder).await?;
    }
    Ok(())
}

async fn present_text(app: &App, namespace: &Namespace, document: &Document) -> Result<Indexed> {
    let chunks = app.store.chunks(document, &Paging::ALL).await?.items.into_iter();
    let chunks = chunks.map(|chunk| Chunk {
        heading: chunk.heading,
        page: chunk.page.map(|page| page as u32),
        text: chunk.text,
    });
    let published = document.published.as_ref().and_then(|day| day.parse().ok());
    let about = Extracted {
        title: document.title.clone(),
        published,

        warnings: document.warnings.0.clone(),
        ..Extracted::default()
    };
    document::embed(app, &namespace.id, about, chunks.collect()).await
}
