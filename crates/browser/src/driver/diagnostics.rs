//! The commands of the Diagnostics grant. `crate::diagnostics` does their work.

use std::time::Duration;

use chromiumoxide_cdp::cdp::js_protocol::runtime::EvaluateParams;
use cloche_protocol::commands::{Coverage, CpuProfile, PerformanceTrace, RecordAction};
use cloche_protocol::{Command, Failure};

use super::{ANSWER_BYTES, Driver, Outcome, in_range};
use crate::diagnostics::{Page, Recorder, heap, scripts, vitals};

const USUAL_SECONDS: usize = 60;
const MAX_SECONDS: usize = 300;

impl Driver {
    pub(super) async fn diagnose(&mut self, command: Command) -> Outcome {
        match command {
            Command::HeapSnapshot(_) => heap::snapshot(&self.answering_page().await?).await,
            Command::HeapDiff(asked) => self.browser.read(|state| heap::difference(state, asked)),
            Command::CollectGarbage(_) => {
                heap::collect_garbage(&self.answering_page().await?).await
            }
            Command::CpuProfile(CpuProfile { action, seconds }) => {
                self.run_recorder(Recorder::Cpu, action, seconds).await
            }
            Command::PerformanceTrace(PerformanceTrace { action, seconds }) => {
                self.run_recorder(Recorder::Trace, action, seconds).await
            }
            Command::Coverage(Coverage { action, seconds }) => {
                self.run_recorder(Recorder::Coverage, action, seconds).await
            }
            Command::WebVitals(_) => {
                vitals::measure(&self.answering_page().await?, &self.top().await?).await
            }
            Command::ListScripts(asked) => {
                scripts::list(&self.answering_page().await?, asked, ANSWER_BYTES).await
            }
            Command::ReadScript(asked) => {
                scripts::read(&self.answering_page().await?, asked, ANSWER_BYTES).await
            }
            Command::SearchScripts(asked) => {
                scripts::search(&self.answering_page().await?, asked).await
            }
            other => Err(Failure::invalid(format!("{} is no diagnostic.", other.method()))),
        }
    }

    /// The watchdog deals with a page that hangs already. It would take a long capture for one.
    async fn answering_page(&mut self) -> Outcome<Page> {
        let session = self.top().await?.session;
        self.ask(&session, EvaluateParams::new("0")).await?;
        Ok(Page { browser: self.browser.clone(), session })
    }

    async fn run_recorder(
        &mut self,
        recorder: Recorder,
        action: RecordAction,
        seconds: Option<usize>,
    ) -> Outcome {
        if action == RecordAction::Start {
            let seconds = in_range("seconds", seconds, USUAL_SECONDS, 1..=MAX_SECONDS)?;
            let length = Duration::from_secs(seconds as u64);
            return recorder.start(self.answering_page().await?, length).await;
        }
        // A loop is stopped first. The profile that shows it is still wanted.
        if let Some(session) = recorder.awaited_session(&self.browser)
            && let Err(failure) = self.ask(&session, EvaluateParams::new("0")).await
        {
            self.notice(format!("Before the recording ended, {}", failure.message));
        }
        recorder.stop(&self.browser).await
    }
}
