//! Sending an approved write, once, and dropping one that is not.

use std::time::Duration;

use cloche_policy::identity::Identity;
use cloche_protocol::commands::Decide;
use cloche_protocol::{Code, Command, Failure};
use cloche_sessions::Session;
use cloche_store::{Approval, ApprovalStatus, Change};
use serde_json::{Value, json};
use tokio::time::{Instant, sleep, timeout};

use super::holding::next_step;
use super::{Held, approval_json, closed};
use crate::audit::{Entry, unavailable};
use crate::catalogue::acted;
use crate::drive::{Driven, endpoint_of, to_the_end, told};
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
        let work = async move {
            let sent = tools.claim_and_send(&session, approval, &call).await;
            sent.unwrap_or_else(|failure| Driven { result: Err(failure), held: None })
        };
        to_the_end(work).await.into_outcome(outcome)
    }

    async fn claim_and_send(
        &self,
        session: &Session,
        approval: Approval,
        call: &Call,
    ) -> Result<Driven, Failure> {
        let change = |change| self.store.change_approval(&approval, change, &call.caller);
        if !change(Change::Execute).await.map_err(unavailable)? {
            let approval = self.reread(&approval).await?;
            let result = Err(closed(&approval));
            return Ok(Driven { result, held: Some(Held { approval, fresh: false }) });
        }
        let remember = approval.scope.as_deref() == Some("session");
        let decide = Decide { hold: approval.hold_id.clone(), send: true, remember }.into();
        let mut result = self.tell(session, &decide, &call.caller).await;
        let sent = told(&result).is_some_and(|reply| reply.data["sent"] == true);
        let refused = |it: &Failure| {
            matches!(it.code, Code::ApprovalClosed | Code::BlockedByPolicy | Code::CaptchaDetected)
        };
        if !sent && result.as_ref().is_err_and(refused) {
            change(Change::NotSent).await.map_err(unavailable)?;
        }
        let reply = result.as_mut().map_or_else(|failure| failure.so_far.as_deref_mut(), Some);
        if let Some(reply) = reply.filter(|_| sent) {
            reply.notices.insert(0, format!("The write of approval {} was sent.", approval.id));
        }
        // A write that follows from this one belongs to the same action.
        Ok(self.keep_hold(session, result, || approval.write.command.clone(), call).await)
    }

    /// Only so that the page can go on. Untold, the browser never sends the write either.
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
