//! Tells live processes from dead ones, so that a restart need not wait for leases to lapse.
//!
//! Each process holds a lock on a file named after itself. The system drops that lock however the process ends.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use crate::sql::sql;
use crate::{Error, Result, Store};

pub(crate) struct Owner {
    pub id: String,
    folder: PathBuf,
    _lock: File,
}

impl Owner {
    pub fn register(data_dir: &Path) -> Result<Self> {
        let (id, folder) = (uuid::Uuid::new_v4().to_string(), data_dir.join("processes"));
        let lock = || -> io::Result<File> {
            fs::create_dir_all(&folder)?;
            // Locked before it enters the folder, so that nobody takes it for dead.
            let draft = data_dir.join(&id);
            let file = File::create(&draft)?;
            file.lock()?;
            fs::rename(draft, folder.join(&id))?;
            Ok(file)
        };
        Ok(Self { _lock: lock().map_err(Error::at(&folder))?, id, folder })
    }

    fn dead(&self) -> io::Result<Vec<String>> {
        let is_dead = |path: PathBuf| File::open(path).is_ok_and(|file| file.try_lock().is_ok());
        let files = fs::read_dir(&self.folder)?.flatten().filter(|entry| is_dead(entry.path()));
        Ok(files.filter_map(|entry| entry.file_name().into_string().ok()).collect())
    }
}

impl Store {
    /// Frees the jobs and deliveries of processes that used this data folder and have ended.
    pub async fn release_dead_owners(&self) -> Result<()> {
        for dead in self.owner.dead().map_err(Error::at(&self.owner.folder))? {
            let mut tx = self.db.write().await?;
            tx.execute(sql!("UPDATE jobs SET lease_until = 0 WHERE status = 'processing' AND owner = $1", dead))
                .await?;
            tx.execute(sql!("UPDATE deliveries SET due_at = 0 WHERE status = 'pending' AND owner = $1", dead)).await?;
            tx.commit().await?;
            // Another process may have been quicker.
            fs::remove_file(self.owner.folder.join(dead)).ok();
        }
        Ok(())
    }
}
