//! Turning the steps of a crawl into transactions of the store.

use std::collections::HashMap;

use citewell_crawl::{Answer, Answered, Content, Entry, Fetched, Render, Skip, Step};
use citewell_extract::Extracted;
use citewell_store::{Arrival, DocumentId, KnownPage, NewDocument, Origin, Outcome, PageRow, Progress, Sight};
use sha2::{Digest, Sha256};

use super::CrawlJob;
use super::lobby::{Fingerprint, Lobby};
use super::rows::Finding;
use crate::error::Result;
use crate::ingest::{UNREADABLE, document, links};

/// A document that is stored and waits to be indexed, with its text.
pub(super) type ToIndex = (DocumentId, Extracted);

/// What a fetched page comes to.
struct Judged {
    finding: Finding,
    arrival: Arrival,
    to_index: Option<ToIndex>,
}

impl From<Finding> for Judged {
    fn from(finding: Finding) -> Self {
        Self { finding, arrival: Arrival::NoText, to_index: None }
    }
}

/// Digests are stored, so what goes into one stays as it is. Links are compared apart from it.
fn text_digest(text: &Extracted) -> Result<Vec<u8>> {
    #[derive(serde::Serialize)]
    struct Words<'a> {
        page: Option<u32>,
        markdown: &'a str,
    }
    let parts: Vec<_> = text.parts.iter().map(|part| Words { page: part.page, markdown: &part.markdown }).collect();
    let day = text.published.map(|day| day.to_string()).unwrap_or_default();
    Ok(Sha256::new()
        .chain_update(serde_json::to_vec(&(&text.title, parts))?)
        .chain_update(day)
        // A file whose redaction was mended reads the same, yet its stored copy and its warning must go.
        .chain_update(if text.left_out.has_failed_redaction { "redaction" } else { "" })
        .finalize()
        .to_vec())
}

pub(super) struct Recorder {
    job: CrawlJob,
    render: Render,
    known: HashMap<String, KnownPage>,
    lobby: Lobby<Answered>,
    requests: i64,
}

impl Recorder {
    pub fn new(job: CrawlJob, render: Render, known: HashMap<String, KnownPage>) -> Self {
        let requests = job.lease.job.requests;
        Self { job, render, known, lobby: Lobby::default(), requests }
    }

    fn row(&self, entry: &Entry, finding: Finding) -> PageRow {
        let row = finding.row(entry);
        PageRow { earlier_id: self.known.get(&row.url).map(|page| page.document_id.clone()), ..row }
    }

    /// Stores a step. A page that would replace a document stays pending until [`Self::release`].
    pub async fn record(&mut self, step: Step) -> Result<Option<ToIndex>> {
        self.requests = self.requests.max(step.requests as i64);
        let mut rows = Vec::new();
        for met in step.met {
            let mut row = self.row(&met.entry, met.skip.as_ref().map_or(Finding::PENDING, Finding::skipped));
            // The text of a link that leads to a blocked page may name a party too.
            if matches!(&met.skip, Some(Skip::Redirected(_, why)) if **why == Skip::Blocklisted) {
                row.link_text.clear();
            }
            if let (Some(url), Some(Sight::Redirect), Some(_)) = (&row.leads_to, row.sight, &row.earlier_id) {
                self.lobby.note_redirect(url);
            }
            rows.push(row);
        }
        let Some(answered) = step.answered else { return self.store(rows, None).await };
        let url = answered.entry.target.identity();
        self.lobby.note_answer(self.known.contains_key(&url));
        let earlier = self.known.get(&url).or_else(|| self.known.get(answered.redirected_from.as_ref()?));
        if let Answer::Page(page) = &answered.answer
            && let Content::Text(text) = &page.content
            && let Some(earlier) = earlier
            && (earlier.url != url || earlier.text_digest != text_digest(text)?)
        {
            rows.push(self.row(&answered.entry, Finding::PENDING));
            let size = page.body.len();
            let fingerprint = Fingerprint::of(text);
            self.lobby.admit(answered, size, fingerprint, &earlier.text_digest);
            return self.store(rows, None).await;
        }
        self.store(rows, Some(answered)).await
    }

    /// Stores the pages that have waited long enough, up to the first that leaves a document to index.
    pub async fn release(&mut self, has_ended: bool) -> Result<Option<ToIndex>> {
        while let Some(mut answered) = self.lobby.release(has_ended) {
            // What becomes of pages that all lead to one is for the end of the run to say.
            if self.lobby.claimants(&answered.entry.target.identity()) > 1 {
                answered.moved_from.clear();
            }
            if let Some(to_index) = self.store(Vec::new(), Some(answered)).await? {
                return Ok(Some(to_index));
            }
        }
        Ok(None)
    }

    async fn store(&self, rows: Vec<PageRow>, answered: Option<Answered>) -> Result<Option<ToIndex>> {
        let mut progress = Progress { rows, requests: self.requests, ..Progress::default() };
        let mut to_index = None;
        if let Some(Answered { entry, status, answer, moved_from, links, .. }) = answered {
            let judged = match answer {
                Answer::Page(page) => self.judge(&entry, *page, moved_from).await?,
                Answer::HttpError => Judged {
                    arrival: Arrival::HttpError(format!("HTTP {status}")),
                    ..Finding::http_error(status).into()
                },
            };
            let row = PageRow { http_status: Some(status.into()), ..self.row(&entry, judged.finding) };
            let was_read = match row.sight {
                Some(Sight::Text | Sight::NoIndex) => true,
                // A page of nothing but links, unless it had text before and has lost it.
                Some(Sight::Empty) => row.earlier_id.is_none() && !links.is_empty(),
                _ => false,
            };
            progress.links = was_read.then_some(links);
            progress.page = Some((row, judged.arrival));
            to_index = judged.to_index;
        }
        self.job.app.store.record(&self.job.lease, progress).await?;
        Ok(to_index)
    }

    fn is_repeated_notice(&self, url: &str, content: &Content) -> Result<bool> {
        let Content::Text(text) = content else { return Ok(false) };
        let redirected = match self.known.get(url) {
            Some(page) if page.text_digest == text_digest(text)? => return Ok(false),
            Some(_) => 0,
            None => self.lobby.claimants(url),
        };
        Ok(self.lobby.is_notice(Fingerprint::of(text), redirected))
    }

    /// Whether a document has the links of this reading of its page. The same words may now lead to a newer form.
    async fn has_links(&self, id: &DocumentId, text: &Extracted) -> Result<bool> {
        let (_, chunks) = document::cut(&self.job.app, text.clone()).await?;
        let read = chunks.into_iter().flat_map(|chunk| chunk.links).map(links::to_stored);
        Ok(read.eq(self.job.app.store.links(id).await?))
    }

    async fn judge(&self, entry: &Entry, page: Fetched, moved_from: Vec<String>) -> Result<Judged> {
        let url = entry.target.identity();
        // Notices are often marked `noindex`, which says nothing of the pages that they stand in for.
        if let Some(finding) = Finding::stand_in(&page.content) {
            return Ok(finding.into());
        }
        if self.is_repeated_notice(&url, &page.content)? {
            let detail = "The site answered with one notice here and at other addresses.";
            return Ok(Finding::new(Outcome::NoText, Sight::Failed, detail).into());
        }
        if page.directives.noindex {
            return Ok(Finding::new(Outcome::Robots, Sight::NoIndex, "It is marked noindex.").into());
        }

        let has_postbacks = page.memo.has_postbacks;
        let earlier = self.job.earlier(&url).await?;
        let (text_digest, readable) = match (page.content, &earlier) {
            (Content::Text(mut text), _) => {
                links::resolve(&mut text, Some(&entry.target));
                (text_digest(&text)?, Some(Ok(text)))
            }
            (Content::Unreadable(fault), _) => (Vec::new(), Some(Err(fault))),
            (Content::Same, Some(earlier)) => (earlier.text_digest.clone(), None),
            (Content::Empty(why), _) => return Ok(Finding::no_text(&why, has_postbacks).into()),
            (Content::Hidden(why), _) => return Ok(Finding::new(Outcome::NoText, Sight::Hidden, why).into()),
            (Content::NeedsJavascript, _) => return Ok(Finding::shell(self.render).into()),
            _ => (Vec::new(), None),
        };
        let origin = Origin {
            answered_url: entry.target.shareable(),
            text_digest,
            body_digest: Sha256::digest(&page.body).to_vec(),
            moved_from,
            memo: serde_json::to_value(&page.memo)?,
        };
        let mut same = earlier.filter(|earlier| earlier.text_digest == origin.text_digest);
        if let (Some(earlier), Some(Ok(text))) = (&same, &readable)
            && !self.has_links(&earlier.document_id, text).await?
        {
            same = None;
        }
        if let Some(earlier) = same {
            let arrival = Arrival::Unchanged(earlier.document_id, origin);
            return Ok(Judged { arrival, ..Finding::text(Outcome::Unchanged, has_postbacks).into() });
        }
        let Some(readable) = readable else {
            return Ok(Finding::no_text("Its document was deleted during the crawl.", false).into());
        };

        let new = NewDocument {
            id: DocumentId::generate(),
            filename: url,
            format: page.format.extension().into(),
            charset: page.charset,
            title: Some(entry.link_text.clone()).filter(|text| !text.is_empty()),
            upload: None,
        };
        self.job.app.store.copies().put(&new.id, page.body).await?;
        Ok(match readable {
            Ok(text) => Judged {
                finding: Finding::text(Outcome::Pending, has_postbacks),
                to_index: Some((new.id.clone(), Extracted { title: text.title.or_else(|| new.title.clone()), ..text })),
                arrival: Arrival::New(new, origin),
            },
            Err(fault) => Judged {
                arrival: Arrival::Unreadable(new, origin, UNREADABLE.into()),
                ..Finding::new(Outcome::Failed, Sight::Failed, fault).into()
            },
        })
    }
}
