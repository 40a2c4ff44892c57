//! Sending an approved write, once, and dropping one that is not.

use std::time::Duration;

use cloche_policy::identity::Identity;
use cloche_protocol::commands::Decide;
use cloche_protocol::{Code, Command, Delivery, Failure, Reply, reply_in};
use cloche_sessions::Session;
use cloche_store::{Approval, ApprovalStatus, Change};
use futures::future::BoxFuture;
use serde_json::{Value, json};
use tokio::time::{Instant, sleep, timeout};

use super::holding::{SITE_ACTION, next_step};
use super::{Held, approval_json, closed};
use crate::audit::{Entry, unavailable};
use crate::catalogue::acted;
use crate::drive::{Driven, endpoint_of, to_the_end};
use crate::outcome::Outcome;
use crate::{Call, Refused, Tools};

/// Another process may decide, so the store is the only place to look.
const POLL: Duration = Duration::from_millis(200);
const DROP_DEADLINE: Duration = Duration::from_secs(15);

impl Tools {
    /// `POST /approvals/{id}/execute`
    pub async fn execute_approval(&self, id: &str, call: &Call) -> Result<Value, Refused> {
        let mut entry = self.begin_for_approver("approvals.execute", call);
        let mut outcome = Outcome::default();
        let executed = async {
            let approval = self.find_approval(id, call, &mut entry).await?;
            self.execute(approval.clone(), call, &mut entry, &mut outcome).await?;
            self.reread(&approval).await
        };
        let executed = executed.await;
        entry.reply(&outcome.reply);
        let approval = entry.finish(executed).map_err(|failure| outcome.refused(failure, call))?;
        let execution = acted(&approval.write.action, &outcome);
        Ok(json!({ "approval": approval_json(&approval, call), "execution": execution }))
    }

    pub(crate) async fn execute_once_approved(
        &self,
        id: &str,
        within: Duration,
        call: &Call,
        entry: &mut Entry,
        outcome: &mut Outcome,
    ) -> Result<(), Failure> {
        let deadline = Instant::now() + within;
        let mut approval = self.find_approval(id, call, entry).await?;
        while approval.status == ApprovalStatus::Pending && Instant::now() < deadline {
            sleep(POLL).await;
            approval = self.reread(&approval).await?;
        }
        self.execute(approval, call, entry, outcome).await
    }

    /// An action that is repeated with its `approval_id` sends the held write, and does not run.
    pub(crate) async fn execute_for(
        &self,
        id: &str,
        command: &Command,
        call: &Call,
        entry: &mut Entry,
        outcome: &mut Outcome,
    ) -> Result<(), Failure> {
        let session = self.existing_session(call, entry).await?;
        let approval = self.find_approval(id, call, entry).await?;
        let (text, signature) = (json!(command).to_string(), &approval.write.command);
        if approval.session_id != session.id
            || !self.store.keys().signed("command", &text, signature)
        {
            let message = format!(
                "approval {id} is for another action. Repeat that one, or leave approval_id out."
            );
            return Err(Failure::new(Code::Forbidden, message));
        }
        self.execute(approval, call, entry, outcome).await
    }

    pub(super) async fn execute(
        &self,
        approval: Approval,
        call: &Call,
        entry: &mut Entry,
        outcome: &mut Outcome,
    ) -> Result<(), Failure> {
        if approval.status != ApprovalStatus::Approved {
            if approval.status == ApprovalStatus::Rejected {
                // The process that took the decision may not be the one that has the browser.
                self.drop_write(&approval, &call.caller).await;
            }
            let failure = next_step(&approval, call);
            outcome.held = Some(Held { approval, fresh: false });
            return Err(failure);
        }
        let session = outcome.session.insert(self.session_holding(&approval).await?).clone();
        entry.redact_as(&*self.policy_of(&session)?);
        // The one execution is not spent on a browser that cannot be reached.
        let key = self.backend.gateway_key();
        if let Err(error) = self.links.get(endpoint_of(&session)?, key).await {
            return Err(self.explain(&session, error).await);
        }
        let (tools, call) = (self.clone(), call.clone());
        let work = async move { tools.claim_and_send(&session, approval, &call).await };
        to_the_end(work).await.into_outcome(outcome)
    }

    /// Boxed, since the write that it sends may lead to another.
    pub(super) fn claim_and_send<'a>(
        &'a self,
        session: &'a Session,
        approval: Approval,
        call: &'a Call,
    ) -> BoxFuture<'a, Driven> {
        Box::pin(async move {
            let result = self.send_once(session, &approval, call).await;
            let has_stopped = result.as_ref().is_err_and(|it| it.code != Code::ApprovalRequired);
            // A write that follows from this one belongs to the same action.
            let signature = || approval.write.command.clone();
            let mut driven = self.keep_hold(session, result, signature, call).await;
            if has_stopped {
                let now = self.reread(&approval).await.ok();
                driven.held = now.map(|approval| Held { approval, fresh: false });
            }
            driven
        })
    }

    async fn send_once(
        &self,
        session: &Session,
        approval: &Approval,
        call: &Call,
    ) -> Result<Reply, Failure> {
        let change = |change| self.store.change_approval(approval, change, &call.caller);
        if !change(Change::Execute).await.map_err(unavailable)? {
            return Err(closed(&self.reread(approval).await?));
        }
        let remember = approval.scope.as_deref() == Some("session");
        let decide = Decide { hold: approval.hold_id.clone(), send: true, remember }.into();
        let mut result = self.tell(session, &decide, &call.caller).await;
        // These say more than that the approval is closed.
        let says_more = |it: &Failure| {
            [Code::BlockedByPolicy, Code::CaptchaDetected, Code::ApprovalRequired]
                .contains(&it.code)
        };
        let says_more = result.as_ref().is_err_and(says_more);
        let (id, reply) = (&approval.id, reply_in(&mut result));
        if reply.is_still_held {
            reply
                .notices
                .insert(0, format!("Approval {id} stays approved. Its write has not left."));
            change(Change::Postpone).await.map_err(unavailable)?;
            return result;
        }
        let unsaid = || Delivery::unknown("its browser did not say what became of it");
        let delivery = reply.delivery.get_or_insert_with(unsaid).clone();
        if let Ok(now) = self.reread(approval).await {
            self.note_delivery(&now, &delivery, &call.caller).await;
        }
        match delivery {
            Delivery::NotSent { .. } if !says_more => {
                let so_far = Reply { changes: None, ..std::mem::take(reply) };
                let (status, delivery) = (ApprovalStatus::Closed, Some(delivery));
                return Err(closed(&Approval { status, delivery, ..approval.clone() }).with(so_far));
            }
            // Its own notice says that it runs when it is called again.
            Delivery::Unknown { .. } if approval.write.method == SITE_ACTION => {}
            _ => reply.notices.insert(0, format!("The write of approval {id} {delivery}.")),
        }
        result
    }

    /// Only so that the page can go on. If this fails, the browser still never sends the write.
    pub(super) async fn drop_write(&self, approval: &Approval, caller: &Identity) {
        let decide = Decide { hold: approval.hold_id.clone(), send: false, remember: false }.into();
        if let Ok(session) = self.session_holding(approval).await {
            let _ = timeout(DROP_DEADLINE, self.tell(&session, &decide, caller)).await;
        }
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
