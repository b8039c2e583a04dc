use futures::stream;

use crate::support::*;

const CRAWL: &str = "/v1/ingest/crawl";

#[tokio::test]
async fn checks_come_in_their_order() {
    let server = Server::start().await;
    let (nobody, chat_only) = (Client::new(&server.url, "cw_wrong"), server.key(&["--scope", "chat"]).await);
    let slash = nobody.request("POST", "//v1/ingest/crawl/?a=1").body("{").send().await.unwrap();
    assert_eq!((slash.status().as_u16(), slash.headers()["location"].to_str().unwrap()), (307, "/v1/ingest/crawl?a=1"));
    let chunked =
        reqwest::Body::wrap_stream(stream::iter((0..6).map(|_| Ok::<_, std::io::Error>(vec![b'x'; 1 << 20]))));
    for (body, status) in [(vec![b'x'; 6 << 20].into(), 413), (chunked, 413), ("{".into(), 400), ("{}".into(), 401)] {
        assert_eq!(Client::read(nobody.request("POST", CRAWL).body(body)).await.0, status);
    }
    assert_eq!(chat_only.refusal("POST", CRAWL, json!({})).await, "403 insufficient_scope");
    let error =
        json!({ "message": "Field required", "type": "invalid_request_error", "param": "namespace", "code": null });
    assert_eq!(server.call("POST", CRAWL, json!({})).await, (400, json!({ "error": error })));
    for path in [
        "/v1/nothing",
        "/v1/documents/not-a-uuid",
        "/v1/documents/%ff%00",
        "/v1/documents/%00",
        "/console/%2e%2e%2f%2e%2e%2fCargo.toml",
    ] {
        assert_eq!(server.refusal("GET", path, Value::Null).await, "404 not_found", "{path}");
    }
    assert_eq!(server.refusal("PUT", "/v1/documents", Value::Null).await, "405 ");
}

#[tokio::test]
async fn a_bad_field_is_named_in_set_words() {
    let (server, site) = (Server::start().await, Site::start().await);
    for (field, value, message) in [
        ("namespace", json!("Site"), "String should match pattern '^[a-z0-9][a-z0-9_-]{0,63}$'"),
        ("seed_urls", json!([]), "List should have at least 1 item after validation, not 0"),
        ("max_pages", json!(501), "Input should be less than or equal to 500"),
        ("max_pages", json!(10.0), "Input should be a valid integer"),
        ("max_depth", json!(null), "Input should be a valid integer"),
        ("rate_limit_rps", json!(0), "Input should be greater than or equal to 0.1"),
        ("respect_robots_txt", json!("yes"), "Input should be a valid boolean"),
        ("render", json!("maybe"), "Input should be 'never', 'auto' or 'always'"),
    ] {
        let mut request = json!({ "render": "bad too", "namespace": "site", "seed_urls": [site.url("/")] });
        request[field] = value;
        let error = server.call("POST", CRAWL, request).await.1["error"].take();
        assert_eq!((&error["param"], &error["message"]), (&json!(field), &json!(message)));
    }
}

#[tokio::test]
async fn a_rate_limit_belongs_to_its_key_and_holds_across_nodes() {
    let server = Server::start().await;
    let (limited, second) = (server.key(&["--rpm", "4"]).await, Node::start(&server.place.location, &[]).await);
    let (clients, mut statuses) = ([Client::new(&second.url, &limited.key), limited], Vec::new());
    for client in clients.iter().cycle().take(6) {
        statuses.push(client.call("GET", "/v1/documents", Value::Null).await.0);
    }
    assert_eq!(statuses, [200, 200, 200, 200, 429, 429]);
    let refusal = clients[0].request("GET", "/v1/documents").send().await.unwrap();
    assert!((1..=60).contains(&refusal.headers()["retry-after"].to_str().unwrap().parse::<u8>().unwrap()));
    server.get("/v1/documents").await;
}

#[tokio::test]
async fn a_revoked_key_stops_working_and_no_key_is_stored_or_logged() {
    let server = Server::start().await;
    server.get("/v1/documents").await;
    assert!(!server.has_on_disk(&server.key) && server.node.log().contains("citewell keys create"));
    let id = server.run_json(&["keys", "list"]).await[0]["id"].take();
    server.run_json(&["keys", "revoke", id.as_str().unwrap()]).await;
    eventually("a refusal", async || (server.call("GET", "/v1/documents", Value::Null).await.0 == 401).then_some(()))
        .await;
}

#[tokio::test]
async fn other_accounts_and_limited_keys_see_nothing_of_a_namespace() {
    let (server, _site) = court(&[]).await;
    server.post("/v1/bots", json!({ "id": "clerk", "namespaces": ["site"] })).await;
    let document = format!("/v1/documents/{}", column(&server.list("/v1/documents").await, "id")[0]);
    let job = format!("{CRAWL}/{}", column(&server.list(CRAWL).await, "crawl_job_id")[0]);
    let (stranger, limited) =
        (server.key(&["--account", "other"]).await, server.key(&["--only-namespace", "other"]).await);
    for client in [&stranger, &limited] {
        for path in ["/v1/documents", CRAWL, "/v1/namespaces", "/v1/models", "/v1/bots"] {
            assert_eq!(client.list(path).await, json!([]), "{path}");
        }
        for (method, path) in [
            ("GET", &*document),
            ("DELETE", &document),
            ("GET", &job),
            ("GET", "/v1/bots/clerk"),
            ("DELETE", "/v1/namespaces/site"),
        ] {
            assert_eq!(client.refusal(method, path, Value::Null).await, "404 not_found", "{path}");
        }
        assert_eq!(
            client.refusal("POST", "/v1/chat/completions", Client::question("clerk", JURY_QUESTION)).await,
            "404 model"
        );
    }
    assert_eq!(stranger.search(JURY_QUESTION).await, json!([]));
    assert_eq!(
        limited.refusal("POST", "/v1/bots", json!({ "id": "spy", "namespaces": ["site"] })).await,
        "403 namespace"
    );
    assert_eq!(limited.refusal("GET", "/v1/audit", Value::Null).await, "403 insufficient_scope");
}

#[tokio::test]
async fn a_console_session_needs_its_token_and_ends_at_sign_out() {
    let server = Server::start().await;
    let session = |method: &str| {
        http().request(method.parse().unwrap(), format!("{}/console/session", server.url)).header("x-csrf-token", "-")
    };
    let opened = session("POST").json(&json!({ "key": server.key })).send().await.unwrap();
    let cookie = opened.headers()["set-cookie"].to_str().unwrap().to_owned();
    assert!(cookie.contains("HttpOnly") && !cookie.contains(&server.key));
    let (cookie, token) =
        (cookie.split(';').next().unwrap(), opened.json::<Value>().await.unwrap()["csrf_token"].take());
    let list = async |token: &str| {
        Client::read(
            http().get(format!("{}/v1/documents", server.url)).header("cookie", cookie).header("x-csrf-token", token),
        )
        .await
        .0
    };
    assert_eq!((list("guess").await, list(token.as_str().unwrap()).await), (401, 200));
    session("DELETE").header("cookie", cookie).send().await.unwrap();
    assert_eq!(list(token.as_str().unwrap()).await, 401);
}
