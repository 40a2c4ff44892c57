//! Where sealed files lie: a folder, or a bucket.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::pin::pin;

use futures::{Stream, TryStreamExt};
use tokio::fs::File;
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use super::Bucket;
use crate::error::{Error, Result};
use crate::metrics;
use crate::private::private_file;

#[derive(Clone)]
pub(crate) enum Files {
    Folder(PathBuf),
    Bucket(Bucket),
}

/// Reads a file from its start to its end.
pub(super) enum Reader {
    Folder(File),
    Bucket { bucket: Bucket, id: String, offset: u64 },
}

impl Files {
    /// Replaces the file whole, or not at all.
    pub(super) async fn write(
        &self,
        id: &str,
        bytes: impl Stream<Item = Result<Vec<u8>>>,
    ) -> Result<()> {
        counted(match self {
            Self::Folder(folder) => write_file(&folder.join(checked(id)?), bytes).await,
            Self::Bucket(bucket) => bucket.write(checked(id)?, bytes).await,
        })
    }

    pub(super) async fn open(&self, id: &str) -> Result<Reader> {
        let id = checked(id)?.to_owned();
        counted(match self {
            Self::Folder(folder) => match File::open(folder.join(id)).await {
                Err(cause) if cause.kind() == ErrorKind::NotFound => Err(Error::FileMissing),
                file => file.map(Reader::Folder).map_err(Error::File),
            },
            Self::Bucket(bucket) => Ok(Reader::Bucket { bucket: bucket.clone(), id, offset: 0 }),
        })
    }

    pub(super) async fn remove(&self, id: &str) -> Result<()> {
        counted(match self {
            Self::Folder(folder) => {
                let path = folder.join(checked(id)?);
                remove_file(&draft_of(&path)).await.and(remove_file(&path).await)
            }
            Self::Bucket(bucket) => bucket.remove(checked(id)?).await,
        })
    }
}

impl Reader {
    /// Gives fewer bytes where the file ends.
    pub async fn read(&mut self, length: usize) -> Result<Vec<u8>> {
        counted(match self {
            Self::Folder(file) => {
                let mut bytes = Vec::with_capacity(length);
                let read = file.take(length as u64).read_to_end(&mut bytes).await;
                read.map(|_| bytes).map_err(Error::File)
            }
            // A request for each piece, so that a slow reader runs into no deadline.
            Self::Bucket { bucket, id, offset } => {
                let read = bucket.read(id, *offset, length as u64).await;
                read.inspect(|bytes| *offset += bytes.len() as u64)
            }
        })
    }
}

async fn write_file(path: &Path, bytes: impl Stream<Item = Result<Vec<u8>>>) -> Result<()> {
    let draft = draft_of(path);
    let write = async {
        let (mut file, mut bytes) = (File::from_std(private_file(&draft)?), pin!(bytes));
        file.set_len(0).await?;
        while let Some(more) = bytes.try_next().await? {
            file.write_all(&more).await?;
        }
        file.flush().await?;
        file.sync_all().await?;
        tokio::fs::rename(&draft, path).await?;
        Ok(File::open(path.with_file_name(".")).await?.sync_all().await?)
    };
    let written = write.await;
    if written.is_err() {
        let _ = remove_file(&draft).await;
    }
    written
}

fn draft_of(path: &Path) -> PathBuf {
    path.with_extension("draft")
}

async fn remove_file(path: &Path) -> Result<()> {
    match tokio::fs::remove_file(path).await {
        Err(cause) if cause.kind() != ErrorKind::NotFound => Err(cause.into()),
        _ => Ok(()),
    }
}

fn checked(id: &str) -> Result<&str> {
    match !id.is_empty() && id.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        true => Ok(id),
        false => Err(Error::Garbled("an artifact's id is none".into())),
    }
}

fn counted<T>(outcome: Result<T>) -> Result<T> {
    if let Err(Error::File(_) | Error::FileMissing | Error::FileRefused(_) | Error::Bucket(_)) =
        outcome
    {
        metrics::count_error("artifacts");
    }
    outcome
}
