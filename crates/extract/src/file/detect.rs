//! Telling a format from its bytes. Nothing here inflates or parses, so it is safe on any input in any process.

use memchr::memmem;

use super::Format;

pub(super) const ZIP: &[u8] = b"PK\x03\x04";
pub(super) const COMPOUND_FILE: &[u8] = b"\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1";

/// How much of a file's start is looked at. PDF viewers accept a header anywhere in this much.
const HEAD: usize = 1024;

/// Media types that say nothing about the content.
const UNTYPED: [&str; 7] = [
    "",
    "application/octet-stream",
    "binary/octet-stream",
    "application/download",
    "application/force-download",
    "application/x-download",
    "application/unknown",
];

impl Format {
    /// The format of a fetched body, or `None` for one that cannot be read, such as an image, a script or JSON.
    ///
    /// The bytes count for more than `media_type` (given without parameters), and that for more than `name`,
    /// a filename or a URL's path.
    pub fn detect(bytes: &[u8], name: &str, media_type: Option<&str>) -> Option<Format> {
        if let Some(format) = by_signature(bytes) {
            return Some(format);
        }
        let media_type = media_type.filter(|given| !UNTYPED.iter().any(|vague| vague.eq_ignore_ascii_case(given)));
        let claimed = media_type.map_or_else(|| Self::from_filename(name), Self::from_media_type);
        if !is_text(bytes) {
            // A damaged document keeps the format that it claims, so that the damage is reported.
            return claimed.filter(|format| format.needs_isolation() && !is_image(bytes));
        }
        if is_html(bytes) && (claimed.is_some() || media_type.is_none()) {
            return Some(Self::Html);
        }
        match (claimed, Self::from_filename(name)) {
            // Servers call any text that they do not know `text/plain`, and Windows calls CSV Excel.
            (Some(Self::Text | Self::Xls), Some(named @ (Self::Csv | Self::Tsv | Self::Markdown))) => Some(named),
            _ => claimed,
        }
    }

    /// The format that `bytes` really have, when they were given as this one.
    pub fn of_content(self, bytes: &[u8]) -> Format {
        match (by_signature(bytes), self) {
            (Some(format), _) => format,
            _ if !is_text(bytes) || self == Self::Markdown => self,
            _ if is_html(bytes) => Self::Html,
            // Reporting tools have long given these extensions to text, because Office opens it all the same.
            (_, Self::Xls | Self::Doc) if head(bytes).starts_with(b"<") => Self::Html,
            (_, Self::Xls) => Self::Csv,
            (_, Self::Doc) => Self::Text,
            _ => self,
        }
    }
}

fn by_signature(bytes: &[u8]) -> Option<Format> {
    let holding = |marks: &[(&[u8], Format)]| {
        marks.iter().filter_map(|&(mark, format)| Some((memmem::rfind(bytes, mark)?, format))).max_by_key(|hit| hit.0)
    };
    if bytes.starts_with(ZIP) {
        // Entry names, and OpenDocument's media type, are stored uncompressed. The archive's own directory comes
        // last, after any document embedded in it.
        let found = holding(&[
            (b"mimetypeapplication/vnd.oasis.opendocument.text", Format::Odt),
            (b"mimetypeapplication/vnd.oasis.opendocument.spreadsheet", Format::Ods),
            (b"word/document", Format::Docx),
            (b"xl/workbook.xml", Format::Xlsx),
            (b"ppt/presentation.xml", Format::Pptx),
        ]);
        found.map(|(_, format)| format).filter(|_| is_package(bytes))
    } else if bytes.starts_with(COMPOUND_FILE) {
        compound_format(bytes)
    } else if head(bytes).starts_with(b"{\\rtf") {
        Some(Format::Rtf)
    } else {
        is_pdf(bytes).then_some(Format::Pdf)
    }
}

/// Tells a document from an archive of documents, which holds the same marks when it is not compressed.
fn is_package(zip: &[u8]) -> bool {
    const FIRST_NAME: usize = 30;
    let starts: [&[u8]; 9] =
        [b"[", b"_rels", b"docProps", b"customXml", b"word/", b"xl/", b"ppt/", b"mimetype", b"META-INF"];
    zip.get(FIRST_NAME..).is_some_and(|name| starts.iter().any(|start| name.starts_with(start)))
}

/// Looks for the entry of the main stream. Entries are 128 bytes long and start with a name in UTF-16.
fn compound_format(bytes: &[u8]) -> Option<Format> {
    let has = |name: &str| {
        let name: Vec<u8> = name.bytes().chain([0]).flat_map(|byte| [byte, 0]).collect();
        bytes.chunks_exact(128).any(|entry| entry.starts_with(&name))
    };
    // With both, one is embedded in the other, and the bytes alone do not say which.
    match (has("WordDocument"), has("Workbook") || has("Book")) {
        _ if has("PowerPoint Document") => None,
        (true, false) => Some(Format::Doc),
        (false, true) => Some(Format::Xls),
        _ => None,
    }
}

/// A header after other bytes counts only with a trailer, since a text may well mention `%PDF-`.
fn is_pdf(bytes: &[u8]) -> bool {
    let tail = &bytes[bytes.len().saturating_sub(HEAD)..];
    match memmem::find(head(bytes), b"%PDF-") {
        Some(0) => true,
        Some(_) => memmem::find(tail, b"startxref").is_some(),
        None => false,
    }
}

fn is_html(bytes: &[u8]) -> bool {
    let head = head(bytes).to_ascii_lowercase();
    let tags: [&[u8]; 4] = [b"<!doctype html", b"<html", b"<head>", b"<body"];
    head.starts_with(b"<") && tags.iter().any(|tag| memmem::find(&head, tag).is_some())
}

fn is_image(bytes: &[u8]) -> bool {
    let signatures: [&[u8]; 6] = [b"\x89PNG", b"\xFF\xD8\xFF", b"GIF8", b"RIFF", b"II*\0", b"MM\0*"];
    signatures.iter().any(|signature| bytes.starts_with(signature))
}

/// Text has a byte order mark or next to no control characters; about a tenth of compressed data is such characters.
pub(super) fn is_text(bytes: &[u8]) -> bool {
    let head = &bytes[..bytes.len().min(HEAD)];
    let controls = head.iter().filter(|byte| matches!(byte, 0..=8 | 14..=25 | 28..=31)).count();
    encoding_rs::Encoding::for_bom(bytes).is_some() || controls <= head.len() / 32
}

/// The start of the content, after any byte order mark and white space.
fn head(bytes: &[u8]) -> &[u8] {
    let bytes = bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(bytes).trim_ascii_start();
    &bytes[..bytes.len().min(HEAD)]
}
