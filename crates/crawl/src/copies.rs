//! Pages that repeat another: the same page with or without `www.`, and print or filter views of a canonical one.
//!
//! Sites declare canonicals wrongly, and twin hosts may be two sites, so the text decides.

use std::collections::{HashMap, HashSet};

use citewell_extract::Extracted;
use sha2::{Digest, Sha256};

use crate::Target;

/// A short digest of each line of a text, sorted.
pub(crate) fn line_digests(text: &Extracted) -> Vec<u32> {
    let lines = text.parts.iter().flat_map(|part| part.markdown.lines()).filter(|line| !line.is_empty());
    let digest = |line| u32::from_le_bytes(*Sha256::digest(line).first_chunk().expect("a digest has 32 bytes"));
    let mut digests: Vec<u32> = lines.map(digest).collect();
    digests.sort_unstable();
    digests.dedup();
    digests
}

#[derive(Default)]
pub(crate) struct Copies {
    /// The lines of each page that gave text, and of its views. Those of pages read before the crawl was resumed are not known.
    read: HashMap<String, Option<Vec<u32>>>,
    /// Hosts that have been seen to serve the same page as their twins.
    mirrors: HashSet<String>,
}

impl Copies {
    pub fn resumed(read: impl Iterator<Item = String>) -> Self {
        Self { read: read.map(|url| (url, None)).collect(), mirrors: HashSet::new() }
    }

    /// The page that this URL is known to repeat, without asking.
    pub fn mirrored(&self, target: &Target) -> Option<String> {
        target.twin().filter(|twin| self.mirrors.contains(&target.host()) && self.read.contains_key(twin))
    }

    /// The earlier page that has all of these `lines`. If there is none, this page is noted as an original.
    pub fn original(&mut self, page: &Target, canonical: Option<&String>, lines: &[u32]) -> Option<String> {
        let has_all = |theirs: &Vec<u32>| lines.iter().all(|line| theirs.binary_search(line).is_ok());
        if let Some(twin) = page.twin()
            && self.read.get(&twin).is_some_and(|theirs| theirs.as_ref().is_none_or(has_all))
        {
            self.mirrors.insert(page.host());
            self.mirrors.extend(page.twin_host());
            return Some(twin);
        }
        if let Some(canonical) = canonical
            && let Some(Some(theirs)) = self.read.get_mut(canonical)
        {
            if has_all(theirs) {
                return Some(canonical.clone());
            }
            // The next view must add to this one too.
            theirs.extend(lines);
            theirs.sort_unstable();
            theirs.dedup();
        }
        self.read.insert(page.identity(), Some(lines.to_vec()));
        None
    }
}
