//! Pages and files that a namespace must never hold.

pub(crate) mod links;
mod pattern;
mod reach;
mod traces;

use std::collections::HashSet;

use sha2::{Digest, Sha256};

use self::pattern::Address;
pub use self::pattern::Pattern;
pub(crate) use self::traces::Trace;
use crate::database::Conn;
use crate::documents::remove;
use crate::jobs::refresh::policy;
use crate::sql::{Sql, sql};
use crate::{Access, DocumentId, EntryId, Listing, Namespace, Paging, Result, Store, Timestamp, audit, namespaces};

/// One entry of a blocklist.
#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Block {
    /// The entry's id.
    pub id: EntryId,
    /// What it matches: see [`Pattern`].
    pub pattern: String,
    /// When it was added.
    pub created_at: Timestamp,
}

impl Block {
    /// Its pattern for the host `to`, if it names the host `from`.
    pub fn rehosted(&self, from: &str, to: &str) -> Option<String> {
        pattern::rehosted(&self.pattern, from, to)
    }
}

/// What an entry would delete.
#[derive(Clone, Debug, Default)]
pub struct BlockPreview {
    /// The documents, each with its URL or file name.
    pub documents: Vec<(DocumentId, String)>,
    /// How many documents the namespace has.
    pub total: usize,
}

impl BlockPreview {
    /// Whether that is most of the namespace, and more than a few.
    pub fn is_wide(&self) -> bool {
        policy::is_most(self.documents.len(), self.total)
    }
}

/// A namespace's entries, ready to match.
#[derive(Clone, Debug, Default)]
pub struct Blocklist {
    patterns: Vec<Pattern>,
    /// Where blocked links were found to lead.
    addresses: HashSet<Trace>,
}

impl Blocklist {
    fn of(pattern: &str) -> Self {
        Self { patterns: vec![Pattern::new(pattern)], addresses: HashSet::new() }
    }

    pub(crate) async fn read(conn: &mut Conn, account: &str, namespace: &str) -> Result<Self> {
        let patterns: Vec<String> = conn.column(entries(account, namespace).after("SELECT pattern")).await?;
        if patterns.is_empty() {
            return Ok(Self::default());
        }
        let addresses = traces::addresses(conn, account, namespace).await?;
        Ok(Self { patterns: patterns.iter().map(|pattern| Pattern::new(pattern)).collect(), addresses })
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.patterns.is_empty()
    }

    /// Whether an entry matches the URL.
    pub fn matches(&self, url: &str) -> bool {
        if self.is_empty() {
            return false;
        }
        let address = Address::new(url);
        self.patterns.iter().any(|pattern| pattern.matches(&address))
            || (!self.addresses.is_empty()
                && Trace::marking(&address).iter().any(|trace| self.addresses.contains(trace)))
    }

    pub(crate) fn matches_upload(&self, name: &str) -> bool {
        self.matches(&format!("/{name}"))
    }
}

fn entries(account: &str, namespace: &str) -> Sql {
    sql!(" FROM blocklist WHERE account = $1 AND namespace = $2", account, namespace)
}

async fn add(tx: &mut Conn, namespace: &Namespace, pattern: &str) -> Result<Block> {
    let same = entries(&namespace.account, &namespace.name).and_eq("pattern", Some(pattern)).after("SELECT *");
    if let Some(block) = tx.optional(same).await? {
        return Ok(block);
    }
    let insert = "INSERT INTO blocklist (id, account, namespace, pattern, created_at)
                  VALUES ($1, $2, $3, $4, $5) RETURNING *";
    tx.one(sql!(insert, EntryId::generate(), namespace.account, namespace.name, pattern, tx.now)).await
}

/// Gives the namespace `to` the entries of `from` as well, and returns its crawled documents that it now blocks.
/// Its uploads are spared: unlike pages, they could not be had again if an entry turned out too wide for them.
pub(crate) async fn copy(tx: &mut Conn, from: &Namespace, to: &Namespace) -> Result<Vec<DocumentId>> {
    for block in tx.all::<Block>(entries(&from.account, &from.name).after("SELECT *")).await? {
        let copy = add(tx, to, &block.pattern).await?;
        traces::copy(tx, &block.id, &copy.id).await?;
    }
    let list = Blocklist::read(tx, &to.account, &to.name).await?;
    let mut blocked = reach::find(tx, &to.id, &list).await?.documents;
    blocked.retain(|document| document.answered_url.is_some());
    reach::scrub(tx, &to.id, &list, &blocked).await?;
    Ok(blocked.into_iter().map(|document| document.id).collect())
}

impl Store {
    /// Adds an entry and deletes the documents that it covers. Returns how many those were.
    pub async fn block(&self, access: &Access, namespace: &str, pattern: &str) -> Result<(Block, usize)> {
        let mut tx = self.db.write().await?;
        let namespace = namespaces::lock_named(&mut tx, &access.account, namespace).await?;
        let block = add(&mut tx, &namespace, pattern).await?;
        let list = Blocklist::of(pattern);
        let reach = reach::find(&mut tx, &namespace.id, &list).await?;
        traces::keep(&mut tx, &block.id, &reach.traces).await?;
        let mut deleted: Vec<_> = reach.documents.iter().map(|document| document.id.clone()).collect();
        remove::documents(&mut tx, &deleted).await?;
        reach::scrub(&mut tx, &namespace.id, &list, &reach.documents).await?;
        deleted.extend(reach::forget_replaced(&mut tx, &namespace.id, &list, &reach.documents).await?);
        audit::commit(tx, access, "blocklist.add", &block.id).await?;
        let traced = self.trace_copies(&block.id, &deleted).await;
        self.delete_copies(&deleted).await.and(traced)?;
        Ok((block, reach.documents.len()))
    }

    /// After the commit, so that no lock is held while a bucket is read. A copy that is gone by then leaves its text's trace.
    async fn trace_copies(&self, block: &EntryId, documents: &[DocumentId]) -> Result<()> {
        let mut found = Vec::new();
        for id in documents {
            match self.copies.get(id).await {
                Err(error) if error.is_missing_copy() => {}
                copy => found.push(Trace::bytes(&Sha256::digest(copy?))),
            }
        }
        let mut tx = self.db.write().await?;
        traces::keep(&mut tx, block, &found).await?;
        tx.commit().await
    }

    /// What an entry would delete. Nothing changes.
    pub async fn preview_block(&self, access: &Access, namespace: &str, pattern: &str) -> Result<BlockPreview> {
        let Some(namespace) = self.namespace(access, namespace).await? else { return Ok(BlockPreview::default()) };
        let reach = reach::find(&mut self.db.snapshot().await?, &namespace.id, &Blocklist::of(pattern)).await?;
        let documents = reach.documents.into_iter().map(|document| (document.id, document.filename));
        Ok(BlockPreview { documents: documents.collect(), total: reach.total })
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
