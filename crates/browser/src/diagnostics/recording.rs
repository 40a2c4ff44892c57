//! Recordings run in a task of their own, from `start` until `stop` or their deadline.

use std::time::Duration;

use cloche_policy::Grant;
use cloche_protocol::commands::DIAGNOSIS_DEADLINE;
use cloche_protocol::{Code, Failure, Report};
use futures::FutureExt;
use futures::future::{BoxFuture, Shared};
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use super::admission::admit_capture;
use super::{Renderer, coverage, cpu, report_of, too_slow, trace};
use crate::Result;
use crate::state::{Browser, State};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Recorder {
    Cpu,
    Trace,
    Coverage,
}

#[derive(Clone)]
pub(super) struct Recording {
    session: String,
    stop: CancellationToken,
    ended: Shared<BoxFuture<'static, Result<Report>>>,
}

/// What a recorder is told of its run.
pub(super) struct Run {
    pub page: Renderer,
    recorder: Recorder,
    length: Duration,
    started: CancellationToken,
    stop: CancellationToken,
    /// Of the people who have had control.
    turn: u64,
}

impl Run {
    /// Tells the caller that the recording runs, and returns when it should end.
    pub async fn wait(&self) {
        self.started.cancel();
        let browser = &self.page.browser;
        tokio::select! {
            () = self.stop.cancelled() => {}
            _ = browser.until(|state| self.objection(state)) => {}
            () = tokio::time::sleep(self.length) => browser.update(|state| {
                let (what, seconds) = (self.recorder.what(), self.length.as_secs());
                state.notices.add(format!("The {what} ended after its {seconds} s. Call stop for the result."));
            }),
        }
    }

    /// Whether what was recorded may be kept. To be asked once Chromium has stopped.
    pub fn check(&self) -> Result<()> {
        self.page.browser.read(|state| self.objection(state)).map_or(Ok(()), Err)
    }

    fn objection(&self, state: &State) -> Option<Failure> {
        if state.control.turn != self.turn {
            let problem = "a person took control, so the recording was dropped. Start another.";
            return Some(Failure::new(Code::BlockedByPolicy, problem));
        }
        state.binding.as_ref()?.policy.check_grant(Grant::Diagnostics).err().map(Failure::from)
    }
}

impl Recorder {
    fn what(self) -> &'static str {
        match self {
            Self::Cpu => "CPU profile",
            Self::Trace => "performance trace",
            Self::Coverage => "coverage recording",
        }
    }

    pub async fn start(self, page: Renderer, length: Duration) -> Result<Report> {
        let (browser, session, what) = (page.browser.clone(), page.session.clone(), self.what());
        if self.recording(&browser).is_some_and(|earlier| earlier.ended.peek().is_none()) {
            return Err(Failure::invalid(format!("a {what} is running. Stop it first.")));
        }
        browser.update(admit_capture)?;
        let cooling = (self == Self::Trace).then(|| trace::COOLDOWN.begin(&browser)).transpose()?;
        let (started, stop) = (CancellationToken::new(), CancellationToken::new());
        let turn = browser.read(|state| state.control.turn);
        let run = Run {
            page,
            recorder: self,
            length,
            started: started.clone(),
            stop: stop.clone(),
            turn,
        };
        let work = async move {
            let _cooling = cooling;
            let ended = timeout(length + DIAGNOSIS_DEADLINE, self.record(&run)).await;
            ended.unwrap_or_else(|_| Err(too_slow(DIAGNOSIS_DEADLINE)))
        };
        let ended = work.boxed().shared();
        tokio::spawn(ended.clone());
        let recording = Recording { session, stop, ended: ended.clone() };
        browser.update(|state| state.diagnostics.recordings.insert(self, recording));
        tokio::select! {
            biased;
            () = started.cancelled() => {}
            failed = ended => {
                self.forget(&browser);
                return failed;
            }
        }
        let seconds = length.as_secs();
        Ok(report_of(vec![format!(
            "The {what} runs until you call stop, for at most {seconds} s."
        )]))
    }

    async fn record(self, run: &Run) -> Result<Report> {
        match self {
            Self::Cpu => cpu::record(run).await,
            Self::Trace => trace::record(run).await,
            Self::Coverage => coverage::record(run).await,
        }
    }

    /// The session of a tab that must answer before this recording can end.
    pub fn awaited_session(self, browser: &Browser) -> Option<String> {
        let running = self.recording(browser).filter(|it| it.ended.peek().is_none())?;
        let is_live = |state: &State| {
            state.tabs.open.iter().any(|tab| tab.session == running.session && !tab.crashed)
        };
        (self != Self::Trace && browser.read(is_live)).then_some(running.session)
    }

    pub async fn stop(self, browser: &Browser) -> Result<Report> {
        let recording = self.recording(browser).ok_or_else(|| {
            Failure::new(
                Code::NotFound,
                format!("no {} was started. Call start first.", self.what()),
            )
        })?;
        recording.stop.cancel();
        let ended = timeout(DIAGNOSIS_DEADLINE, recording.ended).await;
        let outcome = ended.map_err(|_| too_slow(DIAGNOSIS_DEADLINE))?;
        self.forget(browser);
        outcome
    }

    fn recording(self, browser: &Browser) -> Option<Recording> {
        browser.read(|state| state.diagnostics.recordings.get(&self).cloned())
    }

    fn forget(self, browser: &Browser) {
        browser.update(|state| state.diagnostics.recordings.remove(&self));
    }
}
