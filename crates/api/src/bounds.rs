//! Holds a policy to the sizes, name patterns and unique keys of its CRD, by reading that CRD, so
//! that a file and the API server cannot differ on them.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use crate::fault::{Fault, Step, fault};
use crate::{BrowserPolicySpec, crds};

static SPEC: LazyLock<Value> = LazyLock::new(|| {
    let [policy, _] = crds();
    let crd = serde_json::to_value(policy).expect("a CRD is JSON");
    crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"].clone()
});

pub(crate) fn check(spec: &BrowserPolicySpec) -> Result<(), Fault> {
    let value = serde_json::to_value(spec).map_err(|cause| fault("", cause))?;
    walk(&SPEC, &value, "spec").map_err(|it| it.below(Step::Key("spec".into())))
}

fn walk(schema: &Value, value: &Value, field: &str) -> Result<(), Fault> {
    let at_most = |size: u64, keyword: &str| match schema[keyword].as_f64() {
        Some(most) if size as f64 > most => {
            Err(fault("", format!("{size} is over the limit of {most}")))
        }
        _ => Ok(()),
    };
    match value {
        Value::Object(fields) => {
            at_most(fields.len() as u64, "maxProperties")?;
            fields.iter().try_for_each(|(name, value)| {
                let own = schema["properties"].get(name).unwrap_or(&schema["additionalProperties"]);
                walk(own, value, name).map_err(|it| it.below(Step::Key(name.clone())))
            })
        }
        Value::Array(items) => {
            at_most(items.len() as u64, "maxItems")?;
            let key = schema["x-kubernetes-list-map-keys"][0].as_str();
            items.iter().enumerate().try_for_each(|(index, item)| {
                let duplicate =
                    key.filter(|key| items[..index].iter().any(|it| it[key] == item[key]));
                match duplicate {
                    Some(key) => {
                        Err(fault("", format!("{} names two entries. Rename one", item[key])))
                    }
                    None => walk(&schema["items"], item, field),
                }
                .map_err(|it| it.below(Step::Index(index)))
            })
        }
        Value::String(text) => {
            at_most(text.chars().count() as u64, "maxLength")?;
            if text.is_empty() && schema["minLength"].as_u64().is_some_and(|least| least > 0) {
                return Err(fault("", "it is empty. Give it a value"));
            }
            // Other patterns are the parsers' own, and a laptop's blocklist may lie anywhere.
            match schema["pattern"].as_str().filter(|_| matches!(field, "name" | "key")) {
                Some(pattern) if !Regex::new(pattern).is_ok_and(|it| it.is_match(text)) => Err(
                    fault("", format!("{text:?} is not a valid {field}. It must match {pattern}")),
                ),
                _ => Ok(()),
            }
        }
        Value::Number(number) => at_most(number.as_u64().unwrap_or_default(), "maximum"),
        Value::Bool(_) | Value::Null => Ok(()),
    }
}
