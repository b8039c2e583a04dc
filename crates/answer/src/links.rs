//! Which of a page's own links go with a quotation.

use std::ops::Range;

use citewell_extract::{Outline, TextLink};
use serde::Serialize;

use crate::Passage;

/// More lines of links after a quotation are a list on a subject of its own.
const MAX_LINES_AFTER: usize = 3;
const MAX_LINKS: usize = 50;

/// A link or a button of the cited page.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, utoipa::ToSchema)]
#[schema(as = CitationLink)]
pub struct Link {
    /// What it says on the page.
    pub text: String,
    /// An absolute `http`, `https`, `mailto` or `tel` address.
    pub url: String,
}

/// The links of the units that an answer shows, of a heading right above them, and of the buttons and the lines of
/// links that follow them. The spans of `links` are in the outline's text.
pub(crate) fn choose(outline: &Outline<'_>, links: &[TextLink], shown: &[usize]) -> Vec<Link> {
    let (Some(&first), Some(&last)) = (shown.iter().min(), shown.iter().max()) else { return Vec::new() };
    let of_unit = |at: usize| links.iter().filter(move |link| belongs_to(link, &outline.units[at].range));
    let end = end_of_line(outline, last);
    let buttons = (last + 1..=end).flat_map(of_unit).filter(|link| link.span.is_empty());
    let after = link_lines_after(outline, links, first, end).flat_map(of_unit);
    let heading = first.checked_sub(1).filter(|&above| outline.is_heading(above)).into_iter().flat_map(of_unit);

    let mut chosen = Vec::new();
    for link in shown.iter().copied().flat_map(of_unit).chain(buttons).chain(after).chain(heading) {
        let link = Link { text: link.text.clone(), url: link.target.clone() };
        if chosen.len() < MAX_LINKS && !chosen.contains(&link) {
            chosen.push(link);
        }
    }
    chosen
}

/// The links of another page that has the quoted words too. Its own may lead elsewhere.
pub(crate) fn in_copy(copy: &Passage, quoted: &str) -> Vec<Link> {
    let Some(start) = copy.text.find(quoted) else { return Vec::new() };
    let outline = Outline::new(&copy.text);
    let is_quoted = |at: &usize| overlap(&outline.units[*at].range, &(start..start + quoted.len())).is_some();
    choose(&outline, &copy.links, &(0..outline.units.len()).filter(is_quoted).collect::<Vec<_>>())
}

fn overlap(a: &Range<usize>, b: &Range<usize>) -> Option<Range<usize>> {
    Some(a.start.max(b.start)..a.end.min(b.end)).filter(|shared| !shared.is_empty())
}

fn belongs_to(link: &TextLink, unit: &Range<usize>) -> bool {
    let follows_its_words = link.span.is_empty() && unit.start < link.span.end && link.span.end <= unit.end;
    follows_its_words || overlap(&link.span, unit).is_some()
}

/// The last unit of this one's paragraph. A button under a paragraph is for all of it.
fn end_of_line(outline: &Outline<'_>, at: usize) -> usize {
    let shares_line = |next: &usize| {
        !outline.text[outline.units[next - 1].range.end..outline.units[*next].range.start].contains('\n')
    };
    (at + 1..outline.units.len()).take_while(shares_line).last().unwrap_or(at)
}

fn link_lines_after(outline: &Outline<'_>, links: &[TextLink], first: usize, at: usize) -> impl Iterator<Item = usize> {
    // What follows one form in a list is another form.
    let is_one_of_several =
        outline.is_row(at) || is_link_line(outline, links, first) || (outline.is_item(at) && outline.is_item(at + 1));
    let following = (at + 1..outline.units.len()).take(if is_one_of_several { 0 } else { MAX_LINES_AFTER });
    following
        .take_while(|&next| !outline.is_heading(next) && !outline.is_row(next) && is_link_line(outline, links, next))
}

/// Whether most of a unit is links, as in "Fee waiver form (PDF)".
fn is_link_line(outline: &Outline<'_>, links: &[TextLink], at: usize) -> bool {
    let letters = |text: &str| text.chars().filter(|c| c.is_alphanumeric()).count();
    let linked = links.iter().filter_map(|link| outline.text.get(overlap(&link.span, &outline.units[at].range)?));
    2 * linked.map(letters).sum::<usize>() > letters(outline.words(at))
}
