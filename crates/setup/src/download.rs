//! Chrome for Testing's headless shell, at one version whose digests are known.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, ensure};
use aws_lc_rs::digest;
use cloche_process::say;
use url::Url;

const SOURCE: &str = "https://storage.googleapis.com/chrome-for-testing-public";
const VERSION: &str = "156.0.8078.4";
const SILENCE_DEADLINE: Duration = Duration::from_secs(60);
const DEADLINE: Duration = Duration::from_secs(3600);

pub struct Build {
    pub platform: &'static str,
    /// Of the archive, as is `sha256`.
    pub bytes: u64,
    pub sha256: String,
}

impl Build {
    /// The one for this machine, if Google makes one.
    pub fn pinned() -> Option<Self> {
        let (platform, bytes, sha256) = match (std::env::consts::OS, std::env::consts::ARCH) {
            _ if cfg!(target_env = "musl") => return None,
            ("linux", "x86_64") => (
                "linux64",
                125_797_539,
                "c3e50596aef52c58f8fda3c6b3411c33d34c88b177b3ed1c2243359fd3b8ba20",
            ),
            ("linux", "aarch64") => (
                "linux-arm64",
                125_711_061,
                "81ab9d4d3c301dc5fdfb6c541b9e6632b16fc819a6a854460f40a76fe2b2c476",
            ),
            ("macos", "aarch64") => (
                "mac-arm64",
                103_778_487,
                "94e4337b70cbc5638f0935fbc46b9f242bc7416f657e3fbe924baf348404b53d",
            ),
            ("macos", "x86_64") => (
                "mac-x64",
                109_130_614,
                "8a9e4a32ba5b1a796f8b16d01896e355cf6662544d9743296394fd999d782331",
            ),
            _ => return None,
        };
        Some(Self { platform, bytes, sha256: sha256.into() })
    }

    /// Of the archive, and of the one folder in it.
    pub fn name(&self) -> String {
        format!("chrome-headless-shell-{}", self.platform)
    }

    fn folder(&self, cache: &Path) -> PathBuf {
        cache.join(format!("{}-{VERSION}", self.name()))
    }

    pub fn program(&self, cache: &Path) -> PathBuf {
        self.folder(cache).join("chrome-headless-shell")
    }

    /// It appears in the cache whole and known to run, or not at all.
    pub async fn install(&self, mirror: Option<&Url>, cache: &Path) -> anyhow::Result<PathBuf> {
        let source = mirror.map_or(SOURCE, Url::as_str).trim_end_matches('/');
        let url: Url =
            format!("{source}/{VERSION}/{}/{}.zip", self.platform, self.name()).parse()?;
        let (host, folder) = (url.host_str().unwrap_or_default(), self.folder(cache));
        say(format_args!(
            "Downloading Chrome for Testing {VERSION} ({} MB) from {host} into {}",
            self.bytes / 1_000_000,
            folder.display()
        ));
        let draft = std::fs::create_dir_all(cache).and_then(|()| tempfile::tempdir_in(cache));
        let draft = draft.with_context(|| format!("cannot write in {}", cache.display()))?;
        let (archive, target) = (self.fetch(url, draft.path()).await?, draft.path().to_owned());
        tokio::task::spawn_blocking(|| zip::ZipArchive::new(archive)?.extract(target)).await??;
        let unpacked = draft.path().join(self.name());
        crate::make_runnable(&unpacked.join("chrome-headless-shell")).await?;
        match std::fs::rename(unpacked, &folder) {
            // Another Cloche may have been quicker.
            Err(cause) if !self.program(cache).exists() => Err(cause.into()),
            _ => Ok(self.program(cache)),
        }
    }

    async fn fetch(&self, url: Url, folder: &Path) -> anyhow::Result<File> {
        let client = reqwest::Client::builder().read_timeout(SILENCE_DEADLINE).timeout(DEADLINE);
        let answer = client.build()?.get(url).send().await.and_then(|it| it.error_for_status());
        // A mirror's address may hold a password.
        let mut response = answer.map_err(reqwest::Error::without_url)?;
        let (mut file, mut hash) =
            (tempfile::tempfile_in(folder)?, digest::Context::new(&digest::SHA256));
        let (mut received, mut tenths) = (0, 0);
        while let Some(piece) = response.chunk().await.map_err(reqwest::Error::without_url)? {
            received += piece.len() as u64;
            ensure!(received <= self.bytes, "the download is larger than the pinned one");
            hash.update(&piece);
            file.write_all(&piece)?;
            if received * 10 / self.bytes > tenths {
                tenths = received * 10 / self.bytes;
                say(format_args!("  {}%", tenths * 10));
            }
        }
        let found = hex::encode(hash.finish());
        ensure!(
            found == self.sha256,
            "the download's SHA-256 is {found}, and must be {}",
            self.sha256
        );
        Ok(file)
    }
}
