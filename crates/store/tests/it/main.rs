//! The store through its public interface. `CITEWELL_TEST_DATABASE_URL` runs these on PostgreSQL.

mod installation;
mod place;
mod queue;
mod refresh;
mod replacing;

use citewell_store::*;
use place::Place;

struct Court {
    store: Store,
    access: Access,
    place: Place,
}

impl Court {
    async fn new() -> Self {
        let place = Place::new().await;
        Self { store: Store::open(&place.location).await.unwrap(), access: Access::whole("county", "test"), place }
    }

    /// Another process on the same installation.
    async fn neighbour(&self) -> Store {
        Store::open(&self.place.location).await.unwrap()
    }

    async fn stored(&self, filename: &str) -> NewDocument {
        let id = DocumentId::generate();
        self.store.copies().put(&id, filename.to_owned().into()).await.unwrap();
        NewDocument { id, filename: filename.into(), format: "txt".into(), charset: None, title: None, upload: None }
    }

    async fn submit(&self, kind: JobKind, documents: Vec<NewDocument>) -> Job {
        let job = NewJob {
            namespace: "site".into(),
            kind,
            request: 0.into(),
            documents,
            idempotency_key: None,
            reserved: false,
        };
        self.store.submit(&self.access, &job).await.unwrap().job
    }

    async fn start(&self, kind: JobKind, documents: Vec<NewDocument>) -> Lease {
        claim(&self.store, &self.submit(kind, documents).await).await.unwrap()
    }

    async fn documents(&self) -> Vec<Summary> {
        self.store.documents(&self.access, &DocumentFilter::default(), &Paging::ALL).await.unwrap().items
    }
}

async fn claim(store: &Store, job: &Job) -> Option<Lease> {
    store.claim(&job.id, &job.namespace_id).await.unwrap()
}

fn indexed(text: &str) -> Indexed {
    let chunk = NewChunk {
        digest: -7,
        heading: "Fees".into(),
        page: None,
        text: text.into(),
        links: Vec::new(),
        vector: vec![0, 1, 255],
    };
    Indexed {
        title: None,
        published: None,
        warnings: Vec::new(),
        has_failed_redaction: false,
        embedder: "model".into(),
        chunks: vec![chunk],
    }
}
