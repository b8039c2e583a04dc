//! Sources: their health, their held removals, and what follows from changing them.

use crate::support::*;

async fn setting(graph: &str) -> (Server, Site, String) {
    let (server, site) = (Server::start().await, Site::start().await);
    site.graph(graph);
    let source = server.source(json!({ "seed_urls": [site.url("/")] })).await;
    (server, site, source)
}

#[tokio::test]
async fn held_removals_are_dismissed_or_confirmed_and_count_against_their_own_source_alone() {
    let (server, site) = (Server::start().await, Site::start().await);
    site.graph("/a > /a/1 /a/2 /a/3; /b > /b/1 /b/2 /b/3 /b/4 /b/5");
    let section = |path: &str| json!({ "seed_urls": [site.url(path)], "include_paths": [format!("{path}/*")] });
    let source = server.source(section("/a")).await;
    server.source(section("/b")).await;
    ["/a", "/a/1", "/a/2", "/a/3"].iter().for_each(|path| site.serve(path, Reply::status(404)));

    for (word, left) in [("dismiss", 10), ("confirm", 6)] {
        let run = server.run_source(&source).await;
        assert_eq!((&run["needs_attention"], &run["changes"]), (&json!("removals_held"), &json!({ "held": 4 })));
        let id = run["crawl_job_id"].as_str().unwrap();
        let run = server.run_json(&["jobs", word, id]).await;
        assert_eq!((&run["removals_held"], &run["pages_removed"]), (&json!(0), &json!(10 - left)));
        assert_eq!(server.paths().await.len(), left);
        assert!(server.get(&source).await["needs_attention"].is_null());
        let again = format!("/v1/ingest/crawl/{id}/removals/confirm");
        assert_eq!(server.refusal("POST", &again, Value::Null).await, "409 conflict");
    }
}

#[tokio::test]
async fn each_kind_of_trouble_has_its_own_call_for_attention() {
    let (server, site, source) = setting("/ > /a /b").await;
    assert_eq!(server.get(&source).await["max_pages"], 5000);
    let attention = async || server.run_source(&source).await["needs_attention"].take();
    ["/a", "/b"].iter().for_each(|path| site.serve(path, Reply::status(502)));
    assert_eq!(attention().await, "pages_failing");
    let details = server.list("/v1/documents?details=true&contains=/a").await[0]["details"].take();
    assert!(source.ends_with(details["source_id"].as_str().unwrap()));
    assert!(details["confirmed_at"].as_str().unwrap() < details["failing_since"].as_str().unwrap());

    site.serve("/robots.txt", Reply::status(500));
    assert_eq!(attention().await, "site_down");
    site.serve("/robots.txt", Reply::status(404));
    site.graph("/ > /a /b");
    server.ok("PATCH", &source, json!({ "max_pages": 2 })).await;
    assert_eq!(attention().await, "page_limit");

    site.hold("/");
    let job = server.post(&format!("{source}/run"), Value::Null).await;
    server.post(&format!("/v1/ingest/crawl/{}/cancel", job["crawl_job_id"].as_str().unwrap()), Value::Null).await;
    assert_eq!(server.get(&source).await["needs_attention"], "stopped");
    assert_eq!(server.paths().await.len(), 3);
}

#[tokio::test]
async fn pages_that_new_paths_leave_out_go_unless_another_source_has_them() {
    let (server, site, source) = setting("/ > /news/1 /hours /jury /fees").await;
    server.source(json!({ "seed_urls": [site.url("/jury")], "include_paths": ["/jury"] })).await;
    server.run_source(&source).await;
    server.ok("PATCH", &source, json!({ "exclude_paths": [site.url("/news/*"), "hours", "/jury"] })).await;
    server.run_source(&source).await;
    assert_eq!(server.paths().await, ["/", "/fees", "/jury"]);
}

#[tokio::test]
async fn a_new_address_takes_the_pages_and_the_blocks_along() {
    let graph = "/ > /a /b /c /d /order";
    let ((server, site, source), new_site) = (setting(graph).await, Site::start().await);
    new_site.graph(graph);
    new_site.page("/order", "The amended order in the sealed case.", &["/"]);
    server.post("/v1/namespaces/site/blocklist", json!({ "pattern": site.url("/order") })).await;
    server.ok("PATCH", &source, json!({ "seed_urls": [new_site.url("/")] })).await;
    assert!(server.run_source(&source).await["needs_attention"].is_null());
    let urls = column(&server.list("/v1/documents").await, "source_url");
    assert!(urls.len() == 5 && urls.iter().all(|url| url.starts_with(&new_site.url(""))), "{urls:?}");
}

#[tokio::test]
async fn a_new_namespace_gets_the_documents_and_the_blocks_at_once() {
    let (server, site, source) = setting("/ > /a /order").await;
    server.upload(&[("jury.txt", JURY.as_bytes())]).await;
    server.post("/v1/namespaces/site/blocklist", json!({ "pattern": site.url("/order") })).await;
    assert_eq!(server.search("notice").await.as_array().unwrap().len(), 3);

    server.ok("PATCH", &source, json!({ "namespace": "other" })).await;
    assert_eq!(column(&server.search("notice").await, "source_filename"), ["jury.txt"]);
    let found = server.post("/v1/search", json!({ "namespace": "other", "query": "notice" })).await["data"].take();
    assert_eq!(found.as_array().unwrap().len(), 2);
    assert_eq!(server.run_source(&source).await["outcomes"], json!({ "unchanged": 2, "out_of_scope": 1 }));

    assert_eq!(server.delete(&format!("{source}?delete_documents=true")).await["documents_deleted"], 2);
    assert_eq!(column(&server.list("/v1/documents").await, "filename"), ["jury.txt"]);
}

#[tokio::test]
async fn deleting_a_namespace_pauses_its_sources_until_they_are_resumed() {
    let (server, _site, source) = setting("/").await;
    server.delete("/v1/namespaces/site").await;
    assert_eq!(server.get(&source).await["paused"], true);
    assert_eq!(server.ok("PATCH", &source, json!({ "paused": false })).await["paused"], false);
}
