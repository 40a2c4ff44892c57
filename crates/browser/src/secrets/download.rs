//! Typed values in a file that a site sends.

use std::fs;
use std::io::{self, Read};
use std::path::Path;

use cloche_protocol::{Code, Failure};

use super::{OVERLAP_BYTES, Redactor};

const MAX_REWRITTEN_BYTES: u64 = 16 << 20;
const PIECE_BYTES: u64 = 1 << 20;

/// Rewrites a text file. Any other would be damaged by that, so one that holds a value is refused.
pub fn scrub_download(path: &Path, redactor: &Redactor) -> Result<(), Failure> {
    if redactor.is_idle() {
        return Ok(());
    }
    match make_clean(path, redactor) {
        Ok(true) => Ok(()),
        Ok(false) => Err(Failure::new(
            Code::BlockedByPolicy,
            "the file holds a typed secret or password that cannot be taken out, so it was not kept.",
        )),
        Err(error) => {
            Err(Failure::new(Code::Unavailable, format!("the file cannot be checked: {error}.")))
        }
    }
}

fn make_clean(path: &Path, redactor: &Redactor) -> io::Result<bool> {
    if fs::metadata(path)?.len() <= MAX_REWRITTEN_BYTES
        && let Ok(text) = String::from_utf8(fs::read(path)?)
        && !text.contains('\0')
        && !text.starts_with("%PDF")
    {
        // A short password that the agent knows is not worth a changed figure in a report.
        let without_secrets =
            Redactor { typed: Default::default(), ..redactor.clone() }.text(&text);
        fs::write(path, redactor.distinctive().text(&without_secrets))?;
        return Ok(true);
    }
    let (mut file, mut window) = (fs::File::open(path)?, Vec::new());
    while file.by_ref().take(PIECE_BYTES).read_to_end(&mut window)? > 0 {
        // Without its zeros, UTF-16 reads as ASCII.
        window.retain(|byte| *byte != 0);
        if !redactor.distinctive().find(&String::from_utf8_lossy(&window)).is_empty() {
            return Ok(false);
        }
        window.drain(..window.len().saturating_sub(OVERLAP_BYTES));
    }
    Ok(true)
}
