//! Where Chromium is installed.

use std::path::{Path, PathBuf};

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
        "Chromium is not installed. Install it with:\n\n    {}\n\nor give --chromium the path of Chromium or Chrome",
        install_command()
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
        None => CANDIDATES
            .iter()
            .find_map(|name| which::which(name).ok())
            .ok_or(NoChromium::NotInstalled),
    }
}

/// The same for a browser with a window.
pub fn find_full_chromium(given: Option<&Path>) -> Result<PathBuf, NoChromium> {
    let is_full = |path: &&Path| {
        !path.file_name().is_some_and(|name| name.to_string_lossy().contains("headless"))
    };
    let mut programs = given.into_iter().chain(CANDIDATES.map(Path::new)).filter(is_full);
    programs.find_map(|name| which::which(name).ok()).ok_or(NoChromium::OnlyHeadless)
}

fn install_command() -> &'static str {
    if cfg!(target_os = "macos") {
        return "brew install --cask google-chrome";
    }
    install_command_for(&std::fs::read_to_string("/etc/os-release").unwrap_or_default())
}

fn install_command_for(os_release: &str) -> &'static str {
    let ids = os_release
        .lines()
        .filter_map(|line| line.strip_prefix("ID=").or(line.strip_prefix("ID_LIKE=")));
    let known = ids.flat_map(|ids| ids.trim_matches('"').split(' ')).find_map(|id| match id {
        // Ubuntu's own Chromium is a snap, which cannot see our private folder.
        "ubuntu" => Some(
            "curl -LO https://dl.google.com/linux/direct/google-chrome-stable_current_amd64.deb \
             && sudo apt-get install -y ./google-chrome-stable_current_amd64.deb",
        ),
        "fedora" | "rhel" => Some("sudo dnf install -y chromium"),
        "arch" => Some("sudo pacman -S chromium"),
        "alpine" => Some("sudo apk add chromium"),
        "suse" | "opensuse" => Some("sudo zypper install -y chromium"),
        _ => None,
    });
    known.unwrap_or(
        "sudo apt-get update && sudo apt-get install -y chromium-headless-shell chromium-sandbox",
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_install_command_fits_the_distribution() {
        assert!(
            install_command_for("ID=debian\n")
                .ends_with("chromium-headless-shell chromium-sandbox")
        );
        assert!(
            install_command_for("ID=linuxmint\nID_LIKE=\"ubuntu debian\"\n")
                .contains("google-chrome")
        );
        assert_eq!(
            install_command_for("ID=\"rocky\"\nID_LIKE=\"rhel centos\"\n"),
            "sudo dnf install -y chromium"
        );
    }
}
