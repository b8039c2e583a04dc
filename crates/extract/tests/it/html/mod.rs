//! Web pages.

mod content;
mod furniture;
mod hidden;
mod limits;
mod metadata;
mod notices;
mod obstacles;
mod tables;

use citewell_extract::html::{self, Page};

const PROSE: &str = "Most people who are summoned serve for a single day, or for the length of one trial if chosen.";

fn read(markup: &str) -> Page {
    html::read(markup.as_bytes(), None).unwrap()
}

fn text(markup: &str) -> String {
    read(markup).content.text()
}

fn parts(markup: &str) -> Vec<String> {
    read(markup).content.parts.into_iter().map(|part| part.markdown).collect()
}
