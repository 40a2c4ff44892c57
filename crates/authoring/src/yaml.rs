//! A suggested policy, written as a person would. Every value is quoted as JSON, so it stays text.

use cloche_policy::{AllowRule, Ports};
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
    lines.extend(policy.egress.allow.iter().flat_map(rule).map(|line| format!("      {line}")));
    let candidates = record.run.candidates();
    if !candidates.is_empty() {
        lines.push("      # Pages tried to send these as they loaded. If one lacks its data, allow its reads:".to_owned());
        lines.extend(candidates.iter().flat_map(rule).map(|line| format!("      # {line}")));
    }
    lines.extend(list("    flows", json!(policy.egress.flows)));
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

fn rule(rule: &AllowRule) -> Vec<String> {
    let mut lines = vec![format!("- host: {}", json!(rule.host))];
    if rule.ports != Ports::default() {
        lines.extend(list("  ports", json!(rule.ports)));
    }
    lines.extend(list("  methods", json!(rule.methods)));
    lines.extend(list("  paths", json!(rule.paths)));
    lines.extend(rule.exact_paths.then(|| "  exactPaths: true".to_owned()));
    lines.extend(list("  operations", json!(rule.operations)));
    lines.extend(
        (!rule.fields.is_empty()).then(|| format!("  fields: {}", one_line(&json!(rule.fields)))),
    );
    lines.extend(rule.assets_only.then(|| "  assetsOnly: true".to_owned()));
    lines
}

/// JSON leaves as they are some characters that YAML refuses, or takes for the end of a line.
fn one_line(value: &Value) -> String {
    let escape = |c: char| match c {
        '\u{7f}'..='\u{9f}' | '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}' => {
            format!("\\u{:04x}", c as u32)
        }
        _ => c.to_string(),
    };
    value.to_string().chars().map(escape).collect()
}

/// Nothing for an empty list.
fn list(key: &str, items: Value) -> Option<String> {
    let items: Vec<_> = items.as_array()?.iter().map(one_line).collect();
    (!items.is_empty()).then(|| format!("{key}: [{}]", items.join(", ")))
}
