use citewell_extract::html::Notice;

use super::{PROSE, read};

fn assert_notice(pages: &[&str], notice: Option<Notice>) {
    let wrong: Vec<_> = pages.iter().filter(|markup| read(markup).notice != notice).collect();
    assert!(wrong.is_empty(), "not {notice:?}: {wrong:#?}");
}

#[test]
fn a_page_that_says_it_is_missing_is_not_found() {
    let pages = [
        "<title>Page not found | Alder County</title><p>Use the menu to get around.",
        &format!("<title>Alder County</title><h1>Error 404</h1><p>{}", PROSE.repeat(20)),
        "<h1>Oops!</h1><p>We can’t find the page that you are looking for. Try a search, or go to the home page.",
        "<h1>Alder County</h1><p>The document you asked for is no longer available.",
        "<title>404</title><p>The requested URL /old was not found on this server.",
        "<h1>Tribunal</h1><p>Lo sentimos, la página que busca no existe.",
        "<h1>We can't find that page</h1><p>The link may be old. For a form, call the clerk at 555-0142.",
        "<title>Alder County: Page Not Found</title><h1>Alder County: Page Not Found</h1><p>We moved in 2026.",
        "<h1>This page is no longer available</h1><p>The Self-Help Center can help you with your forms.",
        "<title>404 | Alder County</title><h1>404</h1><p>Looks like you have lost your way.",
    ];
    assert_notice(&pages, Some(Notice::NotFound));
}

#[test]
fn a_page_that_asks_for_a_password_is_a_login_page() {
    let pages = [
        &format!("<title>Attorney Portal Login</title><p>{}<form><input type=password></form>", PROSE.repeat(20)),
        "<h1>Anmeldung</h1><p>Bitte melden Sie sich hier an.<form><input name=a><input type=PASSWORD></form>",
        "<title>Sign in - Alder County</title><h1>Sign in</h1><p>Use your county account to go on. Forgot your password?",
        "<h1>Orders</h1><p>You must be logged in to view this page.",
        "<h1>Access denied</h1><p>You are not authorized to access this page.",
        "<h1>Orders</h1><p>You do not have permission to view this page.",
        "<h1>Attorneys</h1><p>This area is for the bar. Trouble signing in? Call 555-0142.<input type=password>",
        "<h1>Staff</h1><p>Please log in first. Accounts are locked after 5 attempts.<input type=password>",
        "<h1>Login</h1><p>Enter your email to go on.<form><input type=email></form>",
    ];
    assert_notice(&pages, Some(Notice::Login));
}

#[test]
fn a_page_that_says_the_site_is_down_is_an_outage() {
    let pages = [
        "<h1>Maintenance</h1><p>We are updating our website and will be back on Tuesday.",
        "<h1>Under maintenance</h1><p>Our site is down until 6 a.m. The clerk's office is open as usual.",
        "<h1>Jury duty</h1><p>This page is temporarily unavailable. We apologize for the inconvenience.",
        "<h1>Error establishing a database connection</h1>",
        "<p>Briefly unavailable for scheduled maintenance. Check back in a minute.",
        "<h1>Aviso</h1><p>Nuestro sitio está en mantenimiento. Vuelva más tarde.",
        "<h1>Scheduled maintenance</h1><p>Our website is temporarily offline. It returns at 6:00 on Monday.",
        "<h1>Service Unavailable</h1><p>The server is temporarily unable to answer your request.",
    ];
    assert_notice(&pages, Some(Notice::Outage));
}

#[test]
fn a_page_that_only_speaks_of_such_things_is_a_page() {
    let pages = [
        &format!("<h1>Maintenance</h1><p>A spouse may ask for maintenance. {PROSE}"),
        "<h1>Site under maintenance</h1><p>The site will be unavailable on Saturday, from 8 to 10.",
        &format!("<p>Our site is undergoing maintenance.</p><h1>Jury duty</h1><p>{PROSE}"),
        "<header><form><input type=password></form></header><h1>Hours</h1><p>The court opens at eight.",
        "<h1>Hours</h1><p>The court opens at eight.</p><div class=sidebar><input type=password></div>",
        &format!("<h1>How to log in</h1><p>Enter your user name and password. {PROSE} {PROSE} {PROSE}"),
        "<h1>Jurors</h1><p>Log in to postpone. You may do so once, for up to 90 days.<input type=password>",
        "<h1>Newsletter</h1><p>Hear from the court each month.<form><input type=email></form>",
        "<h1>Scheduled maintenance</h1><p>The portal will be unavailable on Saturday, from 8 to 10.",
        &format!("<h1>Help: page not found</h1><p>{PROSE} {PROSE} {PROSE}"),
        "<h1>Juror sign-in</h1><p>Jurors report to the assembly room by eight.",
        &format!("<h1>Case not found</h1><p>{PROSE}"),
        "<h1>Records</h1><p>If a file cannot be found, the clerk refunds the $15 fee.",
        "<h1>Records</h1><p>If a file cannot be found, the clerk will tell you within a week.",
        &format!("<title>Rule 404 - Character evidence</title><h1>404</h1><p>{PROSE}"),
        "<div id=app></div><form style='display: none'><input type=password></form><script src=/app.js></script>",
        "",
    ];
    assert_notice(&pages, None);
}
