//! The order of a crawl: seeds, sitemaps, links breadth-first, then the pages that no link reached.

use std::collections::{HashMap, VecDeque};
use std::hash::{BuildHasher, RandomState};
use std::sync::{Arc, Mutex};

use tokio_util::task::AbortOnDropHandle;

use crate::fetch::Fetcher;
use crate::frontier::Frontier;
use crate::render::Session;
use crate::visit::{Site, Visit};
use crate::{Answer, Entry, Fetched, GuardedClient, Met, Reader, Renderer, Settings, Skip, State, Target, sitemap};

/// How many visits may run ahead of the one that is reported next. Each holds its page in memory.
const WINDOW: usize = 8;
/// A page may be served at a few addresses. One that is served at more answers to any path, links and all.
const MAX_LOOKALIKES: u32 = 2;

/// What is already known when a crawl starts.
#[derive(Debug, Default)]
pub struct Resume {
    /// Every URL that earlier steps of this crawl reported, in the order of their positions.
    pub entries: Vec<(Entry, State)>,
    /// Pages fetched so far.
    pub pages: u32,
    /// Requests sent so far.
    pub requests: u64,
    /// Pages to ask for even if no link leads to them, each with its depth.
    pub known: Vec<(Target, u32)>,
}

/// What a crawl has learned since its last step.
#[derive(Debug, Default)]
pub struct Step {
    /// The URL that the site answered for, with the status that it gave.
    pub answer: Option<(Entry, u16, Answer)>,
    /// URLs that were queued or passed over.
    pub met: Vec<Met>,
    /// URLs that redirect for good, each with where it leads.
    pub moved: Vec<(String, String)>,
    /// URLs of which the site says that they hold no page, or none for us.
    pub missing: Vec<Target>,
    /// Requests sent so far.
    pub requests: u64,
}

/// A running crawl. Dropping it stops its requests.
pub struct Crawl<R: Reader> {
    site: Arc<Site<R>>,
    visits: VecDeque<AbortOnDropHandle<Result<Visit, R::Error>>>,
    pages: u32,
    seeds_due: bool,
    sitemaps_due: bool,
    known: Vec<(Target, u32)>,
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
        let site = Site {
            fetcher: Fetcher::new(client, &settings, resume.requests),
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
            lookalikes: HashMap::new(),
            hasher: RandomState::new(),
        }
    }

    /// The next step, or `None` at the end.
    pub async fn next(&mut self) -> Result<Option<Step>, R::Error> {
        let mut step = Step::default();
        if std::mem::take(&mut self.seeds_due) {
            self.meet(&mut step, self.site.settings.seeds.iter().map(|seed| entry(seed.clone(), 0, None)), false);
        } else if let Some(visit) = self.next_visit() {
            let visit = visit.await.unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic()))?;
            self.report(&mut step, visit);
        } else if std::mem::take(&mut self.sitemaps_due) && self.has_room() {
            let listed = sitemap::discover(&self.site, capacity(&self.site.settings)).await;
            self.meet(&mut step, listed.into_iter().map(|(page, sitemap)| entry(page, 1, Some(sitemap))), false);
        } else if !self.known.is_empty() {
            // Also when there is no room for them, so that the report shows which pages went unchecked.
            // At depth 0 they would pass for seeds, which no path filter binds.
            let (known, max_depth) = (std::mem::take(&mut self.known), self.site.settings.max_depth);
            self.meet(
                &mut step,
                known.into_iter().map(|(page, depth)| entry(page, depth.clamp(1, max_depth), None)),
                false,
            );
        } else if !self.site.frontier().release_suspects() {
            return Ok(None);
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

    fn meet(&self, step: &mut Step, links: impl Iterator<Item = Entry>, suspect: bool) {
        let mut frontier = self.site.frontier();
        step.met.extend(links.filter_map(|link| {
            let within_depth = if link.depth <= self.site.settings.max_depth { Ok(()) } else { Err(Skip::TooDeep) };
            let admission = self.site.admit(&link.target, link.depth == 0).and(within_depth);
            frontier.meet(link, admission, suspect)
        }));
    }

    fn report(&mut self, step: &mut Step, Visit { entry, trail, result, state }: Visit) {
        let (asked, reached) = (entry.target.identity(), trail.at.identity());
        let mut frontier = self.site.frontier();
        if frontier.is_done(&entry.target) {
            return;
        }
        if state != State::Troubled {
            step.moved = trail.moved().into_iter().map(|url| (url, reached.clone())).collect();
        }
        if state == State::Missing {
            let spellings = trail.hops.iter().map(|(hop, _)| hop).chain([&trail.at]);
            step.missing = spellings.filter(|target| target.identity() == reached).cloned().collect();
            if asked == reached
                && let Some(spare) = frontier.try_spare(&entry)
            {
                return step.met.push(spare);
            }
        }
        let (skip, answer) = match result {
            Ok(answer) if asked == reached => (None, Some(answer)),
            Ok(answer) => {
                (Some(Skip::Duplicate(reached.clone())), Some(answer).filter(|_| !frontier.is_done(&trail.at)))
            }
            Err(skip) if asked == reached || matches!(skip, Skip::Duplicate(_)) => (Some(skip), None),
            Err(skip) => (Some(Skip::Redirected(reached.clone(), Box::new(skip))), None),
        };
        let mut page = Entry { target: trail.at, ..entry.clone() };
        if asked != reached {
            page.found_on = Some(asked.clone());
            let between = trail.hops.into_iter().map(|(target, _)| Entry { target, ..page.clone() });
            for hop in between.filter(|hop| ![&asked, &reached].contains(&&hop.target.identity())) {
                step.met.push(Met { entry: frontier.mark(hop, state), skip: skip.clone() });
            }
        }
        if skip.is_some() {
            step.met.push(Met { entry: frontier.mark(entry, state), skip });
        }
        let Some(answer) = answer else { return };
        let page = frontier.mark(page, state);
        drop(frontier);
        if let Answer::Page(fetched) = &answer {
            self.pages += 1;
            self.follow_links(step, &page, fetched);
        }
        step.answer = Some((page, trail.status.map_or(0, |status| status.as_u16()), answer));
    }

    fn follow_links(&mut self, step: &mut Step, page: &Entry, fetched: &Fetched) {
        let memo = &fetched.memo;
        let lookalikes = self.lookalikes.entry(self.hasher.hash_one((&memo.title, &memo.links))).or_default();
        *lookalikes += 1;
        let suspect = *lookalikes > MAX_LOOKALIKES;

        let base =
            memo.base.as_ref().and_then(|base| page.target.join(base).ok()).unwrap_or_else(|| page.target.clone());
        let found_on = page.target.identity();
        let links = memo.links.iter().filter_map(|(href, text)| {
            Some(Entry {
                link_text: text.clone(),
                ..entry(base.join(href).ok()?, page.depth + 1, Some(found_on.clone()))
            })
        });
        self.meet(step, links, suspect);
    }
}

/// An entry whose position the frontier will give.
fn entry(target: Target, depth: u32, found_on: Option<String>) -> Entry {
    Entry { position: 0, target, link_text: String::new(), depth, found_on }
}
