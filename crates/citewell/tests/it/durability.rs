use rustix::process::Signal;

use crate::support::*;

#[tokio::test]
async fn a_crawl_goes_on_where_it_was_after_a_kill_or_an_orderly_stop() {
    for signal in [Signal::KILL, Signal::TERM] {
        let (mut server, site) = (Server::start().await, Site::start().await);
        site.graph("/ > /a; /a > /held; /held > / /last");
        let gate = site.hold("/held");
        let job = server.start_crawl(json!({ "seed_urls": [site.url("/")] })).await;
        site.request("/held", 0).await;
        assert_eq!(server.restart(signal).await, signal == Signal::TERM);
        gate.cancel();
        assert_eq!(server.finish(&job).await["pages_indexed"], 4);
        assert_eq!(server.paths().await, ["/", "/a", "/held", "/last"]);
        assert_eq!(site.requested(), ["/", "/a", "/held", "/held", "/last"]);
    }
}

#[tokio::test]
async fn a_damaged_or_missing_index_is_rebuilt_without_embedding() {
    let (mut server, _site) = court(&[]).await;
    let before = server.search(JURY_QUESTION).await;
    let files = walkdir::WalkDir::new(server.data_dir().join("indexes")).into_iter().flatten();
    for file in files.filter(|file| file.path().extension().is_some_and(|extension| extension == "idx")) {
        // Renamed over, since the running server has the old file mapped.
        std::fs::write(server.data_dir().join("junk"), "junk").unwrap();
        std::fs::rename(server.data_dir().join("junk"), file.path()).unwrap();
    }
    server.restart(Signal::KILL).await;
    assert_eq!(server.search(JURY_QUESTION).await, before);
    assert_eq!(server.metric("chunks_embedded_total").await, 0);
}

#[tokio::test]
async fn what_each_format_stored_opens_whole() {
    for format in 1..=citewell_store::FORMAT_VERSION {
        opens_whole(format).await;
    }
}

/// `format-N/` holds a data folder and a backup that a release with that format wrote. Neither may ever be made anew.
async fn opens_whole(format: i64) {
    let kept = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/format-{format}"));
    let (folder, restored) = (Place::sqlite(), Place::new().await);
    let unpack = tokio::process::Command::new("tar")
        .arg("-xzf")
        .arg(kept.join("installation.tar.gz"))
        .current_dir(folder.folder.path())
        .status();
    assert!(unpack.await.unwrap().success());
    assert!(
        command(&restored.location)
            .arg("restore")
            .arg(folder.folder.path().join("backup.tar"))
            .output()
            .await
            .unwrap()
            .status
            .success()
    );
    let expected: Value = serde_json::from_slice(&std::fs::read(kept.join("expected.json")).unwrap()).unwrap();

    for place in [folder, restored] {
        let server = Server::at(place, &[]).await;
        let client = Client::new(&server.url, expected["key"].as_str().unwrap());
        for (path, then) in expected["replies"].as_object().unwrap() {
            let now = client.list(path).await;
            assert_eq!(now.as_array().unwrap().len(), then.as_array().unwrap().len(), "{path}");
            for (now, then) in now.as_array().unwrap().iter().zip(then.as_array().unwrap()) {
                assert!(then.as_object().unwrap().iter().all(|(field, value)| now[field] == *value), "{path}: {now}");
            }
        }
        let pages = client.list("/v1/documents?source_type=crawl&details=true").await;
        assert!(pages[0]["details"]["confirmed_at"].is_string(), "{pages}");
        let citation = client.ask("clerk", JURY_QUESTION).await.1[0].take();
        let copy =
            client.request("GET", &format!("/v1/documents/{}/content", citation["document_id"].as_str().unwrap()));
        assert!(copy.send().await.unwrap().text().await.unwrap().contains(JURY));
        if format >= 3 {
            let link = json!({ "text": "Apply now", "url": "https://court.test/apply" });
            assert_eq!(client.ask("annex", MARRIAGE_QUESTION).await.1[0]["links"], json!([link]));
        }
        if format >= 2 {
            assert!(
                client
                    .ask("clerk", "Is there a waiting room for children?")
                    .await
                    .0
                    .starts_with("Published: 2019-03-03")
            );
        }
    }
}
