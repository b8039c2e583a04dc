//! A grid of cells as a Markdown table.

/// Writes `rows` as a table whose header is the first row. Gives an empty string for a grid without cells.
///
/// Each row takes one line, so white space in a cell is collapsed. The header is padded to the widest row; other
/// rows are not, so that one very wide row cannot multiply the size of a long table.
pub(crate) fn to_markdown(rows: &[Vec<String>]) -> String {
    let width = rows.iter().map(Vec::len).max().unwrap_or(0);
    let mut markdown = String::new();
    let Some((header, body)) = rows.split_first().filter(|_| width > 0) else { return markdown };
    push_row(&mut markdown, (0..width).map(|column| header.get(column).map_or("", String::as_str)));
    push_row(&mut markdown, std::iter::repeat_n("---", width));
    for row in body.iter().filter(|row| !row.is_empty()) {
        push_row(&mut markdown, row.iter().map(String::as_str));
    }
    markdown
}

fn push_row<'a>(markdown: &mut String, cells: impl Iterator<Item = &'a str>) {
    markdown.push_str(if markdown.is_empty() { "|" } else { "\n|" });
    for cell in cells {
        for word in cell.split_whitespace() {
            markdown.push(' ');
            for character in word.chars() {
                if character == '|' {
                    markdown.push('\\');
                }
                markdown.push(character);
            }
        }
        markdown.push_str(" |");
    }
}

#[cfg(test)]
mod tests {
    use super::to_markdown;

    #[test]
    fn each_row_is_one_line_under_a_header_as_wide_as_the_table() {
        let rows = [vec!["Fee"], vec!["Copy,\n certified", "", "a|b"]];
        let rows = rows.map(|row| row.into_iter().map(String::from).collect());
        assert_eq!(to_markdown(&rows), "| Fee | | |\n| --- | --- | --- |\n| Copy, certified | | a\\|b |");
        assert_eq!(to_markdown(&[vec![]]), "");
    }
}
