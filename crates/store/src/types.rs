//! Ids, statuses and times, and how they are stored.

use std::fmt;
use std::ops::{Add, Sub};
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sqlx::any::{AnyTypeInfo, AnyValueRef};
use sqlx::error::BoxDynError;
use sqlx::{Any, Decode, Type};

use crate::sql::{Param, Value};

/// Lets a type be read from a column that holds `$stored`.
macro_rules! decode_from {
    ($stored:ty => $name:ty $(where $param:ident: $bound:path)?, $convert:expr) => {
        impl$(<$param>)? Type<Any> for $name {
            fn type_info() -> AnyTypeInfo {
                <$stored as Type<Any>>::type_info()
            }

            fn compatible(other: &AnyTypeInfo) -> bool {
                <$stored as Type<Any>>::compatible(other)
            }
        }

        impl<'r $(, $param: $bound)?> Decode<'r, Any> for $name {
            fn decode(value: AnyValueRef<'r>) -> Result<Self, BoxDynError> {
                $convert(<$stored as Decode<Any>>::decode(value)?).map_err(Into::into)
            }
        }
    };
}

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        pub struct $name(String);

        impl $name {
            /// A new random UUID.
            pub fn generate() -> Self {
                Self(uuid::Uuid::new_v4().to_string())
            }

            /// The id as text.
            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        /// Any text is taken: one that is no UUID simply names nothing.
        impl From<String> for $name {
            fn from(text: String) -> Self {
                Self(text)
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }

        impl Param for $name {
            fn value(&self) -> Value {
                self.0.value()
            }
        }

        decode_from!(String => $name, |text| Ok::<_, BoxDynError>(Self(text)));
    )*};
}

ids! {
    /// Names a document and its stored copy.
    DocumentId,
    /// Names a crawl or an upload.
    JobId,
    /// Names a key without revealing it.
    KeyId,
    /// Names a namespace across accounts.
    NamespaceId,
    /// Names a namespace's search index. It changes whenever the index must be built anew.
    IndexId,
    /// Names a saved crawl.
    SourceId,
    /// Names a webhook.
    WebhookId,
    /// Names a delivery, or an entry of a log or a blocklist.
    EntryId,
}

macro_rules! words {
    ($($(#[$doc:meta])* $name:ident { $($(#[$about:meta])* $variant:ident = $word:literal,)* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[derive(strum::Display, strum::EnumString, strum::VariantNames)]
        pub enum $name {
            $($(#[$about])* #[serde(rename = $word)] #[strum(serialize = $word)] $variant,)*
        }

        impl Param for $name {
            fn value(&self) -> Value {
                self.to_string().value()
            }
        }

        decode_from!(&str => $name, str::parse::<Self>);
    )*};
}

words! {
    /// What a key may do.
    Scope {
        /// Add, inspect and remove content.
        Ingest = "ingest",
        /// Search and ask.
        Chat = "chat",
    }

    /// How far a document has come.
    DocumentStatus {
        /// Stored, and waiting to be indexed.
        Processing = "processing",
        /// Indexed; it can be cited.
        Ready = "ready",
        /// It will never be indexed.
        Failed = "failed",
    }

    /// Where a document came from.
    SourceType {
        /// A file that was sent.
        Upload = "upload",
        /// A page or file that was fetched.
        Crawl = "crawl",
    }

    /// What a job does.
    JobKind {
        /// Indexes files that were sent.
        Upload = "upload",
        /// Adds a document for each page.
        Crawl = "crawl",
        /// Brings the documents of earlier crawls up to date.
        Refresh = "refresh",
    }

    /// How far a job has come.
    JobStatus {
        /// Queued or running.
        Processing = "processing",
        /// Ended without errors.
        Completed = "completed",
        /// Ended with something indexed and something failed.
        CompletedWithErrors = "completed_with_errors",
        /// Ended with only errors, or was cut off.
        Failed = "failed",
    }

    /// What came of a URL that a crawl met.
    Outcome {
        /// It became a ready document.
        Indexed = "indexed",
        /// Its document was already up to date.
        Unchanged = "unchanged",
        /// It has nothing to index.
        NoText = "no_text",
        /// It could not be parsed or indexed.
        Failed = "failed",
        /// The site answered 4xx or 5xx.
        HttpError = "http_error",
        /// It leads to a page that has a row of its own.
        Duplicate = "duplicate",
        /// robots.txt forbids it, or could not be read.
        Robots = "robots",
        /// The allowlist, a path filter or the blocklist keeps it out.
        OutOfScope = "out_of_scope",
        /// Its address is not public.
        BlockedAddress = "blocked_address",
        /// No usable answer came.
        Unreachable = "unreachable",
        /// It is not a kind of file that is indexed.
        Unsupported = "unsupported",
        /// It is over the size limit.
        TooLarge = "too_large",
        /// It is an empty shell that scripts fill.
        NeedsJavascript = "needs_javascript",
        /// It is waiting to be fetched or indexed.
        Pending = "pending",
        /// The crawl's limits kept it from being requested.
        NotReached = "not_reached",
    }

    /// What a crawl saw of a URL, as far as a refresh must know.
    Sight {
        /// Text of its own.
        Text = "text",
        /// A page without text.
        Empty = "empty",
        /// A file all of whose text is hidden.
        Hidden = "hidden",
        /// 401, 403, 404 or 410, or a not-found or login page.
        TakenDown = "taken_down",
        /// A rule of robots.txt against it.
        Robots = "robots",
        /// A page marked `noindex`.
        NoIndex = "noindex",
        /// Nothing, since the crawl's hosts, paths or blocklist leave it out.
        LeftOut = "left_out",
        /// A redirect.
        Redirect = "redirect",
        /// The text of another page.
        Copy = "copy",
        /// Any other trouble.
        Failed = "failed",
    }

    /// What a crawl did to the document of a URL.
    Change {
        /// It had none, and has one now.
        Added = "added",
        /// It was replaced by one with other text.
        Changed = "changed",
        /// It was removed.
        Removed = "removed",
        /// It seems to be gone, but stays until a later run or a person agrees.
        Held = "held",
        /// The site did not confirm it, and its old text is still in use.
        Failing = "failing",
    }

    /// Why a person should look at a source.
    Attention {
        /// Its last run failed.
        RunFailed = "run_failed",
        /// Its last run indexed no page.
        NothingFound = "nothing_found",
        /// Its last run would have removed most of the site.
        RemovalsHeld = "removals_held",
        /// Its site did not answer, or only with errors or a notice.
        SiteDown = "site_down",
        /// Most of its pages failed.
        PagesFailing = "pages_failing",
        /// Its last run reached its limit before the end of the site.
        PageLimit = "page_limit",
        /// Somebody stopped its last run.
        Stopped = "stopped",
    }

    /// What a webhook can be told of.
    Event {
        /// A crawl ended, in any status.
        CrawlCompleted = "crawl.completed",
        /// An upload ended, in any status.
        IngestCompleted = "ingest.completed",
        /// A source's run ended badly.
        SourceNeedsAttention = "source.needs_attention",
    }

    /// How far a webhook delivery has come.
    DeliveryStatus {
        /// It will be tried, or tried again.
        Pending = "pending",
        /// The receiver answered 2xx.
        Delivered = "delivered",
        /// Every retry failed.
        Failed = "failed",
    }
}

/// One day.
pub const DAY: Duration = Duration::from_hours(24);

/// A moment, in milliseconds since 1970. It is written as RFC 3339 with six fractional digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
pub struct Timestamp(pub i64);

impl Timestamp {
    /// The time on this machine's clock.
    pub fn now() -> Self {
        Self(jiff::Timestamp::now().as_millisecond())
    }

    /// The start of this moment's UTC day.
    pub fn midnight(self) -> Self {
        Self(self.0 - self.0.rem_euclid(millis(DAY)))
    }

    /// The time from `earlier` to this moment, or zero.
    pub fn since(self, earlier: Self) -> Duration {
        Duration::from_millis((self.0 - earlier.0).try_into().unwrap_or(0))
    }
}

pub(crate) fn millis(duration: Duration) -> i64 {
    duration.as_millis().try_into().unwrap_or(i64::MAX)
}

impl Add<Duration> for Timestamp {
    type Output = Self;

    fn add(self, duration: Duration) -> Self {
        Self(self.0.saturating_add(millis(duration)))
    }
}

impl Sub<Duration> for Timestamp {
    type Output = Self;

    fn sub(self, duration: Duration) -> Self {
        Self(self.0.saturating_sub(millis(duration)))
    }
}

impl fmt::Display for Timestamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.6}", jiff::Timestamp::from_millisecond(self.0).unwrap_or(jiff::Timestamp::MAX))
    }
}

impl Serialize for Timestamp {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl Param for Timestamp {
    const NULL: Value = i64::NULL;

    fn value(&self) -> Value {
        self.0.value()
    }
}

decode_from!(i64 => Timestamp, |millis| Ok::<_, BoxDynError>(Self(millis)));

/// A value kept in one column, as JSON.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Json<T>(pub T);

impl<T: Serialize> Param for Json<T> {
    fn value(&self) -> Value {
        serde_json::to_string(&self.0).expect("stored values have only string keys").value()
    }
}

decode_from!(&str => Json<T> where T: DeserializeOwned, |text| serde_json::from_str(text).map(Self));
