//! What the crawler found, in the words of the pages report, and back.

use citewell_crawl::{Content, Entry, Render, Skip, State, Target};
use citewell_extract::html::Notice;
use citewell_store::{Outcome, PageRow, Sight};

use crate::error::Result;

const POSTBACKS: &str = "Some of its links send a form and have no address, so the pages behind them may be missing. \
    List those in a sitemap, or link to them plainly.";

/// What came of a URL.
pub(super) struct Finding {
    pub outcome: Outcome,
    pub sight: Option<Sight>,
    pub detail: Option<String>,
    pub leads_to: Option<String>,
}

impl Finding {
    pub const PENDING: Self = Self { outcome: Outcome::Pending, sight: None, detail: None, leads_to: None };

    pub fn new(outcome: Outcome, sight: Sight, detail: impl ToString) -> Self {
        Self { outcome, sight: Some(sight), detail: Some(detail.to_string()), leads_to: None }
    }

    pub fn text(outcome: Outcome, has_postbacks: bool) -> Self {
        Self { outcome, sight: Some(Sight::Text), detail: has_postbacks.then(|| POSTBACKS.into()), leads_to: None }
    }

    pub fn http_error(status: u16) -> Self {
        let sight = if is_refusal(status.into()) { Sight::TakenDown } else { Sight::Failed };
        Self::new(Outcome::HttpError, sight, format!("The site answered HTTP {status}."))
    }

    pub fn skipped(skip: &Skip) -> Self {
        let (outcome, sight) = classify(skip);
        let leads_to = match skip {
            Skip::Duplicate(url) | Skip::CopyOf(url) => Some(url.clone()),
            _ => None,
        };
        Self { outcome, sight, detail: Some(skip.to_string()), leads_to }
    }

    /// For an answer that stands in for the page.
    pub fn stand_in(content: &Content) -> Option<Self> {
        let (sight, detail) = match content {
            Content::Notice(Notice::NotFound) => (Sight::TakenDown, "The site says that there is no such page."),
            Content::Notice(Notice::Login) => (Sight::TakenDown, "It is a login page."),
            Content::Notice(Notice::Outage) => (Sight::Failed, "The site answered with a notice that it is down."),
            Content::BotWall => (Sight::Failed, "The site answered with a check for robots instead of the page."),
            _ => return None,
        };
        Some(Self::new(Outcome::NoText, sight, detail))
    }

    pub fn no_text(why: &str, has_postbacks: bool) -> Self {
        let detail = if has_postbacks { format!("{why} {POSTBACKS}") } else { why.to_owned() };
        Self::new(Outcome::NoText, Sight::Empty, detail)
    }

    pub fn shell(render: Render) -> Self {
        let detail = match render {
            Render::Never => "Scripts build this page: crawl with `render` set to `auto`.",
            Render::Auto | Render::Always => "Scripts build this page, but they gave no text in the browser either.",
        };
        Self::new(Outcome::NeedsJavascript, Sight::Empty, detail)
    }

    pub fn row(self, entry: &Entry) -> PageRow {
        PageRow {
            position: entry.position.into(),
            url: entry.target.identity(),
            linked_as: entry.target.to_string(),
            link_text: entry.link_text.clone(),
            depth: entry.depth.into(),
            found_on: entry.found_on.clone(),
            outcome: self.outcome,
            detail: self.detail,
            http_status: None,
            document_id: None,
            earlier_id: None,
            sight: self.sight,
            leads_to: self.leads_to,
            change: None,
        }
    }
}

/// Whether a status says that the public has no page there.
fn is_refusal(status: i64) -> bool {
    matches!(status, 401 | 403 | 404 | 410)
}

fn classify(skip: &Skip) -> (Outcome, Option<Sight>) {
    match skip {
        Skip::OtherHost(_) | Skip::Excluded | Skip::NotIncluded | Skip::Blocklisted => {
            (Outcome::OutOfScope, Some(Sight::LeftOut))
        }
        Skip::TooDeep | Skip::OutOfRequests => (Outcome::NotReached, None),
        Skip::Asset | Skip::Unsupported(_) => (Outcome::Unsupported, Some(Sight::Empty)),
        Skip::TooLarge => (Outcome::TooLarge, Some(Sight::Empty)),
        Skip::Robots => (Outcome::Robots, Some(Sight::Robots)),
        Skip::RobotsFailed(_) => (Outcome::Robots, Some(Sight::Failed)),
        Skip::BlockedAddress(_) => (Outcome::BlockedAddress, Some(Sight::Failed)),
        Skip::Unreachable(_) | Skip::MissingIssuer(_) => (Outcome::Unreachable, Some(Sight::Failed)),
        Skip::Duplicate(_) => (Outcome::Duplicate, Some(Sight::Redirect)),
        Skip::CopyOf(_) => (Outcome::Duplicate, Some(Sight::Copy)),
        Skip::Redirected(_, why) => match classify(why) {
            unclear @ (_, None | Some(Sight::Failed)) => unclear,
            (outcome, Some(_)) => (outcome, Some(Sight::Redirect)),
        },
    }
}

/// A row that an earlier attempt of the job wrote, for the frontier to go on from.
pub(super) fn saved_entry(row: PageRow) -> Result<(Entry, State)> {
    let state = match row.outcome {
        _ if row.document_id.is_some() && row.outcome != Outcome::Failed => State::Read,
        Outcome::Pending => State::Pending,
        Outcome::OutOfScope | Outcome::NotReached if row.http_status.is_none() => State::Declined,
        Outcome::HttpError if row.http_status.is_some_and(is_refusal) => State::Missing,
        _ => State::Done,
    };
    let PageRow { position, linked_as, link_text, depth, found_on, .. } = row;
    let target = Target::parse(&linked_as).map_err(anyhow::Error::from)?;
    Ok((Entry { position: position as u32, target, link_text, depth: depth as u32, found_on }, state))
}
