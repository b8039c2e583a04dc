//! What an entry of a blocklist matches. It errs toward blocking: scheme, `www.`, case and percent-encoding are
//! ignored, and so is any parameter that the entry does not name.

use percent_encoding::percent_decode_str;
use wildmatch::WildMatchPattern;

/// Only `*` is special: `?` starts a query.
type Glob = WildMatchPattern<'*', '\0'>;

/// A URL, or a file's name after a slash, in the form that is compared.
pub(super) struct Address {
    /// Host and path.
    pub place: String,
    pub query: String,
}

impl Address {
    pub fn new(url: &str) -> Self {
        let url = url.to_lowercase();
        let rest =
            url.split_once("://").filter(|(scheme, _)| !scheme.contains(['/', '?'])).map_or(&*url, |(_, rest)| rest);
        let (place, query) = rest.split_once('?').unwrap_or((rest, ""));
        let decode = |text| percent_decode_str(text).decode_utf8_lossy().to_lowercase();
        let place = place.strip_prefix("www.").unwrap_or(place);
        Self { place: decode(place.trim_end_matches('/')), query: decode(query) }
    }

    pub fn host(&self) -> &str {
        self.place.split('/').next().unwrap_or_default()
    }
}

/// Where in an address a pattern may begin.
#[derive(Clone, Copy, Debug)]
enum Start {
    Host,
    Path,
    /// At the host, or at any segment of the path.
    Segment,
}

/// A URL, a path, the end of a path or a file's name, in which `*` stands for anything.
#[derive(Clone, Debug)]
pub struct Pattern {
    start: Start,
    place: Glob,
    parameters: Vec<Glob>,
}

impl Pattern {
    /// Any text is a pattern.
    pub fn new(pattern: &str) -> Self {
        let start = match pattern {
            _ if pattern.starts_with('/') => Start::Path,
            _ if pattern.contains("://") => Start::Host,
            _ => Start::Segment,
        };
        // A file's name may have a `#` in it.
        let without_fragment = pattern.split_once('#').map(|(url, _)| url).filter(|url| url.contains('/'));
        let Address { place, query } = Address::new(without_fragment.unwrap_or(pattern));
        let parameters = query.split('&').filter(|pair| !pair.is_empty()).map(Glob::new).collect();
        Self { start, place: Glob::new(if pattern.starts_with('?') { "*" } else { &place }), parameters }
    }

    /// Whether it would match whatever a site has.
    pub fn matches_anything(&self) -> bool {
        ["https://a.example/one/two", "http://b.test/3.pdf?x=y"].iter().all(|url| self.matches(&Address::new(url)))
    }

    pub(super) fn matches(&self, address: &Address) -> bool {
        let has_parameter = |wanted: &Glob| address.query.split('&').any(|pair| wanted.matches(pair));
        if !self.parameters.iter().all(has_parameter) {
            return false;
        }
        let Address { place, query } = address;
        // Recorded URLs have lost their trailing slash, and `/sealed/*` is meant to cover `/sealed/` too.
        let forms = [format!("www.{place}"), format!("www.{place}/"), format!("www.{place}?{query}")];
        forms.iter().any(|form| self.matches_place(form))
    }

    fn matches_place(&self, with_www: &str) -> bool {
        let place = &with_www["www.".len()..];
        let from_host = || self.place.matches(place) || self.place.matches(with_www);
        match self.start {
            Start::Host => from_host(),
            Start::Path => self.place.matches(place.find(['/', '?']).map_or("", |at| &place[at..])),
            Start::Segment => {
                from_host() || place.match_indices('/').any(|(at, _)| self.place.matches(&place[at + 1..]))
            }
        }
    }
}

/// The same pattern for the host `to`, if it names pages of the host `from`. One for all of that host is meant to be
/// rid of the host, and would leave nothing of its successor.
pub(super) fn rehosted(pattern: &str, from: &str, to: &str) -> Option<String> {
    let rest = pattern.split_once("://").map_or(pattern, |(_, rest)| rest);
    let path = rest.find(['/', '?']).map_or("", |at| &rest[at..]);
    let is_on_host = Address::new(pattern).host() == Address::new(from).host();
    let is_whole_host = path.starts_with('/') && Pattern::new(path).matches_anything();
    (is_on_host && !is_whole_host).then(|| format!("https://{to}{path}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn entries_match_urls_paths_and_names_however_they_are_spelled() {
        for (pattern, url, expected) in [
            ("https://court.test/order?id=7", "http://www.Court.test/order?ver=2&id=7", true),
            ("https://court.test/order?id=7", "https://court.test/order?id=70", false),
            ("https://court.test/order?id=7", "https://court.test/orderXid=7", false),
            ("https://court.test/order?id=7", "https://court.test/order", false),
            ("https://www.court.test/order", "https://court.test/order?download=1", true),
            ("https://court.test/order", "https://court.test/orders", false),
            ("https://court.test/order", "https://other.test/court.test/order", false),
            ("court.test/order/#top", "https://www.court.test/order", true),
            ("*.court.test/order", "https://www.court.test/order", true),
            ("/", "https://court.test", true),
            ("/", "https://court.test/fees", false),
            ("/sealed/*", "https://a.test/sealed", true),
            ("/sealed/*", "https://a.test/un/sealed/1", false),
            ("/sealed/*.pdf", "https://a.test/sealed/1.pdf?ver=2", true),
            ("*josé-doe*", "https://a.test/x/Jos%C3%89-Doe.pdf", true),
            ("*josé-doe*", "https://a.test/case?name=jos%C3%A9-doe", true),
            ("orders/2026*", "https://a.test/files/orders/2026-01.pdf", true),
            ("order.pdf", "https://a.test/files/order.pdf", true),
            ("order.pdf", "https://a.test/files/reorder.pdf", false),
            ("Order #5.pdf", "/order #5.pdf", true),
        ] {
            assert_eq!(Pattern::new(pattern).matches(&Address::new(url)), expected, "{pattern} {url}");
        }
    }

    #[test]
    fn a_block_follows_its_site_to_a_new_host_unless_it_is_for_the_whole_old_one() {
        let moved = |pattern| rehosted(pattern, "old.test", "new.test");
        assert_eq!(moved("http://www.old.test/sealed/*").as_deref(), Some("https://new.test/sealed/*"));
        assert_eq!(["https://old.test/*", "https://other.test/order"].map(moved), [None, None]);
    }

    #[test]
    fn a_pattern_for_everything_is_known_in_any_spelling() {
        for pattern in ["*", "/*", "**/*", "https://*", "http*://*/*", "*.*", "www.*", "*?"] {
            assert!(Pattern::new(pattern).matches_anything(), "{pattern}");
        }
        for pattern in ["/", "*.pdf", "https://court.test/*", "*?print=*"] {
            assert!(!Pattern::new(pattern).matches_anything(), "{pattern}");
        }
    }
}
