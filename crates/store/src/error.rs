//! What can go wrong in the store.

use std::io;
use std::path::{Path, PathBuf};

/// The result of any call on the store.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure of the store, or a refusal by it.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The database failed or could not be reached.
    #[error("database: {0}")]
    Database(sqlx::Error),
    /// The folder or bucket of stored copies failed or could not be reached.
    #[error("stored copies: {0}")]
    Copies(object_store::Error),
    /// A local file could not be used.
    #[error("{}: {cause}", path.display())]
    File {
        /// The file or folder.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// An option names a kind of storage that is not supported.
    #[error("{0}")]
    UnsupportedUrl(&'static str),
    /// The data was written by a later release.
    #[error(
        "the data is in format {0}, and this release of citewell reads formats up to {known}: upgrade citewell",
        known = crate::FORMAT_VERSION
    )]
    NewerFormat(i64),
    /// The database was set up with stored copies that this node cannot see.
    #[error(
        "the stored copies of this database are not in {0}: every node needs the same --blob-url \
         (or, with a single node, the same --data-dir as before)"
    )]
    ForeignCopies(String),
    /// The namespace's vectors come from another model.
    #[error(
        "namespace '{0}' was embedded with another model: choose that --embedder, or run `citewell reindex` with the new one"
    )]
    OtherEmbedder(String),
    /// The job was cancelled or has passed to another worker.
    #[error("the job is no longer this worker's")]
    LeaseLost,
    /// The `after` of a list names nothing that the caller can see.
    #[error("unknown cursor '{0}'")]
    UnknownCursor(String),
    /// The account already has as many of these as it may.
    #[error("An account may have at most {limit} {what}.")]
    TooMany {
        /// What there are too many of.
        what: &'static str,
        /// How many are allowed.
        limit: i64,
    },
    /// The file is not a whole backup.
    #[error("the backup cannot be read: {0}")]
    BadBackup(String),
    /// A restore would mix two installations.
    #[error("this installation already has data: restore into a new data folder or an empty database")]
    NotEmpty,
}

impl Error {
    pub(crate) fn at(path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| Self::File { path: path.to_owned(), cause }
    }

    /// Whether a stored copy does not exist, as opposed to being out of reach.
    pub fn is_missing_copy(&self) -> bool {
        matches!(self, Self::Copies(object_store::Error::NotFound { .. }))
    }
}

// Not `#[from]`: these errors print their own causes, and a report would repeat them.
impl From<sqlx::Error> for Error {
    fn from(error: sqlx::Error) -> Self {
        Self::Database(error)
    }
}

impl From<object_store::Error> for Error {
    fn from(error: object_store::Error) -> Self {
        Self::Copies(error)
    }
}
