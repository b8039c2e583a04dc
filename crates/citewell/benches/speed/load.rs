//! 50 crawls at once, beside 32 clients that list and ask.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use futures::future::join_all;
use tokio::time::{sleep, timeout};

use crate::meter::{megabytes, report};
use crate::support::*;

pub async fn run(duration: Duration) {
    let (server, site) = court(&[]).await;
    let links: Vec<_> = (0..20).map(|page| format!("/{page}")).collect();
    links
        .iter()
        .for_each(|path| site.page(path, &format!("Room {path} hears appeals. {}", MARRIAGE.repeat(3)), &links));
    let statuses = RefCell::new(BTreeMap::<String, u64>::new());
    let count = |what: String| *statuses.borrow_mut().entry(what).or_default() += 1;

    let crawler = async |number| loop {
        let path = server
            .start_crawl(
                json!({ "namespace": format!("crawl-{number}"), "seed_urls": [site.url("/0")], "rate_limit_rps": 2 }),
            )
            .await;
        while server.get(&path).await["status"] == "processing" {
            sleep(Duration::from_secs(1)).await;
        }
        count(format!("crawls {}", server.get(&path).await["status"]));
    };
    let client = async |_| loop {
        count(format!("lists {}", server.call("GET", "/v1/documents", Value::Null).await.0));
        count(format!(
            "answers {}",
            server.call("POST", "/v1/chat/completions", Client::question("site", JURY_QUESTION)).await.0
        ));
    };
    let watch = async {
        let start = Instant::now();
        loop {
            sleep(duration / 10 - Duration::from_millis(50)).await;
            report(&format!("memory after {} s", start.elapsed().as_secs()), megabytes(&server.node, "VmRSS"), "MB");
        }
    };
    timeout(duration, async { tokio::join!(join_all((0..50).map(crawler)), join_all((0..32).map(client)), watch) })
        .await
        .ok();
    statuses.take().into_iter().for_each(|(what, count)| report(&what, count as f64, ""));
}
