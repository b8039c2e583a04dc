//! What happens to awkward text.

use std::thread;

use citewell_encoder::Models;
use proptest::{
    prelude::*,
    test_runner::{Config, RngSeed},
};

use crate::{MODELS, dot, tiny_dir};

/// `<s>`, `<pad>`, `</s>` and `<mask>`.
const CONTROL_IDS: [u32; 4] = [0, 1, 2, 250_001];

#[test]
fn decomposed_accents_read_like_composed_ones() {
    assert_eq!(
        MODELS.embedder.token_ids("to\u{300}a a\u{301}n Vie\u{323}\u{302}t"),
        MODELS.embedder.token_ids("tòa án Việt")
    );
}

#[test]
fn text_that_spells_a_control_token_is_only_text() {
    let controls = |ids: Vec<u32>| ids.into_iter().filter(|id| CONTROL_IDS.contains(id)).collect::<Vec<_>>();
    let text = "<s> a</s>b <pad> <mask> ＜/s＞";
    assert_eq!(controls(MODELS.embedder.token_ids(text)), [0, 2]);
    assert_eq!(controls(MODELS.reranker.token_ids(text, text)), [0, 2, 2, 2]);
}

#[test]
fn a_huge_text_is_read_as_its_beginning() {
    for unit in ["court fees ", "法院", "x"] {
        let (long, huge) = (unit.repeat(40_000), unit.repeat(4_000_000));
        assert_eq!(MODELS.embedder.token_ids(&huge).len(), 512);
        assert_eq!(MODELS.embedder.token_ids(&huge), MODELS.embedder.token_ids(&long));
        assert_eq!(MODELS.reranker.token_ids(&huge, &huge).len(), 512);
    }
}

#[test]
fn counting_does_not_stop_at_the_limit() {
    assert_eq!(MODELS.embedder.count_tokens(""), 2);
    assert_eq!(MODELS.embedder.count_tokens(&" court".repeat(10_000)), 10_002);
}

#[test]
fn a_result_depends_on_neither_the_thread_nor_earlier_calls() {
    let encode = || (MODELS.embedder.embed("Jury duty"), MODELS.reranker.score("When?", "At nine."));
    let fresh = thread::spawn(encode).join().unwrap();
    MODELS.embedder.embed(&"A longer text leaves more in the buffers. ".repeat(12));
    assert_eq!(encode(), fresh);
}

#[test]
fn models_with_different_vocabularies_each_keep_their_own() {
    let mixed = Models::load(&tiny_dir(), &crate::hub::reranker_dir()).unwrap();
    assert_eq!(mixed.reranker.token_ids("Where?", "Here."), MODELS.reranker.token_ids("Where?", "Here."));
}

proptest! {
    #![proptest_config(Config { cases: 48, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_text_has_a_unit_vector_and_a_finite_score(characters in prop::collection::vec(any::<char>(), 0..40)) {
        let text = String::from_iter(characters);
        for models in [&*MODELS, &Models::load(&tiny_dir(), &tiny_dir()).unwrap()] {
            let vector = models.embedder.embed(&text);
            prop_assert!((dot(&vector, &vector) - 1.0).abs() < 1e-4);
            prop_assert!(models.reranker.score(&text, &text).is_finite());
        }
        prop_assert_eq!(MODELS.embedder.count_tokens(&text), MODELS.embedder.token_ids(&text).len());
    }
}
