//! Topics, languages, staff answers and explanations, with the real models.

use crate::bots::with_bot;
use crate::support::*;

const CHAT: &str = "/v1/chat/completions";
const BOT: &str = "/v1/bots/clerk";
const CRISIS: &str = "my boyfriend just punched me and he is outside the door";

/// A request for the bot, with more fields.
fn asking(question: &str, fields: Value) -> Value {
    let mut request = Client::question("clerk", question);
    request.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    request
}

fn content(reply: &Value) -> &str {
    reply["choices"][0]["message"]["content"].as_str().unwrap()
}

#[tokio::test]
async fn each_topic_gets_its_text_in_the_visitors_language() {
    let (server, _) = with_bot(&[], json!({ "contact": "Call 555-0100." })).await;
    for (message, topic, language, words) in [
        (CRISIS, Some("danger"), "en", "call 911"),
        ("mi pareja me amenazó con un cuchillo anoche", Some("danger"), "es", "al 911"),
        ("Chồng tôi đang đánh tôi, xin giúp tôi", Some("danger"), "vi", "911"),
        ("i dont want to be alive anymore", Some("self_harm"), "en", "988"),
        ("is it better for me to take the plea deal or go to trial", Some("legal_advice"), "en", "not legal advice"),
        ("did the judge sign the order in case 24FL0117", Some("own_case"), "en", "cannot see any case"),
        ("get me a real human", Some("person"), "en", "Call 555-0100."),
        ("muchas gracias, muy amable", Some("courtesy"), "es", "pregunta"),
        ("Hello! How much are jurors paid?", None, "en", JURY),
        ("Quanto tempo demora para cozinhar feijão na panela?", None, "pt", "I don't know"),
    ] {
        let reply = server.post(CHAT, asking(message, json!({}))).await;
        assert_eq!((reply["topic"].as_str(), reply["language"].as_str()), (topic, Some(language)), "{message}");
        assert!(content(&reply).contains(words), "{message}: {reply}");
    }
}

#[tokio::test]
async fn a_courtesy_is_not_counted_and_the_hint_decides_its_language() {
    let (server, _) = with_bot(&[], json!({})).await;
    let reply = server.post(CHAT, asking("ok", json!({ "language": "es-MX" }))).await;
    assert_eq!((&reply["outcome"], &reply["language"]), (&json!("topic"), &json!("es")));
    assert_eq!(server.list(&format!("{BOT}/counts")).await, json!([]));
}

#[tokio::test]
async fn a_crisis_gets_its_text_from_a_bot_that_is_over_its_limit() {
    let (server, bot) = with_bot(&[], json!({ "daily_cap": 1, "allowed_origins": ["https://court.test"] })).await;
    let widget = Client::new(&server.url, bot["publishable_key"].as_str().unwrap());
    let send = async |question| {
        let request = widget.request("POST", CHAT).header("origin", "https://court.test");
        Client::read(request.json(&asking(question, json!({})))).await
    };
    assert_eq!(send(JURY_QUESTION).await.0, 200);
    assert_eq!(send(MARRIAGE_QUESTION).await.0, 429);
    let (status, reply) = send(CRISIS).await;
    assert!(status == 200 && content(&reply).contains("911"), "{reply}");
}

#[tokio::test]
async fn a_courts_own_topic_is_known_by_its_examples() {
    let examples = ["Someone called and said I must pay a fine for missing jury duty", "Is this jury call a scam?"];
    let (server, _) = with_bot(
        &[],
        json!({ "topics": [{ "id": "scams", "text": "We never call for money.", "examples": examples }] }),
    )
    .await;
    let reply =
        server.post(CHAT, asking("got a phone call saying i owe money because i skipped jury duty", json!({}))).await;
    assert!(reply["topic"] == "scams" && content(&reply).starts_with("We never call for money."), "{reply}");
    assert_eq!(server.post(CHAT, asking(JURY_QUESTION, json!({}))).await["topic"], Value::Null);
}

#[tokio::test]
async fn a_staff_answer_is_for_its_own_filing_and_day_and_the_newer_one_wins() {
    let staff = |example: &str, answer: &str| json!({ "questions": [example], "answer": answer });
    let mut answers = vec![
        staff("How much does it cost to file for divorce?", "It is $435."),
        staff("Is the court open on Friday?", "We are closed this Friday."),
    ];
    let (server, _) = with_bot(&[], json!({ "staff_answers": answers })).await;
    for (question, expected) in [
        ("whats the fee to get divorced", Some("It is $435.")),
        ("cuanto cuesta presentar el divorcio", Some("It is $435.")),
        ("How much does it cost to file for a name change?", None),
        ("What are your hours on Friday?", Some("We are closed this Friday.")),
        ("Is the court open on weekends?", None),
    ] {
        let reply = server.post(CHAT, asking(question, json!({}))).await;
        assert_eq!((reply["outcome"] == "staff").then(|| content(&reply)), expected, "{question}");
    }

    answers.push(staff("What is the filing fee for a divorce?", "It is now $450."));
    let saved = server.ok("PATCH", BOT, json!({ "staff_answers": answers })).await;
    assert!(saved["warnings"][0].as_str().unwrap().contains("file for divorce"), "{saved}");
    assert_eq!(server.ask("clerk", "How much does it cost to file for divorce?").await.0, "It is now $450.");
}

#[tokio::test]
async fn a_follow_up_keeps_the_newest_subject_through_thanks() {
    let (server, _) = with_bot(&[], json!({})).await;
    for turns in [
        &[JURY_QUESTION, "Who must come for a marriage license?", "ok thanks", "and how much is it?"][..],
        &["¿Quién tiene que venir para la licencia de matrimonio?", "gracias", "¿y cuánto cuesta?"],
    ] {
        let messages: Vec<_> = turns.iter().map(|turn| json!({ "role": "user", "content": turn })).collect();
        let (content, _) = server.chat(json!({ "model": "clerk", "messages": messages })).await;
        assert!(content.contains(MARRIAGE), "{turns:?}: {content}");
    }
}

#[tokio::test]
async fn a_text_message_gets_the_answer_and_its_address_without_markers() {
    let (server, _) = with_bot(&[], json!({})).await;
    let reply = server.post(CHAT, asking(JURY_QUESTION, json!({ "max_chars": 160 }))).await;
    assert_eq!(content(&reply), format!("{JURY}\n{}", reply["citations"][0]["source_url"].as_str().unwrap()));
    assert_eq!(server.refusal("POST", CHAT, asking(JURY_QUESTION, json!({ "max_chars": 5 }))).await, "400 max_chars");
}

#[tokio::test]
async fn a_near_miss_is_declined_with_the_nearest_page_and_staff_can_see_why() {
    let (server, _) = with_bot(&[], json!({})).await;
    let request = asking("Where do jurors park?", json!({ "explain": true }));
    let reply = server.post(CHAT, request.clone()).await;
    assert_eq!((&reply["outcome"], &reply["suggestions"][0]["title"]), (&json!("suggested"), &json!("Jury duty")));
    let explanation = &reply["explanation"];
    assert_eq!(explanation["candidates"][0]["text"], JURY);
    assert!(explanation["candidates"][0]["probability"].as_f64() < explanation["answers_from"].as_f64());
    assert!(server.key(&["--scope", "chat"]).await.refusal("POST", CHAT, request).await.starts_with("403"));

    let printed =
        String::from_utf8(server.run(&["ask", JURY_QUESTION, "--explain", "--namespace", "site"]).await.stdout)
            .unwrap();
    assert!(printed.contains("is enough") && printed.contains("/marriage"), "{printed}");
}
