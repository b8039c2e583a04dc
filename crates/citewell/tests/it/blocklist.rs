use citewell_store::Store;

use crate::support::*;

const BLOCKLIST: &str = "/v1/namespaces/site/blocklist";
const ORDER: &str = "The record of the petitioner is sealed by order of the court.";

async fn block(server: &Server, pattern: &str) -> Value {
    server.post(BLOCKLIST, json!({ "pattern": pattern })).await
}

#[tokio::test]
async fn a_blocked_file_comes_back_under_no_other_address_and_by_no_upload() {
    let (server, site) = (Server::with(&["--dns-server", &resolver().await]).await, Site::start().await);
    site.page("/", "Welcome.", &["/order.txt", "/first-copy.txt"]);
    ["/order.txt", "/first-copy.txt", "/later-copy.txt"].iter().for_each(|path| site.file(path, ORDER));
    let source = server.source(json!({ "seed_urls": [site.url_at("court.test", "/")] })).await;
    assert_eq!(block(&server, &site.url_at("court.test", "/order.txt")).await["documents_deleted"], 2);

    let twin = site.url_at("www.court.test", "/order.txt");
    site.page("/", "Welcome.", &[&twin, "/order.txt?download=1", "/get/7", "/later-copy.txt", "/saved-again.md"]);
    site.serve("/get/7", Reply::redirect(302, "/order.txt"));
    site.serve("/saved-again.md", Reply::new("text/markdown", format!("{ORDER}\r\n")));
    let run = server.run_source(&source).await;
    assert_eq!((&run["outcomes"], &run["errors"]), (&json!({ "unchanged": 1, "out_of_scope": 5 }), &json!([])));
    let upload = server.upload(&[("renamed.txt", ORDER.as_bytes())]).await;
    assert!(upload["errors"][0]["error"].as_str().unwrap().contains("blocklist"));
    assert_eq!(server.list("/v1/documents").await.as_array().unwrap().len(), 1);
}

#[tokio::test]
async fn blocking_a_link_deletes_where_it_leads_and_wipes_its_text_from_the_reports() {
    let (server, site) = (Server::start().await, Site::start().await);
    site.serve("/", html("Orders", "<p>See the list.</p><a href=/get/7>In re Quixotica</a> <a href=/get/8>Older</a>"));
    site.serve("/get/7", Reply::redirect(302, "/order.txt"));
    site.serve("/get/8", Reply::redirect(302, "/"));
    site.file("/order.txt", ORDER);
    let request = json!({ "seed_urls": [site.url("/")], "refresh": true });
    let first = server.crawl(request.clone()).await;
    assert_eq!(block(&server, "/get/*").await["documents_deleted"], 1);
    let row = server.reported(&first, &site.url("/order.txt")).await;
    assert!(row["outcome"] == "out_of_scope" && row["document_id"].is_null());

    site.serve("/", html("Orders", "<p>See the new list.</p><a href=/order.txt>Order</a>"));
    site.file("/order.txt", "The amended order in the sealed case.");
    server.crawl(request).await;
    assert_eq!(server.paths().await, ["/"]);
    if server.place.location.database_url.is_none() {
        eventually("the name to be scrubbed", async || (!server.has_on_disk("uixotica")).then_some(())).await;
    }
}

#[tokio::test]
async fn blocking_a_link_to_the_twin_of_a_page_deletes_the_page() {
    let (server, site) = (Server::with(&["--dns-server", &resolver().await]).await, Site::start().await);
    site.page("/", "Welcome.", &["/order.txt", "/get/7"]);
    site.file("/order.txt", ORDER);
    site.serve("/get/7", Reply::redirect(302, &site.url_at("www.court.test", "/order.txt")));
    server.source(json!({ "seed_urls": [site.url_at("court.test", "/")] })).await;
    assert_eq!(block(&server, "/get/7").await["documents_deleted"], 1);
    assert_eq!(server.paths().await, ["/"]);
}

#[tokio::test]
async fn a_later_link_that_redirects_to_a_blocked_page_leaves_no_text_in_its_report() {
    let (server, site) = (Server::start().await, Site::start().await);
    block(&server, "/order.txt").await;
    site.serve("/", html("Orders", "<p>See the list.</p><a href=/get/7>In re Quixotica</a>"));
    site.serve("/get/7", Reply::redirect(302, "/order.txt"));
    let job = server.crawl(json!({ "seed_urls": [site.url("/")] })).await;
    let store = Store::open(&server.place.location).await.unwrap();
    let rows = store.frontier(&serde_json::from_value(job["crawl_job_id"].clone()).unwrap()).await.unwrap();
    assert_eq!((&*rows[1].url, &*rows[1].link_text), (&*site.url("/get/7"), ""));
}

#[tokio::test]
async fn an_upload_is_blocked_by_its_name_and_a_pattern_that_matches_nothing_says_so() {
    let server = Server::start().await;
    server.upload(&[("Order 7.txt", b"The draft of the order.")]).await;
    let draft = format!("/v1/documents/{}/content", column(&server.list("/v1/documents").await, "id")[0]);
    server.upload(&[("Order 7.txt", ORDER.as_bytes()), ("jury.txt", JURY.as_bytes())]).await;
    assert!(block(&server, "order 8.txt").await["warning"].as_str().unwrap().starts_with("No document matches"));
    let entry = block(&server, "order 7.txt").await;
    assert!(entry["documents_deleted"] == 1 && entry["warning"].is_null());
    assert_eq!(server.refusal("GET", &draft, Value::Null).await, "404 not_found");
    assert_eq!(server.upload(&[("Order 8.txt", MARRIAGE.as_bytes())]).await["status"], "failed");
    assert_eq!(column(&server.list("/v1/documents").await, "filename"), ["jury.txt"]);

    server.delete(&format!("{BLOCKLIST}/{}", entry["id"].as_str().unwrap())).await;
    assert_eq!(server.upload(&[("Order 7.txt", ORDER.as_bytes())]).await["status"], "completed");
}

#[tokio::test]
async fn a_wide_pattern_is_shown_before_it_deletes_anything() {
    let (server, site) = (Server::start().await, Site::start().await);
    site.graph("/ > /old/1 /old/2 /old/3 /old/4");
    server.crawl(json!({ "seed_urls": [site.url("/")] })).await;
    for pattern in ["https://*", "*.*", &site.url("/*")] {
        assert_eq!(server.refusal("POST", BLOCKLIST, json!({ "pattern": pattern })).await, "400 pattern");
    }
    let add = ["blocklist", "add", "old/*", "--namespace", "site"];
    let refusal = String::from_utf8(server.run(&add).await.stderr).unwrap();
    assert!(refusal.contains("4 of the 5 documents") && refusal.contains(&site.url("/old/4")), "{refusal}");
    assert_eq!(server.paths().await.len(), 5);
    assert_eq!(server.run_json(&[&add[..], &["--confirm"]].concat()).await["documents_deleted"], 4);
}
