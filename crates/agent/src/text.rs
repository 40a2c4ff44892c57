//! Reading what models write.

use serde_json::{Map, Value};

/// The JSON object in a model's text, which may have prose or a code fence around it.
///
/// Only the first brace is tried: a later one could be the inside of an object that was cut off.
pub(crate) fn object_in(text: &str) -> Option<Map<String, Value>> {
    serde_json::Deserializer::from_str(&text[text.find('{')?..]).into_iter().next()?.ok()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use serde_json::json;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn an_object_is_read_whole_or_not_at_all(inner in ".{0,20}", at in 0..60usize) {
            let object = json!({ "arguments": { "tool": inner }, "tool": "browser_click" });
            let text = object.to_string();
            let fenced = object_in(&format!("Here:\n```json\n{text}\n``` }}"));
            prop_assert_eq!(fenced.as_ref(), object.as_object());
            let cut = &text[..text.floor_char_boundary(at.min(text.len() - 1))];
            prop_assert_eq!(object_in(cut), None);
        }
    }
}
