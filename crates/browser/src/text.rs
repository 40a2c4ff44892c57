//! Bounding and quoting text that comes from pages.

pub use cloche_protocol::{clip, quote};
use serde_json::Value;

/// The default size of an answer, which leaves room within 12 KB for the lines around it.
pub const ANSWER_BYTES: usize = 11_000;
pub const MAX_ANSWER_BYTES: usize = 50_000;

/// A number of bytes for a person, in powers of ten as DevTools gives it.
pub fn size(bytes: u64) -> String {
    let units = [(1e9, "GB"), (1e6, "MB"), (1e3, "kB")];
    match units.into_iter().find(|(unit, _)| bytes as f64 >= *unit) {
        Some((unit, name)) => format!("{} {name}", (bytes as f64 / unit * 10.0).round() / 10.0),
        None => format!("{bytes} B"),
    }
}

/// A string field of a CDP message, or nothing: Chromium adds and drops fields between versions.
pub fn field<'a>(message: &'a Value, name: &str) -> &'a str {
    message[name].as_str().unwrap_or_default()
}

/// The items of a list in a CDP message, or none.
pub fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// Splits text into pages of at most `bytes`, at a line's end where one is near.
pub fn pages(mut text: &str, bytes: usize) -> Vec<&str> {
    let mut pages = Vec::new();
    while text.len() > bytes {
        let most = text.floor_char_boundary(bytes);
        let after =
            |separator| text[..most].rfind(separator).filter(|at| *at >= most / 2).map(|at| at + 1);
        let (page, rest) = text.split_at(after('\n').or_else(|| after(' ')).unwrap_or(most));
        pages.push(page);
        text = rest;
    }
    pages.push(text);
    pages
}

/// The last lines that fit, under a line that counts the others.
pub fn newest_lines(lines: &[String], most: usize, bytes: usize) -> (usize, String) {
    let mut used = 0;
    let fits = |line: &&String| {
        used += line.len() + 1;
        used <= bytes
    };
    let left_out = lines.len() - lines.iter().rev().take(most).take_while(fits).count();
    let shown = lines[left_out..].join("\n");
    match left_out {
        0 => (0, shown),
        _ => (
            left_out,
            format!(
                "({left_out} earlier ones are left out. Narrow the filter, or raise limit.)\n{shown}"
            ),
        ),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn pages_lose_nothing_and_stay_in_bounds(text in "(\\PC|\n| ){0,300}", bytes in 4..60_usize) {
            let pages = pages(&text, bytes);
            prop_assert!(pages.iter().all(|page| page.len() <= bytes));
            prop_assert_eq!(pages.concat(), text);
        }

        #[test]
        fn quoted_text_is_one_line(text in "(.|[\n\r\u{b}\u{85}\u{2028}]){0,40}") {
            let breaks = ['\n', '\r', '\u{b}', '\u{85}', '\u{2028}'];
            prop_assert!(!quote(&text, 30).contains(breaks));
        }
    }
}
