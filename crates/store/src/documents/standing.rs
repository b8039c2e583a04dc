//! How a crawled document stands with its site.

use std::collections::HashMap;

use crate::sql::sql;
use crate::{DocumentId, Result, SourceId, Store, Summary, Timestamp};

/// Whose a page is, and when it was last seen well.
#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Standing {
    document_id: DocumentId,
    /// The source that keeps it up to date.
    pub source_id: Option<SourceId>,
    /// When its site last served this text.
    pub confirmed_at: Option<Timestamp>,
    /// Since when its site has failed to.
    pub failing_since: Option<Timestamp>,
    /// Since when its removal has been held.
    pub held_since: Option<Timestamp>,
}

impl Store {
    /// The exact URL at which a document was last served. `None` for an upload.
    pub async fn answered_url(&self, document: &DocumentId) -> Result<Option<String>> {
        let select = sql!("SELECT answered_url FROM origins WHERE document_id = $1", document);
        Ok(self.db.read().await?.column(select).await?.pop())
    }

    /// The standing of each of these documents that was crawled.
    pub async fn standings(&self, documents: &[Summary]) -> Result<HashMap<DocumentId, Standing>> {
        let select = "SELECT o.document_id, s.id AS source_id, o.confirmed_at, o.failing_since, o.held_since
                      FROM origins o LEFT JOIN sources s ON s.id = o.source_id WHERE 1 = 1";
        let select = sql!(select).and_in("o.document_id", documents.iter().map(|document| &document.id));
        let standings: Vec<Standing> = self.db.read().await?.all(select).await?;
        Ok(standings.into_iter().map(|standing| (standing.document_id.clone(), standing)).collect())
    }
}
