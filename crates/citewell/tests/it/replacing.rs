//! A newer file takes the place of the older, through the API and from folders.

use std::fs;

use crate::commands::run;
use crate::support::*;

const OLD: &str = "A certified copy costs 25 dollars.";
const NEW: &str = "A certified copy costs 40 dollars.";

/// All that can be found in the namespace `site`, sorted.
async fn texts(client: &Client) -> Vec<String> {
    let mut texts = column(&client.search("certified copy, jurors, marriage").await, "text");
    texts.sort();
    texts
}

#[tokio::test]
async fn an_upload_replaces_its_namesake_which_can_be_put_back() {
    let server = Server::start().await;
    server.upload(&[("fees.txt", OLD.as_bytes())]).await;
    let old = column(&server.list("/v1/documents").await, "id").remove(0);
    assert_eq!(server.upload(&[("fees.txt", b" ")]).await["status"], "failed");
    assert_eq!(texts(&server).await, [OLD]);

    server.upload(&[("fees.txt", NEW.as_bytes())]).await;
    assert_eq!(texts(&server).await, [NEW]);
    assert_eq!(column(&server.list("/v1/documents").await, "status"), ["ready"]);
    assert_eq!(column(&server.list("/v1/replaced").await, "id"), [old.as_str()]);
    let content = format!("/v1/documents/{old}/content");
    assert_eq!(server.request("GET", &content).send().await.unwrap().text().await.unwrap(), OLD);

    let restore = format!("/v1/replaced/{old}/restore");
    for options in [["--account", "other"], ["--only-namespace", "other"]] {
        let stranger = server.key(&options).await;
        assert_eq!(stranger.list("/v1/replaced").await, json!([]));
        for (method, path) in [("GET", &content), ("POST", &restore), ("DELETE", &format!("/v1/replaced/{old}"))] {
            assert_eq!(stranger.refusal(method, path, Value::Null).await, "404 not_found");
        }
    }
    server.finish_upload(server.request("POST", &restore)).await;
    assert_eq!(texts(&server).await, [OLD]);

    server.delete(&format!("/v1/replaced/{old}")).await;
    assert_eq!(server.refusal("GET", &content, Value::Null).await, "404 not_found");
    server.delete("/v1/namespaces/site").await;
    assert_eq!(server.list("/v1/replaced").await, json!([]));
    eventually("the copies to go", async || (!server.has_on_disk(NEW)).then_some(())).await;
}

#[tokio::test]
async fn namesakes_stay_together_when_sent_together_or_asked_to() {
    let server = Server::start().await;
    server.upload(&[("fees.txt", OLD.as_bytes()), ("fees.txt", NEW.as_bytes())]).await;
    let form =
        |replace| server.send_form(&[("replace", replace), ("namespace", "site")], &[("fees.txt", JURY.as_bytes())]);
    server.finish_upload(form("false")).await;
    assert_eq!(texts(&server).await, [OLD, NEW, JURY]);
    assert_eq!(Client::read(form("maybe")).await.1["error"]["param"], "replace");
    server.finish_upload(form("true")).await;
    assert_eq!(texts(&server).await, [JURY]);
}

#[tokio::test]
async fn add_tells_files_apart_by_their_path_and_sync_follows_the_folder() {
    let server = Server::start().await;
    let folder = server.place.folder.path().join("files");
    fs::create_dir_all(folder.join("civil")).unwrap();
    let write = |path: &str, text: &str| fs::write(folder.join(path), text).unwrap();
    let arguments = |command| [command, folder.to_str().unwrap(), "--namespace", "site"];
    write("civil/fees.txt", OLD);
    write("fees.txt", JURY);
    server.run_json(&arguments("add")).await;
    write("civil/fees.txt", NEW);
    assert_eq!(server.run_json(&arguments("add")).await["replaced"].as_array().unwrap().len(), 2);
    assert_eq!(texts(&server).await, [NEW, JURY]);

    server.upload(&[("stray.txt", OLD.as_bytes())]).await;
    write("fees.txt", MARRIAGE);
    let report = server.run_json(&arguments("sync")).await;
    assert_eq!((&report["replaced"], &report["removed"]), (&json!(["fees.txt"]), &json!(["stray.txt"])));
    assert_eq!((&report["documents_indexed"], &report["documents_unchanged"]), (&json!(1), &json!(1)));
    assert_eq!(texts(&server).await, [NEW, MARRIAGE]);

    // A file that cannot be read keeps its earlier version, and does not pile up failures.
    write("fees.txt", " ");
    fs::remove_dir_all(folder.join("civil")).unwrap();
    for _ in 0..2 {
        assert_ne!(run(&server.place, &arguments("sync")).await.0, 0);
    }
    assert_eq!(column(&server.list("/v1/documents").await, "status"), ["failed", "ready"]);
    fs::remove_file(folder.join("fees.txt")).unwrap();
    assert!(run(&server.place, &arguments("sync")).await.1.contains("nothing was changed"));
    assert_eq!(texts(&server).await, [MARRIAGE]);
}
