//! `citewell crawl`

use std::collections::BTreeMap;
use std::fmt::Write;

use anyhow::{Context, Result, bail};
use citewell_crawl::{Render, Target};
use citewell_store::{Job, NewJob, Outcome, Paging};
use clap::builder::BoolishValueParser;
use serde_json::{Value, json};

use super::Exit;
use super::options::{Global, NamespaceOption, Network};
use super::output::count;
use super::runner::Runner;
use crate::api;
use crate::app::App;
use crate::fields::{Fields, parse_word};
use crate::ingest::CrawlRequest;
use crate::models::ModelOptions;

/// What to crawl. These are the API's fields.
#[derive(clap::Args)]
pub struct Site {
    /// Where to start
    #[arg(required = true, value_name = "URL")]
    urls: Vec<String>,
    #[command(flatten)]
    namespace: NamespaceOption,
    /// The hosts that may be fetched [default: those of the URLs, with and without www.]
    #[arg(long, env = "CITEWELL_ALLOWED_DOMAINS", value_name = "HOST", value_delimiter = ',')]
    allowed_domains: Vec<String>,
    /// How many pages to fetch, up to 100000
    #[arg(long, env = "CITEWELL_MAX_PAGES", value_name = "N", default_value_t = 50)]
    max_pages: u32,
    /// How many links to follow from a URL, up to 10
    #[arg(long, env = "CITEWELL_MAX_DEPTH", value_name = "N", default_value_t = 3)]
    max_depth: u32,
    /// Requests a second, from 0.1 to 10
    #[arg(long, env = "CITEWELL_RATE_LIMIT_RPS", value_name = "N", default_value_t = 2.0)]
    rate_limit_rps: f64,
    /// Obey robots.txt; say false only for a site of your own
    #[arg(long, env = "CITEWELL_RESPECT_ROBOTS_TXT", value_name = "BOOL", default_value_t = true, action = clap::ArgAction::Set,
        value_parser = BoolishValueParser::new())]
    respect_robots_txt: bool,
    /// Follow only links whose path matches this, such as '/self-help/*'
    #[arg(long, env = "CITEWELL_INCLUDE_PATHS", value_name = "GLOB")]
    include_paths: Vec<String>,
    /// Follow no link whose path matches this
    #[arg(long, env = "CITEWELL_EXCLUDE_PATHS", value_name = "GLOB")]
    exclude_paths: Vec<String>,
    /// Also take the URLs that the site's sitemaps list
    #[arg(long, env = "CITEWELL_USE_SITEMAPS", value_parser = BoolishValueParser::new())]
    use_sitemaps: bool,
    /// Load pages in Chromium: never, auto or always
    #[arg(long, env = "CITEWELL_RENDER", value_name = "WHEN", default_value = "never", value_parser = parse_word::<Render>)]
    render: Render,
    #[command(flatten)]
    pub network: Network,
}

impl Site {
    /// The API request, as yet unchecked.
    pub fn request(&self) -> Value {
        let urls: Vec<_> = self
            .urls
            .iter()
            .map(|url| if url.contains("://") { url.clone() } else { format!("https://{url}") })
            .collect();
        let seeds = urls.iter().filter_map(|url| Target::parse(url).ok());
        // Sites spell their own links in lower case, whatever was typed here.
        let own_hosts = seeds.flat_map(|seed| {
            [Some(seed.host()), Some(seed.host().to_lowercase()), seed.twin_host().map(|host| host.to_lowercase())]
        });
        let mut hosts =
            if self.allowed_domains.is_empty() { own_hosts.flatten().collect() } else { self.allowed_domains.clone() };
        hosts.dedup();
        json!(CrawlRequest {
            namespace: self.namespace.namespace.clone(),
            seed_urls: urls,
            allowed_domains: hosts,
            max_pages: self.max_pages,
            max_depth: self.max_depth,
            rate_limit_rps: self.rate_limit_rps,
            respect_robots_txt: self.respect_robots_txt,
            refresh: true,
            include_paths: self.include_paths.clone(),
            exclude_paths: self.exclude_paths.clone(),
            use_sitemaps: self.use_sitemaps,
            render: self.render,
        })
    }
}

#[derive(clap::Args)]
#[command(after_help = "Examples:
  citewell crawl https://courts.example.gov --max-pages 500 --use-sitemaps
  citewell crawl http://intranet.example.gov --allow-address 10.0.0.0/8 --namespace staff")]
pub struct Crawl {
    #[command(flatten)]
    site: Site,
    #[command(flatten)]
    models: ModelOptions,
}

impl Crawl {
    pub async fn run(self, global: &Global) -> Result<Exit> {
        let request = CrawlRequest::read(&Fields::new(self.site.request())?, CrawlRequest::MAX_SITE_PAGES)?;
        let app = global.app(self.site.network.config()).await?;
        if let Err(fault) = request.vet(&app).await {
            let advice = if fault.message.contains("disallowed address") {
                " To crawl it all the same, pass --allow-address."
            } else {
                ""
            };
            bail!("{}{advice}", fault.message);
        }
        app.set_encoders(self.models.load(&app.data_dir).await?);
        let runner = Runner::new(app.clone(), global, &request.namespace, request.max_pages.into()).await?;
        let job = app.store.submit(&runner.access, &NewJob { reserved: true, ..request.job()? }).await?.job;
        let job = runner.run(job, 0).await?;
        let exit = runner.finish(job.status).await?;
        let summary = summary(&app, &job).await?;
        global.print(&api::job_status(&app, &job).await?, |_| summary)?;
        Ok(if job.indexed_count == 0 && exit == Exit::Done { Exit::Failed } else { exit })
    }
}

/// What was indexed, and why the rest was not.
async fn summary(app: &App, job: &Job) -> Result<String> {
    let counts: BTreeMap<_, _> = app.store.outcome_counts(&job.id).await?.into_iter().collect();
    let mut text = format!("Indexed {} in the namespace '{}'", count(job.indexed_count, "page"), job.namespace);
    if let Some(unchanged) = counts.get(&Outcome::Unchanged) {
        write!(text, " ({unchanged} unchanged)")?;
    }
    text.push('.');
    if job.removed > 0 {
        write!(text, "\nRemoved {} that the site no longer has.", count(job.removed, "page"))?;
    }
    if job.held > 0 {
        write!(
            text,
            "\nKept {} that seem gone, since that is most of the site. A crawl a day from now will remove them.",
            count(job.held, "page")
        )?;
    }
    if job.failure.is_some() {
        text.push_str("\nThe crawl was cut off. Run it again to get the rest.");
    }
    let mut skipped =
        counts.into_iter().filter(|(outcome, _)| !matches!(outcome, Outcome::Indexed | Outcome::Unchanged)).peekable();
    if skipped.peek().is_some() {
        text.push_str("\n\nNot indexed:");
        for (outcome, urls) in skipped {
            let example = app
                .store
                .pages(&job.id, Some(outcome), &Paging::first(1))
                .await?
                .items
                .pop()
                .context("a counted URL is gone")?;
            let (outcome, detail) = (outcome.to_string().replace('_', " "), example.detail.unwrap_or_default());
            write!(text, "\n{urls:>7} {outcome}, such as {}\n        {detail}", example.url)?;
        }
        write!(text, "\n\nEvery URL: citewell jobs pages {}", job.id)?;
    }
    Ok(text)
}
