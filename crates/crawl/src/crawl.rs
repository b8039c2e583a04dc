//! The order of a crawl: seeds, sitemaps, links breadth-first, the pages that no link reached, then doubtful links.

use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};
use std::hash::{BuildHasher, RandomState};
use std::sync::{Arc, Mutex};

use citewell_extract::html::Notice;
use tokio_util::task::AbortOnDropHandle;

use crate::copies::Copies;
use crate::fetch::Fetcher;
use crate::frontier::Frontier;
use crate::render::Session;
use crate::visit::{Site, Visit};
use crate::{
    Answer, Content, Entry, Fetched, GuardedClient, Met, Reader, Renderer, Settings, Skip, State, Target, links,
    sitemap,
};

/// How many visits may run ahead of the one that is reported next. Each holds its page in memory.
const WINDOW: usize = 8;
/// A page may be served at a few addresses. One that is served at more answers to any path, links and all.
const MAX_LOOKALIKES: u32 = 2;
/// How often a page is asked for again after a 429 or 503.
const MAX_RETRIES: u32 = 2;

/// What is already known when a crawl starts.
#[derive(Debug, Default)]
pub struct Resume {
    /// Every URL that earlier steps of this crawl reported, in the order of their positions.
    pub entries: Vec<(Entry, State)>,
    /// Pages fetched so far.
    pub pages: u32,
    /// Requests sent so far.
    pub requests: u64,
    /// Pages to report on even if no link leads to them, each with its depth.
    pub known: Vec<(Target, u32)>,
}

/// What a crawl has learned since its last step.
#[derive(Debug, Default)]
pub struct Step {
    /// The URL that the site answered for.
    pub answered: Option<Answered>,
    /// URLs that were queued or passed over.
    pub met: Vec<Met>,
    /// Requests sent so far.
    pub requests: u64,
}

/// The end of a visit.
#[derive(Debug)]
pub struct Answered {
    /// The URL that answered, after any redirects.
    pub entry: Entry,
    /// The status that it gave.
    pub status: u16,
    /// What it said.
    pub answer: Answer,
    /// The URL that was asked for, if that is another.
    pub redirected_from: Option<String>,
    /// The URLs that redirect to it for good.
    pub moved_from: Vec<String>,
    /// The URLs that it links to, on the crawl's hosts.
    pub links: Vec<String>,
}

/// A running crawl. Dropping it stops its requests.
pub struct Crawl<R: Reader> {
    site: Arc<Site<R>>,
    visits: VecDeque<AbortOnDropHandle<Result<Visit, R::Error>>>,
    pages: u32,
    seeds_due: bool,
    sitemaps_due: bool,
    known: Vec<(Target, u32)>,
    /// By position, the visits that are to be tried again, and how often each has failed.
    busy: BTreeMap<u32, (Visit, u32)>,
    /// The positions of pages that were put off until their canonical had been read.
    put_off: HashSet<u32>,
    lookalikes: HashMap<u64, u32>,
    hasher: RandomState,
}

fn capacity(settings: &Settings) -> usize {
    10_000 + 2 * settings.max_pages as usize
}

impl<R: Reader> Crawl<R> {
    /// Prepares a crawl. Nothing is requested until the first step is asked for.
    pub fn new(
        client: Arc<GuardedClient>,
        renderer: Arc<Renderer>,
        reader: R,
        settings: Settings,
        resume: Resume,
    ) -> Self {
        let sitemaps_due = settings.use_sitemaps;
        let read = resume.entries.iter().filter(|(_, state)| *state == State::Read);
        let site = Site {
            fetcher: Fetcher::new(client, &settings, resume.requests),
            copies: Mutex::new(Copies::resumed(read.map(|(entry, _)| entry.target.identity()))),
            frontier: Mutex::new(Frontier::new(capacity(&settings), resume.entries)),
            robots: Default::default(),
            replies: Mutex::default(),
            browser: Session::new(renderer),
            reader,
            settings,
        };
        Self {
            site: Arc::new(site),
            visits: VecDeque::new(),
            pages: resume.pages,
            seeds_due: true,
            sitemaps_due,
            known: resume.known,
            busy: BTreeMap::new(),
            put_off: HashSet::new(),
            lookalikes: HashMap::new(),
            hasher: RandomState::new(),
        }
    }

    /// The next step, or `None` at the end.
    pub async fn next(&mut self) -> Result<Option<Step>, R::Error> {
        let mut step = Step::default();
        if std::mem::take(&mut self.seeds_due) {
            for seed in &self.site.settings.seeds {
                self.meet(&mut step, Entry::new(seed.clone(), 0, None), false);
            }
        } else if let Some(visit) = self.next_visit() {
            let visit = visit.await.unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic()))?;
            if let Some(visit) = self.unless_for_later(visit) {
                self.report(&mut step, visit);
            }
        } else if std::mem::take(&mut self.sitemaps_due) && self.has_room() {
            for (page, sitemap) in sitemap::discover(&self.site, capacity(&self.site.settings)).await {
                self.meet(&mut step, Entry::new(page, 1, Some(sitemap)), false);
            }
        } else if !self.known.is_empty() {
            self.meet_known(&mut step);
        } else if !self.site.frontier().release_suspects() {
            // A page that there was no room to ask for again keeps the answer that it gave.
            let Some((_, (visit, _))) = self.busy.pop_first() else { return Ok(None) };
            self.report(&mut step, visit);
        }
        step.requests = self.site.fetcher.requests();
        Ok(Some(step))
    }

    /// Whether `max_pages` could take one more page, should every running visit bring one.
    fn has_room(&self) -> bool {
        self.pages as usize + self.visits.len() < self.site.settings.max_pages as usize
            && !self.site.fetcher.is_exhausted()
    }

    /// Starts as many visits as there is room for, and returns the oldest.
    fn next_visit(&mut self) -> Option<AbortOnDropHandle<Result<Visit, R::Error>>> {
        while self.visits.len() < WINDOW && self.has_room() {
            // The sitemaps' URLs must join depth 1 before anything at that depth adds deeper links.
            let Some(entry) = self.site.frontier().next(|entry| entry.depth == 0 || !self.sitemaps_due) else { break };
            self.visits.push_back(AbortOnDropHandle::new(tokio::spawn(self.site.clone().visit(entry))));
        }
        self.visits.pop_front()
    }

    /// Takes note of a link, and tells whether it was queued.
    fn meet(&self, step: &mut Step, link: Entry, suspect: bool) -> bool {
        let within_depth = if link.depth <= self.site.settings.max_depth { Ok(()) } else { Err(Skip::TooDeep) };
        let admission = self.site.admit(&link.target, link.depth == 0).and(within_depth);
        let mut frontier = self.site.frontier();
        let twin = link.target.twin().and_then(|twin| frontier.state(&twin));
        let met = frontier.meet(link, admission, suspect || twin.is_some_and(|twin| twin != State::Declined));
        let is_queued = met.as_ref().is_some_and(|met| met.skip.is_none());
        step.met.extend(met);
        is_queued
    }

    /// Also when there is no room for them, so that the report shows which pages went unchecked.
    fn meet_known(&mut self, step: &mut Step) {
        self.site.frontier().make_room(self.known.len());
        for (page, depth) in std::mem::take(&mut self.known) {
            // At depth 0 they would pass for seeds, which no path filter binds.
            self.meet(step, Entry::new(page, depth.clamp(1, self.site.settings.max_depth), None), false);
        }
    }

    /// Queues a page again if the site was busy, or if it may be a copy of one that has yet to be read.
    fn unless_for_later(&mut self, mut visit: Visit) -> Option<Visit> {
        let position = visit.entry.position;
        let failures = self.busy.remove(&position).map_or(0, |(_, failures)| failures);
        let mut frontier = self.site.frontier();
        if visit.found_busy() && failures < MAX_RETRIES {
            visit.trail.forget_replies();
            frontier.queue_again(visit.entry.clone(), false);
            self.busy.insert(position, (visit, failures + 1));
            return None;
        }
        let canonical = visit.text().and_then(|page| links::canonical(&visit.trail.at, &page.memo));
        let is_early = canonical.is_some_and(|url| frontier.state(&url) == Some(State::Pending));
        // Many pages are reached through a redirect from their own canonical.
        if is_early && visit.entry.depth > 0 && visit.trail.hops.is_empty() && self.put_off.insert(position) {
            frontier.queue_again(visit.entry, true);
            return None;
        }
        Some(visit)
    }

    fn report(&mut self, step: &mut Step, visit: Visit) {
        if self.site.frontier().is_done(&visit.entry.target) {
            return;
        }
        let state = visit.state();
        let Visit { entry, trail, result } = visit;
        let asked = entry.target.identity();
        let reached = trail.at.identity();
        let moved_from = trail.moved();
        let mut frontier = self.site.frontier();
        if state == State::Missing
            && asked == reached
            && let Some(spare) = frontier.try_spare(&entry)
        {
            return step.met.push(spare);
        }
        let (skip, answer) = match result {
            Ok(answer) if asked == reached => (None, Some(answer)),
            Ok(answer) => {
                (Some(Skip::Duplicate(reached.clone())), Some(answer).filter(|_| !frontier.is_done(&trail.at)))
            }
            Err(skip) if asked == reached || matches!(skip, Skip::Duplicate(_) | Skip::CopyOf(_)) => (Some(skip), None),
            Err(skip) => (Some(Skip::Redirected(reached.clone(), Box::new(skip))), None),
        };
        let mut page = Entry { target: trail.at, ..entry.clone() };
        let passed = if state == State::Read { State::Done } else { state };
        if asked != reached {
            page.found_on = Some(asked.clone());
            let between = trail.hops.into_iter().map(|(target, _)| Entry { target, ..page.clone() });
            for hop in between.filter(|hop| ![&asked, &reached].contains(&&hop.target.identity())) {
                step.met.push(Met { entry: frontier.mark(hop, passed), skip: skip.clone() });
            }
        }
        if skip.is_some() {
            step.met.push(Met { entry: frontier.mark(entry, passed), skip });
        }
        let Some(answer) = answer else { return };
        let page = frontier.mark(page, state);
        drop(frontier);

        let mut links = Vec::new();
        if let Answer::Page(fetched) = &answer {
            let canonical = links::canonical(&page.target, &fetched.memo);
            if state == State::Read
                && let Some(original) =
                    self.site.copies().original(&page.target, canonical.as_ref(), &fetched.memo.lines)
            {
                self.follow_links_of_copy(step, &page, fetched);
                return step.met.push(Met { entry: page, skip: Some(Skip::CopyOf(original)) });
            }
            self.pages += 1;
            links = self.follow_links(step, &page, fetched, canonical.is_some());
        }
        let status = trail.status.map_or(0, |status| status.as_u16());
        let redirected_from = (asked != reached).then_some(asked);
        step.answered = Some(Answered { entry: page, status, answer, redirected_from, moved_from, links });
    }

    /// Returns those that are on the crawl's hosts.
    fn follow_links(&mut self, step: &mut Step, page: &Entry, fetched: &Fetched, is_view: bool) -> Vec<String> {
        if matches!(fetched.content, Content::Notice(Notice::NotFound)) {
            return Vec::new();
        }
        let memo = &fetched.memo;
        let look = (&memo.title, memo.links.iter().map(|link| (&link.href, &link.text)).collect::<Vec<_>>());
        let lookalikes = self.lookalikes.entry(self.hasher.hash_one(look)).or_default();
        *lookalikes += 1;
        let suspect = *lookalikes > MAX_LOOKALIKES || is_view || fetched.directives.nofollow;

        let mut own = Vec::new();
        for link in links::resolve(page, memo) {
            if self.site.settings.scope.has_host(&link.entry.target) {
                own.push(link.entry.target.identity());
            }
            self.meet(step, link.entry, suspect || link.nofollow);
        }
        own
    }

    /// Filters combine without end, so a copy leads on to further views of itself only if it showed something new.
    fn follow_links_of_copy(&self, step: &mut Step, page: &Entry, fetched: &Fetched) {
        let links = links::resolve(page, &fetched.memo).into_iter().map(|link| link.entry);
        let (views, others): (Vec<_>, Vec<_>) =
            links.partition(|link| link.target.url().path() == page.target.url().path());
        let mut showed_more = false;
        for link in others {
            showed_more |= self.meet(step, link, true);
        }
        for view in views.into_iter().filter(|_| showed_more) {
            self.meet(step, view, true);
        }
    }
}
