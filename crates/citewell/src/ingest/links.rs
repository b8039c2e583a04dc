//! From a document's links, as written, to addresses that are safe to give a visitor.

use citewell_crawl::Target;
use citewell_extract::{Extracted, TextLink};
use citewell_store::ChunkLink;
use url::Url;

/// Makes every link absolute, and drops those that cannot be. `page` is where the document was served, if anywhere.
pub(super) fn resolve(text: &mut Extracted, page: Option<&Target>) {
    let stated = text.base.as_ref().and_then(|base| join(page, base));
    let base = stated.as_ref().or(page);
    for part in &mut text.parts {
        let written = std::mem::take(&mut part.links).into_iter();
        part.links =
            written.filter_map(|link| Some(TextLink { target: address(&link.target, base)?, ..link })).collect();
    }
}

fn join(base: Option<&Target>, reference: &str) -> Option<Target> {
    base.map_or_else(|| Target::parse(reference), |base| base.join(reference)).ok()
}

/// `None` unless it is of the web, e-mail or the telephone.
fn address(written: &str, base: Option<&Target>) -> Option<String> {
    if let Some(target) = join(base, written) {
        // The crawl's own session id is left out, and the place within the page is put back.
        let mut url = Url::parse(&target.shareable()).ok()?;
        url.set_fragment(written.split_once('#').map(|(_, place)| place).filter(|place| !place.is_empty()));
        return Some(url.into());
    }
    let url = Url::parse(written).ok()?;
    let recipient = url.as_str().split_once(':')?.1.trim_start_matches(['/', ' ']);
    match url.scheme() {
        "mailto" if url.path().contains('@') || recipient.starts_with(char::is_alphanumeric) => {
            Some(format!("mailto:{}", recipient.replace(' ', "%20")))
        }
        "tel" if recipient.contains(|c: char| c.is_ascii_digit()) => {
            Some(format!("tel:{}", recipient.replace(' ', "")))
        }
        _ => None,
    }
}

/// A resolved link, as the store takes it.
pub(super) fn to_stored(link: TextLink) -> ChunkLink {
    ChunkLink { text: link.text, url: link.target, span: link.span }
}

pub fn from_stored(link: ChunkLink) -> TextLink {
    TextLink { text: link.text, target: link.url, span: link.span }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_web_mail_and_telephones_have_addresses() {
        let page = Target::parse("https://court.test/forms/").unwrap();
        for (written, expected) in [
            ("fee waiver.pdf#page=2", Some("https://court.test/forms/fee%20waiver.pdf#page=2")),
            ("../pay;jsessionid=1F?case=7&utm_source=x", Some("https://court.test/pay?case=7")),
            ("//pay.test", Some("https://pay.test/")),
            ("MAILTO: clerk@court.test?subject=My case", Some("mailto:clerk@court.test?subject=My%20case")),
            ("tel:+1 555 010-0142", Some("tel:+1555010-0142")),
            ("mailto:?subject=Look at this page", None),
            ("tel:", None),
            ("java\tscript:alert(1)", None),
            ("data:text/html,hello", None),
            ("file:///C:/forms/a.pdf", None),
            ("https://clerk:secret@court.test/", None),
        ] {
            assert_eq!(address(written, Some(&page)).as_deref(), expected, "{written}");
        }
        assert_eq!(address("forms/a.pdf", None), None);
    }
}
