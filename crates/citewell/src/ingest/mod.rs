//! From a crawl request or a file to ready documents.

mod crawl;
mod document;
pub mod links;
pub mod parse;
mod reindex;
mod request;
mod reread;
pub mod upload;
pub mod worker;

pub use reindex::reindex;
pub use request::{CrawlRequest, Size, own_hosts};
pub use reread::{Reading, reread_before_use, reread_outdated};

/// What users are told when indexing fails for a reason that is no fault of theirs. The log has the cause.
const INTERNAL_ERROR: &str =
    "Processing failed due to an internal error. Please retry; contact support if the problem persists.";
/// The error of a crawled page that cannot be parsed. The pages report has the cause.
const UNREADABLE: &str = "The page could not be retrieved or contained no readable text.";
