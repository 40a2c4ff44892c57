//! Finding the events in a trace that arrives in pieces: `{"traceEvents":[{…},{…}],…}`.
//!
//! serde could stream it, but could not pass over one event that a page has made huge or unreadable.

const MAX_EVENT_BYTES: usize = 4 * 1024 * 1024;
/// Within the outer object and its list.
const LIST_DEPTH: usize = 2;

#[derive(Default)]
pub struct Splitter {
    depth: usize,
    in_string: bool,
    is_escaped: bool,
    has_ended: bool,
    event: Vec<u8>,
}

impl Splitter {
    /// Gives each event that this piece completes, or `None` for one that is too large.
    pub fn push(&mut self, piece: &[u8], mut found: impl FnMut(Option<&[u8]>)) {
        for &byte in piece {
            if self.has_ended {
                return;
            }
            let before = self.depth;
            match byte {
                _ if self.is_escaped => self.is_escaped = false,
                b'\\' if self.in_string => self.is_escaped = true,
                b'"' => self.in_string = !self.in_string,
                _ if self.in_string => {}
                b'{' | b'[' => self.depth += 1,
                b'}' | b']' => self.depth = self.depth.saturating_sub(1),
                _ => {}
            }
            if before.max(self.depth) > LIST_DEPTH && self.event.len() <= MAX_EVENT_BYTES {
                self.event.push(byte);
            }
            if before > LIST_DEPTH && self.depth == LIST_DEPTH {
                found((self.event.len() <= MAX_EVENT_BYTES).then_some(&self.event));
                self.event.clear();
            }
            self.has_ended = before == LIST_DEPTH && self.depth < LIST_DEPTH;
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use serde_json::{Value, json};

    use super::*;

    fn split(events: &[Value], piece_bytes: usize) -> Vec<Option<Value>> {
        let text = json!({ "traceEvents": events, "metadata": { "a": { "b": [{}] } } }).to_string();
        let (mut splitter, mut found) = (Splitter::default(), Vec::new());
        for piece in text.as_bytes().chunks(piece_bytes) {
            splitter.push(piece, |event| {
                found.push(event.map(|it| serde_json::from_slice(it).unwrap()))
            });
        }
        found
    }

    #[test]
    fn a_huge_event_is_passed_over_and_spares_the_next() {
        let events = [json!({ "name": "x".repeat(MAX_EVENT_BYTES) }), json!({})];
        assert_eq!(split(&events, 4096), [None, Some(json!({}))]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn events_are_found_whatever_they_say_and_wherever_the_pieces_end(
            names in prop::collection::vec(r#"[\[\]{}"\\é,]{0,8}"#, 0..6),
            piece_bytes in 1..40_usize,
        ) {
            let events = Vec::from_iter(names.iter().map(|name| json!({ name: [{ "a": name }] })));
            prop_assert_eq!(split(&events, piece_bytes), Vec::from_iter(events.into_iter().map(Some)));
        }
    }
}
