//! The format version, and the steps from each format to the next.

use crate::database::{Conn, Database};
use crate::sql::sql;
use crate::{Error, Result};

/// Step `n` takes format `n` to format `n + 1`. A released step never changes.
const MIGRATIONS: &[&str] =
    &[include_str!("../migrations/1.sql"), include_str!("../migrations/2.sql"), include_str!("../migrations/3.sql")];
/// For each format that has them, statements that fill its new columns from the rows that are already there.
const DERIVATIONS: &[(i64, &str)] = &[(3, include_str!("../migrations/3-derive.sql"))];

/// The format that this release writes.
pub const FORMAT_VERSION: i64 = MIGRATIONS.len() as i64;

/// Brings the database to the current format, and returns the installation's id.
pub(crate) async fn run(db: &Database) -> Result<String> {
    let mut tx = db.write_alone().await?;
    tx.script("CREATE TABLE IF NOT EXISTS meta (name TEXT PRIMARY KEY, value TEXT NOT NULL)").await?;
    let found = setting(&mut tx, "format").await?.map_or(0, |format| format.parse().unwrap_or(i64::MAX));
    let steps = MIGRATIONS.get(found as usize..).ok_or(Error::NewerFormat(found))?;
    for step in steps {
        let step = step.replace("{key}", db.choose("TEXT", "TEXT COLLATE \"C\""));
        tx.script(&step.replace("{bytes}", db.choose("BLOB", "BYTEA"))).await?;
    }
    derive(&mut tx, found).await?;
    if !steps.is_empty() {
        set(&mut tx, "format", &FORMAT_VERSION.to_string()).await?;
    }
    let installation = match setting(&mut tx, "installation").await? {
        Some(id) => id,
        None => {
            let id = uuid::Uuid::new_v4().to_string();
            set(&mut tx, "installation", &id).await?;
            id
        }
    };
    tx.commit().await?;
    Ok(installation)
}

/// Completes rows that were written in an older `format`, in this database or in a backup.
pub(crate) async fn derive(tx: &mut Conn, format: i64) -> Result<()> {
    for (_, statements) in DERIVATIONS.iter().filter(|(since, _)| format < *since) {
        tx.script(statements).await?;
    }
    Ok(())
}

pub(crate) async fn setting(conn: &mut Conn, name: &str) -> Result<Option<String>> {
    Ok(conn.column(sql!("SELECT value FROM meta WHERE name = $1", name)).await?.pop())
}

pub(crate) async fn set(tx: &mut Conn, name: &str, value: &str) -> Result<()> {
    let upsert = "INSERT INTO meta (name, value) VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET value = $2";
    tx.execute(sql!(upsert, name, value)).await.map(drop)
}
