//! Following one URL through its redirects to an answer.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, Weak};

use reqwest::StatusCode;
use tokio::sync::OnceCell;
use url::Url;

use crate::copies::Copies;
use crate::fetch::{self, Fetcher, MAX_HOPS, Reply, Request};
use crate::frontier::Frontier;
use crate::page::Reading;
use crate::render::Session;
use crate::robots::RobotsCache;
use crate::{Content, Entry, Fetched, Memo, Reader, Render, Settings, Skip, State, Target, language};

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
    pub copies: Mutex<Copies>,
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

    /// Lets the next visit to these URLs get an answer of its own.
    pub fn forget_replies(&mut self) {
        self.replies.clear();
    }

    fn language_cookies(&self) -> Vec<String> {
        let origin = self.at.url().origin();
        let replies = self.replies.iter().filter(|(url, _)| url.origin() == origin);
        replies.filter_map(|(_, reply)| reply.get()?.as_ref().ok()).flat_map(Reply::language_cookies).collect()
    }
}

pub(crate) struct Visit {
    pub entry: Entry,
    pub trail: Trail,
    pub result: Result<Answer, Skip>,
}

impl Visit {
    /// The page, if it has text to index.
    pub fn text(&self) -> Option<&Fetched> {
        let Ok(Answer::Page(page)) = &self.result else { return None };
        (matches!(page.content, Content::Text(_) | Content::Same) && !page.directives.noindex).then_some(page)
    }

    pub fn found_busy(&self) -> bool {
        matches!(self.result, Ok(Answer::HttpError)) && self.trail.status.is_some_and(fetch::is_busy)
    }

    /// Where the URL that it ended at now stands.
    pub fn state(&self) -> State {
        let status = self.trail.status.map(|status| status.as_u16());
        match &self.result {
            _ if self.text().is_some() => State::Read,
            Ok(Answer::HttpError) if matches!(status, Some(401 | 403 | 404 | 410)) => State::Missing,
            Err(Skip::Robots) => State::Missing,
            _ => State::Done,
        }
    }
}

impl<R: Reader> Site<R> {
    pub fn frontier(&self) -> MutexGuard<'_, Frontier> {
        self.frontier.lock().expect("nothing panics under this lock")
    }

    pub fn copies(&self) -> MutexGuard<'_, Copies> {
        self.copies.lock().expect("nothing panics under this lock")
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
        Ok(Visit { entry, trail, result })
    }

    async fn follow(&self, entry: &Entry, trail: &mut Trail) -> Result<Answer, Halt<R>> {
        for _ in 0..=MAX_HOPS {
            let url = trail.at.identity();
            self.admit(&trail.at, entry.depth == 0)?;
            if self.frontier().is_done(&trail.at) {
                return Err(Skip::Duplicate(url).into());
            }
            if let Some(twin) = self.copies().mirrored(&trail.at) {
                return Err(Skip::CopyOf(twin).into());
            }
            self.obey_robots(&trail.at).await?;
            let memo = match self.settings.render {
                Render::Always => None,
                Render::Auto | Render::Never => self.reader.memo(&url).await.map_err(Halt::Failed)?,
            };
            let memo = memo.filter(Memo::is_current);
            let is_anonymous = trail.hops.is_empty() && entry.depth > 0 && language::is_link(entry);
            let headers = memo.as_ref().map(Memo::conditions).unwrap_or_default();
            let reply = self.fetch(trail, Request { headers, is_anonymous, ..Request::default() }).await?;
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

    async fn fetch(&self, trail: &mut Trail, mut request: Request) -> Result<Reply, Skip> {
        let url = trail.at.url();
        // A visit that comes back to a URL has been given a cookie, and expects another answer.
        let is_return = trail.replies.iter().any(|(earlier, _)| earlier == url);
        if is_return {
            request.cookies = trail.language_cookies();
        }
        let shared = {
            let mut replies = self.replies.lock().expect("nothing panics under this lock");
            replies.retain(|_, reply| reply.strong_count() > 0);
            let shared = replies.get(url).and_then(Weak::upgrade).filter(|_| !is_return).unwrap_or_default();
            replies.insert(url.clone(), Arc::downgrade(&shared));
            shared
        };
        trail.replies.push((url.clone(), shared.clone()));
        shared.get_or_init(|| self.fetcher.send(&trail.at, request)).await.clone()
    }
}
