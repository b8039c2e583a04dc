//! Plain text and Markdown.

use citewell_extract::{ExtractError, Format};

use super::{error, markdown, read};

#[test]
fn wrapped_sentences_are_joined_and_other_lines_are_not() {
    let text = "The fee is due when\r\nthe petition is filed.\r\n\r\n\r\nClerk\r\n12 Elm Street\r\n\x0Ca) Cash\r\nb) Check\x1A";
    let expected = "The fee is due when the petition is filed.\n\nClerk\n12 Elm Street\n\na) Cash\nb) Check";
    assert_eq!(markdown(text, Format::Text), expected);
}

#[test]
fn lines_with_tabs_are_a_table() {
    assert_eq!(
        markdown("Service\tFee\nFiling\t$435", Format::Text),
        "| Service | Fee |\n| --- | --- |\n| Filing | $435 |"
    );
}

#[test]
fn white_space_is_no_text() {
    assert!(matches!(error("\u{FEFF} \r\n\t", Format::Text), ExtractError::NoText(_)));
}

#[test]
fn markdown_is_reduced_to_the_plain_dialect() {
    let source = "---\ntitle: \"Fee guide\"\nlayout: page\n---\nFees\n====\n\n\
                  It costs ~~$395~~ **\\$435**,\nsee [the rule](/rule) &amp; <b>form</b> <case number>.\n\n\
                  3) File\n   * By mail\n4) Serve\n\nA | B\n--|--\n`x` | 1\n\n    a  *b*\n\n<p>Pay at the window.</p>";
    let extracted = read(source, Format::Markdown);
    let expected = "# Fees\n\nIt costs $435, see the rule & form <case number>.\n\n3. File\n  - By mail\n4. Serve\n\n\
                    | A | B |\n| --- | --- |\n| x | 1 |\n\n```\na  *b*\n```\n\nPay at the window.";
    assert_eq!((extracted.title.as_deref(), &*extracted.text()), (Some("Fee guide"), expected));
}

#[test]
fn prose_between_two_rules_is_not_taken_for_settings() {
    assert!(markdown("Fees\n\n---\nThe fee is $435.\n---\n", Format::Markdown).contains("The fee is $435."));
}
