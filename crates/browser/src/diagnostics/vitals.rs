//! Web Vitals, from what the browser has noted since the page began to load.

use cloche_protocol::{Code, Failure, Report};
use serde_json::{Value, json};

use super::{Renderer, number, report_of};
use crate::Result;
use crate::secrets::{ContentKind, Redactor};
use crate::state::Document;
use crate::text::{field, quote};

/// Each with the highest values that web.dev rates as good and as needing improvement.
const METRICS: [(&str, &str, f64, f64); 5] = [
    ("LCP", "nothing has been drawn", 2500.0, 4000.0),
    ("CLS", "not measured", 0.1, 0.25),
    ("INP", "no interaction has been drawn yet", 200.0, 500.0),
    ("FCP", "nothing has been drawn", 1800.0, 3000.0),
    ("TTFB", "the page came from no server", 800.0, 1800.0),
];
/// But for the first, the browser keeps no note of an interaction that is quicker.
const NOTED_INTERACTION_MILLIS: f64 = 104.0;

pub async fn measure(page: &Renderer, document: &Document) -> Result<Report> {
    let call = json!({
        "functionDeclaration": format!("() => ({})()", include_str!("../../page/vitals.js")),
        "uniqueContextId": document.id,
        "returnByValue": true,
    });
    let answer = page.ask("Runtime.callFunctionOn", call).await?;
    if answer.get("exceptionDetails").is_some() {
        return Err(Failure::new(Code::Internal, "this browser does not report Web Vitals."));
    }
    let redactor = page.browser.redactor(ContentKind::Traffic);
    Ok(report_of(lines(&answer["result"]["value"], &redactor)))
}

fn lines(vitals: &Value, redactor: &Redactor) -> Vec<String> {
    let line = |(name, missing, good, fair): (&str, &str, f64, f64)| {
        let Some(value) = vitals[name]["value"].as_f64() else {
            return format!("{name}: {missing}");
        };
        let shown = match name {
            "CLS" => format!("{value:.3}"),
            "INP" if value < NOTED_INTERACTION_MILLIS => {
                format!("under {NOTED_INTERACTION_MILLIS} ms (the first took {value:.0} ms)")
            }
            _ => format!("{value:.0} ms"),
        };
        let rating = match value {
            _ if value <= good => "good",
            _ if value <= fair => "needs improvement",
            _ => "poor",
        };
        match field(&vitals[name], "element") {
            "" => format!("{name}: {shown}, {rating}"),
            element => format!(
                "{name}: {shown}, {rating}, {}",
                quote(&redactor.clipped(element, 100), 120)
            ),
        }
    };
    let mut lines = Vec::from(METRICS.map(line));
    let [count, blocking] = ["longTasks", "blocking"].map(|name| number(vitals, name));
    lines.push(format!("Tasks over 50 ms: {count}, blocking time {blocking} ms"));
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_value_is_rated_and_one_that_is_not_known_is_not_made_up() {
        let vitals = json!({
            "LCP": { "value": 2500.4, "element": "img#hero" },
            "CLS": { "value": 0.3 },
            "INP": { "value": 16 },
            "TTFB": { "value": 800 },
        });
        let expected = [
            r#"LCP: 2500 ms, needs improvement, "img#hero""#,
            "CLS: 0.300, poor",
            "INP: under 104 ms (the first took 16 ms), good",
            "FCP: nothing has been drawn",
            "TTFB: 800 ms, good",
        ];
        assert_eq!(lines(&vitals, &Redactor::default())[..5], expected);
    }
}
