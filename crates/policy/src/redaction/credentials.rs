//! Values that their name or their place marks as credentials.

use std::ops::Range;

use super::Class;
use crate::secrets::placeholders;

const MAX_NAME_BYTES: usize = 80;
const PASSWORD_WORDS: [&str; 10] =
    ["pass", "pwd", "pw", "passcode", "passphrase", "otp", "totp", "cvv", "cvc", "pincode"];
const KEY_WORDS: [&str; 3] = ["auth", "sig", "jwt"];
const KEY_ENDINGS: [&str; 14] = [
    "token",
    "secret",
    "apikey",
    "secretkey",
    "privatekey",
    "accesskey",
    "subscriptionkey",
    "authorization",
    "cookie",
    "credential",
    "credentials",
    "signature",
    "jsessionid",
    "phpsessid",
];
/// These mark a place in a list.
const CURSOR_ENDINGS: [&str; 3] = ["pagetoken", "nexttoken", "continuationtoken"];
/// A password's name may go on with one of these.
const REPEATS: [&str; 6] = ["confirm", "confirmation", "again", "repeat", "new", "old"];

/// The words of a name in any style, in lower case.
pub(super) fn words(name: &str) -> Vec<String> {
    spaced(name).split_whitespace().map(str::to_owned).collect()
}

fn spaced(name: &str) -> String {
    let (mut spaced, mut previous) = (String::with_capacity(2 * name.len()), ' ');
    for character in name.chars() {
        if character.is_ascii_uppercase() && !previous.is_ascii_uppercase() {
            spaced.push(' ');
        }
        match character {
            _ if !character.is_alphanumeric() => spaced.push(' '),
            _ if character.is_ascii() => spaced.push(character.to_ascii_lowercase()),
            _ => spaced.extend(character.to_lowercase()),
        }
        previous = character;
    }
    spaced
}

/// It runs on every key of every log line and audit event, so it allocates little.
fn class_of(name: &str) -> Option<Class> {
    let spaced = spaced(name.trim_end_matches(|last: char| last.is_ascii_digit()));
    let mut words = spaced.split_whitespace();
    let mut last = words.next_back()?;
    if REPEATS.contains(&last) {
        last = words.next_back()?;
    }
    let mut joined = String::with_capacity(spaced.len());
    joined.extend(words.chain([last]));
    let ends_with = |endings: &[&str]| endings.iter().any(|ending| joined.ends_with(ending));
    if PASSWORD_WORDS.contains(&last) || ends_with(&["password", "passwd"]) || joined == "pin" {
        return Some(Class::PasswordField);
    }
    let is_key = KEY_WORDS.contains(&last) || ends_with(&KEY_ENDINGS);
    (is_key && !ends_with(&CURSOR_ENDINGS)).then_some(Class::ApiKeyParam)
}

/// Whether a field, a key or a header of this name holds a password, a key or a token.
pub fn names_credential(name: &str) -> bool {
    name.len() <= MAX_NAME_BYTES && class_of(name).is_some()
}

/// Whether a field of this name holds a password, a PIN or a one-time code.
pub fn names_password(name: &str) -> bool {
    name.len() <= MAX_NAME_BYTES && class_of(name) == Some(Class::PasswordField)
}

/// An empty value, or one that only stands for a secret.
pub(super) fn hides_nothing(value: &str) -> bool {
    let is_placeholder = || placeholders(value).iter().any(|(range, _)| range.len() == value.len());
    value.is_empty() || (value.len() <= MAX_NAME_BYTES && is_placeholder())
}

/// Forms, JSON, multipart and addresses are always searched. Prose is, for the given classes.
pub(super) fn find(text: &str, classes: &[Class]) -> Vec<Range<usize>> {
    let (mut found, mut done) = (Vec::new(), 0);
    for (at, _) in text.match_indices(['=', ':']) {
        if at < done {
            continue;
        }
        if let Some(value) = userinfo(text, at).or_else(|| named(text, at, classes)) {
            done = value.end;
            found.extend(Some(value).filter(|value| !hides_nothing(&text[value.clone()])));
        }
    }
    if text.contains("form-data;") {
        let parts = crate::multipart::parts(text, None).filter(|part| !hides_nothing(part.value));
        found.extend(parts.filter(|part| class_of(part.name).is_some()).map(|part| part.at));
    }
    found
}

/// The password in `scheme://user:password@host`, or a user with none, which is often a token.
fn userinfo(text: &str, colon: usize) -> Option<Range<usize>> {
    let rest = text[colon..].strip_prefix("://")?;
    let authority = rest.split(|c: char| c.is_whitespace() || "/?#\"<>\\".contains(c)).next()?;
    let user = &authority[..authority.rfind('@')?];
    let password = user.find(':').map(|at| at + 1).filter(|at| *at < user.len());
    let from = password.filter(|_| !hides_nothing(user)).unwrap_or_default();
    Some(colon + 3 + from..colon + 3 + user.len())
}

/// The value in `name=value`, `"name": "value"` or `name: value`.
fn named(text: &str, separator: usize, classes: &[Class]) -> Option<Range<usize>> {
    let (before, after) = (&text[..separator], &text[separator + 1..]);
    let head = before.trim_end_matches(' ');
    let bare_head = head.strip_suffix(['"', '\'']).unwrap_or(head);
    let in_name = |byte: &u8| byte.is_ascii_alphanumeric() || b"_-.[]$".contains(byte);
    let length = bare_head.bytes().rev().take(MAX_NAME_BYTES).take_while(in_name).count();
    let (lead, name) = bare_head.split_at(bare_head.len() - length);
    let class = class_of(name).filter(|_| !lead.ends_with("{{"))?;

    let value = after.trim_start_matches(' ');
    let is_colon = text[separator..].starts_with(':');
    let is_form = !is_colon && head.len() == before.len();
    let is_json = is_colon && bare_head.len() < head.len();
    // In `//auth:8080/` and `/token:refresh`, the name is a host or a path.
    let is_address = is_colon && lead.ends_with(['/', '@']);
    let is_empty = is_form && value.len() < after.len();
    if is_address || is_empty || !(is_form || is_json || classes.contains(&class)) {
        return None;
    }
    let start = text.len() - value.len();
    let is_header = ["authorization", "cookie"].iter().any(|it| name.to_lowercase().ends_with(it));
    let length = match value.chars().next()? {
        quote @ ('"' | '\'') => {
            return Some(start + 1..start + 1 + quoted_length(&value[1..], quote));
        }
        '{' if is_colon => return None,
        '[' if is_json => value.find(']').map(|end| end + 1),
        _ if !is_colon => value.find(|c: char| c.is_whitespace() || "&\"<".contains(c)),
        _ if is_header => value.find(['\r', '\n', '"']),
        _ => value.find(|c: char| c.is_whitespace() || ",}\"<".contains(c)),
    };
    let value = &value[..length.unwrap_or(value.len())];
    let is_keyword = is_colon && ["true", "false", "null", "undefined"].contains(&value);
    (!is_keyword).then_some(start..start + value.len())
}

/// Up to the closing quote, or the end of a text that was cut.
pub(super) fn quoted_length(text: &str, quote: char) -> usize {
    let mut escaped = false;
    let closes = |character: char| {
        let closes = character == quote && !escaped;
        escaped = character == '\\' && !escaped;
        closes
    };
    text.find(closes).unwrap_or(text.len())
}
