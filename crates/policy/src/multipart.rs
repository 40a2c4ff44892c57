//! The parts of a `multipart/form-data` body.
//!
//! A body may be cut short or malformed, and its server may read it all the same. So every name
//! counts, and a value comes with its position, for redaction. Libraries do neither.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

static NAME: LazyLock<Regex> = LazyLock::new(|| {
    let name = r#"(?i)[;:]\s*name\s*=\s*(?:"([^"\n]*)"|([^\s;"]+))(?:;\s*filename="([^"]))?"#;
    Regex::new(name).expect("a valid pattern")
});
static BLANK_LINE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\n\r?\n").expect("a valid pattern"));

#[derive(Debug, PartialEq)]
pub struct Part<'a> {
    pub name: &'a str,
    pub file_name: Option<&'a str>,
    pub value: &'a str,
    /// Where the value lies in the body.
    pub at: Range<usize>,
}

pub fn boundary(content_type: &str) -> Option<&str> {
    content_type.split_once("boundary=").map(|(_, boundary)| boundary.trim_matches('"'))
}

/// With a boundary, text in a value that only looks like a part is none. With none, this gives all
/// that any server could take for a part, and a value ends at a line that begins with `--`.
pub fn parts<'a>(
    body: &'a str,
    boundary: Option<&str>,
) -> impl Iterator<Item = Part<'a>> + use<'a> {
    let delimiter = format!("\n--{}", boundary.unwrap_or_default());
    let (skips_values, mut next, mut at) = (boundary.is_some(), 0, 0..0);
    std::iter::from_fn(move || {
        let found = NAME.captures_at(body, next)?;
        next = found.get_match().end();
        // Names in one head share their value, which keeps the search linear.
        if at.start <= next {
            let start = BLANK_LINE.find_at(body, next).map_or(body.len(), |blank| blank.end());
            if at.end <= start {
                let value = body[start..].split(&delimiter).next().unwrap_or_default();
                at.end = start + value.strip_suffix('\r').unwrap_or(value).len();
            }
            at.start = start;
        }
        if skips_values {
            next = at.end;
        }
        let name = found.get(1).or(found.get(2))?.as_str();
        Some(Part {
            name,
            file_name: found.get(3).and_then(|it| body[it.start()..].split(['"', '\n']).next()),
            value: &body[at.clone()],
            at: at.clone(),
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cut_or_malformed_body_still_gives_its_parts() {
        let head = "--B\r\nContent-Disposition: form-data; name=";
        let fake = "x\r\n--y; name=\"b\"\r\n\r\nz";
        for (rest, boundary, expected) in [
            ("\"a\"\r\n\r\n1\r\n2\r\n--B--\r\n", Some("B"), vec![("a", "1\r\n2")]),
            ("\"a\"\r\n\r\n\r\n--B--\r\n", Some("B"), vec![("a", "")]),
            ("\"a\"\r\n\r\ncut sh", Some("B"), vec![("a", "cut sh")]),
            ("\"a\"\r\nContent-Ty", Some("B"), vec![("a", "")]),
            ("a\n\n1\n--B--", None, vec![("a", "1")]),
            ("\"a\"\r\n--x: y\r\n\r\n1", None, vec![("a", "1")]),
            ("\"a\"; name=\"b\"\r\n\r\n1", None, vec![("a", "1"), ("b", "1")]),
            (&format!("\"a\"\r\n\r\n{fake}\r\n--B--"), Some("B"), vec![("a", fake)]),
            (&format!("\"a\"\r\n\r\n{fake}\r\n--B--"), None, vec![("a", "x"), ("b", "z")]),
        ] {
            let body = format!("{head}{rest}");
            let found = Vec::from_iter(parts(&body, boundary).map(|it| (it.name, it.value)));
            assert_eq!(found, expected, "{body}");
        }
    }
}
