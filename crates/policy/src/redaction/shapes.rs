//! Data that is known by its shape.

use std::ops::Range;
use std::sync::OnceLock;

use regex::bytes::{Regex, RegexBuilder};

use super::Class;
use super::credentials::words;

/// A refused match that is no longer than this may overlap a real one, as a year before a card does.
const MAX_RETRIED_BYTES: usize = 24;
const IDENTIFIER_WORDS: [&str; 15] = [
    "id", "ids", "uid", "uuid", "guid", "hash", "sha", "md", "digest", "checksum", "etag",
    "commit", "rev", "version", "v",
];
const FILE_ENDINGS: [&str; 9] = ["png", "jpg", "jpeg", "gif", "svg", "webp", "avif", "js", "css"];

/// Where there is a group, only the group is hidden.
fn expression(class: Class) -> Option<&'static str> {
    Some(match class {
        Class::ApiKeyParam | Class::PasswordField => return None,
        Class::AwsAccessKey => r"\bA(?:KIA|SIA|ROA|IDA|IPA|NPA|NVA|PKA|GPA|BIA|CCA)[A-Z0-9]{16}\b",
        Class::AwsSecretKey => {
            r#"(?i:aws.?secret(?:.?key)?|secret.?access.?key)["'=:> ]{1,6}([A-Za-z0-9/+]{40})(?:[^A-Za-z0-9/+]|$)"#
        }
        Class::JwtToken => r"\beyJ[\w-]{4,}\.[\w-]{3,}\.[\w.-]*[\w-]",
        Class::BearerToken => r"\b(?i:bearer)[ +]([\w.~+/-]{8,}=*)",
        Class::PemHeader => {
            r"-----BEGIN[ +][A-Z0-9 +]{0,20}KEY(?:[ +]BLOCK)?-----(?s:.*?)(?:-----END[A-Z0-9 +]{1,40}-----|$)"
        }
        Class::CreditCard => {
            r"\b(?:[2-6]\d{3}(?:[ +-]?\d{4}){3}|3\d{3}[ +-]?\d{6}[ +-]?\d{4,5}|4\d{12}|[46]\d{18})\b"
        }
        Class::Ssn => r"\b[0-8]\d\d-\d\d-\d{4}\b",
        Class::Email => r"\w[\w.+-]*@(?:[A-Za-z0-9-]+\.)+[A-Za-z]{2,}\b",
        Class::PhoneUs => {
            r"(?:\+?\b1[ .-])?(?:\([2-9]\d\d\)[ +]?|\b[2-9]\d\d[ .-])\d{3}[ .-]\d{4}\b"
        }
        Class::PhoneIntl => r"\+[1-9](?:[ ()-]{0,2}\d){7,14}\b",
        Class::GcpSaKey => r#"private_key_id["'=: ]{1,6}([0-9a-f]{40})\b"#,
        Class::AzureSecret => {
            r#"(?i:AccountKey|SharedAccessKey|client.?secret)["'=: ]{1,6}([\w~.+/-]{32,}=*)|[\w~.-]{3}\dQ~[\w~.-]{31,34}"#
        }
        Class::GenericHexToken => r"\b[0-9a-fA-F]{32,}\b",
        Class::GenericB64Secret => {
            r#"(?i:secret|token|key|cred(?:entials?)?)["']? ?[=:] ?["']?([\w+/-]{30,}=*)"#
        }
    })
}

fn compiled(class: Class) -> Option<&'static Regex> {
    static COMPILED: [OnceLock<Regex>; Class::ALL.len()] = [const { OnceLock::new() }; _];
    let expression = expression(class)?;
    Some(COMPILED[class as usize].get_or_init(|| {
        RegexBuilder::new(expression).unicode(false).build().expect("a test compiles every class")
    }))
}

/// A quick test that spares most texts the search, and most processes the compiling.
fn may_hold(text: &str, class: Class) -> bool {
    match class {
        Class::JwtToken => text.contains("eyJ"),
        Class::PemHeader => text.contains("-----BEGIN"),
        Class::Email => text.contains('@'),
        Class::PhoneIntl => text.contains('+'),
        Class::GcpSaKey => text.contains("private_key_id"),
        Class::AwsAccessKey => text.contains('A'),
        Class::BearerToken | Class::CreditCard | Class::Ssn | Class::PhoneUs => text.len() >= 11,
        _ => text.len() >= 32,
    }
}

pub(super) fn find(text: &str, class: Class) -> Vec<Range<usize>> {
    let (mut found, mut from) = (Vec::new(), 0);
    let Some(regex) = may_hold(text, class).then(|| compiled(class)).flatten() else {
        return found;
    };
    while let Some(whole) = regex.find_at(text.as_bytes(), from) {
        let group = regex.captures_at(text.as_bytes(), whole.start()).and_then(|all| all.get(1));
        let range = group.unwrap_or(whole).range();
        let is_real =
            is_real(class, &text[..range.start], &text[range.clone()], &text[range.end..]);
        from =
            if is_real || whole.len() > MAX_RETRIED_BYTES { range.end } else { whole.start() + 1 };
        found.extend(is_real.then_some(range));
    }
    found
}

/// Tells a match from the ids, times and file names that look like one.
fn is_real(class: Class, before: &str, found: &str, after: &str) -> bool {
    let has = |test: fn(&u8) -> bool| found.as_bytes().iter().any(test);
    // Part of a longer number or id: 0.4111…, or 7-555-010-0199-3.
    let goes_on = |side: &mut dyn Iterator<Item = char>| {
        matches!(side.next(), Some('.' | '-')) && side.next().is_some_and(|c| c.is_ascii_digit())
    };
    let stands_alone = !goes_on(&mut before.chars().rev()) && !goes_on(&mut after.chars());
    match class {
        Class::BearerToken => has(u8::is_ascii_digit) || found.len() >= 20 || is_mixed_case(found),
        Class::CreditCard => stands_alone && is_card(found),
        Class::Ssn => {
            let is_zero = |part: &str| part.bytes().all(|digit| digit == b'0');
            stands_alone && !found.starts_with("666") && !found.split('-').any(is_zero)
        }
        Class::Email => {
            let ending = found.rsplit('.').next().unwrap_or_default();
            !FILE_ENDINGS.contains(&ending) && !ends_in_authority(before)
        }
        Class::PhoneUs => stands_alone,
        Class::PhoneIntl => stands_alone && !before.ends_with(char::is_alphanumeric),
        Class::GenericHexToken => {
            let in_path = before.ends_with(['/', '-', '.']);
            let label = before.trim_end_matches(['"', '\'', '=', ':', ' ']);
            let label = &label[label.ceil_char_boundary(label.len().saturating_sub(20))..];
            has(u8::is_ascii_digit)
                && has(u8::is_ascii_alphabetic)
                && !in_path
                && !names_identifier(label)
        }
        Class::GenericB64Secret => has(u8::is_ascii_digit) && is_mixed_case(found),
        _ => true,
    }
}

/// In `https://user:password@host`, the host is no mail domain.
fn ends_in_authority(before: &str) -> bool {
    let tail = &before[before.ceil_char_boundary(before.len().saturating_sub(200))..];
    let leaves = |c: char| c.is_whitespace() || "/?#\"<>\\".contains(c);
    tail.rsplit_once("://").is_some_and(|(_, rest)| !rest.contains(leaves))
}

fn is_mixed_case(text: &str) -> bool {
    let rest = &text.as_bytes()[1..];
    rest.iter().any(u8::is_ascii_uppercase) && rest.iter().any(u8::is_ascii_lowercase)
}

fn is_card(text: &str) -> bool {
    let digits: Vec<_> = text.chars().filter_map(|digit| digit.to_digit(10)).collect();
    // No issuer starts with 20 or 21, and dates do.
    crate::luhn::passes(&digits) && !matches!(digits[..], [2, 0 | 1 | 8 | 9, ..])
}

fn names_identifier(name: &str) -> bool {
    let words = words(name.trim_end_matches(|last: char| last.is_ascii_digit()));
    words.last().is_some_and(|last| IDENTIFIER_WORDS.contains(&last.as_str()))
}

/// A hash or an id under a key that says so.
pub(super) fn is_identifier(key: &str, value: &str) -> bool {
    value.len() >= 32
        && value.bytes().all(|byte| byte.is_ascii_hexdigit())
        && names_identifier(key)
        && key != "private_key_id"
}
