//! The requests of one job: paced, counted, at most four at a time, and sharing their cookies.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, SystemTime};

use bytes::{Bytes, BytesMut};
use reqwest::cookie::{CookieStore, Jar};
use reqwest::header::{ACCEPT, AsHeaderName, COOKIE, HeaderMap, HeaderValue, LOCATION, RETRY_AFTER, SET_COOKIE};
use reqwest::{Method, Response, StatusCode};
use tokio::sync::{Mutex, Semaphore};
use tokio::time::{Instant, sleep_until};

use crate::{GuardedClient, Settings, Skip, Target, issuers, language};

/// The most bytes that a page may have, once decompressed.
pub const MAX_BODY: usize = 50 << 20;
pub(crate) const MAX_HOPS: usize = 10;
const MAX_IN_FLIGHT: usize = 4;
const MAX_BACK_OFF: Duration = Duration::from_mins(1);
/// For a site that is busy and does not say for how long.
const USUAL_BACK_OFF: Duration = Duration::from_secs(1);

#[derive(Clone, Default)]
pub(crate) struct Request {
    pub method: Method,
    pub headers: HeaderMap,
    pub body: Bytes,
    /// Sent as by a new visitor: with none of the job's cookies, and adding none to them.
    pub is_anonymous: bool,
    /// Cookies to send besides the job's, each as `name=value`.
    pub cookies: Vec<String>,
}

#[derive(Clone)]
pub(crate) struct Reply {
    pub status: StatusCode,
    pub headers: HeaderMap,
    /// Read only for a 2xx.
    pub body: Bytes,
}

impl Reply {
    pub fn header(&self, name: impl AsHeaderName) -> Option<String> {
        self.headers.get(name).map(|value| String::from_utf8_lossy(value.as_bytes()).into_owned())
    }

    pub fn is_busy(&self) -> bool {
        is_busy(self.status)
    }

    /// The cookies with which it chooses a language, each as `name=value`. The job does not keep those.
    pub fn language_cookies(&self) -> impl Iterator<Item = String> {
        let headers = self.headers.get_all(SET_COOKIE).iter().filter(|header| sets_language(header));
        headers.filter_map(|header| Some(header.to_str().ok()?.split(';').next()?.to_owned()))
    }

    pub fn location(&self) -> Option<String> {
        self.header(LOCATION).filter(|_| self.status.is_redirection() && self.status != StatusCode::NOT_MODIFIED)
    }
}

pub(crate) fn is_busy(status: StatusCode) -> bool {
    matches!(status, StatusCode::TOO_MANY_REQUESTS | StatusCode::SERVICE_UNAVAILABLE)
}

fn sets_language(cookie: &HeaderValue) -> bool {
    cookie.to_str().is_ok_and(language::is_cookie)
}

struct Pace {
    interval: Duration,
    backed_off_until: Instant,
}

pub(crate) struct Fetcher {
    client: Arc<GuardedClient>,
    cookies: Jar,
    in_flight: Semaphore,
    /// When the last request started. The lock is fair, so requests go in the order in which they came.
    last_start: Mutex<Option<Instant>>,
    pace: std::sync::Mutex<Pace>,
    requests: AtomicU64,
    max_requests: u64,
}

/// Tokio's timer is up to two milliseconds late. An interval counts from the start before it, so that would add up.
async fn wake_at(moment: Instant) {
    sleep_until(moment - Duration::from_millis(3)).await;
    let rest = move || std::thread::sleep(moment.saturating_duration_since(Instant::now()));
    tokio::task::spawn_blocking(rest).await.ok();
}

impl Fetcher {
    pub fn new(client: Arc<GuardedClient>, settings: &Settings, requests: u64) -> Self {
        let interval = Duration::from_secs_f64(settings.rate_limit_rps.recip());
        Self {
            client,
            cookies: Jar::default(),
            in_flight: Semaphore::new(MAX_IN_FLIGHT),
            // A job that is resumed may have sent a request only a moment ago.
            last_start: Mutex::new((requests > 0).then(Instant::now)),
            pace: std::sync::Mutex::new(Pace { interval, backed_off_until: Instant::now() }),
            requests: AtomicU64::new(requests),
            max_requests: settings.max_requests(),
        }
    }

    pub fn requests(&self) -> u64 {
        self.requests.load(Relaxed)
    }

    pub fn is_exhausted(&self) -> bool {
        self.requests() >= self.max_requests
    }

    pub fn interval(&self) -> Duration {
        self.pace().interval
    }

    /// Keeps requests at least this far apart from now on.
    pub fn slow_down(&self, interval: Duration) {
        let mut pace = self.pace();
        pace.interval = pace.interval.max(interval);
    }

    fn pace(&self) -> std::sync::MutexGuard<'_, Pace> {
        self.pace.lock().expect("nothing panics under this lock")
    }

    /// The job's cookies for a URL, each as `name=value`.
    pub fn cookies(&self, target: &Target) -> Vec<String> {
        let header = self.cookies.cookies(target.url());
        let pairs = header.iter().flat_map(|header| header.as_bytes().split(|byte| *byte == b';'));
        pairs.map(|pair| String::from_utf8_lossy(pair).trim().to_owned()).collect()
    }

    fn next_start(&self, last: Option<Instant>) -> Instant {
        let pace = self.pace();
        last.map_or(pace.backed_off_until, |last| pace.backed_off_until.max(last + pace.interval))
    }

    async fn wait_for_turn(&self) -> Result<(), Skip> {
        let mut last_start = self.last_start.lock().await;
        if self.is_exhausted() {
            return Err(Skip::OutOfRequests);
        }
        // A reply that asks for a pause can come while this waits.
        loop {
            let start = self.next_start(*last_start);
            if start <= Instant::now() {
                break;
            }
            wake_at(start).await;
        }
        *last_start = Some(Instant::now());
        self.requests.fetch_add(1, Relaxed);
        Ok(())
    }

    /// Sends a request when its turn comes, first fetching any certificates that the site should have sent.
    pub async fn send(&self, target: &Target, request: Request) -> Result<Reply, Skip> {
        for _ in 0..issuers::MAX_MISSING {
            match self.send_once(target, request.clone()).await {
                Err(Skip::MissingIssuer(address)) if self.fetch_issuer(&address).await.is_some() => {}
                result => return result,
            }
        }
        self.send_once(target, request).await
    }

    async fn fetch_issuer(&self, address: &str) -> Option<()> {
        let mut target = Target::parse(address).ok()?;
        for _ in 0..MAX_HOPS {
            let reply = self.send_once(&target, Request { is_anonymous: true, ..Request::default() }).await.ok()?;
            match reply.location() {
                Some(location) => target = target.join(&location).ok()?,
                None => return self.client.issuers.learn(address, &reply.body).then_some(()),
            }
        }
        None
    }

    async fn send_once(&self, target: &Target, request: Request) -> Result<Reply, Skip> {
        let Request { method, mut headers, body, is_anonymous, mut cookies } = request;
        let _slot = self.in_flight.acquire().await.expect("the semaphore is never closed");
        let builder = self.client.request(method, target)?;
        self.wait_for_turn().await?;
        headers.entry(ACCEPT).or_insert(HeaderValue::from_static("text/html,application/xhtml+xml,*/*;q=0.8"));
        if !is_anonymous {
            cookies.extend(self.cookies(target));
        }
        if !cookies.is_empty() {
            headers.extend(HeaderValue::try_from(cookies.join("; ")).ok().map(|cookies| (COOKIE, cookies)));
        }
        let builder = if body.is_empty() { builder } else { builder.body(body) };
        let response = builder.headers(headers).send().await?;

        if !is_anonymous {
            let mut kept = response.headers().get_all(SET_COOKIE).iter().filter(|cookie| !sets_language(cookie));
            self.cookies.set_cookies(&mut kept, target.url());
        }
        let mut reply = Reply { status: response.status(), headers: response.headers().clone(), body: Bytes::new() };
        if reply.is_busy() {
            let pause = reply.header(RETRY_AFTER).and_then(|value| retry_after(&value)).unwrap_or(USUAL_BACK_OFF);
            let mut pace = self.pace();
            pace.backed_off_until = pace.backed_off_until.max(Instant::now() + pause.min(MAX_BACK_OFF));
        }
        if reply.status.is_success() {
            reply.body = read_body(response).await?;
        }
        Ok(reply)
    }

    /// Gets a file that is no page, following redirects to wherever `may_follow`. Also returns where it was found.
    pub async fn get(&self, mut target: Target, may_follow: impl Fn(&Target) -> bool) -> Result<(Target, Reply), Skip> {
        let mut hops = 0;
        loop {
            let reply = self.send(&target, Request::default()).await?;
            match reply.location().and_then(|location| target.join(&location).ok()) {
                Some(next) if hops < MAX_HOPS && may_follow(&next) => (target, hops) = (next, hops + 1),
                _ => return Ok((target, reply)),
            }
        }
    }
}

fn retry_after(value: &str) -> Option<Duration> {
    let until_date = || httpdate::parse_http_date(value).ok()?.duration_since(SystemTime::now()).ok();
    value.trim().parse().ok().map(Duration::from_secs).or_else(until_date)
}

async fn read_body(mut response: Response) -> Result<Bytes, Skip> {
    if response.content_length().is_some_and(|length| length > MAX_BODY as u64) {
        return Err(Skip::TooLarge);
    }
    let mut body = BytesMut::new();
    while let Some(piece) = response.chunk().await? {
        if body.len() + piece.len() > MAX_BODY {
            return Err(Skip::TooLarge);
        }
        body.extend_from_slice(&piece);
    }
    Ok(body.freeze())
}
