//! The rules that check an element's mark against what it holds.

use super::Remainder;
use super::facts::Worth;
use super::marks::{self, Mark};
use super::measure::{is_main, share};
use crate::html::dom::Node;

/// About two sentences, in bytes: the least that can be a page's content rather than a remark.
const SUBSTANTIAL: u32 = 200;

pub(super) fn by_tag_or_role(page: &mut Remainder) {
    page.remove(|page, node| judge(page, node, marks::declared(node)?, Basis::Declared));
}

pub(super) fn by_name(page: &mut Remainder) {
    let mut named = vec![None; page.dropped.len()];
    for node in page.within(page.root).filter(|&node| may_be_furniture(page, node)) {
        named[node.id] = marks::named(node);
    }
    let judge_name = |page: &Remainder, node: Node, mark| {
        judge(page, node, mark, Basis::Named).filter(|_| !page.is_in_sentence(node) && !page.is_in_data(node))
    };
    page.remove(|page, node| judge_name(page, node, named[node.id].filter(|&mark| mark != Mark::Extra)?));

    // On a page of reviews, the reviews are the content.
    let is_extra = |node: Node| named[node.id] == Some(Mark::Extra);
    let others = page.root.walk(|node| page.of(node).text > 0 && !is_extra(node));
    let other_text = others.filter(|node| node.as_text().is_some()).map(|node| page.of(node).text).sum();
    if share(other_text, page.total().text) > 0.2 {
        page.remove(|page, node| is_extra(node).then(|| judge_name(page, node, Mark::Extra))?);
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Basis {
    Declared,
    Named,
}

/// Whatever its mark, an element that holds the page's `<main>` or its only title is a wrapper.
fn may_be_furniture(page: &Remainder, node: Node) -> bool {
    let measure = page.of(node);
    let has_the_title = measure.titles > 0 && measure.titles == page.total().titles;
    !matches!(node.tag(), "" | "html" | "body" | "tr" | "th" | "pre" | "code")
        && measure.mains == 0
        && (!has_the_title || (node.tag() == "nav" && measure.is_menu()))
}

/// Whether an element is what its mark says, and if so what it may still be worth.
fn judge(page: &Remainder, node: Node, mark: Mark, basis: Basis) -> Option<Worth> {
    let (measure, total) = (page.of(node), page.total());
    let is_declared = basis == Basis::Declared;
    let is_linked = measure.link_share() >= 0.5;
    let is_bulk = share(measure.unlinked(), total.unlinked()) > 0.5 && measure.link_share() < 0.7;
    // An element whose end tag is missing may have swallowed the content.
    let is_all_there_is = is_bulk
        && measure.unlinked() > 2 * SUBSTANTIAL
        && (total.titles == 0 || total.unlinked().saturating_sub(measure.unlinked()) < SUBSTANTIAL);

    let (is_furniture, worth) = match mark {
        Mark::Links => (measure.is_menu() || (is_linked && share(measure.text, total.text) < 0.5), Worth::Contact),
        Mark::Navigation => (is_linked || !(measure.is_prose() || is_bulk), Worth::Contact),
        Mark::Header if is_in_content(node) => return None,
        Mark::Header => (is_linked || (is_declared && measure.links > 0 && !is_bulk), Worth::Fees),
        Mark::Sidebar => (!is_bulk && (measure.link_share() >= 0.3 || measure.fields > 0), Worth::Terms),
        // A card's footer may hold its fee, which means nothing elsewhere.
        Mark::Footer if is_in_content(node) && measure.text < 2 * SUBSTANTIAL => (is_linked, Worth::Terms),
        Mark::Footer => (is_linked || !is_all_there_is, Worth::Fees),
        Mark::Extra => (!is_bulk && measure.header_cells == 0 && node.tag() != "td", Worth::Fees),
        Mark::Dialog | Mark::Noise if is_about_cookies(page, node) => (true, Worth::Nothing),
        Mark::Dialog => (!is_all_there_is && (is_declared || !is_bulk), Worth::Fees),
        Mark::Noise => (!is_all_there_is, Worth::Nothing),
    };
    (is_furniture && may_be_furniture(page, node)).then_some(worth)
}

fn is_in_content(node: Node) -> bool {
    node.ancestors()
        .any(|outer| is_main(outer) || matches!(outer.tag(), "article" | "section" | "blockquote" | "figure"))
}

fn is_about_cookies<'a>(page: &Remainder<'a>, node: Node<'a>) -> bool {
    page.within(node).filter_map(Node::as_text).take(12).any(|text| text.contains("ookie"))
}
