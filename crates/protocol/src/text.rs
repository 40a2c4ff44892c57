//! Bounding text that comes from pages or models.

/// At most `bytes` of the text, and an ellipsis if that cut it.
pub fn clip(text: &str, bytes: usize) -> String {
    if text.len() <= bytes {
        return text.to_owned();
    }
    format!("{}…", &text[..text.floor_char_boundary(bytes)])
}

/// In quotes and on one line, so that it cannot pass for a line of ours.
pub fn quote(text: &str, bytes: usize) -> String {
    serde_json::Value::from(clip(text, bytes).replace(['\u{85}', '\u{2028}', '\u{2029}'], "\n"))
        .to_string()
}
