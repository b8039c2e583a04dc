//! The zip archive that a modern office document is.

use std::collections::BTreeMap;
use std::io::{Cursor, Read, Write};

use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use super::damaged;
use super::xml::{self, Step};
use crate::ExtractError;
use crate::file::limits::INFLATED_MIB;
use crate::file::stated_title;

pub(super) struct Package<'a> {
    archive: ZipArchive<Cursor<&'a [u8]>>,
    /// Bytes inflated so far. The sizes that an archive states may be false, and a part may be read many times.
    inflated: usize,
}

/// A link from one part to another.
pub(super) struct Relationship {
    pub id: String,
    /// The last segment of the type, such as `worksheet`.
    pub kind: String,
    /// The name of the part in the archive.
    pub target: String,
}

impl<'a> Package<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self, ExtractError> {
        let archive = ZipArchive::new(Cursor::new(bytes)).map_err(|_| damaged("it is not a complete zip archive"))?;
        INFLATED_MIB.check_bytes(archive.decompressed_size().unwrap_or(0).try_into().unwrap_or(usize::MAX))?;
        Ok(Self { archive, inflated: 0 })
    }

    /// The text of a part that has to be there.
    pub fn part(&mut self, name: &str) -> Result<String, ExtractError> {
        let index = self.index(name).ok_or_else(|| damaged(format!("its part {name} is missing")))?;
        let allowed = (INFLATED_MIB.most << 20).saturating_sub(self.inflated) as u64;
        let mut bytes = Vec::new();
        self.archive.by_index(index).map_err(damaged)?.take(allowed + 1).read_to_end(&mut bytes).map_err(damaged)?;
        self.inflated += bytes.len();
        INFLATED_MIB.check_bytes(self.inflated)?;
        Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
    }

    /// Part names are not case-sensitive.
    fn index(&self, name: &str) -> Option<usize> {
        let similar =
            || self.archive.file_names().position(|other| other.replace('\\', "/").eq_ignore_ascii_case(name));
        self.archive.index_for_name(name).or_else(similar)
    }

    /// The name of the part that holds the document, the workbook or the list of slides.
    pub fn main_part(&mut self, usual: &str) -> Result<String, ExtractError> {
        Ok(self.related("", "officeDocument")?.unwrap_or_else(|| usual.to_owned()))
    }

    pub fn relationships(&mut self, part: &str) -> Result<Vec<Relationship>, ExtractError> {
        let name = relationships_part(part);
        let mut links = Vec::new();
        if self.index(&name).is_some() {
            xml::each(&self.part(&name)?, &["Relationship"], |link| {
                let value = |name| link.attribute(name).unwrap_or_default();
                links.push(Relationship {
                    id: value("Id").into(),
                    kind: value("Type").rsplit('/').next().unwrap_or_default().into(),
                    target: resolve(part, &value("Target")),
                });
            })?;
        }
        Ok(links)
    }

    /// The name of the first part of this kind that `part` links to.
    pub fn related(&mut self, part: &str, kind: &str) -> Result<Option<String>, ExtractError> {
        Ok(self.relationships(part)?.into_iter().find(|link| link.kind == kind).map(|link| link.target))
    }

    /// The text of a part that a document can do without, which is empty if it is not there.
    pub fn optional_part(&mut self, name: Option<&str>) -> Result<String, ExtractError> {
        name.filter(|name| self.index(name).is_some()).map_or(Ok(String::new()), |name| self.part(name))
    }

    /// The title in the document's properties. A fault in them is no reason to refuse the document.
    pub fn title(&mut self) -> Option<String> {
        let properties = self.part("docProps/core.xml").or_else(|_| self.part("meta.xml")).ok()?;
        let mut title = String::new();
        let read = xml::walk(&properties, |step, path| {
            if let (Step::Text(text), true) = (step, path.is(&["title"])) {
                title.push_str(text);
            }
            Ok(())
        });
        read.ok().and_then(|()| stated_title(&title))
    }

    /// A copy of the archive with some parts replaced or added.
    pub fn with_parts(&mut self, parts: &BTreeMap<String, String>) -> Result<Vec<u8>, ExtractError> {
        let mut copy = ZipWriter::new(Cursor::new(Vec::new()));
        for index in 0..self.archive.len() {
            let entry = self.archive.by_index_raw(index).map_err(damaged)?;
            if !parts.contains_key(entry.name()) {
                copy.raw_copy_file(entry).map_err(damaged)?;
            }
        }
        let stored = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
        for (name, text) in parts {
            copy.start_file(name, stored).map_err(damaged)?;
            // The mark overrides a declaration of the encoding that the part had before.
            write!(copy, "\u{FEFF}{text}").map_err(damaged)?;
        }
        Ok(copy.finish().map_err(damaged)?.into_inner())
    }
}

pub(super) fn relationships_part(part: &str) -> String {
    let (folder, name) = part.split_at(part.rfind('/').map_or(0, |slash| slash + 1));
    format!("{folder}_rels/{name}.rels")
}

fn resolve(base: &str, target: &str) -> String {
    let mut segments: Vec<&str> = if target.starts_with('/') { Vec::new() } else { base.split('/').collect() };
    segments.pop();
    for segment in target.split('/') {
        match segment {
            "" | "." => {}
            ".." => drop(segments.pop()),
            name => segments.push(name),
        }
    }
    segments.join("/")
}
