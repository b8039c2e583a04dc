//! Which of a namespace's pages a refresh answers for.

use std::collections::HashMap;

use citewell_crawl::{Settings, Skip, Target};
use citewell_store::{DocumentStatus, Job, JobKind, KnownPage};

use crate::app::App;
use crate::error::Result;
use crate::ingest::CrawlRequest;

#[derive(Default)]
pub(super) struct Known {
    /// What to ask for if no link leads there, least recently checked first.
    pub targets: Vec<(Target, u32)>,
    /// By URL, those that have a ready document.
    pub ready: HashMap<String, KnownPage>,
}

impl Known {
    /// The pages within the crawl's hosts and paths, and those that it has dropped and no other source has.
    pub async fn read(app: &App, job: &Job, settings: &Settings) -> Result<Self> {
        let mut known = Self::default();
        if job.kind != JobKind::Refresh {
            return Ok(known);
        }
        let mut neighbours = Vec::new();
        for source in app.store.sources_of(&job.account, &job.namespace).await? {
            if job.source_id.as_ref() != Some(&source.id) {
                neighbours.push(serde_json::from_value::<CrawlRequest>(source.request.0)?.source_settings());
            }
        }
        for page in app.store.known_pages(&job.namespace_id).await? {
            let is_ours = match settings.covers(&page.answered_url) {
                Ok(()) => true,
                Err(_) if neighbours.iter().any(|other| other.covers(&page.answered_url).is_ok()) => false,
                Err(_) if page.source_id.is_some() => page.source_id == job.source_id,
                // Another crawl may have taken in other paths or hosts, but these are named as unwanted.
                Err(skip) => skip == Skip::Excluded,
            };
            let target = settings.scope.respell(&page.answered_url).or_else(|| Target::parse(&page.answered_url).ok());
            let Some(target) = target.filter(|_| is_ours) else { continue };
            known.targets.push((target, page.depth as u32));
            if page.status == DocumentStatus::Ready {
                known.ready.insert(page.url.clone(), page);
            }
        }
        Ok(known)
    }
}
