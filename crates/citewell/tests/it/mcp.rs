use crate::support::*;

async fn rpc(client: &Client, method: &str, params: Value) -> Value {
    let request = client
        .request("POST", "/mcp")
        .header("accept", "application/json, text/event-stream")
        .header("host", "chat.example.gov");
    Client::read(request.json(&json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params }))).await.1["result"].take()
}

#[tokio::test]
async fn tools_search_ask_and_with_the_ingest_scope_read() {
    let (server, _site) = court(&[]).await;
    let call = async |client: &Client, name: &str, arguments| {
        rpc(client, "tools/call", json!({ "name": name, "arguments": arguments })).await
    };
    assert_eq!(Client::new(&server.url, "").refusal("POST", "/mcp", json!({})).await, "401 invalid_api_key");
    assert_eq!(
        column(&rpc(&server, "tools/list", json!({})).await["tools"], "name"),
        ["ask", "list_models", "read_document", "search"]
    );
    let answer = call(&server, "ask", json!({ "model": "site", "question": JURY_QUESTION })).await;
    assert_eq!(answer["structuredContent"]["citations"][0]["quote"], JURY);
    let hit =
        call(&server, "search", json!({ "namespace": "site", "query": MARRIAGE_QUESTION })).await["structuredContent"]
            ["data"][0]
            .take();
    let read = json!({ "document_id": hit["document_id"] });
    assert_eq!(call(&server, "read_document", read.clone()).await["structuredContent"]["text"], hit["text"]);
    assert_eq!(call(&server.key(&["--scope", "chat"]).await, "read_document", read).await["isError"], true);
}
