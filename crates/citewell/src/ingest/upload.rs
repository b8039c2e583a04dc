//! Receiving files: each is streamed to its stored copy, and only then are they all queued as one job.

use std::pin::pin;
use std::sync::Arc;

use bytes::Bytes;
use citewell_extract::Format;
use citewell_store::{Access, DocumentId, JobKind, NewDocument, NewJob, Submitted, Uploaded};
use data_encoding::HEXLOWER;
use futures::{Stream, StreamExt};
use sha2::{Digest, Sha256};
use unicode_normalization::UnicodeNormalization;

use crate::app::App;
use crate::error::Error;

pub const MAX_FILES: usize = 100;
pub const MAX_FILE_SIZE: usize = 50 << 20;
pub const MAX_TOTAL_SIZE: usize = 500 << 20;
const MAX_FILENAME: usize = 255;

/// Why a file was not taken. `E` is a failure of whatever supplies its bytes.
#[derive(Debug, thiserror::Error)]
pub enum Rejection<E> {
    #[error("'{0}' is not in a format that can be read. These are: {formats}.", formats = Format::ALL.map(Format::label).join(", "))]
    Format(String),
    #[error("'{0}' is larger than {limit} MiB.", limit = MAX_FILE_SIZE >> 20)]
    FileTooLarge(String),
    #[error("The files are larger than {} MiB in all.", MAX_TOTAL_SIZE >> 20)]
    TotalTooLarge,
    #[error(transparent)]
    Input(E),
    #[error(transparent)]
    Store(#[from] citewell_store::Error),
}

/// The last component of a path, as safe text of a length that file systems take.
fn sanitize(filename: &str) -> String {
    let last = filename.rsplit(['/', '\\']).next().unwrap_or_default();
    let name: String = last.chars().filter(|c| !c.is_control()).nfc().collect();
    let (stem, extension) = name.split_at(name.rfind('.').filter(|dot| name.len() - dot <= 16).unwrap_or(name.len()));
    format!("{}{extension}", &stem[..stem.floor_char_boundary(MAX_FILENAME - extension.len())])
}

/// The name by which an upload is replaced, from its folders and its file name.
pub fn path_of(components: &[impl AsRef<str>]) -> String {
    components.iter().map(|component| sanitize(component.as_ref())).collect::<Vec<_>>().join("/")
}

/// Files that are stored but not yet queued. If it is dropped, so are they.
pub struct Upload {
    app: Arc<App>,
    documents: Vec<NewDocument>,
    size: usize,
}

impl Upload {
    pub fn new(app: Arc<App>) -> Self {
        Self { app, documents: Vec::new(), size: 0 }
    }

    pub fn files(&self) -> usize {
        self.documents.len()
    }

    /// Whether any one more file is sure to fit.
    pub fn has_room(&self) -> bool {
        self.files() < MAX_FILES && self.size + MAX_FILE_SIZE <= MAX_TOTAL_SIZE
    }

    /// `components` end with the file's name. Folders before it tell the file from others of that name.
    pub async fn add<E>(
        &mut self,
        components: &[impl AsRef<str>],
        content: impl Stream<Item = Result<Bytes, E>>,
    ) -> Result<(), Rejection<E>> {
        let path = path_of(components);
        let filename = sanitize(&path);
        let mut digest = Sha256::new();
        let Some(format) = Format::from_filename(&filename) else { return Err(Rejection::Format(filename)) };
        let id = DocumentId::generate();
        let (mut copy, mut content, mut size) = (self.app.store.copies().writer(&id), pin!(content), 0);
        while let Some(piece) = content.next().await {
            size += piece.as_ref().map_or(0, Bytes::len);
            let rejection = match piece {
                Err(error) => Rejection::Input(error),
                Ok(_) if size > MAX_FILE_SIZE => Rejection::FileTooLarge(filename),
                Ok(_) if self.size + size > MAX_TOTAL_SIZE => Rejection::TotalTooLarge,
                Ok(piece) => {
                    digest.update(&piece);
                    copy.write(piece).await?;
                    continue;
                }
            };
            copy.abort().await?;
            return Err(rejection);
        }
        copy.finish().await?;
        self.size += size;
        self.documents.push(NewDocument {
            id,
            filename,
            format: format.extension().into(),
            charset: None,
            title: None,
            upload: Some(Uploaded { path, digest: HEXLOWER.encode(&digest.finalize()), replaces: true }),
        });
        Ok(())
    }

    /// Lets the earlier uploads stay whose paths pass `test`, among those of the files added so far.
    pub fn keep_namesakes(&mut self, test: impl Fn(&str) -> bool) {
        for upload in self.documents.iter_mut().filter_map(|document| document.upload.as_mut()) {
            upload.replaces &= !test(&upload.path);
        }
    }

    /// Queues the files. The job's request is the list of their ids, in the order in which they were added.
    pub async fn submit(
        mut self,
        access: &Access,
        namespace: String,
        idempotency_key: Option<String>,
        reserved: bool,
    ) -> Result<Submitted, Error> {
        let request = serde_json::to_value(self.documents.iter().map(|document| &document.id).collect::<Vec<_>>())?;
        // A commit whose answer is lost may still have happened, so from here on only the sweep may drop the copies.
        let documents = std::mem::take(&mut self.documents);
        let job = NewJob { namespace, kind: JobKind::Upload, request, documents, idempotency_key, reserved };
        let submitted = self.app.store.submit(access, &job).await?;
        if submitted.repeated {
            self.documents = job.documents;
        }
        self.app.jobs_changed.notify_one();
        Ok(submitted)
    }
}

impl Drop for Upload {
    fn drop(&mut self) {
        let (app, ids) = (self.app.clone(), self.documents.drain(..).map(|document| document.id).collect::<Vec<_>>());
        if !ids.is_empty() {
            tokio::spawn(async move { app.store.copies().delete(&ids).await });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn filenames_lose_folders_and_control_characters_but_keep_their_extension() {
        assert_eq!(sanitize("C:\\forms\\re\u{301}su\tme\u{301}.pdf"), "résumé.pdf");
        assert_eq!(sanitize("a/手数料.xlsx"), "手数料.xlsx");
        assert_eq!(sanitize(&format!("{}.docx", "ñ".repeat(300))), format!("{}.docx", "ñ".repeat(125)));
    }
}
