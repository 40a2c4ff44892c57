//! Each zero byte ends exactly one frame, and a sound message within the limit keeps its meaning.

#![no_main]

#[path = "../../crates/browser/src/cdp/framing.rs"]
mod framing;

use cloche_fuzz::{Pieces, block_on};
use framing::{Frame, read_frame};
use serde_json::Value;

const MOST: usize = 128;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some(pieces) = Pieces::of(input) else { return };
    let mut messages = Vec::from_iter(pieces.bytes.split(|byte| *byte == 0));
    messages.pop();
    let mut pipe = tokio::io::BufReader::new(pieces);
    let mut next = || block_on(read_frame(&mut pipe, MOST)).expect("reading cannot fail");
    for message in messages {
        match next().expect("a message was lost") {
            Frame::TooLarge { .. } => assert!(message.len() > MOST),
            Frame::Whole(_) if message.len() > MOST => {
                assert!(message.starts_with(br#"{"method":"Fetch.requestPaused""#));
            }
            Frame::Whole(text) => {
                if let Ok(meant) = serde_json::from_slice::<Value>(message) {
                    assert_eq!(text.parse::<Value>().ok(), Some(meant));
                }
            }
        }
    }
    assert_eq!(next(), None);
});
