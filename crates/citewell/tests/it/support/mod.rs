//! A server, a site for it to crawl, and a client.

mod client;
mod dns;
#[path = "../../../../store/tests/it/place.rs"]
mod place;
mod server;
mod site;

use std::time::{Duration, Instant};

pub use client::{Client, column, http};
pub use dns::resolver;
pub use place::Place;
pub use serde_json::{Value, json};
pub use server::{Node, Server, command, run_json};
pub use site::{Reply, Site, html};

pub const JURY: &str = "Jurors are paid 43 dollars for each day of service, from the second day on.";
pub const JURY_QUESTION: &str = "How much are jurors paid?";
pub const MARRIAGE: &str = "A marriage license costs 87 dollars, and both partners must come in person.";
pub const MARRIAGE_QUESTION: &str = "How much does a marriage license cost?";
pub const UNRELATED_QUESTION: &str = "How hot should the oven be for sourdough bread?";

/// Polls until there is a value. The deadline only keeps a broken build from hanging.
pub async fn eventually<T>(what: &str, mut probe: impl AsyncFnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + Duration::from_mins(4);
    loop {
        if let Some(value) = probe().await {
            return value;
        }
        assert!(Instant::now() < deadline, "gave up waiting for {what}");
        tokio::time::sleep(Duration::from_millis(40)).await;
    }
}

/// Tests that need a program pass without it, except where the environment says that everything is installed.
pub fn is_installed(program: &str) -> bool {
    let found = which::which(program).is_ok();
    assert!(found || std::env::var_os("CITEWELL_TEST_ALL").is_none(), "{program} is not installed");
    found
}

/// A server that has crawled two pages into the namespace `site`.
pub async fn court(options: &[&str]) -> (Server, Site) {
    let (server, site) = (Server::with(options).await, Site::start().await);
    site.serve("/jury/", html("Jury duty", &format!("<p>{JURY}</p>")));
    site.serve("/marriage", html("Marriage licenses", &format!("<p>{MARRIAGE}</p>")));
    server.crawl(json!({ "seed_urls": [site.url("/jury/"), site.url("/marriage")] })).await;
    (server, site)
}
