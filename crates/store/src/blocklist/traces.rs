//! What an entry remembers of the documents that it deleted, so that they are known at any address. Only digests are kept.

use std::collections::HashSet;

use sha2::{Digest, Sha256};

use super::pattern::Address;
use crate::database::Conn;
use crate::sql::{Sql, sql, values};
use crate::{EntryId, Result};

/// Something by which a blocked document is known.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Trace {
    kind: &'static str,
    digest: Vec<u8>,
}

fn of_namespace(account: &str, namespace: &str) -> Sql {
    let select = "SELECT t.digest FROM block_traces t JOIN blocklist b ON b.id = t.block_id
                  WHERE b.account = $1 AND b.namespace = $2";
    sql!(select, account, namespace)
}

impl Trace {
    const ADDRESS: &str = "address";

    /// Where a blocked link led.
    pub(super) fn address(place: &str, query: &str) -> Self {
        Self { kind: Self::ADDRESS, digest: Sha256::digest(format!("{place}?{query}")).to_vec() }
    }

    /// The traces that would mark this address, with and without its query.
    pub(super) fn marking(address: &Address) -> [Self; 2] {
        [Self::address(&address.place, &address.query), Self::address(&address.place, "")]
    }

    /// The texts of a document's chunks. These outlast a file's being saved again.
    pub fn text<'a>(chunks: impl Iterator<Item = &'a String>) -> Self {
        let mut digest = Sha256::new();
        chunks.flat_map(|text| text.split_whitespace()).for_each(|word| digest.update(word));
        Self { kind: "text", digest: digest.finalize().to_vec() }
    }

    /// The SHA-256 of a document's bytes. That outlasts a release that reads them differently.
    pub fn bytes(digest: &[u8]) -> Self {
        Self { kind: "bytes", digest: digest.to_vec() }
    }

    pub async fn is_blocked(&self, conn: &mut Conn, account: &str, namespace: &str) -> Result<bool> {
        let select = of_namespace(account, namespace).and_eq("t.digest", Some(&self.digest));
        Ok(!conn.column::<Vec<u8>>(select.and_eq("t.kind", Some(self.kind))).await?.is_empty())
    }
}

pub(super) async fn addresses(conn: &mut Conn, account: &str, namespace: &str) -> Result<HashSet<Trace>> {
    let digests = conn.column(of_namespace(account, namespace).and_eq("t.kind", Some(Trace::ADDRESS))).await?;
    Ok(digests.into_iter().map(|digest| Trace { kind: Trace::ADDRESS, digest }).collect())
}

pub(super) async fn keep(tx: &mut Conn, block: &EntryId, traces: &[Trace]) -> Result<()> {
    let rows = traces.iter().map(|trace| values![block, trace.kind, trace.digest]).collect();
    tx.insert("block_traces (block_id, kind, digest)", rows, "ON CONFLICT DO NOTHING").await
}

pub(super) async fn copy(tx: &mut Conn, from: &EntryId, to: &EntryId) -> Result<()> {
    let copy = "INSERT INTO block_traces (block_id, kind, digest)
                SELECT $2, kind, digest FROM block_traces WHERE block_id = $1 ON CONFLICT DO NOTHING";
    tx.execute(sql!(copy, from, to)).await.map(drop)
}
