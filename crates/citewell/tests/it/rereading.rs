//! Reading stored copies again, and parsers that die.

use std::os::unix::fs::PermissionsExt;

use citewell_store::{Access, DocumentId, Indexed, JobKind, NewChunk, NewDocument, NewJob, Store};
use rustix::process::Signal;

use crate::commands::run;
use crate::support::*;
use crate::uploads::{line, pdf_of};

const SECRET: &str = "The witness lives at 12 Larch Row.";
/// A picture that fills the page, which only OCR can read.
const SCAN: &str = "612 0 0 792 0 0 cm BI /W 1 /H 1 /CS /G /BPC 8 ID x EI";

/// Stores files with the text that an earlier release found on each of their pages, in a namespace that has a document.
async fn store_as_before(place: &Place, files: &[(&str, Vec<u8>, &[&str])]) {
    let store = Store::open(&place.location).await.unwrap();
    let access = Access::whole("default", "test");
    let namespace = store.namespace(&access, "site").await.unwrap().unwrap();
    let vector = store.feed(&namespace.id).await.unwrap().chunks_from(0).await.unwrap().remove(0).vector;
    for (filename, bytes, pages) in files {
        let id = DocumentId::generate();
        store.copies().put(&id, bytes.clone().into()).await.unwrap();
        let file = NewDocument {
            id: id.clone(),
            filename: (*filename).into(),
            format: "pdf".into(),
            charset: None,
            title: None,
            upload: None,
        };
        let job = NewJob {
            namespace: "site".into(),
            kind: JobKind::Upload,
            request: json!([]),
            documents: vec![file],
            idempotency_key: None,
            reserved: true,
        };
        let job = store.submit(&access, &job).await.unwrap().job;
        let lease = store.claim(&job.id, &job.namespace_id).await.unwrap().unwrap();
        let chunk = |(text, page): (&&str, i64)| NewChunk {
            digest: page,
            heading: String::new(),
            page: Some(page),
            text: (*text).into(),
            links: Vec::new(),
            vector: vector.clone(),
        };
        let chunks = pages.iter().zip(1..).map(chunk).collect();
        let indexed = Indexed {
            title: None,
            published: None,
            warnings: Vec::new(),
            has_failed_redaction: false,
            embedder: namespace.embedder.clone(),
            chunks,
        };
        store.publish(&lease, &id, &indexed).await.unwrap();
        store.finish(&lease, None).await.unwrap();
    }
}

fn redacted_order() -> (&'static str, Vec<u8>, &'static [&'static str]) {
    ("order.pdf", pdf_of(&[line(500, JURY) + &line(400, SECRET) + "70 395 300 16 re f"]), &[SECRET])
}

async fn found(client: &Client) -> String {
    column(&client.search("witness, jurors, marriage").await, "text").join("\n")
}

#[tokio::test]
async fn stored_documents_lose_their_hidden_text_in_the_background() {
    let server = Server::start().await;
    server.upload(&[("notice.txt", b"The lobby opens at eight.")]).await;
    let white = ("white.pdf", pdf_of(&[format!("1 g {}", line(400, SECRET))]), &[SECRET][..]);
    store_as_before(&server.place, &[redacted_order(), white, ("lost.pdf", b"%PDF-1.7".into(), &[MARRIAGE])]).await;
    assert!(found(&server).await.contains(SECRET));

    server.place.run_sql("UPDATE documents SET reread_at = 0").await;
    eventually("the secret to go", async || (!found(&server).await.contains("Larch")).then_some(())).await;
    let text = found(&server).await;
    assert!(text.contains(JURY) && text.contains(MARRIAGE), "{text}");
    assert_eq!(column(&server.list("/v1/documents?status=failed").await, "filename"), ["white.pdf"]);
    let leaking = server.list("/v1/documents?failed_redaction=true").await;
    assert_eq!(column(&leaking, "filename"), ["order.pdf"]);
    let warnings = server.list(&format!("/v1/documents/{}/warnings", column(&leaking, "id")[0])).await;
    assert!(column(&warnings, "message")[0].contains("live text under a redaction"));
}

#[tokio::test]
async fn a_published_redaction_is_reported_until_the_site_mends_it() {
    let (server, site) = (Server::start().await, Site::start().await);
    for (file, reports) in [(redacted_order().1, 1), (pdf_of(&[line(500, JURY)]), 0)] {
        site.serve("/order.pdf", Reply::new("application/pdf", file));
        server.crawl(json!({ "seed_urls": [site.url("/order.pdf")], "refresh": true })).await;
        assert_eq!(found(&server).await, JURY);
        assert_eq!(column(&server.list("/v1/documents?failed_redaction=true").await, "id").len(), reports);
    }
}

#[tokio::test]
async fn a_file_that_the_site_blacks_out_whole_stops_answering() {
    let (server, site) = (Server::start().await, Site::start().await);
    let request = json!({ "seed_urls": [site.url("/order.pdf")], "refresh": true });
    site.serve("/order.pdf", Reply::new("application/pdf", pdf_of(&[line(400, SECRET)])));
    server.crawl(request.clone()).await;
    assert_eq!(found(&server).await, SECRET);

    site.serve("/order.pdf", Reply::new("application/pdf", pdf_of(&[line(400, SECRET) + "70 395 300 16 re f"])));
    let row = server.reported(&server.crawl(request).await, &site.url("/order.pdf")).await;
    assert_eq!(found(&server).await, "");
    assert!(row["change"] == "removed" && row["detail"].as_str().unwrap().contains("under a redaction"), "{row}");
}

#[tokio::test]
async fn ask_reads_them_again_where_no_server_does() {
    let mut server = Server::start().await;
    server.upload(&[("notice.txt", b"The lobby opens at eight.")]).await;
    server.node.stop(Signal::TERM).await;
    store_as_before(&server.place, &[redacted_order()]).await;
    server.place.run_sql("UPDATE documents SET reread_at = 0").await;
    let (_, answer) = run(&server.place, &["ask", JURY_QUESTION, "--namespace", "site"]).await;
    assert!(answer.contains(JURY) && !answer.contains("Larch"), "{answer}");
}

#[tokio::test]
async fn reindex_keeps_the_text_of_scans_where_tesseract_is_missing() {
    let server = Server::start().await;
    server.upload(&[("notice.txt", b"The lobby opens at eight.")]).await;
    let partly = ("partly.pdf", pdf_of(&[line(500, JURY), SCAN.into()]), &["An older reading.", MARRIAGE][..]);
    store_as_before(&server.place, &[partly]).await;
    let output = command(&server.place.location).arg("reindex").env("PATH", server.data_dir()).output().await.unwrap();
    assert_eq!(output.status.code(), Some(3), "{output:?}");
    assert!(String::from_utf8_lossy(&output.stdout).contains("partly.pdf could not be read in full"));
    let id = &column(&server.list("/v1/documents?contains=partly").await, "id")[0];
    assert_eq!(column(&server.list(&format!("/v1/documents/{id}/chunks")).await, "text"), [JURY, MARRIAGE]);
}

#[tokio::test]
async fn reindex_changes_the_model_only_when_one_is_named() {
    let place = Place::new().await;
    let file = place.folder.path().join("jury.txt");
    std::fs::write(&file, JURY).unwrap();
    run(&place, &["add", file.to_str().unwrap()]).await;
    place.run_sql("UPDATE namespaces SET embedder = 'another'").await;
    let (code, refusal) = run(&place, &["reindex"]).await;
    assert!(code == 1 && refusal.contains("nothing was changed"), "{refusal}");
    let store = Store::open(&place.location).await.unwrap();
    assert_eq!(store.all_namespaces().await.unwrap()[0].embedder, "another");

    let advised = refusal.rsplit('`').nth(1).unwrap().split(' ');
    assert_eq!(run(&place, &["reindex"].into_iter().chain(advised).collect::<Vec<_>>()).await.0, 0);
    assert!(run(&place, &["ask", JURY_QUESTION]).await.1.contains(JURY));
}

#[tokio::test]
async fn a_file_whose_parser_is_killed_or_too_slow_costs_a_crawl_that_file_alone() {
    // The parser starts tesseract for a scan, and these stand in for it.
    let cases = [
        ("kill -9 $PPID", "600", "killed"),
        ("kill -ABRT $PPID", "600", "a fault in citewell"),
        ("while kill -0 $PPID; do /bin/sleep 0.2; done", "20", "more time"),
    ];
    for (script, budget, cause) in cases {
        let (place, site) = (Place::new().await, Site::start().await);
        let program = place.folder.path().join("tesseract");
        std::fs::write(&program, format!("#!/bin/sh\n{script}\n")).unwrap();
        std::fs::set_permissions(&program, std::fs::Permissions::from_mode(0o755)).unwrap();
        site.page("/", MARRIAGE, &["/scan.pdf", "/jury"]);
        site.serve("/scan.pdf", Reply::new("application/pdf", pdf_of(&[SCAN.into()])));
        site.page("/jury", JURY, &["/"]);

        let mut serve = command(&place.location);
        serve.env("PATH", place.folder.path());
        let node = Node::start_as(serve, &place.location, &["--crawl-budget".into(), budget.into()]).await;
        let (_, key) = run(&place, &["keys", "create", "--rpm", "100000", "--json"]).await;
        let client = Client::new(&node.url, serde_json::from_str::<Value>(&key).unwrap()["key"].as_str().unwrap());
        let job = client.crawl(json!({ "seed_urls": [site.url("/")] })).await;
        assert_eq!(
            (&job["status"], column(&job["errors"], "url")),
            (&json!("completed_with_errors"), vec![site.url("/scan.pdf")])
        );
        assert!(client.reported(&job, &site.url("/scan.pdf")).await["detail"].as_str().unwrap().contains(cause));
        assert_eq!(client.paths().await, ["/", "/jury"]);
    }
}
