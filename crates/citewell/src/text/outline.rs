//! The structure of a passage's Markdown: its headings, sentences, list items and table rows.

use std::ops::Range;
use std::sync::LazyLock;

use citewell_store::Passage;
use regex::Regex;

use super::sentences::sentences;

static ITEM: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^\s*(?:[-*+•]|(?<number>[0-9]{1,3})[.)]) +|^(?i:step|paso) +(?<step>[0-9]{1,3})\b[.:)]? *")
        .expect("a valid pattern")
});
static STEP: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?i)^(?:(?:step|paso) +[0-9]+|[0-9]{1,2}[.)] )").expect("a valid pattern"));

const MAX_CAPTION: usize = 150;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Kind {
    Heading {
        level: usize,
    },
    Sentence,
    Item {
        /// Only for an item of an outermost list.
        number: Option<u32>,
    },
    /// Holds the place of its table's header line.
    Row {
        header: Range<usize>,
    },
    Code,
}

/// The least that an answer can quote.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unit {
    pub kind: Kind,
    /// Its place in the text, with any list marker but no white space around it.
    pub range: Range<usize>,
}

pub struct Outline<'a> {
    pub text: &'a str,
    pub units: Vec<Unit>,
}

fn cells(row: &str) -> Vec<String> {
    let row = row.trim().replace("\\|", "\0");
    let inner = row.strip_prefix('|').unwrap_or(&row);
    inner.strip_suffix('|').unwrap_or(inner).split('|').map(|cell| cell.trim().replace('\0', "|")).collect()
}

fn is_separator(line: &str) -> bool {
    line.contains('-') && line.chars().all(|c| "|-: ".contains(c))
}

/// Whether a line is an item of a list, or goes on with one.
pub(super) fn is_in_list(line: &str) -> bool {
    line.starts_with("  ") || ITEM.captures(line).is_some_and(|marker| marker.name("step").is_none())
}

impl<'a> Outline<'a> {
    pub fn new(text: &'a str) -> Self {
        let (mut units, mut start) = (Vec::<Unit>::new(), 0);
        let (mut header, mut fence) = (None::<Range<usize>>, None);
        let mut lines = text.split_inclusive('\n').peekable();
        while let Some(line) = lines.next() {
            let range = start..start + line.trim_end().len();
            start += line.len();
            let line = line.trim_end();
            let level = line.len() - line.trim_start_matches('#').len();
            let kind = if line.trim_start().starts_with("```") {
                let opened = fence.take();
                fence = opened.is_none().then_some(start);
                units.extend(
                    opened
                        .filter(|from| *from < range.start)
                        .map(|from| Unit { kind: Kind::Code, range: from..range.start - 1 }),
                );
                continue;
            } else if fence.is_some() || line.is_empty() || is_separator(line) {
                continue;
            } else if line.starts_with('|') && lines.peek().is_some_and(|next| is_separator(next.trim())) {
                header = Some(range);
                continue;
            } else if line.starts_with('|') {
                Kind::Row { header: header.clone().unwrap_or_default() }
            } else if level > 0 && line[level..].starts_with(' ') {
                Kind::Heading { level }
            } else if let Some(marker) = ITEM.captures(line) {
                let number = marker.name("number").or(marker.name("step")).filter(|_| !line.starts_with(' '));
                Kind::Item { number: number.and_then(|number| number.as_str().parse().ok()) }
            } else if line.starts_with("  ") && units.last().is_some_and(|last| matches!(last.kind, Kind::Item { .. }))
            {
                Kind::Item { number: None }
            } else {
                let within = |part: Range<usize>| {
                    range.start + part.start..range.start + part.start + line[part].trim_end().len()
                };
                units
                    .extend(sentences(line).into_iter().map(|part| Unit { kind: Kind::Sentence, range: within(part) }));
                continue;
            };
            units.push(Unit { kind, range });
        }
        units.extend(
            fence.filter(|from| *from < text.len()).map(|from| Unit { kind: Kind::Code, range: from..text.len() }),
        );
        // A table of one row, or a passage of only markup, must still be quotable.
        if units.is_empty() {
            units.push(Unit { kind: Kind::Sentence, range: 0..text.len() });
        }
        Self { text, units }
    }

    pub fn is_heading(&self, at: usize) -> bool {
        matches!(self.units[at].kind, Kind::Heading { .. })
    }

    /// Whether the unit comes right after a heading.
    pub fn opens_section(&self, at: usize) -> bool {
        at > 0 && self.is_heading(at - 1)
    }

    pub fn is_row(&self, at: usize) -> bool {
        matches!(self.units[at].kind, Kind::Row { .. })
    }

    /// What a unit of this passage stands under: its nearest heading and, for a row, its table's caption.
    pub fn label(&self, at: usize, passage: &Passage) -> String {
        let heading = (0..=at).rev().find(|&at| self.is_heading(at)).map(|at| self.display(at));
        let heading = heading.unwrap_or_else(|| passage.heading.rsplit(" > ").next().unwrap_or_default().to_owned());
        let above = (0..at)
            .rev()
            .find(|&above| !self.is_row(above))
            .filter(|&above| self.is_row(at) && !self.is_heading(above));
        let caption =
            above.map(|above| self.display(above)).filter(|text| text.len() <= MAX_CAPTION && !text.ends_with('.'));
        let title = passage.title.clone().filter(|_| heading.is_empty() && self.is_row(at));
        title
            .into_iter()
            .chain([heading])
            .chain(caption)
            .filter(|part| !part.is_empty())
            .collect::<Vec<_>>()
            .join(" > ")
    }

    /// Whether the unit is a heading such as "Step 2".
    pub fn is_step_heading(&self, at: usize) -> bool {
        self.is_heading(at) && STEP.is_match(&self.display(at))
    }

    /// The unit as an answer gives it. A row comes with its labels.
    pub fn display(&self, at: usize) -> String {
        let text = &self.text[self.units[at].range.clone()];
        match &self.units[at].kind {
            Kind::Heading { .. } => text.trim_start_matches(['#', ' ']).to_owned(),
            Kind::Row { header } => {
                let labels = cells(&self.text[header.clone()]).into_iter().chain(std::iter::repeat(String::new()));
                let filled = cells(text).into_iter().zip(labels).filter(|(cell, _)| !cell.is_empty());
                let mut parts: Vec<_> = filled
                    .map(
                        |(cell, label)| {
                            if label.is_empty() || label == cell { cell } else { format!("{label}: {cell}") }
                        },
                    )
                    .collect();
                parts.dedup();
                // Two cells without labels are a name and its value.
                parts.join(if parts.len() == 2 && !self.text[header.clone()].contains(char::is_alphanumeric) {
                    ": "
                } else {
                    "; "
                })
            }
            Kind::Sentence | Kind::Item { .. } | Kind::Code => text.to_owned(),
        }
    }

    /// The unit's first and last runs of text as a browser shows them: without markers, and within one cell or line.
    pub fn runs(&self, at: usize) -> (String, String) {
        let text = &self.text[self.units[at].range.clone()];
        let mut runs = match self.units[at].kind {
            // A cell that spans rows is repeated in the Markdown but not on the page, so only the label is sure.
            Kind::Row { .. } => cells(text).into_iter().rev().max_by_key(String::len).into_iter().collect(),
            Kind::Item { .. } => vec![ITEM.replace(text, "").trim().to_owned()],
            _ => self.display(at).lines().map(|line| line.trim().to_owned()).collect::<Vec<_>>(),
        };
        runs.retain(|run| !run.is_empty());
        (runs.first().cloned().unwrap_or_default(), runs.last().cloned().unwrap_or_default())
    }

    /// The characters from the start of one unit to the end of another.
    pub fn span(&self, units: &Range<usize>) -> &'a str {
        &self.text[self.units[units.start].range.start..self.units[units.end - 1].range.end]
    }
}
