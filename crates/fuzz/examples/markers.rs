//! Whatever a model replies, every marker in what is sent has a citation.

#![no_main]

use citewell_answer::{Passage, Verdict, check};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let passages = ["Parking costs $5.", "1. Call 555-0100 by May 4.\n2. Do not pay if it is free."];
    let passages = passages.map(|text| Passage { text: text.into(), ..Passage::default() });
    let Verdict::Passed { reply, .. } = check(text, "How do I park?", &passages) else { return };
    let mut markers = reply
        .content
        .split('[')
        .skip(1)
        .filter_map(|rest| rest.split_once(']')?.0.parse::<usize>().ok().filter(|_| !rest.starts_with('+')));
    assert!(markers.all(|marker| (1..=reply.citations.len()).contains(&marker)), "{}", reply.content);
});
