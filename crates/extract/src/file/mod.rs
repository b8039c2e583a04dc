//! Readers for uploaded and linked files.

mod delimited;
mod detect;
mod format;
mod grid;
pub mod limits;
mod markdown;
mod office;
mod pdf;
mod text;
mod writer;

pub use delimited::delimited_rows;
pub use format::Format;

use crate::{ExtractError, Extracted, dateline, html};

/// Reads a file. The result has at least one part.
///
/// Bytes that are plainly of another format than `format` are read as what they are. `charset` is the encoding
/// that a text format was served with, if any.
///
/// # Panics
///
/// May panic when [`Format::needs_isolation`] holds for `format`, and never otherwise: a PDF or office document given
/// under the name of a text format is refused rather than parsed. [`Format::of_content`] says what to give instead.
pub fn extract(bytes: &[u8], format: Format, charset: Option<&str>) -> Result<Extracted, ExtractError> {
    if bytes.is_empty() {
        return Err(ExtractError::NoText("it is empty".into()));
    }
    let actual = format.of_content(bytes);
    if actual.needs_isolation() && !format.needs_isolation() {
        return Err(ExtractError::Damaged(format!("it is named as {} but holds {}", format.label(), actual.label())));
    }
    let mut extracted = match actual {
        Format::Pdf => pdf::read(bytes)?,
        Format::Html => html::read(bytes, charset)?.content,
        Format::Csv => delimited::read(&text::decode(bytes, charset)?, b',')?,
        Format::Tsv => delimited::read(&text::decode(bytes, charset)?, b'\t')?,
        Format::Markdown => markdown::read(&text::decode(bytes, charset)?)?,
        Format::Text => text::read(&text::decode(bytes, charset)?)?,
        Format::Docx
        | Format::Doc
        | Format::Xlsx
        | Format::Xls
        | Format::Pptx
        | Format::Odt
        | Format::Ods
        | Format::Rtf => office::read(bytes, actual)?,
    };
    if extracted.parts.is_empty() && extracted.left_out.has_hidden_text {
        return Err(ExtractError::AllHidden(extracted.warnings.join(" ")));
    }
    if extracted.parts.is_empty() {
        return Err(ExtractError::NoText("it is blank or holds only pictures".into()));
    }
    if actual != Format::Html {
        // A date alone under a file's title is as often that of a fee schedule which is still in force.
        extracted.published = dateline::find(extracted.parts[0].markdown.lines(), false);
    }
    Ok(extracted)
}

/// Such as "page 3" or "slides 1, 4-6". `numbers` are in rising order.
fn numbered(noun: &str, numbers: &[u32]) -> String {
    let runs = numbers.chunk_by(|number, next| number + 1 == *next).map(|run| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    });
    let plural = if numbers.len() == 1 { "" } else { "s" };
    format!("{noun}{plural} {}", runs.collect::<Vec<_>>().join(", "))
}

/// A title from a file's properties, unless it is one that a program filled in.
fn stated_title(title: &str) -> Option<String> {
    const DEFAULTS: [&str; 9] = [
        "(anonymous)",
        "untitled",
        "untitled document",
        "document",
        "word document",
        "powerpoint presentation",
        "pdf file",
        "slide",
        "title",
    ];
    let title = writer::one_line(title);
    let title = title.strip_prefix("Microsoft Word - ").unwrap_or(&title);
    let is_filename = title.rsplit_once('.').is_some_and(|(_, extension)| {
        (3..=4).contains(&extension.len()) && extension.bytes().all(|byte| byte.is_ascii_alphabetic())
    });
    let is_default = DEFAULTS.contains(&title.trim_end_matches(char::is_numeric).trim_end().to_lowercase().as_str());
    (title.contains(char::is_alphabetic) && !is_filename && !is_default).then(|| title.to_owned())
}
