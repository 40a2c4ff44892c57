//! A suggested policy, written as a person would. Every value is quoted as JSON, so it stays text.

use cloche_policy::Ports;
use serde_json::{Value, json};

use crate::record::Record;

pub fn write(record: &Record) -> anyhow::Result<String> {
    let policy = record.run.suggest()?;
    let mut lines = vec![
        "apiVersion: cloche.dev/v1alpha1".to_owned(),
        "kind: BrowserPolicy".to_owned(),
        "metadata:".to_owned(),
        format!("  name: {}", json!(record.name)),
    ];
    if record.namespace != "default" {
        lines.push(format!("  namespace: {}", json!(record.namespace)));
    }
    lines.push("spec:\n  egress:\n    allow:".to_owned());
    for rule in &policy.egress.allow {
        lines.push(format!("      - host: {}", json!(rule.host)));
        if rule.ports != Ports::default() {
            lines.extend(list("        ports", json!(rule.ports)));
        }
        lines.extend(list("        methods", json!(rule.methods)));
        lines.extend(list("        paths", json!(rule.paths)));
    }
    lines.extend(list("    privateRanges", json!(policy.egress.private_ranges)));
    lines.push(format!("  actions:\n    mode: {:?}", policy.actions.mode));
    lines.extend(list("    grants", json!(policy.actions.grants)));
    lines.extend(list("  approvals:\n    require", json!(policy.approvals.require)));
    for name in &record.secrets {
        let name = name.escape_default();
        lines.push(format!(
            "  # The run typed the secret \"{name}\". Copy its entry of spec.secrets."
        ));
    }
    Ok(lines.join("\n"))
}

/// Nothing for an empty list.
fn list(key: &str, items: Value) -> Option<String> {
    let items: Vec<_> = items.as_array()?.iter().map(Value::to_string).collect();
    (!items.is_empty()).then(|| format!("{key}: [{}]", items.join(", ")))
}
