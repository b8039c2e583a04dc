//! Loading a page in headless Chromium.
//!
//! The browser has no network of its own: its proxy does not exist and no name resolves. Each request of the page
//! is intercepted and sent by the job's fetcher instead, so it is guarded, paced and verified like any other.

use std::collections::HashMap;
use std::error::Error;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use chromiumoxide::cdp::browser_protocol::fetch::{
    EventRequestPaused, FailRequestParams, FulfillRequestParams, HeaderEntry,
};
use chromiumoxide::cdp::browser_protocol::network::{ErrorReason, ResourceType};
use chromiumoxide::cdp::browser_protocol::page::{
    EventJavascriptDialogOpening, EventLoadEventFired, HandleJavaScriptDialogParams,
};
use chromiumoxide::cdp::browser_protocol::target::{CreateBrowserContextParams, CreateTargetParams};
use chromiumoxide::error::CdpError;
use chromiumoxide::{Browser, BrowserConfig, Page};
use data_encoding::BASE64;
use futures::stream::{FuturesUnordered, StreamExt};
use reqwest::StatusCode;
use reqwest::header::{
    ACCESS_CONTROL_ALLOW_ORIGIN, CONTENT_ENCODING, CONTENT_LENGTH, CONTENT_TYPE, HeaderName, HeaderValue, SET_COOKIE,
    TRANSFER_ENCODING,
};
use tempfile::TempDir;
use tokio::sync::Semaphore;
use tokio::time::{sleep, timeout};
use tokio_util::task::AbortOnDropHandle;

use crate::fetch::{Reply, Request};
use crate::visit::Site;
use crate::{MAX_BODY, Reader, Skip, Target};

const PROGRAMS: &[&str] = &["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];
const MAX_TABS: usize = 2;
const MAX_REQUESTS: u32 = 60;
const TIME_LIMIT: Duration = Duration::from_secs(30);
/// A page is taken as built once it has neither changed nor asked for anything for this long.
const QUIET: Duration = Duration::from_millis(600);
/// A ticking clock never comes to rest.
const MAX_QUIET_CHECKS: u32 = 10;
const FLATTEN: &str = include_str!("flatten.js");
/// A closed shadow root could not be read.
const OPEN_SHADOW_ROOTS: &str = "{ const attach = Element.prototype.attachShadow;
    Element.prototype.attachShadow = function (options) { return attach.call(this, { ...options, mode: 'open' }); }; }";

type Failure = Box<dyn Error + Send + Sync>;

pub(crate) enum Rendered {
    Html(String),
    Redirect(String),
}

/// The system's Chromium. It runs only while some crawl is using it.
pub struct Renderer {
    running: tokio::sync::Mutex<Weak<Running>>,
    tabs: Semaphore,
}

struct Running {
    browser: Browser,
    events: AbortOnDropHandle<()>,
    _profile: TempDir,
}

impl Default for Renderer {
    fn default() -> Self {
        Self { running: Default::default(), tabs: Semaphore::new(MAX_TABS) }
    }
}

impl Renderer {
    /// Where Chromium is installed.
    pub fn program() -> Option<PathBuf> {
        PROGRAMS.iter().find_map(|name| which::which(name).ok())
    }

    async fn browser(&self) -> Result<Arc<Running>, Failure> {
        let mut current = self.running.lock().await;
        if let Some(running) = current.upgrade().filter(|running| !running.events.is_finished()) {
            return Ok(running);
        }
        let profile = TempDir::new()?;
        let mut config = BrowserConfig::builder()
            .chrome_executable(Self::program().ok_or("Chromium is not installed")?)
            .user_data_dir(profile.path())
            .new_headless_mode()
            .respect_https_errors()
            .disable_https_first()
            .enable_request_intercept()
            .args([
                ("proxy-server", "http://no-network.invalid:1"),
                ("proxy-bypass-list", "<-loopback>"),
                ("host-resolver-rules", "MAP * ~NOTFOUND"),
                ("webrtc-ip-handling-policy", "disable_non_proxied_udp"),
                ("force-webrtc-ip-handling-policy", "disable_non_proxied_udp"),
            ])
            .args(["disable-quic", "disable-gpu", "disable-component-update"]);
        // Chromium's sandbox refuses to start as root.
        if rustix::process::geteuid().is_root() {
            config = config.no_sandbox();
        }
        let (browser, mut events) = Browser::launch(config.build()?).await?;
        let events = tokio::spawn(async move { while events.next().await.is_some_and(|event| event.is_ok()) {} });
        let running = Arc::new(Running { browser, events: AbortOnDropHandle::new(events), _profile: profile });
        *current = Arc::downgrade(&running);
        Ok(running)
    }
}

/// One crawl's use of the browser.
pub(crate) struct Session {
    renderer: Arc<Renderer>,
    keep_running: Mutex<Option<Arc<Running>>>,
    /// Every page of a site loads the same scripts.
    scripts: Mutex<HashMap<String, Reply>>,
}

impl Session {
    pub fn new(renderer: Arc<Renderer>) -> Self {
        Self { renderer, keep_running: Mutex::default(), scripts: Mutex::default() }
    }

    /// Runs the scripts of `document`, which `target` has just served.
    pub async fn render<R: Reader>(&self, site: &Site<R>, target: &Target, document: &Reply) -> Result<Rendered, Skip> {
        let _tab = self.renderer.tabs.acquire().await.expect("the semaphore is never closed");
        let render = async {
            let running = self.renderer.browser().await?;
            *self.keep_running.lock().expect("nothing panics under this lock") = Some(running.clone());
            // A context of its own keeps one page's storage from the next, and takes any pop-ups with it.
            let context = running.browser.create_browser_context(CreateBrowserContextParams::default()).await?;
            let blank = CreateTargetParams::builder().url("about:blank").browser_context_id(context.clone()).build()?;
            let (done, closed) = tokio::sync::oneshot::channel::<()>();
            let browser = running.clone();
            // A task, so that this also happens when the crawl is cancelled.
            tokio::spawn(async move {
                closed.await.ok();
                browser.browser.dispose_browser_context(context).await
            });
            let rendered = self.load(&running.browser.new_page(blank).await?, site, target, document).await;
            drop(done);
            rendered
        };
        match timeout(TIME_LIMIT + site.fetcher.interval() * MAX_REQUESTS, render).await {
            Ok(Ok(Rendered::Html(html))) if html.len() > MAX_BODY => Err(Skip::TooLarge),
            Ok(Ok(rendered)) => Ok(rendered),
            Ok(Err(error)) => Err(Skip::Unreachable(format!("The browser could not load it: {error}."))),
            Err(_) => Err(Skip::Unreachable("The browser did not finish loading it in time.".into())),
        }
    }

    async fn load<R: Reader>(
        &self,
        tab: &Page,
        site: &Site<R>,
        target: &Target,
        document: &Reply,
    ) -> Result<Rendered, Failure> {
        let mut paused = tab.event_listener::<EventRequestPaused>().await?;
        let mut dialogs = tab.event_listener::<EventJavascriptDialogOpening>().await?;
        let mut loads = tab.event_listener::<EventLoadEventFired>().await?;
        tab.evaluate_on_new_document(OPEN_SHADOW_ROOTS).await?;
        let dismisser = tab.clone();
        // A task of its own, since an open dialog holds up every other call on the tab.
        let _dismissing = AbortOnDropHandle::new(tokio::spawn(async move {
            while dialogs.next().await.is_some() {
                dismisser.execute(HandleJavaScriptDialogParams::new(false)).await.ok();
            }
        }));
        let main_frame = tab.mainframe().await?;
        let mut navigation = std::pin::pin!(futures::FutureExt::fuse(tab.goto(target.url().as_str())));
        let mut answering = FuturesUnordered::new();
        let mut served = false;
        let mut loaded = false;
        let mut requests = 0;
        let mut checks = 0;
        let mut html = String::new();
        loop {
            tokio::select! {
                Some(request) = paused.next() => {
                    let is_page = request.resource_type == ResourceType::Document && Some(&request.frame_id) == main_frame.as_ref();
                    if is_page && served {
                        return Ok(Rendered::Redirect(request.request.url.clone()));
                    }
                    served |= is_page;
                    let wanted = matches!(request.resource_type, ResourceType::Script | ResourceType::Xhr | ResourceType::Fetch | ResourceType::Preflight);
                    requests += u32::from(wanted);
                    let wanted = wanted && requests <= MAX_REQUESTS;
                    answering.push(async move {
                        let reply = match request.resource_type {
                            _ if is_page => Some(with_cookies(document, site.fetcher.cookies(target))),
                            _ if wanted => self.fetch(site, &request).await,
                            ResourceType::Stylesheet => Some(empty_stylesheet()),
                            _ => None,
                        };
                        answer(tab, &request, reply).await;
                    });
                }
                Some(()) = answering.next() => {}
                Some(_) = loads.next() => loaded |= served,
                // The library gives up waiting after 30 s, which a page's paced requests may well take.
                result = &mut navigation => match result {
                    Ok(_) => loaded = true,
                    Err(CdpError::Timeout) => {}
                    Err(error) => return Err(error.into()),
                },
                () = sleep(QUIET), if loaded && answering.is_empty() => {
                    let before = std::mem::replace(&mut html, tab.evaluate_expression(FLATTEN).await?.into_value()?);
                    checks += 1;
                    if html == before || checks == MAX_QUIET_CHECKS {
                        return Ok(Rendered::Html(html));
                    }
                }
            }
        }
    }

    /// Fetches a script or data for a page. Any public host will do, since scripts often come from a CDN.
    async fn fetch<R: Reader>(&self, site: &Site<R>, paused: &EventRequestPaused) -> Option<Reply> {
        let (asked, is_script) = (&paused.request, paused.resource_type == ResourceType::Script);
        let scripts = || self.scripts.lock().expect("nothing panics under this lock");
        if let Some(script) = scripts().get(&asked.url).filter(|_| is_script) {
            return Some(script.clone());
        }
        let headers = asked.headers.inner().as_object()?.iter().filter_map(|(name, value)| {
            let name: HeaderName = name.parse().ok()?;
            let is_ours = ["user-agent", "cookie", "accept-encoding"].contains(&name.as_str());
            Some((name, value.as_str()?.parse().ok()?)).filter(|_| !is_ours)
        });
        let pieces = asked
            .post_data_entries
            .iter()
            .flatten()
            .filter_map(|entry| BASE64.decode(entry.bytes.as_ref()?.as_ref()).ok());
        let request = Request {
            method: asked.method.parse().ok()?,
            headers: headers.collect(),
            body: pieces.flatten().collect(),
            ..Request::default()
        };
        let reply = site.fetcher.send(&Target::parse(&asked.url).ok()?, request).await.ok()?;
        let cached: usize = scripts().values().map(|script| script.body.len()).sum();
        if is_script && reply.status.is_success() && cached + reply.body.len() < MAX_BODY {
            scripts().insert(asked.url.clone(), reply.clone());
        }
        Some(reply)
    }
}

/// Scripts read tokens from cookies, which an earlier page of the job may have been given.
fn with_cookies(document: &Reply, cookies: Vec<String>) -> Reply {
    let mut document = document.clone();
    for cookie in cookies.iter().filter_map(|cookie| HeaderValue::try_from(format!("{cookie}; Path=/")).ok()) {
        document.headers.append(SET_COOKIE, cookie);
    }
    document
}

/// Styles add no text, but some loaders go no further if one fails.
fn empty_stylesheet() -> Reply {
    let headers = [(CONTENT_TYPE, "text/css"), (ACCESS_CONTROL_ALLOW_ORIGIN, "*")];
    let headers = headers.into_iter().map(|(name, value)| (name, HeaderValue::from_static(value))).collect();
    Reply { status: StatusCode::OK, headers, body: Default::default() }
}

/// Failures are ignored: a page may withdraw a request while it is being fetched.
async fn answer(tab: &Page, request: &EventRequestPaused, reply: Option<Reply>) {
    let id = request.request_id.clone();
    let Some(reply) = reply else {
        tab.execute(FailRequestParams::new(id, ErrorReason::BlockedByClient)).await.ok();
        return;
    };
    let headers = reply.headers.iter().filter_map(|(name, value)| {
        let is_spent = [CONTENT_ENCODING, CONTENT_LENGTH, TRANSFER_ENCODING].contains(name);
        Some(HeaderEntry::new(name.as_str(), value.to_str().ok()?)).filter(|_| !is_spent)
    });
    let mut fulfil = FulfillRequestParams::new(id, reply.status.as_u16());
    fulfil.response_headers = Some(headers.collect());
    fulfil.body = Some(BASE64.encode(&reply.body).into());
    tab.execute(fulfil).await.ok();
}
