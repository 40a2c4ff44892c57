//! The text of a PDF. A hostile file could exhaust the parser, so it runs in a process of its own.

use std::io::{self, Write};
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use cloche_protocol::{Code, Failure};
use rustix::process::{Resource, Rlimit, setrlimit};
use tokio::process::Command;

const MAX_MEMORY_BYTES: u64 = 1 << 30;
const MAX_TEXT_BYTES: usize = 8 * 1024 * 1024;

/// The body of the hidden command `cloche pdf-text FILE`.
pub fn print_pdf_text(file: &Path) -> io::Result<()> {
    // macOS refuses this limit. The caller's deadline still holds there.
    let _ = setrlimit(
        Resource::Data,
        Rlimit { current: Some(MAX_MEMORY_BYTES), maximum: Some(MAX_MEMORY_BYTES) },
    );
    let pages = pdf_extract::extract_text_by_pages(file).map_err(io::Error::other)?;
    let text = pages.iter().map(|page| page.trim()).collect::<Vec<_>>().join("\n\n");
    io::stdout().write_all(&text.as_bytes()[..text.floor_char_boundary(MAX_TEXT_BYTES)])
}

pub async fn text_of(file: &Path, within: Duration) -> Result<String, Failure> {
    let unreadable = |cause: &str| {
        Failure::new(Code::NotActionable, format!("the PDF cannot be read: {cause}."))
    };
    let program = std::env::current_exe().map_err(|error| unreadable(&error.to_string()))?;
    let mut command = Command::new(program);
    command.arg("pdf-text").arg(file).env_clear().stdin(Stdio::null()).kill_on_drop(true);
    match tokio::time::timeout(within, command.output()).await {
        Ok(Ok(output)) if output.status.success() => {
            match String::from_utf8_lossy(&output.stdout).trim() {
                "" => Err(unreadable("it holds no text, so it may be a scan")),
                text => Ok(text.to_owned()),
            }
        }
        Ok(Ok(_)) => Err(unreadable("it is damaged, locked with a password, or too large")),
        Ok(Err(error)) => Err(unreadable(&error.to_string())),
        Err(_) => Err(unreadable(&format!("it takes longer than {within:?}"))),
    }
}
