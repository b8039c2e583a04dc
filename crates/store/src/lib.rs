//! Everything that citewell keeps: rows in SQLite or PostgreSQL, and a stored copy of each document.
//!
//! Each query is written once for both databases. Two rules keep concurrent writers apart:
//!
//! - A transaction that touches a namespace's jobs, documents or chunks locks the namespace's row first. Its changes
//!   therefore commit in the order of its version counter, and such transactions cannot deadlock.
//! - A worker writes only through a [`Lease`], so one that has lost its job changes nothing.

mod access;
mod audit;
mod backup;
mod blocklist;
mod bots;
mod copies;
mod counters;
mod database;
mod documents;
mod error;
mod feed;
mod jobs;
mod keys;
mod listing;
mod migrate;
mod namespaces;
mod owner;
mod sources;
mod sql;
mod types;
mod upkeep;
mod webhooks;

use std::fs::DirBuilder;
use std::os::unix::fs::DirBuilderExt;
use std::path::PathBuf;

pub use access::Access;
pub use audit::AuditEntry;
pub use blocklist::{Block, BlockPreview, Blocklist, Pattern};
pub use bots::{Bot, QuestionCount, Unanswered};
pub use copies::{Copies, CopyWriter};
pub use counters::Counter;
pub use documents::{ChunkLink, Document, DocumentFilter, Indexed, NewChunk, Passage, ReplacedFile, Standing, Summary};
pub use error::{Error, Result};
pub use feed::{Feed, FeedChunk};
pub use jobs::{
    Arrival, Earlier, Job, JobError, KnownPage, Lease, NewDocument, NewJob, Origin, PageFilter, PageRow, Progress,
    Submitted, Uploaded, Waiting,
};
pub use keys::{Key, NewKey};
pub use listing::{Listing, Paging};
pub use migrate::FORMAT_VERSION;
pub use namespaces::{Namespace, NamespaceCounts};
pub use sources::{NewSource, Source};
pub use types::*;
pub use upkeep::Totals;
pub use webhooks::{Delivery, DueDelivery, Webhook};

use database::Database;
use owner::Owner;

/// Where an installation keeps its data.
#[derive(Clone, Debug)]
pub struct Location {
    /// This node's own folder. It holds whatever the two URLs do not place elsewhere.
    pub data_dir: PathBuf,
    /// A `postgres://` URL, instead of SQLite.
    pub database_url: Option<String>,
    /// An `s3://` or `file://` URL for the stored copies.
    pub blob_url: Option<String>,
}

/// An open installation.
pub struct Store {
    db: Database,
    copies: Copies,
    owner: Owner,
}

impl Store {
    /// Opens the installation, creating or migrating it as needed.
    pub async fn open(location: &Location) -> Result<Self> {
        let folder = &location.data_dir;
        DirBuilder::new().recursive(true).mode(0o700).create(folder).map_err(Error::at(folder))?;
        let db = Database::connect(location).await?;
        let installation = migrate::run(&db).await?;
        Ok(Self { copies: Copies::open(location, &installation)?, owner: Owner::register(folder)?, db })
    }

    /// The stored copies of documents.
    pub fn copies(&self) -> &Copies {
        &self.copies
    }

    /// Fails unless the database answers.
    pub async fn ping(&self) -> Result<()> {
        self.db.read().await?.execute(sql::sql!("SELECT 1")).await.map(drop)
    }

    /// Closes the connections, which lets SQLite fold its log into the database file.
    pub async fn close(&self) {
        self.db.close().await;
    }
}
