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

/// Where a walk has come to.
#[derive(Default)]
pub(super) struct Path<'a> {
    /// The elements that are open, outermost first, each with the bytes of its start tag.
    open: Vec<(BytesStart<'a>, Range<usize>)>,
    event: Range<usize>,
}

impl Path<'_> {
    /// The name of the innermost element.
    pub fn name(&self) -> &str {
        self.name_at(0)
    }

    /// The name of the element that is `levels` outside the innermost. Empty if there is none.
    pub fn name_at(&self, levels: usize) -> &str {
        let name = self.open.iter().nth_back(levels).map(|(tag, _)| tag.local_name().into_inner());
        name.and_then(|name| std::str::from_utf8(name).ok()).unwrap_or_default()
    }

    /// The bytes of the step in hand.
    pub fn event(&self) -> Range<usize> {
        self.event.clone()
    }

    /// Where the innermost element of this name starts.
    pub fn start_of(&self, name: &str) -> Option<usize> {
        self.open.iter().rfind(|(tag, _)| tag.local_name().as_ref() == name.as_bytes()).map(|(_, bytes)| bytes.start)
    }

    /// The start tag of the innermost element without an attribute, when the walk is at its end.
    pub fn start_tag_without(&self, name: &str) -> String {
        let Some((tag, _)) = self.open.last() else { return String::new() };
        let mut attributes = tag.attributes();
        let kept =
            attributes.with_checks(false).flatten().filter(|kept| kept.key.local_name().as_ref() != name.as_bytes());
        let mut copy = tag.to_owned();
        copy.clear_attributes().extend_attributes(kept);
        format!("<{}{}>", String::from_utf8_lossy(&copy), if self.event.is_empty() { "/" } else { "" })
    }

    /// Whether the innermost elements have these names.
    pub fn is(&self, names: &[&str]) -> bool {
        let mut open = self.open.iter().rev();
        names.iter().rev().all(|name| open.next().is_some_and(|(tag, _)| tag.local_name().as_ref() == name.as_bytes()))
    }

    pub fn is_within(&self, name: &str) -> bool {
        self.open.iter().any(|(tag, _)| tag.local_name().as_ref() == name.as_bytes())
    }

    /// An attribute of the innermost element. `name` may be `r:id`, which matches any prefix but not a bare `id`.
    pub fn attribute(&self, name: &str) -> Option<Cow<'_, str>> {
        let (needs_prefix, name) = name.split_once(':').map_or((false, name), |(_, local)| (true, local));
        let (tag, _) = self.open.last()?;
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
        self.open.iter().nth_back(levels).map(|(_, bytes)| bytes.clone()).unwrap_or_default()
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
        path.event = bytes.clone();
        match event {
            Event::Start(tag) => {
                path.open.push((tag, bytes));
                NESTING.check(path.open.len())?;
                visit(Step::Open, &path)?;
            }
            Event::End(_) => {
                visit(Step::Close(bytes), &path)?;
                path.open.pop();
            }
            Event::Text(text) => visit(Step::Text(&text.decode().map_err(damaged)?), &path)?,
            Event::CData(text) => visit(Step::Text(&text.decode().map_err(damaged)?), &path)?,
            Event::GeneralRef(name) => {
                let reference = format!("&{};", name.decode().map_err(damaged)?);
                visit(Step::Text(&escape::unescape(&reference).unwrap_or_default()), &path)?;
            }
            Event::Eof if path.open.is_empty() => return Ok(()),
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

/// Changes to stretches of a part, gathered during a walk.
#[derive(Default)]
pub(super) struct Edits(Vec<(Range<usize>, String)>);

impl Edits {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn replace(&mut self, bytes: Range<usize>, replacement: String) {
        self.0.push((bytes, replacement));
    }

    /// Replaces the text in hand with its plain spelling, if that differs.
    pub fn respell(&mut self, path: &Path<'_>, plain: Option<String>) {
        self.0.extend(plain.map(|text| (path.event(), escape::escape(text).into_owned())));
    }

    pub fn remove(&mut self, bytes: Range<usize>) {
        self.replace(bytes, String::new());
    }

    pub fn apply(mut self, xml: &str) -> String {
        self.0.sort_by_key(|(bytes, _)| (bytes.start, std::cmp::Reverse(bytes.end)));
        let mut edited = String::with_capacity(xml.len());
        let mut copied = 0;
        for (bytes, replacement) in &self.0 {
            // An edit inside an element that is gone has nothing to apply to.
            if let Some(before) = xml.get(copied..bytes.start) {
                edited.extend([before, replacement]);
                copied = bytes.end;
            }
        }
        edited + &xml[copied..]
    }
}
