use crate::support::*;

#[tokio::test]
async fn a_list_is_paged_newest_first_and_filtered() {
    let (server, _site) = court(&[]).await;
    server.upload(&[("a_1.txt", b"Room one."), ("ab1.txt", b"Room two."), ("c.txt", b" ")]).await;
    let all = server.list("/v1/documents").await;
    let keys: Vec<_> = column(&all, "created_at").into_iter().zip(column(&all, "id")).collect();
    assert!(keys.len() == 5 && keys.is_sorted_by(|a, b| a > b) && keys[0].0.ends_with("000Z"));
    let page = server.get(&format!("/v1/documents?limit=2&after={}", keys[0].1)).await;
    assert_eq!(
        page,
        json!({ "object": "list", "data": [all[1], all[2]], "first_id": keys[1].1, "last_id": keys[2].1, "has_more": true })
    );
    for (query, names) in
        [("status=failed&source_type=upload", &["c.txt"][..]), ("contains=A_1", &["a_1.txt"]), ("namespace=Site", &[])]
    {
        assert_eq!(column(&server.list(&format!("/v1/documents?{query}")).await, "filename"), names);
    }
    for (param, value) in [("limit", "0"), ("limit", "x"), ("after", "unknown"), ("namespace", ""), ("status", "done")]
    {
        assert_eq!(
            server.refusal("GET", &format!("/v1/documents?{param}={value}"), Value::Null).await,
            format!("400 {param}")
        );
    }
}

#[tokio::test]
async fn search_finds_by_meaning_and_across_languages_and_puts_repeats_last() {
    let (server, site) = court(&[]).await;
    server.crawl(json!({ "seed_urls": [site.url("/marriage")] })).await;
    for query in ["wedding permit price", "¿Cuánto cuesta casarse?"] {
        let hits = server.post("/v1/search", json!({ "namespace": "site", "query": query })).await["data"].take();
        assert_eq!(column(&hits, "title"), ["Marriage licenses", "Jury duty", "Marriage licenses"]);
    }
    assert_eq!(server.metric("chunks_embedded_total").await, 2);
}

#[tokio::test]
async fn a_deleted_document_is_found_by_no_node_is_audited_and_leaves_no_trace() {
    let server = Server::start().await;
    let second = Node::start(&server.place.location, &[]).await;
    let other = Client::new(&second.url, &server.key);
    server.upload(&[("jury.txt", JURY.as_bytes()), ("order.txt", b"The record of Quixotica is sealed.")]).await;
    let id = other.search("Quixotica").await[0]["document_id"].take();
    let path = format!("/v1/documents/{}", id.as_str().unwrap());
    assert!(
        server
            .request("GET", &format!("{path}/content"))
            .send()
            .await
            .unwrap()
            .text()
            .await
            .unwrap()
            .contains("Quixotica")
    );

    assert_eq!(
        server.delete(&path).await,
        json!({ "id": id, "object": "document.deleted", "deleted": true, "chunks_deleted": 1 })
    );
    assert_eq!(column(&other.search("Quixotica").await, "source_filename"), ["jury.txt"]);
    assert_eq!(server.refusal("DELETE", &path, Value::Null).await, "404 not_found");
    let (entry, key) =
        (server.list("/v1/audit").await[0].take(), server.run_json(&["keys", "list"]).await[0]["id"].take());
    assert_eq!((&entry["action"], &entry["subject"], &entry["actor"]), (&json!("document.delete"), &id, &key));
    eventually("the text to be scrubbed", async || (!server.has_on_disk("uixotica")).then_some(())).await;
}

#[tokio::test]
async fn a_blocked_page_goes_at_once_and_stays_out_even_of_a_deleted_namespace() {
    let (server, site) = court(&[]).await;
    let entry = server.post("/v1/namespaces/site/blocklist", json!({ "pattern": site.url("/jury/#top") })).await;
    assert_eq!((&entry["documents_deleted"], server.paths().await), (&json!(1), vec!["/marriage".into()]));
    assert_eq!(server.delete("/v1/namespaces/site").await["documents_deleted"], 1);
    assert_eq!(server.search(MARRIAGE_QUESTION).await, json!([]));
    let request = json!({ "seed_urls": [site.url("/jury/")] });
    assert_eq!(
        server.reported(&server.crawl(request.clone()).await, &site.url("/jury")).await["outcome"],
        "out_of_scope"
    );
    server.delete(&format!("/v1/namespaces/site/blocklist/{}", entry["id"].as_str().unwrap())).await;
    server.crawl(request).await;
    assert_eq!(column(&server.search(MARRIAGE_QUESTION).await, "title"), ["Jury duty"]);
}
