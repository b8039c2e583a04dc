use reqwest::{Method, RequestBuilder};

use super::{Value, eventually, json};

#[expect(clippy::disallowed_methods, reason = "it only calls servers that the tests have started")]
pub fn http() -> reqwest::Client {
    reqwest::Client::builder()
        .no_proxy()
        .tls_certs_only([])
        .redirect(reqwest::redirect::Policy::none())
        .build()
        .unwrap()
}

/// One text field of each item.
pub fn column(items: &Value, field: &str) -> Vec<String> {
    items.as_array().unwrap().iter().map(|item| item[field].as_str().unwrap_or_default().to_owned()).collect()
}

#[derive(Clone)]
pub struct Client {
    pub url: String,
    pub key: String,
    http: reqwest::Client,
}

impl Client {
    pub fn new(url: &str, key: &str) -> Self {
        Self { url: url.into(), key: key.into(), http: http() }
    }

    pub fn request(&self, method: &str, path: &str) -> RequestBuilder {
        self.http.request(method.parse::<Method>().unwrap(), format!("{}{path}", self.url)).bearer_auth(&self.key)
    }

    pub async fn read(request: RequestBuilder) -> (u16, Value) {
        let reply = request.send().await.unwrap();
        assert!(reply.headers().contains_key("x-request-id"));
        (reply.status().as_u16(), reply.json().await.unwrap())
    }

    pub async fn call(&self, method: &str, path: &str, body: Value) -> (u16, Value) {
        let request = self.request(method, path);
        Self::read(if body.is_null() { request } else { request.json(&body) }).await
    }

    pub async fn ok(&self, method: &str, path: &str, body: Value) -> Value {
        let (status, reply) = self.call(method, path, body).await;
        assert_eq!(status, 200, "{method} {path}: {reply}");
        reply
    }

    /// The status of a call that fails, and its `param` or else its `code`.
    pub async fn refusal(&self, method: &str, path: &str, body: Value) -> String {
        let (status, reply) = self.call(method, path, body).await;
        let error = &reply["error"];
        format!("{status} {}", error["param"].as_str().or(error["code"].as_str()).unwrap_or_default())
    }

    pub async fn get(&self, path: &str) -> Value {
        self.ok("GET", path, Value::Null).await
    }

    pub async fn post(&self, path: &str, body: Value) -> Value {
        self.ok("POST", path, body).await
    }

    pub async fn delete(&self, path: &str) -> Value {
        self.ok("DELETE", path, Value::Null).await
    }

    pub async fn list(&self, path: &str) -> Value {
        self.get(path).await["data"].take()
    }

    /// Starts a quick crawl into `site`, unless `fields` say otherwise, and returns the job's path.
    pub async fn start_crawl(&self, fields: Value) -> String {
        let mut request = json!({ "namespace": "site", "rate_limit_rps": 10 });
        request.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        format!("/v1/ingest/crawl/{}", self.post("/v1/ingest/crawl", request).await["crawl_job_id"].as_str().unwrap())
    }

    pub async fn finish(&self, job: &str) -> Value {
        eventually(job, async || Some(self.get(job).await).filter(|job| job["status"] != "processing")).await
    }

    pub async fn crawl(&self, fields: Value) -> Value {
        self.finish(&self.start_crawl(fields).await).await
    }

    /// Saves a quick source for `site`, unless `fields` say otherwise, waits for its first run, and returns its path.
    pub async fn source(&self, fields: Value) -> String {
        let mut request = json!({ "namespace": "site", "rate_limit_rps": 10 });
        request.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        let source = self.post("/v1/sources", request).await;
        self.finish(&format!("/v1/ingest/crawl/{}", source["last_crawl_job_id"].as_str().unwrap())).await;
        format!("/v1/sources/{}", source["id"].as_str().unwrap())
    }

    /// Runs a source, and returns the summary of that run.
    pub async fn run_source(&self, source: &str) -> Value {
        let job = self.post(&format!("{source}/run"), Value::Null).await;
        let job = format!("/v1/ingest/crawl/{}", job["crawl_job_id"].as_str().unwrap());
        self.finish(&job).await;
        self.get(&format!("{job}/summary")).await
    }

    /// The value of a metric that has no labels.
    pub async fn metric(&self, name: &str) -> u64 {
        let text = self.request("GET", "/metrics").send().await.unwrap().text().await.unwrap();
        let value = text.lines().find_map(|line| line.strip_prefix(&format!("citewell_{name} ")));
        value.unwrap_or_else(|| panic!("{text}")).parse().unwrap()
    }

    /// The row of a crawl's report for one URL.
    pub async fn reported(&self, job: &Value, url: &str) -> Value {
        let rows = self.list(&format!("/v1/ingest/crawl/{}/pages", job["crawl_job_id"].as_str().unwrap())).await;
        rows.as_array()
            .unwrap()
            .iter()
            .find(|row| row["url"] == url)
            .unwrap_or_else(|| panic!("{url} is not in {rows}"))
            .clone()
    }

    pub fn send_files(&self, files: &[(&str, &[u8])]) -> RequestBuilder {
        self.send_form(&[("namespace", "site")], files)
    }

    pub fn send_form(&self, fields: &[(&str, &str)], files: &[(&str, &[u8])]) -> RequestBuilder {
        const FIELD: &str = "--citewell-boundary\r\nContent-Disposition: form-data; name=";
        let mut body = Vec::new();
        for (name, value) in fields {
            body.extend(format!("{FIELD}\"{name}\"\r\n\r\n{value}\r\n").bytes());
        }
        for (name, content) in files {
            body.extend(
                [format!("{FIELD}\"files\"; filename=\"{name}\"\r\n\r\n").as_bytes(), content, b"\r\n"].concat(),
            );
        }
        body.extend(b"--citewell-boundary--\r\n");
        self.request("POST", "/v1/ingest/files")
            .header("content-type", "multipart/form-data; boundary=citewell-boundary")
            .body(body)
    }

    pub async fn upload(&self, files: &[(&str, &[u8])]) -> Value {
        self.finish_upload(self.send_files(files)).await
    }

    pub async fn finish_upload(&self, request: RequestBuilder) -> Value {
        let (_, receipt) = Self::read(request).await;
        self.finish(&format!("/v1/ingest/jobs/{}", receipt["job_id"].as_str().unwrap_or_else(|| panic!("{receipt}"))))
            .await
    }

    /// The paths of the ready crawled documents, sorted.
    pub async fn paths(&self) -> Vec<String> {
        let urls = column(&self.list("/v1/documents?status=ready&source_type=crawl&limit=1000").await, "source_url");
        let mut paths: Vec<_> =
            urls.iter().map(|url| url::Url::parse(url).unwrap()[url::Position::BeforePath..].to_owned()).collect();
        paths.sort();
        paths
    }

    pub async fn search(&self, query: &str) -> Value {
        self.post("/v1/search", json!({ "namespace": "site", "query": query, "limit": 50, "rerank": false })).await["data"].take()
    }

    pub fn question(model: &str, question: &str) -> Value {
        json!({ "model": model, "messages": [{ "role": "user", "content": question }] })
    }

    /// The answer's text, and its citations.
    pub async fn chat(&self, request: Value) -> (String, Value) {
        let mut reply = self.post("/v1/chat/completions", request).await;
        (reply["choices"][0]["message"]["content"].as_str().unwrap().to_owned(), reply["citations"].take())
    }

    pub async fn ask(&self, model: &str, question: &str) -> (String, Value) {
        self.chat(Self::question(model, question)).await
    }

    /// The data of each event of a streamed answer.
    pub async fn stream(&self, mut request: Value) -> Vec<Value> {
        request["stream"] = true.into();
        let text =
            self.request("POST", "/v1/chat/completions").json(&request).send().await.unwrap().text().await.unwrap();
        text.lines()
            .filter_map(|line| line.strip_prefix("data: "))
            .map(|data| serde_json::from_str(data).unwrap_or(data.into()))
            .collect()
    }
}
