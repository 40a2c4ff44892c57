//! The built-in signs. Each language has a file in `signs/`, and all of them apply to every site.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde_json::{Map, Value};

use super::words::Phrases;
use crate::Kind;

const LANGUAGES: [&str; 7] = [
    include_str!("signs/en.json"),
    include_str!("signs/de.json"),
    include_str!("signs/es.json"),
    include_str!("signs/fr.json"),
    include_str!("signs/ja.json"),
    include_str!("signs/pt.json"),
    include_str!("signs/zh.json"),
];

#[derive(serde::Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Signs {
    /// On a control, at the end of a path, or in the action that a request names.
    pub actions: BTreeMap<Kind, Phrases>,
    /// In the name of a field that was changed.
    pub fields: BTreeMap<Kind, Phrases>,
    /// Anywhere in a path.
    pub areas: BTreeMap<Kind, Phrases>,
    /// In the name of a field that grants a right.
    pub privileges: Phrases,
    /// They make a GET a write.
    pub changes: Phrases,
    /// They do so only with an id or a query, since they also name pages.
    pub possible_changes: Phrases,
    /// With these, the nouns of a request say only what it is about.
    pub harmless: Phrases,
    /// At the end of a path, they leave the meaning to the segment before.
    pub generic: Phrases,
    /// Parts of a path whose pages are named for their subject, which may be a verb.
    pub manuals: Phrases,
    pub telemetry: Phrases,
    pub exports: Phrases,
}

pub(super) static SIGNS: LazyLock<Signs> = LazyLock::new(|| {
    let mut all = Value::Object(Map::new());
    for language in LANGUAGES {
        merge(&mut all, serde_json::from_str(language).expect("a valid file of signs"));
    }
    serde_json::from_value(all).expect("valid signs")
});

fn merge(all: &mut Value, more: Value) {
    match (all, more) {
        (Value::Array(all), Value::Array(more)) => all.extend(more),
        (Value::Object(all), Value::Object(more)) => {
            more.into_iter()
                .for_each(|(key, more)| merge(all.entry(key).or_insert(Value::Null), more));
        }
        (all, more) => *all = more,
    }
}
