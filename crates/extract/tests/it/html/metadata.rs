use citewell_extract::html;

use super::{PROSE, read};

#[test]
fn links_come_from_the_whole_page_in_order() {
    let page = read(
        "<base href=/archive/><link href=/style><nav><A HREF='/a?x=1&amp;y=2'>Fee <b>list</b></A></nav><a name=top></a>\
         <map><area href=/b alt=Floor></map><iframe src=/c></iframe><!-- <a href=/old> --><a href=/d><img src=/e alt=Seal></a>",
    );
    let links: Vec<_> = page.links.iter().map(|link| (&*link.href, &*link.text)).collect();
    assert_eq!(links, [("/a?x=1&y=2", "Fee list"), ("/b", "Floor"), ("/c", ""), ("/d", "Seal")]);
    assert_eq!(page.base.as_deref(), Some("/archive/"));
    assert_eq!(read("<frameset><frame src=/frame></frameset>").links[0].href, "/frame");
}

#[test]
fn embedded_files_translations_buttons_and_menus_are_links_too() {
    let page = read(
        r#"<link rel=alternate hreflang=es href=/es><link rel=alternate href=/feed>
        <embed src=/1.pdf><object data=/2.pdf></object><iframe src=about:blank data-src=/3.pdf></iframe>
        <button onclick="document.location.href='/a'; return false">Jury</button>
        <a href='javascript:window.open("b", "_blank")'>Pay</a><span onclick="popUp('c.aspx?id=1')">Hours</span>
        <select><option value=civil>Civil<option value=/d>Forms<option value=1/2>Half</select>
        <b onclick="location = '/case/' + id">Case</b><b onclick="toggle('menu'); ga('send', '/x')">Menu</b>
        <a href=/e rel='noopener NoFollow'>Filter</a>"#,
    );
    let targets: Vec<_> = page.links.iter().map(|link| &*link.href).collect();
    assert_eq!(targets, ["/es", "/1.pdf", "/2.pdf", "/3.pdf", "/a", "b", "c.aspx?id=1", "/d", "/e"]);
    assert!(page.links[8].nofollow && !page.links[7].nofollow && !page.has_postbacks);
    assert!(read("<a href=\"javascript:__doPostBack('list','Page$2')\">2</a>").has_postbacks);
}

#[test]
fn a_page_tells_its_canonical_address_and_what_it_asks_of_robots() {
    let page = read(
        "<link rel=Canonical href=/jury><meta name=ROBOTS content=noindex><meta name=otherbot content=none>\
         <meta name=citewell content=nofollow>",
    );
    assert_eq!(page.canonical.as_deref(), Some("/jury"));
    assert_eq!(page.robots, ["noindex", "nofollow"]);
}

#[test]
fn a_refresh_gives_its_target() {
    for (content, target) in
        [("0; URL=/a", Some("/a")), ("5,url = '/a b'", Some("/a b")), ("0;/a?b=c", Some("/a?b=c")), ("30", None)]
    {
        assert_eq!(read(&format!("<meta http-equiv=Refresh content=\"{content}\">")).refresh.as_deref(), target);
    }
    assert_eq!(read("<noscript><meta http-equiv=refresh content='0;url=/advice'></noscript>").refresh, None);
}

#[test]
fn a_page_that_only_forwards_has_no_text() {
    let head = "<meta http-equiv=refresh content='0;url=/new'><script src=/a.js></script>";
    for body in ["", "If you are not redirected, <a href=/new>click here</a>."] {
        let page = read(&format!("{head}{body}"));
        assert_eq!((page.content.parts, page.obstacle), (vec![], None));
    }
    assert_eq!(read(&format!("{head}{PROSE}")).content.text(), PROSE);
}

#[test]
fn the_title_names_the_page() {
    for page in [
        "<title>Jury duty</title><h1>County court</h1>",
        "<title>Jury duty | County court</title><h1>Jury duty</h1>",
        "<title>Untitled Document</title><h1>Jury duty</h1>",
        "<svg><title>Seal</title></svg><h1>Jury\n duty</h1>",
    ] {
        assert_eq!(read(page).content.title.as_deref(), Some("Jury duty"), "{page}");
    }
}

#[test]
fn bytes_are_decoded_as_a_browser_would() {
    let expected = "Pregunte por el señor Muñoz en la recepción.";
    let (legacy, ..) = encoding_rs::WINDOWS_1252.encode(expected);
    let utf16: Vec<u8> = format!("\u{feff}{expected}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let cases: [(&str, &[u8], Option<&str>); 7] = [
        ("", &legacy, Some("windows-1252")),
        ("<meta charset=windows-1252>", &legacy, None),
        ("<meta http-equiv=Content-Type content='text/html; charset=iso-8859-1'>", &legacy, Some("nonsense")),
        ("", &legacy, None),
        ("<meta charset=windows-1252>", expected.as_bytes(), Some("utf-8")),
        ("<meta charset=utf-16>", expected.as_bytes(), None),
        ("", &utf16, Some("utf-8")),
    ];
    for (head, body, charset) in cases {
        let page = html::read(&[head.as_bytes(), body].concat(), charset).unwrap();
        assert_eq!(page.content.text(), expected, "{head} {charset:?}");
    }
}

#[test]
fn a_news_item_has_the_day_on_which_it_came_out_and_a_standing_page_has_none() {
    let published = |head: &str, lead: &str| {
        let page = read(&format!("<head>{head}</head><h1>Fees</h1>{lead}<p>{PROSE} {PROSE}</p>"));
        page.content.published.map(|day| day.to_string())
    };
    let meta = |name, day| format!("<meta property=article:{name}_time content={day}T09:00:00-07:00>");
    for (head, lead) in [
        ("", "<p class=byline>Posted on Sunday, March 3rd, 2019 in News</p>"),
        ("", "<p><b>Published:</b> <time>3/3/2019</time></p>"),
        ("", "<p>By the clerk | <time>March 3, 2019</time> | News</p>"),
        ("", "<time>Mar. 3, 2019</time>"),
        ("", &format!("<p>For immediate release<p>MILLBROOK, March 3, 2019 — {PROSE} {PROSE}")),
        (&meta("published", "2019-03-03"), ""),
        (&(meta("published", "2011-01-01") + &meta("modified", "2019-03-03")), ""),
        (r#"<script type=application/ld+json>{"@type": "NewsArticle", "datePublished": "2019-03-03"}</script>"#, ""),
    ] {
        assert_eq!(published(head, lead).as_deref(), Some("2019-03-03"), "{head} {lead}");
    }
    for (head, lead) in [
        ("", "<p>Last updated: <time>March 3, 2019</time></p>"),
        ("", "<p><b>Last update</b>: <time>March 3, 2019</time></p>"),
        ("", "<p>Posted March 3, 2019 | Updated June 1, 2026</p>"),
        ("", "<p>For cases filed after <b>March 3, 2019</b>, the fee is $435.</p>"),
        ("", "<p>Tickets issued on 1/1/2019 or later cost $50.</p>"),
        ("", "<p>Effective March 3, 2019</p>"),
        ("", "<p>January 1, 2019<p>July 4, 2019"),
        ("", "<table><tr><td>March 3, 2019<td>Closed</table>"),
        ("", "<p>Posted February 31, 2019"),
        (&meta("modified", "2019-03-03"), ""),
        (r#"<script type=application/ld+json>{"@type": "WebPage", "datePublished": "2019-03-03"}</script>"#, ""),
    ] {
        assert_eq!(published(head, lead), None, "{head} {lead}");
    }
}
