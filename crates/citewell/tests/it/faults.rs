//! Nodes are killed at random while they crawl, refresh, take uploads and delete. Nothing may be lost or doubled.
//!
//! `CITEWELL_TEST_KILLS` and `CITEWELL_TEST_SEED` set the length and the dice. `CITEWELL_TEST_OUTAGES` lists services
//! that `scripts/services` can take away for a moment. With a shared bucket there are two nodes, otherwise one.

use std::collections::{BTreeSet, HashSet};
use std::time::Duration;

use citewell_store::Location;
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use reqwest::RequestBuilder;
use rustix::process::Signal;
use tokio::time::sleep;

use crate::support::*;

const PAGES: usize = 5;

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| value.parse().unwrap())
}

/// The reply, if the request was acknowledged.
async fn attempt(request: RequestBuilder) -> Option<Value> {
    request.send().await.ok()?.error_for_status().ok()?.json().await.ok()
}

async fn service(action: &str, name: &str) {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/../../scripts/services");
    assert!(tokio::process::Command::new(script).args([action, name]).status().await.unwrap().success());
}

/// What clients have been promised.
#[derive(Default)]
struct Ledger {
    uploaded: Vec<String>,
    deleted: HashSet<String>,
    /// A delete that got no answer may or may not have happened.
    in_doubt: HashSet<String>,
}

impl Ledger {
    async fn act(&mut self, client: &Client, site: &Site, round: u64, victim: Option<String>) {
        (0..PAGES).for_each(|page| {
            site.page(&format!("/{page}"), &format!("Notice {page} changed in round {round}."), &["/"])
        });
        let files = [0, 1, 2].map(|file| {
            (format!("{round}-{file}.txt"), format!("Order {file} of round {round} is filed. ").repeat(12))
        });
        let crawl = |namespace: String, refresh| {
            let request = json!({ "namespace": namespace, "seed_urls": [site.url("/")], "rate_limit_rps": 10, "refresh": refresh });
            attempt(client.request("POST", "/v1/ingest/crawl").json(&request))
        };
        let delete = async { attempt(client.request("DELETE", &format!("/v1/documents/{}", victim.as_ref()?))).await };
        let upload = attempt(client.send_files(&files.each_ref().map(|(name, text)| (name.as_str(), text.as_bytes()))));
        let (upload, deleted, ..) = tokio::join!(
            upload,
            delete,
            crawl(format!("crawl-{round}"), false),
            crawl(format!("fresh-{}", round % 8), true)
        );
        self.uploaded.extend(
            upload
                .iter()
                .flat_map(|receipt| receipt["document_ids"].as_array().unwrap())
                .map(|id| id.as_str().unwrap().to_owned()),
        );
        if deleted.is_some() { &mut self.deleted } else { &mut self.in_doubt }.extend(victim);
    }

    async fn audit(&self, client: &Client, site: &Site) {
        let (crawls, uploads) = eventually("every job to end", async || {
            let (crawls, uploads) =
                (client.list("/v1/ingest/crawl?limit=1000").await, client.list("/v1/ingest/jobs?limit=1000").await);
            [&crawls, &uploads]
                .iter()
                .all(|jobs| !column(jobs, "status").contains(&"processing".into()))
                .then_some((crawls, uploads))
        })
        .await;
        assert_eq!(client.list("/v1/documents?status=processing").await, json!([]));

        let documents = client.list("/v1/documents?namespace=site&status=ready&limit=1000").await;
        let (ids, names) = (column(&documents, "id"), column(&documents, "filename"));
        assert_eq!(names.iter().collect::<HashSet<_>>().len(), names.len());
        for id in self.uploaded.iter().filter(|id| !self.in_doubt.contains(*id)) {
            assert_eq!(ids.contains(id), !self.deleted.contains(id), "{id}");
        }
        for id in &ids {
            client
                .request("GET", &format!("/v1/documents/{id}/content"))
                .send()
                .await
                .unwrap()
                .error_for_status()
                .unwrap();
        }
        assert!(column(&client.search("order filed").await, "document_id").iter().all(|id| ids.contains(id)));
        for job in uploads.as_array().unwrap() {
            assert_eq!(
                job["documents_indexed"].as_i64().unwrap() + job["documents_failed"].as_i64().unwrap(),
                3,
                "{job}"
            );
        }
        for job in crawls.as_array().unwrap() {
            let documents =
                client.list(&format!("/v1/documents?namespace={}", job["namespace"].as_str().unwrap())).await;
            let distinct: HashSet<_> = column(&documents, "source_url").into_iter().collect();
            assert_eq!(
                (&job["status"], &job["pages_crawled"], &job["pages_indexed"]),
                (&json!("completed"), &json!(PAGES + 1), &json!(PAGES + 1)),
                "{job}"
            );
            assert_eq!((distinct.len(), documents.as_array().unwrap().len()), (PAGES + 1, PAGES + 1), "{job}");
        }

        let jobs: BTreeSet<_> =
            [column(&crawls, "crawl_job_id"), column(&uploads, "job_id")].concat().into_iter().collect();
        eventually("every webhook", async || {
            let bodies: String =
                site.requests().iter().map(|request| String::from_utf8_lossy(&request.body).into_owned()).collect();
            jobs.iter().all(|id| bodies.contains(id)).then_some(())
        })
        .await;
        println!(
            "{} jobs, {} acknowledged files and {} deletes are in order",
            jobs.len(),
            self.uploaded.len(),
            self.deleted.len()
        );
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn nothing_is_lost_or_doubled_by_kills_and_outages() {
    let (kills, mut dice) =
        (setting("CITEWELL_TEST_KILLS", 4), StdRng::seed_from_u64(setting("CITEWELL_TEST_SEED", 1)));
    let outages: Vec<String> =
        std::env::var("CITEWELL_TEST_OUTAGES").unwrap_or_default().split_whitespace().map(Into::into).collect();
    let (server, site) = (Server::start().await, Site::start().await);
    site.page("/", "Welcome.", &(0..PAGES).map(|page| format!("/{page}")).collect::<Vec<_>>());
    site.serve("/hook", Reply::status(200));
    server
        .post("/v1/webhooks", json!({ "url": site.url("/hook"), "events": ["crawl.completed", "ingest.completed"] }))
        .await;

    let (key, Server { node, place, .. }) = (server.key.clone(), server);
    let mut nodes = vec![(place.location.clone(), node)];
    if place.location.blob_url.is_some() {
        let location = Location { data_dir: place.folder.path().join("second"), ..place.location.clone() };
        nodes.push((location.clone(), Node::start(&location, &[]).await));
    }
    let mut ledger = Ledger::default();
    for round in 0..kills + outages.len() as u64 {
        let [asked, killed] = [(); 2].map(|()| dice.random_range(0..nodes.len()));
        let client = Client::new(&nodes[asked].1.url, &key);
        let victim = ledger.uploaded.choose(&mut dice).filter(|id| !ledger.deleted.contains(*id)).cloned();
        let delay = Duration::from_millis(if dice.random_bool(0.3) {
            dice.random_range(0..80)
        } else {
            dice.random_range(0..1500)
        });
        let fault = async {
            sleep(delay).await;
            if let Some(outage) = outages.get(round as usize) {
                service("stop", outage).await;
                sleep(Duration::from_secs(3)).await;
                service("start", outage).await;
            } else {
                let (location, node) = &mut nodes[killed];
                node.stop(Signal::KILL).await;
                *node = Node::start(location, &[]).await;
            }
        };
        tokio::join!(ledger.act(&client, &site, round, victim), fault);
        // Work that is in hand at five crashes in a row is rightly given up, so it gets a rest before that.
        if round % 4 == 3 || round < outages.len() as u64 {
            let client = Client::new(&nodes[0].1.url, &key);
            eventually("a lull", async || (client.metric("jobs_unfinished").await == 0).then_some(())).await;
        }
    }
    for (_, node) in &nodes {
        ledger.audit(&Client::new(&node.url, &key), &site).await;
    }
}
