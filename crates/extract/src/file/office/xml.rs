//! One pass over an XML part, with no tree. Names are matched without their namespace prefix.

use std::borrow::Cow;
use std::ops::Range;

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion, escape};

use super::damaged;
use crate::ExtractError;
use crate::file::limits::NESTING;

pub(super) enum Step<'a> {
    /// The innermost element has begun.
    Open,
    Text(&'a str),
    /// The innermost element ends with the tag at these bytes, which are none for `<empty/>`.
    Close(Range<usize>),
}

/// The elements that are open, outermost first, each with the bytes of its start tag.
#[derive(Default)]
pub(super) struct Path<'a>(Vec<(BytesStart<'a>, Range<usize>)>);

impl Path<'_> {
    /// Whether the innermost elements have these names.
    pub fn is(&self, names: &[&str]) -> bool {
        let mut open = self.0.iter().rev();
        names.iter().rev().all(|name| open.next().is_some_and(|(tag, _)| tag.local_name().as_ref() == name.as_bytes()))
    }

    pub fn is_within(&self, name: &str) -> bool {
        self.0.iter().any(|(tag, _)| tag.local_name().as_ref() == name.as_bytes())
    }

    /// An attribute of the innermost element. `name` may be `r:id`, which matches any prefix but not a bare `id`.
    pub fn attribute(&self, name: &str) -> Option<Cow<'_, str>> {
        let (needs_prefix, name) = name.split_once(':').map_or((false, name), |(_, local)| (true, local));
        let (tag, _) = self.0.last()?;
        let found = tag.attributes().with_checks(false).flatten().find(|attribute| {
            attribute.key.local_name().as_ref() == name.as_bytes()
                && (!needs_prefix || attribute.key.prefix().is_some())
        })?;
        found.normalized_value(XmlVersion::Implicit1_0).ok()
    }

    pub fn number(&self, name: &str) -> Option<usize> {
        self.attribute(name)?.parse().ok()
    }

    pub fn flag(&self, name: &str) -> Option<bool> {
        self.attribute(name).map(|value| matches!(&*value, "1" | "true" | "on"))
    }

    /// The bytes of the start tag of the innermost element, or of the one `levels` outside it.
    pub fn start_tag(&self, levels: usize) -> Range<usize> {
        self.0.iter().nth_back(levels).map(|(_, bytes)| bytes.clone()).unwrap_or_default()
    }
}

pub(super) fn walk(
    xml: &str,
    mut visit: impl FnMut(Step<'_>, &Path<'_>) -> Result<(), ExtractError>,
) -> Result<(), ExtractError> {
    let mut reader = Reader::from_str(xml);
    reader.config_mut().expand_empty_elements = true;
    reader.config_mut().allow_dangling_amp = true;
    let mut path = Path::default();
    loop {
        let start = reader.buffer_position() as usize;
        let event = reader.read_event().map_err(damaged)?;
        let bytes = start..reader.buffer_position() as usize;
        match event {
            Event::Start(tag) => {
                path.0.push((tag, bytes));
                NESTING.check(path.0.len())?;
                visit(Step::Open, &path)?;
            }
            Event::End(_) => {
                visit(Step::Close(bytes), &path)?;
                path.0.pop();
            }
            Event::Text(text) => visit(Step::Text(&text.decode().map_err(damaged)?), &path)?,
            Event::CData(text) => visit(Step::Text(&text.decode().map_err(damaged)?), &path)?,
            Event::GeneralRef(name) => {
                let reference = format!("&{};", name.decode().map_err(damaged)?);
                visit(Step::Text(&escape::unescape(&reference).unwrap_or_default()), &path)?;
            }
            Event::Eof if path.0.is_empty() => return Ok(()),
            Event::Eof => return Err(damaged("a part of it is cut short")),
            _ => {}
        }
    }
}

/// Calls `visit` at the start of each element whose path ends with `names`.
pub(super) fn each(xml: &str, names: &[&str], mut visit: impl FnMut(&Path<'_>)) -> Result<(), ExtractError> {
    walk(xml, |step, path| {
        if matches!(step, Step::Open) && path.is(names) {
            visit(path);
        }
        Ok(())
    })
}
