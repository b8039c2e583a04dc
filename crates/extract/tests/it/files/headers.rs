//! Where a table starts and ends, and what labels its rows.

use citewell_extract::Format;

use super::build::{at, docx, open_document, paragraph, pdf, sheet_data, xlsx, xlsx_styled};
use super::markdown;

fn rows(csv: &str) -> Vec<Vec<&str>> {
    csv.lines().map(|line| line.split(',').collect()).collect()
}

fn markup(csv: &str, row: &str, cell: impl Fn(&str) -> String) -> String {
    let cells = |cells: &Vec<&str>| cells.iter().map(|text| cell(text)).collect::<String>();
    rows(csv).iter().map(|own| format!("<{row}>{}</{row}>", cells(own))).collect()
}

/// The text without the rules under its headers.
fn tables(file: impl AsRef<[u8]>, format: Format) -> String {
    markdown(file, format).lines().filter(|line| !line.starts_with("| ---")).collect::<Vec<_>>().join("\n")
}

/// The same cells must read alike in every format that has a grid of them.
#[track_caller]
fn assert_reads_as(csv: &str, expected: &str) {
    let rows = rows(csv);
    let sheet = sheet_data(&rows.iter().map(Vec::as_slice).collect::<Vec<_>>());
    let word = markup(csv, "w:tr", |text| format!("<w:tc>{}</w:tc>", paragraph(text)));
    let calc =
        markup(csv, "table:table-row", |text| format!("<table:table-cell><text:p>{text}</text:p></table:table-cell>"));
    for (file, format) in [
        (csv.into(), Format::Csv),
        (csv.replace(',', "\t").replace('\n', "\r\n").into(), Format::Tsv),
        (xlsx(&sheet, &[], ""), Format::Xlsx),
        (docx(&format!("<w:tbl>{word}</w:tbl>")), Format::Docx),
        (open_document("spreadsheet", &format!("<table:table>{calc}</table:table>")), Format::Ods),
    ] {
        assert_eq!(tables(file, format), expected, "{format:?}");
    }
}

#[test]
fn a_first_row_that_is_like_the_others_labels_nothing() {
    assert_reads_as(
        "Search,$15\nWaiver,None\nCopy,$0.50",
        "| | |\n| Search | $15 |\n| Waiver | None |\n| Copy | $0.50 |",
    );
    assert_reads_as(
        "Monday,8 am to 4 pm\nFriday,9 am to 1 pm",
        "| | |\n| Monday | 8 am to 4 pm |\n| Friday | 9 am to 1 pm |",
    );
    assert_reads_as("8,Waiver,None\n9,Copy,$2", "| | | |\n| 8 | Waiver | None |\n| 9 | Copy | $2 |");
    assert_reads_as("Judge:,Ana Ruiz\nClerk:,Li Wei", "| | |\n| Judge: | Ana Ruiz |\n| Clerk: | Li Wei |");
    let rows = [("Search", "$15"), ("Copy", "$1"), ("Seal", "$40")].into_iter().zip(0..);
    let page: String = rows.map(|((name, fee), line)| at(72, line, name) + &at(300, line, fee)).collect();
    assert!(tables(pdf(&page), Format::Pdf).starts_with("| | |\n| Search | $15 |"));
}

#[test]
fn in_a_web_page_neither_a_label_nor_a_link_is_a_header() {
    for first in ["Judge:", "<a href=a.pdf>Petition</a>"] {
        let page = format!("<table><tr><td>{first}<td>Ana<tr><td>Clerk<td>Li</table>");
        assert!(tables(page, Format::Html).starts_with("| | |\n"));
    }
}

#[test]
fn a_header_may_have_figures_of_its_own() {
    assert_reads_as("Service,2026,2027\nSearch,15,20", "| Service | 2026 | 2027 |\n| Search | 15 | 20 |");
    assert_reads_as("People,1,2,3\nLimit,900,1200,1500", "| People | 1 | 2 | 3 |\n| Limit | 900 | 1200 | 1500 |");
    assert_reads_as("Service,2026 *\nSearch,15", "| Service | 2026 * |\n| Search | 15 |");
    assert_reads_as("Tier 1,Desk,Post\nTier 2,15,20", "| Tier 1 | Desk | Post |\n| Tier 2 | 15 | 20 |");
    assert_reads_as("Claim,$1-$99\nFiling,$30", "| Claim | $1-$99 |\n| Filing | $30 |");
}

#[test]
fn a_note_as_wide_as_its_table_is_no_header() {
    assert_reads_as(
        "Revised:,2026-05-01\nService,Price\nSearch,$15",
        "Revised: 2026-05-01\n\n| Service | Price |\n| Search | $15 |",
    );
}

#[test]
fn headings_over_several_columns_need_no_merged_cells() {
    let expected = "| Service | 2026 Paper | 2026 Online | 2027 Paper | 2027 Online |\n| Search | 15 | 10 | 20 | 12 |";
    assert_reads_as("Service,2026,,2027,\n,Paper,Online,Paper,Online\nSearch,15,10,20,12", expected);
    let expected = "| What Service | What Code | Cost Price | Cost Tax |\n| Search | A | 15 | 1 |";
    assert_reads_as("What,,Cost,\nService,Code,Price,Tax\nSearch,A,15,1", expected);
    let expected = "| Service | Price | |\n| Waiver | None | Ask |\n| Search | $15 | Each |";
    assert_reads_as("Service,Price,\nWaiver,None,Ask\nSearch,$15,Each", expected);
}

#[test]
fn tables_on_one_sheet_keep_their_own_headers() {
    let expected =
        "| Service | Price |\n| Search | $15 |\n| Copy | $1 |\n\n| Desk | Telephone |\n| Records | 555-0111 |";
    assert_reads_as("Service,Price\nSearch,$15\nCopy,$1\n\nDesk,Telephone\nRecords,555-0111", expected);
    assert_reads_as("Service,Price,,Desk,Telephone\nSearch,$15,,Records,555-0111\nCopy,$1,,,", expected);
    assert_reads_as(
        "Service,Paper,,Online,Tax\nSearch,$15,,$10,$1",
        "| Service | Paper | Online | Tax |\n| Search | $15 | $10 | $1 |",
    );
}

#[test]
fn a_bold_row_after_a_blank_one_starts_a_table() {
    let sheet =
        sheet_data(&[&["Service", "Price"], &["Search", "$15"], &[], &["*Offence", "*Fine"], &["Parking", "$60"]]);
    let sheet = sheet.replace("<c t='inlineStr'><is><t>*", "<c s='1' t='inlineStr'><is><t>");
    let styles = "<fonts><font/><font><b/></font></fonts><cellXfs><xf/><xf fontId='1'/></cellXfs>";
    let expected = "| Service | Price |\n| Search | $15 |\n\n| Offence | Fine |\n| Parking | $60 |";
    assert_eq!(tables(xlsx_styled(&sheet, styles, ""), Format::Xlsx), expected);
}
