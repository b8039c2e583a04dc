//! Which URLs a crawl has met, and whose turn it is. A pure state machine that can be rebuilt from its own reports.

use std::collections::{HashMap, VecDeque};

use crate::{Skip, Target};

/// A URL that a crawl has met.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    /// Its place in the order of meeting. It keeps that place whatever happens to it.
    pub position: u32,
    /// The URL as it was linked.
    pub target: Target,
    /// The text of the link.
    pub link_text: String,
    /// Links followed from a seed.
    pub depth: u32,
    /// The page or sitemap that led to it.
    pub found_on: Option<String>,
}

impl Entry {
    /// An entry whose position the frontier will give.
    pub(crate) fn new(target: Target, depth: u32, found_on: Option<String>) -> Self {
        Self { position: 0, target, link_text: String::new(), depth, found_on }
    }
}

/// News of a URL that gave no page: it is queued, or was passed over.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Met {
    /// The URL.
    pub entry: Entry,
    /// Why it was passed over; `None` while it waits.
    pub skip: Option<Skip>,
}

/// Where a URL stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    /// It waits for its turn, or for its answer.
    Pending,
    /// It was not requested, but another link to it might be: one spelled otherwise, or nearer to a seed.
    Declined,
    /// It gave text to index.
    Read,
    /// The site has nothing for us there, but might with or without a trailing slash.
    Missing,
    /// It came to anything else.
    Done,
}

struct Seen {
    position: u32,
    state: State,
    /// Whether it has been queued without, and with, a trailing slash.
    tried: [bool; 2],
    /// A link with the other spelling, met while it was pending.
    spare: Option<Box<Target>>,
    /// Whether only doubtful links have led to it so far.
    is_suspect: bool,
}

impl Seen {
    fn is_untried(&self, target: &Target) -> bool {
        !self.tried[usize::from(target.has_trailing_slash())]
    }
}

#[derive(Default)]
pub(crate) struct Frontier {
    seen: HashMap<String, Seen>,
    queue: VecDeque<Entry>,
    /// Links that look like a trap. They are taken only when nothing else is left.
    suspect: VecDeque<Entry>,
    declined: usize,
    /// A site can offer URLs without end; each kind, queued, suspect and declined, stops being noted at this many.
    capacity: usize,
}

impl Frontier {
    pub fn new(capacity: usize, saved: Vec<(Entry, State)>) -> Self {
        let mut frontier = Self { capacity, ..Self::default() };
        for (entry, state) in saved {
            let entry = frontier.mark(entry, state);
            match state {
                State::Pending => frontier.queue.push_back(entry),
                State::Declined => frontier.declined += 1,
                State::Read | State::Missing | State::Done => {}
            }
        }
        frontier
    }

    pub fn state(&self, url: &str) -> Option<State> {
        self.seen.get(url).map(|seen| seen.state)
    }

    pub fn is_done(&self, target: &Target) -> bool {
        self.seen.get(&target.identity()).is_some_and(|seen| match seen.state {
            State::Pending | State::Declined => false,
            State::Missing => !seen.is_untried(target),
            State::Read | State::Done => true,
        })
    }

    /// Gives a URL this state, and returns its entry with its position.
    pub fn mark(&mut self, entry: Entry, state: State) -> Entry {
        let new = Seen { position: self.seen.len() as u32, state, tried: [false; 2], spare: None, is_suspect: false };
        let seen = self.seen.entry(entry.target.identity()).or_insert(new);
        seen.state = state;
        seen.tried[usize::from(entry.target.has_trailing_slash())] |= state != State::Declined;
        Entry { position: seen.position, ..entry }
    }

    /// Takes note of a link, unless that tells nothing new.
    pub fn meet(&mut self, entry: Entry, admission: Result<(), Skip>, suspect: bool) -> Option<Met> {
        let has_room = self.line(suspect).len() < self.capacity;
        let is_new = match (self.seen.get_mut(&entry.target.identity()), admission) {
            (None, Err(skip)) if self.declined < self.capacity => {
                self.declined += 1;
                return Some(Met { entry: self.mark(entry, State::Declined), skip: Some(skip) });
            }
            (_, Err(_)) => false,
            (None, Ok(())) => true,
            (Some(seen), Ok(())) if seen.state == State::Pending && seen.is_untried(&entry.target) => {
                seen.spare = Some(Box::new(entry.target));
                return None;
            }
            (Some(seen), Ok(())) if seen.state == State::Pending => seen.is_suspect && !suspect,
            (Some(seen), Ok(())) => {
                seen.state == State::Declined || (seen.state == State::Missing && seen.is_untried(&entry.target))
            }
        };
        (is_new && has_room).then(|| {
            let entry = self.mark(entry, State::Pending);
            self.queue_again(entry.clone(), suspect);
            Met { entry, skip: None }
        })
    }

    fn line(&mut self, suspect: bool) -> &mut VecDeque<Entry> {
        if suspect { &mut self.suspect } else { &mut self.queue }
    }

    /// Puts a pending URL behind those that are waiting.
    pub fn queue_again(&mut self, entry: Entry, suspect: bool) {
        if let Some(seen) = self.seen.get_mut(&entry.target.identity()) {
            seen.is_suspect = suspect;
        }
        self.line(suspect).push_back(entry);
    }

    /// Makes sure that the next `links` links are noted, however many came before.
    pub fn make_room(&mut self, links: usize) {
        self.capacity += links;
    }

    /// Queues the other spelling of a URL that is missing, if that was linked too.
    pub fn try_spare(&mut self, entry: &Entry) -> Option<Met> {
        let target = *self.seen.get_mut(&entry.target.identity())?.spare.take()?;
        let entry = self.mark(Entry { target, ..entry.clone() }, State::Pending);
        self.queue.push_front(entry.clone());
        Some(Met { entry, skip: None })
    }

    /// The next URL to visit, if it is `due`. One that a redirect has reached meanwhile is dropped.
    pub fn next(&mut self, due: impl Fn(&Entry) -> bool) -> Option<Entry> {
        loop {
            let entry = self.queue.pop_front_if(|entry| due(entry))?;
            if !self.is_done(&entry.target) {
                return Some(entry);
            }
        }
    }

    /// Queues the suspect links, and tells whether there were any.
    pub fn release_suspects(&mut self) -> bool {
        let any = !self.suspect.is_empty();
        for entry in std::mem::take(&mut self.suspect) {
            // One that a sound link led to as well has had its turn.
            if self.seen.get(&entry.target.identity()).is_some_and(|seen| seen.is_suspect) {
                self.queue_again(entry, false);
            }
        }
        any
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn link(page: u8) -> Entry {
        let target = Target::parse(&format!("http://a.test/{page}")).unwrap();
        Entry::new(target, 1, None)
    }

    /// Crawls a graph, rebuilding the frontier from its reports before the visits numbered in `crashes`.
    fn order(links: &[Vec<u8>], crashes: &[usize]) -> Vec<String> {
        let mut frontier = Frontier::new(100, Vec::new());
        let mut saved = vec![(frontier.meet(link(0), Ok(()), false).unwrap().entry, State::Pending)];
        let mut visited = Vec::new();
        loop {
            if crashes.contains(&visited.len()) {
                frontier.next(|_| true);
                frontier = Frontier::new(100, saved.clone());
            }
            let Some(entry) = frontier.next(|_| true) else { return visited };
            let page: usize = entry.target.url().path()[1..].parse().unwrap();
            visited.push(entry.target.identity());
            saved[frontier.mark(entry, State::Read).position as usize].1 = State::Read;
            let met = links[page].iter().filter_map(|&to| frontier.meet(link(to), Ok(()), false));
            saved.extend(met.map(|met| (met.entry, State::Pending)));
        }
    }

    #[test]
    fn a_doubtful_link_waits_unless_a_sound_one_leads_there_too() {
        let mut frontier = Frontier::new(100, Vec::new());
        for (page, suspect) in [(1, true), (2, true), (3, false), (2, false)] {
            frontier.meet(link(page), Ok(()), suspect);
        }
        frontier.release_suspects();
        let order: Vec<_> = std::iter::from_fn(|| frontier.next(|_| true)).map(|entry| entry.position).collect();
        assert_eq!(order, [2, 1, 0]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(2), ..ProptestConfig::default() })]

        #[test]
        fn a_rebuilt_frontier_visits_the_same_pages_once_and_in_order(
            links in prop::collection::vec(prop::collection::vec(0..12_u8, 0..5), 12),
            crashes in prop::collection::vec(0..12_usize, 0..4),
        ) {
            let undisturbed = order(&links, &[]);
            prop_assert_eq!(undisturbed.iter().collect::<std::collections::HashSet<_>>().len(), undisturbed.len());
            prop_assert_eq!(order(&links, &crashes), undisturbed);
        }
    }
}
