//! Sitemaps: finding them, and reading as much of each as can be read.

use std::collections::{HashSet, VecDeque};
use std::io::Read;
use std::time::Duration;

use flate2::read::MultiGzDecoder;
use futures::stream::{FuturesOrdered, StreamExt};
use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};
use tokio::time::{Instant, timeout_at};

use crate::visit::Site;
use crate::{MAX_BODY, Reader, Skip, Target};

/// The protocol's own limit for one file.
const MAX_URLS: usize = 50_000;
/// Sitemaps may not use up the time that is meant for pages.
const BASE_TIME: Duration = Duration::from_mins(2);
const TIME_A_PAGE: Duration = Duration::from_millis(200);
const FILES_AT_ONCE: usize = 4;

/// What one sitemap lists.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Sitemap {
    /// Pages.
    pub pages: Vec<String>,
    /// Further sitemaps.
    pub children: Vec<String>,
}

impl Sitemap {
    /// Reads a sitemap, an RSS or Atom feed, or a plain list of URLs, gzipped or not. Of a broken file, what comes before the break is kept.
    pub fn parse(bytes: &[u8]) -> Self {
        let mut inflated = Vec::new();
        MultiGzDecoder::new(bytes).take(MAX_BODY as u64).read_to_end(&mut inflated).ok();
        let text = String::from_utf8_lossy(if inflated.is_empty() { bytes } else { &inflated });
        let text = text.trim_start_matches('\u{feff}').trim_start();
        if !text.starts_with('<') {
            let urls = text.lines().map(str::trim).filter(|line| line.starts_with("http"));
            return Self { pages: urls.take(MAX_URLS).map(str::to_owned).collect(), children: Vec::new() };
        }

        let mut reader = quick_xml::Reader::from_str(text);
        reader.config_mut().allow_dangling_amp = true;
        let mut sitemap = Self::default();
        let mut in_index = false;
        let mut in_item = false;
        while sitemap.pages.len() + sitemap.children.len() < MAX_URLS {
            match reader.read_event() {
                Ok(Event::Start(tag) | Event::Empty(tag)) if in_item && attribute(&tag, "href").is_some() => {
                    let is_page = attribute(&tag, "rel").is_none_or(|rel| rel == "alternate");
                    sitemap.pages.extend(attribute(&tag, "href").filter(|_| is_page && tag.name().as_ref() == "link"));
                }
                Ok(Event::Start(tag)) => match tag.local_name().as_ref() {
                    "sitemap" => in_index = true,
                    "url" => in_index = false,
                    "item" | "entry" => in_item = true,
                    name if (name == "loc" && tag.name().as_ref() != "image:loc") || (name == "link" && in_item) => {
                        let Ok(span) = reader.read_to_end(tag.name()) else { break };
                        let list = if in_index { &mut sitemap.children } else { &mut sitemap.pages };
                        list.extend(text.get(span.start as usize..span.end as usize).map(location));
                    }
                    _ => {}
                },
                Ok(Event::Eof) | Err(_) => break,
                Ok(_) => {}
            }
        }
        sitemap
    }
}

fn attribute(tag: &BytesStart, name: &str) -> Option<String> {
    Some(location(&tag.try_get_attribute(name).ok()??.value))
}

fn location(raw: &str) -> String {
    let raw = raw.trim();
    match raw.strip_prefix("<![CDATA[").and_then(|rest| rest.strip_suffix("]]>")) {
        Some(literal) => literal.trim().to_owned(),
        // Sites often forget to escape `&`.
        None => unescape(raw).map_or_else(|_| raw.to_owned(), String::from),
    }
}

/// Up to `limit` pages in scope that the seeds' sitemaps list, each with the sitemap that does.
pub(crate) async fn discover<R: Reader>(site: &Site<R>, limit: usize) -> Vec<(Target, String)> {
    let settings = &site.settings;
    let mut queue = VecDeque::new();
    for seed in settings.seeds.iter().filter(|seed| settings.scope.has_host(seed)) {
        if settings.respect_robots_txt
            && let Ok(rules) = site.robots.rules(&site.fetcher, seed).await
        {
            // A site may keep its sitemaps on another host, if its robots.txt says so.
            let urls = rules.sitemaps().iter().map(|url| url.as_str());
            queue.extend(urls.filter_map(|url| settings.scope.respell(url).or_else(|| Target::parse(url).ok())));
        }
        queue.extend(seed.join("/sitemap.xml"));
    }

    let named: HashSet<String> = queue.iter().map(Target::host).collect();
    let may_read = |file: &Target| settings.scope.has_host(file) || named.contains(&file.host());
    let (max_files, deadline) =
        (settings.max_requests() as usize / 4, Instant::now() + BASE_TIME + TIME_A_PAGE * settings.max_pages);
    let (mut seen, mut pages, mut reading) = (HashSet::new(), Vec::new(), FuturesOrdered::new());
    while pages.len() < limit {
        while reading.len() < FILES_AT_ONCE
            && seen.len() < max_files
            && let Some(file) = queue.pop_front()
        {
            if may_read(&file) && seen.insert(file.identity()) {
                reading.push_back(timeout_at(deadline, read(site, file)));
            }
        }
        let Some(read) = reading.next().await else { break };
        let Ok(Ok((file, sitemap))) = read else { continue };
        queue.extend(sitemap.children.iter().filter_map(|url| file.join(url).ok()).take(max_files));
        let wanted =
            sitemap.pages.iter().filter_map(|url| file.join(url).ok()).filter(|page| site.admit(page, false).is_ok());
        pages.extend(wanted.map(|page| (page, file.identity())).take(limit - pages.len()));
    }
    pages
}

async fn read<R: Reader>(site: &Site<R>, file: Target) -> Result<(Target, Sitemap), Skip> {
    site.obey_robots(&file).await?;
    let host = file.host();
    let (file, reply) =
        site.fetcher.get(file, |next| site.settings.scope.has_host(next) || next.host() == host).await?;
    Ok((file, tokio::task::spawn_blocking(move || Sitemap::parse(&reply.body)).await.unwrap_or_default()))
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    #[test]
    fn urls_are_read_however_they_are_escaped_and_up_to_a_break() {
        let xml = "\u{feff}\n<?xml version='1.0'?><urlset><url><loc> http://a.test/?x=1&amp;y=2 </loc>\
            <image:image><image:loc>http://a.test/seal</image:loc></image:image></url>\
            <url><loc><![CDATA[http://a.test/b]]></loc></url><url><loc>http://a.test/?c&d</loc></url><url><loc>http://a";
        assert_eq!(
            Sitemap::parse(xml.as_bytes()).pages,
            ["http://a.test/?x=1&y=2", "http://a.test/b", "http://a.test/?c&d"]
        );
    }

    #[test]
    fn feeds_list_their_items() {
        let rss = "<rss><channel><link>http://a.test/</link><item><link>http://a.test/1</link></item></channel></rss>";
        let atom = "<feed><link href='http://a.test/feed'/><entry><link rel='edit' href='http://a.test/edit'/>\
            <link href='http://a.test/1'/></entry></feed>";
        for feed in [rss, atom] {
            assert_eq!(Sitemap::parse(feed.as_bytes()).pages, ["http://a.test/1"]);
        }
    }

    #[test]
    fn a_gzipped_index_is_known_by_its_bytes() {
        let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        gzip.write_all(b"<sitemapindex><sitemap><loc>http://a.test/1.xml</loc></sitemap></sitemapindex>").unwrap();
        assert_eq!(
            Sitemap::parse(&gzip.finish().unwrap()),
            Sitemap { pages: vec![], children: vec!["http://a.test/1.xml".into()] }
        );
    }
}
