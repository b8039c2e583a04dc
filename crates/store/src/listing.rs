//! Lists that are read a page at a time, from a cursor.

use crate::database::{Conn, Row};
use crate::sql::{Sql, values};
use crate::{Error, Result, Store, Timestamp};

/// Which page of a list is wanted.
#[derive(Clone, Debug)]
pub struct Paging {
    /// The most items to return.
    pub limit: usize,
    /// The id of the last item of the page before.
    pub after: Option<String>,
}

/// One page of a list.
#[derive(Clone, Debug)]
pub struct Listing<T> {
    /// The items, in the list's order.
    pub items: Vec<T>,
    /// Whether more follow.
    pub has_more: bool,
}

impl Paging {
    /// The whole list at once.
    pub const ALL: Self = Self { limit: i32::MAX as usize, after: None };

    /// The first `limit` items.
    pub fn first(limit: usize) -> Self {
        Self { limit, after: None }
    }

    /// One row more than is wanted shows whether more follow.
    pub(crate) fn limit_clause(&self) -> String {
        format!(" LIMIT {}", self.limit + 1)
    }

    pub(crate) fn cut<T>(&self, mut items: Vec<T>) -> Listing<T> {
        let has_more = items.len() > self.limit;
        items.truncate(self.limit);
        Listing { items, has_more }
    }

    /// Where a list of numbered parts goes on. Their ids are `{parent}:{position}`.
    pub(crate) fn next_position(&self, parent: &str) -> Result<i64> {
        let Some(after) = &self.after else { return Ok(0) };
        let position = after.strip_prefix(parent).and_then(|rest| rest.strip_prefix(':')?.parse::<u32>().ok());
        position.map(|position| i64::from(position) + 1).ok_or_else(|| Error::UnknownCursor(after.clone()))
    }

    /// The page of a short list that is already in memory.
    pub fn select<T>(&self, mut items: Vec<T>, id: impl Fn(&T) -> &str) -> Result<Listing<T>> {
        if let Some(after) = &self.after {
            let at = items.iter().position(|item| id(item) == after);
            items.drain(..=at.ok_or_else(|| Error::UnknownCursor(after.clone()))?);
        }
        Ok(self.cut(items))
    }
}

impl Paging {
    /// The query for this page of `rows` (a `FROM … WHERE …`), newest first.
    /// The cursor must be among `rows`, but need not pass `filter`.
    pub(crate) async fn newest_of(&self, conn: &mut Conn, rows: Sql, filter: impl FnOnce(Sql) -> Sql) -> Result<Sql> {
        let mut page = filter(rows.clone());
        if let Some(after) = &self.after {
            let cursor = conn.optional(rows.and_eq("id", Some(after)).after("SELECT created_at")).await?;
            let (created_at,): (Timestamp,) = cursor.ok_or_else(|| Error::UnknownCursor(after.clone()))?;
            page = page.push(" AND (created_at, id) < ").tuple(values![created_at, after]);
        }
        Ok(page.push(" ORDER BY created_at DESC, id DESC").push(&self.limit_clause()))
    }
}

impl Store {
    pub(crate) async fn newest_first<T: Row>(&self, rows: Sql, paging: &Paging) -> Result<Listing<T>> {
        let mut conn = self.db.read().await?;
        let page = paging.newest_of(&mut conn, rows, std::convert::identity).await?;
        Ok(paging.cut(conn.all(page.after("SELECT *")).await?))
    }
}
