//! The rules that find furniture by where it stands.

use super::Remainder;
use super::facts::Worth;
use super::measure::{is_main, share};
use crate::html::dom::Node;

/// A page of nothing but links is a menu up to this many bytes, and a directory beyond.
const MAX_MENU: u32 = 1000;
/// More unlinked text than this before the title, in bytes, is content.
const MAX_PREAMBLE: u32 = 400;

/// Trusts `<main>` if it does hold most of the text.
pub(super) fn outside_main(page: &mut Remainder) {
    let main = page.within(page.root).filter(|&node| is_main(node)).max_by_key(|&node| page.of(node).text);
    if let Some(main) = main.filter(|&main| share(page.of(main).unlinked(), page.total().unlinked()) > 0.5) {
        page.remove(|page, node| {
            let has_the_title = page.of(node).titles > 0 && page.of(main).titles == 0;
            (is_beside(node, main) && !has_the_title).then_some(Worth::Terms)
        });
    }
}

/// Removes unmarked menus around the smallest element that holds the title and nearly all the prose.
pub(super) fn menus_around_prose(page: &mut Remainder) {
    let total = page.total();
    let holds_the_content = |&node: &Node| {
        let measure = page.of(node);
        share(measure.prose, total.prose) >= 0.9
            && share(measure.unlinked(), total.unlinked()) > 0.6
            && measure.titles >= total.titles.min(1)
            && node.is_block()
    };
    let Some(core) = page.within(page.root).filter(holds_the_content).last() else { return };
    page.remove(|page, node| {
        let measure = page.of(node);
        let is_menu = measure.is_menu() && measure.header_cells == 0 && share(measure.text, total.text) < 0.4;
        let is_button = || (measure.links, measure.unlinked()) == (1, 0) && node.ancestors().any(is_main);
        (is_menu && node.is_block() && is_beside(node, core))
            .then(|| if is_button() { Worth::Link } else { Worth::Terms })
    });
}

/// Little but the site's own name and tools comes before the heading that opens a page.
pub(super) fn before_title(page: &mut Remainder) {
    let is_title = |&node: &Node| node.tag() == "h1" && page.of(node).titles > 0;
    let Some(title) = page.within(page.root).find(is_title) else { return };
    let before = page.within(page.root).take_while(|node| node.id < title.id).filter(|node| node.as_text().is_some());
    let is_linked = |run: &Node| run.parent().is_some_and(|parent| page.of(parent).unlinked() == 0);
    let (links, others): (Vec<Node>, Vec<Node>) = before.partition(is_linked);
    let size = |runs: &[Node]| runs.iter().map(|&run| page.of(run).text).sum::<u32>();
    if size(&others) <= MAX_PREAMBLE && share(size(&links) + size(&others), page.total().text) < 0.6 {
        page.remove(|page, node| {
            let measure = page.of(node);
            let is_content = measure.is_prose() || measure.header_cells > 0;
            (node.span().end <= title.id && !is_content && !page.is_in_sentence(node)).then_some(Worth::Terms)
        });
    }
}

/// A page with nothing left but short links is navigation, however it is marked up.
pub(super) fn lone_menu(page: &mut Remainder) {
    let total = page.total();
    if total.is_menu()
        && total.unlinked() < total.links
        && total.text <= MAX_MENU
        && !Worth::Terms.is_found_in(&page.text(page.root))
    {
        page.remove(|_, _| Some(Worth::Terms));
    }
}

fn is_beside(node: Node, other: Node) -> bool {
    !node.contains(other) && !other.contains(node)
}
