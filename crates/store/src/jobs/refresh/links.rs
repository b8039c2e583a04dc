//! Where each page linked when it was last read, to tell when a file has lost its last link.
//!
//! A page that fails keeps the links that it had, so its files stay.

use std::collections::HashSet;

use futures::TryStreamExt;
use sha2::{Digest, Sha256};
use sqlx::Row;

use crate::database::Conn;
use crate::sql::sql;
use crate::{NamespaceId, Result};

/// Stands for a URL. Menus put hundreds of links on every page, and a blocked URL should leave no name behind.
pub(super) fn digest(url: &str) -> i64 {
    i64::from_le_bytes(*Sha256::digest(url).first_chunk().expect("a digest has 32 bytes"))
}

pub(crate) async fn note(tx: &mut Conn, namespace: &NamespaceId, page: &str, links: &[String]) -> Result<()> {
    let mut digests: Vec<i64> = links.iter().map(|link| digest(link)).collect();
    digests.sort_unstable();
    digests.dedup();
    let bytes: Vec<u8> = digests.into_iter().flat_map(i64::to_le_bytes).collect();
    let upsert = "INSERT INTO page_links (namespace_id, page, links) VALUES ($1, $2, $3)
                  ON CONFLICT (namespace_id, page) DO UPDATE SET links = excluded.links";
    tx.execute(sql!(upsert, namespace, digest(page), bytes)).await.map(drop)
}

pub(super) async fn forget(tx: &mut Conn, namespace: &NamespaceId, pages: &HashSet<i64>) -> Result<()> {
    for batch in Vec::from_iter(pages).chunks(500) {
        tx.execute(sql!("DELETE FROM page_links WHERE namespace_id = $1", namespace).and_in("page", batch)).await?;
    }
    Ok(())
}

/// What the pages of a namespace link to.
#[derive(Default)]
pub(super) struct Graph {
    pages: HashSet<i64>,
    targets: HashSet<i64>,
}

impl Graph {
    /// Without the links of the pages that are `gone`.
    pub async fn read(conn: &mut Conn, namespace: &NamespaceId, gone: &HashSet<i64>) -> Result<Self> {
        let mut graph = Self::default();
        let mut rows = conn.rows(sql!("SELECT page, links FROM page_links WHERE namespace_id = $1", namespace));
        while let Some(row) = rows.try_next().await? {
            let page = row.try_get("page")?;
            graph.pages.insert(page);
            if !gone.contains(&page) {
                let (links, _) = row.try_get::<&[u8], _>("links")?.as_chunks();
                graph.targets.extend(links.iter().copied().map(i64::from_le_bytes));
            }
        }
        Ok(graph)
    }

    pub fn knows_links_of(&self, page: &str) -> bool {
        self.pages.contains(&digest(page))
    }

    pub fn links_to(&self, url: &str) -> bool {
        self.targets.contains(&digest(url))
    }
}
