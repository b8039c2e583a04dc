//! A page's own links, from the crawl to the citation.

use crate::support::*;

const BLOCKLIST: &str = "/v1/namespaces/site/blocklist";

/// A page on jurors' pay, with a button for each target.
fn jury_page(targets: &[&str]) -> Reply {
    let button = |target: &&str| format!("<p><a class=btn href='{target}'>Claim pay</a></p>");
    html("Jury duty", &format!("<p>{JURY}</p>{}", targets.iter().map(button).collect::<String>()))
}

async fn cited_links(server: &Server) -> Vec<String> {
    let (_, citations) = server.ask("site", JURY_QUESTION).await;
    assert!(citations[0].is_object(), "{citations}");
    citations[0].get("links").map(|links| column(links, "url")).unwrap_or_default()
}

#[tokio::test]
async fn a_citation_has_the_pages_buttons_as_absolute_addresses() {
    let (server, site) = (Server::start().await, Site::start().await);
    let targets = ["claim.pdf#page=2", "mailto:jury@court.test", "javascript:pay()", "ftp://court.test/claim"];
    site.serve("/jury/", jury_page(&targets));
    server.crawl(json!({ "seed_urls": [site.url("/jury/")] })).await;
    let form = site.url("/jury/claim.pdf#page=2");
    let citation = server.ask("site", JURY_QUESTION).await.1[0].take();
    let expected = json!([{ "text": "Claim pay", "url": form }, { "text": "Claim pay", "url": targets[1] }]);
    assert_eq!(citation["links"], expected);

    let printed = String::from_utf8(server.run(&["ask", JURY_QUESTION, "--namespace", "site"]).await.stdout).unwrap();
    assert!(printed.contains(&format!("\n  - Claim pay: {form}\n")), "{printed}");
}

#[tokio::test]
async fn an_upload_has_relative_links_only_if_it_names_their_base() {
    let server = Server::start().await;
    let body =
        format!("<p>{JURY}</p><p><a href=claim.pdf>Claim pay</a> or <a href=tel:555-0142>call the jury office</a></p>");
    let with_base = ["https://court.test/jury/claim.pdf", "tel:555-0142"];
    for (head, expected) in [("", &with_base[1..]), ("<base href=https://court.test/jury/>", &with_base[..])] {
        server.upload(&[("jury.html", format!("{head}{body}").as_bytes())]).await;
        assert_eq!(cited_links(&server).await, expected);
    }
}

#[tokio::test]
async fn a_refresh_notices_a_link_that_now_leads_elsewhere() {
    let (server, site) = (Server::start().await, Site::start().await);
    let request = json!({ "seed_urls": [site.url("/jury")], "refresh": true });
    // The last page has other bytes, and the same link.
    for (written, path, outcome) in [
        ("/2026.pdf", "/2026.pdf", "indexed"),
        ("/2027.pdf", "/2027.pdf", "indexed"),
        ("2027.pdf", "/2027.pdf", "unchanged"),
    ] {
        site.serve("/jury", jury_page(&[written]));
        let job = server.crawl(request.clone()).await;
        assert_eq!(server.reported(&job, &site.url("/jury")).await["outcome"], outcome);
        assert_eq!(cited_links(&server).await, [site.url(path)]);
    }
    assert_eq!(server.metric("chunks_embedded_total").await, 1);
}

#[tokio::test]
async fn a_document_that_was_stored_without_links_gains_them() {
    let (server, site) = (Server::start().await, Site::start().await);
    site.serve("/jury/", jury_page(&["claim"]));
    server.crawl(json!({ "seed_urls": [site.url("/jury/")] })).await;
    server.place.run_sql("UPDATE chunks SET links = '[]'").await;
    assert!(cited_links(&server).await.is_empty());
    server.place.run_sql("UPDATE documents SET reread_at = 0").await;
    let links = eventually("the links", async || Some(cited_links(&server).await).filter(|all| !all.is_empty())).await;
    assert_eq!(links, [site.url("/jury/claim")]);
}

#[tokio::test]
async fn no_link_leads_to_what_is_blocked_under_any_address() {
    let (server, site) = (Server::start().await, Site::start().await);
    let mut targets = vec!["/claim", "/order.txt#top", "/copy.txt", "/get/7", "/get/8", "/viewer?file=%2Forder.txt"];
    site.serve("/jury", jury_page(&targets));
    for path in ["/order.txt", "/copy.txt", "/later-copy.txt"] {
        site.file(path, "The record of the petitioner is sealed.");
    }
    for (path, to) in [("/get/7", "/order.txt"), ("/get/8", "/copy.txt"), ("/get/9", "/order.txt")] {
        site.serve(path, Reply::redirect(302, to));
    }
    let request = json!({ "seed_urls": [site.url("/jury")], "refresh": true });
    server.crawl(request.clone()).await;
    assert_eq!(cited_links(&server).await.len(), targets.len());

    let entry = server.post(BLOCKLIST, json!({ "pattern": site.url("/order.txt") })).await;
    assert_eq!(cited_links(&server).await, [site.url("/claim")]);
    targets.extend(["/later-copy.txt", "/get/9"]);
    site.serve("/jury", jury_page(&targets));
    server.crawl(request).await;
    assert_eq!(cited_links(&server).await, [site.url("/claim")]);

    server.delete(&format!("{BLOCKLIST}/{}", entry["id"].as_str().unwrap())).await;
    assert_eq!(cited_links(&server).await.len(), targets.len());
}
