//! Which of a passage's words are quoted.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::fakes::*;

const FEES: &str = "# Fees\n\n| Filing | Fee |\n| --- | --- |\n| Appeal | $775 |\n| Name change | $435 |";
const PROCEDURE: &str =
    "We are closed on Sundays.\n\nTo file:\n\n1. Fill it in.\n2. Sign it.\n3. Pay.\n\nParking is free.";

#[test]
fn the_answer_is_the_unit_that_was_pointed_at_and_what_it_needs() {
    for (text, pointed_at, expected) in [
        ("# Jury\n\nBring a book. Jurors get $43. Parking is near.", "$43", "Jury\nJurors get $43."),
        (FEES, "Name", "Fees\nFiling: Name change; Fee: $435"),
        (PROCEDURE, "Sign", "To file:\n1. Fill it in.\n2. Sign it.\n3. Pay."),
        (PROCEDURE, "To file", "To file:\n1. Fill it in.\n2. Sign it.\n3. Pay."),
        (
            "Step 1: Fill it in.\n\nStep 2: Sign it.\n\nParking is free.",
            "Sign",
            "Step 1: Fill it in.\nStep 2: Sign it.",
        ),
        (
            "1. Fill it in.\n\nUse ink.\n\n2. Sign it.\n\nParking is free.",
            "Sign",
            "1. Fill it in.\nUse ink.\n2. Sign it.",
        ),
        (
            "## Step 1\n\nFill it in.\n\n## Step 2\n\nSign it.\n\n## Parking\n\nIt is free.",
            "Sign",
            "Step 1\nFill it in.\nStep 2\nSign it.",
        ),
        ("Can I park?\n\nYes, for $2.\n\nCan I eat?\n\nOnly outside.", "outside", "Can I eat?\nOnly outside."),
        (
            "Write to this address:\n\n4 Quarry Street\n\nWe like letters.",
            "Write",
            "Write to this address:\n4 Quarry Street",
        ),
        ("The fee is waived if you\n\nreceive benefits.", "benefits", "The fee is waived if you receive benefits."),
        ("Answer within thirty [30] days.", "days", "Answer within thirty (30) days."),
    ] {
        assert_eq!(Fake::site(&[text]).pointing_at(pointed_at).answer("?"), format!("{expected} [1]"), "{text}");
    }
}

#[test]
fn of_rows_that_read_alike_the_one_that_the_question_names_is_given() {
    let fake = Fake::site(&[FEES]).reading("", "Appeal", 2.5).reading("", "Name", 2.0);
    assert_eq!(fake.answer("name change fee"), "Fees\nFiling: Name change; Fee: $435 [1]");
}

#[test]
fn a_citation_has_the_row_as_the_document_has_it() {
    let reply = Fake::site(&[FEES]).pointing_at("Name").reply(&["?"]);
    assert_eq!(reply.citations[0].quote, "| Name change | $435 |");
}

#[test]
fn a_procedure_is_completed_from_the_next_passage_of_its_own_document() {
    let mut fake = Fake::site(&["To file:\n\n1. Fill it in.\n2. Sign it.", "3. Pay."]).pointing_at("To file");
    assert_eq!(fake.answer("?"), "To file:\n1. Fill it in.\n2. Sign it. [1]");
    fake.passages[1].document_id = "0".into();
    assert_eq!(fake.answer("?"), "To file:\n1. Fill it in.\n2. Sign it.\n3. Pay. [1]");
}

#[test]
fn a_second_passage_is_quoted_only_while_the_first_is_in_doubt() {
    for (first, expected) in [(SURE, "Room 1 is it. [1]"), (0.5, "Room 1 is it. [1]\n\nRoom 2 is it. [2]")] {
        let fake =
            Fake::site(&["Room 1 is it.", "Room 2 is it."]).reading("", "Room 1", first).reading("", "Room 2", 0.4);
        assert_eq!(fake.answer("?"), expected);
    }
}

#[test]
fn a_passage_that_two_pages_share_cites_both() {
    let mut fake = Fake::site(&["Jurors get $43.", "Jurors get $43."]).pointing_at("$43");
    fake.passages[1].digest = 0;
    assert_eq!(fake.answer("?"), "Jurors get $43. [1][2]");
}

#[test]
fn a_brief_answer_is_whole_or_says_where_the_rest_is() {
    let mut fake = Fake::site(&["Pay at the window on the first floor. Pay by mail with a check or a money order."])
        .pointing_at("Pay");
    fake.passages[0].source_url = Some("https://c.test/p".into());
    for (max_chars, expected) in [
        (160, "Pay at the window on the first floor. Pay by mail with a check or a money order.\nhttps://c.test/p"),
        (80, "Pay at the window on the first floor. Pay by mail with a check or a money order."),
        (70, "Pay at the window on the first floor. ...\nhttps://c.test/p"),
        (30, "https://c.test/p"),
    ] {
        assert_eq!(fake.brief_answer("?", max_chars), expected);
    }
}

/// Markdown of every kind of block, in any order.
fn pages() -> impl Strategy<Value = String> {
    let block = "(# |## |- |[1-3]\\. |Step [1-3]: )?[A-Za-zé]{1,8}( [a-z$0-9]{1,8}){0,6}[.:?]?|(\\| [a-z]{0,4} \\| [a-z$0-9]{1,4} \\|\n){1,4}";
    prop::collection::vec(block, 1..10).prop_map(|blocks| blocks.join("\n\n"))
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(13), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_quote_is_a_slice_of_its_passage(text in pages(), pointed_at in "[a-z]") {
        for citation in Fake::site(&[&text]).pointing_at(&pointed_at).reply(&["?"]).citations {
            prop_assert!(text.contains(&citation.quote), "{citation:?}");
        }
    }

    #[test]
    fn a_brief_answer_keeps_to_its_length(text in pages(), pointed_at in "[a-z]", max_chars in 20..200_usize) {
        let answer = Fake::site(&[&text]).pointing_at(&pointed_at).brief_answer("?", max_chars);
        prop_assert!(!answer.is_empty() && answer.chars().count() <= max_chars, "{answer}");
    }
}
