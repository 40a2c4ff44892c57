//! Heap snapshots, the difference between two, and garbage collection.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use cloche_guard::push_bounded;
use cloche_protocol::commands::{DIAGNOSIS_DEADLINE, HeapDiff, MAX_CAPTURE_BYTES};
use cloche_protocol::{Advice, Code, Failure, Report};
use parking_lot::Mutex;
use serde_json::Value;
use tokio::time::timeout;

use super::admission::{Cooldown, admit_heap};
use super::capture::Capture;
use super::heap_file::{Classes, DETACHED, Tally, count_classes};
use super::{ROWS, Renderer, compute, number, report_of, too_slow};
use crate::Result;
use crate::files::Format;
use crate::secrets::{ContentKind, Redactor};
use crate::state::State;
use crate::text::{field, quote, size};

const FORMAT: Format = Format {
    what: "heap snapshot",
    stem: "heap",
    extension: "heapsnapshot",
    most_bytes: MAX_CAPTURE_BYTES,
};
const SNAPSHOT_COOLDOWN: Cooldown = Cooldown("heap snapshot", Duration::from_secs(10));
const COLLECTION_COOLDOWN: Cooldown = Cooldown("garbage collection", Duration::from_secs(5));
const KEPT_SUMMARIES: usize = 10;

pub async fn snapshot(page: &Renderer) -> Result<Report> {
    page.browser.update(admit_heap)?;
    let _cooling = SNAPSHOT_COOLDOWN.begin(&page.browser)?;
    let taken = timeout(DIAGNOSIS_DEADLINE, async {
        let capture = stream_to_file(page).await?;
        let path = capture.path()?;
        let classes = compute(move || count_classes(std::fs::File::open(path)?)).await?;
        let classes = classes.map_err(|error| {
            Failure::new(Code::Internal, format!("Chromium's snapshot cannot be read: {error}."))
        })?;
        Ok::<_, Failure>((capture.finish(), classes))
    });
    let (file, classes) = taken.await.map_err(|_| too_slow(DIAGNOSIS_DEADLINE))??;
    let lines = summary(&file.name, &classes, &page.browser.read(redactor));
    page.browser.update(|state| {
        push_bounded(&mut state.diagnostics.heaps, (file.name.clone(), classes), KEPT_SUMMARIES);
    });
    Ok(Report { file: Some(file), ..report_of(lines) })
}

/// Chromium cannot be told to stop. Past a limit the file goes at once, and the rest is let by.
async fn stream_to_file(page: &Renderer) -> Result<Capture> {
    let shared = Arc::new(Mutex::new(Capture::begin(&page.browser, &FORMAT)));
    let written = shared.clone();
    let _tap =
        page.browser.cdp.tap(&page.session, "HeapProfiler.addHeapSnapshotChunk", move |event| {
            let mut capture = written.lock();
            if let Ok(open) = &*capture
                && let Err(failure) = open.write(field(event.params, "chunk").as_bytes())
            {
                *capture = Err(failure);
            }
        });
    // Or V8 would go on tracking every object that moves.
    let _finally = page.finally(&["HeapProfiler.disable"]);
    page.ask_patiently("HeapProfiler.takeHeapSnapshot").await?;
    let ended = Err(Failure::new(Code::Internal, "the snapshot has ended."));
    std::mem::replace(&mut *shared.lock(), ended)
}

pub async fn collect_garbage(page: &Renderer) -> Result<Report> {
    let _cooling = COLLECTION_COOLDOWN.begin(&page.browser)?;
    let used = async || {
        Ok::<_, Failure>(number(&page.ask("Runtime.getHeapUsage", Value::Null).await?, "usedSize"))
    };
    let before = size(used().await?);
    page.ask_patiently("HeapProfiler.collectGarbage").await?;
    let after = size(used().await?);
    Ok(report_of(vec![format!("The JavaScript heap went from {before} to {after}.")]))
}

pub fn difference(state: &State, HeapDiff { before, after }: HeapDiff) -> Result<Report> {
    let heaps = &state.diagnostics.heaps;
    let missing = |problem: String| {
        let known = Vec::from_iter(heaps.iter().map(|(name, _)| name.as_str())).join(", ");
        let known = if known.is_empty() { "none" } else { &known };

        Failure::new(Code::NotFound, format!("{problem}. This session has: {known}."))
            .advising(Advice::TakeHeapSnapshot)
    };
    let place = |name: Option<String>, usual: Option<usize>| match name {
        None => usual.ok_or_else(|| missing("a difference needs two snapshots".to_owned())),
        Some(name) => (heaps.iter().position(|(known, _)| *known == name))
            .ok_or_else(|| missing(format!("there is no snapshot {}", quote(&name, 100)))),
    };
    let after = place(after, heaps.len().checked_sub(1))?;
    let before = place(before, after.checked_sub(1))?;
    Ok(report_of(changes(&heaps[before], &heaps[after], &redactor(state))))
}

fn redactor(state: &State) -> Redactor {
    state.secrets.redactor(ContentKind::Traffic)
}

fn summary(name: &str, classes: &Classes, redactor: &Redactor) -> Vec<String> {
    let all = total(classes, "");
    let mut lines = vec![format!(
        "{name}: {} in {} objects, of which {} are detached DOM nodes.",
        size(all.bytes),
        all.count,
        total(classes, DETACHED).count
    )];
    lines.push("Own size, count, class:".to_owned());
    let mut largest = Vec::from_iter(classes);
    largest.sort_by_key(|(_, tally)| Reverse(tally.bytes));
    lines.extend(largest.into_iter().take(ROWS).map(|(class, Tally { count, bytes })| {
        format!("{} {count} {}", size(*bytes), shown(class, redactor))
    }));
    lines
}

fn changes(
    (first, before): &(String, Classes),
    (second, after): &(String, Classes),
    redactor: &Redactor,
) -> Vec<String> {
    let growth = |from: Tally, to: Tally| {
        (to.bytes as i64 - from.bytes as i64, to.count as i64 - from.count as i64)
    };
    let signed =
        |bytes: i64| format!("{}{}", if bytes < 0 { '-' } else { '+' }, size(bytes.unsigned_abs()));
    let (bytes, count) = growth(total(before, ""), total(after, ""));
    let (_, detached) = growth(total(before, DETACHED), total(after, DETACHED));
    let mut lines = vec![format!(
        "From {first} to {second}: {}, {count:+} objects, {detached:+} detached DOM nodes.",
        signed(bytes)
    )];
    let of = |classes: &Classes, class| classes.get(class).copied().unwrap_or_default();
    let names: BTreeSet<&String> = before.keys().chain(after.keys()).collect();
    let changed =
        names.into_iter().map(|class| (growth(of(before, class), of(after, class)), class));
    let mut changed: Vec<_> = changed.filter(|(change, _)| *change != (0, 0)).collect();
    changed.sort_by_key(|((bytes, _), _)| Reverse(bytes.abs()));
    lines.extend((!changed.is_empty()).then(|| "Own size, count, class:".to_owned()));
    lines.extend(changed.into_iter().take(ROWS).map(|((bytes, count), class)| {
        format!("{} {count:+} {}", signed(bytes), shown(class, redactor))
    }));
    lines
}

fn total(classes: &Classes, prefix: &str) -> Tally {
    let mut total = Tally::default();
    let wanted = classes.iter().filter(|(class, _)| class.starts_with(prefix));
    wanted.for_each(|(_, tally)| total.add(*tally));
    total
}

fn shown(class: &str, redactor: &Redactor) -> String {
    quote(&redactor.text(class), 100)
}
