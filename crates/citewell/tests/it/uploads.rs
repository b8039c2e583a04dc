use crate::support::*;

/// A PDF with one line of text on each page.
pub fn pdf(pages: &[&str]) -> Vec<u8> {
    pdf_of(&pages.iter().map(|text| line(500, text)).collect::<Vec<_>>())
}

/// Draws text at a height on a page.
pub fn line(height: u32, text: &str) -> String {
    format!("BT /F 11 Tf 72 {height} Td ({text}) Tj ET ")
}

/// A PDF whose pages have these contents.
pub fn pdf_of(pages: &[String]) -> Vec<u8> {
    let kids: String = (0..pages.len()).map(|page| format!("{} 0 R ", 4 + 2 * page)).collect();
    let mut objects = vec![
        "<</Type/Catalog/Pages 2 0 R>>".to_owned(),
        format!("<</Type/Pages/Count {}/Kids[{kids}]>>", pages.len()),
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>".to_owned(),
    ];
    for content in pages {
        let next = objects.len() + 2;
        objects.push(format!(
            "<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources<</Font<</F 3 0 R>>>>/Contents {next} 0 R>>"
        ));
        objects.push(format!("<</Length {}>>stream\n{content}\nendstream", content.len()));
    }
    let (mut file, mut offsets) = ("%PDF-1.4\n".to_owned(), String::new());
    for (object, number) in objects.iter().zip(1..) {
        offsets += &format!("{:010} 00000 n \n", file.len());
        file += &format!("{number} 0 obj\n{object}\nendobj\n");
    }
    let (size, start) = (objects.len() + 1, file.len());
    format!("{file}xref\n0 {size}\n0000000000 65535 f \n{offsets}trailer\n<</Size {size}/Root 1 0 R>>\nstartxref\n{start}\n%%EOF").into()
}

#[tokio::test]
async fn an_unreadable_file_fails_alone_and_names_its_cause() {
    let server = Server::start().await;
    let job = server
        .upload(&[
            ("broken.pdf", b"%PDF-1.7 nonsense"),
            ("blank.pdf", &pdf(&[""])),
            ("forms/guía.pdf", &pdf(&[MARRIAGE, JURY])),
        ])
        .await;
    assert_eq!(
        (&job["status"], &job["documents_indexed"], &job["documents_failed"]),
        (&json!("completed_with_errors"), &json!(1), &json!(2))
    );
    let errors = column(&job["errors"], "error").concat();
    assert!(errors.contains("damaged") && errors.contains("no text"), "{errors}");
    let citation = server.ask("site", JURY_QUESTION).await.1[0].take();
    assert_eq!(
        (&citation["source_filename"], &citation["page"], &citation["link"]),
        (&json!("guía.pdf"), &json!(2), &Value::Null)
    );
}

#[tokio::test]
async fn a_refused_request_leaves_nothing_behind() {
    let (server, good) = (Server::start().await, ("jury.txt", JURY.as_bytes()));
    let huge = vec![b' '; (50 << 20) + 1];
    for (files, status, param) in [
        (vec![good, ("seal.png", b"x")], 400, "files[1]"),
        (vec![good, ("big.txt", &huge)], 413, "files[1]"),
        (vec![good; 101], 400, "files"),
        (vec![], 400, "files"),
    ] {
        let (found, reply) = Client::read(server.send_files(&files)).await;
        assert_eq!((found, &reply["error"]["param"]), (status, &json!(param)));
    }
    assert_eq!(server.list("/v1/documents").await, json!([]));
    eventually("the copies to go", async || (!server.has_on_disk(JURY)).then_some(())).await;
}

#[tokio::test]
async fn a_linked_file_is_known_by_its_bytes_titled_by_its_link_and_cited_by_its_page() {
    let (server, site) = (Server::start().await, Site::start().await);
    site.serve(
        "/",
        html("Forms", "<p>Read the <a href='/View/12'>Juror handbook</a> and <a href='/broken.pdf'>this</a>.</p>"),
    );
    site.serve("/View/12", Reply::new("application/octet-stream", pdf(&[MARRIAGE, JURY])));
    site.serve("/broken.pdf", Reply::new("application/pdf", "%PDF-1.7 nonsense"));
    let job = server.crawl(json!({ "seed_urls": [site.url("/")] })).await;
    assert_eq!(column(&job["errors"], "error"), column(&server.list("/v1/documents?status=failed").await, "error"));
    assert!(server.reported(&job, &site.url("/broken.pdf")).await["detail"].as_str().unwrap().contains("damaged"));
    let failed = &column(&server.list("/v1/documents?status=failed").await, "id")[0];
    assert!(column(&server.list(&format!("/v1/documents/{failed}/warnings")).await, "message")[0].contains("damaged"));
    let citation = server.ask("site", JURY_QUESTION).await.1[0].take();
    assert_eq!(
        (&citation["title"], &citation["link"]),
        (&json!("Juror handbook"), &json!(site.url("/View/12#page=2")))
    );
}

#[tokio::test]
async fn documents_are_found_by_name_in_either_case_of_any_letter() {
    let server = Server::start().await;
    server
        .upload(&[("ÓRDENES-100%.txt", JURY.as_bytes()), ("guía.txt", MARRIAGE.as_bytes()), ("blank.txt", b" ")])
        .await;
    for (words, found) in [("órdenes", "ÓRDENES-100%.txt"), ("GUÍA", "guía.txt"), ("0%25", "ÓRDENES-100%.txt")] {
        assert_eq!(column(&server.list(&format!("/v1/documents?contains={words}")).await, "filename"), [found]);
    }
    let namespace = server.list("/v1/namespaces").await[0].take();
    assert_eq!((&namespace["document_count"], &namespace["ready_count"]), (&json!(3), &json!(2)));
}
