//! `eval --export`: what the reader would be given, for `training/` to learn from.

use std::io::{self, BufWriter, Write};
use std::sync::Arc;

use anyhow::{Context, Result};
use citewell_answer::{Library, Passage, Question, pieces};
use citewell_extract::Outline;
use data_encoding::BASE64;
use serde_json::{Value, json};

use super::cases::Case;
use crate::app::App;
use crate::search::Namespaces;

/// Twice as deep as the reader goes, since tuning the embedder changes which candidates come first.
const DEPTH: usize = 2 * citewell_answer::DEPTH;
const PASSAGES_AT_ONCE: usize = 500;

/// Prints a line for each passage of the library's first namespace, then one for each question.
pub async fn export(app: &Arc<App>, library: &Namespaces<'_>, cases: &[Case]) -> Result<()> {
    let namespace = app.store.namespace(library.access, &library.names[0]).await?.context("the namespace is gone")?;
    let numbers: Vec<i64> = (0..namespace.next_chunk).collect();
    let mut output = BufWriter::new(io::stdout());
    for numbers in numbers.chunks(PASSAGES_AT_ONCE) {
        let passages = library.numbered(&namespace.id, numbers).await?;
        let digests: Vec<i64> = passages.iter().map(|passage| passage.digest).collect();
        let vectors = app.store.vectors(&namespace.id, &digests).await?;
        for passage in &passages {
            writeln!(output, "{}", described(passage, &vectors[&passage.digest]))?;
        }
    }
    for Case { conversation, .. } in cases {
        let question =
            Question::new(conversation.question(), conversation.earlier_questions().pop(), conversation.language());
        let mut candidates = Vec::new();
        for candidate in library.candidates(question.whole(), DEPTH).await? {
            let worded = question.pair(&candidate.passage).question;
            let hint = worded.strip_prefix(question.whole().text());
            candidates.push(json!([candidate.passage.digest, candidate.score, candidate.words, hint]));
        }
        writeln!(output, "{}", json!({ "question": question.whole().text(), "candidates": candidates }))?;
    }
    Ok(output.flush()?)
}

fn described(passage: &Passage, vector: &[u8]) -> Value {
    let outline = Outline::new(&passage.text);
    let pieces = pieces(passage).into_iter().map(|piece| json!([piece.text, piece.unit.map(|at| outline.source(at))]));
    json!({
        "number": passage.number,
        "digest": passage.digest,
        "filename": passage.filename,
        "title": passage.title,
        "pieces": pieces.collect::<Vec<_>>(),
        "vector": BASE64.encode(vector),
    })
}
