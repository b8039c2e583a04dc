//! The end of a crawl: the policy's verdicts are carried out, and written into the report.

use std::collections::{HashMap, HashSet};

use super::links::{self, Graph};
use super::policy::{self, Cause, FAILING_DAYS, Known, Run, Seen, Verdict};
use super::seen::Report;
use super::{KnownPage, known_pages};
use crate::database::Conn;
use crate::documents::remove;
use crate::jobs::pages;
use crate::sql::{Sql, sql};
use crate::{Attention, Change, DocumentId, DocumentStatus, Job, JobKind, Outcome, PageRow, Result, Sight};

const UNLINKED: &str = "No page links to this file any more.";

/// What came of a crawl as a whole.
#[derive(Default)]
pub(crate) struct Settled {
    /// Documents whose copies must go.
    pub removed: Vec<DocumentId>,
    /// What is wrong with the site, if anything.
    pub attention: Option<Attention>,
}

/// A page that the run knew when it began.
struct Case<'a> {
    row: &'a PageRow,
    /// Its ready documents. It has none if a page that it moved to has replaced them.
    documents: &'a [KnownPage],
    seen: Seen,
}

impl Case<'_> {
    fn known(&self) -> Known {
        let first = self.documents.first();
        first.map_or_else(Known::default, |page| Known {
            failing_since: page.failing_since,
            held_since: page.held_since,
        })
    }

    fn ids(&self) -> impl Iterator<Item = DocumentId> {
        self.documents.iter().map(|page| page.document_id.clone())
    }

    /// Runs an `UPDATE origins SET …` on its documents.
    async fn note(&self, tx: &mut Conn, update: Sql) -> Result<()> {
        tx.execute(update.push(" WHERE 1 = 1").and_in("document_id", self.ids())).await.map(drop)
    }

    /// Why it is going, where its row does not say so already.
    fn explanation(&self, report: &Report, verdict: Verdict) -> Option<String> {
        let detail = self.row.detail.as_deref().unwrap_or_default();
        let further = match verdict {
            _ if self.seen == Seen::Gone(Cause::Unlinked) => return Some(UNLINKED.into()),
            Verdict::Remove(Cause::Failing) | Verdict::Hold(Cause::Failing) => {
                Some(format!("It has failed for {FAILING_DAYS} days."))
            }
            _ => match report.new_home(self.row) {
                Some(url) => Some(format!("It is now at {url}.")),
                None => report
                    .end_of(self.row)
                    .filter(|end| end.sight != Some(Sight::Text))
                    .and_then(|end| end.detail.clone()),
            },
        };
        further.map(|further| format!("{detail} {further}"))
    }

    /// Writes what became of it into its row.
    async fn report(&self, tx: &mut Conn, job: &Job, change: Change, explanation: Option<String>) -> Result<()> {
        let update = "UPDATE pages SET change = $3, detail = coalesce($4, detail),
                      document_id = coalesce(document_id, $5) WHERE job_id = $1 AND position = $2";
        tx.execute(sql!(update, job.id, self.row.position, change, explanation, self.ids().next())).await.map(drop)
    }
}

/// Notes the link that leads to each file, and returns the files that have lost theirs.
async fn unlinked_files<'a>(
    tx: &mut Conn,
    job: &Job,
    report: &Report<'_>,
    documents: &'a HashMap<String, Vec<KnownPage>>,
    gone: &HashSet<i64>,
) -> Result<HashSet<&'a str>> {
    let in_run = documents.values().flatten().filter_map(|page| Some((page, report.row(&page.url)?)));
    let (pages, files): (Vec<_>, Vec<_>) = in_run.partition(|(page, _)| page.format == "html");
    let mut unlinked = HashSet::new();
    if files.is_empty() {
        return Ok(unlinked);
    }
    let graph = Graph::read(tx, &job.namespace_id, gone).await?;
    // A page that was stored before links were noted, and has not been read since, may link to anything.
    let is_accounted_for = |(page, row): &(&KnownPage, &PageRow)| {
        row.earlier_id.is_none() || graph.knows_links_of(&page.url) || gone.contains(&links::digest(&page.url))
    };
    let is_graph_whole = pages.iter().all(is_accounted_for);
    for (file, row) in files {
        let ways = report.ways_to(&file.url).iter().map(|way| &way.url);
        let link = file.linked_as.iter().chain([&file.url]).chain(ways).find(|url| graph.links_to(url));
        let was_reached = row.depth == 0 || row.found_on.is_some();
        if link.is_some() && link != file.linked_as.as_ref() {
            tx.execute(sql!("UPDATE origins SET linked_as = $2 WHERE document_id = $1", file.document_id, link))
                .await?;
        } else if link.is_none() && file.linked_as.is_some() && is_graph_whole && !was_reached {
            unlinked.insert(file.url.as_str());
        }
    }
    Ok(unlinked)
}

/// Applies a verdict to a page's documents and its row, and returns the change. Removing is left to the caller.
async fn apply(
    tx: &mut Conn,
    job: &Job,
    case: &Case<'_>,
    verdict: Verdict,
    is_healthy: bool,
) -> Result<Option<Change>> {
    let has_moved = verdict == Verdict::Replace && case.row.sight != Some(Sight::Text);
    Ok(match verdict {
        Verdict::Remove(_) => Some(Change::Removed),
        _ if has_moved && (is_healthy || case.documents.is_empty()) => Some(Change::Removed),
        _ if has_moved => Some(Change::Failing),
        Verdict::Hold(_) => {
            let hold = "UPDATE origins SET held_since = coalesce(held_since, $1), checked_at = $1, gone_in_job = $2";
            case.note(tx, sql!(hold, tx.now, job.id)).await?;
            Some(Change::Held)
        }
        Verdict::Doubt => {
            let doubt = "UPDATE origins SET failing_since = coalesce(failing_since, $1), checked_at = $1";
            case.note(tx, sql!(doubt, tx.now)).await?;
            Some(Change::Failing)
        }
        Verdict::Keep if case.seen == Seen::Same && case.known().held_since.is_some() => {
            case.note(tx, sql!("UPDATE origins SET held_since = NULL")).await?;
            None
        }
        Verdict::Keep | Verdict::Replace => None,
    })
}

/// Whether a row tells of a site that is down, and not of a page that is missing.
fn is_outage(row: &PageRow) -> bool {
    let is_down = matches!(row.outcome, Outcome::Unreachable | Outcome::Robots | Outcome::NoText)
        || row.http_status.is_some_and(|status| status == 429 || status >= 500);
    row.sight == Some(Sight::Failed) && is_down
}

fn attention(rows: &[PageRow], changes: &[Change], is_healthy: bool) -> Option<Attention> {
    let count = |wanted| changes.iter().filter(|change| **change == wanted).count();
    let outages = rows.iter().filter(|row| is_outage(row)).count();
    let with_text = rows.iter().filter(|row| row.sight == Some(Sight::Text)).count();
    let held = count(Change::Held);
    let failing = count(Change::Failing);
    if held > 0 && (is_healthy || held >= failing) {
        Some(Attention::RemovalsHeld)
    } else if with_text == 0 && outages > 0 {
        Some(Attention::SiteDown)
    } else if (!is_healthy && failing > 0) || outages > with_text {
        Some(Attention::PagesFailing)
    } else {
        None
    }
}

/// Judges the pages that a crawl knew when it began. One that is no refresh knew none, and only has its files' links noted.
pub(crate) async fn settle(tx: &mut Conn, job: &Job, was_cut_off: bool) -> Result<Settled> {
    let rows = pages::all(tx, &job.id).await?;
    let report = Report::new(&rows);
    let mut ready = HashMap::<String, Vec<KnownPage>>::new();
    let mut failed = Vec::new();
    for page in known_pages(tx, &job.namespace_id).await? {
        match page.status {
            DocumentStatus::Ready => ready.entry(page.url.clone()).or_default().push(page),
            _ => failed.push(page),
        }
    }
    let is_gone = |row: &&PageRow| {
        matches!(row.sight, Some(Sight::TakenDown | Sight::Redirect | Sight::Copy)) && report.seen(row) != Seen::Failed
    };
    let gone = rows.iter().filter(is_gone).map(|row| links::digest(&row.url)).collect();
    let unlinked = if was_cut_off { HashSet::new() } else { unlinked_files(tx, job, &report, &ready, &gone).await? };

    let mut cases = Vec::new();
    for row in rows.iter().filter(|row| row.earlier_id.is_some()) {
        let seen = match report.seen(row) {
            Seen::Same | Seen::Changed | Seen::Nothing if unlinked.contains(&*row.url) => Seen::Gone(Cause::Unlinked),
            seen => seen,
        };
        let documents = ready.get(&row.url).map_or(&[][..], Vec::as_slice);
        // Otherwise somebody has deleted or blocked it meanwhile.
        if !documents.is_empty() || row.leads_to.is_some() {
            cases.push(Case { row, documents, seen: if documents.is_empty() { Seen::Changed } else { seen } });
        }
    }
    let site_answered = rows.iter().any(|row| matches!(row.sight, Some(Sight::Text | Sight::Robots | Sight::NoIndex)));
    let pages: Vec<_> = cases.iter().map(|case| (case.known(), case.seen)).collect();
    let judgement = policy::judge(Run { now: tx.now, was_cut_off, site_answered }, &pages);

    let mut removed = Vec::new();
    let mut changes = Vec::new();
    for (case, verdict) in cases.iter().zip(judgement.verdicts) {
        if job.source_id.is_some() && case.documents.iter().any(|page| page.source_id.is_none()) {
            case.note(tx, sql!("UPDATE origins SET source_id = $1", job.source_id)).await?;
        }
        let Some(change) = apply(tx, job, case, verdict, judgement.is_healthy).await? else { continue };
        case.report(tx, job, change, case.explanation(&report, verdict)).await?;
        removed.extend(case.ids().filter(|_| change == Change::Removed));
        changes.push(change);
    }
    if judgement.is_healthy && job.kind == JobKind::Refresh {
        let is_left = |page: &KnownPage| {
            page.source_id == job.source_id
                && report.row(&page.url).is_some_and(|row| row.sight == Some(Sight::LeftOut))
        };
        failed.retain(|page| gone.contains(&links::digest(&page.url)) || is_left(page));
        removed.extend(failed.into_iter().map(|page| page.document_id));
        links::forget(tx, &job.namespace_id, &gone).await?;
    }
    remove::documents(tx, &removed).await?;
    recount(tx, job).await?;
    Ok(Settled { removed, attention: attention(&rows, &changes, judgement.is_healthy) })
}

/// Brings a job's counts, and its rows of removed pages, in line with the changes in its report.
pub(super) async fn recount(tx: &mut Conn, job: &Job) -> Result<()> {
    const ROWS: &str = "SELECT count(*) FROM pages WHERE job_id = $1 AND change";
    const WAS_INDEXED: &str = "outcome IN ('indexed', 'unchanged')";
    let count = format!(
        "UPDATE jobs SET removed = ({ROWS} = 'removed'), held = ({ROWS} = 'held'),
         indexed_count = indexed_count - ({ROWS} = 'removed' AND {WAS_INDEXED}) WHERE id = $1"
    );
    tx.execute(sql!(count, job.id)).await?;
    let unlink = format!(
        "UPDATE pages SET document_id = NULL, outcome = CASE WHEN {WAS_INDEXED} THEN 'out_of_scope' ELSE outcome END
         WHERE job_id = $1 AND change = 'removed'"
    );
    tx.execute(sql!(unlink, job.id)).await.map(drop)
}
