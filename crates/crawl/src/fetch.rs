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

use crate::{GuardedClient, Settings, Skip, Target};

/// The most bytes that a page may have, once decompressed.
pub const MAX_BODY: usize = 50 << 20;
pub(crate) const MAX_HOPS: usize = 10;
const MAX_IN_FLIGHT: usize = 4;
const MAX_BACK_OFF: Duration = Duration::from_mins(1);

#[derive(Default)]
pub(crate) struct Request {
    pub method: Method,
    pub headers: HeaderMap,
    pub body: Bytes,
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

    pub fn location(&self) -> Option<String> {
        self.header(LOCATION).filter(|_| self.status.is_redirection() && self.status != StatusCode::NOT_MODIFIED)
    }
}

pub(crate) struct Fetcher {
    client: Arc<GuardedClient>,
    cookies: Jar,
    in_flight: Semaphore,
    interval: Duration,
    /// When the next request may start. The lock is fair, so requests go in the order in which they came.
    next_start: Mutex<Instant>,
    backed_off_until: std::sync::Mutex<Instant>,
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
        // A job that is resumed may have sent a request only a moment ago.
        let start = Instant::now() + if requests > 0 { interval } else { Duration::ZERO };
        Self {
            client,
            cookies: Jar::default(),
            in_flight: Semaphore::new(MAX_IN_FLIGHT),
            interval,
            next_start: Mutex::new(start),
            backed_off_until: std::sync::Mutex::new(start),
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
        self.interval
    }

    fn back_off(&self) -> std::sync::MutexGuard<'_, Instant> {
        self.backed_off_until.lock().expect("nothing panics under this lock")
    }

    async fn wait_for_turn(&self) -> Result<(), Skip> {
        let mut next_start = self.next_start.lock().await;
        if self.is_exhausted() {
            return Err(Skip::OutOfRequests);
        }
        // A reply that asks for a pause can come while this waits.
        loop {
            let start = (*self.back_off()).max(*next_start);
            if start <= Instant::now() {
                break;
            }
            wake_at(start).await;
        }
        *next_start = Instant::now() + self.interval;
        self.requests.fetch_add(1, Relaxed);
        Ok(())
    }

    /// Sends one request, when its turn comes.
    pub async fn send(&self, target: &Target, request: Request) -> Result<Reply, Skip> {
        let _slot = self.in_flight.acquire().await.expect("the semaphore is never closed");
        let builder = self.client.request(request.method, target)?;
        self.wait_for_turn().await?;
        let mut headers = request.headers;
        headers.entry(ACCEPT).or_insert(HeaderValue::from_static("text/html,application/xhtml+xml,*/*;q=0.8"));
        headers.extend(self.cookies.cookies(target.url()).map(|cookies| (COOKIE, cookies)));
        let builder = if request.body.is_empty() { builder } else { builder.body(request.body) };
        let response = builder.headers(headers).send().await?;

        self.cookies.set_cookies(&mut response.headers().get_all(SET_COOKIE).iter(), target.url());
        let mut reply = Reply { status: response.status(), headers: response.headers().clone(), body: Bytes::new() };
        if matches!(reply.status, StatusCode::TOO_MANY_REQUESTS | StatusCode::SERVICE_UNAVAILABLE) {
            let pause = reply.header(RETRY_AFTER).and_then(|value| retry_after(&value)).unwrap_or_default();
            let mut until = self.back_off();
            *until = until.max(Instant::now() + pause.min(MAX_BACK_OFF));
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
