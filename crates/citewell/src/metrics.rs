//! Prometheus metrics. No label names an account, a namespace or a host.

use std::time::Duration;

use citewell_store::Totals;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;

type Labels<const N: usize> = [(&'static str, String); N];

pub struct Metrics {
    requests: Family<Labels<2>, Counter>,
    latency: Family<Labels<1>, Histogram>,
    pub jobs: Family<Labels<2>, Counter>,
    pub questions: Family<Labels<1>, Counter>,
    pub embedded: Counter,
    pub withheld: Counter,
    pub model_replies: Family<Labels<1>, Counter>,
}

impl Default for Metrics {
    fn default() -> Self {
        Self {
            requests: Family::default(),
            latency: Family::new_with_constructor(|| Histogram::new(exponential_buckets(0.001, 3.0, 10))),
            jobs: Family::default(),
            questions: Family::default(),
            embedded: Counter::default(),
            withheld: Counter::default(),
            model_replies: Family::default(),
        }
    }
}

impl Metrics {
    pub fn observe_request(&self, route: &str, status: u16, took: Duration) {
        self.requests.get_or_create(&[("route", route.to_owned()), ("status", status.to_string())]).inc();
        self.latency.get_or_create(&[("route", route.to_owned())]).observe(took.as_secs_f64());
    }

    /// This node's counters, and the installation's `totals`.
    pub fn render(&self, totals: &Totals) -> String {
        let mut registry = Registry::with_prefix("citewell");
        registry.register("http_requests", "Requests answered", self.requests.clone());
        registry.register("http_request_duration_seconds", "Time to a reply's headers", self.latency.clone());
        registry.register("jobs_ended", "Jobs that this node ran to their end", self.jobs.clone());
        registry.register("questions", "Chat questions", self.questions.clone());
        registry.register("chunks_embedded", "Chunks run through the embedder", self.embedded.clone());
        registry.register("sentences_withheld", "Sentences that failed the fact check", self.withheld.clone());
        registry.register("language_model_replies", "Questions put to the language model", self.model_replies.clone());
        for (name, help, value) in [
            ("chunks", "Indexed chunks", totals.chunks),
            ("jobs_unfinished", "Jobs that are queued or running", totals.unfinished_jobs),
            ("deliveries_pending", "Webhook events that have yet to arrive", totals.pending_deliveries),
            ("sources_needing_attention", "Sources whose last run ended badly", totals.sources_needing_attention),
        ] {
            let gauge = Gauge::<i64>::default();
            gauge.set(value);
            registry.register(name, help, gauge);
        }
        let mut text = String::new();
        prometheus_client::encoding::text::encode(&mut text, &registry).expect("writing to a string cannot fail");
        text
    }
}
