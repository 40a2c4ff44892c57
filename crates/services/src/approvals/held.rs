//! Turning a write that a browser holds into an approval.

use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use cloche_policy::{AllowRule, Kind, Placement, Policy};
use cloche_protocol::{
    ApproverCopy, Code, Command, Failure, HeldRequest, Hold, Release, Response, StepResult,
};
use cloche_sessions::{BrowserClient, Policies, Session, SessionSource, bounds, endpoint_of};
use cloche_store::{Approval, ApprovalStatus, HeldWrite, Store};
use jiff::Timestamp;
use serde_json::{Value, json};

use super::remembering::is_narrow;
use super::{Announcer, is_visible, unsent};
use crate::recorder::Recorder;
use crate::standing::Standings;
use crate::tickets::Tickets;
use crate::{Context, Held, Outcome, Reply, random_hex, unavailable};

const MAX_OPEN_PER_SESSION: i64 = 100;
/// Of an approver's copy of the body, a list holds this much.
const MAX_LISTED_BODY_BYTES: usize = 60 * 1024;

pub struct HeldWrites {
    pub(crate) backend: Arc<dyn SessionSource>,
    pub(crate) policies: Policies,
    pub(crate) store: Store,
    pub(crate) client: Arc<BrowserClient>,
    pub(crate) recorder: Arc<Recorder>,
    pub(crate) announcer: Arc<Announcer>,
    pub(crate) standings: Arc<Standings>,
    pub(crate) tickets: Arc<Tickets>,
    pub(crate) placement: Placement,
}

impl HeldWrites {
    /// Keyed, since a command may hold a password.
    pub(crate) fn signature_of(&self, command: &Command) -> String {
        self.store.keys().sign("command", &json!(command).to_string())
    }

    /// Makes a response the caller's reply. A write that it holds gets its approval.
    pub(crate) async fn reply_to(
        &self,
        cx: &Context,
        session: &Session,
        mut response: Response,
        signature: impl FnOnce() -> String,
    ) -> Reply<Value> {
        self.standings.mark(cx, session, &mut response).await;
        let Response { result, report, records } = response;
        let outcome = match result {
            StepResult::Done(output) => Outcome::Done(output),
            StepResult::Failed(failure) => {
                if failure.code == Code::CaptchaDetected {
                    self.announcer.ask_for_person(cx, session, &failure.message);
                }
                failure.into()
            }
            StepResult::Held(hold) => {
                let is_repeat = hold.is_repeat;
                match Box::pin(self.approval_of(cx, session, *hold, signature())).await {
                    Ok(Held { approval, .. })
                        if is_repeat
                            && approval.status == ApprovalStatus::Approved
                            && is_visible(cx, &approval) =>
                    {
                        return self.send(cx, session, approval).await;
                    }
                    Ok(held) => Box::pin(self.leave_held(cx, held)).await,
                    Err(failure) => failure.into(),
                }
            }
        };
        let delivery = match records.release {
            Some(Release::Ended(delivery)) => Some(delivery),
            _ => None,
        };
        Reply { report, delivery, ..Reply::new(outcome, session.clone()) }
    }

    async fn leave_held(&self, cx: &Context, Held { approval, is_new }: Held) -> Outcome<Value> {
        if is_new && cx.call.cancel.as_ref().is_some_and(|it| it.is_cancelled()) {
            self.withdraw(&approval.id, "its call was cancelled").await;
            return Failure::new(Code::Cancelled, "the call was cancelled, and its write dropped.")
                .into();
        }
        // The browser was not reached when this was decided.
        if !approval.status.is_open() && approval.status != ApprovalStatus::Executed {
            self.drop_write(&approval, cx.caller()).await;
        }
        unsent(approval, is_new)
    }

    async fn approval_of(
        &self,
        cx: &Context,
        session: &Session,
        mut hold: Hold,
        signature: String,
    ) -> Result<Held, Failure> {
        let browser = &endpoint_of(session)?.pod_id;
        let known = self.store.approval_for(browser, &hold.id).await.map_err(unavailable)?;
        if let Some(approval) = known {
            return Ok(Held { approval, is_new: false });
        }
        let open = self.store.count_open_approvals(browser).await.map_err(unavailable)?;
        if open >= MAX_OPEN_PER_SESSION {
            let message = format!("this session has {open} open approvals. Wait for a decision.");
            return Err(Failure::new(Code::LimitExceeded, message));
        }
        let (policy, now) = (self.policies.of(session)?, Timestamp::now());
        check_rules(&mut hold, &policy, self.placement)?;
        let picture = hold.screenshot.as_ref().and_then(|it| STANDARD.decode(&it.base64).ok());
        let copy = hold.for_approver.take().map(|copy| checked(copy, &hold.request)).transpose()?;
        let listed = copy.as_deref().map(abridged);
        let whole = copy.filter(|copy| Some(&**copy) != listed.as_ref());
        let approval = Approval {
            id: format!("a-{}", random_hex()),
            namespace: session.namespace.clone(),
            policy: session.policy.clone(),
            session_id: session.id.clone(),
            session_created_at: session.created_at,
            browser: browser.clone(),
            hold_id: hold.id.clone(),
            requester: cx.caller().name.clone(),
            created_by: Some(cx.caller().name.clone()),
            status: ApprovalStatus::Pending,
            scope: None,
            assets_only: Vec::new(),
            created_at: now,
            updated_at: now,
            expires_at: now.checked_add(policy.approvals.ttl.duration()).unwrap_or(now),
            decided_at: None,
            decided_by: None,
            comment: None,
            executed_at: None,
            delivery: None,
            write: HeldWrite {
                for_approver: listed,
                job: cx.call.job.as_deref().cloned(),
                ..scrubbed(hold, &policy, signature)
            },
        };
        let added =
            self.store.add_approval(&approval, picture, whole.as_deref(), cx.caller()).await;
        let is_new = added.map_err(unavailable)?;
        let stored = self.store.approval_for(browser, &approval.hold_id).await;
        let approval = stored.map_err(unavailable)?.unwrap_or(approval);
        if is_new {
            self.announcer.announce(approval.clone(), cx.call.public_url.clone());
        }
        Ok(Held { approval, is_new })
    }
}

/// The copy is what the proxy lets through, so it must be of the request that lists and the audit
/// name, and must own up to what it leaves out.
fn checked(mut copy: Box<ApproverCopy>, named: &HeldRequest) -> Result<Box<ApproverCopy>, Failure> {
    if copy.request.method != named.method {
        return Err(Failure::new(Code::Internal, "the browser gave two accounts of one request."));
    }
    copy.hidden.extend(
        copy.is_partial.then(|| "the content of a file, or the end of a long body".to_owned()),
    );
    Ok(copy)
}

/// Rules outlast their pod, so the approver must be shown all that they allow.
fn check_rules(hold: &mut Hold, policy: &Policy, placement: Placement) -> Result<(), Failure> {
    if hold.kind != Kind::Host {
        let is_fit = hold.kind == Kind::Write
            && hold.rules.iter().all(|rule| is_narrow(rule, &hold.request.url));
        hold.rules.retain(|_| is_fit);
        return Ok(());
    }
    hold.rules =
        Vec::from_iter(hold.rules.drain(..).map(|rule| AllowRule::new(rule.host, rule.ports)));
    hold.rules.iter().try_for_each(|rule| policy.check_access_request(rule, placement))?;
    let hosts =
        Vec::from_iter(hold.rules.iter().map(|rule| format!("{} {}", rule.host, rule.ports)));
    hold.reason = format!("The agent asks for access to {}.", hosts.join(", "));
    Ok(())
}

/// The pod has redacted it already, unless a page has taken the pod over.
fn scrubbed(hold: Hold, policy: &Policy, command: String) -> HeldWrite {
    let scrubber = policy.redaction.scrubber();
    let scrub = |text: String| scrubber.text(&text).into_owned();
    let HeldRequest { method, url, headers, body } = hold.request;
    let mut headers = Value::Object(headers);
    scrubber.json(&mut headers);
    // The caller wrote a site action's text itself.
    let body = if method == HeldRequest::ACTION { body } else { body.map(scrub) };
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
        job: None,
        rules: hold.rules,
        flows: hold.flows,
        already_sent: hold.already_sent.into_iter().map(scrub).collect(),
    }
}

/// The part of a copy that is stored for lists.
fn abridged(copy: &ApproverCopy) -> ApproverCopy {
    let (mut request, mut hidden) = (copy.request.clone(), copy.hidden.clone());
    if let Some(body) = request.body.as_mut().filter(|body| body.len() > MAX_LISTED_BODY_BYTES) {
        let more = body.len() - MAX_LISTED_BODY_BYTES;
        hidden.push(format!("{more} more bytes of the body, which the approval's own page shows"));
        bounds::cut(body, MAX_LISTED_BODY_BYTES);
    }
    let (controls, files) = (copy.controls.clone(), copy.files.clone());
    ApproverCopy { request, hidden, is_partial: copy.is_partial, screenshot: None, controls, files }
}
