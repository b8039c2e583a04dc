//! The stored copy of each document, in a folder or an S3 bucket, under the installation's id.

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use futures::stream::{self, BoxStream, StreamExt, TryStreamExt};
use object_store::aws::{AmazonS3, AmazonS3Builder, AmazonS3ConfigKey};
use object_store::buffered::BufWriter;
use object_store::local::LocalFileSystem;
use object_store::path::Path;
use object_store::{ObjectStore, ObjectStoreExt, RetryConfig};
use tokio::io::AsyncWriteExt;
use url::Url;

use crate::{DocumentId, Error, Location, Result, Store, Timestamp, migrate};

/// The smallest part that S3 takes, and so the most of an upload that is held in memory twice over.
const PART_SIZE: usize = 5 << 20;
const MARKER: &str = "installation";
/// Selects the ids that have a stored copy.
pub(crate) const WITH_COPIES: &str = "SELECT id FROM documents UNION ALL SELECT id FROM replaced_files";

/// The folder or bucket.
pub struct Copies {
    objects: Arc<dyn ObjectStore>,
    prefix: Path,
    place: String,
}

fn bucket(url: &Url) -> Result<AmazonS3> {
    // The default of three minutes would leave an upload's client waiting through an outage.
    let retry = RetryConfig { retry_timeout: Duration::from_secs(10), ..RetryConfig::default() };
    let mut bucket = AmazonS3Builder::from_env().with_url(url.as_str()).with_retry(retry);
    if bucket.get_config_value(&AmazonS3ConfigKey::Endpoint).is_some_and(|endpoint| endpoint.starts_with("http://")) {
        // Such an endpoint is on the operator's own network, and unencrypted documents must not go to `HTTP_PROXY`.
        // The library can be kept from that variable only by a proxy that applies to nothing.
        bucket =
            bucket.with_allow_http(true).with_proxy_url("http://none.invalid").with_proxy_excludes("*,0.0.0.0/0,::/0");
    }
    Ok(bucket.build()?)
}

impl Copies {
    pub(crate) fn open(location: &Location, installation: &str) -> Result<Self> {
        let unsupported = || Error::UnsupportedUrl("--blob-url must be s3://BUCKET[/PREFIX] or file:///FOLDER");
        let url = location.blob_url.as_deref().map(Url::parse).transpose().map_err(|_| unsupported())?;
        let folder = match url {
            None => location.data_dir.join("copies"),
            Some(url) if url.scheme() == "file" => url.to_file_path().map_err(|()| unsupported())?,
            Some(url) if url.scheme() == "s3" => {
                let prefix = Path::from_url_path(url.path()).map_err(|_| unsupported())?.join(installation);
                return Ok(Self { objects: Arc::new(bucket(&url)?), prefix, place: url.into() });
            }
            Some(_) => return Err(unsupported()),
        };
        std::fs::create_dir_all(&folder).map_err(Error::at(&folder))?;
        let objects = Arc::new(LocalFileSystem::new_with_prefix(&folder)?.with_fsync(true));
        Ok(Self { objects, prefix: Path::from(installation), place: folder.display().to_string() })
    }

    fn path(&self, name: &str) -> Path {
        self.prefix.clone().join(name)
    }

    /// Stores a copy durably.
    pub async fn put(&self, id: &DocumentId, bytes: Bytes) -> Result<()> {
        self.objects.put(&self.path(id.as_str()), bytes.into()).await?;
        Ok(())
    }

    /// Starts a copy that is written piece by piece.
    pub fn writer(&self, id: &DocumentId) -> CopyWriter {
        let writer = BufWriter::with_capacity(self.objects.clone(), self.path(id.as_str()), PART_SIZE);
        CopyWriter(writer.with_max_concurrency(1))
    }

    /// Reads a whole copy.
    pub async fn get(&self, id: &DocumentId) -> Result<Bytes> {
        Ok(self.objects.get(&self.path(id.as_str())).await?.bytes().await?)
    }

    /// Reads a copy piece by piece. Also returns its size.
    pub async fn stream(&self, id: &DocumentId) -> Result<(u64, BoxStream<'static, Result<Bytes>>)> {
        let found = self.objects.get(&self.path(id.as_str())).await?;
        Ok((found.meta.size, found.into_stream().err_into().boxed()))
    }

    /// Deletes copies that no row names. One that is already gone is no error.
    pub async fn delete(&self, ids: &[DocumentId]) -> Result<()> {
        let paths: Vec<_> = ids.iter().map(|id| Ok(self.path(id.as_str()))).collect();
        let mut results = self.objects.delete_stream(stream::iter(paths).boxed()).err_into::<Error>();
        while let Some(result) = results.next().await {
            result.map(drop).or_else(|error| if error.is_missing_copy() { Ok(()) } else { Err(error) })?;
        }
        Ok(())
    }

    pub(crate) async fn written_before(&self, moment: Timestamp) -> Result<Vec<DocumentId>> {
        let old = self.objects.list(Some(&self.prefix)).try_filter_map(|object| async move {
            let name = object.location.filename().filter(|name| *name != MARKER);
            let is_old = object.last_modified.timestamp_millis() < moment.0;
            Ok(name.filter(|_| is_old).map(|name| DocumentId::from(name.to_owned())))
        });
        Ok(old.try_collect().await?)
    }
}

/// A copy that is being written. It does not exist until it is finished.
pub struct CopyWriter(BufWriter);

impl CopyWriter {
    /// Adds a piece.
    pub async fn write(&mut self, bytes: Bytes) -> Result<()> {
        Ok(self.0.put(bytes).await?)
    }

    /// Makes the copy durable.
    pub async fn finish(mut self) -> Result<()> {
        let failed = |error| object_store::Error::Generic { store: "writer", source: Box::new(error) };
        Ok(self.0.shutdown().await.map_err(failed)?)
    }

    /// Gives up, and frees the parts that a bucket would otherwise keep.
    pub async fn abort(mut self) -> Result<()> {
        Ok(self.0.abort().await?)
    }
}

impl Store {
    /// Makes sure that this node sees the same stored copies as every other that has used the database.
    /// The first to ask leaves a marker among them.
    pub async fn check_copies(&self) -> Result<()> {
        let (objects, marker) = (&self.copies.objects, self.copies.path(MARKER));
        let mut tx = self.db.write_alone().await?;
        if migrate::setting(&mut tx, "copies").await?.is_none() {
            objects.put(&marker, Bytes::from_static(b"citewell\n").into()).await?;
            migrate::set(&mut tx, "copies", "marked").await?;
        }
        tx.commit().await?;
        match objects.head(&marker).await {
            Err(object_store::Error::NotFound { .. }) => Err(Error::ForeignCopies(self.copies.place.clone())),
            found => Ok(found.map(drop)?),
        }
    }
}
