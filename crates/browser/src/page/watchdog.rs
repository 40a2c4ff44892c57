//! Every call to Chromium has a deadline, and a page that stops answering is stopped.

use std::pin::pin;
use std::time::Duration;

use chromiumoxide_cdp::cdp::browser_protocol::page::{CrashParams, StopLoadingParams};
use chromiumoxide_cdp::cdp::js_protocol::runtime::{EvaluateParams, TerminateExecutionParams};
use cloche_protocol::{Code, Failure};
use serde_json::Value;
use tokio::time::{Instant, timeout};

use super::Page;
use super::scripts::page_changed;
use crate::Result;
use crate::cdp::CdpError;
use crate::state::{Browser, Frame};
use crate::text::clip;

const RECOVERY_DEADLINE: Duration = Duration::from_secs(2);

fn crashed() -> Failure {
    let problem =
        "the page's renderer crashed, perhaps for lack of memory. Navigate or reload to go on.";
    Failure::new(Code::PageCrashed, problem)
}

impl From<CdpError> for Failure {
    fn from(error: CdpError) -> Self {
        let gone = ["context", "Context", "navigated", "Not attached", "with given id"];
        match error {
            CdpError::Closed => {
                Self::new(Code::SessionFailed, "Chromium has exited. Open a new session.")
            }
            CdpError::Crashed => crashed(),
            CdpError::Refused(message) if message.contains("crashed") => crashed(),
            CdpError::Detached => page_changed(),
            CdpError::Refused(message) if gone.iter().any(|word| message.contains(word)) => {
                page_changed()
            }
            CdpError::Refused(message) => {
                Self::new(Code::Internal, format!("Chromium refused: {}.", clip(&message, 300)))
            }
            CdpError::TooLarge => Self::new(
                Code::LimitExceeded,
                "the page's answer is too large. Ask for a part of it.",
            ),
        }
    }
}

pub async fn answers_within(browser: &Browser, session: &str, within: Duration) -> bool {
    timeout(within, browser.cdp.send(session, EvaluateParams::new("0"))).await.is_ok()
}

impl Page<'_> {
    pub fn action_timeout(&self) -> Duration {
        self.policy.limits.action_timeout.duration()
    }

    pub fn navigation_timeout(&self) -> Duration {
        3 * self.action_timeout()
    }

    pub async fn ask(
        &self,
        session: &str,
        command: impl chromiumoxide_types::Command,
    ) -> Result<Value> {
        self.watch(session, self.browser.cdp.send(session, command)).await
    }

    pub async fn ask_raw(&self, session: &str, method: &str, params: Value) -> Result<Value> {
        self.watch(session, self.browser.cdp.send_raw(session, method, params)).await
    }

    /// Waits for an answer. Silence means a slow server if a navigation is under way, and otherwise
    /// a script that never returns.
    pub async fn watch<T>(
        &self,
        session: &str,
        answer: impl Future<Output = Result<T, CdpError>>,
    ) -> Result<T> {
        let (mut answer, start) = (pin!(answer), Instant::now());
        loop {
            if let Ok(answered) = timeout(self.action_timeout(), &mut answer).await {
                return Ok(answered?);
            }
            if !self
                .browser
                .read(|state| state.tabs.main_frame().is_some_and(Frame::awaits_response))
            {
                return Err(self.stop_hung_page(session).await);
            }
            if start.elapsed() >= self.navigation_timeout() {
                return Err(self.give_up_loading());
            }
        }
    }

    pub fn give_up_loading(&self) -> Failure {
        if let Some(session) = self.browser.read(|state| state.tabs.active_session()) {
            self.browser.cdp.post(&session, StopLoadingParams {});
        }
        let limit = self.navigation_timeout();
        let problem =
            format!("the page did not load within {limit:?}, and was stopped. Try again later.");
        Failure::new(Code::Timeout, problem)
    }

    pub async fn answers_within(&self, session: &str, within: Duration) -> bool {
        answers_within(self.browser, session, within).await
    }

    pub async fn stop_hung_page(&self, session: &str) -> Failure {
        let limit = self.action_timeout();
        if self.answers_within(session, RECOVERY_DEADLINE / 4).await {
            let problem =
                format!("the call did not finish within {limit:?}. The page still answers.");
            return Failure::new(Code::Timeout, problem);
        }
        let _ =
            timeout(RECOVERY_DEADLINE, self.browser.cdp.send(session, TerminateExecutionParams {}))
                .await;
        // Twice, since a loop on a timer lets one call through.
        let mut recovered = self.answers_within(session, RECOVERY_DEADLINE).await;
        tokio::time::sleep(RECOVERY_DEADLINE / 10).await;
        recovered = recovered && self.answers_within(session, RECOVERY_DEADLINE).await;
        let next = if recovered {
            "Its script was stopped, and it answers again; reload it if it misbehaves"
        } else {
            let _ =
                timeout(RECOVERY_DEADLINE, self.browser.cdp.send(session, CrashParams {})).await;
            "Its renderer was ended. Navigate or reload to go on"
        };
        let problem =
            format!("the page did not answer for {limit:?}: a script is looping. {next}.");
        Failure::new(Code::PageCrashed, problem)
    }
}
