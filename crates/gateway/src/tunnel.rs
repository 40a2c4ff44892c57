//! The file by which `cloche tunnel` tells the gateway of its state.

use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use tokio::io::AsyncReadExt;
use tokio::sync::watch;

const BETWEEN_READS: Duration = Duration::from_millis(500);
/// A tunnel that was killed cannot say so, and so one that lives keeps writing its state.
const STALE_AFTER: Duration = Duration::from_secs(30);
const MAX_BYTES: u64 = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TunnelState {
    Up,
    Down,
    /// The bastion opened the port to more than was asked, so the tunnel was closed.
    Exposed,
}

impl TunnelState {
    pub(crate) fn word(self) -> &'static str {
        match self {
            Self::Up => "up",
            Self::Down => "down",
            Self::Exposed => "exposed",
        }
    }

    /// Replaces the file whole, so that no reader finds it empty.
    pub async fn write(self, file: &Path) -> io::Result<()> {
        let draft = file.with_added_extension("new");
        tokio::fs::write(&draft, format!("{}\n", self.word())).await?;
        tokio::fs::rename(draft, file).await
    }

    async fn read(file: &Path) -> Option<Self> {
        let file = tokio::fs::File::open(file).await.ok()?;
        let age = file.metadata().await.ok()?.modified().ok()?.elapsed().unwrap_or_default();
        let mut word = String::new();
        file.take(MAX_BYTES).read_to_string(&mut word).await.ok()?;
        let known = [Self::Up, Self::Exposed].into_iter().find(|it| it.word() == word.trim());
        known.filter(|_| age < STALE_AFTER)
    }

    /// Reads the file for as long as the receiver lives. What cannot be read is down.
    pub fn follow(file: PathBuf) -> watch::Receiver<Self> {
        let (state, followed) = watch::channel(Self::Down);
        tokio::spawn(async move {
            while state.send(Self::read(&file).await.unwrap_or(Self::Down)).is_ok() {
                tokio::time::sleep(BETWEEN_READS).await;
            }
        });
        followed
    }
}
