//! Files and folders that only this user may read.

use std::fs::{DirBuilder, File, OpenOptions};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::Path;

use crate::error::Result;

pub(crate) fn private_folder(path: &Path) -> Result<()> {
    Ok(DirBuilder::new().recursive(true).mode(0o700).create(path)?)
}

pub(crate) fn private_file(path: &Path) -> Result<File> {
    Ok(OpenOptions::new().write(true).create(true).truncate(false).mode(0o600).open(path)?)
}
