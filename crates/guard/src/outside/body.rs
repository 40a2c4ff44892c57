//! Compares a body with the approver's copy as it streams. No byte is passed on before it has been
//! compared, but for the content of the files that the copy leaves out.

use std::collections::VecDeque;

use memchr::memmem::find;

use super::shown::{Format, after, fits, printable};

/// For all the hidden values of one body.
const MAX_HIDDEN_BYTES: usize = 64 * 1024;
/// A copy that was cut ends in an ellipsis, and perhaps in a part of a character or of `[hidden]`.
const RAGGED_END_BYTES: usize = 16;
const BLANK_LINE: &str = "\r\n\r\n";

#[derive(Debug, PartialEq)]
pub struct Mismatch;

#[derive(Clone)]
pub struct BodyCheck {
    /// The copy's text that is still to come, split where it leaves a file out.
    texts: VecDeque<String>,
    format: Format,
    /// Whether the copy stops before the body does.
    is_cut: bool,
    place: Place,
    waiting: Vec<u8>,
}

#[derive(Clone, Copy)]
enum Place {
    /// Before a file: how many more blank lines lead to it, and how far `waiting` has been searched.
    Fields {
        blank_lines: usize,
        searched: usize,
    },
    File,
    LastText,
    Rest,
}

impl BodyCheck {
    pub(super) fn new(shown: &str, format: Format, is_partial: bool) -> Self {
        let (mut texts, mut rest, mut is_cut) = (VecDeque::new(), shown, is_partial);
        if let (Format::Multipart(delimiter), true) = (&format, is_partial) {
            let mut start = 0;
            for (at, _) in shown.match_indices(&format!("{BLANK_LINE}\r\n{delimiter}")) {
                let head = shown[..at].rsplit(delimiter.as_str()).next().unwrap_or_default();
                let names_a_file =
                    head.contains("; filename=\"") && !head.contains("; filename=\"\"");
                if names_a_file && !head.contains(BLANK_LINE) {
                    texts.push_back(shown[start..at + BLANK_LINE.len()].to_owned());
                    start = at + BLANK_LINE.len();
                }
            }
            rest = &shown[start..];
            is_cut = !shown.trim_end().ends_with(&format!("{delimiter}--"));
        }
        let ragged = if is_cut { RAGGED_END_BYTES } else { 0 };
        texts.push_back(rest[..rest.floor_char_boundary(rest.len().saturating_sub(ragged))].into());
        Self { place: Place::before(&texts), texts, format, is_cut, waiting: Vec::new() }
    }

    /// False also while too little has come to show that the body is the right one.
    pub(super) fn may_begin_with(&self, start: &[u8], is_whole: bool) -> bool {
        let mut trial = self.clone();
        trial.feed(start).is_ok_and(|passed| match is_whole {
            true => trial.finish().is_ok(),
            false => self.is_cut || !passed.is_empty(),
        })
    }

    /// Gives the bytes that may go to the site now.
    pub fn feed(&mut self, bytes: &[u8]) -> Result<Vec<u8>, Mismatch> {
        self.waiting.extend(bytes);
        let mut passed = Vec::new();
        while let Some(count) = self.advance()? {
            passed.extend(self.waiting.drain(..count));
        }
        Ok(passed)
    }

    /// Gives the last of them.
    pub fn finish(&mut self) -> Result<Vec<u8>, Mismatch> {
        match self.place {
            Place::Rest => {}
            Place::LastText => self.compare(self.waiting.len())?,
            Place::Fields { .. } | Place::File => return Err(Mismatch),
        }
        Ok(std::mem::take(&mut self.waiting))
    }

    /// How many of the waiting bytes may pass. None when it needs more.
    fn advance(&mut self) -> Result<Option<usize>, Mismatch> {
        let (length, expected) = (self.waiting.len(), self.texts.front().map_or(0, String::len));
        let is_overlong = length > expected + MAX_HIDDEN_BYTES;
        match (self.place, &self.format) {
            (Place::Fields { blank_lines: 0, searched }, _) => {
                self.compare(searched)?;
                self.place = Place::File;
                Ok(Some(searched))
            }
            (Place::Fields { blank_lines, searched }, _) => {
                let found = find(&self.waiting[searched..], BLANK_LINE.as_bytes());
                let (blank_lines, searched) = match found {
                    Some(at) => (blank_lines - 1, searched + at + BLANK_LINE.len()),
                    None if is_overlong => return Err(Mismatch),
                    None => (blank_lines, searched.max(length.saturating_sub(BLANK_LINE.len()))),
                };
                self.place = Place::Fields { blank_lines, searched };
                Ok(found.map(|_| 0))
            }
            // Some servers take the delimiter with no line break before it, so that ends a file too.
            (Place::File, Format::Multipart(delimiter)) => {
                let Some(at) = find(&self.waiting, delimiter.as_bytes()) else {
                    return Ok(length.checked_sub(delimiter.len() + 2).filter(|count| *count > 0));
                };
                self.place = Place::before(&self.texts);
                Ok(Some(at.saturating_sub(2)))
            }
            (Place::LastText, _) if self.is_cut && (is_overlong || expected == 0) => {
                self.compare(length)?;
                self.place = Place::Rest;
                Ok(Some(length))
            }
            (Place::LastText, _) if !is_overlong => Ok(None),
            (Place::LastText | Place::File, _) => Err(Mismatch),
            (Place::Rest, _) => Ok(Some(length).filter(|count| *count > 0)),
        }
    }

    /// The next text, with the first `count` waiting bytes.
    fn compare(&mut self, count: usize) -> Result<(), Mismatch> {
        let shown = self.texts.pop_front().ok_or(Mismatch)?;
        let actual = printable(&String::from_utf8_lossy(&self.waiting[..count]));
        let is_same = match self.is_cut && self.texts.is_empty() {
            true => after(&shown, &actual, &self.format).is_some(),
            false => fits(&shown, &actual, &self.format),
        };
        is_same.then_some(()).ok_or(Mismatch)
    }
}

impl Place {
    fn before(texts: &VecDeque<String>) -> Self {
        match texts.front().filter(|_| texts.len() > 1) {
            Some(text) => {
                Self::Fields { blank_lines: text.matches(BLANK_LINE).count(), searched: 0 }
            }
            None => Self::LastText,
        }
    }
}
