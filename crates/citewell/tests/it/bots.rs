use crate::support::*;

const BOT: &str = "/v1/bots/clerk";
const PAGE: &str = "https://courts.example.gov";

pub async fn with_bot(options: &[&str], fields: Value) -> (Server, Value) {
    let (server, _site) = court(options).await;
    server.post("/v1/bots", json!({ "id": "clerk", "namespaces": ["site"] })).await;
    let bot = server.ok("PATCH", BOT, fields).await;
    (server, bot)
}

#[tokio::test]
async fn a_change_to_a_bot_holds_from_the_next_question() {
    let (server, bot) = with_bot(&[], json!({ "list_sources": true, "fallback": "Please call us." })).await;
    assert_eq!(server.get(BOT).await, bot);
    assert_eq!(server.refusal("POST", "/v1/bots", json!({ "id": "clerk", "namespaces": ["site"] })).await, "409 id");
    assert!(server.ask("clerk", JURY_QUESTION).await.0.contains("Sources:\n[1] Jury duty: http"));
    server.ok("PATCH", BOT, json!({ "namespaces": ["other"] })).await;
    assert_eq!(server.ask("clerk", JURY_QUESTION).await.0, "Please call us.");
    server.delete(BOT).await;
    assert_eq!(column(&server.list("/v1/models").await, "id"), ["site"]);
}

#[tokio::test]
async fn a_staff_answer_is_matched_by_meaning_until_it_expires() {
    let (closed, lookup) = ("The court is closed for snow.", "I can't look up your case.");
    let staff = |expires_at| {
        json!({ "staff_answers": [
        { "questions": ["Is the court open today?"], "answer": closed, "expires_at": expires_at },
        { "questions": ["What is the status of my case?", "Is my hearing on Friday?"], "answer": lookup },
    ] })
    };
    let (server, _) = with_bot(&[], staff("2999-01-01T00:00:00Z")).await;
    for (question, reply) in [
        ("is the courthouse open today", closed),
        ("¿Está abierto el tribunal hoy?", closed),
        ("What's my case status?", lookup),
        ("are you open today", closed),
        ("Is my hearing on Monday?", "I cannot see any case"),
        ("How do I appeal my case?", "I don't know"),
        (JURY_QUESTION, JURY),
    ] {
        assert!(server.ask("clerk", question).await.0.starts_with(reply), "{question}");
    }
    server.ok("PATCH", BOT, staff("2020-01-01T00:00:00Z")).await;
    assert_ne!(server.ask("clerk", "Is the court open today?").await.0, closed);
}

#[tokio::test]
async fn unanswered_questions_are_counted_but_kept_only_on_request_and_masked() {
    let (server, _) = with_bot(&[], json!({})).await;
    let kept = async || column(&server.list(&format!("{BOT}/unanswered")).await, "question");
    server.ask("clerk", UNRELATED_QUESTION).await;
    assert!(!server.has_on_disk("sourdough"));
    server.ok("PATCH", BOT, json!({ "keep_unanswered_days": 7 })).await;
    for question in [JURY_QUESTION, "Who baked bread for 123-45-6789?"] {
        server.ask("clerk", question).await;
    }
    assert_eq!(kept().await, ["Who baked bread for [number]?"]);
    let today = server.list(&format!("{BOT}/counts")).await;
    let total = |field: &str| today.as_array().unwrap().iter().map(|day| day[field].as_i64().unwrap()).sum::<i64>();
    assert_eq!((total("answered"), total("unanswered")), (1, 2));
    server.ok("PATCH", BOT, json!({ "keep_unanswered_days": 0 })).await;
    assert!(kept().await.is_empty());
}

#[tokio::test]
async fn a_publishable_key_only_chats_with_its_bot_from_its_origins_and_within_its_limits() {
    let fields = json!({ "allowed_origins": [format!("{PAGE}/jury")], "visitor_rpm": 2, "daily_cap": 3 });
    let (server, bot) = with_bot(&["--trusted-proxy", "127.0.0.1"], fields).await;
    let widget = Client::new(&server.url, bot["publishable_key"].as_str().unwrap());
    let preflight = widget.request("OPTIONS", "/v1/chat/completions").header("origin", PAGE).send().await.unwrap();
    assert_eq!(preflight.error_for_status().unwrap().headers()["access-control-allow-origin"], "*");
    for path in ["/v1/documents", "/v1/models", "/metrics"] {
        assert_eq!(widget.refusal("GET", path, Value::Null).await, "401 invalid_api_key");
    }
    for (origin, visitor, model, code) in [
        ("https://elsewhere.example", "203.0.113.1", "clerk", "origin_not_allowed"),
        (PAGE, "203.0.113.1", "site", "model_not_found"),
        (PAGE, "203.0.113.1", "clerk", ""),
        (PAGE, "203.0.113.9, 203.0.113.1", "clerk", "rate_limit_exceeded"),
        (PAGE, "203.0.113.2", "clerk", ""),
        (PAGE, "203.0.113.3", "clerk", "insufficient_quota"),
    ] {
        let request =
            widget.request("POST", "/v1/chat/completions").header("origin", origin).header("x-forwarded-for", visitor);
        let (_, reply) = Client::read(request.json(&Client::question(model, JURY_QUESTION))).await;
        assert_eq!(reply["error"]["code"].as_str().unwrap_or_default(), code);
    }
}
