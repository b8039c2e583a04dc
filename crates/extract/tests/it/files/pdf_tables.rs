//! A schedule in a PDF: which lines are one row, and which header stands over it.

use citewell_extract::Format::Pdf as PDF;

use super::build::{Pdf, at, bold};
use super::markdown;

/// The edges of three columns.
const EDGES: [u32; 4] = [70, 250, 350, 450];

/// The pages' text, without blank lines and the rules under headers.
fn read(pages: &[&[String]]) -> Vec<String> {
    let file = pages.iter().fold(Pdf::default(), |file, drawn| file.page(&drawn.concat()));
    let text = markdown(file.bytes(), PDF);
    text.lines().filter(|line| !line.is_empty() && !line.starts_with("| ---")).map(str::to_owned).collect()
}

/// A box around each column, from above line `first` to below line `last`.
fn boxes(edges: &[u32], first: u32, last: u32) -> String {
    let (bottom, height) = (717 - 12 * last, 12 * (last - first + 1));
    edges.windows(2).map(|pair| format!("{} {bottom} {} {height} re S\n", pair[0], pair[1] - pair[0])).collect()
}

/// Cells from the top of their row, in which a slash starts a line.
fn cells(draw: fn(u32, u32, &str) -> String, top: u32, texts: [&str; 3]) -> String {
    let cell =
        |(text, x): (&str, u32)| text.split('/').zip(top..).map(|(text, line)| draw(x + 4, line, text)).collect();
    texts.into_iter().zip(EDGES).map(cell).collect::<Vec<String>>().concat()
}

fn row(top: u32, texts: [&str; 3]) -> String {
    let wraps = texts.iter().map(|text| text.matches('/').count() as u32).max().unwrap();
    cells(at, top, texts) + &boxes(&EDGES, top, top + wraps)
}

fn header(line: u32) -> String {
    cells(bold, line, ["Service", "Rule", "Fee"]) + &boxes(&EDGES, line, line)
}

fn title(line: u32, text: &str) -> String {
    bold(200, line, text) + &boxes(&[70, 450], line, line)
}

const HEADER: &str = "| Service | Rule | Fee |";

fn copies(top: u32) -> String {
    row(top, ["Copy", "R 12.1", "$1"]) + &row(top + 1, ["Seal", "R 12.2", "$9"])
}

const COPY: &str = "| Copy | R 12.1 | $1 |";
const SEAL: &str = "| Seal | R 12.2 | $9 |";

#[test]
fn a_row_is_one_row_however_many_statutes_it_lists() {
    let drawn = [
        header(0),
        row(1, ["Petition to end a/Marriage", "R 410.2,/410.7, 411", "$ 310"]),
        row(3, ["Claim of up to/$8,000", "R 520.1/R 520.9", "$45"]),
        row(5, ["Order to protect a/Child", "R 630.1,/R 630.4", "No fee"]),
    ];
    let expected = [
        HEADER,
        "| Petition to end a Marriage | R 410.2, 410.7, 411 | $310 |",
        "| Claim of up to $8,000 | R 520.1 R 520.9 | $45 |",
        "| Order to protect a Child | R 630.1, R 630.4 | No fee |",
    ];
    assert_eq!(read(&[&drawn]), expected);
}

#[test]
fn several_prices_in_one_box_are_still_several_rows() {
    assert_eq!(read(&[&[header(0), row(1, ["Copy/Seal", "R 12.1/R 12.2", "$1/$9"])]]), [HEADER, COPY, SEAL]);
}

#[test]
fn a_price_in_the_middle_of_its_row_stays_with_its_label_where_only_columns_have_lines() {
    let drawn = [
        cells(bold, 0, ["Service", "Rule", "Fee"]),
        cells(at, 1, ["Copy", "R 12.1", "$1"]),
        cells(at, 2, ["Search Of/Sealed And/Archived Records", "", ""]),
        cells(at, 3, ["", "R 12.5", "$30"]),
        cells(at, 5, ["Seal", "R 12.2", "$9"]),
        boxes(&EDGES, 0, 5),
    ];
    assert_eq!(read(&[&drawn]), [HEADER, COPY, "| Search Of Sealed And Archived Records | R 12.5 | $30 |", SEAL]);
}

#[test]
fn a_title_in_a_table_is_a_heading_and_the_header_goes_on_under_it() {
    let waivers = row(5, ["Waiver", "", "None"]) + &row(6, ["Notice", "", "None"]);
    let drawn = [header(0), title(1, "Records"), copies(2), title(4, "Family"), waivers];
    let (waiver, notice) = ("| Waiver | | None |", "| Notice | | None |");
    assert_eq!(read(&[&drawn]), ["### Records", HEADER, COPY, SEAL, "### Family", HEADER, waiver, notice]);
}

#[test]
fn a_header_goes_on_over_pages_with_or_without_lines() {
    let first = [header(0), copies(1)];
    let second = [row(0, ["Waiver", "R 13.1", "None"]), row(1, ["Appeal", "R 13.2", "$70"])];
    let third = [row(0, ["Writ", "R 14.1", "$25"])];
    let (waiver, appeal) = ("| Waiver | R 13.1 | None |", "| Appeal | R 13.2 | $70 |");
    let expected = [HEADER, COPY, SEAL, HEADER, waiver, appeal, HEADER, "| Writ | R 14.1 | $25 |"];
    assert_eq!(read(&[&first, &second, &third]), expected);

    let rows = |top| cells(at, top, ["Copy", "R 12.1", "$1"]) + &cells(at, top + 1, ["Seal", "R 12.2", "$9"]);
    let first = [cells(at, 0, ["Service", "Rule", "Fee"]), rows(1)];
    assert_eq!(read(&[&first, &[rows(0)]]), [HEADER, COPY, SEAL, HEADER, COPY, SEAL]);
}

#[test]
fn a_header_is_not_lent_to_another_table() {
    let fees = [header(0), copies(1)];
    let desks =
        [bold(74, 0, "Telephones"), row(2, ["Records", "Room 4", "555-0111"]), row(3, ["Jury", "Room 7", "555-0122"])];
    assert_eq!(read(&[&fees, &desks])[3..5], ["### Telephones", "| | | |"]);
    let elsewhere = ["1 0 0 1 110 0 cm ".into(), copies(0)];
    assert_eq!(read(&[&fees, &elsewhere])[3], "| | | |");
    let fines = [cells(bold, 0, ["Offence", "Code", "Fine"]), boxes(&EDGES, 0, 0), copies(1)];
    assert_eq!(read(&[&fees, &fines])[3..], ["| Offence | Code | Fine |", COPY, SEAL]);
}

#[test]
fn labels_above_the_frame_head_each_table_of_their_page() {
    let drawn =
        [cells(bold, 0, ["", "Court/Rule", "Amount/Due"]), title(3, "Records"), copies(4), title(8, "More"), copies(9)];
    let labels = "| | Court Rule | Amount Due |";
    assert_eq!(read(&[&drawn]), ["### Records", labels, COPY, SEAL, "### More", labels, COPY, SEAL]);
}

#[test]
fn a_running_header_does_not_replace_the_header_of_a_table() {
    let second = [cells(at, 0, ["Elm County", "", "Schedule"]), copies(2)];
    assert_eq!(read(&[&[header(0), copies(1)], &second])[3..], ["Elm County Schedule", HEADER, COPY, SEAL]);
}

#[test]
fn a_bold_first_row_is_no_header_in_a_table_that_is_all_bold() {
    let drawn = [cells(bold, 0, ["Records", "Room 4", "555-0111"]), cells(bold, 1, ["Jury", "Room 7", "555-0122"])];
    assert_eq!(read(&[&drawn])[..2], ["| | | |", "| Records | Room 4 | 555-0111 |"]);
}
