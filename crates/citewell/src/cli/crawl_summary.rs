//! What `citewell crawl` prints at its end.

use std::collections::BTreeMap;
use std::fmt::Write;

use anyhow::{Context, Result};
use citewell_store::{Attention, Change, Job, Outcome, PageFilter, Paging};

use super::output::count;
use crate::app::App;

/// How many pages the summary names for each kind of change.
const MAX_NAMED: usize = 10;

fn advice(job: &Job) -> Option<String> {
    let id = &job.id;
    Some(match job.attention? {
        _ if job.failure.is_some() => {
            "The crawl was cut off, and removed nothing. Run it again to get the rest.".into()
        }
        Attention::SiteDown => "The site did not answer with its pages, so nothing was removed.".into(),
        Attention::PagesFailing => "Most pages failed, so nothing was removed.".into(),
        Attention::PageLimit => "The crawl reached its limit before the end of the site. Raise --max-pages.".into(),
        Attention::RemovalsHeld => format!(
            "Much of the site seems to be gone, which may be an outage. A crawl a day from now removes what is still gone, \
             if the rest of the site is well.\n\
             To remove it now: citewell jobs confirm {id}\nTo keep it: citewell jobs dismiss {id}"
        ),
        Attention::RunFailed | Attention::NothingFound | Attention::Stopped => return None,
    })
}

/// The pages whose documents came, went or are in doubt, each by name with its cause.
async fn changes(app: &App, job: &Job) -> Result<String> {
    let mut text = String::new();
    for (change, pages) in BTreeMap::from_iter(app.store.change_counts(&job.id).await?) {
        let heading = match change {
            // On a first crawl that is every page.
            Change::Added if pages == job.indexed_count => continue,
            Change::Added => "Added",
            Change::Changed => "Changed",
            Change::Removed => "Removed",
            Change::Held => "Held the removal of",
            Change::Failing => "Kept the old text of",
        };
        write!(text, "\n\n{heading} {}:", count(pages, "page"))?;
        let filter = PageFilter { change: Some(change), ..PageFilter::default() };
        let named = app.store.pages(&job.id, filter, &Paging::first(MAX_NAMED)).await?;
        for row in named.items {
            write!(text, "\n  {}{}", row.url, row.detail.map(|cause| format!("  {cause}")).unwrap_or_default())?;
        }
        if named.has_more {
            write!(text, "\n  All of them: citewell jobs pages {} --change {change}", job.id)?;
        }
    }
    Ok(text)
}

/// What was indexed, and why the rest was not.
pub async fn summary(app: &App, job: &Job) -> Result<String> {
    let counts: BTreeMap<_, _> = app.store.outcome_counts(&job.id).await?.into_iter().collect();
    let mut text = format!("Indexed {} in the namespace '{}'", count(job.indexed_count, "page"), job.namespace);
    if let Some(unchanged) = counts.get(&Outcome::Unchanged) {
        write!(text, " ({unchanged} unchanged)")?;
    }
    text.push('.');
    if let Some(advice) = advice(job) {
        write!(text, "\n{advice}")?;
    }
    text.push_str(&changes(app, job).await?);
    let mut skipped =
        counts.into_iter().filter(|(outcome, _)| !matches!(outcome, Outcome::Indexed | Outcome::Unchanged)).peekable();
    if skipped.peek().is_some() {
        text.push_str("\n\nNot indexed:");
        for (outcome, urls) in skipped {
            let example = app
                .store
                .pages(&job.id, PageFilter { outcome: Some(outcome), change: None }, &Paging::first(1))
                .await?
                .items
                .pop()
                .context("a counted URL is gone")?;
            let (outcome, detail) = (outcome.to_string().replace('_', " "), example.detail.unwrap_or_default());
            write!(text, "\n{urls:>7} {outcome}, such as {}\n        {detail}", example.url)?;
        }
        write!(text, "\n\nEvery URL: citewell jobs pages {}", job.id)?;
    }
    Ok(text)
}
