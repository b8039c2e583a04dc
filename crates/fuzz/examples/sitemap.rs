//! Any bytes give a bounded list of URLs.

#![no_main]

use citewell_crawl::sitemap::Sitemap;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let sitemap = Sitemap::parse(bytes);
    assert!(sitemap.pages.len() + sitemap.children.len() <= 50_000);
});
