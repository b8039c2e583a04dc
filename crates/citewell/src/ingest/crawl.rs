//! Running a crawl job: each step of the crawler becomes one transaction of the store.

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use citewell_crawl::{
    Answer, Content, Crawl, Entry, Fetched, Memo, Met, Reader, Resume, Settings, Skip, State, Step, Target,
};
use citewell_extract::html::Page;
use citewell_extract::{Extracted, Format};
use citewell_store::{
    Arrival, Blocklist, DocumentId, Earlier, Gone, JobKind, KnownPage, Lease, NewDocument, Origin, Outcome, PageRow,
    Progress,
};
use sha2::{Digest, Sha256};
use tokio::sync::Semaphore;
use tokio::task::JoinSet;

use super::document::{self, DOCUMENTS_AT_ONCE};
use super::parse::{self, Parsed};
use super::{CrawlRequest, UNREADABLE, worker};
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
    let job = CrawlJob {
        app: app.clone(),
        lease: Arc::new(lease.clone()),
        blocklist,
        budget: worker::budget(app, &lease.job, request),
    };
    let settings = request.settings();
    let resume = job.resume(&settings).await?;
    let mut crawl = Crawl::new(app.client.clone(), app.renderer.clone(), job.clone(), settings, resume);

    let (mut indexing, backlog, turns) =
        (JoinSet::new(), Arc::new(Semaphore::new(BACKLOG)), Arc::new(Semaphore::new(DOCUMENTS_AT_ONCE)));
    while let Some(step) = crawl.next().await? {
        if let Some((id, text)) = job.record(step).await? {
            let size: usize = text.parts.iter().map(|part| part.markdown.len()).sum();
            let room = backlog.clone().acquire_many_owned(size.min(BACKLOG) as u32).await;
            let (job, turns) = (job.clone(), turns.clone());
            indexing.spawn(async move {
                let _held = (room, turns.acquire().await);
                document::index(&job.app, &job.lease, &id, text).await
            });
        }
        while let Some(indexed) = indexing.try_join_next() {
            indexed??;
        }
    }
    while let Some(indexed) = indexing.join_next().await {
        indexed??;
    }
    Ok(())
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

    async fn resume(&self, settings: &Settings) -> Result<Resume> {
        let (store, job) = (&self.app.store, &self.lease.job);
        let target = |page: &KnownPage| settings.scope.respell(&page.answered_url);
        let known = match job.kind {
            JobKind::Refresh => store.known_pages(&self.lease, |page| target(page).is_some()).await?,
            JobKind::Crawl | JobKind::Upload => Vec::new(),
        };
        Ok(Resume {
            entries: store.frontier(&job.id).await?.into_iter().map(saved_entry).collect::<Result<_>>()?,
            pages: job.taken as u32,
            requests: job.requests as u64,
            known: known.iter().filter_map(|page| Some((target(page)?, page.depth as u32))).collect(),
        })
    }

    /// Stores a step, and returns the document that it leaves waiting, with its text.
    async fn record(&self, step: Step) -> Result<Option<(DocumentId, Extracted)>> {
        let rows = step.met.into_iter().map(|Met { entry, skip }| {
            row(entry, skip.as_ref().map_or(Outcome::Pending, outcome), skip.map(|skip| skip.to_string()))
        });
        let moved_from = step.moved.iter().map(|(url, _)| url.clone()).collect();
        let missing =
            step.missing.iter().map(|target| Gone::Missing { url: target.identity(), requested: target.shareable() });
        let gone = step.moved.into_iter().map(|(url, to)| Gone::Moved { url, to }).chain(missing).collect();
        let mut progress = Progress { page: None, rows: rows.collect(), gone, requests: step.requests as i64 };
        let mut waiting = None;
        if let Some((entry, status, answer)) = step.answer {
            let (arrival, outcome, detail) = match answer {
                Answer::Page(page) => self.arrive(&entry, *page, moved_from, &mut waiting).await?,
                Answer::HttpError => {
                    let detail = format!("The site answered HTTP {status}.");
                    (Arrival::HttpError(format!("HTTP {status}")), Outcome::HttpError, Some(detail))
                }
            };
            progress.page =
                Some((PageRow { http_status: Some(status.into()), ..row(entry, outcome, detail) }, arrival));
        }
        self.app.store.record(&self.lease, progress).await?;
        Ok(waiting)
    }

    async fn arrive(
        &self,
        entry: &Entry,
        page: Fetched,
        moved_from: Vec<String>,
        waiting: &mut Option<(DocumentId, Extracted)>,
    ) -> Result<(Arrival, Outcome, Option<String>)> {
        let url = entry.target.identity();
        let earlier = self.earlier(&url).await?;
        let kept = if earlier.is_some() { " The text from its last visit is kept." } else { "" };
        let text_digest = match &page.content {
            Content::Text(text) => {
                let day = text.published.map(|day| day.to_string()).unwrap_or_default();
                Sha256::new()
                    .chain_update(serde_json::to_vec(&(&text.title, &text.parts))?)
                    .chain_update(day)
                    .finalize()
                    .to_vec()
            }
            Content::Same => earlier.as_ref().map(|earlier| earlier.text_digest.clone()).unwrap_or_default(),
            _ => Vec::new(),
        };
        let memo = serde_json::to_value(&page.memo)?;
        let origin = Origin { answered_url: entry.target.shareable(), text_digest, moved_from, memo };
        if let Some(earlier) = earlier.filter(|earlier| earlier.text_digest == origin.text_digest) {
            return Ok((Arrival::Unchanged(earlier.document_id, origin), Outcome::Unchanged, None));
        }

        let title = Some(entry.link_text.clone()).filter(|text| !text.is_empty());
        let (id, format) = (DocumentId::generate(), page.format.extension().into());
        let new = NewDocument { id, filename: url, format, charset: page.charset, title, upload: None };
        let no_text = |outcome, why: &str| Ok((Arrival::NoText, outcome, Some(format!("{why}{kept}"))));
        let readable = match page.content {
            Content::Text(text) => Ok(text),
            Content::Unreadable(fault) => Err(fault),
            Content::Empty(why) => return no_text(Outcome::NoText, &why),
            Content::Same => return no_text(Outcome::NoText, "Its document was deleted during the crawl."),
            Content::NeedsJavascript => {
                return no_text(
                    Outcome::NeedsJavascript,
                    "Scripts build this page: crawl with `render` set to `auto`.",
                );
            }
        };
        self.app.store.copies().put(&new.id, page.body).await?;
        Ok(match readable {
            Ok(text) => {
                *waiting =
                    Some((new.id.clone(), Extracted { title: text.title.or_else(|| new.title.clone()), ..text }));
                (Arrival::New(new, origin), Outcome::Pending, None)
            }
            Err(fault) => {
                (Arrival::Unreadable(new, origin, UNREADABLE.into()), Outcome::Failed, Some(format!("{fault}{kept}")))
            }
        })
    }
}

fn outcome(skip: &Skip) -> Outcome {
    match skip {
        Skip::OtherHost(_) | Skip::Excluded | Skip::NotIncluded | Skip::Blocklisted => Outcome::OutOfScope,
        Skip::TooDeep | Skip::OutOfRequests => Outcome::NotReached,
        Skip::Asset | Skip::Unsupported(_) => Outcome::Unsupported,
        Skip::Robots | Skip::RobotsFailed(_) => Outcome::Robots,
        Skip::BlockedAddress(_) => Outcome::BlockedAddress,
        Skip::Unreachable(_) => Outcome::Unreachable,
        Skip::TooLarge => Outcome::TooLarge,
        Skip::Duplicate(_) => Outcome::Duplicate,
        Skip::Redirected(_, why) => outcome(why),
    }
}

fn row(entry: Entry, outcome: Outcome, detail: Option<String>) -> PageRow {
    PageRow {
        position: entry.position.into(),
        url: entry.target.identity(),
        linked_as: entry.target.to_string(),
        link_text: entry.link_text,
        depth: entry.depth.into(),
        found_on: entry.found_on,
        outcome,
        detail,
        http_status: None,
        document_id: None,
    }
}

fn saved_entry(row: PageRow) -> Result<(Entry, State)> {
    let state = match row.outcome {
        _ if row.document_id.is_some() && row.outcome != Outcome::Failed => State::Settled,
        Outcome::Pending => State::Pending,
        Outcome::OutOfScope | Outcome::NotReached if row.http_status.is_none() => State::Declined,
        Outcome::HttpError if matches!(row.http_status, Some(404 | 410)) => State::Missing,
        // The cautious choice: a page that has moved to one of these is kept until the next refresh.
        _ => State::Troubled,
    };
    let PageRow { position, linked_as, link_text, depth, found_on, .. } = row;
    let target = Target::parse(&linked_as).map_err(anyhow::Error::from)?;
    Ok((Entry { position: position as u32, target, link_text, depth: depth as u32, found_on }, state))
}
