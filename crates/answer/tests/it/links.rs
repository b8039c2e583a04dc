//! Which of a page's links a citation carries.

use citewell_answer::Passage;
use citewell_extract::{Format, chunk, extract};

use crate::fakes::*;

const PAY: &str = "<p><a class=btn href=pay>Pay now</a></p>";

/// A site of one page, or of two that say the same.
fn site(pages: &[&str]) -> Fake {
    let mut fake = Fake::site(&[]);
    for (page, markup) in pages.iter().enumerate() {
        let text = extract(format!("<main><h1>Court</h1>{markup}").as_bytes(), Format::Html, None).unwrap();
        for (position, chunk) in chunk(&text).into_iter().enumerate() {
            fake.passages.push(Passage {
                number: fake.passages.len() as i64,
                digest: position as i64,
                heading: chunk.heading,
                text: chunk.text,
                links: chunk.links,
                document_id: page.to_string(),
                ..Passage::default()
            });
        }
    }
    fake
}

/// For each citation, the addresses of its links.
fn cited(fake: Fake, pointed_at: &str) -> Vec<String> {
    let citations = fake.pointing_at(pointed_at).reply(&["?"]).citations.into_iter();
    citations.map(|citation| citation.links.into_iter().map(|link| link.url).collect::<Vec<_>>().join(" ")).collect()
}

#[test]
fn a_citation_has_the_links_in_its_words_and_those_that_follow_them() {
    let forms = "<table><tr><th>Form<th>File<tr><td>Petition<td><a href=a.pdf>PDF</a>\
                 <tr><td>Answer<td><a href=b.pdf>PDF</a><tr><td>Order<td><a href=c.pdf>PDF</a></table>";
    for (markup, pointed_at, expected) in [
        ("<p>See the <a href=map>map</a>. Then <a href=mail>write</a> to the clerk.</p>", "clerk", "mail"),
        (&format!("<p>Cards are taken. Cash is too. See <a href=map>the map</a> first.</p>{PAY}"), "Cards", "pay"),
        (&format!("<p>Cards are taken.</p><p>Fines are due today.</p>{PAY}"), "Cards", ""),
        (&format!("<p>Fines are due today.</p>{PAY}<p>Cards are taken.</p>"), "Cards", ""),
        ("<p>Interpreters are free.</p><p><a href=ask>Request an interpreter</a></p>", "free", "ask"),
        ("<p>Interpreters are free.</p><p>Parking is shown on the <a href=map>map</a>.</p>", "free", ""),
        ("<p>Interpreters are free.</p><h2><a href=map>Parking</a></h2><p>Use lot B.</p>", "free", ""),
        ("<h2><a href=w.pdf>Fee waiver</a></h2><p>For those who cannot pay.</p>", "cannot", "w.pdf"),
        ("<p><a href=a.pdf>Petition</a></p><p><a href=b.pdf>Answer</a></p>", "Petition", "a.pdf"),
        (forms, "Answer", "b.pdf"),
    ] {
        assert_eq!(cited(site(&[markup]), pointed_at), [expected], "{markup}");
    }
}

#[test]
fn a_link_is_found_behind_the_passages_before_its_own() {
    let filler = "<p>The <a href=map>building</a> has ramps at every door, and lifts to every floor.</p>";
    let earlier: String = (1..40).map(|floor| format!("<h2>Floor {floor}</h2>{filler}")).collect();
    let fake = site(&[&format!("{earlier}<h2>Fines</h2><p>Cards are taken.</p>{PAY}")]);
    assert!(fake.passages.len() > 1);
    assert_eq!(cited(fake, "Cards"), ["pay"]);
}

#[test]
fn each_page_that_says_the_same_has_its_own_links() {
    let page = |target: &str| format!("<p>Cards are taken <a href={target}>online</a>.</p>");
    assert_eq!(cited(site(&[&page("civil"), &page("traffic")]), "Cards"), ["civil", "traffic"]);
}
