//! Input schemas that every model API takes, in few bytes.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value, json};

pub(crate) fn schema_of<I: JsonSchema>() -> Value {
    let settings = SchemaSettings::draft2020_12().with(|it| it.inline_subschemas = true);
    let mut schema = plain(settings.into_generator().into_root_schema_for::<I>().as_value());
    if schema.get("properties").is_none() {
        schema["properties"] = json!({});
    }
    schema
}

/// Keeps types, choices, fields and the fields' descriptions. Ranges are checked by the call, whose
/// error states them.
fn plain(schema: &Value) -> Value {
    let not_null = |choice: &&Value| choice["type"] != "null";
    if let Some(only) = schema["anyOf"].as_array().and_then(|any| any.iter().find(not_null)) {
        return plain(only);
    }
    // A choice whose words have doc comments.
    if let Some(choices) = schema["oneOf"].as_array() {
        let words = choices
            .iter()
            .flat_map(|it| it["enum"].as_array().into_iter().flatten().chain(it.get("const")));
        return json!({ "type": "string", "enum": Vec::from_iter(words) });
    }
    let mut kept = Map::new();
    for (keyword, value) in schema.as_object().into_iter().flatten() {
        let value = match (keyword.as_str(), value) {
            ("type", Value::Array(types)) => json!(types.iter().find(|name| *name != "null")),
            ("enum", Value::Array(all)) => all.iter().filter(|v| !v.is_null()).cloned().collect(),
            ("properties", Value::Object(fields)) => {
                fields.iter().map(|(name, schema)| (name.clone(), field(schema))).collect()
            }
            ("items", _) => plain(value),
            ("type" | "required", _) => value.clone(),
            _ => continue,
        };
        kept.insert(keyword.clone(), value);
    }
    Value::Object(kept)
}

fn field(schema: &Value) -> Value {
    let mut kept = plain(schema);
    if let Some(description) = schema["description"].as_str() {
        kept["description"] = description.replace('\n', " ").into();
    }
    kept
}
