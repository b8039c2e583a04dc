//! How much of each kind of thing every subtree holds.

use std::ops::{AddAssign, Index};

use crate::html::dom::{Dom, Node};
use crate::html::{email, icons, widgets};

/// A run of text with this many bytes is taken to be a sentence.
const SENTENCE: u32 = 60;
const FILE_EXTENSIONS: [&str; 6] = ["pdf", "doc", "docx", "rtf", "xls", "xlsx"];

/// Text is counted in bytes other than white space.
#[derive(Clone, Copy, Default)]
pub(super) struct Measure {
    pub text: u32,
    /// The part of `text` that is in links to other pages.
    pub linked: u32,
    /// The part of `text` that is in sentences.
    pub prose: u32,
    pub links: u32,
    /// Things to type into or choose from.
    pub fields: u32,
    /// `<h1>` elements other than a linked logo.
    pub titles: u32,
    pub mains: u32,
    pub header_cells: u32,
}

impl Measure {
    pub fn unlinked(self) -> u32 {
        self.text - self.linked
    }

    pub fn link_share(self) -> f32 {
        share(self.linked, self.text)
    }

    pub fn is_prose(self) -> bool {
        share(self.prose, self.text) >= 0.33 && self.link_share() < 0.7
    }

    /// Whether this is little but links of a few words each.
    pub fn is_menu(self) -> bool {
        self.link_share() >= 0.7 && self.linked < 25 * self.links
    }
}

pub(super) fn share(part: u32, whole: u32) -> f32 {
    part as f32 / whole.max(1) as f32
}

impl AddAssign for Measure {
    fn add_assign(&mut self, other: Self) {
        self.text += other.text;
        self.linked += other.linked;
        self.prose += other.prose;
        self.links += other.links;
        self.fields += other.fields;
        self.titles += other.titles;
        self.mains += other.mains;
        self.header_cells += other.header_cells;
    }
}

#[derive(Clone)]
pub(super) struct Measures(Vec<Measure>);

impl Measures {
    pub fn new(dom: &Dom, unseen: &[bool]) -> Self {
        let mut measures = vec![Measure::default(); dom.len()];
        for node in dom.nodes().rev() {
            let measure = &mut measures[node.id];
            if unseen[node.id] || is_field(node) {
                *measure = Measure { fields: is_field(node).into(), ..Measure::default() };
            } else if let Some(text) = node.as_text() {
                measure.text = text.split_whitespace().map(|word| word.len() as u32).sum();
                measure.prose = if measure.text >= SENTENCE { measure.text } else { 0 };
            } else if measure.text > 0 {
                if is_link(node) {
                    (measure.linked, measure.links) = (measure.text, 1);
                }
                measure.titles += u32::from(node.tag() == "h1" && measure.unlinked() > 0);
                measure.mains += u32::from(is_main(node));
                measure.header_cells += u32::from(node.tag() == "th");
            }
            let measure = *measure;
            if let Some(parent) = node.parent() {
                measures[parent.id] += measure;
            }
        }
        Self(measures)
    }

    /// Takes a subtree's text out of the measures of its ancestors.
    pub fn remove(&mut self, node: Node) {
        let gone = std::mem::take(&mut self.0[node.id]);
        for ancestor in node.ancestors() {
            let measure = &mut self.0[ancestor.id];
            measure.text -= gone.text;
            measure.prose -= gone.prose;
            measure.linked = measure.linked.saturating_sub(gone.linked).min(measure.text);
            measure.links = measure.links.saturating_sub(gone.links);
            measure.titles -= gone.titles;
        }
    }
}

impl Index<Node<'_>> for Measures {
    type Output = Measure;

    fn index(&self, node: Node) -> &Measure {
        &self.0[node.id]
    }
}

pub(super) fn is_main(node: Node) -> bool {
    node.tag() == "main" || node.attribute("role") == Some("main")
}

/// Whether the element leads to another page. A telephone number, an e-mail address or a form to download is content.
fn is_link(node: Node) -> bool {
    let Some(href) = node.attribute("href").filter(|_| node.tag() == "a") else { return false };
    let extension = href.split(['?', '#']).next().and_then(|path| path.rsplit('.').next()).unwrap_or_default();
    !(FILE_EXTENSIONS.iter().any(|file| extension.eq_ignore_ascii_case(file))
        || href.starts_with("tel:")
        || href.starts_with("mailto:")
        || email::is_placeholder_link(href)
        || (href.starts_with('#') && (widgets::is_question(node) || widgets::is_tab(node))))
}

fn is_field(node: Node) -> bool {
    match node.tag() {
        "input" => node.attribute("type") != Some("hidden") && !icons::shows_a_state(node),
        "select" | "textarea" => true,
        _ => false,
    }
}
