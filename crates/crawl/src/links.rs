//! From a page's links, as written, to the URLs that a browser would ask for.

use citewell_extract::Format;
use encoding_rs::{Encoding, UTF_8};

use crate::{Entry, Memo, Target};

/// The parameters in which viewers take the file to show.
const FILE_PARAMETERS: [&str; 6] = ["file", "url", "src", "pdf", "doc", "document"];
const VIEWERS: [&str; 5] = ["viewer", "gview", "pdfjs", "/op/embed.aspx", "/op/view.aspx"];

/// A link that can be followed.
pub(crate) struct Resolved {
    pub entry: Entry,
    pub nofollow: bool,
}

fn base(page: &Target, memo: &Memo) -> Target {
    memo.base.as_ref().and_then(|base| page.join(base).ok()).unwrap_or_else(|| page.clone())
}

pub(crate) fn resolve(page: &Entry, memo: &Memo) -> Vec<Resolved> {
    let base = base(&page.target, memo);
    let encoding = memo.encoding.as_ref().and_then(|name| Encoding::for_label(name.as_bytes())).unwrap_or(UTF_8);
    let found_on = page.target.identity();
    let mut resolved = Vec::new();
    for link in &memo.links {
        let Ok(target) = base.join_in(&link.href, encoding) else { continue };
        let file = shown_file(&target);
        // A viewer that scripts build has nothing to say of its own.
        let own = Some(target).filter(|target| !(file.is_some() && is_viewer(target) && is_static(target)));
        for target in [own, file].into_iter().flatten() {
            let entry = Entry::new(target, page.depth + 1, Some(found_on.clone()));
            resolved.push(Resolved { entry: Entry { link_text: link.text.clone(), ..entry }, nofollow: link.nofollow });
        }
    }
    resolved
}

/// The other page that this one calls its canonical. A mere difference of scheme or `www.` makes no other page.
pub(crate) fn canonical(page: &Target, memo: &Memo) -> Option<String> {
    let place = |url: &str| url.split_once("://").map(|(_, rest)| rest.trim_start_matches("www.").to_owned());
    let canonical = base(page, memo).join(memo.canonical.as_ref()?).ok()?.identity();
    (place(&canonical) != place(&page.identity())).then_some(canonical)
}

/// The file that a document viewer at this address shows.
fn shown_file(viewer: &Target) -> Option<Target> {
    let (_, value) = viewer.url().query_pairs().find(|(name, _)| FILE_PARAMETERS.contains(&name.as_ref()))?;
    let file = viewer.join(&value).ok()?;
    let is_rooted = value.starts_with('/') || value.contains("://");
    let is_document = Format::from_filename(file.url().path()).is_some_and(|format| format != Format::Html);
    // A program such as `download.php?file=a.pdf` has folders of its own, so only a static page's paths are the site's.
    ((is_viewer(viewer) && is_rooted) || (is_static(viewer) && is_document)).then_some(file)
}

fn is_viewer(page: &Target) -> bool {
    let path = page.url().path().to_ascii_lowercase();
    VIEWERS.iter().any(|name| path.contains(name))
}

fn is_static(page: &Target) -> bool {
    Format::from_filename(page.url().path()) == Some(Format::Html)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_viewer_gives_away_its_file_and_a_download_script_does_not() {
        for (address, file) in [
            ("http://a.test/lib/web/viewer.html?file=%2Fa.pdf#page=2", Some("http://a.test/a.pdf")),
            ("http://a.test/lib/web/show.html?file=../a.pdf", Some("http://a.test/lib/a.pdf")),
            ("http://b.test/gview?embedded=true&url=http://a.test/get/7", Some("http://a.test/get/7")),
            ("http://a.test/download.php?file=a.pdf", None),
            ("http://a.test/viewer.aspx?doc=12", None),
        ] {
            let shown = shown_file(&Target::parse(address).unwrap());
            assert_eq!(shown.map(|file| file.identity()).as_deref(), file, "{address}");
        }
    }
}
