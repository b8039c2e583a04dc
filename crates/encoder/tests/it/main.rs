//! Tests of the encoder through its public interface.

mod hub;
mod loading;
mod reference;
mod text;
mod trained;

use std::{
    path::{Path, PathBuf},
    sync::LazyLock,
};

use citewell_encoder::{Backend, Models};

static MODELS: LazyLock<Models> = LazyLock::new(|| load_real(Backend::Fastest));

fn load_real(backend: Backend) -> Models {
    Models::load_on(backend, &hub::embedder_dir(), &hub::reranker_dir()).unwrap()
}

/// A BERT with random weights that is both embedder and reranker.
fn tiny_dir() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data/tiny-bert")
}

fn dot(a: &[f32], b: &[f32]) -> f32 {
    assert_eq!(a.len(), b.len());
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}
