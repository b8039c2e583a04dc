//! A spreadsheet of questions with their right answers.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use citewell_answer::Passage;

use crate::answer::Conversation;

/// One question, and what makes a reply to it right.
pub struct Case {
    pub conversation: Conversation,
    /// The namespace or bot to ask, if the row names one.
    pub namespace: Option<String>,
    /// A right reply holds any of these, squashed.
    answers: Vec<String>,
    /// A right reply cites any of these.
    pages: Vec<String>,
}

/// Only letters and digits count, so that spacing and punctuation need not be copied exactly.
fn squash(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// Where a word starts or ends in `squash(text)`, so that "$15" is not found in "$150".
fn word_edges(text: &str) -> Vec<usize> {
    let mut edges = vec![0];
    for word in text.split(|c: char| !c.is_alphanumeric()) {
        edges.push(edges[edges.len() - 1] + squash(word).len());
    }
    edges
}

/// A page's address without what people leave out or add when they copy one.
fn bare(address: &str) -> &str {
    let address = address.split_once("://").map_or(address, |(_, rest)| rest);
    let address = address.split_once('#').map_or(address, |(rest, _)| rest);
    address.trim_start_matches("www.").trim_end_matches('/')
}

impl Case {
    pub fn is_answerable(&self) -> bool {
        !self.answers.is_empty() || !self.pages.is_empty()
    }

    pub fn names_pages(&self) -> bool {
        !self.pages.is_empty()
    }

    /// Whether a document's name or URL is one of the right pages. The end of a URL is enough.
    pub fn is_right_page(&self, filename: &str) -> bool {
        let ends_with = |page: &str| bare(filename).strip_suffix(page.trim_start_matches('/'));
        self.pages.iter().filter_map(|page| ends_with(bare(page))).any(|rest| rest.is_empty() || rest.ends_with('/'))
    }

    /// Whether a text from this document gives the answer. Where only pages are named, any text of theirs does.
    pub fn is_answered_by(&self, text: &str, filename: &str) -> bool {
        if self.answers.is_empty() {
            return self.is_right_page(filename);
        }
        let squashed = squash(text);
        let edges = word_edges(text);
        let stands_at = |start: usize, answer: &str| {
            squashed[start..].starts_with(answer) && edges.contains(&(start + answer.len()))
        };
        self.answers.iter().any(|answer| edges.iter().any(|&start| stands_at(start, answer)))
    }

    pub fn is_answered_in(&self, passage: &Passage) -> bool {
        (!self.names_pages() || self.is_right_page(&passage.filename))
            && self.is_answered_by(&passage.text, &passage.filename)
    }
}

pub fn read(path: &Path) -> Result<Vec<Case>> {
    let bytes = std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    parse(&citewell_extract::delimited_rows(&bytes)?).with_context(|| path.display().to_string())
}

fn parse(rows: &[Vec<String>]) -> Result<Vec<Case>> {
    let column =
        |header: &[String], name: &str| header.iter().position(|cell| squash(cell).trim_end_matches('s') == name);
    let Some(top) = rows.iter().position(|row| column(row, "question").is_some()) else {
        bail!("no row names a column 'question'");
    };
    let [question, answer, page, earlier, namespace] =
        ["question", "answer", "page", "earlier", "namespace"].map(|name| column(&rows[top], name));
    ensure!(answer.is_some() || page.is_some(), "there is neither a column 'answer' nor a column 'page'");

    let mut cases = Vec::new();
    for (row, number) in rows.iter().zip(1..).skip(top + 1) {
        if row.iter().all(|cell| cell.trim().is_empty()) {
            continue;
        }
        let cell = |column: Option<usize>| column.and_then(|at| row.get(at)).map_or("", |cell| cell.trim());
        let alternatives = |column| cell(column).split(['|', '\n']).map(str::trim).filter(|text| !text.is_empty());
        let conversation = Conversation::of_question(cell(question)).with_context(|| format!("row {number}"))?;
        cases.push(Case {
            conversation: alternatives(earlier).fold(conversation, Conversation::after),
            namespace: Some(cell(namespace).to_owned()).filter(|name| !name.is_empty()),
            answers: alternatives(answer).map(squash).filter(|answer| !answer.is_empty()).collect(),
            pages: alternatives(page).map(str::to_owned).collect(),
        });
    }
    ensure!(!cases.is_empty(), "there is no question under the header");
    Ok(cases)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn case(answer: &str, page: &str) -> Case {
        let rows = [["Questions", " Answer ", "PAGE"], ["How much?", answer, page]];
        parse(&rows.map(|row| row.map(String::from).to_vec())).unwrap().remove(0)
    }

    #[test]
    fn an_answer_is_found_whatever_its_punctuation_but_not_within_a_longer_number() {
        let fee = case("$15 | no-fee waiver", "");
        for (text, holds) in
            [("It is $15.", true), ("A No fee waiver", true), ("It is $150.", false), ("It is $215.", false)]
        {
            assert_eq!(fee.is_answered_by(text, "fees.html"), holds, "{text}");
        }
    }

    #[test]
    fn a_page_is_named_by_its_address_or_the_end_of_it() {
        for (page, is_right) in
            [("http://www.court.test/jury/pay/#top", true), ("/jury/pay", true), ("pay", true), ("ay", false)]
        {
            assert_eq!(case("", page).is_right_page("https://court.test/jury/pay"), is_right, "{page}");
        }
        assert!(!case("", "").is_answerable());
    }
}
