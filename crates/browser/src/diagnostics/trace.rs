//! The performance trace. It is pulled from Chromium in pieces, and scrubbed event by event.

use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use cloche_protocol::{Code, Failure, Report};
use serde_json::{Value, json};
use tokio::sync::mpsc;

use super::admission::Cooldown;
use super::capture::Capture;
use super::cleaner::Cleaner;
use super::recording::Run;
use super::trace_events::Splitter;
use super::trace_summary::Summary;
use super::{Renderer, compute, report_of, tab_closed};
use crate::Result;
use crate::files::Format;
use crate::state::State;
use crate::text::field;

pub const COOLDOWN: Cooldown = Cooldown("performance trace", Duration::from_secs(5));
const FORMAT: Format =
    Format { what: "performance trace", stem: "trace", extension: "json", most_bytes: 500_000_000 };
/// What DevTools' Performance panel draws. No screenshots, which would not be masked, and no net log.
const CATEGORIES: [&str; 10] = [
    "blink.console",
    "blink.user_timing",
    "devtools.timeline",
    "disabled-by-default-devtools.timeline",
    "disabled-by-default-devtools.timeline.frame",
    "disabled-by-default-devtools.timeline.stack",
    "disabled-by-default-v8.cpu_profiler",
    "loading",
    "v8",
    "v8.execute",
];
/// Chromium records into memory, in a form that is several times smaller than the file.
const BUFFER_BYTES: std::ops::RangeInclusive<u64> = 4 << 20..=128 << 20;
const PIECE_BYTES: usize = 256 * 1024;

pub async fn record(run: &Run) -> Result<Report> {
    let page = &run.page;
    let (complete, mut completed) = mpsc::channel(1);
    let _tap = page.browser.cdp.tap(&page.session, "Tracing.tracingComplete", move |event| {
        let _ = complete.try_send(event.params.clone());
    });
    let _finally = page.finally(&["Tracing.end"]);
    // Chromium spools the file on the same disk before it gives it to us.
    let buffer = page.browser.read(|state| state.files.large_room) / 16;
    let config = json!({
        "recordMode": "recordUntilFull",
        "traceBufferSizeInKb": buffer.clamp(*BUFFER_BYTES.start(), *BUFFER_BYTES.end()) >> 10,
        "includedCategories": CATEGORIES,
        "excludedCategories": ["*"],
    });
    page.ask("Tracing.start", json!({ "transferMode": "ReturnAsStream", "traceConfig": config }))
        .await?;
    run.wait().await;
    page.ask("Tracing.end", Value::Null).await?;
    let has_closed =
        |state: &State| state.tabs.open.iter().all(|tab| tab.session != page.session).then_some(());
    let ending = tokio::select! {
        Some(ending) = completed.recv() => ending,
        () = page.browser.until(has_closed) => return Err(tab_closed()),
    };
    let stream = Stream { page, handle: field(&ending, "stream") };
    run.check()?;
    let mut reply = save(&stream).await?;
    if ending["dataLossOccurred"] == true {
        reply
            .notices
            .push("Chromium's trace buffer filled, so events are missing. Record less.".into());
    }
    Ok(reply)
}

/// Closing it frees Chromium's copy.
struct Stream<'a> {
    page: &'a Renderer,
    handle: &'a str,
}

impl Stream<'_> {
    /// The next piece, and whether it is the last.
    async fn read(&self) -> Result<(Vec<u8>, bool)> {
        let piece =
            self.page.ask("IO.read", json!({ "handle": self.handle, "size": PIECE_BYTES })).await?;
        let bytes = match field(&piece, "data") {
            data if piece["base64Encoded"] == true => {
                STANDARD.decode(data).map_err(|_| garbled())?
            }
            data => data.into(),
        };
        Ok((bytes, piece["eof"] != false))
    }
}

impl Drop for Stream<'_> {
    fn drop(&mut self) {
        let Renderer { browser, session } = self.page;
        drop(browser.cdp.send_raw(session, "IO.close", json!({ "handle": self.handle })));
    }
}

struct Writer {
    capture: Capture,
    splitter: Splitter,
    cleaner: Cleaner,
    summary: Summary,
    unreadable: usize,
}

impl Writer {
    fn take(&mut self, piece: &[u8]) -> Result<()> {
        let mut text = String::new();
        self.splitter.push(piece, |event| {
            let Some(mut event) = event.and_then(|it| serde_json::from_slice(it).ok()) else {
                self.unreadable += 1;
                return;
            };
            self.cleaner.clean("", &mut event);
            text += if self.summary.events == 0 { "\n" } else { ",\n" };
            text += &event.to_string();
            self.summary.add(&event);
        });
        self.capture.write(text.as_bytes())
    }
}

/// Only the events are kept. The rest describes the machine, and holds Chromium's command line.
async fn save(stream: &Stream<'_>) -> Result<Report> {
    let browser = &stream.page.browser;
    let mut writer = Writer {
        capture: Capture::begin(browser, &FORMAT)?,
        splitter: Splitter::default(),
        cleaner: Cleaner::new(browser),
        summary: Summary::default(),
        unreadable: 0,
    };
    writer.capture.write(b"{\"traceEvents\":[")?;
    loop {
        let (piece, is_last) = stream.read().await?;
        writer = compute(move || writer.take(&piece).map(|()| writer)).await??;
        if is_last {
            break;
        }
    }
    let Writer { capture, summary, unreadable, .. } = writer;
    if summary.events == 0 {
        return Err(garbled());
    }
    capture.write(b"\n]}\n")?;
    let left_out = format!("{unreadable} events were too large or unreadable, and are left out.");
    let notices = Vec::from_iter((unreadable > 0).then(|| left_out.into()));
    Ok(Report { file: Some(capture.finish()), notices, ..report_of(summary.lines()) })
}

fn garbled() -> Failure {
    Failure::new(Code::Internal, "Chromium's trace cannot be read. Record it again.")
}
