//! Walks the elements that are kept, and says what each one means in Markdown.

use super::dom::Node;
use super::widgets::{self, Tabs};
use super::writer::{Gap, Writer};
use super::{email, grid};

/// A heading with more nodes than this is one whose end tag is missing.
const MAX_HEADING_NODES: usize = 60;

const MAX_INLINE_CELL_NODES: usize = 8;

pub(super) struct Renderer<'a> {
    /// For each node, whether its subtree is left out.
    dropped: &'a [bool],
    tabs: &'a Tabs<'a>,
    writer: Writer,
    /// The level of the heading or tab that the next question or tab falls under.
    level: usize,
    /// The numbering of the innermost list, if it is ordered.
    numbering: Option<Numbering>,
    expansion_budget: usize,
}

impl<'a> Renderer<'a> {
    pub fn new(dropped: &'a [bool], tabs: &'a Tabs<'a>) -> Self {
        Self {
            dropped,
            tabs,
            writer: Writer::default(),
            level: 1,
            numbering: None,
            expansion_budget: grid::EXPANSION_BUDGET,
        }
    }

    /// The Markdown of `nodes`, each as a block of its own.
    pub fn markdown(&mut self, nodes: impl IntoIterator<Item = Node<'a>>) -> String {
        for node in nodes {
            self.writer.gap(Gap::Block);
            self.kept(node);
        }
        std::mem::take(&mut self.writer).finish()
    }

    /// The text within `node` on one line.
    pub fn line(&mut self, node: Node) -> String {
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
        if self.dropped[node.id] {
            self.writer.gap(if node.is_block() { Gap::Line } else { Gap::Edge });
        } else {
            self.kept(node);
        }
    }

    fn kept(&mut self, node: Node) {
        if let Some(text) = node.as_text() {
            self.writer.text(text);
        } else if let Some(address) = email::hidden_address(node) {
            self.writer.text(&address);
        } else if self.writer.is_one_line() || !self.structure(node) {
            self.flow(node);
        }
    }

    /// Writes an element that needs lines of its own. Returns `false` if `node` is not one.
    fn structure(&mut self, node: Node) -> bool {
        if let Some(tab) = self.tabs.label_of(node) {
            let outer = self.level;
            self.level = (outer + 1).min(6);
            self.heading(self.level, tab);
            self.between(Gap::Block, node);
            self.level = outer;
        } else if self.tabs.is_moved(node) {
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
        } else {
            return node.tag() == "table" && grid::holds_data(node) && self.table(node);
        }
        true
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
            // Short cells of a layout table read as one line, and long ones as columns.
            "td" | "th" if node.span().len() > MAX_INLINE_CELL_NODES => self.between(Gap::Block, node),
            "td" | "th" | "button" | "label" => self.between(Gap::Space, node),
            "sup" => {
                // A footnote mark must not turn $25 into $251.
                let text = self.line(node);
                if self.writer.is_in_number() && text.starts_with(|c: char| c.is_ascii_digit()) {
                    self.writer.text("^");
                }
                self.writer.text(&text);
            }
            _ if node.is_block() => self.between(Gap::Block, node),
            _ => self.children(node),
        }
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
            code.extend(node.as_text().unwrap_or_default().split('\0'));
        }
        self.writer.code(&code);
    }

    fn table(&mut self, table: Node) -> bool {
        let mut budget = self.expansion_budget;
        let blocks = grid::to_blocks(table, &mut budget, |cell| self.line(cell));
        self.expansion_budget = budget;
        blocks.map(|blocks| blocks.iter().for_each(|block| self.writer.block(block))).is_some()
    }
}

struct Numbering {
    next: i64,
    step: i64,
}

impl Numbering {
    fn of(list: Node) -> Option<Self> {
        (list.tag() == "ol").then(|| {
            let reversed = list.attribute("reversed").is_some();
            let first = if reversed { list.children().filter(|item| item.tag() == "li").count() as i64 } else { 1 };
            Self { next: number(list, "start").unwrap_or(first), step: if reversed { -1 } else { 1 } }
        })
    }

    fn mark(&mut self, item: Node) -> String {
        let number = number(item, "value").unwrap_or(self.next);
        self.next = number.saturating_add(self.step);
        format!("{number}.")
    }
}

fn number(node: Node, attribute: &str) -> Option<i64> {
    node.attribute(attribute)?.trim().parse().ok()
}
