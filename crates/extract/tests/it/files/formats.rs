//! Naming and recognising formats.

use citewell_extract::{ExtractError, Format, limits};

use super::build::{at, docx, open_document, paragraph, pdf, pptx, sheet_data, xlsx, zip};
use super::{error, fixture, markdown};

/// A file of each format, and text that it holds.
pub fn sample(format: Format) -> (Vec<u8>, &'static str) {
    const FEE: &str = "The filing fee is $435.";
    let bytes = match format {
        Format::Pdf => pdf(&at(72, 0, FEE)),
        Format::Docx => docx(&paragraph(FEE)),
        Format::Doc => fixture("tracked.doc"),
        Format::Xlsx => xlsx(&sheet_data(&[&[FEE]]), &[], ""),
        Format::Xls => return (fixture("fees.xls"), "Open on weekdays"),
        Format::Pptx => pptx([FEE, "", ""]),
        Format::Odt => open_document("text", &format!("<text:p>{FEE}</text:p>")),
        Format::Ods => {
            let row = format!(
                "<table:table-row><table:table-cell><text:p>{FEE}</text:p></table:table-cell></table:table-row>"
            );
            open_document("spreadsheet", &format!("<table:table>{row}</table:table>"))
        }
        Format::Rtf => format!(r"{{\rtf1\ansi {FEE}\par}}").into(),
        Format::Csv => format!("Topic,Rule\nFees,{FEE}").into(),
        Format::Tsv => format!("Topic\tRule\nFees\t{FEE}").into(),
        Format::Markdown | Format::Text => FEE.into(),
        Format::Html => format!("<!doctype html><p>{FEE}").into(),
    };
    (bytes, FEE)
}

#[test]
fn every_format_is_read_and_recognised() {
    for format in Format::ALL {
        let (bytes, text) = sample(format);
        assert!(markdown(&bytes, format).contains(text), "{format:?}");
        assert_eq!(Format::detect(&bytes, "/View/12", Some(format.media_type())), Some(format));
    }
}

#[test]
fn filenames_in_any_script_and_case_name_their_format() {
    for format in Format::ALL {
        assert_eq!(Format::from_filename(&format!("费用.v2.{}", format.extension().to_uppercase())), Some(format));
    }
    assert_eq!(Format::from_filename("índice.htm"), Some(Format::Html));
    assert_eq!(["pdf", "fees.pdf.exe", "fees."].map(Format::from_filename), [None; 3]);
}

#[test]
fn a_document_is_recognised_by_its_bytes_whatever_it_is_served_as() {
    for format in Format::ALL.into_iter().filter(|format| format.needs_isolation()) {
        for media_type in [None, Some("application/octet-stream"), Some("text/html"), Some("image/png")] {
            assert_eq!(Format::detect(&sample(format).0, "/fees.txt", media_type), Some(format));
        }
    }
}

#[test]
fn text_is_recognised_by_media_type_and_then_by_name() {
    let detect = |text: &str, name, media_type| Format::detect(text.as_bytes(), name, media_type);
    assert_eq!(detect("<html>Not found", "/fees.pdf", Some("application/pdf")), Some(Format::Html));
    assert_eq!(detect("A PDF starts with %PDF-1.7", "/a.pdf", Some("text/html")), Some(Format::Html));
    assert_eq!(detect("a,b", "/fees.csv", Some("application/vnd.ms-excel")), Some(Format::Csv));
    assert_eq!(detect("a,b", "/fees.csv", Some("application/octet-stream")), Some(Format::Csv));
    assert_eq!(detect("{}", "/fees.txt", Some("application/json")), None);
    assert_eq!(detect("alert(1)", "/app.js", None), None);
}

#[test]
fn images_and_other_archives_are_not_recognised() {
    let png = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01";
    assert_eq!(Format::detect(png, "/fees.pdf", Some("text/html")), None);
    assert_eq!(Format::detect(png, "/fees.pdf", None), None);
    assert_eq!(Format::detect(&zip(&[("forms/word/document.txt", "")]), "/forms.zip", None), None);
}

#[test]
fn a_misnamed_file_is_read_as_what_it_is() {
    let misnamed = [
        (Format::Rtf, Format::Doc),
        (Format::Docx, Format::Doc),
        (Format::Doc, Format::Docx),
        (Format::Html, Format::Xls),
        (Format::Tsv, Format::Xls),
        (Format::Xlsx, Format::Xls),
    ];
    for (actual, named) in misnamed {
        assert_eq!(markdown(sample(actual).0, named), markdown(sample(actual).0, actual));
    }
}

#[test]
fn a_name_that_promises_text_never_leads_to_a_parser_that_needs_isolation() {
    let (bytes, _) = sample(Format::Pdf);
    assert_eq!(error(&bytes, Format::Text), ExtractError::Damaged("it is named as text but holds PDF".into()));
    assert_eq!(Format::Text.of_content(&bytes), Format::Pdf);
}

#[test]
fn an_empty_file_has_no_text_and_noise_is_damaged() {
    let noise: Vec<u8> = (0..=255).cycle().take(2000).collect();
    for format in Format::ALL {
        assert!(matches!(error("", format), ExtractError::NoText(_)), "{format:?}");
        assert!(format == Format::Html || matches!(error(&noise, format), ExtractError::Damaged(_)), "{format:?}");
    }
}

#[test]
fn the_manual_states_every_limit() {
    use limits::{CELLS, INFLATED_MIB, NESTING, OCR_PAGES, PAGE_CHARACTERS, PAGES, TEXT_MIB};
    let manual = include_str!("../../../../../docs/formats.md").replace(',', "");
    for limit in [CELLS, INFLATED_MIB, NESTING, PAGE_CHARACTERS, PAGES, TEXT_MIB] {
        assert!(manual.contains(&format!("{} {}", limit.most, limit.unit)), "{limit:?}");
    }
    assert!(manual.contains(&format!("{OCR_PAGES} pages")));
}
