//! Text that office files and Markdown hold and do not show.

use citewell_extract::{ExtractError, Extracted, Format};

use super::build::{docx, docx_with_footer, open_document_styled, paragraph, pptx_of, shape, xlsx_styled};
use super::{error, fixture, pages, read};

const SHOWN: &str = "A copy costs $40.";
const OLD: &str = "It cost $25.";

#[track_caller]
fn assert_hidden(extracted: &Extracted, case: &str) {
    assert_eq!(extracted.text(), SHOWN, "{case}");
    assert!(extracted.left_out.has_hidden_text && !extracted.warnings.is_empty(), "{case}");
}

#[track_caller]
fn assert_shown(extracted: &Extracted, case: &str) {
    assert!(extracted.text().contains(OLD), "{case}: {extracted:?}");
    assert_eq!(extracted.warnings, [""; 0], "{case}");
}

#[test]
fn docx_text_is_judged_through_styles_and_shading() {
    const WHITE: &str = "<w:color w:val='FFFFFF'/>";
    let old = |block: &str, run: &str| {
        format!("<w:p><w:pPr>{block}</w:pPr><w:r><w:rPr>{run}</w:rPr><w:t>{OLD}</w:t></w:r></w:p>")
    };
    let file = |more: &str| read(docx(&(paragraph(SHOWN) + more)), Format::Docx);
    let cell = |fill: &str| {
        format!("<w:tbl><w:tr><w:tc><w:tcPr><w:shd w:fill='{fill}'/></w:tcPr>{}</w:tc></w:tr></w:tbl>", old("", WHITE))
    };
    for case in [
        old("", "<w:vanish/>"),
        old("", "<w:rStyle w:val='Draft'/>"),
        old("<w:pStyle w:val='Draft'/>", ""),
        old("", WHITE),
        old("<w:pStyle w:val='Banner'/><w:shd w:val='clear' w:fill='auto'/>", WHITE),
        old("", "<w:highlight w:val='black'/>"),
        old("", "<w:color w:val='000000'/><w:shd w:val='clear' w:fill='000000'/>"),
        old("", "<w:sz w:val='2'/>"),
        cell("FFFFFF"),
    ] {
        assert_hidden(&file(&case), &case);
    }
    for case in [
        old("<w:pStyle w:val='Draft'/>", "<w:vanish w:val='0'/>"),
        old("<w:pStyle w:val='Banner'/>", WHITE),
        old("<w:shd w:val='clear' w:fill='000000'/>", ""),
        old("<w:rPr><w:vanish/></w:rPr>", "<w:highlight w:val='yellow'/>"),
        cell("003366"),
    ] {
        assert_shown(&file(&case), &case);
    }
    assert_hidden(&read(docx_with_footer(&paragraph(SHOWN), &old("", WHITE)), Format::Docx), "footer");
}

#[test]
fn rtf_text_is_judged_by_its_flags_and_colours() {
    let file = |format: &str| {
        let colours = r"{\colortbl;\red255\green255\blue255;\red0\green0\blue0;}";
        read(format!(r"{{\rtf1\ansi{colours}{{{format} {OLD}\par}}{SHOWN}\par}}"), Format::Rtf)
    };
    for case in [r"\v", r"\v\strike0", r"\cf1", r"\highlight2", r"\cf2\chcbpat2", r"\fs2"] {
        assert_hidden(&file(case), case);
    }
    for case in [r"\v\v0", r"\cf1\plain", r"\cf1\highlight2", r"\cbpat2\cf1", r"\cf2"] {
        assert_shown(&file(case), case);
    }
}

#[test]
fn rtf_text_is_hidden_by_its_named_style() {
    let file = |format: &str| {
        let styles = r"{\stylesheet{Normal;}{\s1\v Note;}{\s2\sbasedon1 Heir;}{\s3\b Bold;}{\*\cs4\v Aside;}}";
        read(format!(r"{{\rtf1\ansi{styles}\pard\plain{format} {OLD}\par\pard\plain {SHOWN}\par}}"), Format::Rtf)
    };
    for case in [r"\s1", r"\s2", r"\cs4"] {
        assert_hidden(&file(case), case);
    }
    for case in [r"\s0", r"\s3", r"\s1\v0", r"\cs4\plain"] {
        assert_shown(&file(case), case);
    }
}

#[test]
fn a_doc_loses_the_text_of_a_hidden_style_and_an_unused_one_raises_no_warning() {
    const HIDDEN: [u8; 3] = [0x3C, 0x08, 1];
    const ITALIC: [u8; 3] = [0x36, 0x08, 1];
    const AUTOMATIC_INK: [u8; 3] = [0x42, 0x2A, 0];
    let swap = |mut file: Vec<u8>, old: [u8; 3], new: [u8; 3]| {
        let at = file.windows(3).position(|property| property == old).unwrap();
        file[at..at + 3].copy_from_slice(&new);
        file
    };
    let plain = swap(fixture("tracked.doc"), HIDDEN, ITALIC);
    // The first italics are those of the style for captions, and the first ink that of the normal style.
    let unused = read(swap(plain.clone(), ITALIC, HIDDEN), Format::Doc);
    assert_eq!(unused.text(), "The filing fee is $435 or so.");
    assert_eq!(unused.warnings, [""; 0]);
    assert!(matches!(error(swap(plain, AUTOMATIC_INK, HIDDEN), Format::Doc), ExtractError::AllHidden(_)));
}

#[test]
fn a_doc_loses_hidden_white_and_blacked_out_runs() {
    const HIDDEN: [u8; 3] = [0x3C, 0x08, 1];
    let mut file = fixture("tracked.doc");
    let at = file.windows(3).position(|property| property == HIDDEN).unwrap();
    let (black_highlight, white_ink, yellow_highlight) = ([0x0C, 0x2A, 1], [0x42, 0x2A, 8], [0x0C, 0x2A, 7]);
    for (property, is_hidden) in [(HIDDEN, true), (black_highlight, true), (white_ink, true), (yellow_highlight, false)]
    {
        file[at..at + 3].copy_from_slice(&property);
        let extracted = read(&file, Format::Doc);
        assert_eq!(
            (!extracted.text().contains("or so"), extracted.left_out.has_hidden_text),
            (is_hidden, is_hidden),
            "{property:?}"
        );
    }
}

#[test]
fn xls_cells_are_judged_by_font_fill_and_format() {
    let extracted = read(fixture("hidden.xls"), Format::Xls);
    assert_eq!(extracted.text(), "| Service | Fee |\n| --- | --- |\n| Copy | 40 |");
    assert!(extracted.left_out.has_hidden_text);
}

const OPEN_STYLES: &str = "
    <style:style style:name='off' style:family='text'><style:text-properties text:display='none'/></style:style>
    <style:style style:name='white' style:family='paragraph'><style:text-properties fo:color='#ffffff'/></style:style>
    <style:style style:name='heir' style:family='paragraph' style:parent-style-name='white'/>
    <style:style style:name='banner' style:family='paragraph' style:parent-style-name='white'>
        <style:paragraph-properties fo:background-color='#003366'/></style:style>
    <style:style style:name='white' style:family='table-cell'><style:text-properties fo:color='#ffffff'/></style:style>
    <style:style style:name='off' style:family='table'><style:table-properties table:display='false'/></style:style>";

#[test]
fn odt_text_is_judged_through_styles_sections_and_fields() {
    let file = |more: &str| {
        read(open_document_styled("text", OPEN_STYLES, &format!("<text:p>{SHOWN}</text:p>{more}")), Format::Odt)
    };
    for case in [
        format!("<text:p><text:span text:style-name='off'>{OLD}</text:span></text:p>"),
        format!("<text:p text:style-name='heir'>{OLD}</text:p>"),
        format!("<text:section text:display='none'><text:p>{OLD}</text:p></text:section>"),
        format!("<text:p><text:hidden-text text:is-hidden='true'>{OLD}</text:hidden-text></text:p>"),
        format!("<text:p><text:hidden-paragraph text:is-hidden='true'/>{OLD}</text:p>"),
    ] {
        assert_hidden(&file(&case), &case);
    }
    assert_shown(&file(&format!("<text:p text:style-name='banner'>{OLD}</text:p>")), "banner");
    let comment = format!("<text:p><office:annotation><text:p>{OLD}</text:p></office:annotation></text:p>");
    assert_eq!(file(&comment).text(), SHOWN);
}

#[test]
fn ods_sheets_rows_columns_and_cells_may_be_hidden() {
    let cell = |style: &str| {
        format!(
            "<table:table-cell {style} office:value-type='float' office:value='25'><text:p>{OLD}</text:p></table:table-cell>"
        )
    };
    let row = |flag: &str, cells: &str| format!("<table:table-row {flag}>{cells}</table:table-row>");
    let shown = format!("<table:table-cell><text:p>{SHOWN}</text:p></table:table-cell>");
    let file = |rows: &str| {
        read(
            open_document_styled("spreadsheet", OPEN_STYLES, &format!("<table:table>{rows}</table:table>")),
            Format::Ods,
        )
    };
    let collapsed = "table:visibility='collapse'";
    for case in [
        row("", &shown) + &row(collapsed, &cell("")),
        row("", &shown) + &row(collapsed, "<table:table-cell office:value-type='float' office:value='25'/>"),
        format!("<table:table-column/><table:table-column {collapsed}/>") + &row("", &(shown.clone() + &cell(""))),
        row("", &(shown.clone() + &cell("table:style-name='white'"))),
    ] {
        assert_hidden(&file(&case), &case);
    }
    let second_sheet =
        file(&(row("", &shown) + "</table:table><table:table table:style-name='off'>" + &row("", &cell(""))));
    assert!(!second_sheet.text().contains("25") && second_sheet.left_out.has_hidden_text);
    assert_shown(&file(&row("table:visibility='filter'", &cell(""))), "filtered");
}

#[test]
fn xlsx_cells_are_judged_by_font_fill_and_format() {
    let styles = "<numFmts><numFmt numFmtId='164' formatCode=';;;'/></numFmts>
        <fonts><font/><font><color theme='0'/></font></fonts>
        <fills><fill><patternFill/></fill><fill><patternFill patternType='solid'/></fill></fills>
        <cellXfs><xf/><xf fontId='1' fillId='0'/><xf fontId='0' fillId='1'/><xf numFmtId='164'/><xf fontId='1' fillId='1'/></cellXfs>";
    let strings = format!(
        "<si><t>{SHOWN}</t></si><si><t>{OLD}</t></si><si><r><rPr><color rgb='FFFFFFFF'/></rPr><t>{OLD}</t></r></si>"
    );
    let file = |style: u32, string: u32| {
        let sheet = format!(
            "<sheetData><row><c t='s'><v>0</v></c></row><row><c t='s' s='{style}'><v>{string}</v></c></row></sheetData>"
        );
        read(xlsx_styled(&sheet, styles, &strings), Format::Xlsx)
    };
    for (style, string) in [(1, 1), (2, 1), (3, 1), (0, 2)] {
        let extracted = file(style, string);
        assert_eq!(extracted.text(), SHOWN, "style {style}");
        assert!(extracted.warnings[0].starts_with("Text that its formatting hides"));
    }
    assert!(file(4, 1).text().contains(OLD) && file(2, 2).text().contains(OLD));
}

#[test]
fn a_hidden_slide_is_left_out_and_the_others_keep_their_numbers() {
    let slides =
        [("", "Welcome"), ("show='0'", OLD), ("show='1'", SHOWN)].map(|(flag, text)| (flag, shape("", "", text)));
    let extracted = read(pptx_of(slides), Format::Pptx);
    assert_eq!(pages(&extracted), [(Some(1), "Welcome"), (Some(3), SHOWN)]);
    assert_eq!(extracted.warnings, ["Hidden slides were left out: slide 2."]);
}

#[test]
fn a_slide_loses_the_shapes_and_runs_that_it_does_not_show() {
    let fill = |colour: &str| format!("<a:solidFill><a:srgbClr val='{colour}'/></a:solidFill>");
    let placed = |x: u32, fill: &str| {
        format!(
            "<p:spPr><a:xfrm><a:off x='{x}' y='0'/><a:ext cx='90' cy='90'/></a:xfrm><a:prstGeom prst='rect'/>{fill}</p:spPr>"
        )
    };
    let white = "<a:rPr><a:solidFill><a:schemeClr val='bg1'/></a:solidFill></a:rPr>";
    let black_box = shape(&placed(0, &fill("000000")), "", "");
    let file = |shapes: &str| {
        read(pptx_of([("", shape("", "", SHOWN)), ("", shapes.into()), ("", String::new())]), Format::Pptx)
    };
    for case in [
        shape("<p:nvSpPr><p:cNvPr hidden='1'/></p:nvSpPr>", "", OLD),
        format!("<p:grpSp><p:nvGrpSpPr><p:cNvPr hidden='1'/></p:nvGrpSpPr>{}</p:grpSp>", shape("", "", OLD)),
        shape(&placed(2000, ""), "", OLD),
        shape(&placed(0, ""), white, OLD),
        shape("", "<a:rPr><a:noFill/></a:rPr>", OLD),
        shape(&placed(0, ""), "", OLD) + &black_box,
    ] {
        assert_hidden(&file(&case), &case);
    }
    for case in [
        shape(&placed(0, &fill("003366")), white, OLD),
        black_box.clone() + &shape(&placed(0, ""), white, OLD),
        shape(&placed(50, ""), "", OLD) + &black_box,
    ] {
        assert_shown(&file(&case), &case);
    }
}

#[test]
fn markdown_loses_what_its_html_hides() {
    for case in [
        format!("{SHOWN} <span style=\"display:none\">{OLD} <span>Or so.</span></span>"),
        format!("<div hidden>\n\n{OLD}\n\n</div>\n\n{SHOWN}"),
        format!("<p hidden>{OLD}</p>\n\n{SHOWN}"),
    ] {
        assert_hidden(&read(&case, Format::Markdown), &case);
    }
}
