//! A folder of real HTML: crawled, refreshed, searched, and asked while idle and while busy.

use std::path::Path;
use std::time::Instant;

use rustix::process::Signal;

use crate::meter::{cpu_seconds, latency, megabytes, report, searches};
use crate::support::*;

const QUESTIONS: usize = 30;

async fn until_idle(server: &Server) {
    while server.metric("jobs_unfinished").await > 0 {
        tokio::time::sleep(std::time::Duration::from_secs(1)).await;
    }
}

pub async fn run(folder: &Path) {
    let (mut server, site) = (Server::start().await, Site::start().await);
    let files = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().flatten();
    let files = files.filter(|file| file.path().extension().is_some_and(|extension| extension == "html"));
    let pages: Vec<_> = files
        .map(|file| {
            (file.path().strip_prefix(folder).unwrap().display().to_string(), std::fs::read(file.path()).unwrap())
        })
        .collect();
    // Served with no validators, which is the hard case for a refresh.
    pages.iter().for_each(|(path, page)| site.serve(&format!("/{path}"), Reply::new("text/html", page.clone())));

    let source = json!({ "namespace": "site", "seed_urls": [site.url("/index.html")], "max_pages": 100_000, "max_depth": 10, "rate_limit_rps": 10 });
    let source = server.post("/v1/sources", source).await;
    until_idle(&server).await;
    let (first, embedded) = (cpu_seconds(&server.node), server.metric("chunks_embedded_total").await);
    let indexed = server.list("/v1/namespaces").await[0]["document_count"].as_f64().unwrap();
    report("first crawl", first, &format!("CPU s for {indexed} pages and {embedded} embeddings"));
    server.post(&format!("/v1/sources/{}/run", source["id"].as_str().unwrap()), Value::Null).await;
    until_idle(&server).await;
    let (refresh, again) = (cpu_seconds(&server.node) - first, server.metric("chunks_embedded_total").await - embedded);
    report(
        "refresh",
        refresh,
        &format!("CPU s ({:.1}% of the first), with {again} embeddings", 100.0 * refresh / first),
    );

    let titles = pages
        .iter()
        .step_by(pages.len().div_ceil(QUESTIONS))
        .filter_map(|(_, page)| citewell_extract::html::read(page, None).ok()?.content.title);
    let questions: Vec<_> = titles.map(|title| format!("Explain {title}")).collect();
    searches(&server, "", &questions).await;
    latency("answer, idle", &questions, async |question| server.ask("site", question).await).await;
    latency("list 100 documents", 0..500, async |_| server.get("/v1/documents").await).await;
    latency("open the console", 0..50, async |_| server.request("GET", "/console").send().await.unwrap().bytes().await)
        .await;
    latency("`citewell ask`, cold", &questions[..5], async |question| {
        server.run(&["ask", question, "--namespace", "site"]).await
    })
    .await;
    latency("`citewell documents list`", 0..5, async |_| server.run(&["documents", "list"]).await).await;
    let backup = server.place.folder.path().join("backup");
    latency("`citewell backup`", 0..1, async |_| server.run(&["backup", backup.to_str().unwrap()]).await).await;

    // Another account, so that nothing is already embedded.
    let other = server.key(&["--account", "other"]).await;
    for batch in pages.chunks(100) {
        Client::read(
            other.send_files(&batch.iter().map(|(name, page)| (name.as_str(), &page[..])).collect::<Vec<_>>()),
        )
        .await;
    }
    latency("answer, while ingest has every core", &questions, async |question| server.ask("site", question).await)
        .await;
    assert!(server.metric("jobs_unfinished").await > 0, "the folder is too small to keep ingest busy");
    report("peak memory", megabytes(&server.node, "VmHWM"), "MB");
    let start = Instant::now();
    server.restart(Signal::TERM).await;
    report("stop in mid-ingest, and start to ready", start.elapsed().as_secs_f64(), "s");
}
