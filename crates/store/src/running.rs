//! What the gateways of one data folder share with `cloche dashboard`.

use std::fs::File;
use std::io::{self, ErrorKind, Write};
use std::path::PathBuf;

use tempfile::NamedTempFile;

use crate::{DataFolder, fresh_key, read_text};

const LISTING_PREFIX: &str = "running-gateway.";

/// Made on first use.
pub fn operator_token(folder: &DataFolder) -> io::Result<String> {
    folder.make()?;
    let path = folder.operator_token();
    if !path.exists() {
        // Whole or not at all, since several processes may start at once.
        let mut file = NamedTempFile::new_in(folder.path())?;
        writeln!(file, "{}", fresh_key())?;
        match file.persist_noclobber(&path).map_err(|it| it.error) {
            Err(cause) if cause.kind() != ErrorKind::AlreadyExists => return Err(cause),
            _ => {}
        }
    }
    read_text(&path)
}

pub struct Gateway {
    pub url: String,
    pub operator_token: Option<String>,
}

/// A private file that is locked while its gateway runs.
pub struct Listing {
    _file: NamedTempFile,
}

pub fn add(folder: &DataFolder, gateway: &Gateway) -> io::Result<Listing> {
    folder.make()?;
    gateways(folder);
    let mut file = NamedTempFile::with_prefix_in(LISTING_PREFIX, folder.path())?;
    file.as_file().lock()?;
    write!(file, "{} {}", gateway.url, gateway.operator_token.as_deref().unwrap_or_default())?;
    Ok(Listing { _file: file })
}

/// The newest first. Removes the files of those that were killed.
pub fn gateways(folder: &DataFolder) -> Vec<Gateway> {
    let read = |path: PathBuf| {
        let (file, text) = (File::open(&path).ok()?, std::fs::read_to_string(&path).ok()?);
        // An empty one is about to be locked.
        let (url, token) = text.split_once(' ')?;
        if file.try_lock_shared().is_ok() {
            let _ = std::fs::remove_file(path);
            return None;
        }
        let operator_token = (!token.is_empty()).then(|| token.to_owned());
        Some((
            file.metadata().ok()?.modified().ok()?,
            Gateway { url: url.to_owned(), operator_token },
        ))
    };
    let entries = folder.path().read_dir().into_iter().flatten().flatten();
    let entries = entries.filter(|it| it.file_name().to_string_lossy().starts_with(LISTING_PREFIX));
    let mut all = Vec::from_iter(entries.filter_map(|entry| read(entry.path())));
    all.sort_by_key(|(started, _)| *started);
    all.into_iter().rev().map(|(_, gateway)| gateway).collect()
}
