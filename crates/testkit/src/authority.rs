//! A private certificate authority, made with openssl as a company's would be.

use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

const NEW_KEY: &str = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -keyout tls.key -out tls.crt";

/// A folder with `tls.crt` and `tls.key`.
pub struct Certificate(TempDir);

pub struct Authority(pub Certificate);

impl Certificate {
    /// `names` is such as `DNS:localhost,IP:127.0.0.1`.
    pub fn self_signed(names: &str) -> Self {
        Self::make(&format!("-subj /CN=self -addext subjectAltName={names}"))
    }

    fn make(options: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let words = NEW_KEY.split(' ').chain(options.split(' '));
        let made = Command::new("openssl").args(words).current_dir(&folder).output().unwrap();
        assert!(made.status.success(), "{}", String::from_utf8_lossy(&made.stderr));
        Self(folder)
    }

    pub fn path(&self) -> PathBuf {
        self.0.path().join("tls.crt")
    }

    pub fn key_path(&self) -> PathBuf {
        self.0.path().join("tls.key")
    }

    pub fn folder(&self) -> &Path {
        self.0.path()
    }
}

impl Authority {
    pub fn generate() -> Self {
        Self(Certificate::make("-subj /CN=authority"))
    }

    pub fn issue(&self, names: &str) -> Certificate {
        Certificate::make(&format!(
            "-subj /CN=issued -addext subjectAltName={names} -addext basicConstraints=CA:FALSE -CA {} -CAkey {}",
            self.0.path().display(),
            self.0.key_path().display()
        ))
    }

    /// For `cloche serve`.
    pub fn flag(&self) -> String {
        format!("--ca-file={}", self.0.path().display())
    }
}
