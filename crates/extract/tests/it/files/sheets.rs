//! Spreadsheets and delimited text.

use citewell_extract::{ExtractError, Format, extract};

use super::build::{shape, sheet_data, xlsx, xlsx_with_shapes};
use super::{error, fixture, markdown, pages, read};

#[test]
fn numbers_are_shown_as_a_spreadsheet_shows_them() {
    let cases = [
        ("1234.5", r##""$"#,##0.00"##, "$1,234.50"),
        ("-20", r##""$"#,##0.00_);[Red]\("$"#,##0.00\)"##, "($20.00)"),
        ("1.005", "0.00", "1.01"),
        ("0.075", "0.0%", "7.5%"),
        ("46085", "mmmm d, yyyy", "March 4, 2026"),
        ("0.3541666666666667", "h:mm AM/PM", "8:30 AM"),
        ("501", "00000", "00501"),
        ("0.30000000000000004", "General", "0.3"),
    ];
    for (value, format, shown) in cases {
        let sheet = format!("<sheetData><row><c s='1'><v>{value}</v></c></row></sheetData>");
        assert_eq!(markdown(xlsx(&sheet, &[format], ""), Format::Xlsx), shown);
    }
}

#[test]
fn an_old_workbook_has_a_part_for_each_sheet() {
    let civil = "## Civil\n\n| Service | Fee | Surcharge | Effective |\n| --- | --- | --- | --- |\n\
                 | Filing | $1,234.50 | 7.5% | 2026-03-04 |";
    assert_eq!(pages(&read(fixture("fees.xls"), Format::Xls)), [(None, civil), (None, "## Hours\n\nOpen on weekdays")]);
}

#[test]
fn each_amount_keeps_the_labels_of_merged_cells() {
    let rows: [&[&str]; 6] = [
        &["Fee schedule"],
        &["Court", "Service", "Fee"],
        &["", "", "Person", "Firm"],
        &["Civil", "Filing", "$435", "$600"],
        &["", "Motion", "$60", "$90"],
        &["Fees may be waived."],
    ];
    let merges =
        ["A1:D1", "A2:A3", "B2:B3", "C2:D2", "A4:A5"].map(|range| format!("<mergeCell ref='{range}'/>")).concat();
    let expected = "Fee schedule\n\n| Court | Service | Fee Person | Fee Firm |\n| --- | --- | --- | --- |\n\
                    | Civil | Filing | $435 | $600 |\n| Civil | Motion | $60 | $90 |\n\nFees may be waived.";
    assert_eq!(markdown(xlsx(&(sheet_data(&rows) + &merges), &[], ""), Format::Xlsx), expected);
}

#[test]
fn a_blank_row_starts_a_new_table_only_before_a_header() {
    let csv = "Service,Fee\nFiling,$435\n,\nName change,No fee\nCopy,$1\n,\nProbate,Fee\nWill,$50";
    let expected = "| Service | Fee |\n| --- | --- |\n| Filing | $435 |\n| Name change | No fee |\n| Copy | $1 |\n\n\
                    | Probate | Fee |\n| --- | --- |\n| Will | $50 |";
    assert_eq!(markdown(csv, Format::Csv), expected);
}

#[test]
fn what_a_sheet_hides_or_strikes_is_left_out_with_a_warning() {
    let sheet = "<cols><col min='2' max='2' hidden='1'/></cols><sheetData>
        <row><c t='s'><v>0</v></c><c><v>395</v></c></row><row hidden='1'><c><v>410</v></c></row>
        <row><c><f>1+1</f></c></row></sheetData>";
    let strings = "<si><r><rPr><strike/></rPr><t>$420</t></r><r><t>$435</t></r></si>";
    let extracted = read(xlsx(sheet, &[], strings), Format::Xlsx);
    assert_eq!(extracted.text(), "$435");
    let warnings = [
        r#"Hidden rows or columns of the sheet "Sheet1" were left out."#,
        r#"Formulas on the sheet "Sheet1" were saved without their values."#,
        r#"The hidden sheet "Draft" was left out."#,
    ];
    assert_eq!(extracted.warnings, warnings);
}

#[test]
fn a_cell_in_the_far_corner_adds_only_itself() {
    let sheet =
        "<sheetData><row><c><v>1</v></c></row><row r='1048576'><c r='XFD1048576'><v>2</v></c></row></sheetData>";
    assert_eq!(markdown(xlsx(sheet, &[], ""), Format::Xlsx), "1\n\n2");
}

#[test]
fn a_table_of_too_many_cells_is_over_a_limit() {
    let csv = "a,".repeat(4000) + &"\nb,c".repeat(4000);
    assert_eq!(error(csv, Format::Csv), ExtractError::OverLimit("it has more than 10000000 cells in one table".into()));
}

#[test]
fn csv_is_read_however_it_was_saved() {
    let expected = "| Trámite | Tarifa |\n| --- | --- |\n| Petición de año | 1,50 € |\n| Cédula | 2,00 € |";
    let semicolons = "Trámite;Tarifa\r\nPetición de año;1,50 €\r\nCédula;2,00 €\r\n";
    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let files: [Vec<u8>; 7] = [
        semicolons.into(),
        semicolons.replace("\r\n", "\r").into(),
        format!("\u{FEFF}{semicolons}").into(),
        format!("sep=;\r\n{semicolons};\r\n").into(),
        utf16(&format!("\u{FEFF}{}", semicolons.replace(';', "\t"))),
        encoding_rs::WINDOWS_1252.encode(semicolons).0.into(),
        "Trámite,Tarifa\n\"Petición\nde año\",\"1,50 €\"\n\nCédula,\"2,00 €\"".into(),
    ];
    for file in files {
        assert_eq!(markdown(file, Format::Csv), expected);
    }
    assert_eq!(extract(b"\xA4 5", Format::Csv, Some("iso-8859-15")).unwrap().text(), "€ 5");
}

#[test]
fn title_rows_stand_above_the_header() {
    let csv = "Civil fees, by service\nUpdated:;2026-07-01\nService;Code;Fee\nFiling;A1;$435";
    let expected = "Civil fees, by service\n\nUpdated: 2026-07-01\n\n\
                    | Service | Code | Fee |\n| --- | --- | --- |\n| Filing | A1 | $435 |";
    assert_eq!(markdown(csv, Format::Csv), expected);
}

#[test]
fn a_blank_row_may_stand_among_the_notes_above_a_header() {
    let csv = "Revised:,2026-05-01,\n,,\nWindow:,North 2,\nService,Code,Price\nSearch,A1,15";
    let expected = "Revised: 2026-05-01\n\nWindow: North 2\n\n\
                    | Service | Code | Price |\n| --- | --- | --- |\n| Search | A1 | 15 |";
    assert_eq!(markdown(csv, Format::Csv), expected);
}

#[test]
fn a_formula_that_waits_to_be_calculated_is_not_zero() {
    let sheet = "<sheetData><row><c><v>0</v></c></row><row><c><f>A1+15</f><v>0</v></c></row></sheetData>";
    let waiting = read(xlsx_with_shapes("<calcPr fullCalcOnLoad='1'/>", sheet, ""), Format::Xlsx);
    assert_eq!(waiting.text(), "0");
    assert!(waiting.warnings[0].contains("without their values"));
    assert_eq!(markdown(xlsx_with_shapes("<calcPr/>", sheet, ""), Format::Xlsx), "0\n\n0");
}

#[test]
fn the_text_boxes_that_show_follow_their_sheet() {
    let shapes = shape("", "", "Seniors pay half.") + &shape("<p:cNvPr hidden='1'/>", "", "Seniors pay nothing.");
    let extracted = read(xlsx_with_shapes("", &sheet_data(&[&["Prices"]]), &shapes), Format::Xlsx);
    assert_eq!((&*extracted.text(), extracted.left_out.has_hidden_text), ("Prices\n\nSeniors pay half.", true));
}
