//! Namespaces that would take days to embed, filled through the store with random words and vectors.

use std::time::{Duration, Instant};

use citewell_search::Vector;
use citewell_store::{Access, DocumentId, Indexed, JobKind, NewChunk, NewDocument, NewJob, Store};
use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};
use rustix::process::Signal;

use crate::meter::{latency, megabytes, report, searches};
use crate::support::*;

const CHUNKS_A_DOCUMENT: usize = 50;
const SYLLABLES: [&str; 16] =
    ["con", "ter", "la", "pro", "mi", "vat", "son", "re", "dic", "tu", "bel", "or", "fa", "nes", "ka", "lim"];

struct Filler {
    store: Store,
    embedder: String,
    dice: SmallRng,
}

impl Filler {
    async fn new(server: &Server) -> Self {
        server.upload(&[("jury.txt", JURY.as_bytes())]).await;
        let store = Store::open(&server.place.location).await.unwrap();
        Self {
            embedder: store.all_namespaces().await.unwrap().remove(0).embedder,
            store,
            dice: SmallRng::seed_from_u64(1),
        }
    }

    /// Words from 65,536, the common ones far more often, as in real text.
    fn text(&mut self, words: usize) -> String {
        let word = |rank: usize| {
            (0..4)
                .map(|place| rank >> (4 * place))
                .take_while(|rest| *rest > 0)
                .map(|rest| SYLLABLES[rest % 16])
                .collect::<String>()
        };
        (0..words).map(|_| word(self.dice.random_range(0.0..16.0_f32).exp2() as usize)).collect::<Vec<_>>().join(" ")
    }

    fn chunk(&mut self) -> NewChunk {
        let vector =
            Vector::new(&(0..384).map(|_| self.dice.random_range(-0.088..0.088)).collect::<Vec<_>>()).into_bytes();
        NewChunk {
            digest: self.dice.random(),
            heading: String::new(),
            page: None,
            text: self.text(80),
            links: Vec::new(),
            vector,
        }
    }

    async fn fill(&mut self, namespace: &str, documents: usize) {
        let new = |_| NewDocument {
            id: DocumentId::generate(),
            filename: "filler.txt".into(),
            format: "txt".into(),
            charset: None,
            title: None,
            upload: None,
        };
        let documents = (0..documents).map(new).collect();
        let new = NewJob {
            namespace: namespace.into(),
            kind: JobKind::Upload,
            request: json!([]),
            documents,
            idempotency_key: None,
            reserved: true,
        };
        let job = self.store.submit(&Access::whole("default", "bench"), &new).await.unwrap().job;
        let lease = self.store.claim(&job.id, &job.namespace_id).await.unwrap().unwrap();
        for document in &new.documents {
            let chunks = (0..CHUNKS_A_DOCUMENT).map(|_| self.chunk()).collect();
            let indexed = Indexed {
                title: None,
                published: None,
                warnings: Vec::new(),
                has_failed_redaction: false,
                embedder: self.embedder.clone(),
                chunks,
            };
            self.store.publish(&lease, &document.id, &indexed).await.unwrap();
        }
        self.store.finish(&lease, None).await.unwrap();
    }
}

pub async fn one_large() {
    let mut server = Server::start().await;
    let (mut filler, mut filled) = (Filler::new(&server).await, 0);
    let questions: Vec<_> = (0..20).map(|_| filler.text(6)).collect();
    for chunks in [1000, 1_000_000] {
        filler.fill("site", (chunks - filled) / CHUNKS_A_DOCUMENT).await;
        filled = chunks;
        server.search("warm up").await;
        server.restart(Signal::TERM).await;
        let label = format!("{chunks} chunks: ");
        latency(&format!("{label}first search after a start"), 0..1, async |_| server.search("first").await).await;
        searches(&server, &label, &questions).await;
        latency(&format!("{label}list 20 documents"), 0..200, async |_| {
            server.get("/v1/documents?namespace=site&limit=20").await
        })
        .await;
        let add = async |text: &String| server.upload(&[("new.txt", format!("{chunks} {text}").as_bytes())]).await;
        latency(&format!("{label}add a document"), &questions, add).await;
        report(&format!("{label}peak memory"), megabytes(&server.node, "VmHWM"), "MB");
    }
}

pub async fn many_small() {
    let server = Server::start().await;
    let mut filler = Filler::new(&server).await;
    server.search("warm up").await;
    report("memory with one namespace", megabytes(&server.node, "VmRSS"), "MB");
    let (names, start): (Vec<_>, _) = ((0..1000).map(|number| format!("n{number}")).collect(), Instant::now());
    for name in &names {
        filler.fill(name, 1).await;
    }
    report("filling 1,000 namespaces of 50 chunks", start.elapsed().as_secs_f64(), "s");
    let search =
        async |name| server.post("/v1/search", json!({ "namespace": name, "query": "fees", "rerank": false })).await;
    latency("first search of each", &names, search).await;
    tokio::time::sleep(Duration::from_secs(20)).await;
    report("memory after all were searched", megabytes(&server.node, "VmRSS"), "MB");
}
