use std::collections::BTreeMap;

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use crate::support::*;

async fn refresh(server: &Server, site: &Site) -> Value {
    server.crawl(json!({ "seed_urls": [site.url("/")], "refresh": true })).await
}

#[tokio::test]
async fn the_text_decides_what_changed_and_a_304_still_leads_to_its_links() {
    let (server, site) = (Server::start().await, Site::start().await);
    site.serve("/", html("Home", "<p>See <a href=/a>fees</a> and <a href=/b>hours</a>.</p>").header("etag", "\"1\""));
    site.page("/a", JURY, &["/"]);
    for _ in 0..2 {
        server.crawl(json!({ "seed_urls": [site.url("/")] })).await;
    }
    let newest = column(&server.list("/v1/documents?limit=2").await, "id");
    site.page("/a", JURY, &["/", "/b"]);
    site.page("/b", MARRIAGE, &["/"]);
    let job = refresh(&server, &site).await;
    assert_eq!(column(&server.list("/v1/documents").await, "id")[1..], newest);
    for (path, outcome, status) in [("", "unchanged", 304), ("/a", "unchanged", 200), ("/b", "indexed", 200)] {
        let row = server.reported(&job, &site.url(path)).await;
        assert_eq!((&row["outcome"], &row["http_status"]), (&json!(outcome), &json!(status)));
    }
}

#[tokio::test]
async fn a_search_during_a_refresh_sees_each_page_exactly_once() {
    let (server, site) = (Server::start().await, Site::start().await);
    let paths: Vec<_> = (0..8).map(|page| format!("/{page}")).collect();
    let publish =
        |fee| paths.iter().for_each(|path| site.page(path, &format!("Form {path} costs {fee} dollars."), &["/"]));
    site.page("/", "Welcome.", &paths);
    publish(43);
    refresh(&server, &site).await;
    publish(55);
    let job = server.start_crawl(json!({ "seed_urls": [site.url("/")], "refresh": true })).await;
    while server.get(&job).await["status"] == "processing" {
        let mut urls = column(&server.search("form").await, "source_url");
        urls.sort();
        assert!(urls.len() == 9 && urls.is_sorted_by(|a, b| a < b), "{urls:?}");
    }
    assert!(!column(&server.search("form").await, "text").concat().contains("43"));
}

#[tokio::test]
async fn neither_another_spelling_nor_a_detour_to_a_notice_removes_a_page() {
    let (server, site) = (Server::start().await, Site::start().await);
    site.graph("/ > /jury /jury/ /fees /hours/");
    site.serve("/maintenance", html("Sorry", "<p>This site is down for maintenance.</p>"));
    site.serve("/jury", Reply::status(404));
    assert_eq!(refresh(&server, &site).await["errors"], json!([]));
    site.page("/", "Welcome.", &["/jury", "/fees", "/hours"]);
    site.serve("/fees", Reply::redirect(301, "/fees/"));
    site.serve("/fees/", Reply::redirect(302, "/maintenance"));
    refresh(&server, &site).await;
    assert_eq!(server.paths().await, ["/", "/fees", "/hours", "/jury"]);
}

#[tokio::test]
async fn a_whole_site_that_moves_leaves_no_old_page_behind() {
    let (server, site) = (Server::start().await, Site::start().await);
    let paths = |folder| (0..10).map(|page| format!("/{folder}/{page}")).collect::<Vec<_>>();
    site.graph(&format!("/ > {}", paths("old").join(" ")));
    refresh(&server, &site).await;
    site.graph(&format!("/ > {}", paths("new").join(" ")));
    paths("old").iter().zip(paths("new")).for_each(|(old, new)| site.serve(old, Reply::redirect(301, &new)));
    refresh(&server, &site).await;
    assert_eq!(server.paths().await[1..], paths("new"));
}

#[tokio::test]
async fn what_the_public_can_no_longer_reach_is_removed_and_the_report_names_each_change() {
    let (server, site) = (Server::start().await, Site::start().await);
    let steady: Vec<_> = (0..9).map(|page| format!("/steady/{page}")).collect();
    let gone = [
        ("/forbidden", Reply::status(403), "HTTP 403"),
        ("/retired", Reply::redirect(302, "/"), "redirects to"),
        ("/members", Reply::redirect(302, "/login?next=/members"), "login page"),
        ("/lost", Reply::redirect(302, "/error?from=/lost"), "HTTP 404"),
        ("/soft", html("Page not found", "<p>Try the menu.</p>"), "no such page"),
        ("/draft", html("Draft", "<meta name=robots content=noindex><p>Not yet in force.</p>"), "noindex"),
    ];
    let paths = gone.iter().map(|(path, ..)| *path).collect::<Vec<_>>().join(" ");
    site.graph(&format!("/ > {} {paths} /edited /broken", steady.join(" ")));
    refresh(&server, &site).await;

    site.graph("/ > /new");
    gone.iter().for_each(|(path, reply, _)| site.serve(path, reply.clone()));
    site.serve("/login?next=/members", html("Log in", "<p>Staff only.</p><form><input type=password></form>"));
    site.page("/edited", JURY, &["/"]);
    site.serve("/broken", Reply::status(500));
    let job = refresh(&server, &site).await;
    assert_eq!(server.paths().await[..4], ["/", "/broken", "/edited", "/new"]);
    assert_eq!(server.paths().await[4..], steady);
    let others =
        [("/new", "added", ""), ("/edited", "changed", ""), ("/broken", "failing", "500. Its old text is still")];
    for (path, change, cause) in gone.iter().map(|(path, _, cause)| (*path, "removed", *cause)).chain(others) {
        let row = server.reported(&job, &site.url(path)).await;
        assert!(row["change"] == change && row["detail"].as_str().unwrap_or_default().contains(cause), "{row}");
        assert_eq!(row["document_id"].is_null(), change == "removed");
    }
    let summary = server.get(&format!("/v1/ingest/crawl/{}/summary", job["crawl_job_id"].as_str().unwrap())).await;
    assert_eq!(summary["changes"], json!({ "added": 1, "changed": 1, "removed": 6, "failing": 1 }));
    assert!(summary["needs_attention"].is_null());
}

#[tokio::test]
async fn a_notice_in_any_language_replaces_nothing_however_it_is_served() {
    let (server, site) = (Server::start().await, Site::start().await);
    let paths = ["/", "/a", "/b", "/c"];
    site.graph("/ > /a /b /c");
    let source = server.source(json!({ "seed_urls": [site.url("/")] })).await;
    let before = server.list("/v1/documents").await;
    let notice = |title| html(title, "<p>Wegen Wartungsarbeiten ist das Angebot heute geschlossen.</p>");
    site.serve("/robots.txt", Reply::status(404));
    site.serve("*", notice("Hinweis"));
    let outages: [&dyn Fn(&'static str) -> Reply; 3] =
        [&notice, &|_| Reply::redirect(301, "/wartung"), &|path| Reply::redirect(301, &format!("/wartung?von={path}"))];
    for outage in outages {
        paths.iter().for_each(|path| site.serve(path, outage(path)));
        let run = server.run_source(&source).await;
        assert_eq!(server.list("/v1/documents").await, before);
        assert_eq!((&run["needs_attention"], &run["changes"]), (&json!("site_down"), &json!({ "failing": 4 })));
    }
    site.graph("/ > /a /b /c");
    assert!(server.run_source(&source).await["needs_attention"].is_null());
}

#[tokio::test]
async fn a_file_goes_when_the_last_page_that_linked_it_no_longer_does() {
    let (server, site) = (Server::start().await, Site::start().await);
    let list = |links: &str| Reply::new("text/html", format!("<nav><a href=/>Home</a>{links}</nav>"));
    site.graph("/ > /forms /jury /a /b; /jury > /pay-old.txt");
    site.serve("/forms", list("<a href=/pay-old.txt>Pay</a><a href=/get/7>Marriage</a>"));
    site.serve("/get/7", Reply::redirect(302, "/marriage.txt"));
    site.file("/marriage.txt", MARRIAGE);
    site.file("/pay-old.txt", JURY);
    site.file("/pay-new.txt", &JURY.replace("43", "55"));
    site.file("/seed.txt", "No page has ever linked to this.");
    server.crawl(json!({ "seed_urls": [site.url("/"), site.url("/seed.txt")] })).await;
    let files = async || Vec::from_iter(server.paths().await.into_iter().filter(|path| path.ends_with(".txt")));

    site.page("/jury", "See the new schedule.", &["/pay-new.txt"]);
    site.serve("/forms", Reply::status(500));
    refresh(&server, &site).await;
    assert_eq!(files().await, ["/marriage.txt", "/pay-new.txt", "/pay-old.txt", "/seed.txt"]);
    site.serve("/forms", list(""));
    let job = refresh(&server, &site).await;
    assert_eq!(files().await, ["/pay-new.txt", "/seed.txt"]);
    assert_eq!(job["pages_indexed"], server.paths().await.len());
    assert!(
        server.reported(&job, &site.url("/pay-old.txt")).await["detail"].as_str().unwrap().starts_with("No page links")
    );
}

/// Between refreshes, pages are edited, added, moved, removed, unlinked and broken.
#[tokio::test]
async fn the_namespace_ends_equal_to_the_site_and_no_outage_removes_a_page() {
    let wall = Reply::new(
        "text/html",
        "<title>Just a moment...</title><p>Checking your browser before accessing this site.</p>",
    );
    let outages = [
        Reply::status(500),
        Reply::status(200),
        html("Sorry", "<p>This site is down for maintenance.</p>"),
        Reply::new("application/pdf", "%PDF-1.7 no"),
        wall,
    ];
    let removals = [
        Reply::status(404),
        Reply::status(410),
        Reply::status(403),
        Reply::redirect(302, "/"),
        html("Page not found", "<p>Try the menu.</p>"),
        html("Sign in", "<input type=password>"),
        html("Draft", "<p>The fee is 1 dollar.</p>").header("x-robots-tag", "noindex"),
    ];
    // So many pages stay well that every run is healthy.
    let steady: Vec<_> = (0..12).map(|page| format!("/steady/{page}")).collect();
    let story = async |seed| {
        let (server, site, mut dice) = (Server::start().await, Site::start().await, StdRng::seed_from_u64(seed));
        let (mut pages, mut expected) = (BTreeMap::<String, String>::new(), BTreeMap::new());
        site.graph(&steady.join(";"));
        for round in 0..6 {
            let mut links = steady.clone();
            pages.insert(format!("/new-{round}"), String::new());
            pages.insert(format!("/also-{round}"), String::new());
            for (path, text) in pages.clone() {
                let (fresh, is_new) =
                    (format!("The fee is {} dollars.", dice.random_range(0..1_000_000)), text.is_empty());
                let (path, text) = match dice.random_range(0..8) {
                    _ if is_new => (path, fresh),
                    0 => (path, fresh),
                    1 => {
                        site.serve(&path, Reply::redirect(301, &format!("{path}-moved")));
                        pages.remove(&path).and(expected.remove(&path));
                        (format!("{path}-moved"), text)
                    }
                    2 | 3 => {
                        site.serve(&path, removals[dice.random_range(0..removals.len())].clone());
                        pages.remove(&path).and(expected.remove(&path));
                        continue;
                    }
                    4 | 5 => {
                        site.serve(&path, outages[dice.random_range(0..outages.len())].clone());
                        continue;
                    }
                    _ => (path, text),
                };
                site.page(&path, &text, &["/"]);
                links.extend((is_new || dice.random_bool(0.5)).then(|| path.clone()));
                pages.insert(path.clone(), text.clone());
                expected.insert(path, text);
            }
            site.page("/", "Welcome to the court.", &links);
            refresh(&server, &site).await;
            let hits = server.search("fee").await;
            let found = column(&hits, "source_url")
                .into_iter()
                .zip(column(&hits, "text"))
                .filter(|(url, _)| *url != site.url("") && !url.contains("/steady/"));
            let mut found: Vec<_> = found
                .map(|(url, text)| (url.replace(&site.url(""), ""), text.lines().last().unwrap().to_owned()))
                .collect();
            found.sort();
            assert_eq!(found, expected.clone().into_iter().collect::<Vec<_>>(), "seed {seed}, round {round}");
        }
    };
    futures::future::join_all((0..4).map(story)).await;
}

#[tokio::test]
async fn a_source_whose_site_has_vanished_holds_its_removals_and_calls_for_attention() {
    let (server, site) = (Server::start().await, Site::start().await);
    site.graph("/ > /1 /2 /3 /4 /5 /6 /7 /8 /9");
    site.serve("/hook", Reply::status(200));
    server.post("/v1/webhooks", json!({ "url": site.url("/hook"), "events": ["source.needs_attention"] })).await;
    let source = server
        .post("/v1/sources", json!({ "namespace": "site", "seed_urls": [site.url("/")], "rate_limit_rps": 10 }))
        .await;
    let path = format!("/v1/sources/{}", source["id"].as_str().unwrap());
    assert_eq!(server.refusal("POST", &format!("{path}/run"), Value::Null).await, "409 conflict");
    server.finish(&format!("/v1/ingest/crawl/{}", source["last_crawl_job_id"].as_str().unwrap())).await;

    (1..=9).for_each(|page| site.serve(&format!("/{page}"), Reply::status(404)));
    server.post(&format!("{path}/run"), Value::Null).await;
    let event: Value = serde_json::from_slice(&site.request("/hook", 0).await.body).unwrap();
    assert_eq!(
        (&event["data"]["source_id"], &event["data"]["needs_attention"]),
        (&source["id"], &json!("removals_held"))
    );
    assert_eq!(
        (&server.get(&path).await["needs_attention"], server.paths().await.len()),
        (&json!("removals_held"), 10)
    );
    assert_eq!(server.metric("sources_needing_attention").await, 1);
}
