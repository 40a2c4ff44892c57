//! Turning a write that a browser holds into an approval.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use cloche_policy::Policy;
use cloche_protocol::{Code, Command, Failure, HeldRequest, Hold, Reply};
use cloche_sessions::Session;
use cloche_store::{Approval, ApprovalStatus, HeldWrite};
use jiff::Timestamp;
use serde_json::{Value, json};

use super::json::abridged;
use super::{closed, page_url};
use crate::audit::unavailable;
use crate::drive::{Driven, endpoint_of};
use crate::{Call, Tools};

const MAX_OPEN_PER_SESSION: i64 = 100;
/// What a held site action has in place of a method.
pub(super) const SITE_ACTION: &str = "ACTION";

/// The approval that a call ran into.
pub(crate) struct Held {
    pub approval: Approval,
    /// This very call made it.
    pub fresh: bool,
}

impl Tools {
    /// Keyed, since a command may hold a password.
    pub(crate) fn signature_of(&self, command: &Command) -> String {
        self.store.keys().sign("command", &json!(command).to_string())
    }

    /// Stores the hold that a failure reports, and has the failure say how to go on.
    pub(crate) async fn keep_hold(
        &self,
        session: &Session,
        result: Result<Reply, Failure>,
        signature: impl FnOnce() -> String,
        call: &Call,
    ) -> Driven {
        let mut failure = match result {
            Err(failure) if failure.code == Code::ApprovalRequired => failure,
            Err(wall) if wall.code == Code::CaptchaDetected => {
                let result = Err(self.point_to_takeover(session, wall, call));
                return Driven { result, held: None };
            }
            result => return Driven { result, held: None },
        };
        let Some(hold) = failure.so_far.as_mut().and_then(|reply| reply.hold.take()) else {
            return Driven { result: Err(failure), held: None };
        };
        let is_repeat = hold.is_repeat;
        let (next_step, held) = match Box::pin(self.approval_of(session, hold, signature(), call))
            .await
        {
            Ok(Held { approval, .. })
                if is_repeat
                    && approval.status == ApprovalStatus::Approved
                    && self.shows(&approval, call) =>
            {
                return self.claim_and_send(session, approval, call).await;
            }
            Ok(Held { approval, fresh: true }) if call.is_cancelled() => {
                self.withdraw_approval(&approval.id, "its call was cancelled").await;
                (
                    Failure::new(Code::Cancelled, "the call was cancelled, and its write dropped."),
                    None,
                )
            }
            Ok(held) => (next_step(&held.approval, call), Some(held)),
            Err(unstored) => (unstored, None),
        };
        // The browser was not reached when this was decided.
        if let Some(Held { approval, .. }) = &held
            && matches!(
                approval.status,
                ApprovalStatus::Rejected | ApprovalStatus::Expired | ApprovalStatus::Closed
            )
        {
            Box::pin(self.drop_write(approval, &call.caller)).await;
        }
        Driven { result: Err(Failure { so_far: failure.so_far, ..next_step }), held }
    }

    async fn approval_of(
        &self,
        session: &Session,
        mut hold: Hold,
        signature: String,
        call: &Call,
    ) -> Result<Held, Failure> {
        let browser = &endpoint_of(session)?.pod_id;
        let known = self.store.approval_for(browser, &hold.id).await.map_err(unavailable)?;
        if let Some(approval) = known {
            return Ok(Held { approval, fresh: false });
        }
        let open = self.store.count_open_approvals(browser).await.map_err(unavailable)?;
        if open >= MAX_OPEN_PER_SESSION {
            let message = format!("this session has {open} open approvals. Wait for a decision.");
            return Err(Failure::new(Code::LimitExceeded, message));
        }
        let (policy, now) = (self.policy_of(session)?, Timestamp::now());
        let picture = hold.screenshot.as_ref().and_then(|it| STANDARD.decode(&it.base64).ok());
        let copy = hold.for_approver.take();
        let listed = copy.as_deref().map(abridged);
        let whole = copy.filter(|copy| Some(&**copy) != listed.as_ref());
        let approval = Approval {
            id: format!("a-{}", crate::sessions::random_hex()),
            namespace: session.namespace.clone(),
            policy: session.policy.clone(),
            session_id: session.id.clone(),
            session_created_at: session.created_at,
            browser: browser.clone(),
            hold_id: hold.id.clone(),
            requester: call.caller.name.clone(),
            created_by: Some(call.caller.name.clone()),
            status: ApprovalStatus::Pending,
            scope: None,
            created_at: now,
            updated_at: now,
            expires_at: now.checked_add(policy.approvals.ttl.duration()).unwrap_or(now),
            decided_at: None,
            decided_by: None,
            comment: None,
            executed_at: None,
            delivery: None,
            write: HeldWrite { for_approver: listed, ..scrubbed(hold, &policy, signature) },
        };
        let added =
            self.store.add_approval(&approval, picture, whole.as_deref(), &call.caller).await;
        let fresh = added.map_err(unavailable)?;
        let stored = self.store.approval_for(browser, &approval.hold_id).await;
        let approval = stored.map_err(unavailable)?.unwrap_or(approval);
        if fresh {
            self.announce(approval.clone(), call.public_url.clone());
        }
        Ok(Held { approval, fresh })
    }
}

/// The pod has redacted it already, unless a page has taken the pod over.
fn scrubbed(hold: Hold, policy: &Policy, command: String) -> HeldWrite {
    let scrubber = policy.redaction.scrubber();
    let scrub = |text: String| scrubber.text(&text).into_owned();
    let HeldRequest { method, url, headers, body } = hold.request;
    let mut headers = Value::Object(headers);
    scrubber.json(&mut headers);
    // The caller wrote a site action's text itself.
    let body = if method == SITE_ACTION { body } else { body.map(scrub) };
    HeldWrite {
        kind: hold.kind,
        reason: scrub(hold.reason),
        action: scrub(hold.action),
        origin: hold.origin,
        method,
        url: scrub(url),
        headers: serde_json::from_value(headers).unwrap_or_default(),
        body,
        screenshot_type: hold.screenshot.map(|picture| picture.mime_type),
        command,
        for_approver: None,
    }
}

/// What to tell a caller whose write has this approval, and is not sent now.
pub(super) fn next_step(approval: &Approval, call: &Call) -> Failure {
    let Approval { id, write, .. } = approval;
    let send = match call.over_rest {
        true => format!("POST /approvals/{id}/execute"),
        false => format!("call browser_wait_for_approval with approval_id {id}"),
    };
    let message = match approval.status {
        ApprovalStatus::Pending => format!(
            "{}. It is held until a person approves it at {} . Give them that link, then {send}. \
             Do not repeat the action.",
            write.reason.trim_end_matches('.'),
            page_url(id, call.link_base()),
        ),
        ApprovalStatus::Approved => format!("a held write is approved. To send it, {send}."),
        _ => return closed(approval),
    };
    Failure::new(Code::ApprovalRequired, message)
}
