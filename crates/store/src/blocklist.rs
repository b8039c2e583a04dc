//! URLs that a namespace must never hold.

use percent_encoding::percent_decode_str;
use wildmatch::WildMatchPattern;

use crate::database::Conn;
use crate::documents::remove;
use crate::sql::{Sql, sql};
use crate::{Access, DocumentId, EntryId, Listing, Paging, Result, Store, Timestamp, audit, namespaces};

/// One entry of a blocklist.
#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Block {
    /// The entry's id.
    pub id: EntryId,
    /// A URL, or a glob on URLs or on paths.
    pub pattern: String,
    /// When it was added.
    pub created_at: Timestamp,
}

/// A namespace's entries, ready to match. It errs toward blocking: scheme, case and percent-encoding are ignored.
#[derive(Clone, Debug, Default)]
pub struct Blocklist(Vec<WildMatchPattern<'*', '\0'>>);

fn comparable(url: &str) -> String {
    let url = percent_decode_str(url).decode_utf8_lossy().to_lowercase();
    url.trim_start_matches("https://").trim_start_matches("http://").to_owned()
}

impl Blocklist {
    fn new(patterns: &[String]) -> Self {
        Self(patterns.iter().map(|pattern| WildMatchPattern::new(&comparable(pattern))).collect())
    }

    pub(crate) async fn read(conn: &mut Conn, account: &str, namespace: &str) -> Result<Self> {
        Ok(Self::new(&conn.column(entries(account, namespace).after("SELECT pattern")).await?))
    }

    /// Whether an entry matches the URL, as documents record it, or its path.
    pub fn matches(&self, url: &str) -> bool {
        let url = comparable(url);
        // Recorded URLs have lost their trailing slash, and `/sealed/*` is meant to cover `/sealed/` too.
        [format!("{url}/"), url].iter().any(|url| {
            let path = url.find('/').map_or("", |at| &url[at..]);
            self.0.iter().any(|pattern| pattern.matches(url) || pattern.matches(path))
        })
    }
}

fn entries(account: &str, namespace: &str) -> Sql {
    sql!(" FROM blocklist WHERE account = $1 AND namespace = $2", account, namespace)
}

impl Store {
    /// Adds an entry and deletes the documents that it matches. Returns how many those were.
    pub async fn block(&self, access: &Access, namespace: &str, pattern: &str) -> Result<(Block, usize)> {
        let mut tx = self.db.write().await?;
        let id = namespaces::lock_named(&mut tx, &access.account, namespace).await?.id;
        let same = entries(&access.account, namespace).and_eq("pattern", Some(pattern)).after("SELECT *");
        let block: Block = match tx.optional(same).await? {
            Some(block) => block,
            None => {
                let insert = "INSERT INTO blocklist (id, account, namespace, pattern, created_at)
                              VALUES ($1, $2, $3, $4, $5) RETURNING *";
                tx.one(sql!(insert, EntryId::generate(), access.account, namespace, pattern, tx.now)).await?
            }
        };
        let crawled = "SELECT d.id, d.source_url, o.answered_url FROM documents d
                       JOIN origins o ON o.document_id = d.id WHERE d.namespace_id = $1";
        let crawled: Vec<(DocumentId, String, String)> = tx.all(sql!(crawled, id)).await?;
        let list = Blocklist::new(&[pattern.to_owned()]);
        let matching = crawled.into_iter().filter(|(_, url, answered)| list.matches(url) || list.matches(answered));
        let deleted: Vec<_> = matching.map(|(id, ..)| id).collect();
        remove::documents(&mut tx, &deleted).await?;
        audit::commit(tx, access, "blocklist.add", &block.id).await?;
        self.delete_copies(&deleted).await?;
        Ok((block, deleted.len()))
    }

    /// A page of a namespace's entries.
    pub async fn blocks(&self, access: &Access, namespace: &str, paging: &Paging) -> Result<Listing<Block>> {
        self.newest_first(entries(&access.account, namespace), paging).await
    }

    /// All of a namespace's entries, to match URLs against.
    pub async fn blocklist(&self, account: &str, namespace: &str) -> Result<Blocklist> {
        Blocklist::read(&mut self.db.read().await?, account, namespace).await
    }

    /// Removes an entry, and tells whether there was one.
    pub async fn unblock(&self, access: &Access, namespace: &str, id: &EntryId) -> Result<bool> {
        let delete = entries(&access.account, namespace).and_eq("id", Some(id)).after("DELETE");
        self.delete_audited(access, delete, "blocklist.remove", id.as_str()).await
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn entries_match_urls_and_paths_however_they_are_spelled() {
        let list = ["https://court.test/order?id=7", "/sealed/*", "*josé-doe*"].map(String::from);
        let list = Blocklist::new(&list);
        for url in ["http://Court.test/order?id=7", "https://a.test/sealed", "https://a.test/x/Jos%C3%A9-Doe.pdf"] {
            assert!(list.matches(url), "{url}");
        }
        for url in ["https://court.test/order?id=70", "https://court.test/orderXid=7", "https://a.test/un/sealed/1"] {
            assert!(!list.matches(url), "{url}");
        }
    }
}
