//! Namespaces. A namespace's row is never deleted: it is the lock and the counter for all that the namespace holds.

use crate::database::Conn;
use crate::documents::{remove, replaced};
use crate::sql::sql;
use crate::{Access, Error, IndexId, Job, NamespaceId, Result, Store, Timestamp, audit, jobs, keys};

/// A namespace, and how far its content has come.
#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Namespace {
    /// Names it across accounts.
    pub id: NamespaceId,
    /// The account that it belongs to.
    pub account: String,
    /// Its name within the account.
    pub name: String,
    /// Names its search index.
    pub index_id: IndexId,
    /// The model that made its vectors; empty while they are being replaced.
    pub embedder: String,
    /// Raised by every change to its chunks.
    pub version: i64,
    /// An index older than this version can no longer catch up.
    pub pruned_version: i64,
    /// The number that its next chunk gets.
    pub next_chunk: i64,
    /// How many chunks it holds.
    pub chunk_count: i64,
}

impl Namespace {
    /// Fails if the namespace holds vectors that those of `embedder` cannot be compared with.
    pub fn check_embedder(&self, embedder: &str) -> Result<()> {
        let fits = self.chunk_count == 0 || self.embedder == embedder;
        if fits { Ok(()) } else { Err(Error::OtherEmbedder(self.name.clone())) }
    }
}

/// How much a namespace holds.
#[derive(Clone, Debug, sqlx::FromRow)]
pub struct NamespaceCounts {
    /// The namespace's name.
    pub name: String,
    /// Documents in any status.
    pub document_count: i64,
    /// Those of them that are ready.
    pub ready_count: i64,
    /// Indexed chunks.
    pub chunk_count: i64,
    /// When it was first used.
    pub created_at: Timestamp,
}

pub(crate) async fn lock(tx: &mut Conn, id: &NamespaceId) -> Result<Namespace> {
    let namespace = tx.lock(sql!("SELECT * FROM namespaces WHERE id = $1", id)).await?;
    namespace.ok_or(Error::Database(sqlx::Error::RowNotFound))
}

/// Locks the namespace of this name, which is made if it is new.
pub(crate) async fn lock_named(tx: &mut Conn, account: &str, name: &str) -> Result<Namespace> {
    keys::ensure_account(tx, account).await?;
    let upsert = "INSERT INTO namespaces (id, account, name, index_id, created_at) VALUES ($1, $2, $3, $4, $5)
                  ON CONFLICT (account, name) DO UPDATE SET version = namespaces.version RETURNING *";
    tx.one(sql!(upsert, NamespaceId::generate(), account, name, IndexId::generate(), tx.now)).await
}

/// Counts `count` more chunks in, and returns the number of the first.
pub(crate) async fn allot_chunks(tx: &mut Conn, id: &NamespaceId, count: i64) -> Result<i64> {
    let allot = "UPDATE namespaces SET version = version + 1, next_chunk = next_chunk + $2,
                 chunk_count = chunk_count + $2 WHERE id = $1 RETURNING next_chunk - $2";
    tx.scalar(sql!(allot, id, count)).await
}

/// Makes every node drop its index of the namespace and build another.
pub(crate) async fn retire_index(tx: &mut Conn, id: &NamespaceId) -> Result<()> {
    tx.execute(sql!("UPDATE namespaces SET index_id = $2 WHERE id = $1", id, IndexId::generate())).await.map(drop)
}

impl Store {
    /// The caller's namespace of this name, if it was ever used.
    pub async fn namespace(&self, access: &Access, name: &str) -> Result<Option<Namespace>> {
        let select = access.visible("namespaces", "name").and_eq("name", Some(name)).after("SELECT *");
        self.db.read().await?.optional(select).await
    }

    /// The namespaces of all accounts.
    pub async fn all_namespaces(&self) -> Result<Vec<Namespace>> {
        self.db.read().await?.all(sql!("SELECT * FROM namespaces ORDER BY account, name")).await
    }

    /// The caller's namespaces that hold documents, newest first.
    pub async fn namespace_counts(&self, access: &Access) -> Result<Vec<NamespaceCounts>> {
        let select = access.visible("namespaces n", "name").push(" ORDER BY created_at DESC, name DESC").after(
            "SELECT name, chunk_count, created_at,
                    (SELECT count(*) FROM documents d WHERE d.namespace_id = n.id) AS document_count,
                    (SELECT count(*) FROM documents d WHERE d.namespace_id = n.id AND status = 'ready') AS ready_count",
        );
        let mut namespaces: Vec<NamespaceCounts> = self.db.read().await?.all(select).await?;
        namespaces.retain(|namespace| namespace.document_count > 0);
        Ok(namespaces)
    }

    /// Whether the caller has a namespace of this name with a document in it.
    pub async fn holds_documents(&self, access: &Access, name: &str) -> Result<bool> {
        let select = access.visible("documents", "namespace").and_eq("namespace", Some(name)).push(" LIMIT 1");
        Ok(!self.db.read().await?.column::<String>(select.after("SELECT id")).await?.is_empty())
    }

    /// Cancels a namespace's jobs and deletes its documents, and returns how many those were.
    /// Its blocklist stays. Its sources are paused, or their next runs would fill it again.
    pub async fn delete_namespace(&self, access: &Access, name: &str) -> Result<Option<usize>> {
        let Some(Namespace { id, .. }) = self.namespace(access, name).await? else { return Ok(None) };
        let mut tx = self.db.write().await?;
        lock(&mut tx, &id).await?;
        let running = sql!("SELECT * FROM jobs WHERE status = 'processing' AND namespace_id = $1", id);
        let running: Vec<Job> = tx.all(running).await?;
        for job in &running {
            jobs::cancel(&mut tx, job).await?;
        }
        let deleted = remove::everything(&mut tx, &id).await?;
        let replaced = replaced::forget(&mut tx, sql!(" FROM replaced_files WHERE namespace_id = $1", id)).await?;
        let pause = "UPDATE sources SET paused_at = $3 WHERE account = $1 AND namespace = $2 AND paused_at IS NULL";
        let paused = tx.execute(sql!(pause, access.account, name, tx.now)).await?;
        if deleted.is_empty() && replaced.is_empty() && running.is_empty() && paused == 0 {
            return Ok(None);
        }
        retire_index(&mut tx, &id).await?;
        audit::commit(tx, access, "namespace.delete", name).await?;
        self.delete_copies(&deleted).await?;
        self.delete_copies(&replaced).await?;
        Ok(Some(deleted.len()))
    }

    /// Says which model's vectors the namespace holds. While the name is empty, nobody searches it or adds to it.
    pub async fn set_embedder(&self, id: &NamespaceId, embedder: &str) -> Result<()> {
        let mut tx = self.db.write().await?;
        tx.execute(sql!("UPDATE namespaces SET embedder = $2 WHERE id = $1", id, embedder)).await?;
        retire_index(&mut tx, id).await?;
        tx.commit().await
    }
}
