//! From a 2xx reply to a page's content and links.

use bytes::Bytes;
use citewell_extract::html::{self, Link, Notice, Obstacle, Page};
use citewell_extract::{ExtractError, Extracted, Format};
use data_encoding::BASE64_NOPAD;
use reqwest::StatusCode;
use reqwest::header::{CONTENT_TYPE, ETAG, HeaderMap, IF_MODIFIED_SINCE, IF_NONE_MATCH, LAST_MODIFIED, REFRESH};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::fetch::Reply;
use crate::render::Rendered;
use crate::visit::{Halt, Site};
use crate::{Directives, Render, Skip, Target, copies};

const MAX_LINKS: usize = 20_000;
const MAX_LINK_TEXT: usize = 200;
/// Raised whenever pages are read differently, so that what was stored is judged again though it has not changed.
const MEMO_VERSION: u32 = 1;

/// What a crawl needs from its caller.
pub trait Reader: Send + Sync + 'static {
    /// A failure of the caller's own. It ends the crawl, which can then be resumed.
    type Error: Send + 'static;

    /// Parses a page or file, wherever the caller runs such work.
    fn parse(
        &self,
        body: Bytes,
        format: Format,
        charset: Option<String>,
    ) -> impl Future<Output = Result<Result<Page, ExtractError>, Self::Error>> + Send;

    /// The memo of an earlier visit to this URL, if its content is still at hand.
    fn memo(&self, url: &str) -> impl Future<Output = Result<Option<Memo>, Self::Error>> + Send;

    /// Whether this URL must be left alone.
    fn is_blocked(&self, url: &str) -> bool;
}

/// What spares a later visit from downloading or parsing a page that has not changed.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Memo {
    version: u32,
    etag: Option<String>,
    last_modified: Option<String>,
    body_digest: Option<String>,
    pub(crate) title: Option<String>,
    pub(crate) base: Option<String>,
    pub(crate) encoding: Option<String>,
    pub(crate) canonical: Option<String>,
    /// A 304 brings none of what follows.
    pub(crate) links: Vec<Link>,
    pub(crate) lines: Vec<u32>,
    robots: Vec<String>,
    /// Whether the page has links that only a script can follow.
    pub has_postbacks: bool,
}

impl Memo {
    pub(crate) fn is_current(&self) -> bool {
        self.version == MEMO_VERSION
    }

    fn note(&mut self, page: &Page) {
        let shorten = |link: &Link| Link { text: link.text.chars().take(MAX_LINK_TEXT).collect(), ..link.clone() };
        self.links = page.links.iter().take(MAX_LINKS).map(shorten).collect();
        self.lines = copies::line_digests(&page.content);
        self.title = page.content.title.clone();
        self.base = page.base.clone();
        self.encoding = page.encoding.clone();
        self.canonical = page.canonical.clone();
        self.robots = page.robots.clone();
        self.has_postbacks = page.has_postbacks;
    }

    pub(crate) fn conditions(&self) -> HeaderMap {
        let conditions = [(IF_NONE_MATCH, &self.etag), (IF_MODIFIED_SINCE, &self.last_modified)];
        conditions.into_iter().filter_map(|(name, value)| Some((name, value.as_ref()?.parse().ok()?))).collect()
    }
}

/// What a fetched page holds.
#[derive(Debug)]
pub enum Content {
    /// Text to index.
    Text(Extracted),
    /// The same as when its memo was made.
    Same,
    /// No text, for the reason given.
    Empty(String),
    /// Only text that a reader cannot see, as is explained.
    Hidden(String),
    /// A shell that only a browser could fill.
    NeedsJavascript,
    /// A check for robots.
    BotWall,
    /// Something in place of the page.
    Notice(Notice),
    /// It cannot be parsed.
    Unreadable(ExtractError),
}

/// A page that counts as crawled.
#[derive(Debug)]
pub struct Fetched {
    /// What it holds.
    pub content: Content,
    /// The bytes that the content came from; a rendered page's are what the browser built.
    pub body: Bytes,
    /// Their format.
    pub format: Format,
    /// Their declared character set.
    pub charset: Option<String>,
    /// What it asks of robots, if the crawl heeds that.
    pub directives: Directives,
    /// To be handed back on the next visit.
    pub memo: Memo,
}

pub(crate) enum Reading {
    Page(Box<Fetched>),
    /// The page only sends its reader on.
    Redirect(String),
}

impl<R: Reader> Site<R> {
    pub(crate) async fn read(&self, target: &Target, reply: &Reply, earlier: Option<Memo>) -> Result<Reading, Halt<R>> {
        let mut reading = self.read_body(target, reply, earlier).await?;
        if let Reading::Page(page) = &mut reading
            && self.settings.respect_robots_txt
        {
            let headers = reply.headers.get_all("x-robots-tag").iter().filter_map(|value| value.to_str().ok());
            page.directives = Directives::read(headers.chain(page.memo.robots.iter().map(String::as_str)));
        }
        Ok(reading)
    }

    async fn read_body(&self, target: &Target, reply: &Reply, earlier: Option<Memo>) -> Result<Reading, Halt<R>> {
        let media = reply.header(CONTENT_TYPE).and_then(|value| value.parse::<mime::Mime>().ok());
        let charset = media.as_ref().and_then(|media| Some(media.get_param(mime::CHARSET)?.to_string()));
        let media = media.as_ref().map(mime::Mime::essence_str);
        let memo = Memo {
            version: MEMO_VERSION,
            etag: reply.header(ETAG),
            last_modified: reply.header(LAST_MODIFIED),
            body_digest: Some(BASE64_NOPAD.encode(
                &Sha256::new().chain_update(charset.as_deref().unwrap_or("")).chain_update(&reply.body).finalize(),
            )),
            ..Memo::default()
        };
        let mut fetched = Fetched {
            content: Content::Same,
            body: reply.body.clone(),
            format: Format::Html,
            charset,
            directives: Directives::default(),
            memo,
        };
        match earlier {
            Some(memo) if reply.status == StatusCode::NOT_MODIFIED => fetched.memo = memo,
            Some(memo) if memo.body_digest == fetched.memo.body_digest => {
                fetched.memo = Memo { etag: fetched.memo.etag, last_modified: fetched.memo.last_modified, ..memo };
            }
            _ if reply.body.is_empty() => {
                let empty = || Skip::Unreachable("The site sent an empty answer.".into()).into();
                return refresh_header(reply).map(Reading::Redirect).ok_or_else(empty);
            }
            _ => {
                let format = Format::detect(&reply.body, target.url().path(), media);
                fetched.format =
                    format.ok_or_else(|| Skip::Unsupported(media.unwrap_or("of no stated type").into()))?;
                return self.parse(target, reply, fetched).await;
            }
        }
        Ok(Reading::Page(Box::new(fetched)))
    }

    async fn parse(&self, target: &Target, reply: &Reply, mut fetched: Fetched) -> Result<Reading, Halt<R>> {
        let parse =
            |fetched: &Fetched| self.reader.parse(fetched.body.clone(), fetched.format, fetched.charset.clone());
        let mut parsed = parse(&fetched).await.map_err(Halt::Failed)?;
        if let Ok(page) = &parsed
            && let Some(location) = page.refresh.clone().or_else(|| refresh_header(reply))
            && html::only_forwards(&page.content.text())
            // A shell's own refresh is meant for browsers without scripts.
            && (page.obstacle.is_none() || self.settings.render == Render::Never)
        {
            return Ok(Reading::Redirect(location));
        }
        let is_shell = parsed.as_ref().is_ok_and(|page| page.obstacle == Some(Obstacle::NeedsJavascript));
        let wanted = self.settings.render == Render::Always || (self.settings.render == Render::Auto && is_shell);
        if wanted && fetched.format == Format::Html {
            match self.browser.render(self, target, reply).await? {
                Rendered::Redirect(location) => return Ok(Reading::Redirect(location)),
                // The same shell may be filled differently next time, so nothing is noted of it.
                Rendered::Html(html) => {
                    fetched =
                        Fetched { body: html.into(), charset: Some("utf-8".into()), memo: Memo::default(), ..fetched };
                }
            }
            parsed = parse(&fetched).await.map_err(Halt::Failed)?;
        }
        fetched.content = match parsed {
            Ok(page) => {
                fetched.memo.note(&page);
                content(page)
            }
            Err(error @ ExtractError::NoText(_)) => Content::Empty(error.to_string()),
            Err(error @ ExtractError::AllHidden(_)) => Content::Hidden(error.to_string()),
            Err(error) => Content::Unreadable(error),
        };
        Ok(Reading::Page(Box::new(fetched)))
    }
}

fn refresh_header(reply: &Reply) -> Option<String> {
    html::refresh_target(&reply.header(REFRESH)?)
}

fn content(page: Page) -> Content {
    match (page.notice, page.obstacle) {
        (Some(notice), _) => Content::Notice(notice),
        (None, Some(Obstacle::NeedsJavascript)) => Content::NeedsJavascript,
        (None, Some(Obstacle::BotWall)) => Content::BotWall,
        (None, None) if page.content.parts.is_empty() => {
            Content::Empty("The page has no text besides menus and images.".into())
        }
        (None, None) => Content::Text(page.content),
    }
}
