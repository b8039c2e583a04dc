//! What holds for any input.

use std::collections::BTreeSet;

use citewell_extract::{Format, extract};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use super::build::{at, pdf};
use super::formats::sample;
use super::markdown;

fn markup() -> impl Strategy<Value = Vec<u8>> {
    let marks = "\n|\n\n|\r|\t|,|;|\"|---|- |1. |# |```|~~|~|[^a]|[^a]: |> |<b>|<div>|é|a|$1|:|sep=|  |\u{FEFF}|%PDF-";
    vec(select(marks.split('|').chain(["|", "-|-"]).collect::<Vec<_>>()), 0..40).prop_map(|marks| marks.concat().into())
}

/// The numbers in words such as `w12w`, sorted.
fn marks(text: &str) -> Vec<usize> {
    let mut marks: Vec<usize> = text.split('w').filter_map(|number| number.parse().ok()).collect();
    marks.sort_unstable();
    marks
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn text_formats_never_panic_or_give_a_blank_part(bytes in prop_oneof![markup(), vec(any::<u8>(), 0..200)]) {
        for format in Format::ALL.into_iter().filter(|format| !format.needs_isolation()) {
            if let Ok(extracted) = extract(&bytes, format, None) {
                prop_assert!(!extracted.parts.is_empty());
                prop_assert!(extracted.parts.iter().all(|part| !part.markdown.trim().is_empty()));
            }
        }
    }

    #[test]
    fn a_file_that_is_cut_short_is_detected_and_read_without_a_panic(format in select(&Format::ALL), end: Index) {
        let (bytes, _) = sample(format);
        let bytes = &bytes[..end.index(bytes.len())];
        Format::detect(bytes, "", None);
        let _ = extract(bytes, format, None);
    }

    #[test]
    fn every_cell_of_a_csv_is_kept_once(kinds in vec(vec(0..5_usize, 1..7), 1..12)) {
        let mut count = 1;
        let mut cell = |&kind: &usize| {
            // Words, a label or an amount, since those decide what is a header. Other cells are blank.
            let Some(ending) = [" name", " name:", " $1000"].get(kind) else { return String::new() };
            count += 1;
            format!("w{}w{ending}", count - 1)
        };
        let rows: Vec<_> = kinds.iter().map(|row| row.iter().map(&mut cell).collect::<Vec<_>>().join(",")).collect();
        let text = markdown(format!("w0w\n{}", rows.join("\n")), Format::Csv);
        // A heading over several columns is repeated on each, within the one line of the header.
        let once_a_line = |line: &str| BTreeSet::from_iter(marks(line));
        let mut found: Vec<usize> = text.lines().flat_map(once_a_line).collect();
        found.sort_unstable();
        prop_assert_eq!(found, (0..count).collect::<Vec<_>>());
    }

    #[test]
    fn no_word_of_a_pdf_is_lost_wherever_words_and_boxes_are_drawn(
        words in vec((1..14u32, 0..20u32), 1..60),
        boxes in vec((1..10u32, 0..20u32, 1..5u32, 1..6u32), 0..12),
    ) {
        let text = words.iter().enumerate().map(|(number, &(x, line))| at(40 * x, line, &format!("w{number}w")));
        let lines = boxes.iter().map(|(x, line, width, height)| {
            format!("{} {} {} {} re S\n", 40 * x - 2, 717 - 12 * line, 40 * width, 12 * height)
        });
        let mut found = marks(&markdown(pdf(&text.chain(lines).collect::<String>()), Format::Pdf));
        found.dedup();
        prop_assert_eq!(found, (0..words.len()).collect::<Vec<_>>());
    }
}
