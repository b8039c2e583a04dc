use std::time::{Duration, Instant};

use crate::support::*;

async fn setting(graph: &str) -> (Server, Site) {
    let (server, site) = (Server::start().await, Site::start().await);
    site.graph(graph);
    (server, site)
}

#[tokio::test]
async fn pages_are_taken_breadth_first_and_no_more_are_requested() {
    let (server, site) = setting("/ > /z /missing /a; /z > /z2 /z1; /a > /a1").await;
    site.serve("/missing", Reply::status(404));
    let job = server.crawl(json!({ "seed_urls": [site.url("/")], "max_pages": 4 })).await;
    let errors = json!([{ "url": site.url("/missing"), "error": "HTTP 404" }]);
    let expected = json!({ "crawl_job_id": job["crawl_job_id"], "status": "completed_with_errors", "pages_crawled": 4, "pages_indexed": 4, "errors": errors });
    assert_eq!(job, expected);
    assert_eq!(site.requested(), ["/", "/a", "/missing", "/z", "/z2"]);
    assert_eq!(server.reported(&job, &site.url("/z1")).await["outcome"], "not_reached");
}

#[tokio::test]
async fn one_page_behind_many_urls_is_one_document() {
    let (server, site) = setting("/a?utm_source=x; /inside").await;
    site.page("/", "Welcome to the court.", &["/a?utm_source=x", "/a;jsessionid=7", "/old", "/stub", "/gate"]);
    site.serve("/old", Reply::redirect(301, "/a/"));
    site.serve("/stub", Reply::new("text/html", "<meta http-equiv=refresh content='0; url=/gate'>"));
    site.serve("/gate", Reply::redirect(302, "/inside").header("set-cookie", "visit=1"));
    let job = server.crawl(json!({ "seed_urls": [site.url("/")] })).await;
    assert_eq!(
        (server.paths().await, &job["pages_crawled"]),
        (vec!["/".into(), "/a".into(), "/inside".into()], &json!(3))
    );
    assert_eq!(site.request("/inside", 0).await.headers["cookie"], "visit=1");
    assert_eq!(server.reported(&job, &site.url("/old")).await["outcome"], "duplicate");
}

#[tokio::test]
async fn robots_txt_is_obeyed_and_its_failure_allows_nothing() {
    let (server, site) = setting("/ > /private /open").await;
    let request = json!({ "seed_urls": [site.url("/")] });
    site.serve("/robots.txt", Reply::status(503));
    let job = server.crawl(request.clone()).await;
    assert!(
        server.reported(&job, &site.url("")).await["detail"].as_str().unwrap().contains("HTTP 503")
            && site.requested().is_empty()
    );
    site.serve("/robots.txt", Reply::new("text/plain", "User-agent: citewell\nDisallow: /private"));
    server.crawl(request).await;
    assert_eq!(site.requested(), ["/", "/open"]);
}

#[tokio::test]
async fn no_request_starts_before_its_turn_or_during_a_back_off() {
    let (server, site) = setting("/ > /busy /next").await;
    site.serve("/busy", Reply::status(429).header("retry-after", "1"));
    let submitted = Instant::now();
    server.crawl(json!({ "seed_urls": [site.url("/")], "rate_limit_rps": 4, "max_pages": 2 })).await;
    let requests = site.requests();
    assert!(
        requests.iter().zip(0..).all(|(request, turn)| request.at >= submitted + Duration::from_millis(250) * turn)
    );
    assert!(requests[3].at >= requests[2].at + Duration::from_secs(1));
}

#[tokio::test]
async fn a_busy_page_is_asked_for_twice_more_after_the_others() {
    let (server, site) = setting("/ > /busy /down /next; /behind").await;
    let busy = |status| Reply::status(status).header("retry-after", "0");
    site.serve("/busy", busy(429).then(html("Jury", &format!("<p>{JURY} <a href=/behind>More</a>"))));
    site.serve("/down", busy(503));
    let job = server.crawl(json!({ "seed_urls": [site.url("/")] })).await;
    assert_eq!(job["errors"], json!([{ "url": site.url("/down"), "error": "HTTP 503" }]));
    assert_eq!(site.requested(), ["/", "/behind", "/busy", "/busy", "/down", "/down", "/down", "/next"]);
    assert!(site.request("/next", 0).await.at < site.request("/busy", 1).await.at);
}

#[tokio::test]
async fn a_busy_robots_txt_allows_nothing_and_a_delay_meant_for_us_is_kept() {
    let (server, site) = setting("/ > /a").await;
    let request = json!({ "seed_urls": [site.url("/")] });
    site.serve("/robots.txt", Reply::status(429));
    server.crawl(request.clone()).await;
    assert!(site.requested().is_empty());
    site.file("/robots.txt", "User-agent: citewell\nCrawl-delay: 1");
    let submitted = Instant::now();
    server.crawl(request).await;
    assert!(site.request("/a", 0).await.at >= submitted + Duration::from_secs(2));
}

#[tokio::test]
async fn a_hostile_page_costs_only_itself() {
    let (server, site) = setting("/ > /endless /deep /loop /empty /seal /shell /after").await;
    site.serve("/endless", Reply::new("text/html", vec![b'x'; 1 << 20]).endless());
    site.serve("/deep", Reply::new("text/html", "<div>".repeat(100_000)));
    site.serve("/loop", Reply::redirect(302, "/loop"));
    site.serve("/empty", Reply::status(200));
    site.serve("/seal", Reply::new("image/png", &b"\x89PNG\r\n\x1a\n"[..]));
    site.serve("/shell", Reply::new("text/html", "<div id=root></div><script src=/app.js></script>"));
    let job = server.crawl(json!({ "seed_urls": [site.url("/")] })).await;
    assert_eq!(server.paths().await, ["/", "/after"]);
    for (path, outcome) in [
        ("/endless", "too_large"),
        ("/loop", "unreachable"),
        ("/empty", "unreachable"),
        ("/seal", "unsupported"),
        ("/shell", "needs_javascript"),
    ] {
        assert_eq!(server.reported(&job, &site.url(path)).await["outcome"], outcome, "{path}");
    }
}

#[tokio::test]
async fn a_site_that_answers_every_path_does_not_crowd_out_its_real_pages() {
    let (server, site) = setting("/ > /broken/ /1; /1 > /2; /2 > /3; /3 > /4").await;
    site.serve("/robots.txt", Reply::status(404));
    for path in ["*", "/broken/"] {
        site.page(path, "Diese Seite gibt es nicht.", &["a/", "b/", "c/"]);
    }
    server.crawl(json!({ "seed_urls": [site.url("/")], "max_pages": 14, "max_depth": 10 })).await;
    assert!(server.paths().await.contains(&"/4".into()));
}

#[tokio::test]
async fn sitemaps_add_pages_whatever_their_siblings_do_and_filters_still_hold() {
    let (server, site) = setting("/; /orphan?a&b; /drafts/1").await;
    let index = ["/sitemap.xml", "/missing.xml", "/broken.xml", "/pages.xml"]
        .map(|path| format!("<sitemap><loc>{}</loc></sitemap>", site.url(path)));
    let pages = ["/orphan?a&amp;b", "/drafts/1"].map(|path| format!("<url><loc>{}</loc></url>", site.url(path)));
    site.serve("/sitemap.xml", Reply::new("text/xml", format!("\n<sitemapindex>{}</sitemapindex>", index.concat())));
    site.serve("/broken.xml", Reply::new("text/xml", "<urlset><url><lo"));
    site.serve("/pages.xml", Reply::new("text/xml", format!("<urlset>{}</urlset>", pages.concat())));
    let job = server
        .crawl(json!({ "seed_urls": [site.url("/")], "use_sitemaps": true, "exclude_paths": ["/drafts/*"] }))
        .await;
    assert_eq!((server.paths().await, &job["errors"]), (vec!["/".into(), "/orphan?a&b".into()], &json!([])));
}

#[tokio::test]
async fn a_budget_or_a_cancel_ends_a_crawl_and_keeps_what_it_indexed() {
    for budget in ["4", "600"] {
        let (server, site) = (Server::with(&["--crawl-budget", budget]).await, Site::start().await);
        site.graph("/ > /held");
        site.hold("/held");
        let path = server.start_crawl(json!({ "seed_urls": [site.url("/")] })).await;
        if budget == "600" {
            eventually("the first page", async || (server.get(&path).await["pages_indexed"] == 1).then_some(())).await;
            site.request("/held", 0).await;
            server.post(&format!("{path}/cancel"), Value::Null).await;
            site.request("/held", 0).await.done.cancelled().await;
        }
        let job = server.finish(&path).await;
        assert_eq!(
            (&job["status"], &job["errors"]),
            (&json!("failed"), &json!([{ "url": "crawl", "error": "Crawl timed out." }]))
        );
        assert_eq!(job["pages_indexed"], server.paths().await.len());
    }
}

#[tokio::test]
async fn a_repeat_with_an_idempotency_key_gets_the_first_reply() {
    let (server, site) = setting("/").await;
    let crawl = || {
        server.request("POST", "/v1/ingest/crawl").json(&json!({ "namespace": "site", "seed_urls": [site.url("/")] }))
    };
    let upload = || server.send_files(&[("jury.txt", JURY.as_bytes())]);
    for request in [&crawl as &dyn Fn() -> _, &upload] {
        let send = |key| Client::read(request().header("idempotency-key", key));
        let (first, repeat, other) = tokio::join!(send("a"), send("a"), send("b"));
        assert!(first.0 == 200 && first == repeat && first != other);
    }
    assert_eq!(server.list("/v1/documents?source_type=upload").await.as_array().unwrap().len(), 2);
}
