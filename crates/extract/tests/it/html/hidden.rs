use super::read;

const SHOWN: &str = "A certified copy of any paper in the file costs $40 at the records desk.";

fn page(head: &str, more: &str) -> citewell_extract::Extracted {
    read(&format!("<head>{head}</head><h1>Copies</h1>{more}<p>{SHOWN}</p>")).content
}

#[test]
fn text_that_nothing_can_bring_into_view_is_left_out_with_a_warning() {
    let sheet =
        "<style>/* old */ .gone, #past { display: none } .pale { color: #FFF }</style><script src=a.js></script>";
    for old in [
        "<p hidden>It cost $25.</p>",
        "<div style='DISPLAY: none !important'><p>It cost $25.</div>",
        "<p style='visibility:hidden'>It cost $25.",
        "<p class=gone>It cost $25.",
        "<p id=past>It cost $25.",
        "<p class='note d-none'>It cost $25.",
        "<p class=pale>It cost $25.",
        "<p><font color=white>It cost $25.</font>",
        "<p><span style='background:#000'>It cost $25.</span>",
        "<p style='color:rgb(0, 0, 255);background-color:#00f'>It cost $25.",
        "<p style='font-size:0'>It cost $25.",
        "<p style='position:absolute;left:-9999px'>It cost $25.",
        "<p style='height:0;overflow:hidden'>It cost $25.",
    ] {
        let content = page(sheet, old);
        assert_eq!(content.text(), format!("# Copies\n\n{SHOWN}"), "{old}");
        assert_eq!(content.warnings.len(), 1, "{old}");
    }
}

#[test]
fn a_page_that_waits_for_its_scripts_is_read() {
    let page = format!("<script src=a.js></script><div style='visibility:hidden'><h1>Copies</h1><p>{SHOWN}</div>");
    assert!(read(&page).content.text().ends_with(SHOWN));
}

#[test]
fn text_that_a_visitor_can_open_or_read_stays() {
    let script = "<script>$('#extra').show(); $('.rest').show()</script>";
    for (head, more) in [
        (script, "<p id=extra hidden>It cost $25."),
        (script, "<p class=rest style='display:none'>It cost $25."),
        (script, "<div><h3>Past fees</h3><p style='display:none'>It cost $25.</p><h3>Today</h3></div>"),
        (script, "<p style='opacity:0'>It cost $25."),
        ("", "<a href='#' onclick='more()'>Past fees</a><p hidden>It cost $25."),
        ("", "<p hidden=until-found>It cost $25."),
        ("", "<p class='d-none d-md-block'>It cost $25."),
        ("", "<table bgcolor=navy><tr><td><font color=white>It cost $25.</font></table>"),
        ("", "<div style='font-size:0'><p style='font-size:1rem'>It cost $25.</div>"),
        ("<link rel=stylesheet href=a.css>", "<p style='color:white'>It cost $25."),
        (
            "<style>.wide{display:none} @media (min-width:40em){.wide{display:block}}</style>",
            "<p class=wide>It cost $25.",
        ),
        ("<style>@media print{.screen{display:none}}</style>", "<p class=screen>It cost $25."),
    ] {
        let content = page(head, more);
        assert!(content.text().contains("It cost $25.") && content.warnings.is_empty(), "{head} {more}");
    }
}
