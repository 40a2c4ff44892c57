//! Chromium's pipe carries JSON messages, each ended by a zero byte.

use std::io;

use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncReadExt};

const KEPT_END_BYTES: usize = 4096;

#[derive(Debug, PartialEq)]
pub enum Frame {
    Whole(String),
    /// Dropped unread. A page can make one, by logging a huge string.
    TooLarge {
        id: Option<u64>,
    },
}

/// `None` once the pipe has closed.
pub async fn read_frame(
    pipe: &mut (impl AsyncBufRead + Unpin),
    most: usize,
) -> io::Result<Option<Frame>> {
    let mut bytes = Vec::new();
    let mut oversized = None;
    loop {
        if pipe.take(most as u64 + 1).read_until(0, &mut bytes).await? == 0 {
            return Ok(None);
        }
        if bytes.pop_if(|last| *last == 0).is_some() {
            let Some((id, start)) = oversized else {
                return Ok(Some(Frame::Whole(well_formed(bytes))));
            };
            let joined =
                Option::zip(start, paused_end(&bytes)).map(|(start, end): (Vec<u8>, _)| {
                    well_formed([&start, b",\"hasPostData\":true".as_slice(), end].concat())
                });
            return Ok(Some(joined.map_or(Frame::TooLarge { id }, Frame::Whole)));
        }
        oversized.get_or_insert_with(|| (leading_id(&bytes), paused_start(&bytes)));
        bytes.drain(..bytes.len().saturating_sub(KEPT_END_BYTES));
    }
}

// A paused request carries its whole body, and would wait for ever if its event were dropped. So
// the event is kept without the body. Neither marker can occur within a string.
fn paused_start(message: &[u8]) -> Option<Vec<u8>> {
    if !message.starts_with(b"{\"method\":\"Fetch.requestPaused\"") {
        return None;
    }
    let is_body =
        |rest: &[u8]| rest.starts_with(b"},\"postData\"") || rest.starts_with(b"},\"hasPostData");
    let at = (0..message.len()).find(|at| is_body(&message[*at..]))?;
    Some(message[..=at].to_vec())
}

fn paused_end(message: &[u8]) -> Option<&[u8]> {
    let last = (0..message.len()).rev().take(KEPT_END_BYTES);
    last.map(|at| &message[at..]).find(|rest| rest.starts_with(b"},\"frameId\""))
}

fn leading_id(message: &[u8]) -> Option<u64> {
    let digits = message.strip_prefix(b"{\"id\":")?.split(|byte| !byte.is_ascii_digit()).next()?;
    str::from_utf8(digits).ok()?.parse().ok()
}

/// Page text may hold half a surrogate pair, which serde refuses. It becomes U+FFFD.
pub fn well_formed(mut json: Vec<u8>) -> String {
    let unit_at = |json: &[u8], at: usize| {
        let digits = json.get(at..at + 6)?.strip_prefix(b"\\u")?;
        u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
    };
    let mut at = 0;
    while let Some(offset) =
        json.get(at..).and_then(|rest| rest.iter().position(|byte| *byte == b'\\'))
    {
        at += offset;
        at += match unit_at(&json, at) {
            Some(0xd800..=0xdbff) if matches!(unit_at(&json, at + 6), Some(0xdc00..=0xdfff)) => 12,
            Some(0xd800..=0xdfff) => {
                json[at + 2..at + 6].copy_from_slice(b"fffd");
                6
            }
            _ => 2,
        };
    }
    String::from_utf8(json)
        .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[tokio::test]
    async fn an_oversized_message_fails_its_call_and_spares_the_next() {
        let stream = format!("{{\"id\":7,\"result\":\"{}\"}}\0{{}}\0", "x".repeat(100));
        let mut pipe = stream.as_bytes();
        assert_eq!(read_frame(&mut pipe, 20).await.unwrap(), Some(Frame::TooLarge { id: Some(7) }));
        assert_eq!(read_frame(&mut pipe, 20).await.unwrap(), Some(Frame::Whole("{}".into())));
        assert_eq!(read_frame(&mut pipe, 20).await.unwrap(), None);
    }

    #[tokio::test]
    async fn a_paused_request_with_an_oversized_body_is_kept_without_it() {
        let start =
            r#"{"method":"Fetch.requestPaused","params":{"request":{"headers":{"postData":"a"}"#;
        let end = r#"},"frameId":"f"}}"#;
        let stream = format!("{start},\"postData\":\"{}\"{end}\0", "x".repeat(10_000));
        let kept = Frame::Whole(format!("{start},\"hasPostData\":true{end}"));
        assert_eq!(read_frame(&mut stream.as_bytes(), 100).await.unwrap(), Some(kept));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn any_javascript_string_decodes(
            units in prop::collection::vec(prop_oneof![0xd7fe..0xe002_u16, Just(0x5c), Just(0x75), any::<u16>()], 0..12)
        ) {
            let escape = |unit: &u16| match unit {
                0x5c => "\\\\".to_owned(),
                0x75 => "u".to_owned(),
                _ => format!("\\u{unit:04x}"),
            };
            let json = format!("\"{}\"", units.iter().map(escape).collect::<String>());
            let decoded: String = serde_json::from_str(&well_formed(json.into_bytes())).unwrap();
            prop_assert_eq!(decoded, String::from_utf16_lossy(&units));
        }
    }
}
