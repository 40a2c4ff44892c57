//! Approvals: a held write is stored, a person decides, and then it is sent once or never.
//!
//! ```text
//! Hold --HeldWrites--> pending --Approvals, Elicitation--> approved --HeldWrites--> Cloche.decide
//! ```
//!
//! Which change may follow which is the store's state machine.

mod deciding;
mod elicitation;
mod fields;
mod held;
mod remembering;
mod sending;
mod slack;
mod summary;
mod tracker;
mod view;
mod webhook;

use cloche_policy::identity::is_local;
use cloche_protocol::{Code, Delivery, Failure};
use cloche_store::{Approval, ApprovalStatus, Store};
pub use deciding::{ApprovalId, Approvals, Decision};
pub use elicitation::{Answered, Elicitation, Question};
pub use held::HeldWrites;
pub use remembering::RememberedRules;
pub(crate) use remembering::keep_load_rules;
pub use sending::Executed;
pub(crate) use tracker::{ApprovalTracker, record_ended_holds};
pub use view::ApprovalView;
pub use webhook::{Announcer, Webhook, WebhookFormat};

use crate::{Call, Channel, Context, Held, Outcome, unavailable};

async fn find(store: &Store, cx: &Context, id: &str) -> Result<Approval, Failure> {
    let found = store.approval(id).await.map_err(unavailable)?;
    let Some(approval) = found.filter(|approval| is_visible(cx, approval)) else {
        cx.audit().detail("approval", id);
        return Err(no_approval(id));
    };
    cx.audit().set_approval(id);
    cx.enter_session(&approval.namespace, &approval.policy, &approval.session_id)?;
    Ok(approval)
}

fn is_visible(cx: &Context, approval: &Approval) -> bool {
    let Approval { namespace, policy, created_by, .. } = approval;
    cx.visibility().sees(namespace, policy, created_by.as_deref())
        && is_of_this_gateway(cx, approval)
}

/// A process with no authentication may share its store with one that has it.
fn is_of_this_gateway(cx: &Context, approval: &Approval) -> bool {
    cx.caller().authenticated || is_local(&approval.requester)
}

async fn reread(store: &Store, Approval { id, .. }: &Approval) -> Result<Approval, Failure> {
    store.approval(id).await.map_err(unavailable)?.ok_or_else(|| no_approval(id))
}

/// For a call whose write has this approval, and is not sent now.
fn unsent<T>(approval: Approval, is_new: bool) -> Outcome<T> {
    match approval.status.is_open() {
        true => Outcome::Held(Held { approval, is_new }.into()),
        false => Outcome::Failed(closed(&approval), Some(approval.into())),
    }
}

impl Held {
    /// Tells the caller how to go on.
    pub fn explain(&self, call: &Call) -> Failure {
        let Approval { id, write, status, .. } = &self.approval;
        let send = match call.channel {
            Channel::Rest => format!("POST /approvals/{id}/execute"),
            Channel::Mcp => format!("call browser_wait_for_approval with approval_id {id}"),
        };
        let message = match status {
            ApprovalStatus::Approved => format!("a held write is approved. To send it, {send}."),
            _ => format!(
                "{} It is held until a person approves it at {} . Give them that link, then {send}. \
                 Do not repeat the action.",
                with_what_was_sent(&self.approval, &write.reason),
                call.approval_link(id),
            ),
        };
        Failure::new(Code::ApprovalRequired, message)
    }
}

fn no_approval(id: &str) -> Failure {
    let shown: String = id.chars().take(64).collect();
    Failure::new(Code::NotFound, format!("there is no approval {shown:?}."))
}

/// Why an approval cannot be decided on, or sent.
fn closed(approval: &Approval) -> Failure {
    let Approval { id, status, comment, delivery, .. } = approval;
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
    Failure::new(
        Code::ApprovalClosed,
        with_what_was_sent(approval, &format!("approval {id} {why}")),
    )
}

/// So that nobody takes a held write for all that its action does.
fn with_what_was_sent(approval: &Approval, sentence: &str) -> String {
    match approval.write.already_sent.as_slice() {
        [] => sentence.to_owned(),
        sent => format!("{sentence} (Its action has already sent {}.)", sent.join(", ")),
    }
}
