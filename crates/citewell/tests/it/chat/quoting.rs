//! From a file to its quotation, no word is lost or put under another label.

use crate::support::*;

#[tokio::test]
async fn numbers_in_brackets_stay_and_pass_for_no_marker() {
    let server = Server::start().await;
    let rule = "A notice of appeal is due within [45] days of the judgment, with a deposit of $[100].";
    server.upload(&[("appeals.md", format!("# Appeals\n\n{rule}").as_bytes())]).await;
    let (content, citations) = server.ask("site", "When is a notice of appeal due?").await;
    assert_eq!(content, "A notice of appeal is due within (45) days of the judgment, with a deposit of $100. [1]");
    assert_eq!(citations[0]["quote"], rule);
}

#[tokio::test]
async fn a_row_of_dashes_makes_no_header_of_the_row_above_it() {
    let server = Server::start().await;
    let fees = "Service,Price\nCertified copy,$40\n---,---\nMarriage license,$87\n-,-\nPassport photo,$15";
    server.upload(&[("prices.csv", fees.as_bytes())]).await;
    let (content, _) = server.ask("site", MARRIAGE_QUESTION).await;
    assert!(content.contains("Service: Marriage license; Price: $87"), "{content}");
}
