use citewell_extract::{ExtractError, chunk, html};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::{read, text};

const NESTING_TAGS: [&str; 6] = ["<div>", "<b>", "<ul><li>", "<table><tr><td>", "<sup>", "<blockquote>"];

#[test]
fn tags_that_are_never_closed_do_not_hide_the_text() {
    // Test threads have the 2 MB stack that worker threads do.
    for tag in NESTING_TAGS {
        assert!(text(&format!("{}The fee is <s>$40</s> $45.", tag.repeat(1000))).ends_with("The fee is $45."), "{tag}");
    }
}

#[test]
fn endless_nesting_is_over_the_limit() {
    for tag in NESTING_TAGS {
        let result = html::read(tag.repeat(1_000_000).as_bytes(), None);
        assert!(matches!(result, Err(ExtractError::OverLimit(_))), "{tag}");
    }
}

#[test]
fn absurd_spans_do_not_multiply_the_text() {
    let cell = format!("<th rowspan=0 colspan=99999999999999999999999>{}", "word ".repeat(2000));
    let page = format!("<table><tr>{cell}<th>Fee{}</table>", "<tr><td>Copy<td>$1".repeat(5000));
    let text = text(&page);
    assert!(text.len() < page.len());
    assert_eq!(text.matches("Copy $1").count(), 5000);
}

#[test]
fn a_tag_may_have_any_number_of_attributes() {
    let attributes: String = (0..200_000).map(|n| format!(" a{n}=b class=c")).collect();
    assert_eq!(text(&format!("<p{attributes}>Open daily.")), "Open daily.");
}

fn soup(tags: &'static str, attributes: &'static str) -> impl Strategy<Value = Vec<String>> {
    let tag = proptest::string::string_regex(&format!("</?({tags})( ({attributes}))?>")).unwrap();
    prop::collection::vec(tag, 0..60)
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::with_cases(512) })]

    #[test]
    fn no_word_is_lost_to_misnested_markup(
        tags in soup("p|div|b|h2|ul|ol|li|table|tr|tr|td|td|th|caption|tfoot|dl|dt|summary|pre|br", "colspan=[0-3]|rowspan=[0-3]")
    ) {
        let page: String = tags.iter().enumerate().map(|(n, tag)| format!("{tag} w{n}w ")).collect();
        let text = text(&page);
        for n in 0..tags.len() {
            prop_assert!(text.contains(&format!("w{n}w")), "w{n}w is not in {text}");
        }
    }

    #[test]
    fn any_markup_gives_parts_that_are_not_blank(
        tags in soup(
            "a|nav|main|h1|h2|footer|aside|label|input|noscript|svg|template|select|table|td|li|button|s|frameset",
            "href=/|id=x|class=(menu|related|modal)|role=tab aria-controls=x|aria-expanded",
        ),
        words in prop::collection::vec(r"(\PC{0,9}|Share|Fee \$5|555-0177|Related posts|\x00)", 60),
    ) {
        let page: String = tags.iter().zip(&words).map(|(tag, word)| format!("{tag}{word}")).collect();
        let content = read(&page).content;
        prop_assert!(content.parts.iter().all(|part| !part.markdown.trim().is_empty()));
        prop_assert_eq!(chunk(&content).is_empty(), content.parts.is_empty());
    }
}
