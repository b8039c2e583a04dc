//! Links, which are kept beside the text.

use citewell_extract::{Chunk, Format, chunk, extract};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::files::build::{Pdf, at, docx, open_document, run};

const PROSE: &str = "<p>Fines can be paid at the window, by mail or online, on any day before they fall due.</p>";

fn chunks(file: impl AsRef<[u8]>, format: Format) -> Vec<Chunk> {
    chunk(&extract(file.as_ref(), format, None).unwrap())
}

/// The text with each link as `[words](target)`, and each button as `{words}(target)`.
fn marked(chunk: &Chunk) -> String {
    let mut text = chunk.text.clone();
    for link in chunk.links.iter().rev() {
        let words = &chunk.text[link.span.clone()];
        let shown = if words.is_empty() { format!("{{{}}}", link.text) } else { format!("[{words}]") };
        text.replace_range(link.span.clone(), &format!("{shown}({})", link.target));
    }
    text
}

fn read(file: impl AsRef<[u8]>, format: Format) -> String {
    chunks(file, format).iter().map(marked).collect::<Vec<_>>().join("\n\n")
}

/// What follows a paragraph of prose.
fn after_prose(markup: &str) -> String {
    let text = read(format!("<main><h1>Fines</h1>{PROSE}{markup}</main>"), Format::Html);
    text.split_once("fall due.").unwrap().1.trim().to_owned()
}

#[test]
fn a_link_covers_its_own_words() {
    for (markup, expected) in [
        ("<p>Read the form. Get the <a href=a.pdf> form </a>now.</p>", "Read the form. Get the [form](a.pdf) now."),
        ("<ol><li><a href=a.pdf>Petition</a><li>Sign it</ol>", "1. [Petition](a.pdf)\n2. Sign it"),
        ("<h2><a href=/waiver>Fee waiver</a></h2><p>It is free.</p>", "## [Fee waiver](/waiver)\n\nIt is free."),
        ("<p>Please <a href=mailto:a@court.test>write</a>.</p>", "Please [write](mailto:a@court.test)."),
        ("<p>Or <a href=/cdn-cgi/l/email-protection#016041632f62>write</a>.</p>", "Or [write](mailto:a@b.c)."),
        ("<p>See <a href=# onclick=\"window.open('/map')\">the map</a>.</p>", "See [the map](/map)."),
        ("<p>See <a href=#fees>below</a> or <a href='javascript:go()'>here</a>.</p>", "See below or here."),
    ] {
        assert_eq!(after_prose(markup), expected);
    }
}

#[test]
fn a_link_around_a_card_is_named_by_its_heading() {
    let card = format!("<main>{PROSE}<a href=/plans><h2>Payment plans</h2><p>Pay over six months.</p></a></main>");
    assert_eq!(chunks(card, Format::Html)[0].links[0].text, "Payment plans");
}

#[test]
fn a_button_gives_the_text_no_words_and_follows_what_stands_before_it() {
    for button in [
        "<p><a class='btn btn-primary' href=/pay>Pay now</a></p>",
        "<a href=/pay><button>Pay now</button></a>",
        "<button onclick=\"location.href='/pay'\">Pay now</button>",
        "<input type=button value='Pay now' onclick=\"location='/pay'\">",
        "<p><a href=/pay><img src=pay.png alt='Pay now'></a></p>",
    ] {
        assert_eq!(after_prose(button), "{Pay now}(/pay)", "{button}");
    }
    assert_eq!(after_prose("<p><a href=/fines>Learn more</a></p>"), "{Learn more}(/fines)");
    let twice =
        "<p><a href=/civil>Pay here</a></p><p>Traffic fines go elsewhere.</p><p><a href=/traffic>Pay here</a></p>";
    assert_eq!(after_prose(twice), "[Pay here](/civil)\n\nTraffic fines go elsewhere.{Pay here}(/traffic)");
}

#[test]
fn a_button_in_a_block_of_its_own_after_the_text_is_no_menu() {
    let page = format!("<main><div><h1>Fines</h1>{PROSE}</div><div><a href=/pay>Pay now</a></div></main>");
    assert!(read(page, Format::Html).ends_with("fall due.{Pay now}(/pay)"));
}

#[test]
fn furniture_and_what_is_hidden_or_struck_have_no_links() {
    for markup in [
        "<nav><a class=btn href=/home>Home</a></nav>",
        "<div class=social><a href=https://social.test><img alt=Follow></a></div>",
        "<p><a href=https://social.test>Share this page</a></p>",
        "<p hidden><a class=btn href=/old>Pay now</a></p>",
        "<a hidden href=/old><img alt='Pay now'></a>",
        "<button style='display:none' onclick=\"location='/old'\">Pay now</button>",
        "<p><del><a href=/old>The old form</a></del></p>",
    ] {
        assert_eq!(after_prose(markup), "", "{markup}");
    }
}

#[test]
fn each_row_keeps_its_own_link_in_every_chunk_of_a_long_table() {
    let row = |form| {
        let icon = format!("<a href=/es/{form}.pdf><img alt=Spanish></a>");
        format!("<tr><td>Form | {form}<td><a href=/{form}.pdf>Download</a><td>{icon}")
    };
    let rows: String = (100..200).map(row).collect();
    let chunks = chunks(format!("<table><tr><th>Form<th>File<th>{rows}</table>"), Format::Html);
    let text = chunks.iter().map(marked).collect::<Vec<_>>().join("\n");
    assert!(chunks.len() > 1);
    for form in 100..200 {
        let expected = format!("| Form \\| {form} | [Download](/{form}.pdf){{Spanish}}(/es/{form}.pdf) |");
        assert!(text.contains(&expected), "{expected} is not in {text}");
    }
}

#[test]
fn markdown_keeps_its_links() {
    let file = "# [Forms](/forms)\n\nUse   [this *form*](a.pdf) or <a@court.test>.\n\n- [Petition][p]\n\n\
                | Form | File |\n|-|-|\n| Answer | [PDF](b.pdf) |\n\n[p]: p.pdf";
    let expected = "# [Forms](/forms)\n\nUse [this form](a.pdf) or [a@court.test](mailto:a@court.test).\n\n\
                    - [Petition](p.pdf)\n\n| Form | File |\n| --- | --- |\n| Answer | [PDF](b.pdf) |";
    assert_eq!(read(file, Format::Markdown), expected);
}

#[test]
fn word_processor_documents_keep_their_links() {
    let field = format!(r#"<w:fldSimple w:instr='HYPERLINK "https://pay.test/"'>{}</w:fldSimple>"#, run("online"));
    let rtf = r#"{\rtf1 Pay:{\field{\*\fldinst HYPERLINK "https://pay.test/"}{\fldrslt online}}\par}"#;
    let anchor = "<text:a xmlns:xlink='http://www.w3.org/1999/xlink' xlink:href='https://pay.test/'>online</text:a>";
    for (file, format) in [
        (docx(&format!("<w:p>{}{field}</w:p>", run("Pay:"))), Format::Docx),
        (rtf.into(), Format::Rtf),
        (open_document("text", &format!("<text:p>Pay:{anchor}</text:p>")), Format::Odt),
    ] {
        assert_eq!(read(file, format), "Pay:[online](https://pay.test/)");
    }
}

#[test]
fn a_pdf_link_goes_to_the_words_under_it_and_not_to_their_like() {
    let link = "/Annots [<< /Subtype /Link /Rect [128 658 170 670] /A << /S /URI /URI (https://pay.test/) >> >>]";
    let page = at(72, 0, "Read the rules online first.") + &at(72, 5, "Then pay the online fee.");
    let text = read(Pdf::default().page_with(link, &page).bytes(), Format::Pdf);
    assert_eq!(text, "Read the rules online first.\n\nThen pay the [online](https://pay.test/) fee.");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(14), failure_persistence: None, ..Default::default() })]

    #[test]
    fn every_link_lies_within_its_chunk(
        markup in "(<a href=x>|</a>|<a href=y><img alt=z></a>|<table>|<tr>|<td>|<td rowspan=2>|<th>|<li>|<h2>|<pre>|<p>|[ é|1.\u{ad}]{1,4}|(word ){1,90}){1,40}"
    ) {
        for chunk in extract(markup.as_bytes(), Format::Html, Some("utf-8")).iter().flat_map(chunk) {
            prop_assert!(chunk.links.iter().all(|link| chunk.text.get(link.span.clone()).is_some()), "{chunk:?}");
        }
    }
}
