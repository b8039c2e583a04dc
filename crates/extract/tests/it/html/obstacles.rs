use citewell_extract::Extracted;
use citewell_extract::html::Obstacle;

use super::{PROSE, read};

fn assert_obstacle(pages: &[&str], obstacle: Obstacle) {
    for markup in pages {
        let page = read(markup);
        assert_eq!((page.obstacle, page.content), (Some(obstacle), Extracted::default()), "{markup}");
    }
}

#[test]
fn an_empty_shell_or_a_plea_needs_javascript() {
    let pages = [
        "<div id=root></div><script src=/app.js></script>",
        "<nav><a href=/>Home</a></nav><div id=app>Loading...</div><script>start()</script>",
        "<noscript>You need to enable JavaScript to run this app.</noscript>",
        "<h1>Case search</h1><p>This site requires JavaScript. Turn it on in your browser and try again.",
    ];
    assert_obstacle(&pages, Obstacle::NeedsJavascript);
}

#[test]
fn a_challenge_or_refusal_is_a_bot_wall() {
    let pages = [
        "<title>Just a moment...</title><noscript>Enable JavaScript and cookies to continue</noscript>",
        "<h1>Access Denied</h1>You don't have permission to access this server.<p>Reference #18.2f",
        "<h1>court.example</h1><p>Please verify that you are human. This takes a few seconds.",
        "<iframe src='/_Incapsula_Resource?id=1'></iframe>",
    ];
    assert_obstacle(&pages, Obstacle::BotWall);
}

#[test]
fn a_page_with_real_text_is_no_obstacle() {
    for page in [
        &format!("<noscript>Please enable JavaScript.</noscript><div id=root></div><script src=/a.js></script>{PROSE}"),
        &format!("<h1>Access denied to a record</h1><p>{PROSE}"),
        "<p>E-filing requires JavaScript and costs $25.",
        "<img src=/a.png><script>var ready = true;</script>",
        "",
    ] {
        assert_eq!(read(page).obstacle, None, "{page}");
    }
}
