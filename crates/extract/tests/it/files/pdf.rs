//! PDF files: pages, passwords, forms and scans.

use std::process::Command;

use citewell_extract::Format::Pdf as PDF;
use citewell_extract::{ExtractError, limits};

use super::build::{Pdf, at, pdf};
use super::{error, fixture, markdown, pages, read};

#[test]
fn parts_keep_their_page_numbers_past_a_blank_page() {
    let file = Pdf::default().page(&at(72, 0, "Parking")).page("").page(&at(72, 0, "Jury duty")).bytes();
    let extracted = read(file, PDF);
    assert_eq!(pages(&extracted), [(Some(1), "Parking"), (Some(3), "Jury duty")]);
    assert_eq!(extracted.warnings, [""; 0]);
}

#[test]
fn only_a_password_to_open_is_an_error() {
    assert_eq!(markdown(fixture("restricted.pdf"), PDF), "The filing fee is $435.");
    assert_eq!(error(fixture("locked.pdf"), PDF), ExtractError::Password);
}

#[test]
fn blank_damaged_and_overlong_files_name_their_cause() {
    assert!(matches!(error(pdf(""), PDF), ExtractError::NoText(_)));
    assert!(matches!(error("%PDF-1.7\nnothing more", PDF), ExtractError::Damaged(_)));
    let overlong = (0..=limits::PAGES.most).fold(Pdf::default(), |pdf, _| pdf.page(""));
    assert_eq!(error(overlong.bytes(), PDF), ExtractError::OverLimit("it has more than 10000 pages".into()));
}

#[test]
fn a_page_whose_content_is_lost_is_named_in_a_warning() {
    let file = Pdf::default().page(&at(72, 0, "Parking")).page(&at(72, 0, "Jury duty")).bytes();
    let extracted = read(String::from_utf8(file).unwrap().replace("/Contents 6 0 R", "/Contents 9 0 R"), PDF);
    assert_eq!(extracted.text(), "Parking");
    assert_eq!(extracted.warnings, ["Some text was not read: the content of page 2 is broken."]);
}

#[test]
fn an_xfa_form_is_refused_only_when_it_shows_nothing_but_a_notice() {
    let form = |text| {
        let mut form = Pdf::default().page(&at(72, 0, text));
        form.catalog = "/AcroForm << /Fields [] /XFA [] >>";
        form.bytes()
    };
    let refusal = error(form("Please wait. Your PDF viewer cannot show this form."), PDF);
    assert!(matches!(refusal, ExtractError::NoText(cause) if cause.contains("XFA")));
    assert_eq!(markdown(form("Request to waive fees"), PDF), "Request to waive fees");
}

#[test]
fn a_filled_form_gives_each_value_beside_its_label() {
    let labels = [at(72, 0, "Name: ______________"), at(72, 3, "County:"), at(86, 6, "Waive"), at(186, 6, "Defer")];
    let fields = [
        "/FT /Tx /V <FEFF004D007500F1006F007A> /Rect [104 716 200 730]",
        "/Parent 4 0 R /Rect [110 680 200 694]",
        "/FT /Btn /AS /Yes /Rect [72 647 82 657]",
        "/FT /Btn /AS /Off /Rect [172 647 182 657]",
        "/FT /Tx /V (unseen) /F 2 /Rect [72 500 200 514]",
    ];
    let widgets = fields.map(|field| format!("<< /Subtype /Widget {field} >>")).concat();
    for rotation in [0, 90] {
        let form = Pdf::default()
            .object("<< /FT /Ch /V (02) /Opt [[(01) (Alder)] [(02) (Birch)]] >>")
            .page_with(&format!("/Rotate {rotation} /Annots [{widgets}]"), &labels.concat());
        assert_eq!(markdown(form.bytes(), PDF), "Name: Muñoz\n\nCounty: Birch\n\n[x] Waive [ ] Defer");
    }
}

#[test]
fn a_scanned_page_is_read_by_ocr_or_named_in_a_warning() {
    let extracted = read(fixture("partly-scanned.pdf"), PDF);
    assert_eq!(pages(&extracted)[0], (Some(1), "The filing fee is $435."));
    if Command::new("tesseract").arg("--version").output().is_ok() {
        let (page, text) = pages(&extracted)[1];
        assert_eq!((page, extracted.warnings.len()), (Some(2), 0));
        assert!(text.starts_with("Jurors must report to the assembly room"), "{text}");
        assert!(text.ends_with("| Certified copy | $40 |\n| Notice of appeal | $775 |"), "{text}");
    } else {
        let cause = "needs OCR, and tesseract is not installed with English or Spanish";
        assert_eq!(extracted.warnings, [format!("Some text was not read: page 2 {cause}.")]);
        let picture = pdf("612 0 0 792 0 0 cm BI /W 1 /H 1 /CS /G /BPC 8 ID x EI");
        assert_eq!(error(picture, PDF), ExtractError::NoText(format!("page 1 {cause}")));
    }
}

/// Runs the test above in a process of its own, where the search path can be changed safely.
#[test]
fn scans_are_named_where_tesseract_is_not_installed() {
    let mut test = Command::new(std::env::current_exe().unwrap());
    let output = test.arg("a_scanned_page_is_read_by_ocr").env("PATH", env!("CARGO_MANIFEST_DIR")).output().unwrap();
    let report = String::from_utf8_lossy(&output.stdout);
    assert!(report.contains("ok. 1 passed"), "{report}");
}

#[test]
fn a_portfolio_says_that_its_files_were_not_read() {
    let portfolio = |cover: &str| {
        let mut file = Pdf::default().page(&at(72, 0, cover));
        file.catalog = "/Collection << >>";
        file.bytes()
    };
    assert!(error(portfolio("Open this in Acrobat."), PDF).to_string().contains("it is a portfolio"));
    assert!(read(portfolio("Forms for an appeal"), PDF).warnings[0].contains("portfolio were not read"));
}
