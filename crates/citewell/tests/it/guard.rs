//! The address rules, against a listener of our own outside the allowed range.

use crate::support::*;

async fn setting() -> (Server, Site, String) {
    let forbidden = Site::forbidden().await;
    let port = forbidden.host.split_once(':').unwrap().1.to_owned();
    (Server::with(&["--dns-server", &resolver().await]).await, forbidden, port)
}

#[tokio::test]
async fn a_bad_seed_is_refused_with_its_reason() {
    let (server, forbidden, port) = setting().await;
    for (seed, reason) in [
        (format!("ftp://{}/", forbidden.host), "Scheme 'ftp' is not allowed (http/https only)."),
        (format!("http://clerk@{}/", forbidden.host), "URLs with embedded credentials are not allowed."),
        (format!("http://0x7f000002:{port}/"), "Host '0x7f000002' resolves to a disallowed address (127.0.0.2)."),
        (
            format!("http://forbidden.test:{port}/"),
            "Host 'forbidden.test' resolves to a disallowed address (127.0.0.2).",
        ),
        (format!("http://typo.test:{port}/"), "Could not resolve host 'typo.test'."),
        (format!("http://empty.test:{port}/"), "Host 'empty.test' did not resolve to any address."),
    ] {
        let error = server
            .call("POST", "/v1/ingest/crawl", json!({ "namespace": "site", "seed_urls": [seed] }))
            .await
            .1["error"]
            .take();
        assert_eq!(
            (&error["param"], &error["message"]),
            (&json!("seed_urls[0]"), &json!(format!("Seed URL '{seed}' is not allowed: {reason}")))
        );
    }
    assert_eq!(
        server
            .refusal("POST", "/v1/webhooks", json!({ "url": forbidden.url("/"), "events": ["crawl.completed"] }))
            .await,
        "400 url"
    );
    assert!(forbidden.requests().is_empty());
}

#[tokio::test]
async fn no_link_redirect_or_changed_name_reaches_a_forbidden_address() {
    let ((server, forbidden, port), site) = (setting().await, Site::start().await);
    let (named, fickle) = (format!("forbidden.test:{port}"), format!("fickle.test:{port}"));
    site.page("/", "Welcome.", &[forbidden.url("/link"), format!("http://{named}/link"), "/door".into()]);
    site.serve("/door", Reply::redirect(302, &forbidden.url("/redirect")));
    let seeds = [site.url("/"), format!("http://{fickle}")];
    let job = server
        .crawl(json!({ "seed_urls": seeds, "allowed_domains": [site.host, forbidden.host, named, fickle] }))
        .await;
    for url in [&forbidden.url("/link"), &format!("http://{named}/link"), &site.url("/door"), &seeds[1]] {
        assert_eq!(server.reported(&job, url).await["outcome"], "blocked_address", "{url}");
    }
    assert!(job["status"] == "completed" && forbidden.requests().is_empty());
}

#[tokio::test]
async fn a_redirect_to_another_host_is_reported_with_the_host_to_allow() {
    let (server, site, twin) = (Server::start().await, Site::start().await, Site::start().await);
    site.serve("/", Reply::redirect(301, &twin.url("/")));
    let row = server.reported(&server.crawl(json!({ "seed_urls": [site.url("/")] })).await, &site.url("")).await;
    assert!(
        row["outcome"] == "out_of_scope"
            && row["detail"].as_str().unwrap().contains(&twin.host)
            && twin.requests().is_empty()
    );
}
