//! A crawl finds what a visitor finds, and no junk.

use crate::support::*;

async fn crawl(server: &Server, site: &Site) -> Value {
    server.crawl(json!({ "seed_urls": [site.url("/")] })).await
}

#[tokio::test]
async fn viewers_buttons_translations_and_refresh_headers_lead_to_pages() {
    let (server, site, viewer) = (Server::start().await, Site::start().await, Site::start().await);
    site.graph("/button; /es; /moved; /tema?q=ni%F1o");
    ["/embedded.txt", "/shown.txt"].iter().for_each(|path| site.file(path, &format!("The handbook at {path}.")));
    site.serve("/stub", html("Moved", "<p>You are being redirected.</p>").header("refresh", "0; url=/moved"));
    let page = format!(
        "<link rel=alternate hreflang=es href=/es><p>{JURY}</p><embed src=/embedded.txt><a href=/stub>Old</a>
         <iframe src='{}?url={}'></iframe><button onclick=\"location='/button'\">Go</button>
         <a href='/tema?q=ni&ntilde;o'>Tema</a><a href=\"javascript:__doPostBack('list','Page$2')\">2</a>",
        viewer.url("/viewer"),
        site.url("/shown.txt")
    );
    site.serve("/", Reply::new("text/html; charset=windows-1252", page));
    let job = crawl(&server, &site).await;
    assert_eq!(
        server.paths().await,
        ["/", "/button", "/embedded.txt", "/es", "/moved", "/shown.txt", "/tema?q=ni%F1o"]
    );
    assert!(server.reported(&job, &site.url("")).await["detail"].as_str().unwrap().contains("send a form"));
    assert!(viewer.requests().is_empty());
}

#[tokio::test]
async fn what_is_marked_noindex_has_no_document_unless_robots_are_not_heeded() {
    let (server, site) = (Server::start().await, Site::start().await);
    site.graph("/ > /draft /draft.txt /login; /hours");
    site.serve("/draft", html("Draft", &format!("<meta name=robots content=none><p>{JURY} <a href=/hours>Hours</a>")));
    site.serve("/draft.txt", Reply::new("text/plain", MARRIAGE).header("x-robots-tag", "noindex"));
    site.serve("/login", html("Log in", "<p>For staff of the court.</p><input type=password>"));
    let job = crawl(&server, &site).await;
    assert_eq!(server.paths().await, ["/", "/hours"]);
    assert_eq!(server.reported(&job, &site.url("/draft.txt")).await["outcome"], "robots");
    server.crawl(json!({ "seed_urls": [site.url("/")], "refresh": true, "respect_robots_txt": false })).await;
    assert_eq!(server.paths().await, ["/", "/draft", "/draft.txt", "/hours"]);
}

#[tokio::test]
async fn views_of_a_page_wait_and_only_those_with_text_of_their_own_are_kept() {
    let (server, site) = (Server::start().await, Site::start().await);
    site.graph("/ > /forms?print /forms /help; /help > /help/jury; /help/jury > /help/jury/pay");
    let view = |text: &str| {
        let filters = ["?a", "?b", "?page=2", "?page=2&a"]
            .map(|query| format!("<a rel=nofollow href='{query}'>Filter</a>"))
            .concat();
        html("Forms", &format!("<link rel=canonical href=/forms><nav>{filters}</nav><main><p>{text}</p></main>"))
    };
    ["/forms", "/forms?print", "/forms?a", "/forms?b"].iter().for_each(|path| site.serve(path, view(JURY)));
    ["/forms?page=2", "/forms?page=2&a"].iter().for_each(|path| site.serve(path, view(MARRIAGE)));
    let job = crawl(&server, &site).await;
    assert_eq!(server.paths().await, ["/", "/forms", "/forms?page=2", "/help", "/help/jury", "/help/jury/pay"]);
    assert_eq!(server.reported(&job, &site.url("/forms?print")).await["outcome"], "duplicate");
    assert!(site.request("/help/jury/pay", 0).await.at < site.request("/forms?a", 0).await.at);
}

#[tokio::test]
async fn a_language_link_changes_no_other_page() {
    let (server, site) = (Server::start().await, Site::start().await);
    let links =
        "<a href=/switch/2>More</a> <a href=/switch/3>Español</a> <a href=/help>Help</a> <a href=/gated>Gated</a>";
    site.serve("/", html("Home", &format!("<p>Welcome to the court.</p>{links}")));
    site.graph("/help > /jury");
    site.serve("/switch/2", Reply::redirect(302, "/marriage").header("set-cookie", "pref=es; Path=/"));
    site.serve("/switch/3", Reply::redirect(302, "/").header("set-cookie", "pref=3; Path=/"));
    for (path, text) in [("/jury", JURY), ("/marriage", MARRIAGE)] {
        site.serve(path, html("Help", text).with_cookie("pref=", html("Ayuda", "Esta página está en español.")));
    }
    let gate = Reply::redirect(302, "/gated").header("set-cookie", "lang=en");
    site.serve("/gated", gate.with_cookie("lang=en", html("Hours", "The court opens at eight.")));
    crawl(&server, &site).await;
    assert_eq!(server.paths().await, ["/", "/gated", "/help", "/jury", "/marriage"]);
    assert!(!column(&server.search("español").await, "title").contains(&"Ayuda".into()));
}

#[tokio::test]
async fn a_site_that_answers_with_and_without_www_is_indexed_once() {
    let (server, site) = (Server::with(&["--dns-server", &resolver().await]).await, Site::start().await);
    site.graph(&format!("/ > /a /b {}; /a > / /b", site.url_at("www.court.test", "/a")));
    for name in ["court.test", "www.court.test"] {
        server.crawl(json!({ "seed_urls": [site.url_at(name, "/")] })).await;
    }
    let source = server.source(json!({ "seed_urls": [site.url_at("court.test", "/")] })).await;
    assert_eq!(server.paths().await, ["/", "/a", "/b"]);
    assert_eq!(server.run_source(&source).await["changes"], json!({}));
}

#[tokio::test]
async fn robots_txt_may_name_a_feed_on_another_host_as_its_sitemap() {
    let (server, site, other) = (Server::start().await, Site::start().await, Site::start().await);
    site.graph("/; /news");
    site.file("/robots.txt", &format!("Sitemap: {}", other.url("/feed")));
    let items = [site.url("/news"), other.url("/own")].map(|url| format!("<item><link>{url}</link></item>")).concat();
    other.serve("/feed", Reply::new("text/xml", format!("<rss><channel>{items}</channel></rss>")));
    server.crawl(json!({ "seed_urls": [site.url("/")], "use_sitemaps": true })).await;
    assert_eq!(server.paths().await, ["/", "/news"]);
    assert_eq!(other.requested(), ["/feed"]);
}
