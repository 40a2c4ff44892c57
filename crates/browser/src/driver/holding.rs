//! Actions and the writes that they cause: claiming them, asking for approval, and going on after.

use std::time::Duration;

use chromiumoxide_cdp::cdp::browser_protocol::page::NavigateParams;
use cloche_protocol::commands::Decide;
use cloche_protocol::{Code, Failure, Hold, Reply};
use serde_json::json;
use tokio::time::{Instant, sleep, timeout};

use super::watchdog::answers_within;
use super::{Driver, Outcome, answer};
use crate::guard::{Claim, Outgoing, Release};
use crate::state::Browser;

/// A page that does not answer for this long while its write is held is waiting for that write.
const STALL: Duration = Duration::from_secs(3);
const PICTURE_DEADLINE: Duration = Duration::from_secs(15);

/// Resolves when the active page is stuck on a held write, as it is in a synchronous request.
/// Gives that write's action. `awaits_writes`: the command itself may be waiting on one.
pub async fn stalled(browser: &Browser, awaits_writes: bool, releases: bool) -> String {
    if releases {
        // Releasing a write first takes as long to find that its page is stuck.
        sleep(STALL).await;
    }
    loop {
        let (claim, session) = browser
            .until(|state| {
                Some((state.claim_paused_in(&state.active)?, state.active_tab()?.session.clone()))
            })
            .await;
        let (answers, ()) =
            tokio::join!(answers_within(browser, &session, STALL), sleep(STALL / 3));
        let is_stuck = browser.read(|state| {
            let is_own = state.guard.claim.as_ref().is_some_and(|own| own.id == claim);
            state.claim_paused_in(&state.active).as_ref() == Some(&claim)
                && (!answers || awaits_writes && is_own)
        });
        if is_stuck {
            return claim;
        }
    }
}

impl Driver {
    /// Ends the action's claim. If it led to a held write or a refused page, that is its outcome.
    pub(super) async fn end_claim(&mut self, outcome: Outcome) -> Outcome {
        let claim = self.browser.update(|state| state.guard.claim.take());
        let Some(claim) = claim.filter(|_| self.hold.is_none()) else {
            return outcome;
        };
        let mut so_far = match &outcome {
            Ok(reply) => reply.clone(),
            Err(failure) => failure.so_far.as_deref().cloned().unwrap_or_default(),
        };
        so_far.changes.take_if(|changes| changes.is_empty());
        match (self.ask_approval(&claim.id, so_far).await, claim.refusal) {
            (Some(failure), _) => Err(failure),
            (None, Some(refusal)) => Err(Failure::new(Code::BlockedByPolicy, refusal)),
            (None, None) => outcome,
        }
    }

    /// `None` if none of the action's writes is held.
    pub(super) async fn ask_approval(&mut self, claim: &str, so_far: Reply) -> Option<Failure> {
        let hold = self.browser.update(|state| state.offer(claim))?;
        Some(self.offer_hold(hold, so_far).await)
    }

    pub(super) async fn offer_hold(&mut self, mut hold: Hold, so_far: Reply) -> Failure {
        let session = self.browser.read(|state| Some(state.active_tab()?.session.clone()));
        if self.answers_within(&session.unwrap_or_default(), STALL).await {
            let picture = timeout(PICTURE_DEADLINE, self.approval_picture()).await;
            hold.screenshot = picture.ok().and_then(Result::ok).flatten();
        }
        let message = format!("{} It is held, and has not been sent.", hold.reason);
        self.hold = Some(hold);
        Failure { code: Code::ApprovalRequired, message, so_far: Some(Box::new(so_far)) }
    }

    /// Adds what the gateway needs to know, whatever else became of the command.
    pub(super) fn tell_of_writes(&mut self, outcome: &mut Outcome) {
        let reply = match outcome {
            Ok(reply) => reply,
            Err(failure) => failure.so_far.get_or_insert_default(),
        };
        reply.hold = self.hold.take();
        if std::mem::take(&mut self.sent) {
            reply.data = json!({ "sent": true });
        }
    }

    pub(super) fn reject(&self, hold: &str) -> Reply {
        self.browser.update(|state| state.reject(hold));
        answer("The write was dropped.", json!({ "sent": false }))
    }

    pub(super) async fn decide(&mut self, Decide { hold, remember, .. }: Decide) -> Outcome {
        if let Some(claim) = self.browser.read(|state| state.guard.claim_of(&hold)) {
            self.resume(&hold, claim).await?;
        }
        match self.browser.update(|state| state.release(&hold, remember))? {
            Release::Nothing => {}
            Release::Restart(request) => self.restart(&request).await?,
            Release::Repeat => {
                let problem = "the page gave the request up while it waited, so it was not sent. \
                               Do the action again: the very same request will pass once.";
                return Err(Failure::new(Code::ApprovalClosed, problem));
            }
        }
        (self.sent, self.delivered) = (true, true);
        self.finish().await
    }

    /// Takes the action up again, so that the reply shows what its write changed.
    async fn resume(&mut self, hold: &str, claim: Claim) -> Outcome<()> {
        let session = self.browser.update(|state| {
            let session = state.tab(&claim.tab)?.session.clone();
            state.active.clone_from(&claim.tab);
            Some(session)
        });
        if self.answers_within(&session.unwrap_or_default(), STALL).await {
            self.begin(None).await?;
        } else {
            self.begin_anew().await?;
        }
        self.browser.update(|state| {
            if let Some(action) = &mut self.action {
                action.take_up(state, hold, &claim);
            }
            state.guard.claim = Some(Claim { approved: true, refusal: None, ..claim });
        });
        Ok(())
    }

    async fn restart(&mut self, request: &Outgoing) -> Outcome<()> {
        let document =
            self.browser.read(|state| state.frames.get(&request.frame)?.document.clone());
        if let Some(document) = document {
            if request.method == "GET" {
                let navigate = NavigateParams {
                    frame_id: Some(request.frame.clone().into()),
                    referrer: Some(request.header("referer").to_owned()),
                    ..NavigateParams::new(request.url.as_str())
                };
                self.browser.cdp.post(&document.session, navigate);
            } else {
                let form =
                    json!({ "url": request.url.as_str(), "type": request.header("content-type") });
                // The navigation may overtake the answer.
                let _ = self.call::<()>(&document, "submitAgain", form).await;
            }
            let deadline = Instant::now() + self.action_timeout();
            let left = |state: &crate::state::State| (!state.awaits_restart()).then_some(());
            if self.browser.until_at(deadline, left).await.is_some() {
                return Ok(());
            }
        }
        self.browser.update(|state| state.cancel_restart());
        let problem = "the page would not submit that form again, so nothing was sent. Do the \
                       action again.";
        Err(Failure::new(Code::ApprovalClosed, problem))
    }
}
