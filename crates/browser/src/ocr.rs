//! Text and its boxes from a screenshot, by Tesseract.

use std::io::{ErrorKind, Write};
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use cloche_protocol::outputs::{Ocr, OcrBlock, Rect};
use tokio::process::Command;

use crate::secrets::Redactor;
use crate::text::clip;

const MAX_BLOCKS: usize = 100;
const MIN_CONFIDENCE: f64 = 30.0;

pub struct Word {
    pub text: String,
    /// Left, top, width and height.
    pub bounds: [u32; 4],
}

/// Never fails: `available` is false, and `error` says why.
pub async fn read(picture: &Path, redactor: &Redactor, within: Duration) -> Ocr {
    match table(picture, within).await {
        Ok(tsv) => report(&tsv, redactor),
        Err(error) => unavailable(&error),
    }
}

/// Every word, however unsure the reading.
pub async fn words(picture: &[u8], within: Duration) -> Result<Vec<Word>, String> {
    let stored =
        tempfile::NamedTempFile::new().and_then(|mut file| file.write_all(picture).map(|()| file));
    let file = stored.map_err(|error| format!("it could not be stored: {error}."))?;
    let word = |row: &str| match row.split('\t').collect::<Vec<_>>()[..] {
        ["5", .., left, top, width, height, _, text] if !text.trim().is_empty() => {
            let bounds =
                [left, top, width, height].map(|number| number.parse().unwrap_or_default());
            Some(Word { text: text.trim().to_owned(), bounds })
        }
        _ => None,
    };
    Ok(table(file.path(), within).await?.lines().filter_map(word).collect())
}

async fn table(picture: &Path, within: Duration) -> Result<String, String> {
    let mut command = Command::new("tesseract");
    // Mode 11 looks for scattered text, as a web page has it. More threads only slow it down.
    command.arg(picture).args(["stdout", "--psm", "11", "tsv"]).env("OMP_THREAD_LIMIT", "1");
    Err(match tokio::time::timeout(within, command.stdin(Stdio::null()).kill_on_drop(true).output()).await {
        Ok(Ok(output)) if output.status.success() => return Ok(String::from_utf8_lossy(&output.stdout).into_owned()),
        Ok(Ok(output)) => format!("Tesseract failed: {}", clip(String::from_utf8_lossy(&output.stderr).trim(), 300)),
        Ok(Err(error)) if error.kind() == ErrorKind::NotFound => {
            "Tesseract is not on PATH. Install it: apt-get install tesseract-ocr, or brew install tesseract.".to_owned()
        }
        Ok(Err(error)) => format!("Tesseract did not start: {error}."),
        Err(_) => format!("Tesseract took longer than {within:?}."),
    })
}

pub fn unavailable(error: &str) -> Ocr {
    Ocr { error: Some(error.to_owned()), ..Ocr::default() }
}

/// Joins the words of each line. A row of level 4 opens a line, and rows of level 5 are its words.
fn report(tsv: &str, redactor: &Redactor) -> Ocr {
    let mut lines: Vec<(Rect, Vec<(&str, f64)>)> = Vec::new();
    for row in tsv.lines() {
        let columns: Vec<_> = row.split('\t').collect();
        let number = |at: usize| columns[at].parse::<f64>().unwrap_or_default();
        match (columns.as_slice(), lines.last_mut()) {
            (["4", _, _, _, _, _, _, _, _, _, ..], _) => {
                let bbox = Rect { x: number(6), y: number(7), width: number(8), height: number(9) };
                lines.push((bbox, Vec::new()));
            }
            (["5", .., word], Some((_, words)))
                if columns.len() == 12 && number(10) >= MIN_CONFIDENCE =>
            {
                words.extend(Some((word.trim(), number(10))).filter(|(word, _)| !word.is_empty()));
            }
            _ => {}
        }
    }
    lines.retain(|(_, words)| !words.is_empty());
    let text_of =
        |words: &[(&str, f64)]| words.iter().map(|(word, _)| *word).collect::<Vec<_>>().join(" ");
    let excerpt = lines.iter().map(|(_, words)| text_of(words)).collect::<Vec<_>>().join("\n");
    let blocks = lines.iter().take(MAX_BLOCKS).map(|(bbox, words)| {
        let confidence =
            words.iter().map(|(_, confidence)| confidence).sum::<f64>() / words.len() as f64;
        OcrBlock {
            text: redactor.clipped(&text_of(words), 300),
            confidence: confidence.round(),
            bbox: *bbox,
        }
    });
    Ocr {
        available: true,
        error: None,
        text_excerpt: redactor.clipped(&excerpt, 2000),
        blocks: blocks.collect(),
    }
}
