//! Text that a PDF holds and does not show.

use citewell_extract::Format::Pdf as PDF;
use citewell_extract::{ExtractError, Extracted};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::build::{Pdf, at, pdf};
use super::{error, read};

const SHOWN: &str = "The witness may be reached through the clerk.";
const SECRET: &str = "12 Larch Row";
/// Around the secret.
const BOX: &str = "70 693 70 13 re";
const FRAME: &str = "/Rect [70 693 140 706]";
const RESOURCES: &str = "/ExtGState << /Faint << /ca 0.3 >> /None << /ca 0 >> /Marker << /BM /Multiply >> >>";

fn page(under: &str, over: &str, annotation: &str) -> Extracted {
    let content = format!("{} q {under} {} Q {over}", at(72, 0, SHOWN), at(72, 2, SECRET));
    let drawing = "0 g 0 0 10 10 re f";
    let mut file = Pdf::default().object(&format!("<< /BBox [0 0 10 10] /Length 18 >>\nstream\n{drawing}\nendstream"));
    file.resources = RESOURCES;
    read(file.page_with(&format!("/Annots [<< {annotation} >>]"), &content).bytes(), PDF)
}

/// A grey picture of these pixels, in one row, at `place`.
fn picture(place: &str, pixels: &str) -> String {
    format!("q {place} cm BI /W {} /H 1 /CS /G /BPC 8 /F /AHx ID {pixels}> EI Q\n", pixels.len() / 2)
}

/// A page of stripes, which is as uneven as print is.
fn scan() -> String {
    picture("612 0 0 792 0 0", &"00ff".repeat(200))
}

#[test]
fn text_under_a_redaction_is_left_out_and_reported() {
    let black_picture = picture("70 0 0 13 70 693", "00");
    let photograph = picture("70 0 0 13 70 693", &"20e0".repeat(20));
    let painted = [
        (String::new(), format!("{BOX} f")),
        (String::new(), format!("1 g {BOX} f")),
        (String::new(), format!("1 0 0 rg {BOX} B")),
        (String::new(), format!("/Marker gs {BOX} f")),
        (String::new(), "70 693 m 140 693 l 140 706 l 70 706 l f".into()),
        (String::new(), "13 w 70 699.5 m 140 699.5 l S".into()),
        (String::new(), format!("q {BOX} W n 0 0 612 792 re f Q")),
        (String::new(), black_picture.clone()),
        (String::new(), photograph),
        (format!("{BOX} f"), String::new()),
        (format!("0 0 0 1 k {BOX} f 0 g"), String::new()),
        (black_picture, String::new()),
    ];
    let annotations = [
        format!("/Subtype /Redact {FRAME}"),
        format!("/Subtype /Square /IC [0] {FRAME}"),
        format!("/Subtype /Stamp /AP << /N 4 0 R >> {FRAME}"),
        format!("/Subtype /Widget /FT /Tx /MK << /BG [0] >> {FRAME}"),
        format!("/Subtype /Highlight /C [0 0 0] /QuadPoints [70 706 140 706 70 693 140 693] {FRAME}"),
        format!("/Subtype /Ink /C [0] /BS << /W 13 >> /InkList [[70 699 140 699]] {FRAME}"),
    ];
    let painted = painted.iter().map(|(under, over)| (format!("{under} / {over}"), page(under, over, "")));
    for (case, extracted) in painted.chain(annotations.map(|case| (case.clone(), page("", "", &case)))) {
        assert_eq!(extracted.text(), SHOWN, "{case}");
        assert!(extracted.left_out.has_failed_redaction, "{case}");
        assert!(extracted.warnings[0].contains("page 1 has live text under a redaction"), "{case}");
    }
}

#[test]
fn invisible_text_is_left_out_with_a_milder_warning() {
    let on_a_logo = picture("70 0 0 13 70 693", &"20e0".repeat(20)) + "3 Tr";
    let on_a_letterhead = picture("612 0 0 712 0 0", "f8") + "3 Tr";
    let on_blue = format!("0 0 1 rg {BOX} f");
    let ways = [
        "1 g",
        "0.97 g",
        "3 Tr",
        "7 Tr",
        "/None gs",
        "0 0 9 9 re W n",
        "0.05 0 0 0.05 0 0 cm",
        &on_blue,
        &on_a_logo,
        &on_a_letterhead,
    ];
    for under in ways {
        let extracted = page(under, "", "");
        assert_eq!(extracted.text(), SHOWN, "{under}");
        assert!(extracted.left_out.has_hidden_text && !extracted.left_out.has_failed_redaction, "{under}");
        assert!(extracted.warnings[0].starts_with("Hidden text was left out: page 1"), "{under}");
    }
}

#[test]
fn text_that_can_be_read_stays_without_a_warning() {
    let on_a_dark_picture = picture("70 0 0 13 70 693", "00") + "1 g";
    let shadow = format!("1 g {} 0 g", at(72, 2, SECRET));
    let cases = [
        (format!("{BOX} f 1 g"), String::new(), String::new()),
        (format!("1 1 0 rg {BOX} f 0 g"), String::new(), String::new()),
        (on_a_dark_picture, String::new(), String::new()),
        (shadow, String::new(), String::new()),
        ("1 g 2 Tr".into(), String::new(), String::new()),
        (String::new(), format!("/Faint gs {BOX} f"), String::new()),
        (String::new(), format!("/Marker gs 1 1 0 rg {BOX} f"), String::new()),
        (String::new(), format!("{BOX} S"), String::new()),
        (String::new(), format!("{BOX} 66 689 78 21 re f*"), String::new()),
        (String::new(), String::new(), format!("/Subtype /Highlight /C [1 1 0] {FRAME}")),
        (String::new(), String::new(), format!("/Subtype /Square /C [0] {FRAME}")),
        (String::new(), String::new(), format!("/Subtype /Square /IC [0] /F 2 {FRAME}")),
    ];
    for (under, over, annotation) in cases {
        let extracted = page(&under, &over, &annotation);
        assert!(extracted.text().contains(SECRET), "{under} / {over} / {annotation}");
        assert_eq!(extracted.warnings, [""; 0], "{under} / {over} / {annotation}");
    }
}

#[test]
fn a_heading_behind_a_banner_is_no_redaction() {
    let extracted = page("", "0.3 0.7 0.8 rg 30 690 550 20 re f", "");
    assert_eq!((extracted.text().as_str(), extracted.left_out.has_failed_redaction), (SHOWN, false));
}

#[test]
fn an_amount_typed_over_correction_fluid_is_the_only_one() {
    let content = format!("{} 1 g 128 717 20 12 re f 0 g {}", at(72, 0, "A copy costs $25 a page."), at(131, 0, "$40"));
    assert_eq!(read(pdf(&content), PDF).text(), "A copy costs $40 a page.");
}

#[test]
fn the_text_layer_of_a_scan_stays_but_for_what_is_blacked_out() {
    let lines: String = (4..14).map(|line| at(72, line, SHOWN)).collect();
    let text = lines + &at(72, 2, SECRET);
    for content in [format!("{} 3 Tr {text}", scan()), format!("3 Tr {text} {}", scan()), format!("{text} {}", scan())]
    {
        let whole = read(pdf(&content), PDF);
        assert!(whole.text().contains(SECRET) && whole.warnings.is_empty(), "{whole:?}");
        for bar in [format!("{BOX} f"), picture("70 0 0 13 70 693", "00"), picture("76 0 0 13 67 693", "ff")] {
            let redacted = read(pdf(&format!("{content} {bar}")), PDF);
            assert!(redacted.text().contains(SHOWN) && !redacted.text().contains("Larch"), "{bar}: {redacted:?}");
            assert!(redacted.left_out.has_hidden_text);
        }
    }
}

#[test]
fn a_form_value_under_a_redaction_is_left_out() {
    let annotations = format!("/Subtype /Widget /FT /Tx /V (Ada Quill) {FRAME} >> << /Subtype /Redact {FRAME}");
    assert_eq!(page("", "", &annotations).text(), SHOWN);
}

#[test]
fn a_file_that_shows_none_of_its_text_says_so() {
    let white = error(pdf(&format!("1 g {}", at(72, 0, SECRET))), PDF);
    assert!(matches!(white, ExtractError::AllHidden(why) if why.contains("invisible")));
    let covered = error(pdf(&format!("{} 0 0 612 792 re f", at(72, 0, SECRET))), PDF).to_string();
    assert!(covered.contains("no text") && covered.contains("live text under a redaction"), "{covered}");
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(15), ..ProptestConfig::default() })]

    #[test]
    fn exactly_the_covered_lines_are_left_out(
        covered in prop::collection::vec(any::<bool>(), 8),
        grey in 0..=10_u32,
        rotation in prop::sample::select(vec![0, 90, 180, 270]),
    ) {
        let mut content = at(72, 0, SHOWN);
        for (&is_covered, line) in covered.iter().zip(1..) {
            content += &at(72, line, &format!("Entry number {line}x"));
            if is_covered {
                content += &format!("q {} g 70 {} 90 11 re f Q\n", f64::from(grey) / 10.0, 718 - 12 * line);
            }
        }
        let text = read(Pdf::default().page_with(&format!("/Rotate {rotation}"), &content).bytes(), PDF).text();
        for (&is_covered, line) in covered.iter().zip(1..) {
            prop_assert_eq!(text.contains(&format!("{line}x")), !is_covered);
        }
    }
}
