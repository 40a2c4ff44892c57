//! A held request's fields, decoded for a person.
//!
//! Names and values come from the request alone, which is what the proxy holds the browser to. The
//! page only adds labels and an order. A repeated name is shown each time, and a number as it is spelt.

use std::fmt;

use cloche_policy::{Method, multipart};
use cloche_protocol::HeldRequest;
use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;
use url::form_urlencoded;

/// What lies deeper is shown as JSON.
const MAX_DEPTH: usize = 12;
/// A key is repeated for each value under it.
const MAX_PATH_BYTES: usize = 300;
/// Each try may read the rest of a message.
const MAX_TRIES: usize = 64;

#[derive(Debug, Default, PartialEq)]
pub(super) struct Field {
    /// Within JSON, the keys that lead to it, joined by dots.
    pub name: String,
    pub value: String,
    /// Its value is a file's name.
    pub is_file: bool,
}

fn field(name: impl Into<String>, value: impl Into<String>) -> Field {
    Field { name: name.into(), value: value.into(), is_file: false }
}

pub(super) fn decode(HeldRequest { method, url, headers, body }: &HeldRequest) -> Vec<Field> {
    let body = body.as_deref().unwrap_or_default();
    let content_type = headers.get("content-type").and_then(|it| it.as_str()).unwrap_or_default();
    let mut fields = Vec::new();
    match (method.as_str(), multipart::boundary(content_type)) {
        (Method::MESSAGE, _) => return messages(body),
        (HeldRequest::LOAD, _) => return vec![field("requests", body)],
        (HeldRequest::ACCESS, _) => return vec![field("hosts", body)],
        _ if body.is_empty() => {}
        (_, Some(boundary)) => {
            fields.extend(multipart::parts(body, Some(boundary)).map(|part| Field {
                is_file: part.file_name.is_some(),
                ..field(part.name, part.file_name.unwrap_or(part.value))
            }));
        }
        _ => match serde_json::from_str::<&RawValue>(body) {
            Ok(json) => flatten("", json, 0, &mut fields),
            Err(_) if content_type.contains("urlencoded") => fields.extend(form(body)),
            Err(_) => {}
        },
    }
    if fields.is_empty() && !body.is_empty() {
        fields.push(field("body", body));
    }
    if method != HeldRequest::INPUT {
        let query = url.split('#').next().and_then(|it| it.split_once('?'));
        fields.extend(query.into_iter().flat_map(|(_, query)| form(query)));
    }
    fields
}

fn form(text: &str) -> impl Iterator<Item = Field> {
    form_urlencoded::parse(text.as_bytes()).map(|(name, value)| field(name, value))
}

fn messages(lines: &str) -> Vec<Field> {
    let mut all = Vec::<Field>::new();
    for mut fields in lines.lines().map(message) {
        // An event and its data, as terminals and Socket.IO send them. A terminal sends each key apart.
        if let [event, data] = &fields[..]
            && [&event.name, &data.name] == ["0", "1"]
        {
            let is_key = data.value.chars().count() == 1;
            if let Some(last) = all.last_mut().filter(|last| is_key && last.name == event.value) {
                last.value += &data.value;
                continue;
            }
            fields = vec![field(&event.value, &data.value)];
        }
        all.append(&mut fields);
    }
    all
}

/// Protocols put their JSON behind a prefix, or several objects into one binary frame.
fn message(text: &str) -> Vec<Field> {
    let (mut fields, mut other, mut rest) = (Vec::new(), String::new(), text);
    for _ in 0..MAX_TRIES {
        let Some(start) = rest.find(['{', '[']) else { break };
        let mut values = serde_json::Deserializer::from_str(&rest[start..]).into_iter();
        let (json, length) = (values.next().and_then(Result::ok), values.byte_offset());
        json.inspect(|json: &&RawValue| flatten("", json, 0, &mut fields));
        other += &rest[..start + usize::from(json.is_none())];
        rest = &rest[start + if json.is_some() { length } else { 1 }..];
    }
    other += rest;
    if fields.is_empty() || other.contains(char::is_alphabetic) {
        fields.push(field("message", other.trim_matches(char::REPLACEMENT_CHARACTER)));
    }
    fields
}

fn flatten(path: &str, json: &RawValue, depth: usize, fields: &mut Vec<Field>) {
    let text = json.get();
    let members = match text.as_bytes()[0] {
        _ if depth >= MAX_DEPTH || path.len() > MAX_PATH_BYTES => Vec::new(),
        b'{' => serde_json::from_str(text).map(|Members(all)| all).unwrap_or_default(),
        b'[' => {
            let items: Vec<&RawValue> = serde_json::from_str(text).unwrap_or_default();
            items.into_iter().enumerate().map(|(at, item)| (at.to_string(), item)).collect()
        }
        _ => Vec::new(),
    };
    if members.is_empty() {
        let value = serde_json::from_str::<String>(text).unwrap_or_else(|_| text.to_owned());
        fields.push(field(if path.is_empty() { "body" } else { path }, value));
    }
    for (key, member) in members {
        let path = if path.is_empty() { key } else { format!("{path}.{key}") };
        flatten(&path, member, depth + 1, fields);
    }
}

/// A map would keep one of two members with the same key, and the site may read the other.
struct Members<'a>(Vec<(String, &'a RawValue)>);

impl<'de> Deserialize<'de> for Members<'de> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_map(Members(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Members<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut members: A) -> Result<Self, A::Error> {
        while let Some(member) = members.next_entry()? {
            self.0.push(member);
        }
        Ok(self)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use serde_json::json;

    use super::*;

    fn decoded(method: &str, content_type: &str, body: &str) -> Vec<String> {
        let request = json!({
            "method": method, "url": "https://shop.test/", "body": body,
            "headers": { "content-type": content_type },
        });
        let fields = decode(&serde_json::from_value(request).unwrap());
        fields.into_iter().map(|it| format!("{}={}", it.name, it.value)).collect()
    }

    #[test]
    fn each_format_gives_all_of_its_fields() {
        let part = "--B\r\nContent-Disposition: form-data; name=";
        let parts =
            format!("{part}\"a\"\r\n\r\n1\r\n{part}\"f\"; filename=\"é.csv\"\r\n\r\n\r\n--B--");
        let graphql = r#"{"query":"mutation {\n pay }","variables":{"to":["ada"]}}"#;
        let keys = "[\"stdin\",\"r\"]\n[\"stdin\",\"m\"]\n42[\"chat\",\"hi\"]\nplain [words";
        for (method, content_type, body, expected) in [
            ("POST", "application/x-www-form-urlencoded", "a=x+y&a=%C3%A9", vec!["a=x y", "a=é"]),
            ("POST", "multipart/form-data; boundary=B", &parts, vec!["a=1", "f=é.csv"]),
            ("PUT", "", r#"{"n":84.00,"n":1e400,"o":{}}"#, vec!["n=84.00", "n=1e400", "o={}"]),
            ("POST", "", graphql, vec!["query=mutation {\n pay }", "variables.to.0=ada"]),
            ("POST", "application/json", "{\"cut", vec!["body={\"cut"]),
            ("MESSAGE", "", keys, vec!["stdin=rm", "chat=hi", "message=plain [words"]),
            ("MESSAGE", "", "\u{fffd}shell{\"a\":1}{\"b\":2}", vec!["a=1", "b=2", "message=shell"]),
        ] {
            assert_eq!(decoded(method, content_type, body), expected, "{body}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 2000, ..Default::default() })]

        #[test]
        fn no_word_of_a_body_or_a_message_is_lost(
            before in r#"[\[\]{}",:=& 1é]{0,8}"#, after in r#"[\[\]{}",:=& 1é]{0,8}"#,
            method in "POST|MESSAGE", content_type in "(urlencoded|json)?",
        ) {
            let fields = decoded(method.as_str(), &content_type, &format!("{before}\"word\"{after}"));
            prop_assert!(fields.concat().contains("word"), "{fields:?}");
        }
    }
}
