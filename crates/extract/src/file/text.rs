//! Plain text.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;

use super::writer::{Writer, continues_sentence};
use super::{delimited, detect};
use crate::{ExtractError, Extracted};

/// The text of a file in any of the text formats, with `\n` ending its lines.
pub(super) fn decode(bytes: &[u8], charset: Option<&str>) -> Result<String, ExtractError> {
    let declared = charset.and_then(|label| Encoding::for_label_no_replacement(label.as_bytes()));
    let (text, ..) = declared.unwrap_or_else(|| guess_encoding(bytes)).decode(bytes);
    if !detect::is_text(text.as_bytes()) {
        return Err(ExtractError::Damaged("it is not text, or is UTF-16 without a byte order mark".into()));
    }
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}

fn guess_encoding(bytes: &[u8]) -> &'static Encoding {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    detector.guess(None, Utf8Detection::Allow)
}

pub(super) fn read(text: &str) -> Result<Extracted, ExtractError> {
    let mut out = Writer::default();
    let lines: Vec<&str> = text.split(['\n', '\x0C']).collect();
    for block in lines.split(|line| line.trim().is_empty()) {
        // Excel saves "Text" and "Unicode Text" this way.
        if block.len() > 1 && block.iter().all(|line| line.trim().contains('\t')) {
            delimited::grid(&block.join("\n"), b'\t')?.write(&mut out)?;
        } else {
            out.paragraph(unwrap(block));
        }
    }
    Ok(Extracted::of(out.finish(None)))
}

/// Joins the lines of a sentence that was wrapped by hand. Other breaks, as in an address or a list, stay.
fn unwrap(lines: &[&str]) -> String {
    /// Nobody wraps text narrower than this.
    const WRAP_WIDTH: usize = 55;
    let mut text = String::new();
    let mut previous = "";
    for line in lines.iter().map(|line| line.trim()) {
        let is_cut = previous.len() >= WRAP_WIDTH && previous.rsplit(' ').next().is_some_and(is_lowercase_word);
        let is_wrapped =
            continues_sentence(line) || (is_cut && line.starts_with(|c: char| c.is_alphanumeric() || c == '$'));
        text.extend([if is_wrapped { " " } else { "\n" }, line]);
        previous = line;
    }
    text
}

fn is_lowercase_word(word: &str) -> bool {
    word.trim_end_matches(',').chars().all(char::is_lowercase)
}
