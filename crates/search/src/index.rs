//! The index on disk: opening, changing and compacting it. Several processes may share one.

use std::ops::{Bound, Range};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, Weak};

use tantivy::directory::MmapDirectory;
use tantivy::directory::error::LockError;
use tantivy::index::SegmentId;
use tantivy::indexer::{LogMergePolicy, MergePolicy, NoMergePolicy};
use tantivy::query::RangeQuery;
use tantivy::schema::{FAST, Field, IndexRecordOption, STORED, Schema, TextFieldIndexing, TextOptions};
use tantivy::{IndexReader, IndexWriter, ReloadPolicy, TantivyDocument, TantivyError, Term};

use crate::search::Columns;
use crate::{Searcher, words};

pub(crate) const NUMBER: (Field, &str) = (Field::from_field_id(0), "number");
pub(crate) const DIGEST: (Field, &str) = (Field::from_field_id(1), "digest");
pub(crate) const WORDS: Field = Field::from_field_id(2);
pub(crate) const VECTOR: Field = Field::from_field_id(3);

/// Renaming this changes the schema, so indexes made with an older analyser are rebuilt.
const ANALYZER: &str = "words-1";
const WRITER_MEMORY: usize = 32 << 20;
/// A segment is rewritten to purge each deletion, so none may grow huge.
const MAX_MERGED_CHUNKS: usize = 20_000;

/// A failure of an index.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// Another process is writing to it. Try again shortly.
    #[error("the search index is being written by another process")]
    Busy,
    /// Its files cannot be read or written.
    #[error("search index: {0}")]
    Files(TantivyError),
}

impl<E: Into<TantivyError>> From<E> for Error {
    fn from(error: E) -> Self {
        match error.into() {
            TantivyError::LockFailure(LockError::LockBusy, _) => Self::Busy,
            other => Self::Files(other),
        }
    }
}

/// How far into its namespace's history an index has come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Position {
    /// The namespace's version.
    pub version: i64,
    /// The number of the first chunk that the index has not seen.
    pub next_chunk: i64,
}

/// A chunk to be indexed.
#[derive(Clone, Copy, Debug)]
pub struct Chunk<'a> {
    /// Identifies it.
    pub number: i64,
    /// What it shares with its repeats.
    pub digest: i64,
    /// The texts whose words should find it.
    pub texts: &'a [&'a str],
    /// The bytes of its [`crate::Vector`].
    pub vector: &'a [u8],
}

type Writer = Arc<Mutex<IndexWriter>>;

/// One namespace's index.
pub struct Index {
    files: tantivy::Index,
    reader: IndexReader,
    current: Mutex<Option<Arc<Searcher>>>,
    /// A writer takes threads, memory and the lock on the folder, so it lives only while an update or a merge has it.
    writer: Mutex<Weak<Mutex<IndexWriter>>>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}

fn schema() -> Schema {
    let words = TextFieldIndexing::default().set_tokenizer(ANALYZER).set_index_option(IndexRecordOption::WithFreqs);
    let mut schema = Schema::builder();
    schema.add_i64_field(NUMBER.1, FAST);
    schema.add_i64_field(DIGEST.1, FAST);
    schema.add_text_field("words", TextOptions::default().set_indexing_options(words));
    schema.add_bytes_field("vector", STORED);
    schema.build()
}

impl Index {
    /// Opens the index in a folder, or makes an empty one there. Fails if any of its files is damaged.
    pub fn open(folder: &Path) -> Result<Self, Error> {
        std::fs::create_dir_all(folder)?;
        let files = tantivy::Index::open_or_create(MmapDirectory::open(folder)?, schema())?;
        files.tokenizers().register(ANALYZER, words::ANALYZER.clone());
        // The library panics on a file that is shorter than its footer.
        let damaged = catch_unwind(AssertUnwindSafe(|| files.validate_checksum()))
            .unwrap_or_else(|_| Ok([folder.to_owned()].into()));
        if let Some(path) = damaged?.into_iter().next() {
            return Err(tantivy::error::DataCorruption::new(path, "wrong checksum".into()).into());
        }
        let reader = files.reader_builder().reload_policy(ReloadPolicy::Manual).try_into()?;
        Ok(Self { files, reader, current: Mutex::default(), writer: Mutex::default() })
    }

    /// The position of the latest commit, by this process or another.
    pub fn position(&self) -> Result<Position, Error> {
        let payload = self.files.load_metas()?.payload.unwrap_or_default();
        let parse = |(version, next): (&str, &str)| {
            Some(Position { version: version.parse().ok()?, next_chunk: next.parse().ok()? })
        };
        Ok(payload.split_once(' ').and_then(parse).unwrap_or_default())
    }

    /// The searcher that [`Self::reload`] last made.
    pub fn searcher(&self) -> Option<Arc<Searcher>> {
        lock(&self.current).clone()
    }

    /// A searcher of the latest commit. Only the vectors of new segments are read.
    pub fn reload(&self) -> Result<Arc<Searcher>, Error> {
        // Read first: should another commit come between, the searcher is newer than it claims, which is harmless.
        let position = self.position()?;
        self.reader.reload()?;
        let (words, earlier) = (self.reader.searcher(), self.searcher());
        let columns = words.segment_readers().iter().map(|segment| {
            let loaded =
                earlier.iter().flat_map(|earlier| earlier.words.segment_readers().iter().zip(&earlier.columns));
            match loaded.into_iter().find(|(old, _)| old.segment_id() == segment.segment_id()) {
                Some((_, columns)) => Ok(columns.clone()),
                None => Columns::load(segment).map(Arc::new),
            }
        });
        let searcher = Arc::new(Searcher { position, columns: columns.collect::<Result<_, _>>()?, words });
        *lock(&self.current) = Some(searcher.clone());
        Ok(searcher)
    }

    fn writer(&self) -> Result<Writer, Error> {
        let mut shared = lock(&self.writer);
        if let Some(writer) = shared.upgrade() {
            return Ok(writer);
        }
        let writer = self.files.writer_with_num_threads(1, WRITER_MEMORY)?;
        writer.set_merge_policy(Box::new(NoMergePolicy));
        let writer = Arc::new(Mutex::new(writer));
        *shared = Arc::downgrade(&writer);
        Ok(writer)
    }

    /// Starts a change. The caller runs one at a time; it may overlap with [`Self::compact`].
    pub fn update(&self) -> Result<Update, Error> {
        let writer = self.writer()?;
        Ok(Update { from: self.position()?, writer, unsaved: false })
    }

    /// Merges small segments, and rewrites those with deletions, so that no word of a deleted chunk stays on disk.
    pub fn compact(&self) -> Result<(), Error> {
        let mut policy = LogMergePolicy::default();
        policy.set_max_docs_before_merge(MAX_MERGED_CHUNKS);
        policy.set_min_layer_size(100);
        let segments = self.files.searchable_segment_metas()?;
        let by_size = policy.compute_merge_candidates(&segments).into_iter().map(|candidate| candidate.0);
        let mut groups: Vec<Vec<SegmentId>> =
            by_size.flat_map(|ids| ids.chunks(16).map(<[_]>::to_vec).collect::<Vec<_>>()).collect();
        let stained = segments.iter().filter(|segment| segment.has_deletes()).map(|segment| segment.id());
        let stained: Vec<_> = stained.filter(|id| !groups.iter().any(|group| group.contains(id))).collect();
        groups.extend(stained.into_iter().map(|id| vec![id]));
        // The library keeps the files of any segment whose description is still held.
        drop(segments);
        if groups.is_empty() {
            return Ok(());
        }
        let writer = self.writer()?;
        for group in groups {
            let merge = lock(&writer).merge(&group);
            merge.wait()?;
        }
        let collection = lock(&writer).garbage_collect_files();
        collection.wait()?;
        Ok(())
    }
}

/// A change to an index. It takes effect whole when committed, and not at all when dropped.
pub struct Update {
    /// The position that it starts from.
    pub from: Position,
    writer: Writer,
    unsaved: bool,
}

impl Update {
    fn change(&mut self) -> MutexGuard<'_, IndexWriter> {
        self.unsaved = true;
        lock(&self.writer)
    }

    /// Removes the chunks with these numbers.
    pub fn remove(&mut self, numbers: Range<i64>) -> Result<(), Error> {
        let term = |number| Term::from_field_i64(NUMBER.0, number);
        let query = RangeQuery::new(Bound::Included(term(numbers.start)), Bound::Excluded(term(numbers.end)));
        self.change().delete_query(Box::new(query))?;
        Ok(())
    }

    /// Adds a chunk.
    pub fn add(&mut self, chunk: Chunk<'_>) -> Result<(), Error> {
        let mut document = TantivyDocument::new();
        document.add_i64(NUMBER.0, chunk.number);
        document.add_i64(DIGEST.0, chunk.digest);
        document.add_bytes(VECTOR, chunk.vector);
        chunk.texts.iter().for_each(|text| document.add_text(WORDS, text));
        self.change().add_document(document)?;
        Ok(())
    }

    /// Commits the change, and the position that it brings the index to.
    pub fn commit(mut self, position: Position) -> Result<(), Error> {
        let mut writer = self.change();
        let mut commit = writer.prepare_commit()?;
        commit.set_payload(&format!("{} {}", position.version, position.next_chunk));
        commit.commit()?;
        drop(writer);
        self.unsaved = false;
        Ok(())
    }
}

impl Drop for Update {
    /// A merge may keep the writer alive, and the next update must not commit this one's leavings.
    fn drop(&mut self) {
        if self.unsaved {
            lock(&self.writer).rollback().ok();
        }
    }
}
