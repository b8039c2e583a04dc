//! The command line.

mod add;
mod ask;
mod blocklist;
mod crawl;
mod crawl_summary;
mod data;
mod doctor;
mod eval;
mod extract;
mod files;
mod keys;
mod manage;
mod options;
mod output;
mod reindex;
mod runner;
mod serve;
mod sync;

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use crate::ingest::parse;
use crate::models::ModelOptions;
use options::Global;

const EXAMPLES: &str = "Examples:
  citewell serve
  citewell crawl https://courts.example.gov --max-pages 500
  citewell add forms/ fee-schedule.pdf
  citewell ask \"How much does it cost to file for divorce?\"

Exit codes: 0 done, 1 failed, 2 bad usage, 3 done with some errors, 4 no answer, 130 interrupted.";

/// Turns a website and a pile of files into answers with citations.
#[derive(Parser)]
#[command(name = "citewell", version, after_help = EXAMPLES, max_term_width = 110)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    global: Global,
}

#[derive(Subcommand)]
enum Command {
    /// Run the API, the console and the widget
    Serve(serve::Serve),
    /// Crawl a site, or bring an earlier crawl of it up to date
    Crawl(crawl::Crawl),
    /// Index files and folders
    Add(add::Add),
    /// Make a namespace's uploads equal to a folder
    Sync(sync::Sync),
    /// Answer a question, with its sources
    Ask(ask::Ask),
    /// Score the answers to a spreadsheet of your own questions
    Eval(eval::Eval),
    /// Print the text that would be indexed from files
    Extract {
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
    },
    /// Create, list and revoke API keys
    #[command(subcommand)]
    Keys(keys::Keys),
    #[command(flatten)]
    Manage(manage::Manage),
    /// Save everything to one file, also while a server runs
    Backup { file: PathBuf },
    /// Fill an empty installation from a backup, whichever database it uses
    Restore { file: PathBuf },
    /// Read and embed every document again from its stored copy, as after a change of --embedder
    Reindex(reindex::Reindex),
    /// Download the models now, and copy them to DIR for a machine without a network
    Download {
        dir: Option<PathBuf>,
        #[command(flatten)]
        models: ModelOptions,
    },
    /// Check the installation, and say what to do about each fault
    Doctor(doctor::Doctor),
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
}

/// How a command ended, short of an error.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Exit {
    Done = 0,
    Failed = 1,
    Partial = 3,
    NoAnswer = 4,
    Interrupted = 130,
}

/// Runs the command that the process was started with.
pub fn main() -> ExitCode {
    // Before the runtime, so that a parser's process is small and quick to start.
    let arguments: Vec<_> =
        std::env::args_os().skip(1).take(4).map(|argument| argument.to_string_lossy().into_owned()).collect();
    let result = match &arguments[..] {
        [command, reading, format, charset @ ..] if command == parse::CHILD_COMMAND => {
            parse::child_main(reading, format, charset.first().map(String::as_str)).map(|()| Exit::Done)
        }
        _ => start(Cli::parse()),
    };
    match result {
        Ok(exit) => ExitCode::from(exit as u8),
        // As after `| head`.
        Err(error)
            if error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) =>
        {
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("error: {}", output::printable(&format!("{error:#}")));
            ExitCode::FAILURE
        }
    }
}

fn start(Cli { command, global }: Cli) -> Result<Exit> {
    // Libraries stay silent: some would log SQL parameters, URLs or questions.
    let level = if matches!(command, Command::Serve(_)) { Level::INFO } else { Level::WARN };
    let log = tracing_subscriber::fmt::layer()
        .with_writer(io::stderr)
        .with_ansi(io::stderr().is_terminal())
        .with_target(false);
    let log = log
        .log_internal_errors(false)
        .with_filter(Targets::new().with_target("citewell", global.log_level.unwrap_or(level)));
    tracing_subscriber::registry().with(log).init();

    let runtime = tokio::runtime::Runtime::new()?;
    let exit = runtime.block_on(run(command, &global));
    // Whatever still runs, such as a merge of an index, is safe to cut off.
    runtime.shutdown_timeout(std::time::Duration::from_millis(500));
    exit
}

async fn run(command: Command, global: &Global) -> Result<Exit> {
    match command {
        Command::Serve(serve) => serve.run(global).await,
        Command::Crawl(crawl) => crawl.run(global).await,
        Command::Add(add) => add.run(global).await,
        Command::Sync(sync) => sync.run(global).await,
        Command::Ask(ask) => ask.run(global).await,
        Command::Eval(eval) => eval.run(global).await,
        Command::Extract { files } => extract::run(global, &files).await,
        Command::Keys(keys) => keys.run(global).await,
        Command::Manage(manage) => manage.run(global).await,
        Command::Backup { file } => data::back_up(global, &file).await,
        Command::Restore { file } => data::restore(global, &file).await,
        Command::Reindex(reindex) => reindex.run(global).await,
        Command::Download { dir, models } => data::download(global, &models, dir.as_deref()).await,
        Command::Doctor(doctor) => doctor.run(global).await,
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "citewell", &mut script);
            io::Write::write_all(&mut io::stdout(), &script)?;
            Ok(Exit::Done)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(command: &clap::Command) {
        for option in command.get_arguments().filter(|option| !matches!(option.get_id().as_str(), "help" | "version")) {
            let expected = option.get_long().map(|long| format!("CITEWELL_{}", long.to_uppercase().replace('-', "_")));
            assert_eq!(option.get_env().map(|name| name.to_string_lossy().into_owned()), expected);
        }
        command.get_subcommands().for_each(check);
    }

    #[test]
    fn every_option_is_also_a_variable_of_the_same_name() {
        Cli::command().debug_assert();
        check(&Cli::command());
    }
}
