//! Which local processes are alive. Each holds a file lock, which ends with it however it ends.

use std::fs::File;
use std::io::ErrorKind;
use std::path::PathBuf;
use std::time::Duration;

use crate::error::Result;
use crate::private::{private_file, private_folder};

pub(crate) struct Owner {
    pub id: String,
    folder: PathBuf,
    _lock: File,
}

impl Owner {
    pub fn claim(folder: PathBuf) -> Result<Self> {
        private_folder(&folder)?;
        let id = crate::fresh_id();
        let lock = private_file(&folder.join(&id))?;
        lock.lock()?;
        Ok(Self { id, folder, _lock: lock })
    }

    /// Whether `other` has a lock in this folder, held or not.
    pub fn knows(&self, other: &str) -> bool {
        self.folder.join(other).exists()
    }

    pub fn is_gone(&self, other: &str) -> bool {
        match File::open(self.folder.join(other)) {
            Ok(file) => file.try_lock_shared().is_ok(),
            Err(cause) => cause.kind() == ErrorKind::NotFound,
        }
    }

    /// Removes the locks of processes that are gone. A young file may be about to be locked.
    pub fn sweep(&self) -> Result<()> {
        for entry in std::fs::read_dir(&self.folder)?.flatten() {
            let age = entry.metadata().and_then(|it| it.modified()).map(|made| made.elapsed());
            if matches!(age, Ok(Ok(age)) if age > Duration::from_secs(60))
                && entry.file_name().to_str().is_some_and(|name| self.is_gone(name))
            {
                let _ = std::fs::remove_file(entry.path());
            }
        }
        Ok(())
    }
}
