//! A request to crawl, as the API takes it and as a job stores it.

use citewell_crawl::{Render, Renderer, Scope, Settings, Target};
use citewell_store::{JobKind, NewJob};
use futures::future::join_all;
use serde::{Deserialize, Serialize};

use crate::app::App;
use crate::error::Result;
use crate::fields::{Fields, Invalid, boolean, integer, list, name, number, string, text, word, words_schema};

/// What to crawl, and how.
#[derive(Clone, Debug, Serialize, Deserialize, utoipa::ToSchema)]
pub struct CrawlRequest {
    /// The namespace that gets the documents.
    #[schema(pattern = "^[a-z0-9][a-z0-9_-]{0,63}$")]
    pub namespace: String,
    /// Where to start. Each must lead to a public address.
    #[schema(min_items = 1, max_items = 100)]
    pub seed_urls: Vec<String>,
    /// The hosts that may be fetched, matched exactly. If empty, those of the seeds, and for a source their `www.` twins too.
    #[schema(required = false)]
    pub allowed_domains: Vec<String>,
    /// How many pages to fetch: up to 500. A source takes 5,000 unless it is told otherwise, and up to 100,000.
    #[schema(required = false, default = 50, minimum = 1)]
    pub max_pages: u32,
    /// How many links to follow from a seed.
    #[schema(required = false, default = 3, minimum = 1, maximum = 10)]
    pub max_depth: u32,
    /// How many requests may start each second.
    #[schema(required = false, default = 2.0, minimum = 0.1, maximum = 10)]
    pub rate_limit_rps: f64,
    /// Whether to obey robots.txt.
    #[schema(required = false, default = true)]
    pub respect_robots_txt: bool,
    /// Update the documents of earlier crawls, rather than add copies. Always true for a source.
    #[schema(required = false, default = false)]
    pub refresh: bool,
    /// If any are given, a link's path and query must match one of these globs.
    #[schema(required = false)]
    pub include_paths: Vec<String>,
    /// Links whose path and query match one of these globs are not followed.
    #[schema(required = false)]
    pub exclude_paths: Vec<String>,
    /// Whether to take the URLs that the site's sitemaps list, too.
    #[schema(required = false, default = false)]
    pub use_sitemaps: bool,
    #[schema(required = false, schema_with = words_schema::<Render>)]
    pub render: Render,
}

/// The default and the bound of `max_pages`.
#[derive(Clone, Copy)]
pub struct Size {
    pub usual: u32,
    most: u32,
}

impl Size {
    /// For one crawl through the API.
    pub const SAMPLE: Self = Self { usual: 50, most: 500 };
    /// For a source, or a crawl from the command line.
    pub const SITE: Self = Self { usual: 5000, most: 100_000 };
}

/// The hosts of these seeds, with and without `www.`.
pub fn own_hosts(seed_urls: &[String]) -> Vec<String> {
    let mut hosts = Vec::new();
    for seed in seed_urls.iter().filter_map(|url| Target::parse(url).ok()) {
        // Sites spell their own links in lower case, whatever was typed here.
        let lower = [Some(seed.host()), seed.twin_host()].into_iter().flatten().map(|host| host.to_lowercase());
        for host in [seed.host()].into_iter().chain(lower) {
            if !hosts.contains(&host) {
                hosts.push(host);
            }
        }
    }
    hosts
}

impl CrawlRequest {
    pub fn read(fields: &Fields, size: Size) -> Result<Self, Invalid> {
        let strings = |field| fields.or(field, Vec::new(), list(0..=1000, text(0..=Target::MAX_LENGTH)));
        Ok(Self {
            namespace: fields.required("namespace", name)?,
            seed_urls: fields.required("seed_urls", list(1..=100, string))?,
            allowed_domains: strings("allowed_domains")?,
            max_pages: fields.or("max_pages", size.usual, integer(1..=size.most))?,
            max_depth: fields.or("max_depth", 3, integer(1..=10))?,
            rate_limit_rps: fields.or("rate_limit_rps", 2.0, number(0.1..=10.0))?,
            respect_robots_txt: fields.or("respect_robots_txt", true, boolean)?,
            refresh: fields.or("refresh", false, boolean)?,
            include_paths: strings("include_paths")?,
            exclude_paths: strings("exclude_paths")?,
            use_sitemaps: fields.or("use_sitemaps", false, boolean)?,
            render: fields.or("render", Render::Never, word)?,
        })
    }

    /// Checks what the fields alone do not show: where the seeds lead, and whether there is a browser.
    pub async fn vet(&self, app: &App) -> Result<(), Invalid> {
        let verdicts = join_all(self.seed_urls.iter().map(|seed| app.client.vet(seed))).await;
        if let Some((at, refusal)) = verdicts.into_iter().enumerate().find_map(|(at, seed)| Some((at, seed.err()?))) {
            let seed: String = self.seed_urls[at].chars().take(Target::MAX_LENGTH).collect();
            return Err(Invalid::new(
                format!("seed_urls[{at}]"),
                format!("Seed URL '{seed}' is not allowed: {refusal}"),
            ));
        }
        if self.render != Render::Never && Renderer::program().is_none() {
            let advice = "Rendering needs Chromium on the server. Install it (on Debian: apt install chromium), or leave `render` out.";
            return Err(Invalid::new("render", advice));
        }
        Ok(())
    }

    pub fn job(&self) -> Result<NewJob> {
        Ok(NewJob {
            namespace: self.namespace.clone(),
            kind: if self.refresh { JobKind::Refresh } else { JobKind::Crawl },
            request: serde_json::to_value(self)?,
            documents: Vec::new(),
            idempotency_key: None,
            reserved: false,
        })
    }

    pub fn source_settings(&self) -> Settings {
        let hosts =
            if self.allowed_domains.is_empty() { own_hosts(&self.seed_urls) } else { self.allowed_domains.clone() };
        Self { allowed_domains: hosts, ..self.clone() }.settings()
    }

    pub(super) fn settings(&self) -> Settings {
        let seeds: Vec<_> = self.seed_urls.iter().filter_map(|seed| Target::parse(seed).ok()).collect();
        Settings {
            scope: Scope::new(&seeds, &self.allowed_domains, &self.include_paths, &self.exclude_paths),
            seeds,
            max_pages: self.max_pages,
            max_depth: self.max_depth,
            rate_limit_rps: self.rate_limit_rps,
            respect_robots_txt: self.respect_robots_txt,
            use_sitemaps: self.use_sitemaps,
            render: self.render,
        }
    }
}
