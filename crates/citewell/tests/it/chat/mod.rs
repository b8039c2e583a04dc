mod links;
mod quoting;

use crate::support::*;

const CHAT: &str = "/v1/chat/completions";

#[tokio::test]
async fn an_answer_is_the_pages_own_words_with_a_link_to_them() {
    let (server, site) = court(&[]).await;
    let reply = server.post(CHAT, Client::question("site", JURY_QUESTION)).await;
    let (message, citation) = (&reply["choices"][0]["message"], &reply["citations"][0]);
    assert_eq!((&message["content"], &citation["quote"]), (&json!(format!("{JURY} [1]")), &json!(JURY)));
    assert_eq!(citation["source_url"], site.url("/jury"));
    assert!(citation["link"].as_str().unwrap().starts_with(&site.url("/jury/#:~:text=Jurors%20are%20paid")));
    assert_eq!(message["annotations"][0]["url_citation"]["start_index"], JURY.len() + 1);

    let events = server.stream(Client::question("site", JURY_QUESTION)).await;
    let text: String = events.iter().filter_map(|event| event["choices"][0]["delta"]["content"].as_str()).collect();
    let [.., last, done] = &events[..] else { panic!("{events:?}") };
    assert_eq!((&json!(text), &last["citations"], done), (&message["content"], &reply["citations"], &json!("[DONE]")));
    assert!(!server.has_on_disk(JURY_QUESTION));
}

#[tokio::test]
async fn what_the_site_does_not_say_gets_the_fallback_in_the_questions_language() {
    let (server, _site) = court(&[]).await;
    for (question, opening) in [(UNRELATED_QUESTION, "I don't know"), ("¿Qué planeta tiene más lunas?", "No lo sé")]
    {
        let (content, citations) = server.ask("site", question).await;
        assert!(content.starts_with(opening) && citations == json!([]), "{content}");
    }
}

#[tokio::test]
async fn a_spanish_question_finds_an_english_page_unless_there_is_a_spanish_one() {
    let (server, _site) = court(&[]).await;
    let (question, spanish) = (
        "¿Cuánto cuesta una licencia de matrimonio?",
        "La licencia de matrimonio cuesta 87 dólares y los dos deben venir en persona.",
    );
    assert_eq!(server.ask("site", question).await.0, format!("Esta página está en inglés:\n\n{MARRIAGE} [1]"));
    server.upload(&[("matrimonio.txt", spanish.as_bytes())]).await;
    assert_eq!(server.ask("site", question).await.0, format!("{spanish} [1]"));
    assert_eq!(server.ask("site", MARRIAGE_QUESTION).await.0, format!("{MARRIAGE} [1]"));
}

#[tokio::test]
async fn one_row_of_a_long_table_comes_with_its_labels_and_a_procedure_with_all_its_steps() {
    let server = Server::start().await;
    let filings =
        ["Appeal", "Adoption", "Eviction", "Guardianship", "Name change", "Probate", "Small claims", "Transcript"];
    let rows = filings.iter().flat_map(|filing| {
        ["petition", "response", "motion to reopen", "certified copy", "amendment", "dismissal"]
            .map(|paper| format!("{filing} {paper}"))
    });
    let rows: String = rows.zip(100..).map(|(row, fee)| format!("<tr><th>{row}<td>${fee}<td>${}", fee + 500)).collect();
    let steps: Vec<_> = (1..=12).map(|step| format!("Take form PS-{step} to window {step}, wait until the clerk has stamped it, and keep the receipt with your other papers.")).collect();
    let table = format!("<h1>Fee schedule</h1><table><tr><th>Filing<th>Online<th>In person{rows}</table>");
    let procedure = format!("<h1>Passports</h1><p>To apply for a passport:</p><ol><li>{}</ol>", steps.join("<li>"));
    server.upload(&[("fees.html", table.as_bytes()), ("passports.html", procedure.as_bytes())]).await;

    let (content, _) = server.ask("site", "What is the fee for a probate response?").await;
    assert!(
        content.starts_with("Fee schedule\nFiling: Probate response; Online: $131; In person: $631")
            && content.len() < 300,
        "{content}"
    );
    for (question, row) in [
        ("How much is a certified copy in an eviction case?", "Eviction certified copy; Online: $115"),
        ("¿Cuánto cuesta una petición de cambio de nombre?", "Name change petition; Online: $124"),
    ] {
        let (content, _) = server.ask("site", question).await;
        assert!(content.lines().find(|line| line.contains('$')).is_some_and(|first| first.contains(row)), "{content}");
    }
    let (content, _) = server.ask("site", "How do I apply for a passport?").await;
    assert!(steps.iter().zip(1..).all(|(step, number)| content.contains(&format!("{number}. {step}"))), "{content}");
}

#[tokio::test]
async fn a_row_that_a_table_lacks_is_not_passed_off_as_another_and_a_footer_trails_no_answer() {
    let server = Server::start().await;
    let page = "<h1>Contacts</h1><h2>Traffic division</h2><table><tr><td>Phone<td>555-0133<tr><td>Room<td>101</table>\
        <h2>Parking</h2><p>The garage costs $2 an hour.</p><footer><p>410 Quarry Street, Millbrook, CA 95999</p></footer>";
    server.upload(&[("contacts.html", page.as_bytes())]).await;
    for (question, answer) in [
        ("What is the phone number of the traffic division?", "Traffic division\nPhone: 555-0133 [1]"),
        ("How much is the parking garage?", "Parking\nThe garage costs $2 an hour. [1]"),
    ] {
        assert_eq!(server.ask("site", question).await.0, answer);
    }
    assert_eq!(server.ask("site", "What is the fax number of the traffic division?").await.1, json!([]));
}

#[tokio::test]
async fn old_news_shows_its_date_and_gives_way_to_the_current_fee() {
    let server = Server::start().await;
    let news = "<h1>New fees take effect</h1><p>Posted March 3, 2019<p>The fee for a name change is now $280.";
    let fees =
        "<h1>Fee schedule</h1><table><tr><th>Filing<th>Fee<tr><td>Appeal<td>$775<tr><td>Name change<td>$435</table>";
    let question = "What is the fee for a name change?";
    server.upload(&[("news.html", news.as_bytes())]).await;
    let (content, _) = server.ask("site", question).await;
    assert!(content.starts_with("Published: 2019-03-03\n") && content.contains("$280"), "{content}");
    server.upload(&[("fees.html", fees.as_bytes())]).await;
    assert_eq!(server.ask("site", question).await.0, "Fee schedule\nFiling: Name change; Fee: $435 [1]");
}

#[tokio::test]
async fn a_footer_that_old_news_shares_is_not_old_news() {
    let server = Server::start().await;
    let footer = "<footer><p>410 Quarry Street, Millbrook, CA 95999</p></footer>";
    for (name, page) in [
        ("jury.html", format!("<h1>Jury</h1><p>{JURY}")),
        ("news.html", format!("<h1>News</h1><p>Posted March 3, 2019<p>{MARRIAGE}")),
    ] {
        server.upload(&[(name, format!("{page}{footer}").as_bytes())]).await;
    }
    assert_eq!(server.search("410 Quarry Street").await[0]["source_filename"], "jury.html");
}

#[tokio::test]
async fn everyday_words_and_spanish_ones_name_a_row() {
    let server = Server::start().await;
    let fees = "<h1>Fee schedule</h1><table><tr><th>Filing<th>Fee<tr><td>Appeal<td>$775<tr><td>Dissolution of marriage<td>$412\
        <tr><td>Returned check<td>$38<tr><td>Unlawful detainer<td>$246</table>";
    server.upload(&[("fees.html", fees.as_bytes())]).await;
    for (question, fee) in [
        ("Hello! Can you tell me the cost of a divorce?", "$412"),
        ("bounced check fee", "$38"),
        ("cuanto cuesta un desalojo", "$246"),
    ] {
        let (content, _) = server.ask("site", question).await;
        assert!(
            content.ends_with(&format!("Fee: {fee} [1]")) && content.matches('$').count() == 1,
            "{question}: {content}"
        );
    }
}

#[tokio::test]
async fn a_follow_up_is_understood_from_the_turns_before() {
    let (server, _site) = court(&[]).await;
    for (follow_up, expected) in
        [("and how much is it?", MARRIAGE), (JURY_QUESTION, JURY), ("And how much do jurors get?", JURY)]
    {
        let messages = json!([
            { "role": "developer", "content": "Be brief." },
            { "role": "user", "content": "Who must come for a marriage license?" },
            { "role": "assistant", "content": "Both partners." },
            { "role": "user", "content": [{ "type": "text", "text": follow_up }] },
        ]);
        assert!(server.chat(json!({ "model": "site", "messages": messages })).await.0.starts_with(expected));
    }
}

#[tokio::test]
async fn a_chat_client_in_a_browser_can_list_models_and_go_on_after_an_image() {
    let (server, site) = court(&[]).await;
    let preflight = http().request(reqwest::Method::OPTIONS, format!("{}/v1/models", server.url));
    let preflight = preflight.header("origin", site.url("")).header("access-control-request-method", "GET");
    assert_eq!(preflight.send().await.unwrap().headers()["access-control-allow-origin"], "*");

    let messages = json!([
        { "role": "user", "content": [{ "type": "image_url", "image_url": { "url": "data:," } }] },
        { "role": "user", "content": JURY_QUESTION },
    ]);
    assert!(server.chat(json!({ "model": "site", "messages": messages })).await.0.starts_with(JURY));
}

#[tokio::test]
async fn a_bad_conversation_is_named() {
    let server = Server::start().await;
    for (messages, refusal) in [
        (json!([]), "400 messages"),
        (json!([{ "role": "system", "content": "Hello" }]), "400 messages"),
        (json!([{ "role": "user", "content": [{ "type": "image_url" }] }]), "400 messages[0].content[0]"),
        (json!([{ "role": "user", "content": "x".repeat(2001) }]), "400 messages[0].content"),
        (json!([{ "role": "user", "content": "Hello" }]), "404 model"),
    ] {
        assert_eq!(server.refusal("POST", CHAT, json!({ "model": "site", "messages": messages })).await, refusal);
    }
}

#[tokio::test]
async fn a_key_past_its_daily_tokens_is_refused_everywhere() {
    let (server, _site) = court(&[]).await;
    let limited = server.key(&["--daily-tokens", "5"]).await;
    limited.stream(Client::question("site", JURY_QUESTION)).await;
    assert_eq!(limited.refusal("GET", "/v1/documents", Value::Null).await, "429 insufficient_quota");
}
