//! However a model's text is cut into pieces, the same comes out, and every marker in it has a citation.

#![no_main]

use citewell_answer::Checker;

fn check(pieces: &[&str]) -> (String, usize) {
    let mut checker = Checker::new(&["Parking costs $5.".into(), "Call 555-0100 by May 4.".into()]);
    let sent = pieces.iter().map(|piece| checker.push(piece)).collect::<String>() + &checker.finish();
    (sent, checker.cited().len())
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (sent, cited) = check(&[text]);
    let (start, end) = text.split_at(text.floor_char_boundary(text.len() / 2));
    assert_eq!(check(&[start, end]), (sent.clone(), cited));
    let mut markers = sent
        .split('[')
        .skip(1)
        .filter_map(|rest| rest.split_once(']')?.0.parse::<usize>().ok().filter(|_| !rest.starts_with('+')));
    assert!(markers.all(|marker| (1..=cited).contains(&marker)), "{sent}");
});
