//! Measuring a page, and reading its scripts.
//!
//! ```text
//! heap ------------------------------> capture (a file) --> heap_file (counts by class)
//! recording: cpu, trace, coverage --> cleaner --> capture
//! scripts (a debugger, for one command) --> source
//! ```

mod admission;
mod capture;
mod cleaner;
mod coverage;
mod cpu;
pub mod heap;
mod heap_file;
mod recording;
pub mod scripts;
mod source;
mod trace;
mod trace_events;
mod trace_summary;
pub mod vitals;

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use cloche_protocol::commands::DIAGNOSIS_DEADLINE;
use cloche_protocol::{Code, Failure, Report};
pub use recording::Recorder;
use serde_json::Value;
use tokio::time::{Instant, timeout};

use crate::Result;
use crate::cdp::CdpError;
use crate::state::Browser;

const ANSWER_DEADLINE: Duration = Duration::from_secs(60);
/// How many lines a summary's table has.
const ROWS: usize = 15;

#[derive(Default)]
pub struct Diagnostics {
    /// When each kind of work may next begin.
    cooldowns: HashMap<&'static str, Instant>,
    /// By file name, oldest first.
    heaps: VecDeque<(String, heap_file::Classes)>,
    recordings: HashMap<Recorder, recording::Recording>,
}

/// One tab's renderer. It runs the page and its same-site frames.
#[derive(Clone)]
pub struct Renderer {
    pub browser: Arc<Browser>,
    pub session: String,
}

impl Renderer {
    async fn ask(&self, method: &str, params: Value) -> Result<Value> {
        self.ask_within(ANSWER_DEADLINE, method, params).await
    }

    /// For work that silences a sound page for so long that the watchdog would end it.
    async fn ask_patiently(&self, method: &str) -> Result<Value> {
        self.ask_within(DIAGNOSIS_DEADLINE, method, Value::Null).await
    }

    async fn ask_within(&self, within: Duration, method: &str, params: Value) -> Result<Value> {
        let answer = timeout(within, self.browser.cdp.send_raw(&self.session, method, params));
        answer.await.map_err(|_| too_slow(within))?.map_err(|error| match error {
            CdpError::Detached | CdpError::Refused(_) if self.has_closed() => tab_closed(),
            error => error.into(),
        })
    }

    fn has_closed(&self) -> bool {
        self.browser.read(|state| state.tabs.open.iter().all(|tab| tab.session != self.session))
    }

    /// Sends these commands when it is dropped, however the work has ended.
    fn finally(&self, methods: &'static [&'static str]) -> Finally {
        Finally(self.clone(), methods)
    }
}

struct Finally(Renderer, &'static [&'static str]);

impl Drop for Finally {
    fn drop(&mut self) {
        let Self(Renderer { browser, session }, methods) = self;
        methods.iter().for_each(|method| drop(browser.cdp.send_raw(session, method, Value::Null)));
    }
}

/// Keeps long computations off the threads that read Chromium's pipe and serve the link.
async fn compute<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    let done = tokio::task::spawn_blocking(work).await;
    done.map_err(|_| Failure::new(Code::Internal, "the work was cut short."))
}

fn too_slow(limit: Duration) -> Failure {
    let message = format!("it took over {limit:?}, and was given up. Give the browser more CPU.");
    Failure::new(Code::Timeout, message)
}

fn tab_closed() -> Failure {
    Failure::new(Code::NotFound, "the tab that was measured has closed. Start again in another.")
}

fn report_of(lines: Vec<String>) -> Report {
    Report { text: Some(lines.join("\n")), ..Report::default() }
}

fn number(message: &Value, name: &str) -> u64 {
    message[name].as_f64().unwrap_or_default() as u64
}
