//! The log of who deleted or changed what. An entry commits with the change that it records.

use std::fmt::Display;

use crate::database::Conn;
use crate::sql::{Sql, values};
use crate::{Access, EntryId, Listing, Paging, Result, Store, Timestamp};

/// One change.
#[derive(Clone, Debug, sqlx::FromRow)]
pub struct AuditEntry {
    /// The entry's id.
    pub id: EntryId,
    /// The id of the key that made the change, or `command line`.
    pub actor: String,
    /// What was done, as `document.delete`.
    pub action: String,
    /// The id or name of what it was done to. Never its text or URL, which may be why it was deleted.
    pub subject: String,
    /// When.
    pub created_at: Timestamp,
}

/// Commits `tx` together with its entry in the log.
pub(crate) async fn commit(mut tx: Conn, access: &Access, action: &str, subject: impl Display) -> Result<()> {
    let row = values![EntryId::generate(), access.account, access.actor, action, subject.to_string(), tx.now];
    tx.insert("audit (id, account, actor, action, subject, created_at)", vec![row], "").await?;
    tx.commit().await
}

impl Store {
    /// Runs a `DELETE`, logs it if it found something, and tells whether it did.
    pub(crate) async fn delete_audited(&self, access: &Access, delete: Sql, action: &str, id: &str) -> Result<bool> {
        let mut tx = self.db.write().await?;
        let found = tx.execute(delete).await? > 0;
        if found {
            commit(tx, access, action, id).await?;
        }
        Ok(found)
    }

    /// The account's log.
    pub async fn audit_log(&self, access: &Access, paging: &Paging) -> Result<Listing<AuditEntry>> {
        self.newest_first(access.owned("audit"), paging).await
    }
}
