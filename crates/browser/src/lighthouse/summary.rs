//! The scores and main findings of a Lighthouse report.

use std::collections::HashSet;

use cloche_protocol::outputs::{Finding, LighthouseSummary};
use serde_json::{Map, Value};

use crate::text::{clip, field, items, quote};

const MAX_FINDINGS: usize = 15;
const MAX_WARNINGS: usize = 5;
/// Lighthouse's own line between passing and failing.
const PASSING_SCORE: f64 = 0.9;

/// For a model, and for a program.
pub fn summarise(report: &Value) -> (String, LighthouseSummary) {
    let (mut scores, mut metrics, mut failed) = (Map::new(), Map::new(), Vec::new());
    let mut seen = HashSet::new();
    for (category, about) in report["categories"].as_object().into_iter().flatten() {
        let score = about["score"].as_f64().map(|score| (score * 100.0).round() as u8);
        scores.insert(category.clone(), score.into());
        for reference in items(&about["auditRefs"]) {
            let (id, group) = (field(reference, "id"), field(reference, "group"));
            let audit = &report["audits"][id];
            let lack = 1.0 - audit["score"].as_f64().unwrap_or(1.0);
            let shown = clip(&field(audit, "displayValue").replace('\u{a0}', " "), 80);
            if group == "metrics" {
                metrics.insert(id.to_owned(), shown.into());
            } else if 1.0 - lack < PASSING_SCORE && group != "hidden" && seen.insert(id) {
                let title = clip(field(audit, "title"), 200);
                let finding =
                    Finding { category: category.clone(), id: id.to_owned(), title, value: shown };
                failed.push((lack * (1.0 + reference["weight"].as_f64().unwrap_or(0.0)), finding));
            }
        }
    }
    failed.sort_by(|(one, _), (other, _)| other.total_cmp(one));
    let left_out = failed.len().saturating_sub(MAX_FINDINGS);
    let findings: Vec<_> = failed.into_iter().take(MAX_FINDINGS).map(|(_, it)| it).collect();
    let warnings = items(&report["runWarnings"]).iter().filter_map(Value::as_str);
    let warnings: Vec<_> = warnings.take(MAX_WARNINGS).map(|text| clip(text, 400)).collect();
    let url = clip(field(report, "finalDisplayedUrl"), 500);

    let mut lines = vec![format!("Lighthouse on {}", quote(&url, 500))];
    lines.push(format!("Scores of 100: {}", pairs(&scores)));
    lines.extend((!metrics.is_empty()).then(|| format!("Metrics: {}", pairs(&metrics))));
    lines.extend(findings.iter().map(|Finding { category, id, title, value }| {
        format!("- {category}/{id}: {}", quote(format!("{title} {value}").trim(), 300))
    }));
    lines.extend((left_out > 0).then(|| format!("({left_out} more findings are in the report.)")));
    lines.extend(warnings.iter().map(|warning| format!("Warning: {}", quote(warning, 400))));
    (lines.join("\n"), LighthouseSummary { url, scores, metrics, findings, warnings })
}

fn pairs(values: &Map<String, Value>) -> String {
    values.iter().map(|(name, value)| format!("{name} {value}")).collect::<Vec<_>>().join(", ")
}
