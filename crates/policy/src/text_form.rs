//! Serde for values that are written as one string.

use std::fmt;
use std::marker::PhantomData;
use std::str::FromStr;

/// Why a value was refused, and what to write instead.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Invalid(pub(crate) String);

/// Parses inside the visitor, where a YAML reader still knows the value's line and field.
pub(crate) struct Parser<T>(pub(crate) PhantomData<T>);

impl<T: FromStr<Err = Invalid>> serde::de::Visitor<'_> for Parser<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a string")
    }

    fn visit_str<E: serde::de::Error>(self, text: &str) -> Result<T, E> {
        text.trim().parse().map_err(E::custom)
    }
}

macro_rules! deserialize_from_text {
    ($name:ty) => {
        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
                from.deserialize_str($crate::text_form::Parser(std::marker::PhantomData))
            }
        }
    };
}

macro_rules! serde_as_text {
    ($name:ty) => {
        $crate::text_form::deserialize_from_text!($name);

        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
                to.collect_str(self)
            }
        }
    };
}

pub(crate) use {deserialize_from_text, serde_as_text};

/// Quotes input for an error message, cut short so that a huge value makes no huge error.
pub(crate) fn quoted(text: &str) -> String {
    match text.char_indices().nth(100) {
        Some((end, _)) => format!("{:?}…", &text[..end]),
        None => format!("{text:?}"),
    }
}

/// Reads an enum's variant in any letter case, with or without dashes and underscores.
pub(crate) fn one_of<T: Copy + fmt::Debug>(
    text: &str,
    what: &str,
    known: &[T],
) -> Result<T, Invalid> {
    let bare = text.replace(['-', '_'], "");
    let found = known.iter().find(|value| format!("{value:?}").eq_ignore_ascii_case(&bare));
    found.copied().ok_or_else(|| {
        Invalid(format!("{} is not {what} of this release. Use one of {known:?}", quoted(text)))
    })
}

/// For a list that restricts. An empty one could be meant as nothing or as everything.
pub(crate) fn not_empty<'de, D, T>(from: D) -> Result<Vec<T>, D::Error>
where
    D: serde::Deserializer<'de>,
    T: serde::Deserialize<'de>,
{
    let list: Vec<T> = serde::Deserialize::deserialize(from)?;
    if list.is_empty() {
        return Err(serde::de::Error::custom("this list is empty. Give it at least one item"));
    }
    Ok(list)
}
