//! Hiding typed values, and the policy's classes, in one text.

use std::ops::Range;
use std::sync::Arc;

use cloche_policy::redaction::{Scrubber, card_digits, hide};
use serde_json::Value;

use super::values::Values;

/// How far past a cut the search goes, so that the cut never leaves half of a match.
pub const OVERLAP_BYTES: usize = 32 * 1024;

/// A copy of what was to be hidden at one moment. Cheap to make, and needs no lock.
#[derive(Clone, Default)]
pub struct Redactor {
    pub(super) secrets: Arc<Values>,
    pub(super) typed: Arc<Values>,
    pub(super) classes: Option<Scrubber>,
    /// Whether it hides the leading digits of card numbers.
    pub(super) cards: bool,
    pub(super) distinctive_only: bool,
}

impl Redactor {
    pub fn is_idle(&self) -> bool {
        self.secrets.is_empty() && self.typed.is_empty() && self.classes.is_none() && !self.cards
    }

    /// For text that has lines of ours in it, or that a program will parse.
    pub fn distinctive(&self) -> Self {
        Self { classes: None, distinctive_only: true, ..self.clone() }
    }

    pub fn holds_secret(&self, text: &str) -> bool {
        !self.secrets.find(text, self.distinctive_only).is_empty()
    }

    /// In order and apart.
    ///
    /// All else is looked for only between the secrets. The agent chooses what is typed, and a
    /// match that reached into a secret would tell it how the secret begins.
    pub fn find(&self, text: &str) -> Vec<Range<usize>> {
        let (mut found, mut done) = (Vec::new(), 0);
        let host = host_of(text);
        let secrets = self.secrets.find(text, self.distinctive_only);
        for secret in secrets.into_iter().map(Some).chain([None]) {
            let between = &text[done..secret.as_ref().map_or(text.len(), |next| next.start)];
            let mut others = self.typed.find(between, self.distinctive_only);
            others.extend(self.classes.iter().flat_map(|classes| classes.find(between)));
            others.extend(self.cards.then(|| card_digits(between)).into_iter().flatten());
            let placed = others.into_iter().map(|range| done + range.start..done + range.end);
            let spares_host = |range: &Range<usize>| {
                self.distinctive_only || range.start < host.start || range.end > host.end
            };
            found.extend(placed.filter(spares_host));
            done = secret.as_ref().map_or(done, |secret| secret.end);
            found.extend(secret);
        }
        merged(found)
    }

    pub fn text(&self, text: &str) -> String {
        hide(text, &self.find(text)).into_owned()
    }

    /// What the first `bytes` of the text may show, and an ellipsis if there is more.
    pub fn clipped(&self, text: &str, bytes: usize) -> String {
        let cut = text.floor_char_boundary(bytes);
        let mut found = self.find(&text[..text.floor_char_boundary(cut + OVERLAP_BYTES)]);
        found.retain(|range| range.start < cut);
        let end = found.last().map_or(cut, |last| last.end.max(cut));
        hide(&text[..end], &found).into_owned() + if end < text.len() { "…" } else { "" }
    }

    /// For data that is all the page's own: its keys are scrubbed too.
    pub fn json(&self, value: Value) -> Value {
        match value {
            Value::String(text) => self.text(&text).into(),
            Value::Array(items) => items.into_iter().map(|item| self.json(item)).collect(),
            Value::Object(members) => {
                members.into_iter().map(|(key, item)| (self.text(&key), self.json(item))).collect()
            }
            other => other,
        }
    }
}

/// In order and apart.
pub fn merged(mut ranges: Vec<Range<usize>>) -> Vec<Range<usize>> {
    ranges.sort_by_key(|range| range.start);
    ranges.dedup_by(|next, kept| {
        let overlaps = next.start < kept.end;
        if overlaps {
            kept.end = kept.end.max(next.end);
        }
        overlaps
    });
    ranges
}

/// Where the host is, if the text is an address. A password such as `localhost` must not hide it.
fn host_of(text: &str) -> Range<usize> {
    let schemes = ["http://", "https://", "ws://", "wss://"];
    let Some(scheme) = schemes.into_iter().find(|scheme| text.starts_with(scheme)) else {
        return 0..0;
    };
    let ends = |c: char| c.is_whitespace() || "/?#".contains(c);
    let authority = text[scheme.len()..].split(ends).next().unwrap_or_default();
    authority.rfind('@').map_or(0, |at| scheme.len() + at)..scheme.len() + authority.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    const SECRET: &str = "Tr0ub4dor&3-horse";

    fn redactor(typed: &str) -> Redactor {
        Redactor {
            secrets: Values::new([SECRET].into_iter(), true).into(),
            typed: Values::new([typed].into_iter(), false).into(),
            ..Redactor::default()
        }
    }

    #[test]
    fn no_cut_shows_a_part_of_a_secret() {
        let text = format!("ab {SECRET} cd");
        for bytes in 4..=3 + SECRET.len() {
            assert_eq!(redactor("").clipped(&text, bytes), "ab [hidden]…");
        }
    }

    #[test]
    fn a_typed_guess_at_the_start_of_a_secret_changes_nothing() {
        let echo = format!("You sent us: {SECRET}");
        for guess in ["You sent us: T", "You sent us: X"] {
            assert_eq!(redactor(guess).text(&echo), "You sent us: [hidden]");
        }
    }

    #[test]
    fn a_common_password_does_not_hide_a_host() {
        let address = "http://localhost:80/?p=localhost";
        assert_eq!(redactor("localhost").text(address), "http://localhost:80/?p=[hidden]");
    }
}
