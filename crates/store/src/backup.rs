//! A whole installation as one tar file that either database can take.
//!
//! It holds `format`, then `copies/<document id>`, then `rows/<table>/<n>.jsonl` with one object to a line, then `end`.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Write};
use std::path::Path;

use data_encoding::BASE64;
use futures::TryStreamExt;
use serde_json::{Map, json};
use sqlx::any::AnyRow;
use sqlx::{Column, Row};

use crate::copies::WITH_COPIES;
use crate::database::Conn;
use crate::sql::{Param, Value, sql};
use crate::{DocumentId, Error, FORMAT_VERSION, NamespaceId, Result, Store, migrate, namespaces};

/// Each comes after those that it refers to. Sessions, and what only a running index needs, are left out.
const TABLES: &[&str] = &[
    "accounts",
    "api_keys",
    "counters",
    "audit",
    "namespaces",
    "blocklist",
    "block_traces",
    "page_links",
    "sources",
    "jobs",
    "job_errors",
    "pages",
    "documents",
    "origins",
    "replaced_files",
    "chunks",
    "webhooks",
    "deliveries",
    "bots",
    "question_counts",
    "unanswered",
];
const ENTRY_SIZE: usize = 4 << 20;

struct Archive<'a> {
    tar: tar::Builder<BufWriter<&'a File>>,
    path: &'a Path,
}

impl Archive<'_> {
    fn add(&mut self, name: &str, content: &[u8]) -> Result<()> {
        let mut header = tar::Header::new_gnu();
        header.set_size(content.len() as u64);
        header.set_mode(0o600);
        self.tar.append_data(&mut header, name, content).map_err(Error::at(self.path))
    }

    async fn add_table(&mut self, snapshot: &mut Conn, table: &str) -> Result<()> {
        let mut rows = snapshot.rows(sql!(format!("SELECT * FROM {table}")));
        let (mut lines, mut entries) = (Vec::new(), 0);
        while let Some(row) = rows.try_next().await? {
            lines.extend(format!("{}\n", to_json(&row)?).bytes());
            if lines.len() > ENTRY_SIZE {
                self.add(&format!("rows/{table}/{entries}.jsonl"), &std::mem::take(&mut lines))?;
                entries += 1;
            }
        }
        self.add(&format!("rows/{table}/{entries}.jsonl"), &lines)
    }
}

/// Nulls are left out, which spares a restore from knowing their types.
fn to_json(row: &AnyRow) -> Result<serde_json::Value> {
    let mut object = Map::new();
    for (at, column) in row.columns().iter().enumerate() {
        let value = (row.try_get::<Option<i64>, _>(at).map(|integer| json!(integer)))
            .or_else(|_| row.try_get::<Option<&str>, _>(at).map(|text| json!(text)))
            .or_else(|_| row.try_get::<&[u8], _>(at).map(|bytes| json!({ "base64": BASE64.encode(bytes) })))?;
        if !value.is_null() {
            object.insert(column.name().to_owned(), value);
        }
    }
    Ok(object.into())
}

/// A row's column list and its values.
fn from_json(line: &[u8]) -> Option<(String, Vec<Value>)> {
    let object: Map<String, serde_json::Value> = serde_json::from_slice(line).ok()?;
    // The names become SQL.
    let is_name = |name: &String| name.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_');
    let values = object.values().map(|value| match value {
        serde_json::Value::Number(number) => Some(number.as_i64()?.value()),
        serde_json::Value::String(text) => Some(text.value()),
        other => Some(Value::Bytes(BASE64.decode(other["base64"].as_str()?.as_bytes()).ok()?)),
    });
    let names = object.keys().map(String::as_str).collect::<Vec<_>>().join(", ");
    object.keys().all(is_name).then_some(names).zip(values.collect())
}

async fn restore_rows(tx: &mut Conn, table: &str, lines: &[u8]) -> Result<()> {
    let rows = lines.split_inclusive(|&byte| byte == b'\n').map(from_json).collect::<Option<Vec<_>>>();
    let rows = rows.ok_or_else(|| Error::BadBackup(format!("a row of {table} is damaged")))?;
    for alike in rows.chunk_by(|a, b| a.0 == b.0) {
        tx.insert(&format!("{table} ({})", alike[0].0), alike.iter().map(|row| row.1.clone()).collect(), "").await?;
    }
    Ok(())
}

impl Store {
    /// Writes the installation as of one moment to `file`, while it is in use.
    /// Returns the documents whose stored copies were already lost; their rows and chunks are still saved.
    pub async fn back_up(&self, file: &File, path: &Path) -> Result<Vec<DocumentId>> {
        let mut archive = Archive { tar: tar::Builder::new(BufWriter::new(file)), path };
        archive.add("format", FORMAT_VERSION.to_string().as_bytes())?;
        let (mut tried, mut lost) = (HashSet::new(), HashSet::new());
        // A copy can be deleted after the snapshot that names it. Each round takes a later snapshot and has less to
        // copy, until one finds no new gap.
        let (mut snapshot, ids) = loop {
            let mut snapshot = self.db.snapshot().await?;
            let ids: Vec<DocumentId> = snapshot.column(sql!(WITH_COPIES)).await?;
            let gaps = lost.len();
            for id in ids.iter().filter(|id| tried.insert((*id).clone())) {
                match self.copies.get(id).await {
                    Err(error) if error.is_missing_copy() => drop(lost.insert(id.clone())),
                    copy => archive.add(&format!("copies/{id}"), &copy?)?,
                }
            }
            if lost.len() == gaps {
                break (snapshot, ids);
            }
        };
        for table in TABLES {
            archive.add_table(&mut snapshot, table).await?;
        }
        archive.add("end", b"")?;
        archive
            .tar
            .into_inner()
            .and_then(|mut out| out.flush())
            .and_then(|()| file.sync_all())
            .map_err(Error::at(path))?;
        Ok(ids.into_iter().filter(|id| lost.contains(id)).collect())
    }

    /// Fills an empty installation from a backup: wholly, or with no row at all.
    pub async fn restore(&self, path: &Path) -> Result<()> {
        let bad = |error: io::Error| Error::BadBackup(error.to_string());
        let mut archive = tar::Archive::new(BufReader::new(File::open(path).map_err(Error::at(path))?));
        let mut tx = self.db.write_alone().await?;
        let in_use =
            "SELECT (SELECT count(*) FROM api_keys) + (SELECT count(*) FROM namespaces) + (SELECT count(*) FROM bots)";
        if tx.scalar::<i64>(sql!(in_use)).await? > 0 {
            return Err(Error::NotEmpty);
        }
        tx.execute(sql!("DELETE FROM accounts")).await?;
        let (mut copied, mut whole) = (HashSet::new(), false);
        let mut format = FORMAT_VERSION;
        for entry in archive.entries().map_err(bad)? {
            let mut entry = entry
                .map_err(|_| Error::BadBackup("it is cut short, or was not written by `citewell backup`".into()))?;
            let (name, mut content) = (String::from_utf8_lossy(&entry.path_bytes()).into_owned(), Vec::new());
            entry.read_to_end(&mut content).map_err(bad)?;
            match name.split('/').collect::<Vec<_>>()[..] {
                ["format"] => match String::from_utf8_lossy(&content).parse().unwrap_or(i64::MAX) {
                    // Later formats have only added tables, and columns that have a default or may be null.
                    known @ 1..=FORMAT_VERSION => format = known,
                    other => return Err(Error::NewerFormat(other)),
                },
                ["copies", id] => {
                    let id = DocumentId::from(id.to_owned());
                    self.copies.put(&id, content.into()).await?;
                    copied.insert(id);
                }
                ["rows", table, _] if TABLES.contains(&table) => restore_rows(&mut tx, table, &content).await?,
                ["end"] => whole = true,
                _ => return Err(Error::BadBackup(format!("it holds an unknown entry, {name:?}"))),
            }
        }
        if !whole {
            return Err(Error::BadBackup("it is cut short".into()));
        }
        migrate::derive(&mut tx, format).await?;
        // An index left from the installation's later life has the same chunk numbers for other text.
        for id in tx.column::<NamespaceId>(sql!("SELECT id FROM namespaces")).await? {
            namespaces::retire_index(&mut tx, &id).await?;
        }
        tx.execute(sql!("UPDATE jobs SET owner = NULL, lease_until = 0")).await?;
        for id in tx.column::<DocumentId>(sql!(WITH_COPIES)).await? {
            copied.remove(&id);
        }
        tx.commit().await?;
        self.copies.delete(&copied.into_iter().collect::<Vec<_>>()).await
    }
}
