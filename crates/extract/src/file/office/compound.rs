//! The container of a DOC or an XLS, and the numbers in its streams.

use std::io::{Cursor, Read, Write};

pub(super) struct Compound(cfb::CompoundFile<Cursor<Vec<u8>>>);

impl Compound {
    pub fn open(bytes: &[u8]) -> Option<Self> {
        cfb::CompoundFile::open(Cursor::new(bytes.to_vec())).ok().map(Self)
    }

    pub fn stream(&mut self, name: &str) -> Option<Vec<u8>> {
        let mut content = Vec::new();
        self.0.open_stream(name).ok()?.read_to_end(&mut content).ok()?;
        Some(content)
    }

    /// The whole file, with a stream overwritten by as many bytes.
    pub fn with_stream(mut self, name: &str, content: &[u8]) -> Option<Vec<u8>> {
        self.0.open_stream(name).and_then(|mut stream| stream.write_all(content).and(stream.flush())).ok()?;
        Some(self.0.into_inner().into_inner())
    }
}

pub(super) fn u16_at(bytes: &[u8], offset: usize) -> Option<u16> {
    Some(u16::from_le_bytes(*bytes.get(offset..)?.first_chunk()?))
}

pub(super) fn u32_at(bytes: &[u8], offset: usize) -> Option<usize> {
    u32::from_le_bytes(*bytes.get(offset..)?.first_chunk()?).try_into().ok()
}
