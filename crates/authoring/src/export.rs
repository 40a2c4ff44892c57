//! Reads audit events that were exported as JSON Lines.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use anyhow::{Context, ensure};
use cloche_store::Event;
use encoding_rs_io::DecodeReaderBytes;

const MAX_LINE_BYTES: u64 = 1024 * 1024;

/// The path `-` is standard input.
pub fn read_export(path: &Path, each: impl FnMut(Event)) -> anyhow::Result<()> {
    let read = match path.to_str() {
        Some("-") => read_lines(io::stdin().lock(), each),
        _ => File::open(path).map_err(Into::into).and_then(|file| read_lines(file, each)),
    };
    read.with_context(|| format!("cannot read {}", path.display()))
}

fn read_lines(source: impl Read, mut each: impl FnMut(Event)) -> anyhow::Result<()> {
    let mut source = BufReader::new(DecodeReaderBytes::new(source));
    for number in 1_u64.. {
        let mut line = String::new();
        let length = source.by_ref().take(MAX_LINE_BYTES).read_line(&mut line)? as u64;
        ensure!(length < MAX_LINE_BYTES, "line {number} is over 1 MiB");
        match line.trim() {
            "" if length == 0 => break,
            "" => {}
            line => each(serde_json::from_str(line).with_context(|| {
                format!("line {number} is no event of GET /audit/events?format=jsonl")
            })?),
        }
    }
    Ok(())
}
