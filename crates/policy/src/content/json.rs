//! The fields of JSON. A key that comes twice counts twice, since servers differ on which one wins.

use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};

use super::{Content, Origin};

/// Adds the fields of the value that `text` starts with, and gives its length.
pub(super) fn read(text: &str, content: &mut Content) -> Option<usize> {
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>();
    values.next()?.ok()?;
    let length = values.byte_offset();
    let mut value = serde_json::Deserializer::from_str(&text[..length]);
    Place { name: "", is_first_item: false, content }.deserialize(&mut value).ok()?;
    Some(length)
}

/// Whether an object within `text` has a key twice.
pub(super) fn has_duplicate_keys(text: &str, parsed: &serde_json::Value) -> bool {
    let count = |text: &str| {
        let mut content = Content::default();
        read(text, &mut content).map(|_| content.fields.len())
    };
    count(text) != count(&parsed.to_string())
}

struct Place<'a> {
    name: &'a str,
    /// Of the outermost list, where `["send", "text"]` names its action.
    is_first_item: bool,
    content: &'a mut Content,
}

impl Place<'_> {
    fn add<E>(self, value: &str) -> Result<(), E> {
        self.content.add(if self.is_first_item { "0" } else { self.name }, value, Origin::Json);
        Ok(())
    }

    /// A time or an id passes the card check one time in ten.
    fn add_number<E>(self, number: impl ToString) -> Result<(), E> {
        let had_card = self.content.has_card;
        self.content.add(self.name, &number.to_string(), Origin::Json);
        self.content.has_card = had_card;
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for Place<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<(), D::Error> {
        from.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Place<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("JSON")
    }

    fn visit_str<E>(self, text: &str) -> Result<(), E> {
        self.add(text)
    }

    fn visit_bool<E>(self, value: bool) -> Result<(), E> {
        self.add(if value { "true" } else { "false" })
    }

    fn visit_unit<E>(self) -> Result<(), E> {
        self.add("")
    }

    fn visit_i64<E>(self, number: i64) -> Result<(), E> {
        self.add_number(number)
    }

    fn visit_u64<E>(self, number: u64) -> Result<(), E> {
        self.add_number(number)
    }

    fn visit_f64<E>(self, number: f64) -> Result<(), E> {
        self.add_number(number)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        let Self { name, content, .. } = self;
        let mut is_first_item = true;
        while let Some(()) = items.next_element_seed(Place {
            name,
            is_first_item: is_first_item && name.is_empty(),
            content,
        })? {
            is_first_item = false;
        }
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<(), A::Error> {
        while let Some(key) = members.next_key::<String>()? {
            let mut name = if self.name.is_empty() { key } else { format!("{}.{key}", self.name) };
            // The end holds the field's own key.
            name.drain(
                ..name.floor_char_boundary(name.len().saturating_sub(super::MAX_TEXT_CHARS)),
            );
            members.next_value_seed(Place {
                name: &name,
                is_first_item: false,
                content: self.content,
            })?;
        }
        Ok(())
    }
}
