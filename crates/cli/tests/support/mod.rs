//! The processes that end-to-end tests run against. Each ends when it is dropped.

#![allow(dead_code, unused_imports, reason = "each test binary uses its own part")]

mod chrome;
mod gateway;
mod node;
mod ocr;
mod site;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

pub use chrome::UsersChrome;
pub use gateway::{Gateway, ToolResult, session_folders};
pub use node::{node, printed};
pub use ocr::read_picture;
pub use site::Site;

/// Long enough for a slow machine under load. Only a failing test waits this long.
pub const DEADLINE: Duration = Duration::from_secs(120);

pub const OPERATOR_TOKEN: &str = "the-operators-token";

pub fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// The binary under test. Of the developer's settings it sees only `CLOCHE_CHROMIUM`.
pub fn cloche() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_cloche"));
    for (name, _) in std::env::vars() {
        let prefixes = ["CLOCHE_", "OPENAI_", "ANTHROPIC_", "GEMINI_"];
        if prefixes.iter().any(|it| name.starts_with(it)) && name != "CLOCHE_CHROMIUM" {
            command.env_remove(name);
        }
    }
    // The default data folder is the developer's own.
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    command.env("XDG_DATA_HOME", folder.path()).env("CLOCHE_OPERATOR_TOKEN", OPERATOR_TOKEN);
    // Most tests would pay for a browser that they never use, or wait for a refusal.
    command.env("CLOCHE_WARM_BROWSERS", "0").env("CLOCHE_QUEUE_LENGTH", "0");
    command
}

/// For plain HTTP. It trusts no certificate, since reading the system's takes longer than a call.
pub fn http() -> reqwest::Client {
    let _ = rustls::crypto::aws_lc_rs::default_provider().install_default();
    reqwest::Client::builder().no_proxy().tls_certs_only([]).timeout(DEADLINE).build().unwrap()
}

pub async fn eventually(what: &str, mut holds: impl AsyncFnMut() -> bool) {
    let started = Instant::now();
    while !holds().await {
        assert!(started.elapsed() < DEADLINE, "it never happened that {what}");
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
}

/// The ref on the first line of `text` that holds `needle` and a ref.
#[track_caller]
pub fn ref_of(text: &str, needle: &str) -> String {
    let lines = text.lines().filter(|line| line.contains(needle));
    let found = lines.filter_map(|line| line.split_once("[ref=")?.1.split(']').next()).next();
    found.unwrap_or_else(|| panic!("no ref for {needle} in:\n{text}")).to_owned()
}
