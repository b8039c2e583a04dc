//! A folder that cannot be used gets an error that names the file and the cause.

use std::fs;

use citewell_encoder::Models;

use crate::{hub, tiny_dir};

const FILES: [&str; 4] = ["config.json", "tokenizer.json", "model.safetensors", "1_Pooling/config.json"];

/// The error from a copy of the tiny model in which `edit` has changed a file, or dropped it by giving `None`.
fn error_after(file: &str, edit: impl Fn(Vec<u8>) -> Option<Vec<u8>>) -> String {
    let dir = tempfile::tempdir().unwrap();
    fs::create_dir(dir.path().join("1_Pooling")).unwrap();
    for name in FILES {
        let bytes = fs::read(tiny_dir().join(name)).unwrap();
        if let Some(bytes) = if name == file { edit(bytes) } else { Some(bytes) } {
            fs::write(dir.path().join(name), bytes).unwrap();
        }
    }
    let error = Models::load(dir.path(), dir.path()).err().expect("loading should fail");
    error.to_string().replace(&format!("{}/", dir.path().display()), "")
}

#[track_caller]
fn assert_says(error: &str, start: &str, cause: &str) {
    assert!(error.starts_with(start) && error.contains(cause), "{error}");
}

#[test]
fn a_missing_file_is_named() {
    for file in FILES {
        assert_says(&error_after(file, |_| None), "cannot read", file);
    }
}

#[test]
fn a_file_that_is_cut_short_or_is_something_else_is_damaged() {
    for file in FILES {
        let whole = fs::read(tiny_dir().join(file)).unwrap();
        for bytes in [b"", &whole[..20], &whole[..whole.len() - 2], b"<html>Not Found</html>", &[0xff; 64]] {
            assert_says(&error_after(file, |_| Some(bytes.into())), file, "is damaged");
        }
    }
}

#[test]
fn a_weight_that_is_not_a_number_is_damage() {
    let error = error_after("model.safetensors", |bytes| Some([&bytes[..bytes.len() - 2], &[0xff, 0xff]].concat()));
    assert_says(&error, "model.safetensors is damaged", "not a finite number");
}

#[test]
fn an_unsupported_or_inconsistent_part_is_named() {
    for (file, from, to, blamed, cause) in [
        ("config.json", r#""bert""#, r#""modernbert""#, "config.json", "`modernbert`"),
        ("config.json", r#""gelu""#, r#""relu""#, "config.json", "`relu`"),
        ("config.json", r#"heads": 2"#, r#"heads": 0"#, "config.json", "sizes do not fit"),
        ("config.json", r#"layers": 2"#, r#"layers": 3"#, "model.safetensors", "no tensor `encoder.layer.2."),
        ("config.json", r#"size": 48"#, r#"size": 64"#, "model.safetensors", "[48, 32], not [64, 32]"),
        ("config.json", r#"type_vocab_size": 2"#, r#"type_vocab_size": 1"#, "tokenizer.json", "token type 1"),
        ("config.json", r#""vocab_size": 80"#, r#""vocab_size": 70"#, "tokenizer.json", "80 tokens"),
        ("tokenizer.json", r#""WordPiece""#, r#""BPE""#, "tokenizer.json", "it is BPE"),
        ("tokenizer.json", "BertPreTokenizer", "ByteLevel", "tokenizer.json", "`ByteLevel`"),
        ("1_Pooling/config.json", "mean", "max", "1_Pooling/config.json", "max_tokens"),
    ] {
        let error = error_after(file, |bytes| Some(String::from_utf8(bytes).unwrap().replace(from, to).into()));
        assert_says(&error, blamed, cause);
    }
}

#[test]
fn an_embedder_is_not_a_reranker() {
    let error = Models::load(&tiny_dir(), &hub::embedder_dir()).err().unwrap().to_string();
    assert!(error.contains("no tensor `classifier.dense.weight`"), "{error}");
}
