//! The embedder and the reranker: where they come from, and the threads that run them.

mod hub;
mod local;
mod pool;
mod trained;

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use citewell_answer::Fit;
use citewell_encoder::{Backend, Embedder, Judge, Models, Source};
use data_encoding::HEXLOWER;
use sha2::{Digest, Sha256};

pub use hub::{EMBEDDER, Model, RERANKER};
pub use local::LocalModels;
pub use pool::{Pool, Priority};

use local::Memos;
use trained::{Fingerprints, Trained};

pub const NO_FIT: &str = "these models have no fit, so the choice between an answer and \"I don't know\" is a guess; \
    make one with `citewell eval QUESTIONS.csv --fit`";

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
    /// Use the learned weights in this folder, as `training/run` makes them, instead of the built-in ones
    #[arg(long, env = "CITEWELL_LEARNED", value_name = "DIR")]
    pub learned: Option<PathBuf>,
}

impl ModelOptions {
    pub fn models(&self) -> [Model<'_>; 2] {
        [&self.embedder, &self.reranker].map(|name| Model { name, model_dir: self.model_dir.as_deref() })
    }

    /// Loads both models and their fit, after downloading any model that this machine lacks.
    pub async fn load(&self, data_dir: &Path) -> Result<Encoders> {
        let [embedder, reranker] = self.models();
        let (embedder, reranker) = (embedder.fetch().await?, reranker.fetch().await?);
        let (learned, data_dir) = (self.learned.clone(), data_dir.to_owned());
        let load = move || Encoders::load(&embedder, &reranker, learned.as_deref(), &data_dir);
        let encoders = tokio::task::spawn_blocking(load).await??;
        if !encoders.is_fitted {
            tracing::warn!("{NO_FIT}");
        }
        if !encoders.knows_intents {
            tracing::warn!(
                "these models were not trained to tell crises, other topics or follow-ups, so bots will miss them"
            );
        }
        Ok(encoders)
    }
}

pub struct Encoders {
    pub embedder: Embedder,
    judge: Judge,
    /// Stored with every vector's namespace, so that vectors of two models are never compared.
    pub embedder_id: String,
    pub fingerprints: Fingerprints,
    pub fit: Fit,
    pub is_fitted: bool,
    knows_intents: bool,
    memos: Memos,
}

impl Encoders {
    fn load(embedder_dir: &Path, reranker_dir: &Path, learned_dir: Option<&Path>, data_dir: &Path) -> Result<Self> {
        const ADVICE: &str = "a model cannot be loaded; if a file is damaged, delete it to have it downloaded again";
        let identify = |dir: &Path| {
            let weights = dir.join(hub::WEIGHTS);
            fingerprint(&weights).with_context(|| format!("cannot read {}", weights.display())).context(ADVICE)
        };
        let embedder_id = identify(embedder_dir)?;
        let reranker_id = identify(reranker_dir)?;
        let trained = Trained::find(learned_dir, &embedder_id, &reranker_id)?;
        let Models { embedder, reranker: judge } = Models::load_trained(
            Backend::Fastest,
            Source { dir: embedder_dir, learned: trained.questions.as_ref() },
            Source { dir: reranker_dir, learned: trained.reader.as_ref() },
        )
        .context(ADVICE)?;

        let fingerprints = Fingerprints::new(&embedder_id, &reranker_id, &trained);
        let fit = fingerprints.fit(data_dir)?;
        let is_fitted = fit.is_some();
        let knows_intents = trained.questions.is_some() || trained.reader.is_some();
        let fit = fit.unwrap_or_else(|| Fit::unfitted(trained.reader.is_some()));
        Ok(Self { embedder, judge, embedder_id, fingerprints, fit, is_fitted, knows_intents, memos: Memos::default() })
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
