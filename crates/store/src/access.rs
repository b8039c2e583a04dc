//! Who is calling, and which rows they may see.

use crate::sql::{Sql, sql};

/// The reach of a caller. Every read and change on a user's behalf takes one.
#[derive(Clone, Debug)]
pub struct Access {
    /// The account's name.
    pub account: String,
    /// The namespaces that the caller is limited to; empty for all.
    pub namespaces: Vec<String>,
    /// How the audit log names the caller: a key's id, for one.
    pub actor: String,
}

impl Access {
    /// Access to all that an account has.
    pub fn whole(account: &str, actor: &str) -> Self {
        Self { account: account.to_owned(), namespaces: Vec::new(), actor: actor.to_owned() }
    }

    /// Whether the caller may use the namespace of this name.
    pub fn allows(&self, namespace: &str) -> bool {
        self.namespaces.is_empty() || self.namespaces.iter().any(|name| name == namespace)
    }

    /// `FROM table WHERE …`, for the account's rows.
    pub(crate) fn owned(&self, table: &str) -> Sql {
        sql!(format!(" FROM {table} WHERE account = $1"), self.account)
    }

    /// The same, for the rows whose namespace (in `column`) the caller may use.
    pub(crate) fn visible(&self, table: &str, column: &str) -> Sql {
        let rows = self.owned(table);
        if self.namespaces.is_empty() { rows } else { rows.and_in(column, &self.namespaces) }
    }

    /// `SELECT *` of the visible row with this id.
    pub(crate) fn row(&self, table: &str, id: &str) -> Sql {
        self.visible(table, "namespace").and_eq("id", Some(id)).after("SELECT *")
    }
}
