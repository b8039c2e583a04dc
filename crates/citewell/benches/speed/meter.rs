//! Reading the clock and `/proc`.

use std::time::Instant;

use crate::support::{Node, Server, json};

pub fn report(what: &str, value: f64, unit: &str) {
    println!("{what:<52}{value:>10.2} {unit}");
}

/// The node's own time and that of the children that it has waited for.
pub fn cpu_seconds(node: &Node) -> f64 {
    let stat = std::fs::read_to_string(format!("/proc/{}/stat", node.id())).unwrap();
    stat.rsplit(')')
        .next()
        .unwrap()
        .split_whitespace()
        .skip(11)
        .take(4)
        .map(|ticks| ticks.parse::<f64>().unwrap())
        .sum::<f64>()
        / 100.0
}

/// `VmRSS` for now, or `VmHWM` for the peak.
pub fn megabytes(node: &Node, field: &str) -> f64 {
    let status = std::fs::read_to_string(format!("/proc/{}/status", node.id())).unwrap();
    status.split_once(field).unwrap().1.split_whitespace().nth(1).unwrap().parse::<f64>().unwrap() / 1024.0
}

/// Runs `call` for each input in turn, and reports the median and the 95th percentile.
pub async fn latency<I, T>(what: &str, inputs: impl IntoIterator<Item = I>, mut call: impl AsyncFnMut(I) -> T) {
    let mut times = Vec::new();
    for input in inputs {
        let start = Instant::now();
        call(input).await;
        times.push(start.elapsed().as_secs_f64() * 1000.0);
    }
    times.sort_by(f64::total_cmp);
    let p95 = times[(times.len() * 95).div_ceil(100) - 1];
    report(what, times[times.len() / 2], &format!("ms (p95 {p95:.2})"));
}

pub async fn searches(server: &Server, label: &str, questions: &[String]) {
    for (rerank, how) in [(false, "without"), (true, "with")] {
        let search = async |query| {
            server.post("/v1/search", json!({ "namespace": "site", "query": query, "rerank": rerank })).await
        };
        latency(&format!("{label}search {how} the reranker"), questions, search).await;
    }
}
