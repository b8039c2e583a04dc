//! Runs every `sh` block of the manual, page by page. Blocks that install or start things are marked `shell` instead.

use std::path::Path;

use crate::support::*;

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

fn pages() -> Vec<(String, String)> {
    let files = walkdir::WalkDir::new(ROOT)
        .max_depth(1)
        .into_iter()
        .chain(walkdir::WalkDir::new(format!("{ROOT}/docs")))
        .flatten();
    let markdown = files.filter(|file| file.path().extension().is_some_and(|extension| extension == "md"));
    markdown.map(|file| (file.path().display().to_string(), std::fs::read_to_string(file.path()).unwrap())).collect()
}

#[tokio::test]
async fn the_manuals_commands_work() {
    if !is_installed("curl") || !is_installed("jq") {
        return;
    }
    let (mut blocks_run, outside) = (0, regex::Regex::new(r"https://[A-Za-z.]+").unwrap());
    for (name, page) in pages().into_iter().filter(|(_, page)| page.contains("```sh\n")) {
        let (server, site) = (Server::start().await, Site::start().await);
        site.page("*", JURY, &["/"]);
        std::fs::write(server.place.folder.path().join("fees.pdf"), crate::uploads::pdf(&[MARRIAGE])).unwrap();
        let blocks: Vec<_> = page.split("```sh\n").skip(1).map(|rest| rest.split("```").next().unwrap()).collect();
        let script = blocks.concat().replace("http://127.0.0.1:8080", &server.url);
        let script = outside.replace_all(&script, site.url(""));

        let citewell = command(&server.place.location);
        let folder = Path::new(citewell.as_std().get_program()).parent().unwrap();
        let prelude = format!(
            "PATH={}:$PATH; curl() {{ command curl --noproxy '*' --fail-with-body \"$@\"; }}",
            folder.display()
        );
        let mut bash = tokio::process::Command::new("timeout");
        bash.args(["240", "bash", "-euxo", "pipefail", "-c", &format!("{prelude}\n{script}")])
            .current_dir(server.place.folder.path())
            .env("KEY", &server.key);
        let output = bash
            .envs(citewell.as_std().get_envs().filter_map(|(name, value)| Some((name, value?))))
            .output()
            .await
            .unwrap();
        assert!(
            output.status.success(),
            "{name}\n{}\n{}",
            String::from_utf8_lossy(&output.stderr),
            String::from_utf8_lossy(&output.stdout)
        );
        blocks_run += blocks.len();
    }
    assert!(blocks_run > 0);
}

#[tokio::test]
async fn the_manual_names_every_route_and_every_option_of_serve() {
    let (server, manual) = (Server::start().await, pages().into_iter().map(|(_, page)| page).collect::<String>());
    let help = String::from_utf8(server.run(&["serve", "--help"]).await.stdout).unwrap();
    let options =
        help.split_whitespace().filter(|word| word.starts_with("--")).map(|word| word.trim_end_matches(',').to_owned());
    let routes = server.get("/openapi.json").await["paths"].as_object().unwrap().keys().cloned().collect::<Vec<_>>();
    assert_eq!(options.chain(routes).filter(|name| !manual.contains(name)).collect::<Vec<_>>(), [""; 0]);
}
