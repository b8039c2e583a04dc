//! Finds citewell's two default models in the Hugging Face cache.

use std::{env, path::PathBuf};

pub fn embedder_dir() -> PathBuf {
    snapshot("ibm-granite/granite-embedding-107m-multilingual", "d6cffd338414d6a1c1f5decfad5fec62eebc90d5")
}

pub fn reranker_dir() -> PathBuf {
    snapshot("cross-encoder/mmarco-mMiniLMv2-L12-H384-v1", "1427fd652930e4ba29e8149678df786c240d8825")
}

fn snapshot(model: &str, commit: &str) -> PathBuf {
    let variable = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let cache = variable("HF_HUB_CACHE")
        .or_else(|| Some(variable("HF_HOME")?.join("hub")))
        .or_else(|| Some(env::home_dir()?.join(".cache/huggingface/hub")))
        .expect("there is no home folder: set HF_HUB_CACHE");
    let dir = cache.join(format!("models--{}", model.replace('/', "--"))).join("snapshots").join(commit);
    assert!(
        dir.join("model.safetensors").exists(),
        "{model} is not in {}. Download it first, with the project's test command or `hf download {model} --revision {commit}`.",
        dir.display()
    );
    dir
}
