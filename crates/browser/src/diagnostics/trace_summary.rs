//! What a trace says of where the time went, added up as its events pass.

use std::collections::{BTreeMap, HashMap};

use serde_json::Value;

use super::cpu::{function_at, longest};
use super::number;
use crate::text::field;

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
    requests: u64,
    /// By process and thread. A thread's name may come after its tasks.
    threads: HashMap<(u64, u64), Thread>,
    activities: [u64; ACTIVITIES.len()],
    entry_points: BTreeMap<String, u64>,
}

#[derive(Default)]
struct Thread {
    runs_pages: bool,
    busy: u64,
    long_tasks: u64,
    longest: u64,
    blocking: u64,
}

impl Summary {
    pub fn add(&mut self, event: &Value) {
        self.events += 1;
        // A page names its own marks, and may call one `Layout`.
        if field(event, "cat").contains("blink.") {
            return;
        }
        let (name, at, micros) = (field(event, "name"), number(event, "ts"), number(event, "dur"));
        let thread = (number(event, "pid"), number(event, "tid"));
        match name {
            "ResourceSendRequest" => self.requests += 1,
            "thread_name" if event["args"]["name"] == "CrRendererMain" => {
                self.thread(thread, |thread| thread.runs_pages = true);
            }
            "RunTask" => {
                let (first, last) = self.span.unwrap_or((at, at));
                self.span = Some((first.min(at), last.max(at + micros)));
                self.thread(thread, |thread| {
                    thread.busy += micros;
                    thread.long_tasks += u64::from(micros > LONG_TASK_MICROS);
                    thread.longest = thread.longest.max(micros);
                    thread.blocking += micros.saturating_sub(LONG_TASK_MICROS);
                });
            }
            "EvaluateScript" | "FunctionCall"
                if !field(&event["args"]["data"], "url").is_empty() =>
            {
                let function = function_at(&event["args"]["data"], 0);
                if self.entry_points.len() < MAX_KEYS || self.entry_points.contains_key(&function) {
                    *self.entry_points.entry(function).or_default() += micros;
                }
            }
            _ => {}
        }
        if let Some(activity) = ACTIVITIES.iter().position(|(_, names)| names.contains(&name)) {
            self.activities[activity] += micros;
        }
    }

    fn thread(&mut self, id: (u64, u64), change: impl FnOnce(&mut Thread)) {
        if self.threads.len() < MAX_KEYS || self.threads.contains_key(&id) {
            change(self.threads.entry(id).or_default());
        }
    }

    pub fn lines(self) -> Vec<String> {
        let pages = || self.threads.values().filter(|thread| thread.runs_pages);
        let sum = |part: fn(&Thread) -> u64| pages().map(part).sum::<u64>();
        let length = self.span.map_or(0, |(first, last)| last - first) / 1000;
        let spent = ACTIVITIES.iter().zip(self.activities);
        let spent = spent.map(|((activity, _), micros)| format!("{activity} {} ms", micros / 1000));
        let mut lines = vec![
            format!("{length} ms, {} events, {} requests.", self.events, self.requests),
            format!(
                "Main threads: busy {} ms, {} tasks over 50 ms, longest {} ms, blocking time {} ms.",
                sum(|it| it.busy) / 1000,
                sum(|it| it.long_tasks),
                pages().map(|it| it.longest).max().unwrap_or(0) / 1000,
                sum(|it| it.blocking) / 1000
            ),
            format!("With what each calls: {}.", Vec::from_iter(spent).join(", ")),
        ];
        let entry_points = Vec::from_iter(longest(self.entry_points));
        lines.extend(
            (!entry_points.is_empty()).then(|| "Total time, script or handler:".to_owned()),
        );
        lines.extend(entry_points);
        lines
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_a_pages_thread_has_long_tasks_and_a_mark_cannot_pass_for_one() {
        let call = json!({ "functionName": "pay", "url": "u", "lineNumber": 2, "columnNumber": 3 });
        let mut summary = Summary::default();
        for event in [
            json!({ "name": "RunTask", "tid": 1, "ts": 1000, "dur": 80_000 }),
            json!({ "name": "RunTask", "tid": 1, "ts": 91_000, "dur": 10_000 }),
            json!({ "name": "RunTask", "tid": 2, "ts": 1000, "dur": 99_000 }),
            json!({ "name": "RunTask", "cat": "blink.user_timing", "tid": 1, "dur": 500_000 }),
            json!({ "name": "FunctionCall", "tid": 1, "dur": 70_000, "args": { "data": call } }),
            json!({ "name": "thread_name", "tid": 1, "args": { "name": "CrRendererMain" } }),
        ] {
            summary.add(&event);
        }
        let lines = summary.lines();
        assert_eq!(lines[0], "100 ms, 6 events, 0 requests.");
        assert_eq!(
            lines[1],
            "Main threads: busy 90 ms, 1 tasks over 50 ms, longest 80 ms, blocking time 30 ms."
        );
        assert!(lines[2].contains("scripts 70 ms"));
        assert_eq!(lines[4], r#"70 ms "pay" "u":2:3"#);
    }
}
