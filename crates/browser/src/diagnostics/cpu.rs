//! The CPU profile. Chromium gives it in one message, which the recording's length keeps small.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use cloche_protocol::{MAX_FILE_BYTES, Report};
use serde_json::Value;

use super::capture::Capture;
use super::cleaner::Cleaner;
use super::recording::Run;
use super::{ROWS, compute, number, report_of};
use crate::Result;
use crate::files::Format;
use crate::text::{field, items, quote};

const FORMAT: Format = Format {
    what: "CPU profile",
    stem: "cpu",
    extension: "cpuprofile",
    most_bytes: MAX_FILE_BYTES,
};

pub async fn record(run: &Run) -> Result<Report> {
    let page = &run.page;
    // Not `disable`, which would end a coverage recording too.
    let _finally = page.finally(&["Profiler.stop"]);
    page.ask("Profiler.enable", Value::Null).await?;
    page.ask("Profiler.start", Value::Null).await?;
    run.wait().await;
    let mut profile = page.ask_patiently("Profiler.stop").await?["profile"].take();
    run.check()?;
    let (mut cleaner, capture) =
        (Cleaner::new(&page.browser), Capture::begin(&page.browser, &FORMAT)?);
    compute(move || {
        cleaner.clean("", &mut profile);
        capture.write(profile.to_string().as_bytes())?;
        Ok(Report { file: Some(capture.finish()), ..report_of(summary(&profile)) })
    })
    .await?
}

fn summary(profile: &Value) -> Vec<String> {
    // A sample lasts until the next one is taken.
    let lengths = items(&profile["timeDeltas"]).iter().skip(1);
    let mut by_node = HashMap::<u64, u64>::new();
    for (node, micros) in items(&profile["samples"]).iter().zip(lengths) {
        *by_node.entry(node.as_u64().unwrap_or_default()).or_default() +=
            micros.as_u64().unwrap_or(0);
    }
    let mut by_function = BTreeMap::<String, u64>::new();
    for node in items(&profile["nodes"]) {
        let frame = &node["callFrame"];
        if let Some(micros) = by_node.get(&number(node, "id"))
            && field(frame, "functionName") != "(idle)"
        {
            *by_function.entry(function_at(frame, 1)).or_default() += micros;
        }
    }
    let length = number(profile, "endTime").saturating_sub(number(profile, "startTime"));
    let busy: u64 = by_function.values().sum();
    let mut lines =
        vec![format!("Busy for {} ms of {} ms. Own time, function:", busy / 1000, length / 1000)];
    lines.extend(longest(by_function));
    lines
}

/// A function and its place, counted from 1. `first` is what that adds to Chromium's numbers.
pub fn function_at(frame: &Value, first: u64) -> String {
    let name = Some(field(frame, "functionName")).filter(|name| !name.is_empty());
    let name = quote(name.unwrap_or("(anonymous)"), 80);
    let [line, column] = ["lineNumber", "columnNumber"].map(|it| number(frame, it) + first);
    match field(frame, "url") {
        "" => name,
        url => format!("{name} {}:{line}:{column}", quote(url, 200)),
    }
}

/// A table of the largest times, from microseconds.
pub fn longest(times: BTreeMap<String, u64>) -> impl Iterator<Item = String> {
    let mut times = Vec::from_iter(times.into_iter().filter(|(_, micros)| *micros >= 1000));
    times.sort_by_key(|(_, micros)| Reverse(*micros));
    times.into_iter().take(ROWS).map(|(name, micros)| format!("{} ms {name}", micros / 1000))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_functions_time_is_summed_over_its_callers_and_idling_is_left_out() {
        let node = |id, name| {
            let url = if name == "sort" { "http://a.test/a.js" } else { "" };
            let frame =
                json!({ "functionName": name, "url": url, "lineNumber": 4, "columnNumber": 0 });
            json!({ "id": id, "callFrame": frame })
        };
        let profile = json!({
            "nodes": [node(1, "(idle)"), node(2, "sort"), node(3, "sort"), node(4, "")],
            "samples": [1, 2, 3, 4, 1],
            "timeDeltas": [0, 9000, 2000, 3000, 1000],
            "startTime": 1000,
            "endTime": 16_000,
        });
        let expected = [
            "Busy for 6 ms of 15 ms. Own time, function:",
            r#"5 ms "sort" "http://a.test/a.js":5:1"#,
            r#"1 ms "(anonymous)""#,
        ];
        assert_eq!(summary(&profile), expected);
    }
}
