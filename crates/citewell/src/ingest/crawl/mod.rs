//! Running a crawl job: the crawler's steps are recorded, and the documents that they bring are indexed meanwhile.

mod known;
mod lobby;
mod recorder;
mod rows;

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use citewell_crawl::{Crawl, Memo, Reader, Resume};
use citewell_extract::Format;
use citewell_extract::html::Page;
use citewell_store::{Blocklist, Earlier, JobKind, Lease};
use tokio::sync::Semaphore;
use tokio::task::JoinSet;

use self::known::Known;
use self::recorder::{Recorder, ToIndex};
use super::document::{self, DOCUMENTS_AT_ONCE};
use super::parse::{self, Parsed};
use super::{CrawlRequest, worker};
use crate::app::App;
use crate::error::{Error, Result};

/// Bytes of text that may wait to be indexed before the crawler is held back: enough that a run of long pages does
/// not stall it, and little enough to be done within seconds of its end.
const BACKLOG: usize = 512 << 10;
/// With less time left, it is the crawl that has run out of it, and not the page in hand that is too slow.
const LEAST_TIME_LEFT: Duration = Duration::from_secs(20);

#[derive(Clone)]
struct CrawlJob {
    app: Arc<App>,
    lease: Arc<Lease>,
    blocklist: Arc<Blocklist>,
    /// How long the job may run.
    budget: Duration,
}

pub(super) async fn run(app: &Arc<App>, lease: &Lease, request: &CrawlRequest) -> Result<()> {
    let blocklist = Arc::new(app.store.blocklist(&lease.job.account, &lease.job.namespace).await?);
    let budget = worker::budget(app, &lease.job, request);
    let job = CrawlJob { app: app.clone(), lease: Arc::new(lease.clone()), blocklist, budget };
    let settings = if lease.job.source_id.is_some() { request.source_settings() } else { request.settings() };
    let known = Known::read(app, &lease.job, &settings).await?;
    let resume = Resume {
        entries: app.store.frontier(&lease.job.id).await?.into_iter().map(rows::saved_entry).collect::<Result<_>>()?,
        pages: lease.job.taken as u32,
        requests: lease.job.requests as u64,
        known: known.targets,
    };
    let mut crawl = Crawl::new(app.client.clone(), app.renderer.clone(), job.clone(), settings, resume);
    let mut recorder = Recorder::new(job.clone(), request.render, known.ready);
    let mut indexer = Indexer::new(job);

    let mut has_ended = false;
    while !has_ended {
        let step = crawl.next().await?;
        has_ended = step.is_none();
        if let Some(document) = recorder.record(step.unwrap_or_default()).await? {
            indexer.start(document).await;
        }
        while let Some(document) = recorder.release(has_ended).await? {
            indexer.start(document).await;
        }
        while let Some(indexed) = indexer.tasks.try_join_next() {
            indexed??;
        }
    }
    while let Some(indexed) = indexer.tasks.join_next().await {
        indexed??;
    }
    Ok(())
}

/// The documents of a crawl that are being indexed.
struct Indexer {
    job: CrawlJob,
    tasks: JoinSet<Result<()>>,
    backlog: Arc<Semaphore>,
    turns: Arc<Semaphore>,
}

impl Indexer {
    fn new(job: CrawlJob) -> Self {
        let backlog = Arc::new(Semaphore::new(BACKLOG));
        Self { job, tasks: JoinSet::new(), backlog, turns: Arc::new(Semaphore::new(DOCUMENTS_AT_ONCE)) }
    }

    /// Waits until the backlog has room for it.
    async fn start(&mut self, (id, text): ToIndex) {
        let size: usize = text.parts.iter().map(|part| part.markdown.len()).sum();
        let room = self.backlog.clone().acquire_many_owned(size.min(BACKLOG) as u32).await;
        let job = self.job.clone();
        let turns = self.turns.clone();
        self.tasks.spawn(async move {
            let _room = room;
            let _turn = turns.acquire().await;
            document::index(&job.app, &job.lease, &id, text).await
        });
    }
}

impl Reader for CrawlJob {
    type Error = Error;

    async fn parse(&self, body: Bytes, format: Format, charset: Option<String>) -> Parsed<Page> {
        // One long scan must leave time for the pages after it.
        let limit = self.budget.saturating_sub(self.lease.spent()).max(LEAST_TIME_LEFT) / 2;
        parse::read_within(limit, &self.app.pool, body, format, charset).await
    }

    async fn memo(&self, url: &str) -> Result<Option<Memo>> {
        Ok(self.earlier(url).await?.and_then(|earlier| serde_json::from_value(earlier.memo.0).ok()))
    }

    fn is_blocked(&self, url: &str) -> bool {
        self.blocklist.matches(url)
    }
}

impl CrawlJob {
    async fn earlier(&self, url: &str) -> Result<Option<Earlier>> {
        let job = &self.lease.job;
        Ok(if job.kind == JobKind::Refresh { self.app.store.earlier(&job.namespace_id, url).await? } else { None })
    }
}
