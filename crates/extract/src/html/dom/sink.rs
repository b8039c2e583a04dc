//! The linked tree that html5ever rearranges as it repairs markup, and its flattening into a [`Dom`].

use std::borrow::Cow;
use std::cell::{Cell, RefCell};

use html5ever::tendril::StrTendril;
use html5ever::tree_builder::{ElementFlags, NodeOrText, QuirksMode, TreeSink};
use html5ever::{Attribute, ExpandedName, QualName, local_name, ns};

use super::{Data, Dom, Entry};
use crate::ExtractError;

/// The tree builder searches its open elements for most tags, so its time grows with the square of their number.
const MAX_NESTING: u32 = 5_000;
/// Bounds those searches over a whole page, at about a second.
const MAX_STEPS: u64 = 400_000_000;
/// Bounds memory: a few bytes of misnested markup can ask for many elements.
const MAX_NODES: usize = 3_000_000;
/// What it costs, in steps, to compare a new formatting element with one that is open. The sink is not told of these.
const FORMATTING_STEPS: u64 = 20;
/// Deeper wrappers, which come of tags that a template never closes, are laid side by side at this depth.
const MAX_WRAPPER_DEPTH: usize = 150;
/// The same for all other elements.
const MAX_DEPTH: usize = 250;

#[derive(Clone)]
pub(super) struct Handle {
    id: u32,
    name: QualName,
}

struct Linked {
    data: Data,
    /// As of the last insertion: a repair may have moved an ancestor since.
    depth: u32,
    /// How many of the node and its ancestors are formatting elements, likewise.
    formatting: u32,
    parent: Option<u32>,
    previous: Option<u32>,
    next: Option<u32>,
    first_child: Option<u32>,
    last_child: Option<u32>,
}

#[derive(Default)]
struct Tree {
    nodes: Vec<Linked>,
    deepest: u32,
    /// How often the tree builder has had to compare two formatting elements, at most.
    comparisons: u64,
}

impl Tree {
    fn at(&mut self, id: u32) -> &mut Linked {
        &mut self.nodes[id as usize]
    }

    fn create(&mut self, data: Data) -> u32 {
        let node = Linked {
            data,
            depth: 0,
            formatting: 0,
            parent: None,
            previous: None,
            next: None,
            first_child: None,
            last_child: None,
        };
        self.nodes.push(node);
        self.nodes.len() as u32 - 1
    }

    /// Makes `previous` and `next` neighbours among the children of `parent`. `None` stands for either end.
    fn join(&mut self, parent: u32, previous: Option<u32>, next: Option<u32>) {
        match previous {
            Some(previous) => self.at(previous).next = next,
            None => self.at(parent).first_child = next,
        }
        match next {
            Some(next) => self.at(next).previous = previous,
            None => self.at(parent).last_child = previous,
        }
    }

    fn detach(&mut self, id: u32) {
        if let Some(parent) = self.at(id).parent.take() {
            let Linked { previous, next, .. } = *self.at(id);
            self.join(parent, previous, next);
        }
    }

    fn before(&mut self, parent: u32, next: Option<u32>) -> Option<u32> {
        match next {
            Some(next) => self.at(next).previous,
            None => self.at(parent).last_child,
        }
    }

    fn link(&mut self, parent: u32, id: u32, next: Option<u32>) {
        self.detach(id);
        let previous = self.before(parent, next);
        self.join(parent, previous, Some(id));
        self.join(parent, Some(id), next);
        let Linked { depth, formatting, .. } = *self.at(parent);
        let node = self.at(id);
        let is_formatting = is_formatting(node.data.tag());
        (node.parent, node.depth, node.formatting) = (Some(parent), depth + 1, formatting + u32::from(is_formatting));
        self.deepest = self.deepest.max(depth + 1);
        self.comparisons += if is_formatting { formatting.into() } else { 0 };
    }

    fn insert(&mut self, parent: u32, child: NodeOrText<Handle>, next: Option<u32>) {
        let id = match child {
            NodeOrText::AppendNode(node) => node.id,
            NodeOrText::AppendText(text) => {
                if let Some(previous) = self.before(parent, next)
                    && let Data::Text(earlier) = &mut self.at(previous).data
                {
                    return earlier.push_tendril(&text);
                }
                self.create(Data::Text(text))
            }
        };
        self.link(parent, id, next);
    }

    fn flatten(mut self) -> Dom {
        let mut entries: Vec<Entry> = Vec::with_capacity(self.nodes.len());
        let mut pending = vec![(0, None, 0)];
        while let Some((id, parent, depth)) = pending.pop() {
            let node = self.at(id);
            let data = std::mem::replace(&mut node.data, Data::Text(StrTendril::new()));
            pending.extend(node.next.map(|next| (next, parent, depth)));
            if let Some(child) = node.first_child {
                let last_child = node.last_child;
                let only_text = last_child == Some(child) && matches!(self.at(child).data, Data::Text(_));
                let is_wrapper =
                    matches!(data.tag(), "div" | "span" | "section" | "center" | "font" | "b" | "i" | "strong" | "em");
                let nests = only_text || depth < if is_wrapper { MAX_WRAPPER_DEPTH } else { MAX_DEPTH };
                pending.push(if nests { (child, Some(entries.len()), depth + 1) } else { (child, parent, depth) });
            }
            entries.push(Entry { data, parent, end: entries.len() + 1 });
        }
        for id in (0..entries.len()).rev() {
            if let Some(parent) = entries[id].parent {
                entries[parent].end = entries[parent].end.max(entries[id].end);
            }
        }
        Dom { entries }
    }
}

/// The elements that the tree builder reopens after a missing end tag, but for `<a>`, which never nests.
fn is_formatting(tag: &str) -> bool {
    matches!(tag, "b" | "big" | "code" | "em" | "font" | "i" | "s" | "small" | "strike" | "strong" | "tt" | "u")
}

pub(super) struct Sink {
    tree: RefCell<Tree>,
    /// How often the tree builder has looked at an element.
    steps: Cell<u64>,
}

impl Sink {
    pub fn new() -> Self {
        let mut tree = Tree::default();
        tree.create(Data::Element { tag: local_name!("html"), attributes: Vec::new() });
        Self { tree: RefCell::new(tree), steps: Cell::new(0) }
    }

    pub fn check_limits(&self) -> Result<(), ExtractError> {
        let tree = self.tree.borrow();
        let cause = if tree.deepest > MAX_NESTING {
            format!("its elements are nested more than {MAX_NESTING} deep")
        } else if tree.nodes.len() > MAX_NODES {
            format!("it has more than {MAX_NODES} elements and runs of text")
        } else if self.steps.get() + tree.comparisons * FORMATTING_STEPS > MAX_STEPS {
            "too many of its elements are deeply nested".to_owned()
        } else {
            return Ok(());
        };
        Err(ExtractError::OverLimit(cause))
    }

    fn step(&self) {
        self.steps.set(self.steps.get() + 1);
    }

    fn unnamed(id: u32) -> Handle {
        Handle { id, name: QualName::new(None, ns!(), local_name!("")) }
    }
}

impl TreeSink for Sink {
    type Handle = Handle;
    type Output = Dom;
    type ElemName<'a> = ExpandedName<'a>;

    fn finish(self) -> Dom {
        self.tree.into_inner().flatten()
    }

    fn get_document(&self) -> Handle {
        Self::unnamed(0)
    }

    fn elem_name<'a>(&'a self, target: &'a Handle) -> ExpandedName<'a> {
        self.step();
        target.name.expanded()
    }

    fn same_node(&self, a: &Handle, b: &Handle) -> bool {
        self.step();
        a.id == b.id
    }

    fn create_element(&self, name: QualName, attributes: Vec<Attribute>, _: ElementFlags) -> Handle {
        Handle { id: self.tree.borrow_mut().create(Data::Element { tag: name.local.clone(), attributes }), name }
    }

    fn create_comment(&self, _: StrTendril) -> Handle {
        Self::unnamed(self.tree.borrow_mut().create(Data::Text(StrTendril::new())))
    }

    fn create_pi(&self, _: StrTendril, data: StrTendril) -> Handle {
        self.create_comment(data)
    }

    fn get_template_contents(&self, template: &Handle) -> Handle {
        template.clone()
    }

    fn append(&self, parent: &Handle, child: NodeOrText<Handle>) {
        self.tree.borrow_mut().insert(parent.id, child, None);
    }

    fn append_before_sibling(&self, sibling: &Handle, child: NodeOrText<Handle>) {
        let mut tree = self.tree.borrow_mut();
        if let Some(parent) = tree.at(sibling.id).parent {
            tree.insert(parent, child, Some(sibling.id));
        }
    }

    fn append_based_on_parent_node(&self, element: &Handle, fallback: &Handle, child: NodeOrText<Handle>) {
        if self.tree.borrow_mut().at(element.id).parent.is_some() {
            self.append_before_sibling(element, child);
        } else {
            self.append(fallback, child);
        }
    }

    fn remove_from_parent(&self, target: &Handle) {
        self.tree.borrow_mut().detach(target.id);
    }

    fn reparent_children(&self, node: &Handle, new_parent: &Handle) {
        let mut tree = self.tree.borrow_mut();
        while let Some(child) = tree.at(node.id).first_child {
            self.step();
            tree.link(new_parent.id, child, None);
        }
    }

    // None of these changes what a reader sees.
    fn parse_error(&self, _: Cow<'static, str>) {}
    fn set_quirks_mode(&self, _: QuirksMode) {}
    fn append_doctype_to_document(&self, _: StrTendril, _: StrTendril, _: StrTendril) {}
    fn add_attrs_if_missing(&self, _: &Handle, _: Vec<Attribute>) {}
}
