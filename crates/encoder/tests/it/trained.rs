//! The learned weights that citewell ships give here what they gave in training.

use std::{borrow::Cow, fs};

use citewell_encoder::{Backend, Judge, Learned, Models, Piece, Source};
use serde::Deserialize;

use crate::{MODELS, dot, hub};

/// Training computes in 16 bits and the encoder in 8.
const MAX_LOGIT_GAP: f32 = 0.5;

#[derive(Deserialize)]
struct Sample {
    question: String,
    heading: String,
    units: Vec<String>,
    passage_logit: f32,
    unit_logits: Vec<f32>,
    embedder_intent_logits: Vec<f32>,
    reader_intent_logits: Vec<f32>,
}

fn shipped(name: &str) -> Vec<u8> {
    fs::read(format!("{}/../citewell/learned/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn assert_near(logits: &[f32], expected: &[f32]) {
    assert_eq!(logits.len(), expected.len());
    assert!(logits.iter().zip(expected).all(|(a, b)| (a - b).abs() < MAX_LOGIT_GAP), "{logits:?}, not {expected:?}");
}

#[test]
fn the_reader_and_the_intents_agree_with_training_and_passages_keep_their_vectors() {
    let learned = |name| Learned::new(Cow::Owned(shipped(name))).unwrap();
    let Models { embedder, reranker } = Models::load_trained(
        Backend::Fastest,
        Source { dir: &hub::embedder_dir(), learned: Some(&learned("questions.safetensors")) },
        Source { dir: &hub::reranker_dir(), learned: Some(&learned("reader.safetensors")) },
    )
    .unwrap();
    let Judge::Reader(reader) = reranker else { panic!("learned weights make a reader") };
    let sample: Sample = serde_json::from_slice(&shipped("sample.json")).unwrap();

    let mut pieces = vec![Piece { text: &sample.heading, is_unit: false }];
    pieces.extend(sample.units.iter().map(|text| Piece { text, is_unit: true }));
    let logits = reader.read(&sample.question, &pieces);
    assert_near(&[logits.passage], &[sample.passage_logit]);
    assert_near(&logits.units, &sample.unit_logits);
    assert_near(&reader.classify(&sample.question), &sample.reader_intent_logits);

    let vector = embedder.embed_question(&sample.question);
    assert_near(&embedder.classify(&vector), &sample.embedder_intent_logits);
    assert!(dot(&vector, &embedder.embed(&sample.question)) < 0.999);
    assert_eq!(embedder.embed_passage(&sample.units[0]), MODELS.embedder.embed_passage(&sample.units[0]));
}

#[test]
fn a_file_of_learned_weights_that_is_cut_short_is_damaged() {
    let mut bytes = shipped("reader.safetensors");
    bytes.truncate(bytes.len() / 2);
    let error = Learned::new(Cow::Owned(bytes)).err().unwrap().to_string();
    assert!(error.contains("learned weights") && error.contains("damaged"), "{error}");
}
