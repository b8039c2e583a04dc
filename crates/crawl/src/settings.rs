//! What a crawl is asked to do.

use serde::{Deserialize, Serialize};

/// When a page is loaded in a browser.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::VariantNames,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Render {
    /// No page is.
    #[default]
    Never,
    /// Pages that are empty shells are.
    Auto,
    /// Every HTML page is.
    Always,
}

/// The bounds and manners of a crawl.
#[derive(Clone, Debug)]
pub struct Settings {
    /// Where to start.
    pub seeds: Vec<crate::Target>,
    /// Which URLs may be requested.
    pub scope: crate::Scope,
    /// Stop after this many pages were fetched.
    pub max_pages: u32,
    /// Follow at most this many links from a seed.
    pub max_depth: u32,
    /// Start at most this many requests a second.
    pub rate_limit_rps: f64,
    /// Obey robots.txt.
    pub respect_robots_txt: bool,
    /// Also take the URLs that sitemaps list.
    pub use_sitemaps: bool,
    /// When to use a browser.
    pub render: Render,
}

impl Settings {
    /// Says why the hosts and paths leave out a recorded URL.
    pub fn covers(&self, url: &str) -> Result<(), crate::Skip> {
        let target = self.scope.respell(url).map_or_else(|| crate::Target::parse(url), Ok)?;
        let identity = target.identity();
        self.scope.check(&target, self.seeds.iter().any(|seed| seed.identity() == identity))
    }

    /// A site of errors and redirects must not keep a crawl busy for ever.
    pub fn max_requests(&self) -> u64 {
        20 * u64::from(self.max_pages) + 200
    }
}
