//! Where Chromium is installed.

use std::ffi::OsStr;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

const MAX_SCRIPT_BYTES: u64 = 16 * 1024;

/// The headless shell comes first: it starts sooner, is smaller, and calls no update hosts.
const CANDIDATES: [&str; 8] = [
    "chromium-headless-shell",
    "chrome-headless-shell",
    "chromium",
    "google-chrome-stable",
    "google-chrome",
    "chromium-browser",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
];

#[derive(Debug, thiserror::Error)]
pub enum NoChromium {
    #[error("{} is not a program that can be run. Give --chromium the path of Chromium or Chrome, or leave it out", .0.display())]
    NotAProgram(PathBuf),
    #[error(
        "Chromium is not installed. `cloche serve` gets it, or give --chromium the path of Chromium or Chrome"
    )]
    NotInstalled,
    #[error(
        "a headed session needs full Chromium or Chrome, and the headless shell has no window. On Debian, install chromium"
    )]
    OnlyHeadless,
}

/// The given program if there is one, and otherwise the best that is installed.
pub fn find_chromium(given: Option<&Path>) -> Result<PathBuf, NoChromium> {
    match given {
        Some(path) => which::which(path).map_err(|_| NoChromium::NotAProgram(path.to_owned())),
        None => CANDIDATES.iter().find_map(usable).ok_or(NoChromium::NotInstalled),
    }
}

/// The same for a browser with a window.
pub fn find_full_chromium(given: Option<&Path>) -> Result<PathBuf, NoChromium> {
    let is_full = |path: &&Path| {
        !path.file_name().is_some_and(|name| name.to_string_lossy().contains("headless"))
    };
    let mut programs = given.into_iter().chain(CANDIDATES.map(Path::new)).filter(is_full);
    programs.find_map(usable).ok_or(NoChromium::OnlyHeadless)
}

fn usable(name: impl AsRef<OsStr>) -> Option<PathBuf> {
    which::which_all(name).ok()?.find(|program| !is_snap(program))
}

/// A snap cannot see our private folder. Ubuntu's `chromium-browser` is a script that starts one.
fn is_snap(program: &Path) -> bool {
    let mut script = String::new();
    let _ =
        File::open(program).and_then(|it| it.take(MAX_SCRIPT_BYTES).read_to_string(&mut script));
    program.canonicalize().is_ok_and(|it| it.ends_with("snap")) || script.contains("/snap/bin/")
}
