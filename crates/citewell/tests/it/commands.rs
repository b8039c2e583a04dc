use std::process::Output;

use rustix::process::{Pid, Signal, kill_process};

use crate::support::*;

/// The exit code, and all that was printed.
fn ended(output: Output) -> (i32, String) {
    (output.status.code().unwrap(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

pub async fn run(place: &Place, arguments: &[&str]) -> (i32, String) {
    ended(command(&place.location).args(arguments).output().await.unwrap())
}

#[tokio::test]
async fn crawl_and_ask_need_no_server_and_a_second_crawl_adds_no_copies() {
    let (place, site) = (Place::new().await, Site::start().await);
    assert!(run(&place, &["ask", JURY_QUESTION]).await.1.contains("citewell crawl"));
    site.page("/", JURY, &["/missing"]);
    let crawl = ["crawl", &site.url("/"), "--rate-limit-rps", "10"];
    run(&place, &crawl).await;
    let (code, summary) = run(&place, &crawl).await;
    assert!(code == 3 && summary.contains("1 unchanged") && summary.contains("HTTP 404"), "{summary}");
    let (code, answer) = run(&place, &["ask", JURY_QUESTION]).await;
    assert!(code == 0 && answer.starts_with(&format!("{JURY} [1]\n\n[1] County court: {}", site.url("/"))), "{answer}");
    assert_eq!(run(&place, &["ask", UNRELATED_QUESTION]).await.0, 4);
}

#[tokio::test]
async fn a_crawl_that_indexes_nothing_says_why() {
    let (place, site) = (Place::sqlite(), Site::start().await);
    site.serve("/robots.txt", Reply::new("text/plain", "User-agent: *\nDisallow: /"));
    let (code, summary) = run(&place, &["crawl", &site.url("/")]).await;
    assert!(code == 1 && summary.contains("robots.txt forbids it"), "{summary}");
}

#[tokio::test]
async fn ctrl_c_cancels_the_commands_job_which_a_server_beside_it_never_took() {
    let (server, site) = (Server::start().await, Site::start().await);
    site.hold("/");
    let crawl = command(&server.place.location)
        .args(["crawl", &site.url("/")])
        .stdout(std::process::Stdio::piped())
        .spawn()
        .unwrap();
    site.request("/", 0).await;
    kill_process(Pid::from_raw(crawl.id().unwrap() as i32).unwrap(), Signal::INT).unwrap();
    assert_eq!(ended(crawl.wait_with_output().await.unwrap()).0, 130);
    assert_eq!(
        (column(&server.list("/v1/ingest/crawl").await, "status"), site.requested()),
        (vec!["failed".into()], vec!["/".into()])
    );
}

#[tokio::test]
async fn add_takes_folders_and_the_result_survives_a_reindex() {
    let place = Place::new().await;
    let folder = place.folder.path().join("files");
    std::fs::create_dir_all(folder.join("inner")).unwrap();
    for (name, content) in
        [("inner/jury.md", JURY), ("broken.pdf", "%PDF-1.7"), ("seal.png", ""), (".hidden.txt", "Secret.")]
    {
        std::fs::write(folder.join(name), content).unwrap();
    }
    let (code, report) = run(&place, &["add", folder.to_str().unwrap()]).await;
    assert!(
        code == 3
            && ["Indexed 1 file ", "broken.pdf: The file is damaged", "Passed over 1 file "]
                .iter()
                .all(|part| report.contains(part)),
        "{report}"
    );
    assert_eq!(run(&place, &["reindex"]).await, (0, "Reindexed 1 document.\n".into()));
    assert_eq!(run(&place, &["ask", JURY_QUESTION]).await, (0, format!("{JURY} [1]\n\n[1] jury.md\n")));
    let (_, line) = run(&place, &["extract", "--json", folder.join("inner/jury.md").to_str().unwrap()]).await;
    assert_eq!(serde_json::from_str::<Value>(&line).unwrap()["text"], JURY);
}

#[tokio::test]
async fn a_failed_download_says_what_to_do_and_leaves_no_file() {
    let (place, hub) = (Place::sqlite(), Site::start().await);
    hub.serve("*", Reply::new("application/json", "{\"tampered\": true}"));
    let mut download = command(&place.location);
    download
        .arg("download")
        .env("HF_ENDPOINT", hub.url(""))
        .env("HF_HUB_CACHE", place.folder.path())
        .env("NO_PROXY", "*");
    let (code, error) = ended(download.output().await.unwrap());
    assert!(code == 1 && error.contains("wrong checksum") && error.contains("--model-dir"), "{error}");
    assert!(walkdir::WalkDir::new(place.folder.path()).into_iter().all(|entry| entry.unwrap().file_type().is_dir()));
}

#[tokio::test]
async fn doctor_names_a_fault_and_what_to_do() {
    let (place, model) = (Place::new().await, Site::start().await);
    assert_eq!(run(&place, &["doctor"]).await.0, 0);
    let (code, report) = run(&place, &["doctor", "--llm-url", &model.url(""), "--llm-model", "none"]).await;
    assert!(code == 1 && report.contains("HTTP 404") && report.contains("--llm-url"), "{report}");
}
