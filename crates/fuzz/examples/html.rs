//! Any bytes give Markdown or an error, and any Markdown gives chunks that have text.

#![no_main]

use citewell_extract::{chunk, html};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(page) = html::read(bytes, None) {
        let chunks = chunk(&page.content);
        assert_eq!(chunks.is_empty(), page.content.parts.is_empty());
        assert!(chunks.iter().all(|chunk| !chunk.text.trim().is_empty()));
    }
});
