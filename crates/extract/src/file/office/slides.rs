//! PPTX, one part for each slide.
//!
//! `anydoc` runs the slides together, and marks the start of one only if a link leads there. So it is given a copy
//! in which the first slide links to them all, and which lacks the text that the slides do not show.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, HashMap};

use anydoc::model::{Block, Inline};
use hayro::kurbo::Rect;
use quick_xml::escape::escape;

use super::blocks::Blocks;
use super::package::{Package, relationships_part};
use super::slide_looks::Slide;
use super::theme::Theme;
use super::{drawn_text, parse, xml};
use crate::file::numbered;
use crate::file::writer::Writer;
use crate::{ExtractError, Extracted};

const SLIDE_LINK: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships/slide";
const NO_LINKS: &str = r#"<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">"#;

pub(super) fn read(package: &mut Package<'_>) -> Result<Extracted, ExtractError> {
    let (slides, bounds) = slides(package)?;
    let mut edited = BTreeMap::from([links_to_all(package, &slides)?]);
    let mut templates = HashMap::new();
    let mut hidden = Vec::new();
    let mut with_hidden_text = Vec::new();
    for (name, number) in slides.into_iter().zip(1..) {
        let template = match templates.entry(package.related(&name, "slideLayout")?) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let template = Template::read(package, new.key().as_deref())?;
                new.insert(template)
            }
        };
        let xml = package.optional_part(Some(&name))?;
        let Ok(slide) = Slide::read(&xml, &template.theme) else { continue };
        let edits = slide.unseen_runs(&[&template.layout, &template.master], bounds);
        if slide.is_hidden {
            hidden.push(number);
            continue;
        }
        with_hidden_text.extend((!edits.is_empty()).then_some(number));
        let shown = drawn_text::spelled_out(&edits.apply(&xml))?;
        if shown != xml {
            edited.insert(name, shown);
        }
    }

    let document = parse(&package.with_parts(&edited)?, anydoc::Format::Pptx)?;
    let mut extracted = Extracted::default();
    for slide in document.blocks.chunk_by(|_, next| slide_number(next).is_none()) {
        let number = slide_number(&slide[0]);
        if number.is_none_or(|number| !hidden.contains(&number)) {
            let mut out = Writer::default();
            Blocks::new(&document).write(slide, &mut out)?;
            extracted.parts.extend(out.finish(number));
        }
    }
    if !hidden.is_empty() {
        extracted.warn_of_hidden(format!("Hidden slides were left out: {}.", numbered("slide", &hidden)));
    }
    if !with_hidden_text.is_empty() {
        extracted.warn_of_hidden(format!("Hidden text was left out of {}.", numbered("slide", &with_hidden_text)));
    }
    Ok(extracted)
}

/// What the slides of one layout have behind them.
struct Template {
    theme: Theme,
    layout: Slide,
    master: Slide,
}

impl Template {
    fn read(package: &mut Package<'_>, layout: Option<&str>) -> Result<Self, ExtractError> {
        let mut follow = |part: Option<&str>, kind| part.map_or(Ok(None), |part| package.related(part, kind));
        let master = follow(layout, "slideMaster")?;
        let theme = follow(master.as_deref(), "theme")?;
        let master = package.optional_part(master.as_deref())?;
        let theme = Theme::read(&package.optional_part(theme.as_deref())?, &master)?;
        let layout = Slide::read(&package.optional_part(layout)?, &theme)?;
        Ok(Self { layout, master: Slide::read(&master, &theme)?, theme })
    }
}

/// The parts that hold the slides, in their order, and the area of a slide.
fn slides(package: &mut Package<'_>) -> Result<(Vec<String>, Option<Rect>), ExtractError> {
    let main = package.main_part("ppt/presentation.xml")?;
    let targets: BTreeMap<_, _> =
        package.relationships(&main)?.into_iter().map(|link| (link.id, link.target)).collect();
    let mut slides = Vec::new();
    let mut size = None;
    xml::each(&package.part(&main)?, &[], |path| match path.name() {
        "sldId" => slides.extend(path.attribute("r:id").and_then(|id| targets.get(&*id)).cloned()),
        "sldSz" => size = path.number("cx").zip(path.number("cy")),
        _ => {}
    })?;
    Ok((slides, size.map(|(width, height)| Rect::new(0.0, 0.0, width as f64, height as f64))))
}

/// The name and the new text of the part that lists the first slide's links.
fn links_to_all(package: &mut Package<'_>, slides: &[String]) -> Result<(String, String), ExtractError> {
    let first = slides.first().ok_or_else(|| ExtractError::NoText("it has no slides".into()))?;
    let name = relationships_part(first);
    let existing = package.part(&name).unwrap_or_default();
    let mut links = existing.rsplit_once("</").map_or(NO_LINKS, |(open, _)| open).to_owned();
    for (index, slide) in slides.iter().enumerate() {
        links += &format!(r#"<Relationship Id="start{index}" Type="{SLIDE_LINK}" Target="/{}"/>"#, escape(slide));
    }
    Ok((name, links + "</Relationships>"))
}

/// The number of the slide that starts at `block`.
fn slide_number(block: &Block) -> Option<u32> {
    let Block::Paragraph(inlines) = block else { return None };
    let [Inline::Anchor(anchor)] = inlines.as_slice() else { return None };
    anchor.strip_prefix("slide-")?.parse().ok()
}
