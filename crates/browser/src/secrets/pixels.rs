//! Blacking out what OCR reads in a screenshot: the text of images and canvases.

use std::io::Cursor;
use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use cloche_protocol::{Code, Failure};
use image::Rgb;

use super::Redactor;
use crate::ocr::{self, Word};

/// Covers the smoothed edges of letters.
const MARGIN: u32 = 3;

/// Takes and gives a PNG or a JPEG, in base64.
pub async fn black_out(
    picture: String,
    redactor: &Redactor,
    within: Duration,
) -> Result<String, Failure> {
    let withheld = |cause: String| {
        let problem = "redaction.screenshots is on, and the picture could not be checked";
        Failure::new(Code::Unavailable, format!("{problem}: {cause}"))
    };
    let bytes = STANDARD.decode(&picture).map_err(|error| withheld(error.to_string()))?;
    let words = to_hide(ocr::words(&bytes, within).await.map_err(withheld)?, redactor);
    if words.is_empty() {
        return Ok(picture);
    }
    let painted = tokio::task::spawn_blocking(move || paint(&bytes, &words)).await;
    let painted = painted.map_err(|error| withheld(error.to_string()))?;
    Ok(STANDARD.encode(painted.map_err(|error| withheld(error.to_string()))?))
}

fn to_hide(mut words: Vec<Word>, redactor: &Redactor) -> Vec<Word> {
    // All on one line, since Tesseract may take the groups of a card number for lines.
    let found = redactor.find(&words.iter().flat_map(|word| [&word.text, " "]).collect::<String>());
    let mut next = 0;
    words.retain(|word| {
        let (start, end) = (next, next + word.text.len());
        next = end + 1;
        found.iter().any(|range| range.start < end && start < range.end)
    });
    words
}

fn paint(bytes: &[u8], words: &[Word]) -> image::ImageResult<Vec<u8>> {
    let mut pixels = image::load_from_memory(bytes)?.into_rgb8();
    for Word { bounds: [left, top, width, height], .. } in words {
        for y in top.saturating_sub(MARGIN)..pixels.height().min(top + height + MARGIN) {
            for x in left.saturating_sub(MARGIN)..pixels.width().min(left + width + MARGIN) {
                pixels.put_pixel(x, y, Rgb([0; 3]));
            }
        }
    }
    let mut painted = Cursor::new(Vec::new());
    pixels.write_to(&mut painted, image::guess_format(bytes)?)?;
    Ok(painted.into_inner())
}
