//! `cargo bench -- site FOLDER | scale | namespaces | load [SECONDS]`. It times the real binary, and needs Linux.

mod load;
mod meter;
mod scale;
mod site;
#[path = "../../tests/it/support/mod.rs"]
#[expect(dead_code, unused_imports, reason = "the tests use more of it")]
mod support;

use std::process::ExitCode;
use std::time::Duration;

#[tokio::main]
async fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["site", folder] => site::run(folder.as_ref()).await,
        ["scale"] => scale::one_large().await,
        ["namespaces"] => scale::many_small().await,
        ["load"] => load::run(Duration::from_mins(5)).await,
        ["load", seconds] => load::run(Duration::from_secs(seconds.parse().expect("a number of seconds"))).await,
        _ => {
            eprintln!("usage: cargo bench --bench speed -- site FOLDER | scale | namespaces | load [SECONDS]");
            return ExitCode::from(2);
        }
    }
    ExitCode::SUCCESS
}
