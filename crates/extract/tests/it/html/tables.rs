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

#[test]
fn roles_make_a_table_too() {
    let row = |role, cells: [&str; 3]| {
        format!("<div role=row>{}</div>", cells.map(|text| format!("<span role={role}>{text}</span>")).concat())
    };
    let rows = row("columnheader", ["Item", "Desk", "Post"]) + &row("cell", ["Search", "15", "20"]);
    let expected = "| Item | Desk | Post |\n| --- | --- | --- |\n| Search | 15 | 20 |";
    assert_eq!(text(&format!("<div role=table>{rows}</div>")), expected);
    assert_eq!(text(&format!("<div role=grid><div role=rowgroup>{rows}</div></div>")), expected);
    assert_eq!(text(&format!("<div role=table>Prices{rows}</div>")), "Prices\n\nItem Desk Post\n\nSearch 15 20");
}

#[test]
fn values_in_boxes_of_their_own_do_not_run_together() {
    for markup in [
        "<p style='display:flex'><span>Window 3</span><span>25.00</span>",
        "<p class='d-flex gap-2'>Window 3<b>25.00</b>",
        "<p><span style='display:block'>Window 3</span>25.00",
        "<style>.price{display:table-cell}</style><p>Window 3<span class=price>25.00</span>",
    ] {
        assert_eq!(text(markup), "Window 3 25.00", "{markup}");
    }
}

#[test]
fn a_cell_with_only_an_icon_says_what_the_icon_does() {
    for (icon, said) in [
        ("<img src=a.png alt=Open>", "Open"),
        ("<i class='bi bi-x' aria-label=Closed></i>", "Closed"),
        ("<svg><title>Open</title><path/></svg>", "Open"),
        ("<i class='fas fa-check-circle'></i>", "✓"),
        ("<span class=material-symbols-outlined>close</span>", "✗"),
        ("<input type=checkbox checked>", "[x]"),
        ("<img hidden alt=Open><input type=checkbox>", "[ ]"),
    ] {
        let page = format!("<table><tr><th>Office<th>Saturdays<tr><td>North<td>{icon}</table>");
        assert!(text(&page).ends_with(&format!("| North | {said} |")), "{icon}");
    }
}

#[test]
fn a_tick_box_that_cannot_be_changed_shows_its_state() {
    let order = "<p>It is <label><input type=checkbox disabled>allowed</label> <label><input type=checkbox disabled checked>refused</label>";
    assert_eq!(text(order), "It is [ ] allowed [x] refused");
}
