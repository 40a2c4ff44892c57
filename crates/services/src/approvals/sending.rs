//! Sending an approved write, once, and dropping one that is not.

use std::sync::Arc;
use std::time::Duration;

use cloche_policy::Kind;
use cloche_policy::identity::Identity;
use cloche_protocol::commands::Decide;
use cloche_protocol::{
    Code, Command, Delivery, Extras, Failure, HeldRequest, Release, Response, StepResult,
};
use cloche_sessions::Session;
use cloche_store::{Approval, ApprovalStatus, Change};
use futures::future::BoxFuture;
use serde_json::{Value, json};
use tokio::time::{Instant, sleep, timeout};

use super::remembering::keep;
use super::tracker::record_delivery;
use super::{ApprovalId, HeldWrites, closed, find, reread, unsent};
use crate::reply::when_done;
use crate::{Context, Outcome, Reply, detached, unavailable};

/// Another process may decide, so the store is the only place to look.
const POLL: Duration = Duration::from_millis(200);
const DROP_DEADLINE: Duration = Duration::from_secs(15);

/// The approval, once its write is sent.
pub struct Executed(pub Approval);

impl HeldWrites {
    pub async fn execute(
        self: &Arc<Self>,
        cx: &Context,
        ApprovalId { id }: ApprovalId,
    ) -> Result<Reply<Executed>, Failure> {
        let approval = find(&self.store, cx, &id).await?;
        let (_, reply) = when_done!(self.execute_if_approved(cx, approval.clone()).await?);
        let now = reread(&self.store, &approval).await;
        Ok(reply.and_then(|(), _| now.map(Executed)))
    }

    pub async fn execute_once_approved(
        self: &Arc<Self>,
        cx: &Context,
        (id, within): (String, Duration),
    ) -> Result<Reply<Value>, Failure> {
        let deadline = Instant::now() + within;
        let mut approval = find(&self.store, cx, &id).await?;
        while approval.status == ApprovalStatus::Pending && Instant::now() < deadline {
            sleep(POLL).await;
            approval = reread(&self.store, &approval).await?;
        }
        self.execute_if_approved(cx, approval).await
    }

    /// For an action that is repeated with its approval's id.
    pub(crate) async fn execute_for(
        self: &Arc<Self>,
        cx: &Context,
        session: &Session,
        id: &str,
        command: &Command,
    ) -> Result<Reply<Value>, Failure> {
        let approval = find(&self.store, cx, id).await?;
        let (text, signature) = (json!(command).to_string(), &approval.write.command);
        if approval.session_id != session.id
            || !self.store.keys().signed("command", &text, signature)
        {
            let message = format!(
                "approval {id} is for another action. Repeat that one, or leave approval_id out."
            );
            return Err(Failure::new(Code::Forbidden, message));
        }
        self.execute_if_approved(cx, approval).await
    }

    pub(super) async fn execute_if_approved(
        self: &Arc<Self>,
        cx: &Context,
        approval: Approval,
    ) -> Result<Reply<Value>, Failure> {
        if approval.status != ApprovalStatus::Approved {
            if approval.status == ApprovalStatus::Rejected {
                // The process that took the decision may not be the one that has the browser.
                self.drop_write(&approval, cx.caller()).await;
            }
            return Ok(Reply::new(unsent(approval, false), None));
        }
        let session = self.session_holding(&approval).await?;
        // The one execution is not spent on a browser that cannot be reached.
        self.policies.of(&session)?;
        self.client.link(&session).await?;
        let (this, cx) = (self.clone(), cx.clone());
        detached(async move { this.send(&cx, &session, approval).await }).await
    }

    /// Boxed, since the write that it sends may lead to another.
    pub(super) fn send<'a>(
        &'a self,
        cx: &'a Context,
        session: &'a Session,
        approval: Approval,
    ) -> BoxFuture<'a, Reply<Value>> {
        Box::pin(async move {
            let response =
                self.claim_and_release(cx, session, &approval).await.unwrap_or_else(Response::from);
            let has_failed = response.failure().is_some();
            // A write that follows from this one belongs to the same action.
            let mut reply =
                self.reply_to(cx, session, response, || approval.write.command.clone()).await;
            if has_failed && let Outcome::Failed(_, now) = &mut reply.outcome {
                *now = reread(&self.store, &approval).await.ok().map(Box::new);
            }
            reply
        })
    }

    async fn claim_and_release(
        &self,
        cx: &Context,
        session: &Session,
        approval: &Approval,
    ) -> Result<Response, Failure> {
        let change = |change| self.store.change_approval(approval, change, cx.caller());
        if !change(Change::Execute).await.map_err(unavailable)? {
            return Err(closed(&reread(&self.store, approval).await?));
        }
        let (id, remember) = (&approval.id, approval.scope.as_deref() == Some("session"));
        let decide = Decide { hold: approval.hold_id.clone(), send: true, remember };
        let mut notices = Vec::new();
        let standing = async {
            match keep(&self.store, approval).await {
                Err(failure) if approval.write.kind == Kind::Host => return Err(failure),
                kept => notices.extend(
                    kept.err().map(|it| format!("It is not remembered: {}", it.message).into()),
                ),
            }
            self.tickets.for_approval(session, approval).await?;
            self.standings.of_session(Some(cx), session).await
        };
        let extras = match standing.await {
            Ok(standing) => Extras { standing: Some(standing), ..Extras::default() },
            Err(failure) => {
                return change(Change::Postpone).await.map_err(unavailable).and(Err(failure));
            }
        };
        let mut response = self.decide(session, decide, &extras, cx.caller()).await;
        response.report.notices.append(&mut notices);
        let is_put_off =
            matches!(response.records.release, Some(Release::Ended(Delivery::Unknown { .. })));
        if approval.write.method == HeldRequest::ACTION && !is_put_off {
            self.tickets.end_action(session, approval).await;
        }
        let delivery = match response.records.release.take() {
            Some(Release::Ended(delivery)) => delivery,
            Some(Release::StillHeld) => {
                let notice = format!("Approval {id} stays approved. Its write has not left.");
                response.report.notices.insert(0, notice.into());
                change(Change::Postpone).await.map_err(unavailable)?;
                return Ok(response);
            }
            None => Delivery::unknown("its browser did not say what became of it"),
        };
        response.records.release = Some(Release::Ended(delivery.clone()));
        if let Ok(now) = reread(&self.store, approval).await {
            record_delivery(&self.store, &now, &delivery, cx.caller()).await;
        }
        let says_more_than_closed = match &response.result {
            StepResult::Done(_) => false,
            StepResult::Held(_) => true,
            StepResult::Failed(it) => {
                matches!(it.code, Code::BlockedByPolicy | Code::CaptchaDetected)
            }
        };
        match delivery {
            Delivery::NotSent { .. } if !says_more_than_closed => {
                let (status, delivery) = (ApprovalStatus::Closed, Some(delivery));
                response.result =
                    StepResult::Failed(closed(&Approval { status, delivery, ..approval.clone() }));
                response.report.changes = None;
            }
            // Its own notice says that it runs when it is called again.
            Delivery::Unknown { .. } if approval.write.method == HeldRequest::ACTION => {}
            // The rest of the reply says what came of it.
            Delivery::Sent { status: None, failure: None } if is_no_write(approval) => {}
            _ => response
                .report
                .notices
                .insert(0, format!("The write of approval {id} {delivery}.").into()),
        }
        Ok(response)
    }

    /// Closes an approval that nobody waits for any more, and has its browser drop the write.
    pub async fn withdraw(&self, id: &str, reason: &str) {
        let (nobody, close) = (Identity::default(), Change::Close(reason.to_owned()));
        if let Ok(Some(approval)) = self.store.approval(id).await
            && let Ok(true) = self.store.change_approval(&approval, close, &nobody).await
        {
            self.drop_write(&approval, &nobody).await;
        }
    }

    /// Only so that the page can go on. If this fails, the browser still never sends the write.
    pub(super) async fn drop_write(&self, approval: &Approval, caller: &Identity) {
        let decide = Decide { hold: approval.hold_id.clone(), send: false, remember: false };
        if let Ok(session) = self.session_holding(approval).await {
            let _ = timeout(
                DROP_DEADLINE,
                Box::pin(self.decide(&session, decide, &Extras::default(), caller)),
            )
            .await;
        }
    }

    async fn decide(
        &self,
        session: &Session,
        decide: Decide,
        extras: &Extras,
        caller: &Identity,
    ) -> Response {
        let response = self.client.decide(session, &decide, extras).await;
        self.recorder.record(session, None, response, caller).await
    }

    async fn session_holding(&self, approval: &Approval) -> Result<Session, Failure> {
        let holds = |session: &Session| {
            session.endpoint.as_ref().is_some_and(|it| it.pod_id == approval.browser)
        };
        match self.backend.get(&approval.session_id).await {
            Ok(session) if holds(&session) => Ok(session),
            Err(failure) if failure.code != Code::SessionNotFound => Err(failure),
            _ => {
                let message = format!(
                    "the browser of approval {} has ended, or belongs to another Cloche process. \
                     Nothing was sent.",
                    approval.id
                );
                Err(Failure::new(Code::ApprovalClosed, message))
            }
        }
    }
}

fn is_no_write(Approval { write, .. }: &Approval) -> bool {
    write.method == HeldRequest::LOAD || matches!(write.kind, Kind::Host | Kind::Disclosure)
}
