//! `citewell crawl`

use anyhow::{Result, bail};
use citewell_crawl::Render;
use citewell_store::{Attention, NewJob};
use clap::builder::BoolishValueParser;
use serde_json::{Value, json};

use super::Exit;
use super::crawl_summary::summary;
use super::options::{Global, NamespaceOption, Network};
use super::runner::Runner;
use crate::api;
use crate::fields::{Fields, parse_word};
use crate::ingest::{CrawlRequest, Size, own_hosts};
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
    #[arg(long, env = "CITEWELL_MAX_PAGES", value_name = "N", default_value_t = Size::SITE.usual)]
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
        let hosts = if self.allowed_domains.is_empty() { own_hosts(&urls) } else { self.allowed_domains.clone() };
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
  citewell crawl https://courts.example.gov --use-sitemaps
  citewell crawl http://intranet.example.gov --allow-address 10.0.0.0/8 --namespace staff")]
pub struct Crawl {
    #[command(flatten)]
    site: Site,
    #[command(flatten)]
    models: ModelOptions,
}

impl Crawl {
    pub async fn run(self, global: &Global) -> Result<Exit> {
        let request = CrawlRequest::read(&Fields::new(self.site.request())?, Size::SITE)?;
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
        Ok(match exit {
            Exit::Done if job.indexed_count == 0 => Exit::Failed,
            // Whoever sets a limit expects it to be reached.
            Exit::Done if job.attention.is_some_and(|why| why != Attention::PageLimit) => Exit::Partial,
            exit => exit,
        })
    }
}
