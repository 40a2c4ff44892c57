//! Approvals: a held write is stored, a person decides, and then it is sent once or never.
//!
//! ```text
//! Hold --holding--> pending --a person--> approved --executing--> Cloche.decide
//! ```

mod executing;
mod holding;
mod question;
mod webhook;

use cloche_policy::Kind;
use cloche_policy::identity::Role;
use cloche_policy::redaction::Scrubber;
use cloche_protocol::{Code, Failure};
use cloche_store::{Approval, ApprovalFilter, ApprovalStatus, Change, HeldWrite};
pub(crate) use holding::Held;
pub use question::{Answered, Question};
use serde::Deserialize;
use serde_json::{Value, json};
pub use webhook::Webhook;

use crate::audit::{Entry, unavailable};
use crate::reach::too_low;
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
        let found = self.store.approvals(filter, &call.caller.reach).await.map_err(unavailable);
        let found = found.map(|all| {
            all.iter().filter(|it| is_visible(it, call)).map(|it| approval_json(it, call)).collect()
        });
        if found.is_ok() && self.polls.is_repeat(&call.caller) {
            return found;
        }
        self.begin_for_approver("approvals.list", call).finish(found)
    }

    pub async fn approval(&self, id: &str, call: &Call) -> Result<Value, Failure> {
        let mut entry = self.begin_for_approver("approvals.get", call);
        let found = self.find_approval(id, call, &mut entry).await;
        entry.finish(found.map(|approval| approval_json(&approval, call)))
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
            if caller.role_in(&approval.namespace, &approval.policy) < Some(Role::Operator) {
                return Err(too_low(caller, "the role operator"));
            }
            if approve && caller.authenticated && caller.name == approval.requester {
                let message = "you asked for this write, so someone else must approve it.";
                return Err(Failure::new(Code::Forbidden, message));
            }
            let decision = arguments::decode(decision)?;
            self.apply(&approval, approve, decision, caller.name.clone(), call).await
        };
        let decided = decided.await;
        entry.finish(decided.map(|approval| approval_json(&approval, call)))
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
        let found = found.filter(|approval| is_visible(approval, call));
        found.inspect(|approval| entry.concerns(approval)).ok_or_else(|| {
            entry.detail("approval", id);
            no_approval(id)
        })
    }

    async fn reread(&self, Approval { id, .. }: &Approval) -> Result<Approval, Failure> {
        self.store.approval(id).await.map_err(unavailable)?.ok_or_else(|| no_approval(id))
    }
}

/// A process with no authentication may share its store with one that has it.
fn is_visible(approval: &Approval, Call { caller, .. }: &Call) -> bool {
    caller.role_in(&approval.namespace, &approval.policy).is_some()
        && (caller.authenticated || caller.name == approval.requester)
}

fn no_approval(id: &str) -> Failure {
    let shown: String = id.chars().take(64).collect();
    Failure::new(Code::NotFound, format!("there is no approval {shown:?}."))
}

/// Why an approval cannot be decided on, or sent.
fn closed(Approval { id, status, comment, .. }: &Approval) -> Failure {
    let why = match (status, comment) {
        (ApprovalStatus::Pending | ApprovalStatus::Approved, _) => format!("is {status} already."),
        (ApprovalStatus::Rejected, Some(comment)) => {
            format!("was rejected, and its write is not sent. The comment: {comment:?}")
        }
        (ApprovalStatus::Rejected, None) => "was rejected, and its write is not sent.".into(),
        (ApprovalStatus::Executed, _) => "was executed already, and works only once.".into(),
        (ApprovalStatus::Expired, _) => {
            "has expired, and its write is not sent. Repeat the action to ask again.".into()
        }
        (ApprovalStatus::Closed, _) => {
            "is closed: its session ended or its page moved on. Its write is not sent.".into()
        }
    };
    Failure::new(Code::ApprovalClosed, format!("approval {id} {why}"))
}

/// Where a person decides. It carries no credential.
fn page_url(id: &str, base: Option<&str>) -> String {
    format!("{}/ui/approvals/{id}", base.unwrap_or_default())
}

pub(crate) fn approval_json(approval: &Approval, call: &Call) -> Value {
    let HeldWrite { kind, reason, action, origin, method, url, headers, body, .. } =
        &approval.write;
    let id = &approval.id;
    let screenshot = approval.write.screenshot_type.as_ref();
    json!({
        "id": id,
        "session_id": approval.session_id,
        "namespace": approval.namespace,
        "policy": approval.policy,
        "kind": kind.to_string(),
        "status": approval.status,
        "reason": reason,
        "action": action,
        "origin": origin,
        "request": { "method": method, "url": url, "headers": headers, "body": body },
        "screenshot_url": screenshot.map(|_| format!("/approvals/{id}/screenshot")),
        "url": page_url(id, call.link_base()),
        "requester": approval.requester,
        "scope": approval.scope,
        "created_at": approval.created_at,
        "updated_at": approval.updated_at,
        "expires_at": approval.expires_at,
        "decided_at": approval.decided_at,
        "decided_by": approval.decided_by,
        "decision_comment": approval.comment,
        "executed_at": approval.executed_at,
    })
}
