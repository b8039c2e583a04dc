//! Where changed pages wait before they replace their documents.
//!
//! A site that is down may answer every address with one notice, in any language and with status 200. One such answer
//! looks like a changed page. Only the next few show that it is not.

use std::collections::{HashMap, HashSet, VecDeque};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

use citewell_extract::Extracted;

/// A page waits until this many more URLs have been answered for.
const PATIENCE: usize = 100;
const MAX_BYTES: usize = 16 << 20;
/// A text that has replaced this many different ones is a notice, however large the site.
const MANY: usize = 3;
/// A figure in no more words than this is a fact about its heading, such as a fee. Notices say more.
const MAX_FACT_WORDS: usize = 10;

/// What is compared of two texts to tell whether they are one notice.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Fingerprint {
    whole: u64,
    /// Without the title, the footer or, unless it only gives a figure, the headings. A notice may stand under each page's own.
    gist: u64,
}

/// A notice may give the time, or the id of the request.
fn is_stamp(word: &str) -> bool {
    let digits = word.bytes().filter(u8::is_ascii_digit).count();
    let is_id = word.len() >= 16 && word.bytes().all(|byte| byte.is_ascii_hexdigit() || b"-.#".contains(&byte));
    digits >= 4 && (is_id || word.matches(':').count() >= 2)
}

fn words<'a>(lines: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    lines.flat_map(str::split_whitespace).filter(|word| !is_stamp(word)).collect()
}

fn hash(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}

impl Fingerprint {
    pub fn of(text: &Extracted) -> Self {
        let whole = hash((&text.title, words(text.parts.iter().map(|part| part.markdown.as_str()))));
        let first_part = text.parts.iter().take(1).flat_map(|part| part.markdown.lines());
        let body = words(first_part.filter(|line| !line.starts_with('#')));
        // Under different headings, one figure is different facts.
        let has_figure = body.iter().any(|word| word.contains(|c: char| c.is_ascii_digit()));
        let needs_headings = body.is_empty() || (has_figure && body.len() <= MAX_FACT_WORDS);
        Self { whole, gist: if needs_headings { whole } else { hash(body) } }
    }
}

struct Waiting<T> {
    page: T,
    size: usize,
    since: usize,
}

pub(super) struct Lobby<T> {
    waiting: VecDeque<Waiting<T>>,
    size: usize,
    /// How many URLs have been answered for, and how many of those were known pages.
    answers: usize,
    known_answers: usize,
    /// For the whole and the gist of each new text, the digests of the old ones in whose place it was served.
    replaced: HashMap<u64, HashSet<Vec<u8>>>,
    /// For each URL, how many known pages redirect to it.
    claimants: HashMap<String, usize>,
}

impl<T> Default for Lobby<T> {
    fn default() -> Self {
        Self {
            waiting: VecDeque::new(),
            size: 0,
            answers: 0,
            known_answers: 0,
            replaced: HashMap::new(),
            claimants: HashMap::new(),
        }
    }
}

impl<T> Lobby<T> {
    pub fn note_answer(&mut self, is_known: bool) {
        self.answers += 1;
        self.known_answers += usize::from(is_known);
    }

    /// A known page redirects to `url`.
    pub fn note_redirect(&mut self, url: &str) {
        self.note_answer(true);
        *self.claimants.entry(url.to_owned()).or_default() += 1;
    }

    pub fn claimants(&self, url: &str) -> usize {
        self.claimants.get(url).copied().unwrap_or(0)
    }

    /// Lets a page wait that has `text` in place of the text with the digest `old`.
    pub fn admit(&mut self, page: T, size: usize, text: Fingerprint, old: &[u8]) {
        for key in [text.whole, text.gist] {
            self.replaced.entry(key).or_default().insert(old.to_vec());
        }
        self.size += size;
        self.waiting.push_back(Waiting { page, size, since: self.answers });
    }

    /// The page that has waited longest, if that is long enough or the crawl `has_ended`.
    pub fn release(&mut self, has_ended: bool) -> Option<T> {
        let is_full = self.size > MAX_BYTES;
        let first =
            self.waiting.pop_front_if(|first| has_ended || is_full || first.since + PATIENCE <= self.answers)?;
        self.size -= first.size;
        Some(first.page)
    }

    /// Whether a text is served in place of many pages, counting those that are `redirected` to it.
    pub fn is_notice(&self, text: Fingerprint, redirected: usize) -> bool {
        let served = |key| self.replaced.get(&key).map_or(0, HashSet::len);
        // A few pages may well share their body, as those of vacant departments do, but not most of a site.
        let alike = served(text.gist).max(redirected);
        served(text.whole) >= MANY || (alike >= 2 && alike * 2 > self.known_answers)
    }
}

#[cfg(test)]
mod tests {
    use citewell_extract::Part;

    use super::*;

    fn fingerprint(markdown: &str) -> Fingerprint {
        Fingerprint::of(&Extracted {
            parts: vec![Part { page: None, markdown: markdown.into(), links: Vec::new() }],
            ..Default::default()
        })
    }

    #[test]
    fn a_notice_has_one_gist_under_any_heading_and_stamp_but_a_figure_has_not() {
        let gist = |markdown| fingerprint(markdown).gist;
        assert_eq!(
            gist("# Fees\n\nGesloten. 10:15:02 7f3a9c0e-11aa-4b2c"),
            gist("# Jury\n\nGesloten. 10:15:03 0b1d77e2-90ce-4d01")
        );
        assert_eq!(
            gist("# Fees\n\nLe site est fermé pour travaux jusqu'à 18 h. Appelez le 555-0142."),
            gist("# Jury\n\nLe site est fermé pour travaux jusqu'à 18 h. Appelez le 555-0142.")
        );
        assert_ne!(gist("# Appeal\n\nThe fee is $50."), gist("# Motion\n\nThe fee is $50."));
        assert_ne!(gist("Open at 8:30."), gist("Open at 9:30."));
    }

    #[test]
    fn a_few_pages_may_share_a_body_under_their_own_headings() {
        let mut lobby = Lobby::default();
        (0..10).for_each(|_| lobby.note_answer(true));
        let texts = ["A", "B", "C"].map(|name| fingerprint(&format!("# Department {name}\n\nVacant.")));
        (0..).zip(texts).for_each(|(old, text)| lobby.admit((), 1, text, &[old]));
        assert!(!lobby.is_notice(texts[0], 0));
    }

    #[test]
    fn a_text_is_a_notice_once_it_stands_for_three_others_or_for_most() {
        let text = fingerprint("Closed.");
        // The old texts that it is served in place of; how many known pages have answered in all.
        for (old, answers, is_notice) in
            [("abc", 90, true), ("ab", 3, true), ("ab", 4, false), ("aaa", 3, false), ("a", 1, false)]
        {
            let mut lobby = Lobby::default();
            (0..answers).for_each(|_| lobby.note_answer(true));
            old.bytes().for_each(|old| lobby.admit((), 1, text, &[old]));
            assert_eq!(lobby.is_notice(text, 0), is_notice, "{old} of {answers}");
        }
    }

    #[test]
    fn pages_leave_in_order_when_they_have_waited_or_there_is_no_room() {
        let mut lobby = Lobby::default();
        lobby.admit("first", 1, fingerprint("a"), b"");
        assert_eq!(lobby.release(false), None);
        (0..PATIENCE).for_each(|_| lobby.note_answer(false));
        lobby.admit("second", 1, fingerprint("b"), b"");
        assert_eq!([lobby.release(false), lobby.release(false)], [Some("first"), None]);
        lobby.admit("large", MAX_BYTES, fingerprint("c"), b"");
        assert_eq!(
            [lobby.release(false), lobby.release(false), lobby.release(true)],
            [Some("second"), None, Some("large")]
        );
    }
}
