//! Why a call on the application failed. `api::error` decides what a client is told of each.

use crate::fields::Invalid;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Invalid(#[from] Invalid),
    #[error(transparent)]
    Store(#[from] citewell_store::Error),
    #[error(transparent)]
    Index(#[from] citewell_search::Error),
    #[error("The model '{0}' does not exist: it is neither a bot nor a namespace that holds documents.")]
    UnknownModel(String),
    #[error("The server is still loading its models.")]
    NotReady,
    #[error("The server is busy.")]
    Overloaded,
    #[error("{0:#}")]
    Internal(#[from] anyhow::Error),
}

impl Error {
    pub fn is_lease_lost(&self) -> bool {
        matches!(self, Self::Store(citewell_store::Error::LeaseLost))
    }
}

impl From<tokio::task::JoinError> for Error {
    fn from(error: tokio::task::JoinError) -> Self {
        Self::Internal(error.into())
    }
}

impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        Self::Internal(error.into())
    }
}
