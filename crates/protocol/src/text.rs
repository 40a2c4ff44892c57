//! Bounding text that comes from pages or models.

/// At most `bytes` of the text, and an ellipsis if that cut it.
pub fn clip(text: &str, bytes: usize) -> String {
    if text.len() <= bytes {
        return text.to_owned();
    }
    format!("{}…", &text[..text.floor_char_boundary(bytes)])
}
