//! Walks the elements that are kept, and says what each one means in Markdown.

use std::iter;

use super::buttons::Buttons;
use super::dom::Node;
use super::grid::{self, Budget};
use super::numbering::Numbering;
use super::style::Rules;
use super::widgets::{self, Tabs};
use super::writer::{Gap, Writer};
use super::{email, icons, inline, links};
use crate::linked::Linked;
use crate::spelling::RAISED;

/// A heading with more nodes than this is one whose end tag is missing.
const MAX_HEADING_NODES: usize = 60;
/// The cells of a layout table read as one line up to this many nodes each, and as columns beyond.
const MAX_INLINE_CELL_NODES: usize = 8;

pub(super) struct Renderer<'a, 'r> {
    /// For each node, whether its subtree is left out.
    dropped: &'a [bool],
    tabs: &'a Tabs<'a>,
    rules: &'a Rules<'r>,
    buttons: Buttons,
    writer: Writer,
    /// The level of the heading or tab that the next question or tab falls under.
    level: usize,
    /// The numbering of the innermost list, if it is ordered.
    numbering: Option<Numbering>,
    budget: Budget,
}

impl<'a, 'r> Renderer<'a, 'r> {
    pub fn new(dropped: &'a [bool], tabs: &'a Tabs<'a>, rules: &'a Rules<'r>) -> Self {
        Self {
            dropped,
            tabs,
            rules,
            buttons: Buttons::new(),
            writer: Writer::default(),
            level: 1,
            numbering: None,
            budget: Budget::FULL,
        }
    }

    pub fn with_buttons(self, buttons: Buttons) -> Self {
        Self { buttons, ..self }
    }

    /// The Markdown of `nodes`, each as a block of its own.
    pub fn markdown(&mut self, nodes: impl IntoIterator<Item = Node<'a>>) -> Linked {
        for node in nodes {
            self.writer.gap(Gap::Block);
            self.kept(node);
        }
        std::mem::take(&mut self.writer).finish()
    }

    /// The text within `node` on one line.
    pub fn line(&mut self, node: Node) -> Linked {
        let outer = std::mem::replace(&mut self.writer, Writer::one_line());
        self.children(node);
        std::mem::replace(&mut self.writer, outer).finish()
    }

    fn children(&mut self, node: Node) {
        let mut after_element = false;
        for child in node.children() {
            let is_element = child.as_text().is_none();
            if is_element && after_element {
                self.writer.gap(Gap::Edge);
            }
            self.node(child);
            after_element = is_element;
        }
    }

    fn between(&mut self, gap: Gap, node: Node) {
        self.writer.gap(gap);
        self.children(node);
        self.writer.gap(gap);
    }

    fn node(&mut self, node: Node) {
        if let Some(button) = self.buttons.get(&node.id) {
            self.writer.button(button);
        }
        if self.dropped[node.id] {
            // A struck item still has its number.
            if let Some(numbering) = self.numbering.as_mut().filter(|_| node.tag() == "li") {
                numbering.mark(node);
            }
            self.writer.gap(if node.is_block() { Gap::Line } else { Gap::Edge });
        } else {
            self.kept(node);
        }
    }

    fn kept(&mut self, node: Node) {
        if let Some(text) = node.as_text() {
            return self.writer.text(text);
        }
        let start = self.writer.position();
        if let Some(address) = email::hidden_address(node) {
            self.writer.text(&address);
            return self.writer.link_from(start, &format!("mailto:{address}"));
        }
        self.element(node);
        if let Some(target) = links::destination(node) {
            self.writer.link_from(start, &target);
        }
    }

    fn element(&mut self, node: Node) {
        if self.writer.is_one_line() {
            self.flow(node);
        } else if let Some(tab) = self.tabs.label_of(node) {
            let outer = self.level;
            self.level = (outer + 1).min(6);
            self.heading(self.level, tab);
            self.structure(node);
            self.level = outer;
        } else {
            self.structure(node);
        }
    }

    /// Writes an element where it may have lines of its own.
    fn structure(&mut self, node: Node) {
        if self.tabs.is_moved(node) {
            self.writer.gap(Gap::Space);
        } else if let Some(level) = node.heading_level().filter(|_| node.span().len() <= MAX_HEADING_NODES) {
            self.heading(level, node);
            if !node.subtree().any(widgets::is_question) {
                self.level = level;
            }
        } else if widgets::is_question(node) && !node.subtree().any(|inner| inner.heading_level().is_some()) {
            self.heading((self.level + 1).min(6), node);
        } else if node.tag() == "pre" {
            self.code(node);
        } else if let Some(blocks) = self.table(node) {
            blocks.iter().for_each(|block| self.writer.block(block));
        } else {
            self.flow(node);
        }
    }

    fn flow(&mut self, node: Node) {
        match node.tag() {
            "br" => self.writer.line_break(),
            "ol" | "ul" | "menu" => {
                let outer = std::mem::replace(&mut self.numbering, Numbering::of(node));
                self.between(Gap::Block, node);
                self.numbering = outer;
            }
            "li" => {
                let marker = self.numbering.as_mut().map_or_else(|| "-".to_owned(), |numbering| numbering.mark(node));
                self.writer.open_item(marker);
                self.children(node);
                self.writer.close_item();
            }
            "dt" => {
                self.writer.gap(Gap::Block);
                self.children(node);
            }
            "dd" => self.between(Gap::Line, node),
            "td" | "th" if node.span().len() > MAX_INLINE_CELL_NODES => self.between(Gap::Block, node),
            "input" if icons::shows_a_state(node) => {
                self.writer.gap(Gap::Space);
                self.writer.text(icons::tick_box(node));
                self.writer.gap(Gap::Space);
            }
            "td" | "th" | "button" | "label" => self.between(Gap::Space, node),
            _ if node.is_block() => self.between(Gap::Block, node),
            _ => self.inline(node),
        }
    }

    fn inline(&mut self, node: Node) {
        if self.writer.is_in_number() && inline::is_note_mark(node, self.rules) {
            self.writer.text(RAISED);
        }
        self.part_if_apart(node);
        match inline::symbols(node, self.rules).filter(|_| node.children().all(|text| !self.dropped[text.id])) {
            Some(symbols) => self.writer.text(&symbols),
            None => self.children(node),
        }
        self.part_if_apart(node);
    }

    fn part_if_apart(&mut self, node: Node) {
        if self.writer.is_in_word() && inline::stands_apart(node, self.rules) {
            self.writer.gap(Gap::Space);
        }
    }

    /// A cell's words or, if it has none, what its icon says.
    fn cell(&mut self, cell: Node) -> Linked {
        let mut text = self.line(cell);
        if text.is_empty() {
            text.push_str(icons::meaning(cell, self.dropped).unwrap_or_default());
        }
        text
    }

    fn heading(&mut self, level: usize, node: Node) {
        let text = self.line(node);
        self.writer.heading(level, &text);
    }

    fn code(&mut self, pre: Node) {
        let mut code = String::new();
        for node in pre.walk(|node| !self.dropped[node.id]) {
            if node.tag() == "br" || (node.is_block() && !code.ends_with('\n')) {
                code.push('\n');
            }
            code.push_str(node.as_text().unwrap_or_default());
        }
        self.writer.code(&code);
    }

    /// The blocks of Markdown for `node` if it is a table of data.
    fn table(&mut self, node: Node) -> Option<Vec<Linked>> {
        if !grid::is_table(node) || !grid::holds_data(node) {
            return None;
        }
        let mut budget = self.budget;
        let blocks = grid::to_blocks(node, &mut budget, |cell| {
            let mut containers = iter::once(cell).chain(cell.ancestors()).take_while(|outer| outer.id != node.id);
            if containers.any(|outer| self.dropped[outer.id]) { Linked::default() } else { self.cell(cell) }
        });
        self.budget = budget;
        blocks
    }
}
