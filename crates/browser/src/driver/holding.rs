//! Actions and the writes that they cause: claiming them, asking for approval, and going on after.

use std::time::Duration;

use chromiumoxide_cdp::cdp::browser_protocol::page::NavigateParams;
use cloche_protocol::commands::Decide;
use cloche_protocol::{Code, Failure, Hold, Image, Reply};
use serde_json::{Value, json};
use tokio::time::{Instant, sleep, timeout};

use super::watchdog::answers_within;
use super::{Driver, Outcome, answer};
use crate::guard::{Claim, Masker, Outgoing, PasswordField};
use crate::secrets::Matter;
use crate::state::{Browser, State};

/// A page that does not answer for this long while its write is held is waiting for that write.
const STALL: Duration = Duration::from_secs(3);
/// For a page that has given a write up to make it again by itself.
const RETRY_PATIENCE: Duration = Duration::from_secs(3);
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
            (None, Some(refusal)) => Err(refusal),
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
        let (mut passwords, mut own_picture) = (Vec::new(), None);
        if !hold.is_repeat && self.answers_within(&session.unwrap_or_default(), STALL).await {
            passwords = timeout(STALL, self.password_fields()).await.unwrap_or_default();
            hold.screenshot = self.picture_for(Matter::Approver).await;
            if self.browser.read(State::hides_more_from_agent) {
                own_picture = hold.screenshot.take();
                hold.screenshot = self.picture_for(Matter::HeldPage).await;
            }
        }
        let mut copy = self.browser.read(|state| {
            let masker =
                Masker::new(state.secrets.unknown_to_agent(), passwords, state.has_typed_equals);
            match state.guard.held_request(&hold.id) {
                Some(request) => masker.request(request),
                None => masker.action(&hold.request),
            }
        });
        copy.screenshot = own_picture;
        hold.for_approver = Some(Box::new(copy));
        let message = format!("{} It is held, and has not been sent.", hold.reason);
        self.hold = Some(hold);
        Failure::new(Code::ApprovalRequired, message).with(so_far)
    }

    async fn picture_for(&mut self, matter: Matter) -> Option<Image> {
        timeout(PICTURE_DEADLINE, self.viewport_picture(matter)).await.ok()?.ok()?
    }

    async fn password_fields(&mut self) -> Vec<PasswordField> {
        let mut all = Vec::new();
        for document in self.every_document() {
            let found = self.call::<Vec<_>>(&document, "filledPasswords", Value::Null).await;
            all.extend(found.unwrap_or_default());
        }
        all
    }

    pub(super) fn reject(&self, hold: &str) -> Reply {
        self.browser.update(|state| state.reject(hold));
        answer("The write was dropped.", Value::Null)
    }

    pub(super) async fn decide(&mut self, Decide { hold, remember, .. }: Decide) -> Outcome {
        if self.browser.update(|state| state.guard.await_repeat(&hold)) {
            let is_back = |state: &State| state.guard.request_of(&hold).map(drop);
            self.browser.until_at(Instant::now() + RETRY_PATIENCE, is_back).await;
        }
        if let Some(claim) = self.browser.read(|state| state.guard.claim_of(&hold)) {
            self.resume(&hold, claim).await?;
        }
        if let Some(parked) = self.browser.update(|state| state.release(&hold, remember))? {
            self.restart(&parked).await?;
        }
        self.delivered = true;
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
            state.guard.claim =
                Some(Claim { approved: true, refusal: None, revisits: false, ..claim });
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
            let left = |state: &State| (!state.guard.awaits_restart()).then_some(());
            if self.browser.until_at(deadline, left).await.is_some() {
                return Ok(());
            }
        }
        self.browser.update(|state| state.guard.cancel_restart());
        Err(Failure::new(Code::ApprovalClosed, "the page would not submit that form again."))
    }
}
