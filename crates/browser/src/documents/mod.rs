//! A file as text. A hostile document could exhaust its parser, so that runs in a process of its own.

mod plain;
mod sheets;
mod word;

use std::error::Error;
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use cloche_protocol::{Code, Failure};
use rustix::process::{Resource, Rlimit, setrlimit};
use tokio::process::Command;
use zip::ZipArchive;

pub use self::plain::{charset_of, plain_text};

const MAX_MEMORY_BYTES: u64 = 1 << 30;
const MAX_TEXT_BYTES: usize = 8 * 1024 * 1024;
const MAX_UNPACKED_BYTES: u128 = 200 * 1024 * 1024;

type Parsed = Result<String, Box<dyn Error>>;

/// By its name, as a person's computer would go.
pub fn is_document(name: &str) -> bool {
    let name = name.to_lowercase();
    [".pdf", ".docx", ".xlsx", ".xlsm", ".ods"].iter().any(|end| name.ends_with(end))
}

/// The body of the hidden command `cloche document-text FILE`.
pub fn print_document_text(file: &Path) -> io::Result<()> {
    // macOS refuses this limit. The caller's deadline still holds there.
    let _ = setrlimit(
        Resource::Data,
        Rlimit { current: Some(MAX_MEMORY_BYTES), maximum: Some(MAX_MEMORY_BYTES) },
    );
    let text = parse(file).map_err(|error| io::Error::other(error.to_string()))?;
    let kept = &text[..text.floor_char_boundary(MAX_TEXT_BYTES)];
    let rest =
        if kept.len() < text.len() { "\n\n(The file goes on, past 8 MiB of text.)" } else { "" };
    write!(io::stdout(), "{kept}{rest}")
}

fn parse(file: &Path) -> Parsed {
    let mut start = [0; 2];
    File::open(file)?.read_exact(&mut start)?;
    if start != *b"PK" {
        let pages = pdf_extract::extract_text_by_pages(file)?;
        return Ok(Vec::from_iter(pages.iter().map(|page| page.trim())).join("\n\n"));
    }
    let mut archive = ZipArchive::new(File::open(file)?)?;
    if archive.decompressed_size().is_some_and(|size| size > MAX_UNPACKED_BYTES) {
        return Err("it unpacks to too much".into());
    }
    match archive.index_for_name(word::BODY) {
        Some(_) => word::text_of(&mut archive),
        None => sheets::text_of(file),
    }
}

/// In Markdown, with the first row as its head.
fn table(rows: impl Iterator<Item = Vec<String>>) -> String {
    let mut text = String::new();
    for row in rows {
        let cells = row
            .iter()
            .map(|it| Vec::from_iter(it.split_whitespace()).join(" ").replace('|', "\\|"));
        let rule = if text.is_empty() {
            format!("|{}\n", " --- |".repeat(row.len()))
        } else {
            String::new()
        };
        text += &format!("| {} |\n{rule}", Vec::from_iter(cells).join(" | "));
        if text.len() > MAX_TEXT_BYTES {
            break;
        }
    }
    text
}

pub async fn text_of(file: &Path, within: Duration) -> Result<String, Failure> {
    let unreadable = |cause: &str| {
        Failure::new(Code::NotActionable, format!("the document cannot be read: {cause}."))
    };
    let program = std::env::current_exe().map_err(|error| unreadable(&error.to_string()))?;
    let mut command = Command::new(program);
    command.arg("document-text").arg(file).env_clear().stdin(Stdio::null()).kill_on_drop(true);
    match tokio::time::timeout(within, command.output()).await {
        Ok(Ok(output)) if output.status.success() => {
            match String::from_utf8_lossy(&output.stdout).trim() {
                "" => Err(unreadable("it holds no text, so it may be a scan")),
                text => Ok(text.to_owned()),
            }
        }
        Ok(Ok(_)) => Err(unreadable(
            "it is damaged, locked with a password, or too large: over 200 MiB unpacked, or 1 GiB in memory",
        )),
        Ok(Err(error)) => Err(unreadable(&error.to_string())),
        Err(_) => Err(unreadable(&format!("it takes longer than {within:?}"))),
    }
}
