use citewell_extract::chunk;

use super::{read, text};

#[test]
fn each_amount_in_a_long_table_stays_with_its_row_column_and_group() {
    let group = |name: &str, base: usize| {
        let rows = (base..base + 30)
            .map(|n| format!("<tr><th rowspan=2>Form {n}<td>First<td>${n}1<td>${n}2<tr><td>Later<td colspan=2>${n}3"));
        format!("<tr><th colspan=4>{name}{}", rows.collect::<String>())
    };
    let page = format!(
        "<h1>Fees</h1><table><caption>Filing</caption><thead><tr><th rowspan=2>Form<th rowspan=2>Time<th colspan=2>Fee\
         <tr><th>Paper<th>Online<tbody>{}{}</table>",
        group("Civil", 100),
        group("Family", 200)
    );
    let chunks = chunk(&read(&page).content);
    for (name, n) in (100..130).map(|n| ("Civil", n)).chain((200..230).map(|n| ("Family", n))) {
        for row in [format!("| Form {n} | First | ${n}1 | ${n}2 |"), format!("| Form {n} | Later | ${n}3 | ${n}3 |")] {
            let chunk = chunks.iter().find(|chunk| chunk.text.contains(&row)).expect(&row);
            let head = format!("Filing: {name}\n\n| Form | Time | Fee Paper | Fee Online |\n");
            assert!(chunk.text.split(&row).next().unwrap().contains(&head), "{}", chunk.text);
            assert_eq!(chunk.heading, "Fees");
        }
    }
}

#[test]
fn a_first_row_of_amounts_is_not_a_header() {
    let page = "<table><tr><td>Copy<td>&nbsp;<td>$1<tr><td>Search<td><td>$15</table>";
    assert_eq!(text(page), "| | |\n| --- | --- |\n| Copy | $1 |\n| Search | $15 |");
}

#[test]
fn a_second_header_starts_a_second_table() {
    let page = "<table><tr><td><b>Civil</b><td><b>2026 fee</b><tr><td>Claim<td>$30<tr><th>Traffic<th>Fine<tr><td>Speed<td>$90</table>";
    let expected =
        "| Civil | 2026 fee |\n| --- | --- |\n| Claim | $30 |\n\n| Traffic | Fine |\n| --- | --- |\n| Speed | $90 |";
    assert_eq!(text(page), expected);
}

#[test]
fn struck_rows_and_cells_are_dropped_without_shifting_the_others() {
    let page = "<table><tr><th>Item<th>Old<th>New<tr class=strike><td>Fax<td>$2<td>$3\
        <tr><td>Copy<td style='text-decoration:line-through'>$1<td>$4</table>";
    assert_eq!(text(page), "| Item | Old | New |\n| --- | --- | --- |\n| Copy | | $4 |");
}

#[test]
fn notes_captions_and_headers_without_rows_are_kept() {
    let page = "<table><caption>Fees</caption><tr><th>Item<th>Fee<tr><td colspan=2>None apply this year.</table>";
    for phrase in ["Fees", "| Item | Fee |", "None apply this year."] {
        assert!(text(page).contains(phrase), "{phrase}");
    }
}
