//! The processes that tests run against. Each ends when it is dropped.

#![expect(clippy::unwrap_used, reason = "in a test, a panic is the report")]

mod authority;
mod chrome;
pub mod cluster;
mod gateway;
mod node;
mod ocr;
pub mod servers;
mod site;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

pub use authority::{Authority, Certificate};
pub use chrome::UsersChrome;
pub use gateway::{Gateway, ToolResult, session_folders};
pub use node::{node, printed};
pub use ocr::read_picture;
pub use site::Site;

/// Long enough for a slow machine under load. Only a failing test waits this long.
pub const DEADLINE: Duration = Duration::from_secs(120);

pub const OPERATOR_TOKEN: &str = "the-operators-token";

/// For a test that counts a gateway's processes or folders, or whose browser is slow to start.
pub const NO_WARM_BROWSER: &str = "--warm-browsers=0";

pub fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// The binary under test. Of the developer's settings it sees only `CLOCHE_CHROMIUM`.
pub fn cloche() -> Command {
    // Cargo sets the variable, but a test binary may be run by hand.
    let by_hand = || repository().join("target/debug/cloche-e2e").into();
    let mut command =
        Command::new(std::env::var_os("CARGO_BIN_EXE_cloche-e2e").unwrap_or_else(by_hand));
    for (name, _) in std::env::vars() {
        let prefixes = ["CLOCHE_", "OPENAI_", "ANTHROPIC_", "GEMINI_"];
        if prefixes.iter().any(|it| name.starts_with(it)) && name != "CLOCHE_CHROMIUM" {
            command.env_remove(name);
        }
    }
    command.env_remove("HTTPS_PROXY").env_remove("https_proxy");
    // The default data folder is the developer's own.
    let beside_tests = std::env::current_exe().unwrap().with_file_name("data");
    std::fs::create_dir_all(&beside_tests).unwrap();
    let folder = tempfile::tempdir_in(beside_tests).unwrap();
    command.env("XDG_DATA_HOME", folder.path()).env("CLOCHE_OPERATOR_TOKEN", OPERATOR_TOKEN);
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
