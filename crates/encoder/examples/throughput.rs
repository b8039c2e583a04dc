//! Prints how many tokens each model reads in a second of CPU time, tokenizing included.
//!
//! ```text
//! cargo run -p citewell-encoder --example throughput -- EMBEDDER_DIR RERANKER_DIR [portable]
//! ```

use std::{env, error::Error, hint::black_box, path::Path, process::ExitCode, time::Instant};

use citewell_encoder::{Backend, Models};
use cpu_time::ProcessTime;

const QUESTION: &str = "How long do I have to answer an eviction notice?";
/// About as long as a chunk of a page.
const PASSAGE: &str = "If your landlord has filed an eviction case, you will be served with a summons and a complaint. \
    You have ten court days to file a written answer, not counting weekends or court holidays. If you miss the \
    deadline, the judge may decide the case without hearing from you. Take the original and two copies of your answer \
    to the civil clerk's window on the second floor, or file it online. The filing fee is $225 for most cases. If you \
    receive public benefits or cannot afford the fee, ask for a fee waiver when you file. Someone who is at least 18 \
    and is not part of the case must then mail a copy to the landlord and sign a proof of service. The court will send \
    you a notice with the date of your trial, which is usually within twenty days. Bring your lease, rent receipts, \
    photographs and any witnesses. Interpreters are free, but ask for one at least five days ahead. The self-help \
    center can check your forms, although its staff cannot give legal advice.";
const ROUNDS: usize = 21;

fn main() -> ExitCode {
    run().inspect_err(|error| eprintln!("error: {error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn run() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let (embedder_dir, reranker_dir, backend) = match &arguments[..] {
        [embedder, reranker] => (embedder, reranker, Backend::Fastest),
        [embedder, reranker, backend] if backend == "portable" => (embedder, reranker, Backend::Portable),
        _ => return Err("expected EMBEDDER_DIR RERANKER_DIR [portable]".into()),
    };

    let (wall, cpu) = (Instant::now(), ProcessTime::now());
    let Models { embedder, reranker } = Models::load_on(backend, Path::new(embedder_dir), Path::new(reranker_dir))?;
    println!("loaded in {:.0?} ({:.0?} of CPU time)", wall.elapsed(), cpu.elapsed());

    let (single, pair) = (embedder.token_ids(PASSAGE).len(), reranker.token_ids(QUESTION, PASSAGE).len());
    report("embedder", single, || embedder.embed(PASSAGE));
    report("embedder, merging", single, || embedder.embed_passage(PASSAGE));
    report("reranker", pair, || reranker.score(QUESTION, PASSAGE));
    report("reranker, merging", pair, || reranker.skim(QUESTION, PASSAGE));
    Ok(())
}

/// Prints the median of several rounds.
fn report<T>(model: &str, tokens: usize, work: impl Fn() -> T) {
    let mut times = [(); ROUNDS].map(|()| {
        let start = ProcessTime::now();
        black_box(work());
        start.elapsed()
    });
    times.sort_unstable();
    let rate = tokens as f64 / times[ROUNDS / 2].as_secs_f64();
    println!("{model}: {rate:.0} tokens per CPU-second, on an input of {tokens} tokens");
}
