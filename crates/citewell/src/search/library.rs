//! Some namespaces, as answering sees them: candidates from each one's index, read back from the database.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use citewell_answer::{Candidate, Library, Passage};
use citewell_search::{Query, Vector};
use citewell_store::{Access, NamespaceId};

use super::indexes;
use crate::app::App;
use crate::error::{Error, Result};
use crate::ingest::links;
use crate::models::Priority;

/// A search starts again if a candidate was deleted before it could be read. A refresh replaces its changed pages in
/// a burst, which may do that many times in a row, so it is time that bounds the tries.
const PATIENCE: Duration = Duration::from_secs(20);

pub struct Namespaces<'a> {
    pub app: &'a Arc<App>,
    pub access: &'a Access,
    pub names: &'a [String],
}

/// A stored chunk, in the form that answering takes.
fn passage_of(namespace: &NamespaceId, row: citewell_store::Passage) -> Passage {
    Passage {
        namespace: namespace.to_string(),
        number: row.number,
        position: row.position,
        digest: row.digest,
        heading: row.heading,
        page: row.page,
        text: row.text,
        links: row.links.0.into_iter().map(links::from_stored).collect(),
        document_id: row.document_id.to_string(),
        filename: row.filename,
        title: row.title,
        published: row.published.and_then(|day| day.parse().ok()),
        format: row.format,
        source_url: row.source_url,
        answered_url: row.answered_url,
    }
}

impl Library for Namespaces<'_> {
    type Error = Error;

    async fn candidates(&self, query: &Query, depth: usize) -> Result<Vec<Candidate>> {
        let vectors = self.app.models(self.access)?.embed_messages(vec![query.text().to_owned()]).await?;
        let vector = Vector::new(&vectors[0]);
        let mut candidates = Vec::new();
        for name in self.names {
            candidates.extend(self.candidates_in(name, query, &vector, depth).await?);
        }
        candidates.sort_by(|a, b| b.score.total_cmp(&a.score));
        let mut seen = HashSet::new();
        candidates.retain(|candidate| seen.len() < depth && seen.insert(candidate.passage.digest));
        Ok(candidates)
    }

    async fn neighbours(&self, of: &Passage, reach: i64) -> Result<Vec<Passage>> {
        let numbers: Vec<i64> = (of.number - reach..=of.number + reach).filter(|number| *number != of.number).collect();
        self.numbered(&of.namespace.clone().into(), &numbers).await
    }

    async fn repeats(&self, of: &Passage, limit: usize) -> Result<Vec<Passage>> {
        let namespace = of.namespace.clone().into();
        let rows = self.app.store.repeats(&namespace, of.digest, of.number, limit).await?;
        Ok(rows.into_iter().map(|row| passage_of(&namespace, row)).collect())
    }
}

impl Namespaces<'_> {
    /// The passages with these numbers that still exist.
    pub async fn numbered(&self, namespace: &NamespaceId, numbers: &[i64]) -> Result<Vec<Passage>> {
        let rows = self.app.store.passages(namespace, numbers).await?;
        Ok(rows.into_iter().map(|row| passage_of(namespace, row)).collect())
    }

    async fn candidates_in(&self, name: &str, query: &Query, vector: &Vector, depth: usize) -> Result<Vec<Candidate>> {
        let app = self.app;
        let deadline = Instant::now() + PATIENCE;
        while Instant::now() < deadline {
            let namespace = app.store.namespace(self.access, name).await?;
            let Some(namespace) = namespace.filter(|namespace| namespace.chunk_count > 0) else {
                return Ok(Vec::new());
            };
            namespace.check_embedder(&app.encoders()?.embedder_id)?;
            let Some(searcher) = indexes::searcher(app, &namespace).await? else { continue };
            let (query, vector) = (query.clone(), vector.clone());
            let mut found = app.pool.run(Priority::Question, move || searcher.search(&query, &vector)).await??;
            found.truncate(depth);

            let numbers: Vec<i64> = found.iter().map(|candidate| candidate.number).collect();
            let mut rows = app.store.passages(&namespace.id, &numbers).await?;
            if rows.len() == found.len() {
                rows.sort_by_key(|row| numbers.iter().position(|number| *number == row.number));
                let mut candidates = Vec::new();
                for (row, found) in rows.into_iter().zip(found) {
                    let passage = passage_of(&namespace.id, app.store.undated(&namespace.id, row).await?);
                    candidates.push(Candidate { passage, score: found.score, words: found.words });
                }
                return Ok(candidates);
            }
        }
        Err(Error::Overloaded)
    }
}
