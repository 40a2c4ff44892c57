//! The `paths` of a rule.

use std::fmt;
use std::str::FromStr;

use percent_encoding::percent_decode_str;
use url::Url;

use crate::text_form::{Invalid, quoted, serde_as_text};

const MAX_PATH_BYTES: usize = 1024;
/// In a rule, a segment that stands for any id.
const ID: &str = ":id";

/// A path and all below it, by whole segments: `/cart` holds `/cart/add` and not `/cartoon`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PathPrefix(String);

impl PathPrefix {
    /// The address's path, with `:id` for each segment that the next request will not repeat.
    pub(crate) fn generalised(url: &Url) -> Option<Self> {
        let segments = url.path().split('/').map(|it| if is_id(it) { ID } else { it });
        Vec::from_iter(segments).join("/").parse().ok()
    }

    /// A path that a server may read as another one matches nothing.
    pub(crate) fn holds(&self, url: &Url, is_exact: bool) -> bool {
        let (path, own) = (decoded(url.path()), decoded(&self.0));
        let path_with_ids = with_ids_of(&own, &path);
        !may_climb(&path)
            && if is_exact { path_with_ids == own } else { is_below(&path_with_ids, &own) }
    }

    /// For rules that add a duty: true if any reading of the path matches.
    pub(crate) fn may_hold(&self, url: &Url) -> bool {
        let path = decoded(&decoded(url.path())).to_lowercase();
        let segments = path.split(['/', '\\']).filter_map(|segment| segment.split(';').next());
        let plain: String = segments
            .filter(|it| !["", "."].contains(it))
            .flat_map(|segment| ["/", segment])
            .collect();
        let own = decoded(&self.0).to_lowercase();
        may_climb(&path) || is_below(&with_ids_of(&own, &plain), own.trim_end_matches('/'))
    }
}

/// A number, a UUID, a hash or a long random token. A version such as `2.0` or `v2` is none.
pub(crate) fn is_id(segment: &str) -> bool {
    let is_made_of = |fits: fn(&u8) -> bool, extra: &[u8]| {
        segment.bytes().all(|byte| fits(&byte) || extra.contains(&byte))
    };
    let has = |fits: fn(&u8) -> bool| segment.as_bytes().iter().any(fits);
    has(u8::is_ascii_digit)
        && (is_made_of(u8::is_ascii_digit, b"")
            || segment.len() >= 8 && is_made_of(u8::is_ascii_hexdigit, b"-")
            || segment.len() >= 20 && is_made_of(u8::is_ascii_alphanumeric, b""))
}

/// The path, with `:id` for each id that stands where the rule has one.
fn with_ids_of(rule: &str, path: &str) -> String {
    let mut own = rule.split('/');
    let segments =
        path.split('/').map(|it| if own.next() == Some(ID) && is_id(it) { ID } else { it });
    Vec::from_iter(segments).join("/")
}

fn decoded(path: &str) -> String {
    percent_decode_str(path).decode_utf8_lossy().into_owned()
}

fn is_below(path: &str, prefix: &str) -> bool {
    path.strip_prefix(prefix)
        .is_some_and(|rest| rest.is_empty() || prefix.ends_with('/') || rest.starts_with('/'))
}

/// Servers differ on `..%2f`, `..;/`, `..\` and double encoding, so each counts as `../`.
fn may_climb(path: &str) -> bool {
    let path = decoded(&decoded(path));
    let climbs = |segment: &str| {
        segment.split([';', '\0', '?', '#']).next().is_some_and(|name| name.trim() == "..")
    };
    path.split(['/', '\\']).any(climbs)
}

impl FromStr for PathPrefix {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let plain = !text.contains(|c: char| "?#*\\".contains(c) || c.is_whitespace());
        if text.starts_with('/') && text.len() <= MAX_PATH_BYTES && plain && !may_climb(text) {
            return Ok(Self(text.to_owned()));
        }
        Err(Invalid(format!(
            "{} is not the start of a path. Write one such as /v1/catalog/, with no host, query \
             or wildcard",
            quoted(text)
        )))
    }
}

impl fmt::Display for PathPrefix {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

serde_as_text!(PathPrefix);
