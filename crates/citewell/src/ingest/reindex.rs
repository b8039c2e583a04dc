//! Building a namespace's chunks anew from its stored copies, as after a change of embedder.

use citewell_store::{Access, Document, DocumentFilter, DocumentStatus, Namespace, Paging, Summary};
use futures::stream::{self, StreamExt, TryStreamExt};

use super::document::DOCUMENTS_AT_ONCE;
use super::reread::{Reading, reread};
use crate::app::App;
use crate::error::Result;

/// Calls `found` with the number of documents, then `done` after each.
/// If it is interrupted, running it again embeds only what is left.
pub async fn reindex(
    app: &App,
    namespace: &Namespace,
    found: impl Fn(usize),
    done: impl Fn(&Document, Reading),
) -> Result<()> {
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
        done(&document, reread(app, &document, if changes_model { "" } else { &embedder }).await?);
        Result::<()>::Ok(())
    };
    stream::iter(documents).map(Ok).try_for_each_concurrent(DOCUMENTS_AT_ONCE, redo).await?;
    if changes_model {
        app.store.set_embedder(&namespace.id, &embedder).await?;
    }
    Ok(())
}
