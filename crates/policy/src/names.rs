//! `spec.authProfiles` and `spec.proxyPersonas`: which named things a session may use.

use std::fmt;
use std::str::FromStr;

use crate::text_form::{Invalid, quoted, serde_as_text};

pub(crate) const MAX_NAME_BYTES: usize = 128;

/// A name in which `*` stands for any run of characters. Letter case counts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NamePattern(String);

impl NamePattern {
    pub fn any() -> Self {
        Self("*".into())
    }

    pub(crate) fn matches(&self, name: &str) -> bool {
        let Some((head, tail)) = self.0.split_once('*') else { return self.0 == name };
        let (middle, last) = tail.rsplit_once('*').unwrap_or(("", tail));
        let between = name.strip_prefix(head).and_then(|rest| rest.strip_suffix(last));
        between.is_some_and(|between| {
            let mut parts = middle.split('*');
            parts.try_fold(between, |rest, part| Some(rest.split_once(part)?.1)).is_some()
        })
    }
}

impl FromStr for NamePattern {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        check_name(&text.replace('*', "x")).map(|()| Self(text.to_owned())).map_err(|_| {
            Invalid(format!("{} is not a name. Write one such as shop or shop-*", quoted(text)))
        })
    }
}

impl fmt::Display for NamePattern {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

serde_as_text!(NamePattern);

/// Whether a profile or a persona can be called `name`.
pub fn check_name(name: &str) -> Result<(), Invalid> {
    if name.len() <= MAX_NAME_BYTES
        && name.starts_with(|first: char| first.is_ascii_alphanumeric())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-._".contains(&byte))
    {
        return Ok(());
    }
    Err(Invalid(format!(
        "{} is not a name. Use up to {MAX_NAME_BYTES} letters, digits, dots, dashes and \
         underscores, and start with a letter or a digit",
        quoted(name)
    )))
}
