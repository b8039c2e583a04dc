//! Why a model could not be loaded.

use std::{
    io,
    path::{Path, PathBuf},
};

/// A model's folder cannot be used. The message names the file and the cause.
#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    /// A file is missing or cannot be read.
    #[error("cannot read {}: {cause}", path.display())]
    Unreadable {
        /// The file.
        path: PathBuf,
        /// What the operating system said.
        cause: io::Error,
    },
    /// A file is cut short, malformed, or at odds with the model's other files.
    #[error("{} is damaged: {cause}", path.display())]
    Damaged {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        cause: String,
    },
    /// A file is sound, but describes a kind of model that this crate does not run.
    #[error("{} describes an unsupported model: {cause}", path.display())]
    Unsupported {
        /// The file.
        path: PathBuf,
        /// The part that is not supported.
        cause: String,
    },
}

impl LoadError {
    pub(crate) fn unreadable(path: &Path, cause: io::Error) -> Self {
        Self::Unreadable { path: path.into(), cause }
    }

    pub(crate) fn damaged(path: &Path, cause: impl ToString) -> Self {
        Self::Damaged { path: path.into(), cause: cause.to_string() }
    }

    pub(crate) fn unsupported(path: &Path, cause: impl ToString) -> Self {
        Self::Unsupported { path: path.into(), cause: cause.to_string() }
    }
}
