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
    /// The site gave a clear answer for it.
    Settled,
    /// The site has nothing for us there, but might with or without a trailing slash.
    Missing,
    /// It met trouble that may pass.
    Troubled,
}

struct Seen {
    position: u32,
    state: State,
    /// Whether it has been queued without, and with, a trailing slash.
    tried: [bool; 2],
    /// A link with the other spelling, met while it was pending.
    spare: Option<Box<Target>>,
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
    /// A site can offer URLs without end; each kind, queued and declined, stops being noted at this many.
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
                State::Settled | State::Missing | State::Troubled => {}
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
            State::Settled | State::Troubled => true,
        })
    }

    /// Gives a URL this state, and returns its entry with its position.
    pub fn mark(&mut self, entry: Entry, state: State) -> Entry {
        let new = Seen { position: self.seen.len() as u32, state, tried: [false; 2], spare: None };
        let seen = self.seen.entry(entry.target.identity()).or_insert(new);
        seen.state = state;
        seen.tried[usize::from(entry.target.has_trailing_slash())] |= state != State::Declined;
        Entry { position: seen.position, ..entry }
    }

    /// Takes note of a link, unless that tells nothing new.
    pub fn meet(&mut self, entry: Entry, admission: Result<(), Skip>, suspect: bool) -> Option<Met> {
        let has_room = self.queue.len() + self.suspect.len() < self.capacity;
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
            (Some(seen), Ok(())) => {
                seen.state == State::Declined || (seen.state == State::Missing && seen.is_untried(&entry.target))
            }
        };
        (is_new && has_room).then(|| {
            let entry = self.mark(entry, State::Pending);
            if suspect { &mut self.suspect } else { &mut self.queue }.push_back(entry.clone());
            Met { entry, skip: None }
        })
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
        self.queue.append(&mut self.suspect);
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
        Entry { position: 0, target, link_text: String::new(), depth: 1, found_on: None }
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
            saved[frontier.mark(entry, State::Settled).position as usize].1 = State::Settled;
            let met = links[page].iter().filter_map(|&to| frontier.meet(link(to), Ok(()), false));
            saved.extend(met.map(|met| (met.entry, State::Pending)));
        }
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
