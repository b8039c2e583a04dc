//! A grid of cells as a Markdown table.

use std::iter::repeat_n;

use crate::linked::Linked;

/// Writes `rows` as a table whose header is the first row. Gives an empty string for a grid without cells.
///
/// Each row takes one line, so white space in a cell is collapsed. The header is padded to the widest row; other
/// rows are not, so that one very wide row cannot multiply the size of a long table.
pub(crate) fn to_markdown(rows: &[Vec<Linked>]) -> Linked {
    let width = rows.iter().map(Vec::len).max().unwrap_or(0);
    let mut markdown = Linked::default();
    let Some((header, body)) = rows.split_first().filter(|_| width > 0) else { return markdown };
    push_row(&mut markdown, header.iter().chain(repeat_n(&Linked::default(), width - header.len())));
    push_row(&mut markdown, repeat_n(&Linked::from("---"), width));
    for row in body.iter().filter(|row| !row.is_empty()) {
        push_row(&mut markdown, row.iter());
    }
    markdown
}

/// Whether a row is a label with its value, or an item in a list of links. Neither can be a header.
pub(crate) fn is_entry<'a>(mut cells: impl Iterator<Item = &'a Linked> + Clone) -> bool {
    is_labelled(cells.clone()) || cells.any(|cell| !cell.links.is_empty())
}

/// Whether a row is a label with its value, such as "Updated:" and a date.
pub(crate) fn is_labelled<'a>(cells: impl Iterator<Item = &'a Linked>) -> bool {
    let mut filled = cells.filter(|cell| !cell.is_empty());
    filled.next().is_some_and(|first| first.ends_with(':')) && filled.last().is_some_and(|last| !last.ends_with(':'))
}

fn push_row<'a>(markdown: &mut Linked, cells: impl Iterator<Item = &'a Linked>) {
    markdown.push_str(if markdown.is_empty() { "|" } else { "\n|" });
    for cell in cells {
        markdown.append(&cell.laid_out(escaped(cell)));
        markdown.push_str(" |");
    }
}

/// The words of a cell, each after a space.
fn escaped(cell: &str) -> String {
    let mut line = String::with_capacity(cell.len() + 1);
    for word in cell.split_whitespace() {
        line.push(' ');
        for character in word.chars() {
            if character == '|' {
                line.push('\\');
            }
            line.push(character);
        }
    }
    line
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_row_is_one_line_under_a_header_as_wide_as_the_table() {
        let rows = [vec!["Fee"], vec!["Copy,\n certified", "", "a|b"]];
        let rows = rows.map(|row| row.into_iter().map(Linked::from).collect());
        assert_eq!(to_markdown(&rows).text, "| Fee | | |\n| --- | --- | --- |\n| Copy, certified | | a\\|b |");
        assert_eq!(to_markdown(&[vec![]]).text, "");
    }
}
