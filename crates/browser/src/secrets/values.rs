//! Values that were typed, and finding them again in any of their common encodings.

use std::ops::Range;

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use base64::Engine;
use base64::engine::general_purpose::{STANDARD_NO_PAD, URL_SAFE_NO_PAD};
use cloche_policy::redaction::find_through_escapes;
use serde_json::Value;

/// Below this, a value's base64 or hex would turn up in other data by chance.
const MIN_ENCODED_BYTES: usize = 6;
/// What Chromium replaces in the name of a download.
const NOT_IN_FILE_NAMES: [char; 10] = ['\\', '/', ':', '*', '?', '"', '<', '>', '|', '~'];

/// Where a match counts. A value such as `pass` or `1` is also part of much else.
#[derive(Clone, Copy, PartialEq)]
enum MatchScope {
    /// Anywhere, and so unlike a word that our own lines may be searched for it.
    Distinctive,
    /// The same, and the characters at its ends hold some of the value's bits.
    Base64,
    Anywhere,
    /// With no digit beside it.
    Number,
    /// With no letter or digit beside it, and in its own letter case.
    Word,
    /// Only between spaces or quotes, or as a parameter's value.
    Alone,
}

#[derive(Default)]
pub struct Values {
    needles: Vec<(String, MatchScope)>,
    /// None if there are no needles, or if it could not be built.
    automaton: Option<AhoCorasick>,
}

impl Values {
    /// `are_secrets`: the agent does not know these, so hiding too much is the lesser harm.
    pub fn new<'a>(values: impl Iterator<Item = &'a str>, are_secrets: bool) -> Self {
        let mut needles = Vec::new();
        for value in values.filter(|value| !value.trim().is_empty()) {
            let scope = scope_of(value.trim(), are_secrets);
            needles.extend(spellings(value, scope).into_iter().map(|text| (text, scope)));
            needles.extend(encodings(value));
        }
        let automaton = AhoCorasick::builder()
            .ascii_case_insensitive(true)
            .kind(Some(AhoCorasickKind::ContiguousNFA))
            .build(needles.iter().map(|(text, _)| text));
        Self { automaton: automaton.ok().filter(|_| !needles.is_empty()), needles }
    }

    pub fn is_empty(&self) -> bool {
        self.needles.is_empty()
    }

    /// In order and apart.
    pub fn find(&self, text: &str, distinctive_only: bool) -> Vec<Range<usize>> {
        let Some(automaton) = &self.automaton else {
            // With no way to search, all of it is hidden.
            return (!self.is_empty()).then_some(0..text.len()).into_iter().collect();
        };
        find_through_escapes(text, &|view| {
            let counted = |found: aho_corasick::Match| {
                let (needle, scope) = &self.needles[found.pattern()];
                let is_wanted = !distinctive_only
                    || matches!(scope, MatchScope::Distinctive | MatchScope::Base64);
                counts(view, found.range(), needle, *scope).filter(|_| is_wanted)
            };
            automaton.find_overlapping_iter(view).filter_map(counted).collect()
        })
    }
}

fn scope_of(value: &str, is_secret: bool) -> MatchScope {
    let is_word = value.chars().all(char::is_alphabetic);
    let is_number = value.bytes().all(|byte| byte.is_ascii_digit());
    match value.len() {
        0..4 => MatchScope::Alone,
        12.. => MatchScope::Distinctive,
        _ if is_number => MatchScope::Number,
        8.. if !is_word => MatchScope::Distinctive,
        6.. if is_secret && !is_word => MatchScope::Distinctive,
        _ if is_secret => MatchScope::Anywhere,
        _ => MatchScope::Word,
    }
}

fn counts(
    text: &str,
    found: Range<usize>,
    needle: &str,
    scope: MatchScope,
) -> Option<Range<usize>> {
    let before = text.get(..found.start)?.chars().next_back();
    let after = text.get(found.end..)?.chars().next();
    let neither = |test: fn(char) -> bool| !before.is_some_and(test) && !after.is_some_and(test);
    let is_exact = text[found.clone()] == *needle;
    let holds = match scope {
        MatchScope::Distinctive | MatchScope::Anywhere => true,
        MatchScope::Base64 => {
            let edge = |side: Option<char>| {
                usize::from(side.is_some_and(|c| c.is_ascii_alphanumeric() || "+/-_".contains(c)))
            };
            return Some(found.start - edge(before)..found.end + edge(after));
        }
        MatchScope::Number => neither(|side| side.is_ascii_digit()),
        MatchScope::Word => is_exact && neither(char::is_alphanumeric),
        MatchScope::Alone => {
            is_exact && neither(|side| !side.is_whitespace() && !"\"'=&".contains(side))
        }
    };
    holds.then_some(found)
}

/// What searching through escapes, and in any ASCII case, does not find by itself.
fn spellings(value: &str, scope: MatchScope) -> Vec<String> {
    let value = value.trim();
    let mut all = vec![
        value.to_owned(),
        value.replace(' ', "+"),
        value.replace('\n', "\r\n"),
        value.replace('\n', "\r\n").replace(' ', "+"),
        value.split_whitespace().collect::<Vec<_>>().join(" "),
        value.replace(NOT_IN_FILE_NAMES, "_"),
    ];
    if !value.is_ascii() && !matches!(scope, MatchScope::Word | MatchScope::Alone) {
        all.extend([value.to_uppercase(), value.to_lowercase()]);
    }
    all.sort();
    all.dedup();
    all
}

fn encodings(value: &str) -> Vec<(String, MatchScope)> {
    let hex = hex::encode(value);
    if value.len() < MIN_ENCODED_BYTES {
        let whole = [hex, STANDARD_NO_PAD.encode(value)];
        return whole
            .into_iter()
            .filter(|_| value.len() >= 4)
            .map(|it| (it, MatchScope::Word))
            .collect();
    }
    let json = Value::from(value).to_string();
    let form: String = url::form_urlencoded::byte_serialize(value.as_bytes()).collect();
    // `btoa` takes each character for one byte.
    let latin1: Option<Vec<u8>> = value.chars().map(|c| u8::try_from(c).ok()).collect();
    let texts = [value, &json[1..json.len() - 1], &form].map(str::as_bytes);
    let mut all: Vec<_> =
        texts.into_iter().chain(latin1.as_deref()).flat_map(base64_cores).collect();
    all.sort();
    all.dedup();
    all.into_iter()
        .map(|core| (core, MatchScope::Base64))
        .chain([(hex, MatchScope::Distinctive)])
        .collect()
}

/// For each alignment and alphabet, the characters that depend on these bytes alone.
fn base64_cores(bytes: &[u8]) -> Vec<String> {
    let cores = (0..3_usize).flat_map(|lead| {
        let padded = [&[0, 0][..lead], bytes].concat();
        let core = (lead * 8).div_ceil(6)..padded.len() * 8 / 6;
        [STANDARD_NO_PAD, URL_SAFE_NO_PAD].map(|it| it.encode(&padded)[core.clone()].to_owned())
    });
    cores.collect()
}

#[cfg(test)]
mod tests {
    use cloche_policy::redaction::hide;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn scrubbed(value: &str, is_secret: bool, text: &str) -> String {
        hide(text, &Values::new([value].into_iter(), is_secret).find(text, false)).into_owned()
    }

    #[test]
    fn a_short_or_common_password_is_hidden_only_where_it_stands_by_itself() {
        let text = "http://127.0.0.1/1?p=1&q=11 [ref=e1]";
        assert_eq!(scrubbed("1", false, text), "http://127.0.0.1/1?p=[hidden]&q=11 [ref=e1]");
        let text = "Pass the password: pass.";
        assert_eq!(scrubbed("pass", false, text), "Pass the password: [hidden].");
        assert_eq!(scrubbed("492817", true, "a492817, 14928170"), "a[hidden], 14928170");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 64, ..Default::default() })]

        #[test]
        fn a_secret_is_found_in_each_common_encoding(
            value in "k[a-zA-Z0-9 &<>\"'%+/\\\\?éЖ🙂]{8,20}7",
            lead in "[a-z]{0,5}",
        ) {
            let form = |text: &str| url::form_urlencoded::byte_serialize(text.as_bytes()).collect::<String>();
            let json = |text: &str| Value::from(text).to_string().trim_matches('"').to_owned();
            let each = |write: fn(char) -> String| value.chars().map(write).collect::<String>();
            let percent = form(&value).replace('+', "%20");
            for encoded in [
                value.to_uppercase(),
                value.to_lowercase(),
                form(&value),
                form(&percent),
                form(&json(&value)),
                json(&json(&value)),
                value.encode_utf16().map(|unit| format!("\\u{unit:04x}")).collect(),
                value.replace('&', "&amp;").replace('<', "&lt;").replace('"', "&quot;"),
                each(|c| format!("&#x{:X};", u32::from(c))),
                hex::encode_upper(&value),
                percent,
            ] {
                prop_assert_eq!(scrubbed(&value, true, &format!("({encoded})")), "([hidden])", "{}", encoded);
            }
            for engine in [STANDARD_NO_PAD, URL_SAFE_NO_PAD] {
                let left = scrubbed(&value, true, &form(&engine.encode(format!("{lead}{value}"))));
                prop_assert!(left.ends_with("[hidden]") && left.len() <= 8 + lead.len() * 8 / 6, "{left}");
            }
        }
    }
}
