//! Every backend agrees with a computation in fp32, which `tests/data/make_reference.py` made.

use std::sync::LazyLock;

use citewell_encoder::{Backend, Models};
use serde::Deserialize;

use crate::{MODELS, dot, load_real, tiny_dir};

static REFERENCE: LazyLock<Reference> =
    LazyLock::new(|| serde_json::from_str(include_str!("../data/reference.json")).unwrap());

#[derive(Deserialize)]
struct Reference {
    real: Cases,
    tiny: Cases,
}

#[derive(Deserialize)]
struct Cases {
    texts: Vec<Text>,
    pairs: Vec<Pair>,
}

#[derive(Deserialize)]
struct Text {
    text: String,
    ids: Vec<u32>,
    vector: Vec<f32>,
}

#[derive(Deserialize)]
struct Pair {
    question: String,
    passage: String,
    ids: Vec<u32>,
    logit: f32,
}

impl Cases {
    fn check(&self, Models { embedder, reranker }: &Models, max_logit_gap: f32) {
        for Text { text, ids, vector } in &self.texts {
            assert_eq!(&embedder.token_ids(text), ids, "{text:?}");
            assert_eq!(embedder.dimensions(), vector.len());
            let cosine = dot(&embedder.embed(text), vector);
            assert!((cosine - 1.0).abs() < 0.002, "cosine {cosine} for {text:?}");
            let cosine = dot(&embedder.embed_passage(text), vector);
            assert!(cosine > 0.99, "cosine {cosine} for {text:?} with tokens merged");
        }
        for Pair { question, passage, ids, logit } in &self.pairs {
            assert_eq!(&reranker.token_ids(question, passage), ids, "{question:?}");
            let score = reranker.score(question, passage);
            assert!((score - logit).abs() < max_logit_gap, "{score}, not {logit}, for {question:?}");
            let skimmed = reranker.skim(question, passage);
            assert!((skimmed - logit).abs() < 1.5, "{skimmed}, not {logit}, for {question:?} with tokens merged");
        }
    }
}

#[test]
fn the_real_models_agree_on_the_fastest_backend() {
    REFERENCE.real.check(&MODELS, 0.35);
}

#[test]
fn the_real_models_agree_on_the_portable_backend() {
    REFERENCE.real.check(&load_real(Backend::Portable), 0.35);
}

#[test]
fn a_bert_with_wordpiece_token_types_and_mean_pooling_agrees_on_both_backends() {
    for backend in [Backend::Fastest, Backend::Portable] {
        REFERENCE.tiny.check(&Models::load_on(backend, &tiny_dir(), &tiny_dir()).unwrap(), 0.06);
    }
}
