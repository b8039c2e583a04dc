//! Which hosts and paths a crawl may request.

use percent_encoding::percent_decode_str;
use wildmatch::WildMatchPattern;

use crate::{Skip, Target};

/// Only `*` is special: `?` starts a query.
type Glob = WildMatchPattern<'*', '\0'>;

/// An allowlist of hosts, and filters on paths.
#[derive(Clone, Debug)]
pub struct Scope {
    hosts: Vec<String>,
    include: Vec<Glob>,
    exclude: Vec<Glob>,
}

fn decoded(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}

/// A filter as a glob on paths. People also write whole addresses, and leave out the first slash.
fn glob(pattern: &str, hosts: &[String]) -> Glob {
    let pattern = decoded(pattern.trim());
    let address = pattern.strip_prefix("https://").or(pattern.strip_prefix("http://"));
    let (first, rest) = address.unwrap_or(&pattern).split_once('/').unwrap_or((address.unwrap_or(&pattern), ""));
    if address.is_some() || hosts.iter().any(|host| host.eq_ignore_ascii_case(first)) {
        Glob::new(&format!("/{rest}"))
    } else if pattern.is_empty() || pattern.starts_with(['/', '*']) {
        Glob::new(&pattern)
    } else if pattern.starts_with('?') {
        Glob::new(&format!("*{pattern}"))
    } else {
        Glob::new(&format!("*/{pattern}"))
    }
}

impl Scope {
    /// With no `hosts`, those of the seeds are allowed.
    pub fn new(seeds: &[Target], hosts: &[String], include: &[String], exclude: &[String]) -> Self {
        let hosts: Vec<String> =
            if hosts.is_empty() { seeds.iter().map(Target::host).collect() } else { hosts.to_vec() };
        let globs = |patterns: &[String]| patterns.iter().map(|pattern| glob(pattern, &hosts)).collect();
        Self { include: globs(include), exclude: globs(exclude), hosts }
    }

    /// The hosts that may be requested.
    pub fn hosts(&self) -> &[String] {
        &self.hosts
    }

    pub(crate) fn has_host(&self, target: &Target) -> bool {
        let host = target.host();
        let default_port = if target.url().scheme() == "https" { ":443" } else { ":80" };
        self.hosts.iter().any(|entry| *entry == host || entry.strip_suffix(default_port) == Some(&host))
    }

    /// A recorded URL, whose host has lost its case, as the allowlist spells it. `None` if it is on no listed host.
    pub fn respell(&self, url: &str) -> Option<Target> {
        let target = Target::parse(url).ok()?;
        let spellings =
            self.hosts.iter().filter_map(|host| target.join(&format!("//{host}{}", target.path_and_query())).ok());
        spellings.into_iter().find(|spelled| spelled.url() == target.url())
    }

    /// Says why a URL may not be requested. Path filters do not bind seeds.
    pub fn check(&self, target: &Target, is_seed: bool) -> Result<(), Skip> {
        if !self.has_host(target) {
            return Err(Skip::OtherHost(target.host()));
        }
        let path = decoded(&target.clean_path_and_query());
        // `/help` and `/help/` are one page, so a filter that names either means both.
        let twin = path.strip_suffix('/').map_or_else(|| format!("{path}/"), str::to_owned);
        let forms = [path, twin, decoded(target.path_and_query())];
        let matches = |globs: &[Glob]| globs.iter().any(|glob| forms.iter().any(|form| glob.matches(form)));
        match () {
            () if is_seed => Ok(()),
            () if matches(&self.exclude) => Err(Skip::Excluded),
            () if !self.include.is_empty() && !matches(&self.include) => Err(Skip::NotIncluded),
            () if target.is_asset() => Err(Skip::Asset),
            () => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn scope(hosts: &[&str], include: &[&str], exclude: &[&str]) -> Scope {
        let [hosts, include, exclude] =
            [hosts, include, exclude].map(|list| list.iter().map(|s| s.to_string()).collect::<Vec<_>>());
        Scope::new(&[], &hosts, &include, &exclude)
    }

    fn allows(scope: &Scope, url: &str) -> bool {
        scope.check(&Target::parse(url).unwrap(), false).is_ok()
    }

    #[test]
    fn hosts_match_exactly_but_for_default_ports() {
        let scope = scope(&["a.test", "B.test:80"], &[], &[]);
        for url in ["https://a.test:443/", "http://B.test/"] {
            assert!(allows(&scope, url), "{url}");
        }
        for url in ["http://www.a.test/", "http://A.test/", "http://a.test:8080/", "http://b.test/"] {
            assert!(!allows(&scope, url), "{url}");
        }
        assert_eq!(scope.respell("http://b.test/x?y").unwrap().to_string(), "http://B.test/x?y");
        assert_eq!(scope.respell("http://c.test/x"), None);
    }

    #[test]
    fn a_session_id_hides_nothing_from_the_filters() {
        let scope = scope(&["a.test"], &[], &["*.pdf", "/fees"]);
        for path in ["/x.pdf;jsessionid=1", "/fees?utm_source=a", "/seal.png;jsessionid=1"] {
            assert!(!allows(&scope, &format!("http://a.test{path}")), "{path}");
        }
    }

    #[test]
    fn a_filter_may_be_a_whole_address_or_lack_its_first_slash() {
        let scope = scope(&["a.test"], &[], &["https://www.a.test/fees/", "a.test/news/*", "hours", "old/2019*"]);
        for path in ["/fees", "/news/1", "/hours", "/clerk/hours/", "/old/2019-fees"] {
            assert!(!allows(&scope, &format!("http://a.test{path}")), "{path}");
        }
        for path in ["/", "/fees/waiver", "/after-hours"] {
            assert!(allows(&scope, &format!("http://a.test{path}")), "{path}");
        }
    }

    #[test]
    fn exclusion_wins_and_sees_the_query() {
        let scope = scope(&["a.test"], &["/guía/*"], &["*?print=*"]);
        let allowed = ["/gu%C3%ADa/a/b", "/guía", "/guía/a?print=1", "/news"]
            .map(|path| allows(&scope, &format!("http://a.test{path}")));
        assert_eq!(allowed, [true, true, false, false]);
    }
}
