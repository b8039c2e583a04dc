//! A URL in its three forms: as it is requested, as it is cited, and as it is recorded and compared.

use std::borrow::Cow;
use std::fmt;

use encoding_rs::{Encoding, UTF_8};
use url::{Host, ParseError, Position, Url};

use crate::Refusal;

const SESSION_PARAMETERS: &[&str] =
    &["jsessionid", "phpsessid", "cfid", "cftoken", "oscsid", "zenid", "asp.net_sessionid"];
/// Courts also have sessions, and sections. These names hold a session id only if the value looks like one.
const AMBIGUOUS_PARAMETERS: &[&str] = &["sid", "sessid", "sessionid", "session_id"];

const ASSET_EXTENSIONS: &str = "png jpg jpeg gif webp avif svg ico bmp tif tiff heic eps psd \
    mp3 mp4 m4a m4v mov avi wmv wma wav ogg ogv webm flac flv mkv mpg mpeg aac \
    zip gz tgz bz2 xz 7z rar tar dmg iso exe msi apk jar js mjs css map woff woff2 ttf otf eot";

/// An `http` or `https` URL, with its host as somebody spelled it: the allowlist tells `Court.gov` from `court.gov`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Target {
    url: Url,
    name: String,
}

impl Target {
    /// Longer URLs are not followed.
    pub const MAX_LENGTH: usize = 2048;

    /// Reads an absolute URL.
    pub fn parse(text: &str) -> Result<Self, Refusal> {
        let url = Url::parse(text).map_err(|error| match (error, scheme(text)) {
            (ParseError::RelativeUrlWithoutBase, _) => Refusal::Scheme(String::new()),
            (_, Some(scheme)) if !matches!(scheme.as_str(), "http" | "https") => Refusal::Scheme(scheme),
            _ => Refusal::NoHost,
        })?;
        // Browsers take the first word of `http:///path` for a host, but nobody who types that means one.
        let has_authority = text.split_once("://").is_some_and(|(_, rest)| !rest.starts_with('/'));
        Self::new(url, spelled_host(text)).and_then(|target| has_authority.then_some(target).ok_or(Refusal::NoHost))
    }

    /// Resolves a link or `Location` found at this URL. A relative one inherits the spelling of the host.
    pub fn join(&self, reference: &str) -> Result<Self, Refusal> {
        self.join_in(reference, UTF_8)
    }

    /// Browsers send a link's query in the encoding of its page.
    pub(crate) fn join_in(&self, reference: &str, encoding: &'static Encoding) -> Result<Self, Refusal> {
        let encode: &dyn Fn(&str) -> Cow<'_, [u8]> = &|query| encoding.encode(query).0;
        let parser = Url::options().base_url(Some(&self.url)).encoding_override(Some(encode));
        let url = parser.parse(reference).map_err(|_| Refusal::NoHost)?;
        Self::new(url, spelled_host(reference).or(Some(&self.name)))
    }

    fn new(mut url: Url, spelled: Option<&str>) -> Result<Self, Refusal> {
        if !matches!(url.scheme(), "http" | "https") {
            return Err(Refusal::Scheme(url.scheme().to_owned()));
        }
        if !url.username().is_empty() || url.password().is_some() {
            return Err(Refusal::Credentials);
        }
        url.set_fragment(None);
        if url.as_str().len() > Self::MAX_LENGTH {
            return Err(Refusal::TooLong);
        }
        let host = url.host().ok_or(Refusal::NoHost)?.to_owned();
        // The allowlist trusts the spelling, so it must mean the host that will be dialled.
        let spelled = spelled.filter(|spelled| Host::parse(spelled).is_ok_and(|meant| meant == host));
        Ok(Self { name: spelled.map_or_else(|| host.to_string(), str::to_owned), url })
    }

    /// The URL to request.
    pub fn url(&self) -> &Url {
        &self.url
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    /// The host as spelled, with its port unless that is the scheme's default.
    pub fn host(&self) -> String {
        format!("{}{}", self.name, &self.url[Position::AfterHost..Position::AfterPort])
    }

    /// The host with `www.` added or taken away. An address has no twin.
    pub fn twin_host(&self) -> Option<String> {
        let host = self.host();
        self.url.domain().map(|_| host.strip_prefix("www.").map_or_else(|| format!("www.{host}"), str::to_owned))
    }

    /// The identity of the same path on the twin host.
    pub(crate) fn twin(&self) -> Option<String> {
        self.url.domain()?;
        let identity = self.identity();
        let (scheme, rest) = identity.split_once("://")?;
        Some(
            rest.strip_prefix("www.")
                .map_or_else(|| format!("{scheme}://www.{rest}"), |bare| format!("{scheme}://{bare}")),
        )
    }

    /// The URL to give a reader: the one requested, without session ids and tracking tags.
    pub fn shareable(&self) -> String {
        self.cleaned(|path| path)
    }

    /// The form in which URLs are recorded and compared: also without the path's trailing slash.
    pub fn identity(&self) -> String {
        self.cleaned(|path| path.trim_end_matches('/'))
    }

    fn cleaned(&self, trim: fn(&str) -> &str) -> String {
        let segments = self.url.path().split('/').filter(|segment| !is_session_segment(segment)).map(|segment| {
            let keep = |&(at, part): &(usize, &str)| at == 0 || !is_noise(part);
            segment.split(';').enumerate().filter(keep).map(|(_, part)| part).collect::<Vec<_>>().join(";")
        });
        let path = segments.collect::<Vec<_>>().join("/");
        let query = self.url.query().unwrap_or_default().split('&').filter(|pair| !is_noise(pair));
        let query = query.collect::<Vec<_>>().join("&");
        let mark = if query.is_empty() { "" } else { "?" };
        format!("{}{}{mark}{query}", &self.url[..Position::BeforePath], trim(&path))
    }

    pub(crate) fn path_and_query(&self) -> &str {
        &self.url[Position::BeforePath..]
    }

    /// The path and query of [`Self::shareable`].
    pub(crate) fn clean_path_and_query(&self) -> String {
        self.shareable().split_off(self.url[..Position::BeforePath].len())
    }

    pub(crate) fn has_trailing_slash(&self) -> bool {
        self.url.path().ends_with('/')
    }

    /// Whether the path names an image, media, an archive, a script or a style.
    pub(crate) fn is_asset(&self) -> bool {
        let path = self.url.path().split(';').next().unwrap_or_default();
        let extension = path.rsplit_once('.').map_or("", |(_, extension)| extension);
        ASSET_EXTENSIONS.split(' ').any(|asset| asset.eq_ignore_ascii_case(extension))
    }
}

/// Text that [`Target::parse`] turns back into the same target.
impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}://{}{}", self.url.scheme(), self.host(), self.path_and_query())
    }
}

fn scheme(text: &str) -> Option<String> {
    let (scheme, _) = text.trim_start().split_once(':')?;
    scheme.chars().all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c)).then(|| scheme.to_lowercase())
}

fn spelled_host(text: &str) -> Option<&str> {
    let text = text.trim();
    let rest = &text[scheme(text).map_or(0, |scheme| scheme.len() + 1)..];
    let authority = rest.strip_prefix("//")?.split(['/', '\\', '?', '#']).next()?;
    Some(authority.rsplit_once(':').filter(|(_, port)| !port.ends_with(']')).map_or(authority, |(host, _)| host))
}

/// ASP.NET's sessions without cookies: `/(S(lit3py55t21z5v55vlm25s55))/fees.aspx`.
fn is_session_segment(segment: &str) -> bool {
    segment.starts_with('(') && segment.ends_with("))") && segment.contains("S(")
}

fn is_noise(parameter: &str) -> bool {
    let (name, value) = parameter.split_once('=').unwrap_or((parameter, ""));
    let name = name.to_ascii_lowercase();
    let looks_random = value.len() >= 16 && value.bytes().any(|byte| byte.is_ascii_alphabetic());
    name.starts_with("utm_")
        || name.starts_with("aspsessionid")
        || SESSION_PARAMETERS.contains(&name.as_str())
        || (AMBIGUOUS_PARAMETERS.contains(&name.as_str())
            && looks_random
            && value.bytes().all(|b| b.is_ascii_alphanumeric()))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn identity_drops_what_does_not_tell_pages_apart() {
        for (linked, identity) in [
            ("https://Court.test:443/", "https://court.test"),
            ("http://court.test/fees/#waiver", "http://court.test/fees"),
            ("http://court.test/a/;jsessionid=1F?utm_source=x&id=2&PHPSESSID=9", "http://court.test/a?id=2"),
            ("http://court.test/(S(abc123))/a.aspx?sid=0123456789abcdef01", "http://court.test/a.aspx"),
            (
                "http://court.test/Calendar;v=2?sid=12&session_id=2026",
                "http://court.test/Calendar;v=2?sid=12&session_id=2026",
            ),
        ] {
            assert_eq!(Target::parse(linked).unwrap().identity(), identity);
        }
        assert_eq!(Target::parse("http://court.test/jury/?utm_id=1").unwrap().shareable(), "http://court.test/jury/");
    }

    #[test]
    fn hosts_keep_their_spelling_and_relative_links_inherit_it() {
        let page = Target::parse("http://Court.test:8080/a/b").unwrap();
        let host = |link| page.join(link).unwrap().host();
        assert_eq!(
            ["c", "//court.test:8080", "https://WWW.test:443/"].map(host),
            ["Court.test:8080", "court.test:8080", "WWW.test"]
        );
        assert_eq!(host("/\\other.test/"), "other.test");
    }

    #[test]
    fn bad_urls_name_their_fault() {
        assert_eq!(Target::parse("FTP://court.test"), Err(Refusal::Scheme("ftp".into())));
        assert_eq!(Target::parse("http://clerk@court.test"), Err(Refusal::Credentials));
        for url in ["https://", "http:///path", "http://["] {
            assert_eq!(Target::parse(url), Err(Refusal::NoHost));
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 2000, ..ProptestConfig::default() })]

        #[test]
        fn any_link_survives_being_stored(link in "(https?:|HTTP:)?[/\\\\]{0,3}[aB.:@%4é\\[\\] ]{0,8}[a/;?&=#.]{0,8}") {
            if let Ok(target) = Target::parse("http://Court.test/a/").unwrap().join(&link) {
                prop_assert_eq!(Target::parse(&target.to_string()), Ok(target));
            }
        }
    }
}
