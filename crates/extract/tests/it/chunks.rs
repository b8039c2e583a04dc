//! Cutting Markdown into chunks.

use citewell_extract::{Chunk, Extracted, Part, chunk};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

fn chunk_parts(parts: &[(Option<u32>, &str)]) -> Vec<Chunk> {
    let parts =
        parts.iter().map(|&(page, markdown)| Part { page, markdown: markdown.to_owned(), links: Vec::new() }).collect();
    chunk(&Extracted { parts, ..Extracted::default() })
}

fn chunk_text(markdown: &str) -> Vec<Chunk> {
    chunk_parts(&[(None, markdown)])
}

/// About 40 characters for each sentence.
fn prose(sentences: usize) -> String {
    vec!["The clerk files the petition in a day."; sentences].join(" ")
}

fn headings(chunks: &[Chunk]) -> Vec<&str> {
    chunks.iter().map(|chunk| &*chunk.heading).collect()
}

#[test]
fn a_section_starts_with_its_headings_and_is_cut_between_sentences() {
    let chunks = chunk_text(&format!("# Fees\n\n## Civil\n\n{}\n\n## Family\n\n{}", prose(40), prose(10)));
    assert_eq!(headings(&chunks), ["Fees > Civil", "Fees > Civil", "Fees > Family"]);
    assert!(chunks[0].text.starts_with("# Fees\n\n## Civil\n\nThe clerk"));
    assert!(chunks.iter().all(|chunk| chunk.text.ends_with("day.")));
}

#[test]
fn small_sections_share_a_chunk_under_their_common_heading() {
    assert_eq!(headings(&chunk_text("# Fees\n\n## Civil\n\n$30\n\n## Family\n\n$40")), ["Fees"]);
}

#[test]
fn headings_carry_across_numbered_pages_only() {
    let chunks = chunk_parts(&[(Some(1), "# Fees"), (Some(2), "$30"), (Some(3), "$40"), (None, "418 Quarry Road")]);
    assert_eq!(headings(&chunks), ["Fees", "Fees", ""]);
    assert_eq!(chunks.iter().map(|chunk| chunk.page).collect::<Vec<_>>(), [Some(2), Some(3), None]);
}

#[test]
fn a_heading_stands_alone_only_where_it_would_be_lost() {
    assert_eq!(chunk_text(&format!("{}\n\n# Notes", prose(20))).len(), 1);
    assert_eq!(chunk_text("# Closed today")[0].text, "# Closed today");
    assert_eq!(chunk_parts(&[(Some(1), "# Closed today"), (Some(2), "# Fees\n\n$30")]).len(), 2);
}

#[test]
fn a_list_stays_whole_with_its_lead_in() {
    let list = format!("Bring these:\n\n{}", ["- A copy of the summons. It is blue."; 12].join("\n"));
    assert_eq!(chunk_text(&format!("{}\n\n{list}", prose(20)))[1].text, list);
}

#[test]
fn a_long_table_repeats_its_caption_and_header() {
    let head = "Filing fees\n\n| Form | Fee |\n| --- | --- |\n";
    let rows: Vec<String> = (0..100_000).map(|n| format!("| Form {n} | ${n} |")).collect();
    let chunks = chunk_text(&format!("{head}{}", rows.join("\n")));
    assert!(chunks.iter().flat_map(|chunk| chunk.text.strip_prefix(head).unwrap().lines()).eq(&rows));
    assert!(chunks.iter().all(|chunk| chunk.text.len() <= 1000));
}

#[test]
fn one_enormous_line_is_cut_like_any_other() {
    for (start, unit) in [("", "é"), ("# ", "word "), ("| ", "Stop. ")] {
        let line = format!("{start}{}", unit.repeat(10_000_000 / unit.len()));
        assert!(chunk_text(&line).iter().all(|chunk| chunk.text.chars().count() <= 1200));
    }
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::with_cases(128) })]

    #[test]
    fn chunks_are_short_slices_that_cover_the_text(
        lines in prop::collection::vec(r"(#{1,3} |- |  1\. |\| |```|)([a-zÉ法]{1,12}[.?]? ){1,3}(([A-Za-z]{1,9}\.? ){0,250})?\n?", 1..20)
    ) {
        let markdown = lines.join("\n");
        let mut rest = &*markdown;
        for chunk in chunk_text(&markdown) {
            prop_assert!(chunk.text.chars().count() <= 1200);
            let after = rest.trim_start().strip_prefix(chunk.text.trim_start());
            prop_assert!(after.is_some(), "{:?} is not next", chunk.text);
            rest = after.unwrap();
        }
        prop_assert_eq!(rest.trim(), "");
    }
}
