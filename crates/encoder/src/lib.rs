//! Text to vector; question and passage to score.
//!
//! Runs BERT and XLM-RoBERTa models on the CPU, straight from the files that Hugging Face serves: `config.json`,
//! `tokenizer.json`, `model.safetensors` and, for an embedder, `1_Pooling/config.json`.
//!
//! A call handles one input and uses one core, so a result never depends on what else is being encoded. Callers
//! that want more cores call from more threads. The hand-tuned backend works on the calling thread; the portable one
//! works on a helper thread while the caller waits.
//!
//! ```no_run
//! use std::path::Path;
//!
//! let models = citewell_encoder::Models::load(Path::new("embedder"), Path::new("reranker"))?;
//! let vector = models.embedder.embed("The clerk's office closes at 4:30.");
//! let logit = models.reranker.score("When do you close?", "The clerk's office closes at 4:30.");
//! # Ok::<(), citewell_encoder::LoadError>(())
//! ```

mod checkpoint;
mod config;
mod dense;
mod embedder;
mod error;
mod gaze;
mod kernels;
mod learned;
mod merging;
mod reader;
mod reranker;
mod tokenizer;
mod transformer;

use std::{panic, path::Path, thread};

pub use crate::{
    embedder::Embedder,
    error::LoadError,
    kernels::Backend,
    learned::Learned,
    reader::{Logits, Piece, Reader},
    reranker::Reranker,
};

/// The two models that retrieval needs.
pub struct Models<R = Reranker> {
    /// Turns text into vectors.
    pub embedder: Embedder,
    /// Scores passages against a question.
    pub reranker: R,
}

impl Models {
    /// Loads both models, side by side, for the fastest backend of this processor.
    ///
    /// Each `model.safetensors` stays open and is read again on every call. It may be deleted or replaced by a
    /// rename, but not overwritten in place.
    pub fn load(embedder_dir: &Path, reranker_dir: &Path) -> Result<Self, LoadError> {
        Self::load_on(Backend::Fastest, embedder_dir, reranker_dir)
    }

    /// Like [`Models::load`], on a backend of the caller's choice.
    pub fn load_on(backend: Backend, embedder_dir: &Path, reranker_dir: &Path) -> Result<Self, LoadError> {
        let (embedder, mut reranker) =
            side_by_side(|| Embedder::load(embedder_dir, None, backend), || Reranker::load(reranker_dir, backend))?;
        reranker.tokenizer.share_vocabulary(&embedder.tokenizer);
        Ok(Self { embedder, reranker })
    }
}

/// A model's folder, and what training changed in that very model, if anything.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    /// The folder.
    pub dir: &'a Path,
    /// The changes.
    pub learned: Option<&'a Learned>,
}

/// Whatever judges passages.
pub enum Judge {
    /// A reranker that was trained into a reader.
    Reader(Reader),
    /// A reranker as it was published.
    Reranker(Reranker),
}

impl Models<Judge> {
    /// Like [`Models::load_on`], with learned changes applied.
    pub fn load_trained(backend: Backend, embedder: Source<'_>, reranker: Source<'_>) -> Result<Self, LoadError> {
        let load_judge = || match reranker.learned {
            Some(learned) => Reader::load(reranker.dir, learned, backend).map(Judge::Reader),
            None => Reranker::load(reranker.dir, backend).map(Judge::Reranker),
        };
        let (embedder, mut judge) =
            side_by_side(|| Embedder::load(embedder.dir, embedder.learned, backend), load_judge)?;
        let (Judge::Reader(Reader { tokenizer, .. }) | Judge::Reranker(Reranker { tokenizer, .. })) = &mut judge;
        tokenizer.share_vocabulary(&embedder.tokenizer);
        Ok(Self { embedder, reranker: judge })
    }
}

fn side_by_side<A, B: Send>(
    first: impl FnOnce() -> Result<A, LoadError>,
    second: impl FnOnce() -> Result<B, LoadError> + Send,
) -> Result<(A, B), LoadError> {
    thread::scope(|scope| {
        let second = scope.spawn(second);
        let first = first();
        let second = second.join().unwrap_or_else(|payload| panic::resume_unwind(payload));
        Ok((first?, second?))
    })
}
