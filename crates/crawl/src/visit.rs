//! Following one URL through its redirects to an answer.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, Weak};

use reqwest::StatusCode;
use tokio::sync::OnceCell;
use url::Url;

use crate::fetch::{Fetcher, MAX_HOPS, Reply, Request};
use crate::frontier::Frontier;
use crate::page::Reading;
use crate::render::Session;
use crate::robots::RobotsCache;
use crate::{Content, Entry, Fetched, Memo, Reader, Render, Settings, Skip, State, Target};

/// What the site said of a page.
#[derive(Debug)]
pub enum Answer {
    /// It served the page.
    Page(Box<Fetched>),
    /// It answered 4xx or 5xx.
    HttpError,
}

type SharedReply = OnceCell<Result<Reply, Skip>>;

/// What all the visits of one crawl share.
pub(crate) struct Site<R> {
    pub settings: Settings,
    pub reader: R,
    pub fetcher: Fetcher,
    pub robots: RobotsCache,
    pub browser: Session,
    pub frontier: Mutex<Frontier>,
    /// The replies of visits that are not yet reported. Two that lead to one URL share its reply, so it is fetched
    /// once, and which of them takes the page depends on their order and not on timing.
    pub replies: Mutex<HashMap<Url, Weak<SharedReply>>>,
}

/// Why a visit ended without an answer.
pub(crate) enum Halt<R: Reader> {
    Skipped(Skip),
    Failed(R::Error),
}

impl<R: Reader> From<Skip> for Halt<R> {
    fn from(skip: Skip) -> Self {
        Self::Skipped(skip)
    }
}

/// The way that a visit has taken.
pub(crate) struct Trail {
    /// Where it is now.
    pub at: Target,
    /// The URLs that sent it on, and whether for good.
    pub hops: Vec<(Target, bool)>,
    pub status: Option<StatusCode>,
    replies: Vec<(Url, Arc<SharedReply>)>,
}

impl Trail {
    /// The URLs that have moved for good. One whose page, under a new scheme or slash, only turns visitors away for
    /// now has not.
    pub fn moved(&self) -> Vec<String> {
        let path = |target: &Target| target.clean_path_and_query().trim_end_matches('/').to_owned();
        let is_diverted =
            |from: &Target| self.hops.iter().any(|(other, for_good)| !for_good && path(other) == path(from));
        let moved = self.hops.iter().filter(|(from, for_good)| *for_good && !is_diverted(from));
        moved.map(|(from, _)| from.identity()).filter(|url| *url != self.at.identity()).collect()
    }
}

pub(crate) struct Visit {
    pub entry: Entry,
    pub trail: Trail,
    pub result: Result<Answer, Skip>,
    /// Whether the site's word on this visit can be trusted to stay.
    pub state: State,
}

impl<R: Reader> Site<R> {
    pub fn frontier(&self) -> MutexGuard<'_, Frontier> {
        self.frontier.lock().expect("nothing panics under this lock")
    }

    pub fn admit(&self, target: &Target, is_seed: bool) -> Result<(), Skip> {
        self.settings.scope.check(target, is_seed)?;
        if self.reader.is_blocked(&target.identity()) { Err(Skip::Blocklisted) } else { Ok(()) }
    }

    pub async fn obey_robots(&self, target: &Target) -> Result<(), Skip> {
        if self.settings.respect_robots_txt { self.robots.check(&self.fetcher, target).await } else { Ok(()) }
    }

    pub async fn visit(self: Arc<Self>, entry: Entry) -> Result<Visit, R::Error> {
        let mut trail = Trail { at: entry.target.clone(), hops: Vec::new(), status: None, replies: Vec::new() };
        let result = match self.follow(&entry, &mut trail).await {
            Ok(answer) => Ok(answer),
            Err(Halt::Skipped(skip)) => Err(skip),
            Err(Halt::Failed(error)) => return Err(error),
        };
        let state = match &result {
            Ok(Answer::Page(page)) if matches!(page.content, Content::Text(_) | Content::Same) => State::Settled,
            Ok(Answer::HttpError) if matches!(trail.status, Some(StatusCode::NOT_FOUND | StatusCode::GONE)) => {
                State::Missing
            }
            Err(Skip::Robots) => State::Missing,
            Err(Skip::Duplicate(url)) => self.frontier().state(url).unwrap_or(State::Troubled),
            Err(skip) if !skip.is_outage() => State::Settled,
            _ => State::Troubled,
        };
        Ok(Visit { entry, trail, result, state })
    }

    async fn follow(&self, entry: &Entry, trail: &mut Trail) -> Result<Answer, Halt<R>> {
        for _ in 0..=MAX_HOPS {
            let url = trail.at.identity();
            self.admit(&trail.at, entry.depth == 0)?;
            if self.frontier().is_done(&trail.at) {
                return Err(Skip::Duplicate(url).into());
            }
            self.obey_robots(&trail.at).await?;
            let memo = match self.settings.render {
                Render::Always => None,
                Render::Auto | Render::Never => self.reader.memo(&url).await.map_err(Halt::Failed)?,
            };
            let reply = self.fetch(trail, memo.as_ref()).await?;
            trail.status = Some(reply.status);
            if reply.status.as_u16() >= 400 {
                return Ok(Answer::HttpError);
            }
            let location = match reply.location() {
                Some(location) => location,
                None => match self.read(&trail.at, &reply, memo).await? {
                    Reading::Page(page) => return Ok(Answer::Page(page)),
                    Reading::Redirect(location) => location,
                },
            };
            let unusable = |why| Skip::Unreachable(format!("It redirects to an address that cannot be used. {why}"));
            let next = trail.at.join(&location).map_err(unusable)?;
            let for_good = matches!(reply.status, StatusCode::MOVED_PERMANENTLY | StatusCode::PERMANENT_REDIRECT);
            trail.hops.push((std::mem::replace(&mut trail.at, next), for_good));
        }
        (trail.at, trail.hops) = (entry.target.clone(), Vec::new());
        Err(Skip::Unreachable(format!("It redirects more than {MAX_HOPS} times, or in a loop.")).into())
    }

    async fn fetch(&self, trail: &mut Trail, memo: Option<&Memo>) -> Result<Reply, Skip> {
        let url = trail.at.url();
        let shared = {
            let mut replies = self.replies.lock().expect("nothing panics under this lock");
            replies.retain(|_, reply| reply.strong_count() > 0);
            // A visit that comes back to a URL has been given a cookie, and expects another answer.
            let is_return = trail.replies.iter().any(|(earlier, _)| earlier == url);
            let shared = replies.get(url).and_then(Weak::upgrade).filter(|_| !is_return).unwrap_or_default();
            replies.insert(url.clone(), Arc::downgrade(&shared));
            shared
        };
        trail.replies.push((url.clone(), shared.clone()));
        let request = Request { headers: memo.map(Memo::conditions).unwrap_or_default(), ..Request::default() };
        shared.get_or_init(|| self.fetcher.send(&trail.at, request)).await.clone()
    }
}
