//! Reading order, tables and words on a PDF's page.

use citewell_extract::Format::Pdf as PDF;

use super::build::{Pdf, at, bold, pdf};
use super::markdown;

fn page(drawn: impl IntoIterator<Item = String>) -> String {
    markdown(pdf(&drawn.into_iter().collect::<String>()), PDF)
}

fn column(x: u32, lines: &[&str]) -> Vec<String> {
    lines.iter().zip(2..).filter(|(text, _)| !text.is_empty()).map(|(text, line)| at(x, line, text)).collect()
}

fn across(left: Vec<String>, right: Vec<String>) -> Vec<String> {
    left.into_iter().zip(right).flat_map(<[String; 2]>::from).collect()
}

#[test]
fn two_columns_are_read_one_after_the_other_in_whatever_order_they_are_drawn() {
    let left = [
        "Jurors are paid for each day that they",
        "attend, and may claim the cost of their",
        "travel from the second day onwards.",
    ];
    let right =
        ["Parking is free in the garage on Elm", "for anyone who shows a summons to", "the attendant at the gate."];
    let expected = format!("{}\n\n{}", left.join(" "), right.join(" "));
    let (left, right) = (column(72, &left), column(320, &right));
    assert_eq!(page([left.clone(), right.clone()].concat()), expected);
    assert_eq!(page([right.clone(), left.clone()].concat()), expected);
    assert_eq!(page(across(left, right)), expected);
}

#[test]
fn short_columns_of_sentences_are_not_taken_for_a_table() {
    let left = column(72, &["Jurors report to the clerk in", "Room 210 before eight."]);
    let right = column(320, &["Parking is in the garage on", "Elm Street and is free."]);
    let text = page([left, right].concat());
    assert_eq!(
        text,
        "Jurors report to the clerk in Room 210 before eight.\n\nParking is in the garage on Elm Street and is free."
    );
}

#[test]
fn columns_whose_paragraphs_start_apart_are_no_table_even_if_drawn_in_turns() {
    let left = [
        "Jurors are paid for each day that they",
        "attend, from the second day on.",
        "",
        "Lunch is not provided, but there is a",
        "room on the third floor where you may",
        "eat what you bring with you.",
    ];
    let right = [
        "Parking is free in the garage on Elm",
        "for anyone who shows a summons to",
        "the attendant at the gate before nine",
        "in the morning of that day.",
        "",
        "Buses stop at the door of the court",
        "every ten minutes until six.",
    ];
    let (left, right) = (column(72, &left), column(320, &right));
    let text = page([&left[..2], &right[..4], &left[2..], &right[4..]].concat());
    let starts: Vec<_> = text.split("\n\n").map(|paragraph| &paragraph[..5]).collect();
    assert_eq!(starts, ["Juror", "Lunch", "Parki", "Buses"]);
}

#[test]
fn a_heading_under_two_lists_comes_after_both() {
    let left = column(72, &["Adoption of a child", "Change of a name", "Small claims"]);
    let right =
        column(320, &["Divorce, with or without any", "children of the marriage", "and orders for their support"]);
    let below = vec![bold(72, 6, "To begin"), at(72, 7, &"Bring your papers to the desk. ".repeat(3))];
    let text = page([left, right, below].concat());
    assert!(text.contains("their support\n\n### To begin\n\nBring"), "{text}");
}

#[test]
fn two_columns_of_links_are_lists_unless_each_row_leads_to_one_place() {
    let left = column(72, &["Packet for an adoption", "Packet for a divorce"]);
    let right = column(320, &["Request for a waiver", "Notice of an appeal"]);
    let read = |targets: [&str; 4]| {
        let link = |((x, y), target): ((u32, u32), &str)| {
            format!("<< /Subtype /Link /Rect [{x} {y} {} {}] /A << /URI ({target}) >> >>", x + 150, y + 11)
        };
        let links: String = [(70, 694), (318, 694), (70, 682), (318, 682)].into_iter().zip(targets).map(link).collect();
        let drawn = across(left.clone(), right.clone()).concat();
        markdown(Pdf::default().page_with(&format!("/Annots [{links}]"), &drawn).bytes(), PDF)
    };
    let lists = "Packet for an adoption\nPacket for a divorce\n\nRequest for a waiver\nNotice of an appeal";
    assert_eq!(read(["a", "b", "c", "d"]), lists);
    assert!(read(["a", "a", "b", "b"]).ends_with("| Packet for a divorce | Notice of an appeal |"));
}

#[test]
fn two_bulleted_lists_side_by_side_are_no_table() {
    let left = column(72, &["\\267 Divorce", "\\267 Adoption", "\\267 Eviction"]);
    let right = column(320, &["\\267 Probate", "\\267 Traffic", "\\267 Appeals"]);
    assert_eq!(page(across(left, right)), "- Divorce\n- Adoption\n- Eviction\n- Probate\n- Traffic\n- Appeals");
}

#[test]
fn a_sentence_stays_whole_after_a_larger_question_and_an_item_after_a_full_stop() {
    let question = "BT /B 12 Tf 72 720 Td (What if I cannot come that day?) Tj /F 10 Tf ( Write to the) Tj ET\n";
    let text = page([question.into(), at(72, 1, "clerk for another date.")]);
    assert_eq!(text, "What if I cannot come that day? Write to the clerk for another date.");
    let text = page([at(72, 0, "\\267"), at(90, 0, "Bring your summons to the desk."), at(90, 1, "Wait there.")]);
    assert_eq!(text, "- Bring your summons to the desk. Wait there.");
}

#[test]
fn a_numbered_tick_box_belongs_to_its_line() {
    let mut file = Pdf::default().page(&across(column(72, &["A1.", "A2."]), column(110, &["Pay.", "File."])).concat());
    let encoding = "/Encoding << /Differences [65 /uni2610] >>";
    file.font = Some(format!("<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica {encoding} >>"));
    assert_eq!(markdown(file.bytes(), PDF), "☐1. Pay.\n\n☐2. File.");
}

#[test]
fn a_dot_is_a_bullet_though_its_font_does_not_say_so() {
    let map = "1 begincodespacerange <00> <FF> endcodespacerange 1 beginbfchar <B7> <E123> endbfchar";
    let drawn = across(column(72, &["\\267", "\\267"]), column(86, &["PAY", "FILE"])).concat();
    let mut file =
        Pdf::default().object(&format!("<< /Length {} >>\nstream\n{map}\nendstream", map.len())).page(&drawn);
    file.font = Some("<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /ToUnicode 4 0 R >>".into());
    assert_eq!(markdown(file.bytes(), PDF), "- PAY\n- FILE");
}

#[test]
fn a_table_without_lines_is_read_across_in_whatever_order_it_is_drawn() {
    let labels = column(72, &["Service", "Copy of a judgment", "Notice of an appeal", "Change of a name"]);
    let fees = column(320, &["Fee", "$0.50 for each page", "$775", "No fee"]);
    let expected = "| Service | Fee |\n| --- | --- |\n| Copy of a judgment | $0.50 for each page |\n\
                    | Notice of an appeal | $775 |\n| Change of a name | No fee |";
    assert_eq!(page([labels.clone(), fees.clone()].concat()), expected);
    assert_eq!(page(across(labels, fees)), expected);
}

#[test]
fn a_wrapped_label_stays_with_its_amount_and_leaders_go() {
    let drawn = [
        at(72, 0, "Motion................................$60"),
        at(72, 1, "Petition to change the"),
        at(72, 2, "name of a child . . . . . . . . $435"),
        at(72, 3, "Writ of"),
        at(72, 4, "Execution ...........................$40"),
    ];
    let expected = "| | |\n| --- | --- |\n| Motion | $60 |\n\
                    | Petition to change the name of a child | $435 |\n| Writ of Execution | $40 |";
    assert_eq!(page(drawn), expected);
}

#[test]
fn ruled_lines_say_what_is_one_cell_and_a_tall_label_is_given_to_each_row() {
    let lines = "70 668 330 64 re 170 668 m 170 732 l 300 668 m 300 732 l 70 716 m 400 716 l 170 692 m 400 692 l S\n";
    let cells = [
        (72, 0, "Court"),
        (172, 0, "Service"),
        (302, 0, "Fee"),
        (72, 1, "Probate"),
        (172, 1, "First"),
        (172, 2, "Petition"),
        (302, 2, "$435"),
        (172, 3, "Will"),
        (302, 3, "$50"),
    ];
    let drawn = cells.map(|(x, line, text)| at(x, line, text)).into_iter().chain([lines.into()]);
    let expected =
        "| Court | Service | Fee |\n| --- | --- | --- |\n| Probate | First Petition | $435 |\n| Probate | Will | $50 |";
    assert_eq!(page(drawn), expected);
}

#[test]
fn rotated_pages_and_rotated_text_read_as_upright_ones() {
    let text = at(72, 20, "The filing fee is due when") + &at(72, 21, "the petition is filed.");
    for (rotation, turn) in [(90, ""), (180, ""), (270, ""), (90, "0 1 -1 0 612 0 cm "), (0, "0 -1 1 0 0 792 cm ")] {
        let file = Pdf::default().page_with(&format!("/Rotate {rotation}"), &format!("{turn}{text}")).bytes();
        assert_eq!(markdown(file, PDF), "The filing fee is due when the petition is filed.");
    }
}

#[test]
fn large_type_is_a_heading_and_an_address_keeps_its_lines() {
    let heading = "BT /F 18 Tf 72 740 Td (Contact) Tj ET\n".to_owned();
    let drawn = [heading, at(72, 1, "Office of the Clerk"), at(72, 2, "12 Elm Street")];
    assert_eq!(page(drawn), "# Contact\n\nOffice of the Clerk\n12 Elm Street");
}

#[test]
fn a_hyphen_at_the_end_of_a_line_goes_only_if_it_broke_a_word() {
    let lines = ["Each petition that is filed by a self-", "represented party is a public peti-", "tion."];
    assert_eq!(
        page(column(72, &lines)),
        "Each petition that is filed by a self-represented party is a public petition."
    );
}

#[test]
fn a_struck_amount_is_left_out_and_an_underlined_one_is_not() {
    let lines = "100 723 m 123 723 l 126 718.5 m 149 718.5 l S".to_owned();
    assert_eq!(page([at(72, 0, "Fee:"), at(100, 0, "$395"), at(126, 0, "$435"), lines]), "Fee: $435");
}

#[test]
fn a_footnote_mark_joins_neither_an_amount_nor_a_word() {
    let raised =
        |text: &str, mark: &str| page([format!("BT /F 10 Tf 72 720 Td ({text}) Tj /F 6 Tf 4 Ts ({mark}) Tj ET")]);
    assert_eq!(raised("$435", "1"), "$435^1");
    assert_eq!(raised("$900 or less", "12"), "$900 or less^12");
    assert_eq!(raised("the 4", "th"), "the 4th");
}

#[test]
fn bold_type_is_a_heading_unless_a_sentence_runs_through_it() {
    let drawn = [bold(72, 0, "Who may ask?"), at(72, 1, "Anyone who lives in the county may.")];
    assert_eq!(page(drawn), "### Who may ask?\n\nAnyone who lives in the county may.");
    let drawn =
        [at(72, 0, "Bring your summons and"), bold(72, 1, "The Sworn Statement of Hardship"), at(72, 2, "(Form 9).")];
    assert_eq!(page(drawn), "Bring your summons and The Sworn Statement of Hardship (Form 9).");
}

#[test]
fn text_drawn_twice_for_weight_is_read_once() {
    assert_eq!(
        page([at(72, 0, "Fees are due."), "1 0 0 1 0.3 0 cm ".into(), at(72, 0, "Fees are due.")]),
        "Fees are due."
    );
}

#[test]
fn the_line_numbers_of_pleading_paper_stay_out_of_its_sentences() {
    let numbers = (1..=28).map(|number| at(40, 2 * (number - 1), &number.to_string()));
    let text = [at(72, 4, "The motion to waive the filing fee"), at(72, 6, "is granted.")];
    assert_eq!(page(numbers.chain(text)), "The motion to waive the filing fee is granted.");
}

#[test]
fn words_stay_whole_in_a_font_that_the_file_does_not_hold() {
    let mut file = Pdf::default().page(&at(72, 0, "William will waive the minimum."));
    let widths = "600 ".repeat(95);
    file.font = Some(format!(
        "<< /Type /Font /Subtype /TrueType /BaseFont /Absent /Encoding /WinAnsiEncoding /FirstChar 32 /LastChar 126 \
         /Widths [{widths}] /FontDescriptor << /Type /FontDescriptor /FontName /Absent /Flags 32 >> >>"
    ));
    assert_eq!(markdown(file.bytes(), PDF), "William will waive the minimum.");
}

#[test]
fn a_ligature_is_read_from_the_text_that_stands_for_it() {
    let drawn = "BT /F 10 Tf 72 720 Td (o) Tj /Span << /ActualText (ffi) >> BDC (#) Tj EMC (ce) Tj ET";
    assert_eq!(page([drawn.into()]), "office");
}

#[test]
fn a_few_line_numbers_go_but_those_of_a_list_stay() {
    let numbered = |lines: &[&str]| page(across(column(40, &["1", "2", "3", "4", "5"]), column(72, lines)));
    let order = [
        "The clerk shall send a copy of this",
        "order to each of the parties and to",
        "any lawyer who has appeared for one",
        "of them, within ten days after the",
        "day on which it is signed.",
    ];
    assert_eq!(numbered(&order), order.join(" "));
    let steps = ["Fill in the form", "Make two copies of it", "Take them to the clerk", "Pay the fee", "Keep one copy"];
    assert!(numbered(&steps).contains("| 3 | Take them to the clerk |"));
}

#[test]
fn a_short_notice_that_has_hyphens_only_at_the_ends_of_lines_breaks_words() {
    let lines = ["Jurors who need to have their ser-", "vice put off should write to the commis-", "sioner."];
    assert_eq!(
        page(column(72, &lines)),
        "Jurors who need to have their service put off should write to the commissioner."
    );
    let lines = ["The judge may name a court-", "appointed lawyer."];
    assert_eq!(page(column(72, &lines)), "The judge may name a court-appointed lawyer.");
}

#[test]
fn a_watermark_is_left_out_and_a_large_title_is_not() {
    let lines = [
        "Jurors are paid for each day that they",
        "attend, and may claim the cost of their",
        "travel from the second day on.",
    ];
    let text = column(72, &lines).concat();
    let large = |y: u32| format!("0.8 g BT /F 40 Tf 72 {y} Td (DRAFT) Tj ET 0 g\n");
    assert_eq!(page([large(672), text.clone()]), lines.join(" "));
    assert_eq!(page([large(730), text.clone()]), format!("# DRAFT\n\n{}", lines.join(" ")));
    let tiles =
        (1..=4).map(|step| format!("BT /F 10 Tf 0.8 0.6 -0.6 0.8 {} 300 Tm (Not certified) Tj ET\n", 100 * step));
    assert_eq!(page(tiles.chain([text])), lines.join(" "));
}

#[test]
fn a_note_that_was_typed_onto_the_page_is_read_on_its_line() {
    let note = "/Annots [<< /Subtype /FreeText /Rect [130 716 300 730] /Contents (Room 12) >>]";
    let file = Pdf::default().page_with(note, &at(72, 0, "Report to:")).bytes();
    assert_eq!(markdown(file, PDF), "Report to: Room 12");
    let in_white = note.replace("/Contents", "/DA (/Helv 9 Tf 1 g) /Contents");
    assert_eq!(markdown(Pdf::default().page_with(&in_white, &at(72, 0, "Report to:")).bytes(), PDF), "Report to:");
}
