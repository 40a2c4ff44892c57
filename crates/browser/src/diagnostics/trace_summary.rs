//! What a trace says of where the time went, added up as its events pass.

use std::collections::{BTreeMap, HashMap, HashSet};

use serde_json::Value;

use super::cpu::{function_at, longest};
use super::number;
use crate::text::{field, items};

const LONG_TASK_MICROS: u64 = 50_000;
const MAX_KEYS: usize = 5000;
const ACTIVITIES: [(&str, &[&str]); 6] = [
    ("scripts", &["EvaluateScript", "v8.evaluateModule", "FunctionCall", "RunMicrotasks"]),
    ("HTML parsing", &["ParseHTML"]),
    ("style", &["UpdateLayoutTree", "ParseAuthorStyleSheet"]),
    ("layout", &["Layout"]),
    ("paint", &["PrePaint", "Paint", "Layerize"]),
    ("garbage collection", &["MinorGC", "MajorGC"]),
];

#[derive(Default)]
pub struct Summary {
    pub events: u64,
    /// The first and the last moment.
    span: Option<(u64, u64)>,
    /// By process and thread. What a thread is for may be told after its work.
    threads: HashMap<(u64, u64), Thread>,
    /// The processes of the tab's frames. Other tabs and Chromium's own pages are traced too.
    of_the_tab: HashSet<u64>,
    entry_points: BTreeMap<((u64, u64), String), u64>,
}

#[derive(Default)]
struct Thread {
    is_main: bool,
    requests: u64,
    busy: u64,
    long_tasks: u64,
    longest: u64,
    blocking: u64,
    activities: [u64; ACTIVITIES.len()],
}

impl Summary {
    pub fn add(&mut self, event: &Value) {
        self.events += 1;
        let id = (number(event, "pid"), number(event, "tid"));
        // A page names its own marks, and may call one `Layout`.
        let is_mark = field(event, "cat").split(',').any(|category| category.starts_with("blink."));
        if is_mark || (self.threads.len() >= MAX_KEYS && !self.threads.contains_key(&id)) {
            return;
        }
        let (name, at, micros) = (field(event, "name"), number(event, "ts"), number(event, "dur"));
        let (thread, data) = (self.threads.entry(id).or_default(), &event["args"]["data"]);
        match name {
            "TracingStartedInBrowser" | "FrameCommittedInBrowser" | "ProcessReadyInBrowser" => {
                let frames = items(&data["frames"]).iter().chain([data]);
                self.of_the_tab.extend(frames.filter_map(|frame| frame["processId"].as_u64()));
            }
            "ResourceSendRequest" => thread.requests += 1,
            "thread_name" => thread.is_main = event["args"]["name"] == "CrRendererMain",
            "RunTask" => {
                let (first, last) = self.span.unwrap_or((at, at));
                self.span = Some((first.min(at), last.max(at + micros)));
                thread.busy += micros;
                thread.long_tasks += u64::from(micros > LONG_TASK_MICROS);
                thread.longest = thread.longest.max(micros);
                thread.blocking += micros.saturating_sub(LONG_TASK_MICROS);
            }
            "EvaluateScript" | "FunctionCall" if !field(data, "url").is_empty() => {
                let key = (id, function_at(data, 0));
                if self.entry_points.len() < MAX_KEYS || self.entry_points.contains_key(&key) {
                    *self.entry_points.entry(key).or_default() += micros;
                }
            }
            _ => {}
        }
        if let Some(activity) = ACTIVITIES.iter().position(|(_, names)| names.contains(&name)) {
            thread.activities[activity] += micros;
        }
    }

    pub fn lines(mut self) -> Vec<String> {
        self.threads.retain(|(process, _), it| it.is_main && self.of_the_tab.contains(process));
        let sum = |part: &dyn Fn(&Thread) -> u64| self.threads.values().map(part).sum::<u64>();
        let length = self.span.map_or(0, |(first, last)| last - first) / 1000;
        let spent = ACTIVITIES.iter().enumerate().map(|(at, (activity, _))| {
            format!("{activity} {} ms", sum(&|it| it.activities[at]) / 1000)
        });
        let mut lines = vec![
            format!("{length} ms, {} events, {} requests.", self.events, sum(&|it| it.requests)),
            format!(
                "Main threads: busy {} ms, {} tasks over 50 ms, longest {} ms, blocking time {} ms.",
                sum(&|it| it.busy) / 1000,
                sum(&|it| it.long_tasks),
                self.threads.values().map(|it| it.longest).max().unwrap_or(0) / 1000,
                sum(&|it| it.blocking) / 1000
            ),
            format!("With what each calls: {}.", Vec::from_iter(spent).join(", ")),
        ];
        let mut times = BTreeMap::new();
        for ((thread, function), micros) in self.entry_points {
            if self.threads.contains_key(&thread) {
                *times.entry(function).or_default() += micros;
            }
        }
        let table = Vec::from_iter(longest(times));
        lines.extend((!table.is_empty()).then(|| "Total time, script or handler:".to_owned()));
        lines.extend(table);
        lines
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_the_tabs_main_thread_has_long_tasks_and_a_mark_cannot_pass_for_one() {
        let call = json!({ "functionName": "pay", "url": "u", "lineNumber": 2, "columnNumber": 3 });
        let mut summary = Summary::default();
        for event in [
            json!({ "name": "RunTask", "tid": 1, "ts": 1000, "dur": 80_000 }),
            json!({ "name": "RunTask", "tid": 1, "ts": 91_000, "dur": 10_000 }),
            json!({ "name": "RunTask", "tid": 2, "ts": 1000, "dur": 99_000 }),
            json!({ "name": "RunTask", "cat": "blink.user_timing", "tid": 1, "dur": 500_000 }),
            json!({ "name": "FunctionCall", "tid": 1, "dur": 70_000, "args": { "data": call } }),
            json!({ "name": "thread_name", "tid": 1, "args": { "name": "CrRendererMain" } }),
            json!({ "name": "thread_name", "pid": 9, "args": { "name": "CrRendererMain" } }),
            json!({ "name": "RunTask", "pid": 9, "ts": 1000, "dur": 99_000 }),
            json!({ "name": "FrameCommittedInBrowser", "args": { "data": { "processId": 0 } } }),
        ] {
            summary.add(&event);
        }
        let lines = summary.lines();
        assert_eq!(lines[0], "100 ms, 9 events, 0 requests.");
        assert_eq!(
            lines[1],
            "Main threads: busy 90 ms, 1 tasks over 50 ms, longest 80 ms, blocking time 30 ms."
        );
        assert!(lines[2].contains("scripts 70 ms"));
        assert_eq!(lines[4], r#"70 ms "pay" "u":2:3"#);
    }
}
