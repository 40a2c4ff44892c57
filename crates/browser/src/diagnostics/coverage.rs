//! Which parts of a page's scripts and style sheets were used.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use cloche_protocol::{MAX_FILE_BYTES, Report};
use parking_lot::Mutex;
use serde::Serialize;
use serde_json::{Value, json};
use tokio::time::Instant;

use super::capture::Capture;
use super::recording::Run;
use super::scripts::{Debugger, MAX_URL_BYTES};
use super::{ROWS, Renderer, number, report_of};
use crate::Result;
use crate::files::Format;
use crate::secrets::{ContentKind, OVERLAP_BYTES};
use crate::text::{clip, field, items, quote, size};

const FORMAT: Format = Format {
    what: "coverage report",
    stem: "coverage",
    extension: "json",
    most_bytes: MAX_FILE_BYTES,
};
const MAX_SHEETS: usize = 1000;

/// One script or style sheet. Lengths and offsets count UTF-16 units.
#[derive(Serialize)]
struct Entry {
    url: String,
    r#type: &'static str,
    /// Where it begins at that address, from 1.
    line: u64,
    column: u64,
    length: u64,
    /// The parts that were used.
    ranges: Vec<Range<u64>>,
}

impl Entry {
    fn unused(&self) -> u64 {
        self.length.saturating_sub(self.ranges.iter().map(|range| range.end - range.start).sum())
    }
}

struct Sheet {
    id: String,
    frame: String,
    added: Instant,
    entry: Entry,
}

type Sheets = Arc<Mutex<Vec<Sheet>>>;

pub async fn record(run: &Run) -> Result<Report> {
    let page = &run.page;
    let (sheets, _tap) = follow_sheets(page);
    let _finally = page.finally(&["Profiler.stopPreciseCoverage", "CSS.disable", "DOM.disable"]);
    for (method, params) in [
        ("Profiler.enable", Value::Null),
        ("Profiler.startPreciseCoverage", json!({ "callCount": false, "detailed": true })),
        ("DOM.enable", Value::Null),
        ("CSS.enable", Value::Null),
        ("CSS.startRuleUsageTracking", Value::Null),
    ] {
        page.ask(method, params).await?;
    }
    run.wait().await;
    let functions = page.ask_patiently("Profiler.takePreciseCoverage").await?;
    let rules = page.ask_patiently("CSS.stopRuleUsageTracking").await?;
    run.check()?;
    let mut entries = script_entries(page, &functions).await?;
    entries.extend(sheet_entries(page, std::mem::take(&mut *sheets.lock()), &rules));
    entries.sort_by_key(|entry| Reverse(entry.unused()));
    let capture = Capture::begin(&page.browser, &FORMAT)?;
    capture.write(&serde_json::to_vec(&entries).unwrap_or_default())?;
    Ok(Report { file: Some(capture.finish()), ..report_of(summary(&entries)) })
}

/// The list is kept up to date until the second value is dropped.
fn follow_sheets(page: &Renderer) -> (Sheets, impl Send + use<>) {
    let sheets = Sheets::default();
    let seen = sheets.clone();
    let tap = page.browser.cdp.tap(&page.session, "CSS.styleSheet", move |event| {
        let (header, mut sheets) = (&event.params["header"], seen.lock());
        match event.method {
            "CSS.styleSheetRemoved" => sheets.retain(|it| it.id != event.params["styleSheetId"]),
            "CSS.styleSheetAdded" if header["origin"] == "regular" => {
                if sheets.len() >= MAX_SHEETS {
                    sheets.remove(0);
                }
                let entry = Entry {
                    // Scrubbed at the end, when all that was typed meanwhile is known.
                    url: clip(field(header, "sourceURL"), MAX_URL_BYTES + OVERLAP_BYTES),
                    r#type: "css",
                    line: number(header, "startLine") + 1,
                    column: number(header, "startColumn") + 1,
                    length: number(header, "length"),
                    ranges: Vec::new(),
                };
                let [id, frame] =
                    ["styleSheetId", "frameId"].map(|it| field(header, it).to_owned());
                sheets.push(Sheet { id, frame, added: Instant::now(), entry });
            }
            _ => {}
        }
    });
    (sheets, tap)
}

async fn script_entries(page: &Renderer, coverage: &Value) -> Result<Vec<Entry>> {
    let by_script = items(&coverage["result"]).iter().map(|it| (field(it, "scriptId"), it));
    let by_script: HashMap<_, _> = by_script.collect();
    let debugger = Debugger::attach(page).await?;
    let entries = debugger.scripts.iter().map(|script| {
        let functions =
            by_script.get(script.id.to_string().as_str()).map(|it| items(&it["functions"]));
        let blocks =
            functions.into_iter().flatten().flat_map(|function| items(&function["ranges"]));
        Entry {
            url: script.url.clone(),
            r#type: "js",
            line: script.line,
            column: script.column,
            length: script.length,
            ranges: used(
                blocks.map(|block| (range_of(block), number(block, "count") > 0)).collect(),
            ),
        }
    });
    Ok(entries.collect())
}

fn sheet_entries(page: &Renderer, mut sheets: Vec<Sheet>, usage: &Value) -> Vec<Entry> {
    let mut rules = HashMap::<&str, Vec<_>>::new();
    for rule in items(&usage["ruleUsage"]) {
        let of_sheet = rules.entry(field(rule, "styleSheetId")).or_default();
        of_sheet.push((range_of(rule), rule["used"] == true));
    }
    // Chromium does not announce that a document's sheets go with it.
    let redactor = page.browser.read(|state| {
        sheets.retain(|sheet| {
            let frame = state.tabs.frames.get(&sheet.frame);
            frame.is_some_and(|frame| frame.committed.is_none_or(|at| at <= sheet.added))
        });
        state.secrets.redactor(ContentKind::Traffic)
    });
    let entry = |Sheet { id, entry, .. }| Entry {
        url: redactor.clipped(&entry.url, MAX_URL_BYTES),
        ranges: used(rules.remove(id.as_str()).unwrap_or_default()),
        ..entry
    };
    sheets.into_iter().map(entry).collect()
}

fn range_of(part: &Value) -> Range<u64> {
    number(part, "startOffset")..number(part, "endOffset")
}

/// Flattens nested parts, of which the innermost decides. Of two equal ones, the later is inner.
fn used(mut parts: Vec<(Range<u64>, bool)>) -> Vec<Range<u64>> {
    parts.sort_by_key(|(range, _)| (range.start, Reverse(range.end)));
    let (mut found, mut open, mut done) = (Vec::<Range<u64>>::new(), Vec::<(u64, bool)>::new(), 0);
    let mut advance = |to: u64, is_used: bool| {
        match found.last_mut() {
            _ if !is_used || to <= done => {}
            Some(last) if last.end == done => last.end = to,
            _ => found.push(done..to),
        }
        done = done.max(to);
    };
    for (range, is_used) in parts.into_iter().chain([(u64::MAX..u64::MAX, false)]) {
        while let Some((end, was_used)) = open.pop_if(|(end, _)| *end <= range.start) {
            advance(end, was_used);
        }
        advance(range.start, open.last().is_some_and(|(_, outer)| *outer));
        open.push((range.end, is_used));
    }
    found
}

fn summary(entries: &[Entry]) -> Vec<String> {
    let share = |unused: u64, length: u64| {
        format!("{} of {} ({}%)", size(unused), size(length), 100 * unused / length.max(1))
    };
    let total = |kind| {
        let of_kind = || entries.iter().filter(move |entry| entry.r#type == kind);
        share(of_kind().map(Entry::unused).sum(), of_kind().map(|entry| entry.length).sum())
    };
    let mut lines = vec![format!("Unused: JavaScript {}, CSS {}.", total("js"), total("css"))];
    lines.extend(entries.iter().filter(|entry| entry.unused() > 0).take(ROWS).map(|entry| {
        let (unused, url) = (share(entry.unused(), entry.length), quote(&entry.url, 200));
        format!("{unused} {} {url}:{}:{}", entry.r#type, entry.line, entry.column)
    }));
    lines
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn a_character_is_used_when_the_innermost_part_around_it_is(
            drawn in prop::collection::vec((0..30_u64, 1..20_u64, any::<bool>()), 0..12)
        ) {
            let mut parts = Vec::<(Range<u64>, bool)>::new();
            for (start, length, is_used) in drawn {
                let new = start..start + length;
                let crosses = |a: &Range<u64>, b: &Range<u64>| a.start < b.start && b.start < a.end && a.end < b.end;
                if parts.iter().all(|(old, _)| !crosses(old, &new) && !crosses(&new, old)) {
                    parts.push((new, is_used));
                }
            }
            let found = used(parts.clone());
            prop_assert!(found.windows(2).all(|pair| pair[0].end < pair[1].start));
            for at in 0..50 {
                let around = parts.iter().rev().filter(|(range, _)| range.contains(&at));
                let innermost = around.min_by_key(|(range, _)| range.end - range.start);
                let is_found = found.iter().any(|range| range.contains(&at));
                prop_assert_eq!(is_found, innermost.is_some_and(|(_, is_used)| *is_used));
            }
        }
    }
}
