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
mod embedder;
mod error;
mod kernels;
mod merging;
mod reranker;
mod tokenizer;
mod transformer;

use std::{panic, path::Path, thread};

pub use crate::{embedder::Embedder, error::LoadError, kernels::Backend, reranker::Reranker};

/// The two models that retrieval needs.
pub struct Models {
    /// Turns text into vectors.
    pub embedder: Embedder,
    /// Scores passages against a question.
    pub reranker: Reranker,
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
        let (embedder, reranker) = thread::scope(|scope| {
            let reranker = scope.spawn(|| Reranker::load(reranker_dir, backend));
            let embedder = Embedder::load(embedder_dir, backend);
            (embedder, reranker.join().unwrap_or_else(|payload| panic::resume_unwind(payload)))
        });
        let (embedder, mut reranker) = (embedder?, reranker?);
        reranker.tokenizer.share_vocabulary(&embedder.tokenizer);
        Ok(Self { embedder, reranker })
    }
}
