//! Approvals: a held write is stored, a person decides, and then it is sent once or never.
//!
//! ```text
//! Hold --holding--> pending --a person--> approved --executing--> Cloche.decide
//! ```

mod executing;
mod following;
mod holding;
mod json;
mod question;
mod webhook;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use cloche_policy::Kind;
use cloche_policy::identity::{Identity, is_local};
use cloche_policy::redaction::Scrubber;
use cloche_protocol::{ApproverCopy, Code, Delivery, Failure};
use cloche_store::{Approval, ApprovalFilter, ApprovalStatus, Change};
pub(crate) use holding::Held;
pub(crate) use json::approval_json;
pub use question::{Answered, Question};
use serde::Deserialize;
use serde_json::Value;
pub use webhook::Webhook;

use crate::audit::{Entry, unavailable};
use crate::reach::{check_person, too_low};
use crate::{Arguments, Call, Tools, arguments};

const MAX_COMMENT_CHARS: usize = 2000;

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Decision {
    comment: Option<String>,
    #[serde(default)]
    scope: Scope,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Scope {
    #[default]
    Once,
    /// That method and path, for the rest of the session.
    Session,
}

impl Tools {
    pub async fn approvals(&self, filter: &ApprovalFilter, call: &Call) -> Result<Value, Failure> {
        let found = self.store.approvals(filter, &self.visibility(call)).await.map_err(unavailable);
        let shown = |it: &Approval| {
            let copy =
                it.write.for_approver.as_ref().filter(|_| check_approver(it, &call.caller).is_ok());
            json::for_approver(it, copy, call)
        };
        let found = found
            .map(|all| all.iter().filter(|it| is_of_this_gateway(it, call)).map(shown).collect());
        if found.is_ok() && self.polls.is_repeat(&call.caller) {
            return found;
        }
        self.begin_for_approver("approvals.list", call).finish(found)
    }

    pub async fn approval(&self, id: &str, call: &Call) -> Result<Value, Failure> {
        let mut entry = self.begin_for_approver("approvals.get", call);
        let found = async {
            let approval = self.find_approval(id, call, &mut entry).await?;
            Ok(json::for_approver(&approval, self.copy_for(&approval, call).await?.as_ref(), call))
        };
        let found = found.await;
        entry.finish(found)
    }

    /// The whole of it, if the caller may decide.
    async fn copy_for(
        &self,
        approval: &Approval,
        call: &Call,
    ) -> Result<Option<ApproverCopy>, Failure> {
        if check_approver(approval, &call.caller).is_err() {
            return Ok(None);
        }
        let whole = self.store.approver_copy(&approval.id).await.map_err(unavailable)?;
        Ok(whole.or_else(|| approval.write.for_approver.clone()))
    }

    /// The picture's media type, and its bytes.
    pub async fn approval_screenshot(
        &self,
        id: &str,
        call: &Call,
    ) -> Result<(String, Vec<u8>), Failure> {
        let mut entry = self.begin_for_approver("approvals.screenshot", call);
        let found = async {
            let approval = self.find_approval(id, call, &mut entry).await?;
            if let Some(own) = self.copy_for(&approval, call).await?.and_then(|it| it.screenshot) {
                return Ok((own.mime_type, STANDARD.decode(own.base64).unwrap_or_default()));
            }
            let bytes = self.store.approval_screenshot(id).await.map_err(unavailable)?;
            let none = || Failure::new(Code::NotFound, "this approval has no screenshot.");
            approval.write.screenshot_type.zip(bytes).ok_or_else(none)
        };
        let found = found.await;
        entry.finish(found)
    }

    /// A person's decision. Approving sends nothing.
    pub async fn decide(
        &self,
        id: &str,
        approve: bool,
        decision: Arguments,
        call: &Call,
    ) -> Result<Value, Failure> {
        let action = if approve { "approvals.approve" } else { "approvals.reject" };
        let (mut entry, caller) = (self.begin_for_approver(action, call), &call.caller);
        let decided = async {
            let approval = self.find_approval(id, call, &mut entry).await?;
            match approve {
                true => check_approver(&approval, caller)?,
                false => check_operator(&approval, caller)?,
            }
            let decision = arguments::decode(decision)?;
            let now = self.apply(&approval, approve, decision, caller.name.clone(), call).await?;
            Ok(json::for_approver(&now, self.copy_for(&now, call).await?.as_ref(), call))
        };
        let decided = decided.await;
        entry.finish(decided)
    }

    async fn apply(
        &self,
        approval: &Approval,
        approve: bool,
        Decision { comment, scope }: Decision,
        by: String,
        call: &Call,
    ) -> Result<Approval, Failure> {
        let kind = approval.write.kind;
        if approve && scope == Scope::Session && kind != Kind::Write {
            let message = format!("kind {kind} needs approval every time. Leave scope out.");
            return Err(Failure::invalid(message));
        }
        if comment.as_ref().is_some_and(|it| it.chars().count() > MAX_COMMENT_CHARS) {
            let message = format!("comment is over {MAX_COMMENT_CHARS} characters.");
            return Err(Failure::invalid(message));
        }
        let policy = self.policy_named(&approval.namespace, &approval.policy);
        let scrubber = policy.map_or_else(Scrubber::default, |it| it.redaction.scrubber());
        let comment = comment.map(|comment| scrubber.text(&comment).into_owned());
        let change = match (approve, scope) {
            (true, Scope::Once) => Change::Approve { by, scope: "once", comment },
            (true, Scope::Session) => Change::Approve { by, scope: "session", comment },
            (false, _) => Change::Reject { by, comment },
        };
        if approve {
            self.catch_up_on(approval).await;
        }
        let changed = self.store.change_approval(approval, change, &call.caller).await;
        let (changed, now) = (changed.map_err(unavailable)?, self.reread(approval).await?);
        if !changed {
            return Err(closed(&now));
        }
        if !approve {
            self.drop_write(&now, &call.caller).await;
        }
        Ok(now)
    }

    async fn find_approval(
        &self,
        id: &str,
        call: &Call,
        entry: &mut Entry,
    ) -> Result<Approval, Failure> {
        let found = self.store.approval(id).await.map_err(unavailable)?;
        let found = found.filter(|approval| self.shows(approval, call));
        found.inspect(|approval| entry.concerns(approval)).ok_or_else(|| {
            entry.detail("approval", id);
            no_approval(id)
        })
    }

    fn shows(&self, approval: &Approval, call: &Call) -> bool {
        let Approval { namespace, policy, created_by, .. } = approval;
        self.visibility(call).sees(namespace, policy, created_by.as_deref())
            && is_of_this_gateway(approval, call)
    }

    async fn reread(&self, Approval { id, .. }: &Approval) -> Result<Approval, Failure> {
        self.store.approval(id).await.map_err(unavailable)?.ok_or_else(|| no_approval(id))
    }
}

/// A process with no authentication may share its store with one that has it.
fn is_of_this_gateway(approval: &Approval, Call { caller, .. }: &Call) -> bool {
    caller.authenticated || is_local(&approval.requester)
}

fn check_operator(approval: &Approval, caller: &Identity) -> Result<(), Failure> {
    if !caller.operates(&approval.namespace, &approval.policy) {
        return Err(too_low(caller, "the role operator"));
    }
    check_person(caller)
}

fn check_approver(approval: &Approval, caller: &Identity) -> Result<(), Failure> {
    check_operator(approval, caller)?;
    if caller.authenticated && caller.name == approval.requester {
        let message = "you asked for this write, so someone else must approve it.";
        return Err(Failure::new(Code::Forbidden, message));
    }
    Ok(())
}

fn no_approval(id: &str) -> Failure {
    let shown: String = id.chars().take(64).collect();
    Failure::new(Code::NotFound, format!("there is no approval {shown:?}."))
}

/// Why an approval cannot be decided on, or sent.
fn closed(Approval { id, status, comment, delivery, .. }: &Approval) -> Failure {
    let why = match (status, comment) {
        (ApprovalStatus::Pending | ApprovalStatus::Approved, _) => format!("is {status} already."),
        (ApprovalStatus::Rejected, Some(comment)) => {
            format!("was rejected, and its write is not sent. The comment: {comment:?}")
        }
        (ApprovalStatus::Rejected, None) => "was rejected, and its write is not sent.".into(),
        (ApprovalStatus::Executed, _) => {
            let outcome = delivery.as_ref().map(|delivery| format!(" Its write {delivery}."));
            format!("was executed already, and works only once.{}", outcome.unwrap_or_default())
        }
        (ApprovalStatus::Expired, _) => {
            "has expired, and its write is not sent. Repeat the action to ask again.".into()
        }
        (ApprovalStatus::Closed, _) => {
            let unsaid = Delivery::not_sent("its session ended or its page moved on");
            let outcome = delivery.as_ref().unwrap_or(&unsaid);
            format!("is closed. Its write {outcome}. To send it, do the action again.")
        }
    };
    Failure::new(Code::ApprovalClosed, format!("approval {id} {why}"))
}

/// Where a person decides. It carries no credential.
fn page_url(id: &str, base: Option<&str>) -> String {
    format!("{}/ui/approvals/{id}", base.unwrap_or_default())
}
