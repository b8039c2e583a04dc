//! Word-processor documents and slides.

use std::io::Cursor;

use citewell_extract::{ExtractError, Format};

use super::build::{docx, docx_with_footer, paragraph, pptx, run};
use super::{error, fixture, markdown, pages, read};

fn control(content: &str) -> String {
    format!("<w:sdt><w:sdtPr><w:alias w:val='Field'/></w:sdtPr><w:sdtContent>{content}</w:sdtContent></w:sdt>")
}

fn cell(text: &str) -> String {
    format!("<w:tc>{}</w:tc>", paragraph(text))
}

#[test]
fn content_controls_keep_their_text_in_the_right_cells() {
    let rows = [
        format!("<w:tr>{}{}</w:tr>", cell("Service"), control(&cell("Fee"))),
        control(&format!("<w:tr>{}{}</w:tr>", cell("Filing"), cell("$435"))),
        format!("<w:tr>{}<w:tc><w:p>{}</w:p></w:tc></w:tr>", cell("Copy"), control(&run("$1"))),
        format!("<w:tr><w:trPr><w:del/></w:trPr>{}{}</w:tr>", cell("Fax"), cell("$2")),
    ];
    let body = format!("{}<w:tbl>{}</w:tbl>", control(&paragraph("Fees")), rows.concat());
    let expected = "Fees\n\n| Service | Fee |\n| --- | --- |\n| Filing | $435 |\n| Copy | $1 |";
    assert_eq!(markdown(docx(&body), Format::Docx), expected);
}

#[test]
fn automatic_numbers_are_written_out_and_pass_over_deleted_paragraphs() {
    let item = |level: u8, mark: &str, content: &str| {
        format!(
            "<w:p><w:pPr><w:numPr><w:ilvl w:val='{level}'/><w:numId w:val='1'/></w:numPr>{mark}</w:pPr>{content}</w:p>"
        )
    };
    let body = [
        item(0, "", &run("File")),
        item(1, "", &run("In person")),
        item(1, "", &run("By mail")),
        item(0, "<w:rPr><w:del/></w:rPr>", "<w:del><w:r><w:delText>Wait</w:delText></w:r></w:del>"),
        item(0, "", &run("Serve")),
    ];
    assert_eq!(markdown(docx(&body.concat()), Format::Docx), "1. File\n  - (a) In person\n  - (b) By mail\n2. Serve");
}

#[test]
fn only_current_text_is_read() {
    let runs = [
        &run("The filing fee is "),
        "<w:del><w:r><w:delText>$395</w:delText></w:r></w:del>",
        "<w:r><w:rPr><w:strike/></w:rPr><w:t>$410</w:t></w:r>",
        &format!("<w:ins>{}</w:ins>", run("$435")),
        "<w:r><w:rPr><w:vanish/></w:rPr><w:t> or so</w:t></w:r>",
        &run("."),
    ];
    let rtf = r"{\rtf1\ansi The filing fee is {\deleted $395}{\revised $435}{\v  or so}.\par}";
    let files = [
        (docx(&format!("<w:p>{}</w:p>", runs.concat())), Format::Docx),
        (fixture("tracked.doc"), Format::Doc),
        (rtf.into(), Format::Rtf),
    ];
    for (bytes, format) in files {
        assert_eq!(markdown(bytes, format), "The filing fee is $435.");
    }
}

#[test]
fn form_fields_and_unbreakable_hyphens_are_text() {
    let field = |data: &str| {
        let begin = format!("<w:r><w:fldChar w:fldCharType='begin'><w:ffData>{data}</w:ffData></w:fldChar></w:r>");
        begin + "<w:r><w:fldChar w:fldCharType='end'/></w:r>"
    };
    let runs = [
        &field("<w:checkBox><w:default w:val='0'/><w:checked/></w:checkBox>"),
        &field("<w:ddList><w:result w:val='1'/><w:listEntry w:val='Fax'/><w:listEntry w:val='Call'/></w:ddList>"),
        "<w:r><w:t> 555</w:t><w:noBreakHyphen/><w:t>0100</w:t></w:r>",
    ];
    assert_eq!(markdown(docx(&format!("<w:p>{}</w:p>", runs.concat())), Format::Docx), "[x] Call 555-0100");
}

#[test]
fn the_title_and_the_footer_are_kept_but_not_the_page_number() {
    let footer = paragraph("12 Elm Street") + &paragraph("Page 1 of 3");
    let extracted = read(docx_with_footer(&paragraph("Fees"), &footer), Format::Docx);
    assert_eq!(extracted.title.as_deref(), Some("Fees & costs"));
    assert_eq!(pages(&extracted), [(None, "Fees"), (None, "12 Elm Street")]);
}

#[test]
fn slides_keep_their_numbers_past_a_blank_one() {
    assert_eq!(pages(&read(pptx(["Welcome", "", "Fees"]), Format::Pptx)), [(Some(1), "Welcome"), (Some(3), "Fees")]);
}

#[test]
fn blank_damaged_and_locked_documents_name_their_cause() {
    assert!(matches!(error(docx("<w:p/>"), Format::Docx), ExtractError::NoText(_)));
    assert!(matches!(error(&docx(&paragraph("Fees"))[..400], Format::Docx), ExtractError::Damaged(_)));

    let mut locked = cfb::CompoundFile::create(Cursor::new(Vec::new())).unwrap();
    locked.create_stream("EncryptedPackage").unwrap();
    assert_eq!(error(locked.into_inner().into_inner(), Format::Xlsx), ExtractError::Password);
}

#[test]
fn deep_nesting_and_a_huge_inflated_size_are_over_a_limit() {
    let nested = (0..200).fold(paragraph("Fees"), |inner, _| control(&inner));
    assert_eq!(
        error(docx(&nested), Format::Docx),
        ExtractError::OverLimit("it has more than 256 levels of nesting".into())
    );

    let mut bomb = docx(&paragraph("Fees"));
    let inflated_size = memchr::memmem::find(&bomb, b"PK\x01\x02").unwrap() + 24;
    bomb[inflated_size..][..4].copy_from_slice(&(1u32 << 30).to_le_bytes());
    assert_eq!(error(bomb, Format::Docx), ExtractError::OverLimit("it has more than 512 MiB once unzipped".into()));
}

#[test]
fn content_that_word_has_yet_to_convert_gets_a_warning() {
    let extracted = read(docx(&(paragraph("Prices") + "<w:altChunk/>")), Format::Docx);
    assert!(extracted.warnings[0].starts_with("Some text was not read"));
}
