//! Running the parsers. Those for PDF and office files can panic, hang or exhaust memory on an ordinary file,
//! so they get a process of their own: this same program, started with [`CHILD_COMMAND`].

use std::collections::BTreeSet;
use std::io::{self, Read, Write};
use std::os::unix::process::ExitStatusExt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::process::{Output, Stdio};
use std::time::Duration;

use anyhow::Context;
use bytes::Bytes;
use citewell_extract::html::{self, Page};
use citewell_extract::{ExtractError, Extracted, Format};
use rustix::process::{Resource, Rlimit, Signal, getrlimit, setrlimit};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::io::AsyncWriteExt;
use tokio::process::Command;

use crate::error::Result;
use crate::models::{Pool, Priority};

pub const CHILD_COMMAND: &str = "__parse";

/// A larger text file would hold a thread of the pool, and leave the server with the memory that it took.
const MAX_IN_PROCESS: usize = 4 << 20;
const CPU_SECONDS: u64 = 120;
const MEMORY: u64 = 3 << 30;
/// Far above the CPU limit, because OCR runs in further processes, one for each page.
const WALL_TIME: Duration = Duration::from_mins(20);
/// The pause before each attempt to read a file in a child.
const PAUSES: [Duration; 4] = [Duration::ZERO, Duration::from_secs(1), Duration::from_secs(2), Duration::from_secs(4)];
/// Starts the line by which a child tells where it panicked.
const PANICKED_AT: &str = "panicked at ";

/// A fault of the file is the inner error. The outer one is a fault of this machine, and worth a retry.
pub type Parsed<T> = Result<Result<T, ExtractError>>;

pub fn format_of(extension: &str) -> anyhow::Result<Format> {
    Format::from_filename(&format!("file.{extension}")).with_context(|| format!("unknown format {extension}"))
}

/// What a parser can be asked for.
pub trait Reading: Serialize + DeserializeOwned + Send + 'static {
    const NAME: &str;

    fn from_bytes(body: &[u8], format: Format, charset: Option<&str>) -> Result<Self, ExtractError>;
}

impl Reading for Extracted {
    const NAME: &str = "text";

    fn from_bytes(body: &[u8], format: Format, charset: Option<&str>) -> Result<Self, ExtractError> {
        citewell_extract::extract(body, format, charset)
    }
}

impl Reading for Page {
    const NAME: &str = "page";

    fn from_bytes(body: &[u8], format: Format, charset: Option<&str>) -> Result<Self, ExtractError> {
        let without_links = |content| Self { content, ..Self::default() };
        if format == Format::Html {
            html::read(body, charset)
        } else {
            Extracted::from_bytes(body, format, charset).map(without_links)
        }
    }
}

pub async fn read<T: Reading>(pool: &Pool, body: Bytes, format: Format, charset: Option<String>) -> Parsed<T> {
    // A file's name can lie, and the parser goes by its bytes.
    if format.of_content(&body).needs_isolation() || body.len() > MAX_IN_PROCESS {
        return in_children(pool, body, format, charset).await;
    }
    let parse = move || T::from_bytes(&body, format, charset.as_deref());
    // The panic has by then written its place to the log.
    pool.run(Priority::Ingest, || catch_unwind(AssertUnwindSafe(parse)).unwrap_or(Err(ExtractError::Internal))).await
}

/// Like [`read`], but the file fails if it takes longer than `limit`, its wait for a turn included.
pub async fn read_within<T: Reading>(
    limit: Duration,
    pool: &Pool,
    body: Bytes,
    format: Format,
    charset: Option<String>,
) -> Parsed<T> {
    let too_slow =
        || ExtractError::OverLimit("reading it takes more time than this crawl has; upload it instead".into());
    tokio::time::timeout(limit, read(pool, body, format, charset)).await.unwrap_or_else(|_| Ok(Err(too_slow())))
}

/// A parser that is killed may have been unlucky in its neighbours. If it is killed every time, the file is to blame.
async fn in_children<T: Reading>(pool: &Pool, body: Bytes, format: Format, charset: Option<String>) -> Parsed<T> {
    for pause in PAUSES {
        tokio::time::sleep(pause).await;
        let _turn = pool.child_turn().await;
        if let Some(parsed) = in_child(body.clone(), format, charset.clone()).await? {
            return Ok(parsed);
        }
    }
    let cause = "its parser was killed each time, most likely because it takes more memory than this machine has free";
    Ok(Err(ExtractError::OverLimit(cause.into())))
}

/// `None` if the child was killed from outside.
type Attempt<T> = Result<Option<Result<T, ExtractError>>>;

async fn in_child<T: Reading>(body: Bytes, format: Format, charset: Option<String>) -> Attempt<T> {
    // On Linux this name stays true after an upgrade has replaced the file.
    let program = if cfg!(target_os = "linux") { Ok(PathBuf::from("/proc/self/exe")) } else { std::env::current_exe() };
    let harmless =
        ["PATH", "TMPDIR", "TESSDATA_PREFIX"].into_iter().filter_map(|name| Some((name, std::env::var_os(name)?)));
    let mut child = Command::new(program.context("finding the parser")?)
        .args([CHILD_COMMAND, T::NAME, format.extension()])
        .args(charset)
        .env_clear()
        .envs(harmless)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .kill_on_drop(true)
        .spawn()
        .context("starting the parser")?;
    let mut input = child.stdin.take().expect("stdin is piped");
    let feed = async move { input.write_all(&body).await };
    match tokio::time::timeout(WALL_TIME, async { tokio::join!(feed, child.wait_with_output()).1 }).await {
        Ok(output) => verdict(&output.context("waiting for the parser")?),
        Err(_) => Ok(Some(Err(ExtractError::OverLimit(format!(
            "reading it takes over {} minutes",
            WALL_TIME.as_secs() / 60
        ))))),
    }
}

fn verdict<T: Reading>(output: &Output) -> Attempt<T> {
    let complaints = String::from_utf8_lossy(&output.stderr);
    // Also after a success, since the reader of PDF goes on with the next page.
    for place in panic_places(&complaints) {
        tracing::error!(place, "a parser panicked");
    }
    let over = |what: String| Ok(Some(Err(ExtractError::OverLimit(format!("reading it takes over {what}")))));
    match output.status.signal().and_then(Signal::from_named_raw) {
        None if output.status.success() => Ok(Some(serde_json::from_slice(&output.stdout)?)),
        Some(Signal::XCPU) => over(format!("{CPU_SECONDS} seconds of processor time")),
        Some(Signal::TERM | Signal::INT | Signal::HUP | Signal::KILL) => Ok(None),
        _ if complaints.contains("memory allocation") => over(format!("{} GiB of memory", MEMORY >> 30)),
        _ => {
            tracing::error!(status = %output.status, "a parser crashed");
            Ok(Some(Err(ExtractError::Internal)))
        }
    }
}

fn panic_places(complaints: &str) -> BTreeSet<&str> {
    complaints.lines().filter_map(|line| line.strip_prefix(PANICKED_AT)).collect()
}

/// The child's whole life: a file on standard input, and its text as JSON on standard output.
pub fn child_main(reading: &str, extension: &str, charset: Option<&str>) -> anyhow::Result<()> {
    for (resource, limit) in [(Resource::Cpu, CPU_SECONDS), (Resource::Data, MEMORY), (Resource::Core, 0)] {
        let Rlimit { maximum, .. } = getrlimit(resource);
        setrlimit(resource, Rlimit { current: Some(maximum.map_or(limit, |maximum| maximum.min(limit))), maximum })?;
    }
    // When memory runs out, Linux should end this process and not the server.
    std::fs::write("/proc/self/oom_score_adj", "1000").ok();
    // Questions come first.
    rustix::process::nice(10).ok();
    // A panic's message may quote the file, so only its place is told.
    std::panic::set_hook(Box::new(|panic| panic.location().into_iter().for_each(|at| eprintln!("{PANICKED_AT}{at}"))));
    let mut body = Vec::new();
    io::stdin().read_to_end(&mut body)?;
    let format = format_of(extension)?;
    let json = match reading {
        Page::NAME => serde_json::to_vec(&Page::from_bytes(&body, format, charset)),
        _ => serde_json::to_vec(&Extracted::from_bytes(&body, format, charset)),
    };
    Ok(io::stdout().write_all(&json?)?)
}

#[cfg(test)]
mod tests {
    use std::process::ExitStatus;

    use super::*;

    #[derive(Debug, PartialEq, Serialize, serde::Deserialize)]
    struct FirstByte(u8);

    impl Reading for FirstByte {
        const NAME: &str = "first";

        fn from_bytes(body: &[u8], _: Format, _: Option<&str>) -> Result<Self, ExtractError> {
            Ok(Self(body[0]))
        }
    }

    #[tokio::test]
    async fn a_panic_costs_one_file_and_is_no_damage() {
        let pool = Pool::start();
        for (body, expected) in [("", Err(ExtractError::Internal)), ("a", Ok(FirstByte(b'a')))] {
            assert_eq!(read(&pool, body.into(), Format::Text, None).await.unwrap(), expected);
        }
    }

    #[test]
    fn a_child_that_panics_says_where() {
        let stderr = format!("a warning\n{PANICKED_AT}src/grid.rs:9:5\n");
        assert_eq!(panic_places(&stderr), ["src/grid.rs:9:5"].into());
        let output = Output { status: ExitStatus::from_raw(101 << 8), stdout: Vec::new(), stderr: stderr.into() };
        assert_eq!(verdict::<FirstByte>(&output).unwrap(), Some(Err(ExtractError::Internal)));
    }
}
