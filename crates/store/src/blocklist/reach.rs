//! Which of a namespace's documents a blocklist covers: by address or name, through a redirect, or as the same text.

use std::collections::{HashMap, HashSet};

use super::pattern::Address;
use super::{Blocklist, Trace};
use crate::database::Conn;
use crate::documents::replaced;
use crate::sql::sql;
use crate::{DocumentId, NamespaceId, PageRow, Result, Sight};

pub(super) const ROWS: &str = "job_id IN (SELECT id FROM jobs WHERE namespace_id = $1)";

#[derive(Clone, sqlx::FromRow)]
pub(super) struct Held {
    pub id: DocumentId,
    /// Its URL, or the path of an upload.
    pub filename: String,
    /// `None` for an upload.
    pub answered_url: Option<String>,
    linked_as: Option<String>,
    depth: Option<i64>,
    format: String,
    first_chunk: i64,
    chunk_count: i64,
    /// The digest of its first chunk.
    opening: Option<i64>,
}

impl Held {
    fn is_named_by(&self, list: &Blocklist) -> bool {
        match &self.answered_url {
            Some(url) => list.matches(url) || list.matches(&self.filename),
            None => list.matches_upload(&self.filename),
        }
    }

    /// Sites send visitors to the home page for all that they have taken down.
    fn is_start_page(&self) -> bool {
        self.depth == Some(0) && self.format == "html"
    }

    async fn text(&self, conn: &mut Conn, namespace: &NamespaceId) -> Result<Trace> {
        let select = "SELECT text FROM chunks WHERE namespace_id = $1 AND number >= $2 AND number < $3 ORDER BY number";
        let select = sql!(select, namespace, self.first_chunk, self.first_chunk + self.chunk_count);
        Ok(Trace::text(conn.column(select).await?.iter()))
    }
}

pub(super) struct Reach {
    pub documents: Vec<Held>,
    pub traces: Vec<Trace>,
    /// How many documents the namespace has.
    pub total: usize,
}

/// Where crawls have seen the URLs on the list lead, and the pages of which those are copies.
async fn led_to(conn: &mut Conn, namespace: &NamespaceId, list: &Blocklist) -> Result<HashSet<String>> {
    let select = format!("SELECT DISTINCT url, leads_to, sight FROM pages WHERE {ROWS} AND leads_to IS NOT NULL");
    let steps: Vec<(String, String, Option<Sight>)> = conn.all(sql!(select, namespace)).await?;
    let ends: HashSet<&String> = steps.iter().filter(|(from, ..)| list.matches(from)).map(|(_, to, _)| to).collect();
    let copies = steps.iter().filter(|(from, _, sight)| *sight == Some(Sight::Copy) && ends.contains(from));
    Ok(copies.map(|(_, original, _)| original).chain(ends.iter().copied()).cloned().collect())
}

pub(super) async fn find(conn: &mut Conn, namespace: &NamespaceId, list: &Blocklist) -> Result<Reach> {
    let select = "SELECT d.id, coalesce(d.upload_path, d.filename) AS filename, o.answered_url, o.linked_as, o.depth,
                         d.format, d.first_chunk, d.chunk_count, c.digest AS opening
                  FROM documents d LEFT JOIN origins o ON o.document_id = d.id
                  LEFT JOIN chunks c ON c.namespace_id = d.namespace_id AND c.number = d.first_chunk AND d.chunk_count > 0
                  WHERE d.namespace_id = $1 ORDER BY d.filename, d.id";
    let all: Vec<Held> = conn.all(sql!(select, namespace)).await?;
    let led_to = led_to(conn, namespace, list).await?;

    let mut reach = Reach { documents: Vec::new(), traces: Vec::new(), total: all.len() };
    let mut others = Vec::new();
    for document in all {
        let is_led_to = led_to.contains(&document.filename) || document.linked_as.iter().any(|link| list.matches(link));
        if document.is_named_by(list) {
            reach.documents.push(document);
        } else if is_led_to && !document.is_start_page() {
            let Address { place, query } = Address::new(&document.filename);
            reach.traces.push(Trace::address(&place, &query));
            reach.documents.push(document);
        } else {
            others.push(document);
        }
    }

    // Only documents that open alike have to be read and compared.
    let mut texts = HashMap::<i64, HashSet<Trace>>::new();
    for document in &reach.documents {
        if let Some(opening) = document.opening {
            texts.entry(opening).or_default().insert(document.text(conn, namespace).await?);
        }
    }
    for document in others {
        if let Some(alike) = document.opening.and_then(|opening| texts.get(&opening))
            && alike.contains(&document.text(conn, namespace).await?)
        {
            reach.documents.push(document);
        }
    }
    reach.traces.extend(texts.into_values().flatten());
    Ok(reach)
}

/// Deletes the earlier versions of blocked uploads, which could otherwise be downloaded, and returns their ids.
pub(super) async fn forget_replaced(
    tx: &mut Conn,
    namespace: &NamespaceId,
    list: &Blocklist,
    deleted: &[Held],
) -> Result<Vec<DocumentId>> {
    let deleted: HashSet<&String> = deleted.iter().map(|document| &document.filename).collect();
    let rows = sql!(" FROM replaced_files WHERE namespace_id = $1", namespace);
    let mut paths: Vec<String> = tx.column(rows.clone().after("SELECT DISTINCT path")).await?;
    paths.retain(|path| deleted.contains(path) || list.matches_upload(path));
    let mut forgotten = Vec::new();
    for batch in paths.chunks(500) {
        forgotten.extend(replaced::forget(tx, rows.clone().and_in("path", batch)).await?);
    }
    Ok(forgotten)
}

/// Marks the rows of blocked URLs in every report, and wipes the text of the links to them, which may name a party.
pub(super) async fn scrub(tx: &mut Conn, namespace: &NamespaceId, list: &Blocklist, deleted: &[Held]) -> Result<()> {
    let deleted: HashSet<&String> = deleted.iter().map(|document| &document.filename).collect();
    let mut urls: Vec<String> =
        tx.column(sql!(format!("SELECT DISTINCT url FROM pages WHERE {ROWS}"), namespace)).await?;
    urls.retain(|url| deleted.contains(url) || list.matches(url));
    for batch in urls.chunks(500) {
        let links = sql!(format!("UPDATE pages SET link_text = '' WHERE {ROWS}"), namespace);
        tx.execute(links.and_in("leads_to", batch)).await?;
        let block = format!(
            "UPDATE pages SET link_text = '', outcome = 'out_of_scope', detail = $2, document_id = NULL, change = NULL
             WHERE {ROWS}"
        );
        tx.execute(sql!(block, namespace, PageRow::BLOCKED).and_in("url", batch)).await?;
    }
    Ok(())
}
