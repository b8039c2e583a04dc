//! An upload replaces its namesakes. The file that it replaces stops being a document, but can be had back for a while.

use super::remove;
use crate::database::Conn;
use crate::sql::{Sql, sql, values};
use crate::{
    Access, DAY, Document, DocumentId, DocumentStatus, Listing, Paging, Result, Store, Timestamp, audit, namespaces,
};

const KEPT_DAYS: u32 = 30;

/// A file that was an upload's document until another took its place.
#[derive(Clone, Debug, sqlx::FromRow)]
pub struct ReplacedFile {
    /// The id that its document had, under which its copy is still stored.
    pub id: DocumentId,
    /// The name of its namespace.
    pub namespace: String,
    /// The last component of its path.
    pub filename: String,
    /// The name by which it was replaced.
    pub path: String,
    /// The usual extension of its format.
    pub format: String,
    /// The document that took its place. `None` if it left a folder that the namespace is kept equal to.
    pub replaced_by: Option<DocumentId>,
    /// When it was uploaded.
    pub uploaded_at: Timestamp,
    /// When it was replaced.
    #[sqlx(rename = "created_at")]
    pub replaced_at: Timestamp,
}

impl ReplacedFile {
    /// When it is deleted for good.
    pub fn expires_at(&self) -> Timestamp {
        self.replaced_at + DAY * KEPT_DAYS
    }
}

/// Whether `newer` is to take the place of `older`, a document with the same file name.
fn supersedes(newer: &Document, older: &Document) -> bool {
    // Earlier formats did not keep the folder, so such a file yields to its name in any folder.
    let is_namesake = older.upload_path.is_none() || older.upload_path == newer.upload_path;
    let turn = |document: &Document| (document.created_at, document.job_id.to_string());
    // The files of one job share a turn, so both of two namesakes in one request stay.
    newer.replaces != 0 && is_namesake && turn(older) < turn(newer)
}

/// Lets an upload that has just become ready replace its earlier namesakes, or be replaced by a later one that was
/// ready first. Returns the failed namesakes, which are of no more use.
pub(super) async fn settle(tx: &mut Conn, id: &DocumentId) -> Result<Vec<DocumentId>> {
    let upload: Document = tx.one(sql!("SELECT * FROM documents WHERE id = $1", id)).await?;
    let select = "SELECT * FROM documents WHERE namespace_id = $1 AND filename = $2 AND source_type = 'upload'";
    let namesakes: Vec<Document> = tx.all(sql!(select, upload.namespace_id, upload.filename)).await?;
    let mut failed = Vec::new();
    for older in namesakes.iter().filter(|older| supersedes(&upload, older)) {
        match older.status {
            DocumentStatus::Ready => set_aside(tx, older, Some(id)).await?,
            DocumentStatus::Failed => failed.push(older.id.clone()),
            DocumentStatus::Processing => {}
        }
    }
    if let Some(newer) =
        namesakes.iter().find(|newer| newer.status == DocumentStatus::Ready && supersedes(newer, &upload))
    {
        set_aside(tx, &upload, Some(&newer.id)).await?;
    }
    Ok(failed)
}

async fn set_aside(tx: &mut Conn, document: &Document, successor: Option<&DocumentId>) -> Result<()> {
    remove::chunks(tx, document).await?;
    let keep = "INSERT INTO replaced_files
                    (id, account, namespace, namespace_id, filename, path, format, replaced_by, uploaded_at, created_at)
                SELECT id, account, namespace, namespace_id, filename, coalesce(upload_path, filename), format, $2,
                       created_at, $3
                FROM documents WHERE id = $1";
    tx.execute(sql!(keep, document.id, successor, tx.now)).await?;
    tx.execute(sql!("DELETE FROM documents WHERE id = $1", document.id)).await.map(drop)
}

/// Deletes the replaced files that `rows` (a `FROM … WHERE …`) selects. The caller deletes their copies after its commit.
pub(crate) async fn forget(tx: &mut Conn, rows: Sql) -> Result<Vec<DocumentId>> {
    let ids: Vec<DocumentId> = tx.column(rows.after("DELETE").push(" RETURNING id")).await?;
    tx.insert("doomed_copies (document_id)", ids.iter().map(|id| values![id]).collect(), "").await?;
    Ok(ids)
}

impl Store {
    /// One of the caller's replaced files.
    pub async fn replaced_file(&self, access: &Access, id: &DocumentId) -> Result<Option<ReplacedFile>> {
        self.db.read().await?.optional(access.row("replaced_files", id.as_str())).await
    }

    /// A page of the caller's replaced files, in one namespace or in all.
    pub async fn replaced_files(
        &self,
        access: &Access,
        namespace: Option<&str>,
        paging: &Paging,
    ) -> Result<Listing<ReplacedFile>> {
        self.newest_first(access.visible("replaced_files", "namespace").and_eq("namespace", namespace), paging).await
    }

    /// Deletes a replaced file before its time, and tells whether there was one.
    pub async fn delete_replaced_file(&self, access: &Access, id: &DocumentId) -> Result<bool> {
        let mut tx = self.db.write().await?;
        let deleted = forget(&mut tx, access.visible("replaced_files", "namespace").and_eq("id", Some(id))).await?;
        if !deleted.is_empty() {
            audit::commit(tx, access, "replaced_file.delete", id).await?;
            self.delete_copies(&deleted).await?;
        }
        Ok(!deleted.is_empty())
    }

    pub(crate) async fn delete_expired_files(&self, now: Timestamp) -> Result<()> {
        let mut tx = self.db.write().await?;
        let expired =
            forget(&mut tx, sql!(" FROM replaced_files WHERE created_at < $1", now - DAY * KEPT_DAYS)).await?;
        tx.commit().await?;
        self.delete_copies(&expired).await
    }

    /// All of a namespace's uploads, newest first.
    pub async fn uploads(&self, access: &Access, namespace: &str) -> Result<Vec<Document>> {
        let rows = access.visible("documents", "namespace").and_eq("namespace", Some(namespace));
        let select = rows.push(" AND source_type = 'upload' ORDER BY created_at DESC, id DESC").after("SELECT *");
        self.db.read().await?.all(select).await
    }

    /// Takes a ready upload out of use as if it had been replaced, so that it can be put back.
    pub async fn withdraw(&self, access: &Access, upload: &Document) -> Result<()> {
        let mut tx = self.db.write().await?;
        namespaces::lock(&mut tx, &upload.namespace_id).await?;
        let Some(upload) = super::publish::in_status(&mut tx, &upload.id, "ready").await? else { return Ok(()) };
        set_aside(&mut tx, &upload, None).await?;
        audit::commit(tx, access, "document.withdraw", &upload.id).await
    }
}
