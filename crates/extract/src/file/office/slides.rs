//! PPTX, one part for each slide.
//!
//! `anydoc` runs the slides together, and marks the start of one only if a link leads there. So it is given a copy
//! in which the first slide links to them all.

use std::collections::BTreeMap;

use anydoc::model::{Block, Inline};
use quick_xml::escape::escape;

use super::blocks::Blocks;
use super::package::{Package, relationships_part};
use super::{parse, xml};
use crate::file::writer::Writer;
use crate::{ExtractError, Part};

const SLIDE_LINK: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships/slide";
const NO_LINKS: &str = r#"<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">"#;

pub(super) fn read(package: &mut Package<'_>) -> Result<Vec<Part>, ExtractError> {
    let document = parse(&with_every_slide_linked(package)?, anydoc::Format::Pptx)?;
    let mut parts = Vec::new();
    for slide in document.blocks.chunk_by(|_, next| slide_number(next).is_none()) {
        let mut out = Writer::default();
        Blocks::new(&document).write(slide, &mut out)?;
        parts.extend(out.finish(slide_number(&slide[0])));
    }
    Ok(parts)
}

fn with_every_slide_linked(package: &mut Package<'_>) -> Result<Vec<u8>, ExtractError> {
    let main = package.main_part("ppt/presentation.xml")?;
    let targets: BTreeMap<_, _> =
        package.relationships(&main)?.into_iter().map(|link| (link.id, link.target)).collect();
    let mut slides = Vec::new();
    xml::each(&package.part(&main)?, &["sldId"], |slide| {
        slides.extend(slide.attribute("r:id").and_then(|id| targets.get(&*id)));
    })?;
    let first = slides.first().ok_or_else(|| ExtractError::NoText("it has no slides".into()))?;

    let name = relationships_part(first);
    let existing = package.part(&name).unwrap_or_default();
    let mut links = existing.rsplit_once("</").map_or(NO_LINKS, |(open, _)| open).to_owned();
    for (index, slide) in slides.iter().enumerate() {
        links += &format!(r#"<Relationship Id="start{index}" Type="{SLIDE_LINK}" Target="/{}"/>"#, escape(*slide));
    }
    package.with_parts(&BTreeMap::from([(name, links + "</Relationships>")]))
}

/// The number of the slide that starts at `block`.
fn slide_number(block: &Block) -> Option<u32> {
    let Block::Paragraph(inlines) = block else { return None };
    let [Inline::Anchor(anchor)] = inlines.as_slice() else { return None };
    anchor.strip_prefix("slide-")?.parse().ok()
}
