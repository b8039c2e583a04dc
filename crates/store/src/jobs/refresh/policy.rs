//! The one rule for what a refresh does with the pages that it knew. It is pure: [`super::settle`] carries it out.

use crate::{DAY, Timestamp};

/// How many days a page may fail before its old text stops being used.
pub(crate) const FAILING_DAYS: u32 = 14;
/// This many removals are never taken for a fault of the site, however small it is.
const FEW: usize = 3;

/// Whether losing `lost` of `all` documents needs a second look.
pub(crate) fn is_most(lost: usize, all: usize) -> bool {
    lost > FEW && lost * 2 > all
}

/// Why a page is out of the public's reach.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cause {
    /// It answers 401, 403, 404 or 410, shows a not-found or login page, or redirects to one or to another page.
    TakenDown,
    /// robots.txt forbids it.
    Robots,
    /// It is marked `noindex`.
    NoIndex,
    /// All its text is now under a redaction, or otherwise hidden.
    Hidden,
    /// The crawl's hosts and paths leave it out.
    LeftOut,
    /// It is a file to which no page links any more.
    Unlinked,
    /// It has failed in other ways for too long.
    Failing,
}

/// What a run saw of a page.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Seen {
    /// Its turn never came.
    Nothing,
    /// The text that it had.
    Same,
    /// Other text of its own, here or at a new address.
    Changed,
    /// Word that it is not for the public.
    Gone(Cause),
    /// An error, a bot check, an outage notice, or no text.
    Failed,
}

/// What earlier runs left known of a page.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Known {
    pub failing_since: Option<Timestamp>,
    pub held_since: Option<Timestamp>,
}

/// What becomes of a page's document.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Verdict {
    Keep,
    /// It gives way to the page's new document.
    Replace,
    Remove(Cause),
    /// It would be removed, but stays until a later run or a person agrees.
    Hold(Cause),
    /// It stays in use, though the site did not confirm it.
    Doubt,
}

/// What is known of a run as a whole.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Run {
    pub now: Timestamp,
    pub was_cut_off: bool,
    /// Whether the site gave any text, or a rule against fetching it. That shows it to be up.
    pub site_answered: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Judgement {
    pub is_healthy: bool,
    /// One for each page, in order.
    pub verdicts: Vec<Verdict>,
}

/// The verdict on one page, if the run is to be trusted.
fn verdict(known: Known, seen: Seen, now: Timestamp) -> Verdict {
    let has_failed_long = known.failing_since.is_some_and(|since| since + DAY * FAILING_DAYS <= now);
    match seen {
        Seen::Nothing | Seen::Same => Verdict::Keep,
        Seen::Changed => Verdict::Replace,
        Seen::Gone(cause) => Verdict::Remove(cause),
        Seen::Failed if has_failed_long => Verdict::Remove(Cause::Failing),
        Seen::Failed => Verdict::Doubt,
    }
}

/// Whether this run repeats what one at least a day before it found.
fn is_agreed(known: Known, seen: Seen, now: Timestamp) -> bool {
    matches!(verdict(known, seen, now), Verdict::Remove(_)) && known.held_since.is_some_and(|since| since + DAY <= now)
}

/// Whether most of the pages that were asked for answered with text of their own. Pages whose loss is agreed do not
/// count, or a site that has really shrunk would never be healthy again.
fn is_healthy(run: Run, pages: &[(Known, Seen)]) -> bool {
    let mut well = 0;
    let mut unwell = 0;
    for &(known, seen) in pages {
        match seen {
            Seen::Same | Seen::Changed | Seen::Gone(Cause::NoIndex | Cause::Hidden | Cause::Unlinked) => well += 1,
            Seen::Nothing | Seen::Gone(Cause::Robots | Cause::LeftOut) => {}
            _ if is_agreed(known, seen, run.now) => {}
            Seen::Gone(_) | Seen::Failed => unwell += 1,
        }
    }
    !run.was_cut_off && (well > unwell || (unwell == 0 && run.site_answered))
}

/// Judges all the pages that a run knew when it began.
pub(crate) fn judge(run: Run, pages: &[(Known, Seen)]) -> Judgement {
    let is_healthy = is_healthy(run, pages);
    let trusted = |&(known, seen): &(Known, Seen)| verdict(known, seen, run.now);
    let removals = pages.iter().map(trusted).filter(|verdict| matches!(verdict, Verdict::Remove(_))).count();
    let is_sweeping = is_most(removals, pages.len());
    let verdicts = pages.iter().map(|page @ &(known, seen)| match trusted(page) {
        Verdict::Remove(_) if run.was_cut_off => Verdict::Doubt,
        Verdict::Remove(cause) if !is_healthy => Verdict::Hold(cause),
        Verdict::Remove(cause) if is_sweeping && !is_agreed(known, seen, run.now) => Verdict::Hold(cause),
        verdict => verdict,
    });
    Judgement { is_healthy, verdicts: verdicts.collect() }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use rand::rngs::StdRng;
    use rand::{RngExt, SeedableRng};

    use super::Cause::*;
    use super::Verdict::*;
    use super::*;

    const NOW: Timestamp = Timestamp(4_000_000_000_000);
    const RUN: Run = Run { now: NOW, was_cut_off: false, site_answered: true };
    const NEW: Known = Known { failing_since: None, held_since: None };
    const DOWN: Seen = Seen::Gone(TakenDown);

    fn failing(days: u32) -> Known {
        Known { failing_since: Some(NOW - DAY * days), ..NEW }
    }

    fn held(hours: u64) -> Known {
        Known { held_since: Some(NOW - Duration::from_hours(hours)), ..NEW }
    }

    #[test]
    fn each_kind_of_page_gets_its_verdict() {
        let cut_off = Run { was_cut_off: true, ..RUN };
        let silent = Run { site_answered: false, ..RUN };
        // The run; how many pages are unchanged; how many are like this; the run's health and their verdict.
        for (run, unchanged, alike, known, seen, is_healthy, expected) in [
            (RUN, 2, 1, NEW, Seen::Same, true, Keep),
            (RUN, 2, 9, NEW, Seen::Nothing, true, Keep),
            (RUN, 0, 9, NEW, Seen::Changed, true, Replace),
            (RUN, 2, 1, NEW, DOWN, true, Remove(TakenDown)),
            (RUN, 1, 3, NEW, Seen::Gone(NoIndex), true, Remove(NoIndex)),
            (RUN, 0, 1, NEW, Seen::Gone(Hidden), true, Remove(Hidden)),
            (RUN, 0, 3, NEW, Seen::Gone(Robots), true, Remove(Robots)),
            (RUN, 1, 1, NEW, Seen::Gone(Unlinked), true, Remove(Unlinked)),
            (RUN, 4, 4, NEW, Seen::Gone(LeftOut), true, Remove(LeftOut)),
            (RUN, 3, 4, NEW, Seen::Gone(LeftOut), true, Hold(LeftOut)),
            (RUN, 3, 4, held(24), Seen::Gone(LeftOut), true, Remove(LeftOut)),
            (silent, 0, 1, NEW, Seen::Gone(LeftOut), false, Hold(LeftOut)),
            (RUN, 2, 1, failing(13), Seen::Failed, true, Doubt),
            (RUN, 2, 1, failing(14), Seen::Failed, true, Remove(Failing)),
            (RUN, 1, 2, failing(14), Seen::Failed, false, Hold(Failing)),
            (RUN, 2, 2, NEW, Seen::Failed, false, Doubt),
            (RUN, 2, 2, NEW, DOWN, false, Hold(TakenDown)),
            (RUN, 4, 6, held(23), DOWN, false, Hold(TakenDown)),
            (RUN, 4, 6, held(24), DOWN, true, Remove(TakenDown)),
            (RUN, 4, 6, held(24), Seen::Failed, false, Doubt),
            (silent, 0, 9, held(999), DOWN, false, Hold(TakenDown)),
            (cut_off, 9, 1, held(24), DOWN, false, Doubt),
        ] {
            let pages = [vec![(known, seen); alike], vec![(NEW, Seen::Same); unchanged]].concat();
            let verdicts = [vec![expected; alike], vec![Keep; unchanged]].concat();
            assert_eq!(judge(run, &pages), Judgement { is_healthy, verdicts }, "{alike} × {seen:?}, {known:?}");
        }
    }

    /// A page of a made-up site, and what the runs have noted of it.
    struct Page {
        truth: Seen,
        known: Known,
        last_well: Timestamp,
    }

    fn random_state(dice: &mut StdRng) -> Seen {
        let causes = [TakenDown, Robots, NoIndex, Hidden, LeftOut, Unlinked];
        match dice.random_range(0..4) {
            0 => Seen::Gone(causes[dice.random_range(0..causes.len())]),
            1 => Seen::Failed,
            2 => Seen::Changed,
            _ => Seen::Same,
        }
    }

    /// Runs a refresh, checks it, and removes and notes what it says.
    fn refresh(site: &mut Vec<Page>, now: Timestamp, was_cut_off: bool, outage: Option<Seen>) {
        let pages: Vec<_> = site.iter().map(|page| (page.known, outage.unwrap_or(page.truth))).collect();
        let judgement = judge(Run { now, was_cut_off, site_answered: outage.is_none() }, &pages);
        assert!(!judgement.is_healthy || (!was_cut_off && outage.is_none()));
        let mut unagreed = 0;
        let mut results = pages.iter().zip(judgement.verdicts);
        site.retain_mut(|page| {
            let (&(known, seen), verdict) = results.next().unwrap();
            let is_well = matches!(seen, Seen::Same | Seen::Changed);
            assert_eq!(is_well, matches!(verdict, Keep | Replace));
            if judgement.is_healthy && matches!(seen, Seen::Gone(_)) {
                assert!(matches!(verdict, Remove(_) | Hold(_)));
            }
            match verdict {
                Keep | Replace => *page = Page { known: NEW, last_well: now, ..*page },
                Doubt => page.known.failing_since = known.failing_since.or(Some(now)),
                Hold(_) => page.known.held_since = known.held_since.or(Some(now)),
                Remove(_) => {
                    assert!(judgement.is_healthy);
                    assert!(seen != Seen::Failed || page.last_well + DAY * FAILING_DAYS <= now);
                    unagreed += usize::from(known.held_since.is_none_or(|since| since + DAY > now));
                }
            }
            !matches!(verdict, Remove(_))
        });
        assert!(unagreed <= 3 || unagreed * 2 <= pages.len());
    }

    #[test]
    fn over_any_history_no_outage_costs_a_page_and_what_is_gone_goes() {
        for seed in 0..500 {
            let mut dice = StdRng::seed_from_u64(seed);
            let mut now = NOW;
            let page = |_| Page { truth: Seen::Same, known: NEW, last_well: NOW };
            let mut site: Vec<Page> = (0..dice.random_range(1..20)).map(page).collect();
            for _ in 0..30 {
                now = now + Duration::from_hours(dice.random_range(1..100));
                let upheaval = if dice.random_bool(0.1) { 0.9 } else { 0.1 };
                // The first page is the home page, which lasts.
                for page in &mut site[1..] {
                    if dice.random_bool(upheaval) {
                        page.truth = random_state(&mut dice);
                    }
                }
                let outage = [Some(Seen::Failed), Some(DOWN), None, None, None][dice.random_range(0..5)];
                refresh(&mut site, now, dice.random_bool(0.1), outage);
            }
            let public = site.iter().filter(|page| matches!(page.truth, Seen::Same | Seen::Changed)).count();
            for day in 1..=FAILING_DAYS + 2 {
                refresh(&mut site, now + DAY * day, false, None);
            }
            assert_eq!(site.len(), public, "seed {seed}");
        }
    }
}
