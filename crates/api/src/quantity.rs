//! An amount of CPU, memory or disk, as Kubernetes writes it.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Value")]
pub struct Quantity(String);

const UNITS: [&str; 9] = ["m", "k", "M", "G", "T", "Ki", "Mi", "Gi", "Ti"];

impl Quantity {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// In thousandths of a core or of a byte.
    pub fn amount(&self) -> f64 {
        let number = self.0.trim_end_matches(char::is_alphabetic);
        let unit = &self.0[number.len()..];
        let step: f64 = if unit.ends_with('i') { 1024.0 } else { 1000.0 };
        let thousandths = match unit.chars().next() {
            Some('m') => 1.0,
            Some('k' | 'K') => 1000.0 * step,
            Some('M') => 1000.0 * step.powi(2),
            Some('G') => 1000.0 * step.powi(3),
            Some('T') => 1000.0 * step.powi(4),
            _ => 1000.0,
        };
        number.parse().map_or(f64::INFINITY, |number: f64| (number * thousandths).round())
    }
}

impl TryFrom<Value> for Quantity {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        let text = match value {
            Value::String(text) => text,
            Value::Number(whole) if whole.is_u64() => whole.to_string(),
            _ => String::new(),
        };
        let number = UNITS.iter().find_map(|unit| text.strip_suffix(unit)).unwrap_or(&text);
        let digits = |part: &str| !part.is_empty() && part.bytes().all(|b| b.is_ascii_digit());
        if number.splitn(2, '.').all(digits) {
            return Ok(Self(text));
        }
        Err("this is not a quantity. Write one such as 2, 500m or 2Gi".into())
    }
}

impl JsonSchema for Quantity {
    fn schema_name() -> Cow<'static, str> {
        "Quantity".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({
            "x-kubernetes-int-or-string": true,
            "minimum": 0,
            "pattern": format!(r"^[0-9]+(\.[0-9]+)?({})?$", UNITS.join("|")),
        })
    }
}
