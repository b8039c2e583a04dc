use tokio::net::TcpListener;

use crate::support::*;

#[tokio::test]
async fn a_page_built_by_script_is_indexed_and_its_scripts_reach_no_forbidden_address() {
    if !is_installed("chromium") {
        return;
    }
    let (server, site) = (Server::start().await, Site::start().await);
    let canary = TcpListener::bind("127.0.0.2:0").await.unwrap();
    let forbidden = canary.local_addr().unwrap();
    let script = format!(
        "const target = 'http://{forbidden}/';
         fetch(target).catch(() => {{}});
         fetch('/bounce').catch(() => {{}});
         new Image().src = target;
         new WebSocket('ws://{forbidden}/');
         navigator.sendBeacon(target, 'x');
         window.open(target);
         new Worker(URL.createObjectURL(new Blob([`fetch('${{target}}')`])));
         document.head.insertAdjacentHTML('beforeend', `<link rel=preconnect href=${{target}}>`);
         document.body.insertAdjacentHTML('beforeend', `<iframe src=${{target}}></iframe>`);
         fetch('/text').then((reply) => reply.text()).then((text) => {{
             root.innerHTML = `<h1>Jury duty</h1><p>${{text}}</p><nav><a href=/plain>More</a></nav>`;
         }});"
    );
    site.serve("/", Reply::new("text/html", "<div id=root></div><script src=/app.js></script>"));
    site.serve("/app.js", Reply::new("text/javascript", script));
    site.serve("/text", Reply::new("text/plain", JURY));
    site.serve("/bounce", Reply::redirect(302, &format!("http://{forbidden}/")));
    site.serve("/plain", html("Marriage", &format!("<p>{MARRIAGE}</p><script src=/unneeded.js></script>")));

    let job = server.crawl(json!({ "seed_urls": [site.url("/")], "render": "auto" })).await;
    assert_eq!(server.paths().await, ["/", "/plain"], "{}", server.reported(&job, &site.url("")).await);
    assert!(server.ask("site", JURY_QUESTION).await.0.starts_with(JURY));
    assert!(site.requested().contains(&"/bounce".into()) && !site.requested().contains(&"/unneeded.js".into()));
    assert!(futures::FutureExt::now_or_never(canary.accept()).is_none());
}

#[tokio::test]
async fn styles_shadow_roots_cookies_and_dialogs_do_not_keep_a_page_from_being_built() {
    if !is_installed("chromium") {
        return;
    }
    let (server, site) = (Server::start().await, Site::start().await);
    let scripts = [
        ("/cookie", "if (document.cookie.includes('token=7')) show(root)"),
        ("/dialog", "alert('Welcome'); show(root)"),
        ("/shadow", "show(root.attachShadow({ mode: 'closed' }))"),
        (
            "/styles",
            "const link = { rel: 'stylesheet', href: '/app.css', onload: () => show(root) };
             document.head.append(Object.assign(document.createElement('link'), link))",
        ),
    ];
    for (path, script) in scripts {
        let show = format!("const show = (place) => place.innerHTML = '<p>{JURY}</p>';");
        let page = Reply::new("text/html", format!("<div id=root></div><script>{show} {script}</script>"));
        site.serve(path, page.header("set-cookie", "token=7"));
    }
    server.crawl(json!({ "seed_urls": scripts.map(|(path, _)| site.url(path)), "render": "auto" })).await;
    assert_eq!(server.paths().await, scripts.map(|(path, _)| path));
}

#[tokio::test]
async fn a_page_may_wait_over_half_a_minute_for_its_scripts_at_a_slow_pace() {
    if !is_installed("chromium") {
        return;
    }
    let (server, site) = (Server::start().await, Site::start().await);
    let scripts: String = (0..33).map(|number| format!("<script src=/{number}.js></script>")).collect();
    let show = format!("<script>root.innerHTML = '<p>{JURY}</p>'</script>");
    site.serve("*", Reply::new("text/javascript", "0"));
    site.serve("/", Reply::new("text/html", format!("<div id=root></div>{scripts}{show}")));
    let job = server.crawl(json!({ "seed_urls": [site.url("/")], "render": "auto", "rate_limit_rps": 1 })).await;
    assert_eq!(server.paths().await, ["/"], "{}", server.reported(&job, &site.url("")).await);
}

#[tokio::test]
async fn without_chromium_asking_to_render_says_what_to_install() {
    let (place, site) = (Place::sqlite(), Site::start().await);
    let output = command(&place.location)
        .env("PATH", "")
        .args(["crawl", &site.url("/"), "--render", "auto"])
        .output()
        .await
        .unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("apt install chromium") && site.requests().is_empty());
}
