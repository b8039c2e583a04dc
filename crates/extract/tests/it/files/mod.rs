//! Uploaded and linked files.

pub mod build;
mod formats;
mod headers;
mod office;
mod office_hidden;
mod pdf;
mod pdf_hidden;
mod pdf_layout;
mod pdf_tables;
mod properties;
mod sheets;
mod spelling;
mod text;

use citewell_extract::{ExtractError, Extracted, Format, extract};

#[track_caller]
fn read(bytes: impl AsRef<[u8]>, format: Format) -> Extracted {
    extract(bytes.as_ref(), format, None).unwrap()
}

#[track_caller]
fn markdown(bytes: impl AsRef<[u8]>, format: Format) -> String {
    read(bytes, format).text()
}

#[track_caller]
fn error(bytes: impl AsRef<[u8]>, format: Format) -> ExtractError {
    extract(bytes.as_ref(), format, None).unwrap_err()
}

fn pages(extracted: &Extracted) -> Vec<(Option<u32>, &str)> {
    extracted.parts.iter().map(|part| (part.page, part.markdown.as_str())).collect()
}

fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/tests/fixtures/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}
