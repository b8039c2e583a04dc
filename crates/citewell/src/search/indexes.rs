//! This node's search indexes: opened on demand, caught up with the database before each use, closed when idle.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use citewell_search::{Chunk, Error as IndexError, Index, Position, Searcher, Update};
use citewell_store::{Feed, IndexId, Namespace, Store};
use tokio::task::block_in_place;

use crate::app::{App, lock};
use crate::error::{Error, Result};

const KEEP_AFTER_QUESTION: Duration = Duration::from_mins(10);
const KEEP_AFTER_CHANGE: Duration = Duration::from_secs(15);
const MAX_OPEN: usize = 64;
/// How long to wait for another process that is writing to the same index.
const PATIENCE: Duration = Duration::from_mins(1);

struct Slot {
    folder: PathBuf,
    /// Held by whoever is opening or updating the index.
    index: tokio::sync::Mutex<Option<Arc<Index>>>,
}

pub struct Indexes {
    folder: PathBuf,
    /// Each with the time until which it stays open.
    open: Mutex<HashMap<IndexId, (Arc<Slot>, Instant)>>,
    /// The version at which each was last caught up and compacted.
    tended: Mutex<HashMap<IndexId, i64>>,
}

impl Indexes {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, open: Mutex::default(), tended: Mutex::default() }
    }

    fn slot(&self, id: &IndexId, keep: Duration) -> Arc<Slot> {
        let (mut open, until) = (lock(&self.open), Instant::now() + keep);
        let new = || (Arc::new(Slot { folder: self.folder.join(id.as_str()), index: Default::default() }), until);
        let (slot, open_until) = open.entry(id.clone()).or_insert_with(new);
        *open_until = until.max(*open_until);
        let slot = slot.clone();
        if open.len() > MAX_OPEN {
            let unused = open.iter().filter(|(_, (slot, _))| Arc::strong_count(slot) == 1);
            if let Some(stalest) = unused.min_by_key(|(_, (_, until))| *until).map(|(id, _)| id.clone()) {
                open.remove(&stalest);
            }
        }
        slot
    }
}

/// A searcher that has seen all of `namespace`, as it was read. `None` if its index has been retired since.
pub async fn searcher(app: &Arc<App>, namespace: &Namespace) -> Result<Option<Arc<Searcher>>> {
    let slot = app.indexes.slot(&namespace.index_id, KEEP_AFTER_QUESTION);
    let current = slot.index.lock().await.as_ref().and_then(|index| index.searcher());
    if let Some(searcher) = current.filter(|searcher| searcher.position().version == namespace.version) {
        return Ok(Some(searcher));
    }
    let (app, namespace) = (app.clone(), namespace.clone());
    // A task, so that a long rebuild is not begun again for each client that gives up on it.
    tokio::spawn(
        async move { Ok(slot.refresh(&app.store, &namespace, true).await?.and_then(|index| index.searcher())) },
    )
    .await?
}

/// Catches up and compacts the indexes whose namespaces have changed, closes idle ones, and deletes retired ones.
pub async fn tend(app: &App) -> Result<()> {
    let indexes = &app.indexes;
    // Listed before the namespaces are read, so that a new index is never taken for a retired one.
    let on_disk = fs::read_dir(&indexes.folder).into_iter().flatten().flatten();
    let mut retired: HashSet<IndexId> =
        on_disk.filter_map(|entry| Some(entry.file_name().into_string().ok()?.into())).collect();
    for namespace in app.store.all_namespaces().await? {
        let is_needed = retired.remove(&namespace.index_id) || namespace.chunk_count > 0;
        let is_tended = lock(&indexes.tended).get(&namespace.index_id) == Some(&namespace.version);
        if is_needed && !is_tended && !namespace.embedder.is_empty() {
            match tend_one(app, &namespace).await {
                Ok(()) => drop(lock(&indexes.tended).insert(namespace.index_id, namespace.version)),
                Err(error) => tracing::warn!(index = %namespace.index_id, %error, "could not tend a search index"),
            }
        }
    }
    lock(&indexes.open)
        .retain(|id, (slot, until)| !retired.contains(id) && (Instant::now() < *until || Arc::strong_count(slot) > 1));
    for id in retired {
        lock(&indexes.tended).remove(&id);
        tokio::fs::remove_dir_all(indexes.folder.join(id.as_str())).await.ok();
    }
    Ok(())
}

async fn tend_one(app: &App, namespace: &Namespace) -> Result<()> {
    let slot = app.indexes.slot(&namespace.index_id, KEEP_AFTER_CHANGE);
    if let Some(index) = slot.refresh(&app.store, namespace, false).await? {
        // Outside the slot's lock, so that questions go on meanwhile.
        block_in_place(|| index.compact())?;
        slot.refresh(&app.store, namespace, false).await?;
    }
    Ok(())
}

impl Slot {
    /// Brings the index up to date, with its searcher if it has one or one is `wanted`.
    /// An index that fails is thrown away and built again, once.
    async fn refresh(&self, store: &Store, namespace: &Namespace, wanted: bool) -> Result<Option<Arc<Index>>> {
        let mut open = self.index.lock().await;
        match self.try_refresh(&mut open, store, namespace, wanted).await {
            Err(Error::Index(error @ IndexError::Files(_))) => {
                tracing::warn!(index = %namespace.index_id, %error, "rebuilding a search index");
                *open = None;
                tokio::fs::remove_dir_all(&self.folder).await.ok();
                self.try_refresh(&mut open, store, namespace, wanted).await
            }
            refreshed => refreshed,
        }
    }

    async fn try_refresh(
        &self,
        open: &mut Option<Arc<Index>>,
        store: &Store,
        namespace: &Namespace,
        wanted: bool,
    ) -> Result<Option<Arc<Index>>> {
        let index = match open {
            Some(index) => index.clone(),
            None => open.insert(Arc::new(block_in_place(|| open_alone(&self.folder))?)).clone(),
        };
        let deadline = Instant::now() + PATIENCE;
        while index.position()?.version != store.feed(&namespace.id).await?.namespace.version {
            match block_in_place(|| index.update()) {
                Err(IndexError::Busy) if Instant::now() < deadline => {
                    tokio::time::sleep(Duration::from_millis(25)).await
                }
                update => {
                    // Read only now that nobody else can move the index.
                    let (update, feed) = (update?, store.feed(&namespace.id).await?);
                    if feed.namespace.index_id != namespace.index_id {
                        return Ok(None);
                    }
                    catch_up(update, feed).await?;
                    break;
                }
            }
        }
        if wanted || index.searcher().is_some() {
            block_in_place(|| index.reload())?;
        }
        Ok(Some(index))
    }
}

/// Two processes must not both find the folder empty and create an index in it.
fn open_alone(folder: &Path) -> Result<Index, IndexError> {
    fs::create_dir_all(folder)?;
    let turn = File::open(folder)?;
    turn.lock()?;
    Index::open(folder)
}

async fn catch_up(mut update: Update, mut feed: Feed) -> Result<()> {
    let Namespace { version, pruned_version, next_chunk, .. } = feed.namespace;
    // An index can be ahead, if the database was put back to an earlier state by other means than a restore.
    let can_follow = (pruned_version..=version).contains(&update.from.version);
    let mut next = if can_follow { update.from.next_chunk } else { 0 };
    if can_follow {
        let removed = feed.removed_since(update.from.version).await?;
        block_in_place(|| {
            removed.into_iter().filter(|numbers| numbers.start < next).try_for_each(|numbers| update.remove(numbers))
        })?;
    } else {
        update.remove(0..i64::MAX)?;
    }
    while let chunks = feed.chunks_from(next).await?
        && let Some(last) = chunks.last()
    {
        next = last.number + 1;
        block_in_place(|| {
            chunks.iter().try_for_each(|chunk| {
                let texts = [chunk.title.as_deref().unwrap_or_default(), &chunk.heading, &chunk.text];
                update.add(Chunk { number: chunk.number, digest: chunk.digest, texts: &texts, vector: &chunk.vector })
            })
        })?;
    }
    drop(feed);
    Ok(block_in_place(|| update.commit(Position { version, next_chunk }))?)
}
