//! Why a URL gave no page.

use crate::Refusal;

/// The reason that a URL was passed over. Each message is a sentence for the site's administrator.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Skip {
    /// Its host is not in the allowlist.
    #[error("The host {0} is not in allowed_domains.")]
    OtherHost(String),
    /// `exclude_paths` matches it.
    #[error("exclude_paths matches it.")]
    Excluded,
    /// `include_paths` does not match it.
    #[error("include_paths does not match it.")]
    NotIncluded,
    /// The caller's blocklist matches it.
    #[error("It is blocked.")]
    Blocklisted,
    /// It is too many links from a seed.
    #[error("It lies deeper than max_depth.")]
    TooDeep,
    /// The crawl has sent all the requests that it may.
    #[error("The crawl used up its allowance of requests.")]
    OutOfRequests,
    /// Its name shows that it is not a document.
    #[error("Images, media, archives, scripts and styles are not requested.")]
    Asset,
    /// Its content is not a document.
    #[error("Its content ({0}) is not in a format that can be indexed.")]
    Unsupported(String),
    /// A rule of robots.txt forbids it.
    #[error("robots.txt forbids it.")]
    Robots,
    /// robots.txt answered with this status: 429, or a server error.
    #[error("robots.txt answered HTTP {0}, so nothing on the host may be fetched.")]
    RobotsFailed(u16),
    /// Its address is not public.
    #[error("{0} To crawl an intranet, open its range with --allow-address.")]
    BlockedAddress(Refusal),
    /// No usable answer came.
    #[error("{0}")]
    Unreachable(String),
    /// The site's chain of certificates lacks the one at this address, and that could not be had.
    #[error(
        "The site does not send its intermediate TLS certificate, which could not be fetched from {0} either. \
         Have its webmaster install the full certificate chain."
    )]
    MissingIssuer(String),
    /// Its body is over the limit.
    #[error("It is larger than {} MiB.", crate::MAX_BODY >> 20)]
    TooLarge,
    /// It leads to this URL, which has an outcome of its own.
    #[error("It redirects to {0}.")]
    Duplicate(String),
    /// It repeats this page.
    #[error("It is a copy of {0}.")]
    CopyOf(String),
    /// It leads to this URL, which was passed over.
    #[error("It redirects to {0}. {1}")]
    Redirected(String, Box<Skip>),
}
