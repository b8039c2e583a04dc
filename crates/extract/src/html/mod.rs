//! Reads a web page: keeps everything, then subtracts the furniture.

mod buttons;
mod dom;
mod email;
mod furniture;
mod grid;
mod hidden;
mod icons;
mod inline;
mod links;
mod metadata;
mod names;
mod notice;
mod numbering;
mod obstacle;
mod patterns;
mod published;
mod render;
mod style;
mod unseen;
mod widgets;
mod writer;

use std::collections::HashSet;
use std::iter;

use self::furniture::Selection;
pub use self::links::Link;
pub use self::metadata::refresh_target;
pub use self::notice::Notice;
pub use self::obstacle::{Obstacle, only_forwards};
pub(crate) use self::patterns::Patterns;
use self::render::Renderer;
use self::style::Rules;
use self::widgets::Tabs;
use crate::linked::Linked;
use crate::{ExtractError, Extracted, Part};

/// What a web page says, and where it leads.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Page {
    /// Has no parts when the page has no text of its own, such as one of only navigation or images.
    pub content: Extracted,
    /// From the whole page, navigation included, in document order.
    pub links: Vec<Link>,
    /// The `<base href>`, as written.
    pub base: Option<String>,
    /// The target of a `<meta http-equiv="refresh">`, as written.
    pub refresh: Option<String>,
    /// Set only on a page without real text, whose `content` is then empty.
    pub obstacle: Option<Obstacle>,
    /// Set on a page that stands in for the one that was asked for.
    pub notice: Option<Notice>,
    /// The target of a `<link rel="canonical">`, as written.
    pub canonical: Option<String>,
    /// What its `<meta>` elements ask of robots, such as `noindex, follow`.
    pub robots: Vec<String>,
    /// The name of its encoding, in which browsers also send the queries of its links.
    pub encoding: Option<String>,
    /// Whether it has links that only a script can follow.
    pub has_postbacks: bool,
}

/// Reads a page. `charset` is the label in its `Content-Type` header.
///
/// # Errors
///
/// [`ExtractError::OverLimit`] if the page has too many elements or nests them too deeply.
pub fn read(bytes: &[u8], charset: Option<&str>) -> Result<Page, ExtractError> {
    let (dom, encoding) = dom::parse(bytes, charset)?;
    let tabs = Tabs::find(&dom);
    let mut unseen = unseen::find(&dom);
    let rules = Rules::of(&dom);
    let hidden = hidden::find(bytes, &dom, &rules, &unseen);
    hidden.iter().for_each(|node| unseen[node.id] = true);
    let Selection { dropped, salvaged, controls } = furniture::subtract(&dom, &unseen);

    let mut labels = Renderer::new(&unseen, &tabs, &rules);
    let title = metadata::title(&dom, &dropped, &mut labels);
    let links = links::find(&dom, &mut labels);
    let buttons = buttons::find(&controls, &unseen, &mut labels);
    let refresh = metadata::refresh(&dom);
    let base = metadata::base(&dom);

    let mut renderer = Renderer::new(&dropped, &tabs, &rules).with_buttons(buttons);
    let body = renderer.markdown(Some(dom.root()).filter(|root| !dropped[root.id]));
    let obstacle = obstacle::find(&dom, title.as_deref(), &body);
    let notice = notice::find(&dom, title.as_deref(), &body);
    // A page that only forwards to another is a redirect, whatever scripts it has.
    let forwards = refresh.is_some() && obstacle != Some(Obstacle::BotWall) && obstacle::only_forwards(&body);
    let obstacle = obstacle.filter(|_| !forwards);
    let content = if forwards || obstacle.is_some() {
        Extracted::default()
    } else {
        let salvaged = salvaged.into_iter().map(|nodes| renderer.markdown(nodes));
        let published = published::find(bytes, &dom, &dropped, &unseen);
        let text = Extracted::of(distinct_parts(iter::once(body).chain(salvaged)));
        let has_hidden_text = hidden.iter().any(|&node| hidden::is_worth_a_warning(node, &dropped));
        Extracted { title, published, base: base.clone(), ..text }.noting_hidden_text(has_hidden_text)
    };
    Ok(Page {
        content,
        links,
        base,
        refresh,
        obstacle,
        notice,
        canonical: metadata::canonical(&dom),
        robots: metadata::robots(&dom),
        encoding: Some(encoding.name().to_owned()),
        has_postbacks: links::has_postbacks(&dom),
    })
}

/// Whether the element that this start tag opens would hide its text, on a page with no styles or scripts.
pub(crate) fn hides_its_text(start_tag: &str) -> bool {
    let page = format!("{start_tag}text");
    dom::parse(page.as_bytes(), Some("utf-8"))
        .is_ok_and(|(dom, _)| !hidden::find(page.as_bytes(), &dom, &Rules::default(), &unseen::find(&dom)).is_empty())
}

fn distinct_parts(texts: impl Iterator<Item = Linked>) -> Vec<Part> {
    let mut seen = HashSet::new();
    texts
        .filter(|text| !text.is_empty() && seen.insert(text.text.clone()))
        .map(|markdown| Part::new(None, markdown))
        .collect()
}
