use crate::support::*;

async fn subscribe(server: &Server, url: String) -> Value {
    server.post("/v1/webhooks", json!({ "url": url, "events": ["ingest.completed"] })).await
}

#[tokio::test]
async fn an_event_is_signed_and_retried_under_one_id_while_another_receiver_hangs() {
    let (server, receiver) = (Server::start().await, Site::start().await);
    receiver.hold("/hangs");
    receiver.serve("/hook", Reply::status(500));
    subscribe(&server, receiver.url("/hangs")).await;
    let webhook = subscribe(&server, receiver.url("/hook")).await;
    assert!(!server.list("/v1/webhooks").await.to_string().contains("whsec_"));
    let job = server.upload(&[("jury.txt", JURY.as_bytes())]).await;

    let deliveries = format!("/v1/webhooks/{}/deliveries", webhook["id"].as_str().unwrap());
    eventually("the failure", async || (server.list(&deliveries).await[0]["last_error"] == "HTTP 500").then_some(()))
        .await;
    receiver.serve("/hook", Reply::status(204));
    let (first, second) = (receiver.request("/hook", 0).await, receiver.request("/hook", 1).await);
    assert_eq!((&first.headers["webhook-id"], &first.body), (&second.headers["webhook-id"], &second.body));
    standardwebhooks::Webhook::new(webhook["secret"].as_str().unwrap())
        .unwrap()
        .verify(&second.body, &second.headers)
        .unwrap();
    assert_eq!(serde_json::from_slice::<Value>(&second.body).unwrap()["data"], job);
    eventually("the success", async || (server.list(&deliveries).await[0]["status"] == "delivered").then_some(()))
        .await;
}
