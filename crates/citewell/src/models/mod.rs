//! The embedder and the reranker: where they come from, and the threads that run them.

mod hub;
mod pool;

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use citewell_encoder::{Embedder, Models, Reranker};
use data_encoding::HEXLOWER;
use sha2::{Digest, Sha256};

pub use hub::{EMBEDDER, Model, RERANKER};
pub use pool::{Pool, Priority};

/// Which models to use.
#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Models")]
pub struct ModelOptions {
    /// Read the models from this folder, as `citewell download DIR` fills it, and never use the network
    #[arg(long, env = "CITEWELL_MODEL_DIR", value_name = "DIR")]
    pub model_dir: Option<PathBuf>,
    /// The embedding model: a name on the Hugging Face hub, or a folder
    #[arg(long, env = "CITEWELL_EMBEDDER", value_name = "MODEL", default_value = EMBEDDER)]
    pub embedder: String,
    /// The reranking model: a name on the Hugging Face hub, or a folder
    #[arg(long, env = "CITEWELL_RERANKER", value_name = "MODEL", default_value = RERANKER)]
    pub reranker: String,
}

impl ModelOptions {
    pub fn models(&self) -> [Model<'_>; 2] {
        [&self.embedder, &self.reranker].map(|name| Model { name, model_dir: self.model_dir.as_deref() })
    }

    /// Loads both models, after downloading any that this machine lacks.
    pub async fn load(&self) -> Result<Encoders> {
        let [embedder, reranker] = self.models();
        let (embedder, reranker) = (embedder.fetch().await?, reranker.fetch().await?);
        tokio::task::spawn_blocking(move || Encoders::load(&embedder, &reranker)).await?
    }
}

pub struct Encoders {
    pub embedder: Embedder,
    pub reranker: Reranker,
    /// Stored with every vector's namespace, so that vectors of two models are never compared.
    pub embedder_id: String,
}

impl Encoders {
    pub fn load(embedder_folder: &Path, reranker_folder: &Path) -> Result<Self> {
        let Models { embedder, reranker } = Models::load(embedder_folder, reranker_folder)
            .context("a model cannot be loaded; if a file is damaged, delete it to have it downloaded again")?;
        Ok(Self { embedder, reranker, embedder_id: fingerprint(&embedder_folder.join(hub::WEIGHTS))? })
    }
}

/// Tells models apart by samples of their weights. A name would not: one model can sit in any folder.
fn fingerprint(weights: &Path) -> std::io::Result<String> {
    let (file, mut digest, mut sample) = (File::open(weights)?, Sha256::new(), [0; 1024]);
    let last = file.metadata()?.len().saturating_sub(sample.len() as u64);
    for step in 0..=64 {
        file.read_exact_at(&mut sample, last * step / 64)?;
        digest.update(sample);
    }
    Ok(HEXLOWER.encode(&digest.finalize()[..12]))
}

/// A client for the operator's own URLs, which may well be private and go through a proxy.
pub fn plain_client() -> reqwest::ClientBuilder {
    #[expect(clippy::disallowed_methods, reason = "only the operator chooses these URLs")]
    reqwest::Client::builder()
        .user_agent(concat!("citewell/", env!("CARGO_PKG_VERSION")))
        .connect_timeout(std::time::Duration::from_secs(10))
}
