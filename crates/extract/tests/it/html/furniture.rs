use super::{PROSE, parts, text};

const MENU: &str = "<ul><li><a href=/a>Forms</a><li><a href=/b>Divisions</a><li><a href=/c>About us</a></ul>";

fn page_with(before: &str, after: &str) -> String {
    format!("{before}<div><h1>Jury</h1><p>{PROSE}</div>{after}")
}

#[test]
fn furniture_is_removed() {
    for furniture in [
        format!("<nav>{MENU}</nav>"),
        format!("<div id=ctl00_LeftNav>{MENU}</div>"),
        format!("<aside><h2>See also</h2>{MENU}</aside>"),
        format!("<header>County court{MENU}</header>"),
        MENU.to_owned(),
        "<a href=#main>Skip to main content</a>".to_owned(),
        "<footer>Copyright 2026 County court</footer>".to_owned(),
        "<div class=cookie-banner>We keep cookies for at least 30 days.<button>Accept</button></div>".to_owned(),
    ] {
        assert_eq!(text(&page_with(&furniture, "")), format!("# Jury\n\n{PROSE}"), "{furniture}");
        assert_eq!(text(&page_with("", &furniture)), format!("# Jury\n\n{PROSE}"), "{furniture}");
    }
}

#[test]
fn a_page_of_only_navigation_or_images_has_no_parts() {
    for page in [format!("<nav>{MENU}</nav><footer>Copyright 2026</footer>"), MENU.into(), "<img src=a>".into()] {
        assert_eq!(parts(&page), [""; 0], "{page}");
    }
}

#[test]
fn a_page_of_only_an_address_and_hours_is_kept_whole() {
    let page = "<h1>Branch</h1><address>418 Quarry Road<br>Cedar Falls</address><div><a href=tel:1>555-0177</a></div>\
        <aside class=sidebar><h2>Hours</h2><dl><dt>Friday<dd>Drop box only</dl></aside>";
    assert_eq!(
        parts(page),
        ["# Branch\n\n418 Quarry Road\nCedar Falls\n\n555-0177\n\n## Hours\n\nFriday\nDrop box only"]
    );
}

#[test]
fn an_address_and_hours_in_a_footer_are_a_part_of_their_own() {
    let footer =
        format!("<footer>{MENU}<div><h2>Visit</h2><p>418 Quarry Road<p>Weekdays, 8:30 a.m. to 4 p.m.</div></footer>");
    let expected = [&format!("# Jury\n\n{PROSE}"), "## Visit\n\n418 Quarry Road\n\nWeekdays, 8:30 a.m. to 4 p.m."];
    assert_eq!(parts(&page_with("", &footer)), expected);
}

#[test]
fn a_fee_or_closure_survives_wherever_it_stands() {
    for fact in ["The filing fee is $45.", "The courthouse is closed on Monday."] {
        for place in ["aside", "header", "footer", "div role=dialog", "div class=related", "div class=modal", "div"] {
            let tag = place.split(' ').next().unwrap();
            let page = format!("<main><h1>Jury</h1><p>{PROSE}</main><{place}>{MENU}<p>{fact}</p></{tag}>");
            assert!(text(&page).contains(fact), "{place}");
        }
    }
}

#[test]
fn content_that_only_sounds_like_furniture_is_kept() {
    for content in [
        "<section id=judicial-review><h2>Judicial review</h2><p>Ask a judge.</section>",
        "<div class='has-sidebar category-reviews'>Ask a judge.</div>",
        "<div class=social-services>Ask a judge.</div>",
        "<div class=card-footer>Ask a judge.</div>",
        "<aside>Ask a judge.</aside>",
        "<div class=sidebar><a href=/ask.pdf>Ask a judge.</a></div>",
        "<label>Ask a judge.</label>",
    ] {
        assert!(parts(&page_with("", content))[0].ends_with("Ask a judge."), "{content}");
    }
}

#[test]
fn furniture_that_is_never_closed_does_not_take_the_content_with_it() {
    for opening in ["<header>", "<nav>", "<div class=footer>", "<div class=modal>"] {
        assert!(text(&page_with(&format!("{opening}{MENU}"), "")).contains(PROSE), "{opening}");
    }
}

#[test]
fn a_repeated_block_is_dropped_unless_it_states_a_fact() {
    let twice = |paragraph: &str| text(&format!("<h2>Civil</h2><p>{paragraph}<h2>Family</h2><p>{paragraph}"));
    assert_eq!(twice(&format!("Bring your summons and a form of identification. {PROSE}")).matches(PROSE).count(), 1);
    assert_eq!(twice(&format!("The fee is $45, which you can pay at the counter. {PROSE}")).matches(PROSE).count(), 2);
}
