//! What a site asks of robots: in robots.txt, read once for each origin of a job (RFC 9309), and on each page.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use reqwest::StatusCode;
use robotxt::Robots;
use tokio::sync::OnceCell;
use url::Origin;

use crate::fetch::Fetcher;
use crate::{Skip, Target};

const PRODUCT: &str = "citewell";
const MAX_DELAY: Duration = Duration::from_secs(10);

/// What a page's `<meta>` or `X-Robots-Tag` asks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Directives {
    /// It must have no document.
    pub noindex: bool,
    /// Its links are to wait until all else is done.
    pub nofollow: bool,
}

impl Directives {
    /// Reads lists such as `noindex, follow`. In a header, a robot's name and a colon may come before its directives.
    pub(crate) fn read<'a>(lists: impl Iterator<Item = &'a str>) -> Self {
        let mut directives = Self::default();
        for list in lists.map(str::to_ascii_lowercase) {
            let mut is_for_us = true;
            for mut item in list.split([',', ';']) {
                if let Some((name, rest)) = item.split_once(':') {
                    let name = name.trim();
                    // These have values, and a date has colons of its own.
                    if name.starts_with("max-") || name == "unavailable_after" || name.contains(' ') {
                        continue;
                    }
                    is_for_us = matches!(name, PRODUCT | "robots" | "*");
                    item = rest;
                }
                for word in item.split_whitespace().filter(|_| is_for_us) {
                    directives.noindex |= matches!(word, "noindex" | "none");
                    directives.nofollow |= matches!(word, "nofollow" | "none");
                }
            }
        }
        directives
    }
}

type Rules = Result<Arc<Robots>, Skip>;

#[derive(Default)]
pub(crate) struct RobotsCache(Mutex<HashMap<Origin, Arc<OnceCell<Rules>>>>);

impl RobotsCache {
    /// The rules of the target's origin, or why nothing there may be fetched.
    pub async fn rules(&self, fetcher: &Fetcher, target: &Target) -> Rules {
        let cell =
            self.0.lock().expect("nothing panics under this lock").entry(target.url().origin()).or_default().clone();
        cell.get_or_init(|| fetch(fetcher, target)).await.clone()
    }

    pub async fn check(&self, fetcher: &Fetcher, target: &Target) -> Result<(), Skip> {
        if self.rules(fetcher, target).await?.is_url_allowed(target.url()) { Ok(()) } else { Err(Skip::Robots) }
    }
}

async fn fetch(fetcher: &Fetcher, site: &Target) -> Rules {
    // The RFC has redirects followed even to another host.
    let (_, reply) = fetcher.get(site.join("/robots.txt")?, |_| true).await.map_err(|skip| match skip {
        Skip::Unreachable(why) => {
            Skip::Unreachable(format!("{why} Without its robots.txt, nothing on the host may be fetched."))
        }
        other => other,
    })?;
    if reply.status.is_server_error() || reply.status == StatusCode::TOO_MANY_REQUESTS {
        return Err(Skip::RobotsFailed(reply.status.as_u16()));
    }
    let (rules, delay) = parse(&reply.body);
    fetcher.slow_down(delay);
    Ok(Arc::new(rules))
}

/// The rules, and the `Crawl-delay` of a group that names us.
///
/// The library takes `User-agent: citewell/1.0` for another product, and ends a group at a `Crawl-delay`, so it is
/// shown neither versions nor delays.
fn parse(text: &[u8]) -> (Robots, Duration) {
    let mut shown = Vec::new();
    let mut delay = Duration::ZERO;
    let mut is_ours = false;
    let mut is_naming = false;
    for line in text.strip_prefix(b"\xef\xbb\xbf").unwrap_or(text).split(|byte| b"\r\n".contains(byte)) {
        let lower = String::from_utf8_lossy(line).to_ascii_lowercase();
        let (key, value) = lower.split('#').next().and_then(|record| record.split_once(':')).unwrap_or_default();
        match key.replace(['-', ' ', '\t'], "").as_str() {
            "useragent" => {
                let product = value.split('/').next().unwrap_or_default().trim();
                is_ours = product == PRODUCT || (is_ours && is_naming);
                is_naming = true;
                shown.extend(format!("user-agent: {product}\n").bytes());
                continue;
            }
            "crawldelay" => {
                let asked = value.trim().parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
                delay = delay.max(asked.filter(|_| is_ours).unwrap_or_default());
                is_naming = false;
                continue;
            }
            "allow" | "disallow" => is_naming = false,
            _ => {}
        }
        shown.extend(line);
        shown.push(b'\n');
    }
    (Robots::parse(&shown, PRODUCT), delay.min(MAX_DELAY))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn our_group_is_found_behind_a_bom_and_with_a_version() {
        let (robots, _) = parse(
            "\u{feff}User-agent: CiteWell/1.0\r\nDisallow: /a/b\r\n\r\nUser-agent: *\r\nDisallow: /\r\n".as_bytes(),
        );
        assert_eq!(["/a/b", "/a"].map(|path| robots.is_allowed(path)), [false, true]);
    }

    #[test]
    fn the_group_of_a_product_with_a_shorter_name_is_not_ours() {
        assert!(parse(b"User-agent: cite\nDisallow: /\n").0.is_allowed("/a"));
    }

    #[test]
    fn a_delay_counts_only_if_it_is_meant_for_us_and_does_not_end_a_group() {
        for (text, seconds) in [
            ("User-agent: *\nCrawl-delay: 5", 0.0),
            ("User-agent: citewell\nUser-agent: other\nCrawl-delay: 1.5", 1.5),
            ("User-agent: citewell\nDisallow: /a\nCrawl-delay: 600", 10.0),
            ("User-agent: citewell\nAllow: /\nUser-agent: other\nCrawl-delay: 5", 0.0),
            ("User-agent: citewell\nCrawl-delay: -1", 0.0),
        ] {
            assert_eq!(parse(text.as_bytes()).1.as_secs_f64(), seconds, "{text}");
        }
        assert!(!parse(b"User-agent: citewell\nCrawl-delay: 1\nUser-agent: other\nDisallow: /a").0.is_allowed("/a"));
    }

    #[test]
    fn directives_count_unless_they_name_another_robot() {
        for (list, noindex) in [
            ("NOINDEX, follow", true),
            ("none", true),
            ("noindex nofollow", true),
            ("citewell: noindex", true),
            ("unavailable_after: Fri, 25 Jun 2100 15:00:00 GMT, noindex", true),
            ("otherbot: nofollow, noindex", false),
            ("index, max-image-preview: none", false),
        ] {
            assert_eq!(Directives::read([list].into_iter()).noindex, noindex, "{list}");
        }
    }
}
