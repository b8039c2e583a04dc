//! What was learned for the default models: their changed weights, and the fit of the decision.

use std::borrow::Cow;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use citewell_answer::Fit;
use citewell_encoder::Learned;
use serde::{Deserialize, Serialize};

const QUESTIONS: (&str, &[u8]) = ("questions.safetensors", include_bytes!("../../learned/questions.safetensors"));
const READER: (&str, &[u8]) = ("reader.safetensors", include_bytes!("../../learned/reader.safetensors"));
const FIT: &str = include_str!("../../learned/fit.json");

/// The learned weights that belong to the models in use.
pub struct Trained {
    pub questions: Option<Learned>,
    pub reader: Option<Learned>,
}

impl Trained {
    /// Takes the weights in `folder`, or else the built-in ones, for each model that has the fingerprint they name.
    pub fn find(folder: Option<&Path>, embedder: &str, reranker: &str) -> Result<Self> {
        let load = |(name, built_in): (&str, &'static [u8]), fingerprint: &str| -> Result<Option<Learned>> {
            let bytes = match folder.map(|folder| folder.join(name)) {
                Some(path) if !path.exists() => return Ok(None),
                Some(path) => Cow::Owned(fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?),
                None => Cow::Borrowed(built_in),
            };
            Ok(Some(Learned::new(bytes)?).filter(|learned| learned.note("base") == Some(fingerprint)))
        };
        Ok(Self { questions: load(QUESTIONS, embedder)?, reader: load(READER, reranker)? })
    }
}

/// The models as they run: each a fingerprint, followed by the version of any learned weights.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fingerprints {
    embedder: String,
    reranker: String,
}

/// A fit as it is stored.
#[derive(Serialize, Deserialize)]
struct FitFile {
    #[serde(flatten)]
    models: Fingerprints,
    #[serde(flatten)]
    fit: Fit,
}

impl Fingerprints {
    pub fn new(embedder: &str, reranker: &str, trained: &Trained) -> Self {
        let with_version =
            |model: &str, learned: &Option<Learned>| match learned.as_ref().and_then(|learned| learned.note("version"))
            {
                Some(version) => format!("{model}+{version}"),
                None => model.to_owned(),
            };
        Self { embedder: with_version(embedder, &trained.questions), reranker: with_version(reranker, &trained.reader) }
    }

    fn path_in(&self, data_dir: &Path) -> PathBuf {
        data_dir.join("fits").join(format!("{}-{}.json", self.embedder, self.reranker))
    }

    /// The operator's own fit for these models or, if they are the default ones, the built-in fit.
    pub fn fit(&self, data_dir: &Path) -> Result<Option<Fit>> {
        let path = self.path_in(data_dir);
        let stored: FitFile = if path.exists() {
            let read = || -> Result<FitFile> { Ok(serde_json::from_slice(&fs::read(&path)?)?) };
            read().with_context(|| {
                format!("cannot read {}; delete it, or run `citewell eval --fit` again", path.display())
            })?
        } else {
            serde_json::from_str(FIT).context("the built-in fit is damaged")?
        };
        Ok((stored.models == *self).then_some(stored.fit))
    }

    /// Stores a fit where the next start finds it, and gives that place.
    pub fn save(&self, data_dir: &Path, fit: Fit) -> Result<PathBuf> {
        let path = self.path_in(data_dir);
        let text = serde_json::to_string_pretty(&FitFile { models: self.clone(), fit })? + "\n";
        let mut draft = super::hub::draft_for(&path)?;
        std::io::Write::write_all(&mut draft, text.as_bytes())?;
        draft.persist(&path)?;
        Ok(path)
    }
}
