//! The data folder, and the settings that people save in files.

use std::io;
use std::path::{Path, PathBuf};

use crate::DatabaseUrl;

/// As an editor saved it: UTF-8 or UTF-16, with a byte order mark or not.
pub fn read_text(path: &Path) -> io::Result<String> {
    match encoding_rs::UTF_8.decode(&std::fs::read(path)?) {
        (text, _, false) => Ok(text.into_owned()),
        _ => Err(io::Error::new(io::ErrorKind::InvalidData, "it is not UTF-8 or UTF-16 text")),
    }
}

/// Where the store, and the key that is made on first run, are.
pub struct DataFolder(PathBuf);

impl DataFolder {
    pub fn find(given: Option<&Path>) -> io::Result<Self> {
        let absolute =
            |name| std::env::var_os(name).map(PathBuf::from).filter(|it| it.is_absolute());
        let users =
            absolute("XDG_DATA_HOME").or_else(|| Some(absolute("HOME")?.join(".local/share")));
        let folder = given.map(Path::to_owned).or(users.map(|it| it.join("cloche")));
        folder
            .map(Self)
            .ok_or_else(|| io::Error::other("there is no HOME to keep data in. Give --data-dir"))
    }

    pub fn store(&self) -> PathBuf {
        self.0.join("store")
    }

    pub fn key_file(&self) -> PathBuf {
        self.0.join("encryption.key")
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn operator_token(&self) -> PathBuf {
        self.0.join("operator.token")
    }

    /// For errors: where the store is, and the flag that says so.
    pub fn describe(&self, url: Option<&DatabaseUrl>) -> String {
        match url {
            Some(url) => format!("{url} (see --database-url)"),
            None => format!("{} (see --data-dir)", self.0.display()),
        }
    }

    pub fn make(&self) -> io::Result<()> {
        use std::os::unix::fs::DirBuilderExt;
        std::fs::DirBuilder::new().recursive(true).mode(0o700).create(&self.0)
    }
}
