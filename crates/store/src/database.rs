//! Connections and transactions: the one place where SQLite and PostgreSQL are driven differently.

use std::fs::File;
use std::time::Duration;

use futures::stream::{self, BoxStream, StreamExt, TryStreamExt};
use serde::de::DeserializeOwned;
use sqlx::any::{AnyConnectOptions, AnyPoolOptions, AnyRow};
use sqlx::pool::PoolConnection;
use sqlx::{Any, AnyConnection, AnyPool, AssertSqlSafe, ConnectOptions, Decode, FromRow, Transaction, Type};
use url::Url;

use crate::sql::{Sql, Value, sql};
use crate::{Error, Json, Location, Result, Timestamp};

/// How long a call waits for a connection before it fails, so that overload is refused rather than queued.
const PATIENCE: Duration = Duration::from_secs(15);
const ROWS_PER_INSERT: usize = 32;

/// `secure_delete` overwrites deleted text; `synchronous` makes a commit survive a power cut.
const SQLITE_SETTINGS: &str = "PRAGMA busy_timeout = 15000; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;
    PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON; PRAGMA journal_size_limit = 16777216";
/// A node that freezes inside a transaction must not keep its locks from the others.
const POSTGRES_SETTINGS: &str = "SET idle_in_transaction_session_timeout = '30s'; SET client_min_messages = warning";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Dialect {
    Sqlite,
    Postgres,
}

pub(crate) struct Database {
    pub dialect: Dialect,
    readers: AnyPool,
    writers: AnyPool,
}

impl Database {
    pub async fn connect(location: &Location) -> Result<Self> {
        sqlx::any::install_default_drivers();
        if let Some(url) = &location.database_url {
            if !url.starts_with("postgres://") && !url.starts_with("postgresql://") {
                return Err(Error::UnsupportedUrl("--database-url must start with postgres://"));
            }
            // A pool would retry a refused connection in silence, then report only a time-out.
            drop(url.parse::<AnyConnectOptions>()?.connect().await?);
            let pool = || pool(8, POSTGRES_SETTINGS).connect_lazy(url);
            return Ok(Self { dialect: Dialect::Postgres, readers: pool()?, writers: pool()? });
        }

        let folder = location.data_dir.canonicalize().map_err(Error::at(&location.data_dir))?;
        let file = Url::from_file_path(folder.join("citewell.db")).expect("a canonical path is absolute");
        let url = format!("sqlite://{}?mode=rwc", file.path());
        let pool = |size| pool(size, SQLITE_SETTINGS).test_before_acquire(false);
        // Two processes that switch a new file to WAL together fail at once, whatever the busy time-out.
        let turn = File::open(&folder).map_err(Error::at(&folder))?;
        let _turn = tokio::task::spawn_blocking(move || turn.lock().map(|()| turn)).await;
        let writers = pool(1).connect(&url).await?;
        Ok(Self { dialect: Dialect::Sqlite, readers: pool(6).connect_lazy(&url)?, writers })
    }

    /// A connection on which each statement sees the latest commit.
    pub async fn read(&self) -> Result<Conn> {
        Ok(Conn { link: Link::Plain(self.readers.acquire().await?), now: Timestamp::now(), dialect: self.dialect })
    }

    /// A transaction in which all statements see one moment.
    pub async fn snapshot(&self) -> Result<Conn> {
        let begin = self.choose(
            "BEGIN",
            "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SET LOCAL idle_in_transaction_session_timeout = 0",
        );
        self.begin(&self.readers, begin).await
    }

    /// A transaction that writes. It is rolled back unless committed.
    pub async fn write(&self) -> Result<Conn> {
        self.begin(&self.writers, self.choose("BEGIN IMMEDIATE", "BEGIN")).await
    }

    /// A transaction that no other such transaction overlaps, on any node.
    pub async fn write_alone(&self) -> Result<Conn> {
        let mut tx = self.write().await?;
        if self.dialect == Dialect::Postgres {
            tx.script("SET LOCAL idle_in_transaction_session_timeout = 0; SELECT 1 FROM pg_advisory_xact_lock(7301)")
                .await?;
        }
        Ok(tx)
    }

    async fn begin(&self, pool: &AnyPool, statement: &'static str) -> Result<Conn> {
        let link = Link::Transaction(pool.begin_with(statement).await?);
        let mut tx = Conn { link, now: Timestamp::now(), dialect: self.dialect };
        if self.dialect == Dialect::Postgres {
            // Leases are compared across nodes, so they must all read one clock.
            tx.now = tx.scalar(sql!("SELECT CAST(extract(epoch FROM clock_timestamp()) * 1000 AS BIGINT)")).await?;
        }
        Ok(tx)
    }

    /// Empties SQLite's log, which still holds the pages that deletes have overwritten.
    pub async fn flush_log(&self) -> Result<()> {
        if self.dialect == Dialect::Sqlite {
            // Not waiting for readers: this holds up all writers, and the next call will try again.
            let mut writer =
                Conn { link: Link::Plain(self.writers.acquire().await?), now: Timestamp::now(), dialect: self.dialect };
            let flushed = writer.script("PRAGMA busy_timeout = 0; PRAGMA wal_checkpoint(TRUNCATE)").await;
            writer.script(SQLITE_SETTINGS).await.and(flushed)?;
        }
        Ok(())
    }

    pub fn choose<T>(&self, sqlite: T, postgres: T) -> T {
        match self.dialect {
            Dialect::Sqlite => sqlite,
            Dialect::Postgres => postgres,
        }
    }

    pub async fn close(&self) {
        self.readers.close().await;
        self.writers.close().await;
    }
}

fn pool(size: u32, settings: &'static str) -> AnyPoolOptions {
    AnyPoolOptions::new().max_connections(size).acquire_timeout(PATIENCE).after_connect(move |connection, _| {
        Box::pin(async move { sqlx::Executor::execute(connection, sqlx::raw_sql(settings)).await.map(drop) })
    })
}

enum Link {
    Plain(PoolConnection<Any>),
    Transaction(Transaction<'static, Any>),
}

/// A connection, perhaps inside a transaction.
pub(crate) struct Conn {
    link: Link,
    dialect: Dialect,
    /// When it was taken.
    pub now: Timestamp,
}

pub(crate) trait Row: for<'r> FromRow<'r, AnyRow> + Send + Unpin {}

impl<T: for<'r> FromRow<'r, AnyRow> + Send + Unpin> Row for T {}

impl Conn {
    fn raw(&mut self) -> &mut AnyConnection {
        match &mut self.link {
            Link::Plain(connection) => connection,
            Link::Transaction(transaction) => transaction,
        }
    }

    /// Runs a statement, and returns how many rows it changed.
    pub async fn execute(&mut self, sql: Sql) -> Result<u64> {
        let (text, arguments) = sql.into_parts()?;
        Ok(sqlx::query_with(text, arguments).execute(self.raw()).await?.rows_affected())
    }

    pub async fn script(&mut self, statements: &str) -> Result<()> {
        sqlx::Executor::execute(self.raw(), sqlx::raw_sql(AssertSqlSafe(statements))).await?;
        Ok(())
    }

    pub fn rows(&mut self, sql: Sql) -> BoxStream<'_, Result<AnyRow, sqlx::Error>> {
        match sql.into_parts() {
            Ok((text, arguments)) => sqlx::query_with(text, arguments).fetch(self.raw()),
            Err(error) => stream::once(async { Err(error) }).boxed(),
        }
    }

    pub async fn all<T: Row>(&mut self, sql: Sql) -> Result<Vec<T>> {
        Ok(self.rows(sql).map(|row| T::from_row(&row?)).try_collect().await?)
    }

    /// The `columns` of all the rows of a query, in no set order. They travel as one JSON value, because the driver
    /// spends several times longer on handing over a row than the database does on finding it.
    pub async fn packed<T: DeserializeOwned + Send + Unpin>(&mut self, columns: &str, rows: Sql) -> Result<Vec<T>> {
        let pack = match self.dialect {
            Dialect::Sqlite => format!("SELECT json_group_array(json_array({columns})) FROM ("),
            Dialect::Postgres => {
                format!("SELECT coalesce(CAST(json_agg(json_build_array({columns})) AS TEXT), '[]') FROM (")
            }
        };
        self.scalar(rows.after(&pack).push(") AS packed")).await.map(|Json(rows)| rows)
    }

    pub async fn optional<T: Row>(&mut self, sql: Sql) -> Result<Option<T>> {
        Ok(self.all(sql).await?.into_iter().next())
    }

    pub async fn one<T: Row>(&mut self, sql: Sql) -> Result<T> {
        self.optional(sql).await?.ok_or(Error::Database(sqlx::Error::RowNotFound))
    }

    pub async fn column<T: for<'r> Decode<'r, Any> + Type<Any> + Send + Unpin>(&mut self, sql: Sql) -> Result<Vec<T>> {
        Ok(self.all(sql).await?.into_iter().map(|(value,)| value).collect())
    }

    pub async fn scalar<T: for<'r> Decode<'r, Any> + Type<Any> + Send + Unpin>(&mut self, sql: Sql) -> Result<T> {
        self.one(sql).await.map(|(value,)| value)
    }

    /// Like [`Self::optional`], and no other transaction can change or lock the row until this one ends.
    pub async fn lock<T: Row>(&mut self, select: Sql) -> Result<Option<T>> {
        let suffix = if self.dialect == Dialect::Postgres { " FOR NO KEY UPDATE" } else { "" };
        self.optional(select.push(suffix)).await
    }

    /// Like [`Self::all`], and no other transaction can delete the rows until this one ends.
    pub async fn keep<T: Row>(&mut self, select: Sql) -> Result<Vec<T>> {
        let suffix = if self.dialect == Dialect::Postgres { " FOR KEY SHARE" } else { "" };
        self.all(select.push(suffix)).await
    }

    /// `INSERT INTO {target} VALUES {rows} {suffix}`, several rows to a statement.
    pub async fn insert(&mut self, target: &str, rows: Vec<Vec<Value>>, suffix: &str) -> Result<()> {
        let mut rows = rows.into_iter();
        while let Some(first) = rows.next() {
            let start = sql!(format!("INSERT INTO {target} VALUES ")).tuple(first);
            let insert = rows.by_ref().take(ROWS_PER_INSERT - 1).fold(start, |sql, row| sql.push(", ").tuple(row));
            self.execute(insert.push(" ").push(suffix)).await?;
        }
        Ok(())
    }

    pub async fn commit(self) -> Result<()> {
        if let Link::Transaction(transaction) = self.link {
            transaction.commit().await?;
        }
        Ok(())
    }
}
