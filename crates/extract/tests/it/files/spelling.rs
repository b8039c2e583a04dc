//! Note marks and symbols, which only their formatting tells from digits and letters.

use citewell_extract::Format;

use super::build::{at, docx, open_document_styled, pdf, pptx_of, run, xlsx};
use super::{fixture, markdown, read};

fn word(runs: &[&str]) -> Vec<u8> {
    docx(&format!("<w:p>{}</w:p>", runs.concat()))
}

fn word_run(properties: &str, text: &str) -> String {
    format!("<w:r><w:rPr>{properties}</w:rPr><w:t>{text}</w:t></w:r>")
}

/// In each of these, `plain` is followed by `special`, which has the properties.
fn writer(plain: &str, properties: &str, special: &str) -> Vec<u8> {
    let style =
        format!("<style:style style:name='T' style:family='text'><style:text-properties {properties}/></style:style>");
    open_document_styled(
        "text",
        &style,
        &format!("<text:p>{plain}<text:span text:style-name='T'>{special}</text:span></text:p>"),
    )
}

fn sheet(plain: &str, properties: &str, special: &str) -> Vec<u8> {
    let string = format!("<si><r><t>{plain}</t></r><r><rPr>{properties}</rPr><t>{special}</t></r></si>");
    xlsx("<sheetData><row><c t='s'><v>0</v></c></row></sheetData>", &[], &string)
}

fn slide(plain: &str, properties: &str, special: &str) -> Vec<u8> {
    let runs = format!("<a:r><a:t>{plain}</a:t></a:r><a:r>{properties}<a:t>{special}</a:t></a:r>");
    let shape = format!("<p:sp><p:txBody><a:p>{runs}</a:p></p:txBody></p:sp>");
    pptx_of([("", shape), ("", String::new()), ("", String::new())])
}

#[test]
fn a_note_mark_is_no_digit_of_the_amount_before_it() {
    for (plain, mark, expected) in
        [("Pay $40", "12", "Pay $40^12"), ("Pay $40.", "5", "Pay $40.^5"), ("May 1", "st", "May 1st")]
    {
        let raised = |text| word_run("<w:vertAlign w:val='superscript'/>", text);
        let files = [
            (word(&[&run(plain), &raised(&mark[..1]), &raised(&mark[1..])]), Format::Docx),
            (writer(plain, "style:text-position='super 58%'", mark), Format::Odt),
            (sheet(plain, "<vertAlign val='superscript'/>", mark), Format::Xlsx),
            (slide(plain, "<a:rPr baseline='30000'/>", mark), Format::Pptx),
            (format!(r"{{\rtf1 {plain}{{\super {mark}}}\par}}").into(), Format::Rtf),
            (format!("{plain}<sup>{mark}</sup>").into(), Format::Markdown),
            (format!("<p>{plain}<a href=#note><sup>{mark}</sup></a>").into(), Format::Html),
            (format!("<p>{plain}<a href=#note>{mark}</a>").into(), Format::Html),
            (format!("<p>{plain}<span class=footnote-ref>{mark}</span>").into(), Format::Html),
            (
                format!("<style>.c4{{vertical-align:super}}</style><p>{plain}<span class=c4>{mark}</span>").into(),
                Format::Html,
            ),
        ];
        for (file, format) in files {
            assert_eq!(markdown(file, format), expected, "{format:?}");
        }
    }
    let page = at(72, 0, "Pay $40.").replace("Tj ET", "Tj /F 6 Tf 4 Ts (5) Tj ET");
    assert_eq!(markdown(pdf(&page), Format::Pdf), "Pay $40.^5");
}

#[test]
fn a_number_that_only_changes_its_look_stays_whole() {
    assert_eq!(markdown(word(&[&run("$4"), &word_run("<w:i/>", "35")]), Format::Docx), "$435");
    assert_eq!(markdown(r"{\rtf1 $4{\i 35}\par}", Format::Rtf), "$435");
    assert_eq!(markdown("<p>$4<span style='color:red'>35</span>", Format::Html), "$435");
}

#[test]
fn a_note_mark_in_an_old_word_file_is_no_digit_either() {
    let replaced = |file: Vec<u8>, old: &[u8], new: &[u8]| {
        let at = memchr::memmem::find(&file, old).unwrap();
        [&file[..at], new, &file[at + old.len()..]].concat()
    };
    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    // The run that the file has as deleted becomes a raised one, with a digit before it.
    let file = replaced(fixture("tracked.doc"), b"\x00\x08\x01", b"\x48\x2A\x01");
    let text = markdown(replaced(file, &utf16("fee is $395$435"), &utf16("fee $401234 now")), Format::Doc);
    assert_eq!(text, "The filing fee $40^1234 now.");
}

#[test]
fn a_symbol_font_gives_tick_boxes_and_signs() {
    for (font, code, shown) in
        [("Wingdings", 0xFE, "[x]"), ("Wingdings", 0x6F, "[ ]"), ("Wingdings 2", 0xA3, "[ ]"), ("Symbol", 0xA3, "≤")]
    {
        let letter = char::from(code).to_string();
        let private = char::from_u32(0xF000 + u32::from(code)).unwrap().to_string();
        let rtf = |text: String| {
            format!(r"{{\rtf1{{\fonttbl{{\f0 Arial;}}{{\f1{{\*\panose 05}}{font};}}}}\f0 Is:{text}\par}}").into_bytes()
        };
        let files = [
            (word(&[&run("Is:"), &format!("<w:r><w:sym w:font='{font}' w:char='F0{code:X}'/></w:r>")]), Format::Docx),
            (word(&[&run("Is:"), &word_run(&format!("<w:rFonts w:ascii='{font}'/>"), &letter)]), Format::Docx),
            (writer("Is:", &format!("style:font-name='{font}'"), &private), Format::Odt),
            (sheet("Is:", &format!("<rFont val='{font}'/>"), &letter), Format::Xlsx),
            (slide("Is:", &format!("<a:rPr><a:sym typeface='{font}'/></a:rPr>"), &private), Format::Pptx),
            (rtf(format!(r"{{\f1\'{code:x}}}")), Format::Rtf),
            (rtf(format!(r"{{\f1\u{}\'{code:x}}}", i32::from(code) - 4096)), Format::Rtf),
            (rtf(format!(r#"{{\field{{\*\fldinst SYMBOL {code} \\f "{font}"}}{{\fldrslt\f1}}}}"#)), Format::Rtf),
            (
                format!("<meta charset=utf-8><p>Is:<span style='font-family:\"{font}\"'>{letter}</span>").into(),
                Format::Html,
            ),
        ];
        for (file, format) in files {
            assert_eq!(markdown(file, format), format!("Is:{shown}"), "{format:?}");
        }
    }
}

#[test]
fn the_tick_boxes_of_a_form_in_rtf_show_their_state() {
    let field =
        |state| format!(r"{{\field{{\*\fldinst FORMCHECKBOX {{\*\formfield{{\fftype1{state}}}}}}}{{\fldrslt}}}}");
    let form = format!(r"{{\rtf1 {}allowed {}refused\par}}", field(r"\ffres25\ffdefres0"), field(r"\ffres1\ffdefres0"));
    assert_eq!(markdown(form, Format::Rtf), "[ ] allowed [x] refused");
}

#[test]
fn an_unknown_symbol_is_left_out_with_a_warning() {
    let document = read(word(&[&run("Call"), "<w:r><w:sym w:font='Marlett' w:char='0061'/></w:r>"]), Format::Docx);
    assert_eq!(document.text(), "Call");
    assert!(document.warnings[0].contains("symbol font"));
}
