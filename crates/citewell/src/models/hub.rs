//! Finding a model's files, and downloading them once into the Hugging Face cache.

use std::env;
use std::fs;
use std::io::{IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use data_encoding::HEXLOWER;
use indicatif::{ProgressBar, ProgressStyle};
use reqwest::{Response, StatusCode};
use sha2::{Digest, Sha256};

use super::plain_client;

pub const EMBEDDER: &str = "ibm-granite/granite-embedding-107m-multilingual";
pub const RERANKER: &str = "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1";

pub(super) const WEIGHTS: &str = "model.safetensors";
/// The branch of a model that is not pinned. It also names the snapshot if a mirror does not tell its commit.
const MAIN: &str = "main";
/// Only embedders have this file.
const POOLING: &str = "1_Pooling/config.json";
/// The weights come last, so that a folder that has them has all the rest.
const FILES: [&str; 4] = ["config.json", "tokenizer.json", POOLING, WEIGHTS];

struct Pin {
    name: &'static str,
    commit: &'static str,
    /// The SHA-256 of each of [`FILES`] that the model has.
    digests: [Option<&'static str>; 4],
}

const PINS: [Pin; 2] = [
    Pin {
        name: EMBEDDER,
        commit: "d6cffd338414d6a1c1f5decfad5fec62eebc90d5",
        digests: [
            Some("aa3b6a5d1d6efeacdb844fb8ba773556463af2195003ad5e70a6f014d11be9cf"),
            Some("7fc9e475f2ac473f070052d92b0c46ec2b91d9cd672935feb6fd837a65d33f78"),
            Some("7fae3727656cff4a760964a58f1e4b31695c97c75d2e26346df32a87d494bbca"),
            Some("ae6f20cc5dc433041118c900b652d87532e1335dade78c37765f0b94d1161283"),
        ],
    },
    Pin {
        name: RERANKER,
        commit: "1427fd652930e4ba29e8149678df786c240d8825",
        digests: [
            Some("cc2cfe51aa3fd759d21d21acf5dfd6994aa67a3c9210636d22e143699d336c77"),
            Some("62c24cdc13d4c9952d63718d6c9fa4c287974249e16b7ade6d5a85e7bbb75626"),
            None,
            Some("5daeca2481a76b5976a2bdc32f0a78532b6716da4f8cd3ff59460ef8d2f359b4"),
        ],
    },
];

/// A model, as the options name it.
pub struct Model<'a> {
    pub name: &'a str,
    pub model_dir: Option<&'a Path>,
}

impl Model<'_> {
    fn pin(&self) -> Option<&'static Pin> {
        PINS.iter().find(|pin| pin.name == self.name)
    }

    fn repository_in(&self, cache: &Path) -> PathBuf {
        cache.join(format!("models--{}", self.name.replace('/', "--")))
    }

    fn snapshot_in(&self, cache: &Path) -> PathBuf {
        let repository = self.repository_in(cache);
        let main = || fs::read_to_string(repository.join("refs").join(MAIN)).unwrap_or_else(|_| MAIN.into());
        repository.join("snapshots").join(self.pin().map_or_else(main, |pin| pin.commit.to_owned()).trim())
    }

    fn is_whole(&self, folder: &Path) -> bool {
        let is_needed = |at: usize| FILES[at] != POOLING || self.pin().is_some_and(|pin| pin.digests[at].is_some());
        (0..FILES.len()).all(|at| !is_needed(at) || folder.join(FILES[at]).is_file())
    }

    /// The model's folder, if this machine has it.
    pub fn find(&self) -> Option<PathBuf> {
        let places = match self.model_dir {
            _ if Path::new(self.name).is_dir() => return Some(self.name.into()),
            Some(folder) => {
                let short_name = self.name.rsplit('/').next().unwrap_or(self.name);
                vec![folder.join(self.name), folder.join(short_name), self.snapshot_in(folder)]
            }
            None => vec![self.snapshot_in(&cache().ok()?)],
        };
        places.into_iter().find(|folder| self.is_whole(folder))
    }

    /// The model's folder, downloaded first if need be.
    pub async fn fetch(&self) -> Result<PathBuf> {
        let name = self.name;
        if let Some(folder) = self.find() {
            return Ok(folder);
        }
        if let Some(folder) = self.model_dir {
            bail!(
                "the model {name} is not in {}: run `citewell download DIR` on a machine with a network, and copy DIR here",
                folder.display()
            );
        }
        ensure!(
            name.split('/').count() == 2 && !name.starts_with(['.', '/']),
            "the model folder {name} does not exist"
        );
        self.download().await.with_context(|| {
            format!(
                "could not download the model {name}. Check its name and the network, and try again; or run \
                 `citewell download DIR` on another machine, copy DIR here and pass --model-dir DIR"
            )
        })
    }

    /// Copies the model to where `--model-dir folder` looks for it.
    pub async fn export(&self, folder: &Path) -> Result<PathBuf> {
        let (from, to) = (self.fetch().await?, folder.join(self.name.trim_start_matches('/')));
        ensure!(from.canonicalize()? != to.canonicalize().unwrap_or_default(), "{} is already there", to.display());
        for file in FILES.iter().filter(|file| from.join(file).exists()) {
            let mut draft = draft_for(&to.join(file))?;
            std::io::copy(&mut fs::File::open(from.join(file))?, &mut draft)?;
            draft.persist(to.join(file))?;
        }
        Ok(to)
    }

    async fn download(&self) -> Result<PathBuf> {
        let repository = self.repository_in(&cache()?);
        let commit = match self.pin() {
            Some(pin) => pin.commit.to_owned(),
            None => {
                // The header is on the hub's own reply, not on that of the storage that it redirects to.
                let reply = self.get(plain_client().redirect(reqwest::redirect::Policy::none()), MAIN, WEIGHTS).await?;
                let reply = reply.error_for_status()?;
                let commit = reply.headers().get("x-repo-commit").and_then(|commit| commit.to_str().ok());
                commit.filter(|commit| commit.bytes().all(|b| b.is_ascii_hexdigit())).unwrap_or(MAIN).to_owned()
            }
        };
        let snapshot = repository.join("snapshots").join(&commit);
        for (at, file) in FILES.into_iter().enumerate() {
            let digest = self.pin().map(|pin| pin.digests[at]);
            if digest == Some(None) || snapshot.join(file).is_file() {
                continue;
            }
            let reply = self.get(plain_client(), &commit, file).await?;
            if file != POOLING || reply.status() != StatusCode::NOT_FOUND || digest.is_some() {
                save(
                    reply.error_for_status()?,
                    &snapshot.join(file),
                    digest.flatten(),
                    format!("{} {file}", self.name),
                )
                .await?;
            }
        }
        if self.pin().is_none() && commit != MAIN {
            fs::create_dir_all(repository.join("refs"))?;
            fs::write(repository.join("refs").join(MAIN), commit)?;
        }
        Ok(snapshot)
    }

    async fn get(&self, client: reqwest::ClientBuilder, revision: &str, file: &str) -> Result<Response> {
        let hub = env::var("HF_ENDPOINT").unwrap_or_else(|_| "https://huggingface.co".into());
        let url = format!("{}/{}/resolve/{revision}/{file}", hub.trim_end_matches('/'), self.name);
        let request = client.read_timeout(Duration::from_mins(2)).build()?.get(url);
        Ok(if let Ok(token) = env::var("HF_TOKEN") { request.bearer_auth(token) } else { request }.send().await?)
    }
}

fn cache() -> Result<PathBuf> {
    let set = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let user_cache = || set("XDG_CACHE_HOME").or_else(|| Some(dirs::home_dir()?.join(".cache")));
    let home = || set("HF_HOME").or_else(|| Some(user_cache()?.join("huggingface")));
    set("HF_HUB_CACHE").or_else(|| Some(home()?.join("hub"))).context("there is no home folder: set HF_HOME")
}

/// A file beside `path` that vanishes unless it is given that name.
pub(super) fn draft_for(path: &Path) -> Result<tempfile::NamedTempFile> {
    use std::os::unix::fs::PermissionsExt;
    let folder = path.parent().context("a model's file has a folder")?;
    fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))?;
    Ok(tempfile::Builder::new().permissions(fs::Permissions::from_mode(0o644)).tempfile_in(folder)?)
}

async fn save(mut reply: Response, path: &Path, expected: Option<&str>, label: String) -> Result<()> {
    if !std::io::stderr().is_terminal() {
        tracing::info!("downloading {label}");
    }
    let style = ProgressStyle::with_template("{msg} {wide_bar} {bytes}/{total_bytes}")?;
    let bar = ProgressBar::new(reply.content_length().unwrap_or(0)).with_style(style).with_message(label.clone());
    let (mut draft, mut digest) = (draft_for(path)?, Sha256::new());
    while let Some(piece) = reply.chunk().await? {
        draft.write_all(&piece)?;
        digest.update(&piece);
        bar.inc(piece.len() as u64);
    }
    bar.finish_and_clear();
    let found = HEXLOWER.encode(&digest.finalize());
    ensure!(
        expected.is_none_or(|expected| expected == found),
        "{label} arrived with the wrong checksum, and was discarded"
    );
    draft.as_file().sync_all()?;
    draft.persist(path)?;
    Ok(())
}
