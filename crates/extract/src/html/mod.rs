//! Reads a web page: keeps everything, then subtracts the furniture.

mod dom;
mod email;
mod furniture;
mod grid;
mod metadata;
mod names;
mod obstacle;
mod render;
mod unseen;
mod widgets;
mod writer;

pub use self::metadata::Link;
pub use self::obstacle::Obstacle;
use self::render::Renderer;
use self::widgets::Tabs;
use crate::{ExtractError, Extracted, Part};

/// What a web page says, and where it leads.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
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
}

/// Reads a page. `charset` is the label in its `Content-Type` header.
///
/// # Errors
///
/// [`ExtractError::OverLimit`] if the page has too many elements or nests them too deeply.
pub fn read(bytes: &[u8], charset: Option<&str>) -> Result<Page, ExtractError> {
    let dom = dom::parse(bytes, charset)?;
    let tabs = Tabs::find(&dom);
    let unseen: Vec<bool> = dom.nodes().map(unseen::is_unseen).collect();
    let mut dropped = unseen.clone();
    furniture::subtract(&dom, &mut dropped);
    let body = Renderer::new(&dropped, &tabs).markdown([dom.root()]);
    let obstacle = obstacle::find(&dom, &body);
    let mut lines = Renderer::new(&unseen, &tabs);
    let title = metadata::title(&dom, &dropped, &mut lines);
    let parts =
        [body].into_iter().filter(|markdown| !markdown.is_empty()).map(|markdown| Part { page: None, markdown });
    let content = match obstacle {
        Some(_) => Extracted::default(),
        None => Extracted { title, parts: parts.collect(), warnings: Vec::new() },
    };
    let links = metadata::links(&dom, &mut lines);
    Ok(Page { content, links, base: metadata::base(&dom), refresh: metadata::refresh(&dom), obstacle })
}
