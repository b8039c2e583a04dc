//! Fixed lists of patterns for recognising a kind of text.

use std::sync::OnceLock;

use regex::bytes::{Regex, RegexBuilder};

/// Regular expressions that ignore ASCII case, compiled on first use.
pub(crate) struct Patterns {
    sources: &'static [&'static str],
    compiled: OnceLock<Regex>,
}

impl Patterns {
    pub const fn new(sources: &'static [&'static str]) -> Self {
        Self { sources, compiled: OnceLock::new() }
    }

    /// Whether any of the patterns is found in `text`.
    pub fn matches(&self, text: &str) -> bool {
        let compile = || RegexBuilder::new(&self.sources.join("|")).unicode(false).case_insensitive(true).build();
        self.compiled.get_or_init(|| compile().expect("the patterns are constants")).is_match(text.as_bytes())
    }
}
