//! The index against a plain model of what it should hold.

use std::collections::BTreeSet;
use std::path::Path;

use citewell_search::{Chunk, Error, Index, Position, Query, Update, Vector};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn add(update: &mut Update, number: i64, digest: i64, text: &str, vector: [f32; 2]) {
    update.add(Chunk { number, digest, texts: &[text], vector: &Vector::new(&vector).into_bytes() }).unwrap();
}

fn found(index: &Index, question: &str, vector: [f32; 2]) -> Vec<i64> {
    index
        .reload()
        .unwrap()
        .search(&Query::new(question), &Vector::new(&vector))
        .unwrap()
        .iter()
        .map(|hit| hit.number)
        .collect()
}

fn files(folder: &Path) -> impl Iterator<Item = std::path::PathBuf> {
    std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path())
}

fn court(folder: &Path) -> Index {
    let index = Index::open(folder).unwrap();
    let mut update = index.update().unwrap();
    add(&mut update, 0, 0, "Zzyzx filing fees", [0.96, 0.28]);
    add(&mut update, 1, 1, "Parking", [1.0, 0.0]);
    add(&mut update, 2, 1, "Parking", [1.0, 0.0]);
    update.commit(Position { version: 1, next_chunk: 3 }).unwrap();
    index
}

#[test]
fn words_and_meaning_both_count_and_repeats_collapse() {
    let folder = tempfile::tempdir().unwrap();
    let index = court(folder.path());
    assert_eq!(found(&index, "automobile", [1.0, 0.0]), [2, 0]);
    assert_eq!(found(&index, "the fee to file", [1.0, 0.0]), [0, 2]);
}

#[test]
fn a_question_finds_its_words_in_translation_and_by_their_synonyms() {
    let folder = tempfile::tempdir().unwrap();
    let index = court(folder.path());
    for question in ["¿Cuáles son las tarifas?", "the price"] {
        assert_eq!(found(&index, question, [1.0, 0.0]), [0, 2], "{question}");
    }
}

#[test]
fn compacting_leaves_no_word_of_a_removed_chunk() {
    let folder = tempfile::tempdir().unwrap();
    let lingers =
        || files(folder.path()).any(|file| std::fs::read(file).unwrap().windows(3).any(|w| w == b"zyz" || w == b"yzx"));
    let terms_size = || {
        files(folder.path())
            .filter(|file| file.extension().is_some_and(|e| e == "term"))
            .map(|file| file.metadata().unwrap().len())
            .sum::<u64>()
    };
    let index = court(folder.path());
    let before = terms_size();
    let mut update = index.update().unwrap();
    update.remove(0..1).unwrap();
    update.commit(Position { version: 2, next_chunk: 3 }).unwrap();
    index.compact().unwrap();
    assert!(terms_size() < before && !lingers());
    assert_eq!(index.position().unwrap().version, 2);
}

#[test]
fn a_second_writer_is_told_to_wait_and_damage_is_noticed() {
    let folder = tempfile::tempdir().unwrap();
    let index = court(folder.path());
    let update = index.update().unwrap();
    assert!(matches!(Index::open(folder.path()).unwrap().update(), Err(Error::Busy)));
    drop((update, index));
    let store = files(folder.path()).find(|file| file.extension().is_some_and(|e| e == "store")).unwrap();
    let mut bytes = std::fs::read(&store).unwrap();
    bytes[3] ^= 1;
    std::fs::write(store, bytes).unwrap();
    assert!(matches!(Index::open(folder.path()), Err(Error::Files(_))));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(4), cases: 12, ..ProptestConfig::default() })]

    #[test]
    fn it_holds_exactly_what_was_committed(steps in prop::collection::vec((0..4_i64, 0..30_i64, 0..4_u8), 1..14)) {
        let folder = tempfile::tempdir().unwrap();
        let (mut index, mut model) = (Index::open(folder.path()).unwrap(), BTreeSet::new());
        for (added, removed, then) in steps {
            let mut update = index.update().unwrap();
            let Position { version, next_chunk } = update.from;
            update.remove(removed..removed + 3).unwrap();
            (next_chunk..next_chunk + added).for_each(|number| add(&mut update, number, number, "fee", [1.0, 0.0]));
            if then == 0 {
                drop(update);
            } else {
                update.commit(Position { version: version + 1, next_chunk: next_chunk + added }).unwrap();
                model.retain(|number| !(removed..removed + 3).contains(number));
                model.extend(next_chunk..next_chunk + added);
            }
            match then {
                1 => index.compact().unwrap(),
                2 => index = Index::open(folder.path()).unwrap(),
                _ => {}
            }
            prop_assert_eq!(&found(&index, "fee", [1.0, 0.0]).into_iter().collect::<BTreeSet<_>>(), &model);
        }
    }
}
