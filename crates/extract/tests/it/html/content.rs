use citewell_extract::chunk;

use super::{read, text};

#[test]
fn inline_markup_and_code_leave_only_the_sentence() {
    let page = "<style>p{}</style><script>var a = '<p>';</script><h1>Fees</h1>\
        <p>Fees &amp; fines\n are <b>due</b> to<i>day</i>, see <a href=/x>the rules</a>.<img alt=seal><!-- old -->";
    assert_eq!(text(page), "# Fees\n\nFees & fines are due today, see the rules.");
}

#[test]
fn a_body_inside_a_form_and_a_layout_table_keeps_its_text_and_loses_its_controls() {
    let page = "<form><input type=hidden value=state><table><tr>\
        <td class=leftnav><a href=/>Home</a><br><a href=/jury>Jury</a></td>\
        <td>Traffic school costs $49.<br><br>Pay by mail.<div><label>Citation</label><input>\
        <select><option>North</select><textarea>Notes</textarea><button>Look up</button></div></table></form>";
    assert_eq!(text(page), "Traffic school costs $49.\n\nPay by mail.");
}

#[test]
fn a_closed_question_is_the_heading_of_its_answer() {
    for accordion in [
        "<details><summary>Juror pay</summary><p>$18 a day.</p></details>",
        "<h2><button aria-expanded=false>Juror pay</button></h2><div aria-hidden=true>$18 a day.</div>",
        "<button class=accordion>Juror pay</button><div style='display:none'>$18 a day.</div>",
        "<a href=#pay data-toggle=collapse>Juror pay</a><div id=pay class=collapse hidden>$18 a day.</div>",
        "<div class=faq-question>Juror pay</div><div class=faq-answer>$18 a day.</div>",
    ] {
        let chunks = chunk(&read(&format!("<h1>Jury</h1>{accordion}")).content);
        assert_eq!(chunks[0].text, "# Jury\n\n## Juror pay\n\n$18 a day.", "{accordion}");
        assert_eq!(chunks[0].heading, "Jury > Juror pay");
    }
}

#[test]
fn a_hidden_tab_follows_its_own_label() {
    for tabs in [
        "<button role=tab aria-controls=a>Tenants</button><button role=tab aria-controls=b>Landlords</button>",
        "<ul class='nav nav-tabs'><li><a data-toggle=tab href=#a>Tenants</a><li><a data-toggle=tab href=#b>Landlords</a></ul>",
    ] {
        let page =
            format!("<h1>Eviction</h1>{tabs}<div id=a>Answer in 10 days.</div><div id=b hidden>It costs $255.</div>");
        assert_eq!(text(&page), "# Eviction\n\n## Tenants\n\nAnswer in 10 days.\n\n## Landlords\n\nIt costs $255.");
    }
}

#[test]
fn struck_text_is_dropped() {
    for old in [
        "<s>$40</s>",
        "<del>$40</del>",
        "<strike>$40</strike>",
        "<span style='TEXT-DECORATION: line-through'>$40</span>",
        "<span class='text-decoration-line-through'>$40</span>",
        "<span class=c7>$40</span>",
    ] {
        let page = format!(
            "<style>.c6{{color:red}}.c7{{text-decoration:line-through}}</style>The fee is {old} <b class=c6>$45</b>."
        );
        assert_eq!(text(&page), "The fee is $45.", "{old}");
    }
}

#[test]
fn a_footnote_mark_does_not_join_its_amount() {
    assert_eq!(text("$25<sup>1</sup> on the 1<sup>st</sup>"), "$25^1 on the 1st");
}

#[test]
fn an_address_hidden_by_a_script_is_restored() {
    let hex: String = "clerk@court.example".bytes().map(|byte| format!("{:02x}", byte ^ 0x5a)).collect();
    for link in [
        format!("<a href=/cdn-cgi/l/email-protection data-cfemail=5a{hex}>[email&#160;protected]</a>"),
        format!("<a href=/cdn-cgi/l/email-protection#5a{hex}>[email&#160;protected]</a>"),
    ] {
        let page = read(&format!("Write to {link}."));
        assert_eq!(page.content.text(), "Write to clerk@court.example.");
        assert_eq!(page.links, []);
    }
}

#[test]
fn ordered_lists_keep_their_numbers() {
    let page = "<ol start=3><li>File<ol type=a><li>by mail<li>online</ol><li style='text-decoration:line-through'>Wait\
        <li><p>Serve<li value=9>Appear</ol>";
    assert_eq!(text(page), "3. File\n  - a. by mail\n  - b. online\n5. Serve\n9. Appear");
}

#[test]
fn text_that_looks_like_markdown_is_not_taken_for_it() {
    let page = read("<h1>Copies</h1><p># of pages</p><pre># a comment\n```\n</pre><p>Ask the clerk.");
    assert_eq!(chunk(&page.content)[0].heading, "Copies");
    assert!(page.content.text().contains("````\n# a comment\n```\n````"));
}

#[test]
fn a_self_closed_frame_or_script_does_not_swallow_the_page() {
    assert_eq!(text("<script src=a.js /><iframe src=/map /><p>Open daily."), "Open daily.");
}
