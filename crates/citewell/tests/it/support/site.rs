use std::collections::HashMap;
use std::convert::Infallible;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use axum::Router;
use axum::body::{Body, Bytes};
use axum::http::{HeaderMap, Response, Uri};
use futures::{StreamExt, stream};
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;

use super::eventually;

#[derive(Clone, Default)]
pub struct Reply {
    status: u16,
    headers: Vec<(&'static str, String)>,
    body: Bytes,
    is_endless: bool,
    /// What to answer instead to a request that has this cookie.
    for_cookie: Option<(&'static str, Box<Reply>)>,
    /// What to answer from the next request on.
    next: Option<Box<Reply>>,
}

impl Reply {
    pub fn new(media_type: &str, body: impl Into<Bytes>) -> Self {
        Self { body: body.into(), ..Self::status(200) }.header("content-type", media_type)
    }

    pub fn status(status: u16) -> Self {
        Self { status, ..Self::default() }
    }

    pub fn with_status(self, status: u16) -> Self {
        Self { status, ..self }
    }

    pub fn redirect(status: u16, to: &str) -> Self {
        Self::status(status).header("location", to)
    }

    pub fn header(mut self, name: &'static str, value: &str) -> Self {
        self.headers.push((name, value.into()));
        self
    }

    pub fn with_cookie(self, cookie: &'static str, instead: Self) -> Self {
        Self { for_cookie: Some((cookie, Box::new(instead))), ..self }
    }

    pub fn then(self, next: Self) -> Self {
        Self { next: Some(Box::new(next)), ..self }
    }

    /// Sends the body again and again, until the client hangs up.
    pub fn endless(self) -> Self {
        Self { is_endless: true, ..self }
    }
}

pub fn html(title: &str, body: &str) -> Reply {
    Reply::new("text/html; charset=utf-8", format!("<!doctype html><title>{title}</title><body><h1>{title}</h1>{body}"))
}

#[derive(Clone)]
pub struct Request {
    pub path: String,
    pub headers: HeaderMap,
    pub body: Bytes,
    pub at: Instant,
    /// Cancelled once the reply has been sent or abandoned.
    pub done: CancellationToken,
}

#[derive(Default)]
struct Content {
    replies: HashMap<String, Reply>,
    held: HashMap<String, CancellationToken>,
    requests: Vec<Request>,
}

/// A web server on loopback that answers as it is told and remembers what it was asked. `*` stands for any other path.
pub struct Site {
    pub host: String,
    content: Arc<Mutex<Content>>,
    _task: AbortOnDropHandle<()>,
}

async fn answer(content: Arc<Mutex<Content>>, uri: Uri, headers: HeaderMap, body: Bytes) -> Response<Body> {
    let (path, done) = (uri.to_string(), CancellationToken::new());
    let guard = done.clone().drop_guard();
    content.lock().unwrap().requests.push(Request {
        path: path.clone(),
        headers: headers.clone(),
        body,
        at: Instant::now(),
        done,
    });
    let gate = content.lock().unwrap().held.get(&path).cloned();
    if let Some(gate) = gate {
        gate.cancelled().await;
    }
    let replies = &mut content.lock().unwrap().replies;
    let mut reply = replies.get(&path).or(replies.get("*")).cloned().unwrap_or(Reply::status(404));
    replies.extend(reply.next.take().map(|next| (path, *next)));
    if let Some((cookie, instead)) = reply.for_cookie.take()
        && headers.get("cookie").is_some_and(|sent| sent.to_str().unwrap().contains(cookie))
    {
        reply = *instead;
    }
    if reply
        .headers
        .iter()
        .any(|(name, tag)| *name == "etag" && headers.get("if-none-match").is_some_and(|known| known == tag))
    {
        reply = Reply::status(304);
    }
    let response = reply
        .headers
        .iter()
        .fold(Response::builder().status(reply.status), |all, (name, value)| all.header(*name, value));
    let pieces = stream::repeat(reply.body).take(if reply.is_endless { usize::MAX } else { 1 }).map(move |piece| {
        let _sending = &guard;
        Ok::<_, Infallible>(piece)
    });
    response.body(Body::from_stream(pieces)).unwrap()
}

impl Site {
    pub async fn start() -> Self {
        Self::at("127.0.0.1").await
    }

    /// A site outside the range that the server may reach. It must never get a request.
    pub async fn forbidden() -> Self {
        Self::at("127.0.0.2").await
    }

    async fn at(address: &str) -> Self {
        let (listener, content) = (TcpListener::bind((address, 0)).await.unwrap(), Arc::<Mutex<Content>>::default());
        let (host, shared) = (listener.local_addr().unwrap().to_string(), content.clone());
        let router = Router::new().fallback(move |uri, headers, body| answer(shared, uri, headers, body));
        Self {
            host,
            content,
            _task: AbortOnDropHandle::new(tokio::spawn(async { axum::serve(listener, router).await.unwrap() })),
        }
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://{}{path}", self.host)
    }

    /// Its URL under a name that the tests' resolver knows.
    pub fn url_at(&self, name: &str, path: &str) -> String {
        self.url(path).replacen("127.0.0.1", name, 1)
    }

    /// A text file.
    pub fn file(&self, path: &str, text: &str) {
        self.serve(path, Reply::new("text/plain", text.to_owned()));
    }

    pub fn serve(&self, path: &str, reply: Reply) {
        self.content.lock().unwrap().replies.insert(path.into(), reply);
    }

    pub fn page(&self, path: &str, text: &str, links: &[impl AsRef<str>]) {
        let links: String = links.iter().map(|link| format!("<a href='{}'>More</a>", link.as_ref())).collect();
        self.serve(path, html("County court", &format!("<nav>{links}</nav><main><p>{text}</p></main>")));
    }

    /// Serves a page at each path and each link, from lines such as `/ > /a /b`.
    pub fn graph(&self, lines: &str) {
        let lines: Vec<Vec<_>> =
            lines.split(';').map(|line| line.split_whitespace().filter(|word| *word != ">").collect()).collect();
        for path in lines.iter().flatten().filter(|path| path.starts_with('/')) {
            let links = lines.iter().find(|line| line[0] == *path).map_or(&[][..], |line| &line[1..]);
            self.page(path, &format!("This notice explains how the court handles {path} for the public."), links);
        }
    }

    /// Requests for the path get no reply until the token is cancelled.
    pub fn hold(&self, path: &str) -> CancellationToken {
        self.content.lock().unwrap().held.entry(path.into()).or_default().clone()
    }

    pub fn requests(&self) -> Vec<Request> {
        self.content.lock().unwrap().requests.clone()
    }

    /// The paths asked for, but for robots.txt, sorted.
    pub fn requested(&self) -> Vec<String> {
        let mut paths: Vec<_> =
            self.requests().into_iter().map(|request| request.path).filter(|path| path != "/robots.txt").collect();
        paths.sort();
        paths
    }

    /// The `nth` request for the path, counted from 0, once it has come.
    pub async fn request(&self, path: &str, nth: usize) -> Request {
        eventually(path, async || self.requests().into_iter().filter(|request| request.path == path).nth(nth)).await
    }
}
