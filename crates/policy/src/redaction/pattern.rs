//! A policy's own regular expression.

use std::fmt;
use std::ops::Range;
use std::str::FromStr;
use std::sync::Arc;

use regex::{Regex, RegexBuilder};
use serde::{Deserialize, Deserializer};

use crate::schema::schema;
use crate::text_form::{Invalid, quoted, serde_as_text};

const MAX_PATTERNS: usize = 32;
const MAX_CHARS: usize = 512;
const MAX_COMPILED_BYTES: usize = 4 << 20;

#[derive(Clone, Debug)]
pub struct Pattern(Arc<Regex>);

impl Pattern {
    pub(super) fn find(&self, text: &str) -> impl Iterator<Item = Range<usize>> {
        self.0.find_iter(text).map(|found| found.range())
    }
}

impl FromStr for Pattern {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let invalid = |why: &str| Invalid(format!("the pattern {} {why}", quoted(text)));
        if text.chars().count() > MAX_CHARS {
            return Err(invalid(&format!("has over {MAX_CHARS} characters. Split it")));
        }
        let built = RegexBuilder::new(text).size_limit(MAX_COMPILED_BYTES).nest_limit(32).build();
        match built {
            Ok(regex) if regex.is_match("") => {
                Err(invalid("matches empty text. Make it need at least one character"))
            }
            Ok(regex) => Ok(Self(regex.into())),
            Err(regex::Error::CompiledTooBig(_)) => {
                Err(invalid("is too large. Use lower counts, or [a-z0-9] in place of \\w"))
            }
            Err(error) => {
                let error = error.to_string();
                let cause = error.lines().last().unwrap_or_default().trim_start_matches("error: ");
                Err(invalid(&format!("is not a regular expression: {cause}")))
            }
        }
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.0.as_str())
    }
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.0.as_str() == other.0.as_str()
    }
}

serde_as_text!(Pattern);
schema!(Pattern, { "type": "string", "minLength": 1, "maxLength": MAX_CHARS });

/// Counts before it compiles.
pub(super) fn bounded_list<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<Pattern>, D::Error> {
    use serde::de::Error;
    let texts = Vec::<String>::deserialize(from)?;
    if texts.len() > MAX_PATTERNS {
        let problem = format!("there are over {MAX_PATTERNS} patterns. Join some with |");
        return Err(Error::custom(problem));
    }
    texts.iter().map(|text| text.parse().map_err(Error::custom)).collect()
}
