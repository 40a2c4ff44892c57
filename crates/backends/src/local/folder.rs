//! A browser's folder, which holds its cookies in the clear.
//!
//! It is locked for as long as its process lives, so the next start knows which ones a killed
//! process has left.

use std::fs::{File, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::Duration;

use tokio::time::sleep;

/// Short, since Chromium puts a Unix socket inside.
const PREFIX: &str = "cloche-b.";

pub(super) struct Folder {
    pub path: PathBuf,
    _lock: File,
}

impl Folder {
    pub fn create(parent: &Path) -> io::Result<Self> {
        let private = Permissions::from_mode(0o700);
        let made =
            tempfile::Builder::new().prefix(PREFIX).permissions(private).tempdir_in(parent)?;
        let lock = File::open(made.path())?;
        lock.lock()?;
        Ok(Self { path: made.keep(), _lock: lock })
    }

    pub async fn remove(self) {
        // A Chromium that lost its parent may still be writing there.
        for _ in 0..10 {
            match tokio::fs::remove_dir_all(&self.path).await {
                Err(cause) if cause.kind() != io::ErrorKind::NotFound => {
                    sleep(Duration::from_millis(100)).await;
                }
                _ => return,
            }
        }
        tracing::warn!(folder = %self.path.display(), "cannot remove a session's folder");
    }

    /// An empty one may be about to be locked.
    fn abandoned(path: PathBuf) -> Option<Self> {
        let found = path.symlink_metadata().ok()?;
        if !found.is_dir() || found.uid() != rustix::process::geteuid().as_raw() {
            return None;
        }
        path.read_dir().ok()?.next()?.ok()?;
        let lock = File::open(&path).ok()?;
        lock.try_lock().ok()?;
        Some(Self { path, _lock: lock })
    }
}

pub(super) async fn remove_abandoned(parent: &Path) -> io::Result<()> {
    for entry in parent.read_dir()?.flatten() {
        if entry.file_name().to_string_lossy().starts_with(PREFIX)
            && let Some(folder) = Folder::abandoned(entry.path())
        {
            folder.remove().await;
        }
    }
    Ok(())
}
