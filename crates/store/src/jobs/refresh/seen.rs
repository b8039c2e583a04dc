//! From the rows of a run's report to what it saw of each page, with redirects followed to their ends.

use std::collections::HashMap;

use super::policy::{Cause, Seen};
use crate::{Outcome, PageRow, Sight};

const MAX_HOPS: usize = 10;

/// A URL without its scheme and host.
fn path(url: &str) -> &str {
    let rest = url.split_once("://").map_or(url, |(_, rest)| rest);
    rest.find(['/', '?']).map_or("", |at| &rest[at..])
}

fn has_text(row: &PageRow) -> bool {
    row.sight == Some(Sight::Text) && matches!(row.outcome, Outcome::Indexed | Outcome::Unchanged)
}

/// The rows of one run.
pub(super) struct Report<'a> {
    by_url: HashMap<&'a str, &'a PageRow>,
    /// The URLs that lead to each page.
    ways_to: HashMap<&'a str, Vec<&'a PageRow>>,
    /// By path, the pages that had no document before and have one now.
    added: HashMap<&'a str, &'a str>,
}

impl<'a> Report<'a> {
    pub fn new(rows: &'a [PageRow]) -> Self {
        let by_url = rows.iter().map(|row| (row.url.as_str(), row)).collect();
        let added = rows.iter().filter(|row| has_text(row) && row.earlier_id.is_none());
        let added = added.map(|row| (path(&row.url), row.url.as_str())).collect();
        let mut report = Self { by_url, ways_to: HashMap::new(), added };
        for row in rows {
            if let Some(end) = report.end_of(row) {
                report.ways_to.entry(&end.url).or_default().push(row);
            }
        }
        report
    }

    pub fn row(&self, url: &str) -> Option<&'a PageRow> {
        self.by_url.get(url).copied()
    }

    pub fn ways_to(&self, url: &str) -> &[&'a PageRow] {
        self.ways_to.get(url).map_or(&[], Vec::as_slice)
    }

    /// The row at the end of this one's redirects.
    pub fn end_of(&self, row: &PageRow) -> Option<&'a PageRow> {
        let next = |row: &PageRow| self.row(row.leads_to.as_ref()?);
        std::iter::successors(next(row), |row| next(row)).take(MAX_HOPS).last()
    }

    /// Where a page that is left out lives on, if its site has moved to another host.
    pub fn new_home(&self, row: &PageRow) -> Option<&'a str> {
        self.added.get(path(&row.url)).copied().filter(|_| row.sight == Some(Sight::LeftOut))
    }

    pub fn seen(&self, row: &PageRow) -> Seen {
        let Some(sight) = row.sight else { return Seen::Nothing };
        match sight {
            Sight::Text if row.outcome == Outcome::Unchanged => Seen::Same,
            Sight::Text if row.outcome == Outcome::Indexed => Seen::Changed,
            Sight::Text | Sight::Empty | Sight::Failed => Seen::Failed,
            Sight::TakenDown => Seen::Gone(Cause::TakenDown),
            Sight::Robots => Seen::Gone(Cause::Robots),
            Sight::NoIndex => Seen::Gone(Cause::NoIndex),
            Sight::Hidden => Seen::Gone(Cause::Hidden),
            Sight::LeftOut if self.new_home(row).is_some() => Seen::Changed,
            Sight::LeftOut => Seen::Gone(Cause::LeftOut),
            Sight::Redirect | Sight::Copy => self.seen_elsewhere(row),
        }
    }

    fn seen_elsewhere(&self, row: &PageRow) -> Seen {
        // It leads to something that the crawl may not ask for.
        let Some(end) = self.end_of(row) else { return Seen::Gone(Cause::TakenDown) };
        match end.sight {
            _ if has_text(end) && self.has_moved(row, end) => Seen::Changed,
            _ if has_text(end) => Seen::Gone(Cause::TakenDown),
            None | Some(Sight::Text | Sight::Failed) => Seen::Failed,
            Some(_) => Seen::Gone(Cause::TakenDown),
        }
    }

    /// Whether `end` is this very page, and not one to which the site sends visitors instead.
    fn has_moved(&self, row: &PageRow, end: &PageRow) -> bool {
        let is_only_claimant = || self.ways_to(&end.url).iter().filter(|way| way.earlier_id.is_some()).nth(1).is_none();
        row.sight == Some(Sight::Copy)
            || path(&row.url) == path(&end.url)
            || (end.earlier_id.is_none() && is_only_claimant())
    }
}
