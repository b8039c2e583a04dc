//! How a unit is shown in an answer, and what it is shown under.

use citewell_extract::{Outline, UnitKind};

use crate::Passage;

/// A longer line above a table or an answer, in bytes, is prose and not its caption or its question.
const MAX_CAPTION: usize = 150;

/// The unit as an answer gives it. A row comes with its labels.
pub(crate) fn display(outline: &Outline<'_>, at: usize) -> String {
    match outline.units[at].kind {
        UnitKind::Heading { .. } => outline.words(at).to_owned(),
        UnitKind::Row { .. } => labelled_row(&outline.cells(at), &outline.column_labels(at)),
        UnitKind::Sentence | UnitKind::Item { .. } | UnitKind::Code => outline.source(at).to_owned(),
    }
}

fn labelled_row(cells: &[String], labels: &[String]) -> String {
    let mut parts = Vec::new();
    for (column, cell) in cells.iter().enumerate().filter(|(_, cell)| !cell.is_empty()) {
        match labels.get(column).filter(|label| !label.is_empty() && *label != cell) {
            Some(label) => parts.push(format!("{label}: {cell}")),
            None => parts.push(cell.clone()),
        }
    }
    parts.dedup();
    let is_name_and_value = parts.len() == 2 && !labels.iter().any(|label| label.contains(char::is_alphanumeric));
    parts.join(if is_name_and_value { ": " } else { "; " })
}

/// Whether a unit is a question on a line of its own, as in a list of questions and answers without headings.
pub(crate) fn is_question_line(outline: &Outline<'_>, at: usize) -> bool {
    let range = &outline.units[at].range;
    let ends_line = outline.text[range.end..].chars().next().is_none_or(|next| next == '\n');
    ends_line && !outline.is_row(at) && outline.source(at).ends_with('?')
}

/// Whether a unit opens a section: it is a heading, or a question that the lines under it answer.
pub(crate) fn is_title(outline: &Outline<'_>, at: usize) -> bool {
    outline.is_heading(at) || (is_question_line(outline, at) && !outline.is_item(at + 1))
}

/// What a unit stands under: its nearest heading or question and, for a row, its table's caption.
pub(crate) fn label(outline: &Outline<'_>, at: usize, passage: &Passage) -> String {
    let nearest = (0..at).rev().find(|&above| is_title(outline, above));
    let heading =
        nearest.map_or(passage.heading.rsplit(" > ").next().unwrap_or_default(), |above| outline.words(above));
    if !outline.is_row(at) {
        return heading.to_owned();
    }
    // An amount means nothing without a subject, so the title stands in for a missing heading.
    let heading = if heading.is_empty() { passage.title.as_deref().unwrap_or_default() } else { heading };
    let above_table = (0..at).rev().find(|&above| !outline.is_row(above)).filter(|above| Some(*above) != nearest);
    let caption = above_table.map(|above| outline.words(above));
    let caption = caption.filter(|caption| caption.len() <= MAX_CAPTION && !caption.ends_with('.'));
    let parts: Vec<&str> = [heading].into_iter().chain(caption).filter(|part| !part.is_empty()).collect();
    parts.join(" > ")
}

/// The unit's runs of text as a browser shows them: without markers, and each within one cell or line.
pub(crate) fn runs(outline: &Outline<'_>, at: usize) -> Vec<String> {
    if outline.is_row(at) {
        // A cell that spans rows is repeated in the Markdown but not on the page, so only the label is sure.
        return outline.cells(at).into_iter().rev().max_by_key(String::len).into_iter().collect();
    }
    outline.words(at).lines().map(str::trim).filter(|line| !line.is_empty()).map(str::to_owned).collect()
}
