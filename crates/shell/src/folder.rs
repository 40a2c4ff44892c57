//! What the calls from one working folder share. It is kept in the data folder, out of the project.

use std::fs::{self, DirBuilder};
use std::io::{ErrorKind, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use anyhow::Context;
use aws_lc_rs::digest::{SHA256, digest};
use cloche_services::sessions::Connection;
use cloche_store::DataFolder;
use tempfile::NamedTempFile;

const PICTURE_PREFIX: &str = "picture-";
const KEPT_PICTURES: usize = 20;

pub struct Folder(pub PathBuf);

impl Folder {
    pub(crate) fn current(data_dir: Option<&Path>) -> anyhow::Result<Self> {
        let (data, here) = (DataFolder::find(data_dir)?, std::env::current_dir()?);
        let hash = digest(&SHA256, here.as_os_str().as_encoded_bytes());
        let path =
            std::path::absolute(data.path())?.join("calls").join(hex::encode(&hash.as_ref()[..16]));
        let made = DirBuilder::new().recursive(true).mode(0o700).create(&path);
        made.with_context(|| format!("cannot write in {}", data.describe(None)))?;
        Ok(Self(path))
    }

    /// Its id names the folder's session, at whichever gateway is called.
    pub(crate) fn connection(&self) -> anyhow::Result<Connection> {
        let path = self.0.join("connection");
        if !path.exists() {
            // Whole or not at all, since several calls may be the first.
            let mut file = NamedTempFile::new_in(&self.0)?;
            file.write_all(Connection::generate().id().as_bytes())?;
            match file.persist_noclobber(&path).map_err(|it| it.error) {
                Err(cause) if cause.kind() != ErrorKind::AlreadyExists => return Err(cause.into()),
                _ => {}
            }
        }
        let connection = Connection::from_id(&fs::read_to_string(&path)?);
        connection.with_context(|| format!("{} is damaged. Remove it", path.display()))
    }

    /// Only the newest are kept.
    pub(crate) fn keep_picture(&self, extension: &str, bytes: &[u8]) -> anyhow::Result<PathBuf> {
        let path = self
            .0
            .join(format!("{PICTURE_PREFIX}{}.{extension}", UNIX_EPOCH.elapsed()?.as_micros()));
        fs::write(&path, bytes).with_context(|| format!("cannot write {}", path.display()))?;
        let mut names = Vec::from_iter(self.0.read_dir()?.flatten().map(|it| it.file_name()));
        names.retain(|name| name.to_string_lossy().starts_with(PICTURE_PREFIX));
        names.sort();
        for old in names.iter().rev().skip(KEPT_PICTURES) {
            let _ = fs::remove_file(self.0.join(old));
        }
        Ok(path)
    }
}
