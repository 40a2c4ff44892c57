//! An approval as callers get it.

use cloche_policy::{AllowRule, Flow};
use cloche_protocol::{ApproverCopy, Delivery, HeldRequest};
use cloche_store::{Approval, ApprovalStatus, AskingJob, HeldWrite};
use jiff::Timestamp;

use super::deciding::Scope;
use super::summary::{ShownFields, sentence};
use crate::Call;

crate::outputs! {
    #[schemars(rename = "Approval")]
    ApprovalView {
        id: String,
        session_id: String,
        namespace: String,
        policy: String,
        kind: String,
        status: ApprovalStatus,
        /// One plain sentence.
        summary: String,
        /// On the routes under `/approvals`.
        #[serde(flatten)]
        decoded: Option<ShownFields>,
        job: Option<AskingJob>,
        reason: String,
        action: String,
        origin: String,
        request: HeldRequest,
        /// False for whoever may approve it.
        redacted: bool,
        /// What is left out even for them.
        hidden: Vec<String>,
        /// What `always` would keep, or for kind host what would be opened.
        rules: Vec<AllowRule>,
        /// For kind disclosure: the pairs of sites that it would open.
        flows: Vec<Flow>,
        /// The writes of the same action that had left when it was held.
        already_sent: Vec<String>,
        /// Those that an approver may choose.
        scopes: Option<Vec<Scope>>,
        outcome: Option<Delivery>,
        screenshot_url: Option<String>,
        url: String,
        requester: String,
        scope: Option<String>,
        #[schemars(with = "String")]
        created_at: Timestamp,
        #[schemars(with = "String")]
        updated_at: Timestamp,
        #[schemars(with = "String")]
        expires_at: Timestamp,
        #[schemars(with = "Option<String>")]
        decided_at: Option<Timestamp>,
        decided_by: Option<String>,
        decision_comment: Option<String>,
        #[schemars(with = "Option<String>")]
        executed_at: Option<Timestamp>,
    }
}

fn outcome(approval: &Approval) -> Option<Delivery> {
    approval.delivery.clone().or_else(|| match approval.status {
        ApprovalStatus::Pending | ApprovalStatus::Approved => None,
        ApprovalStatus::Rejected => Some(Delivery::not_sent("it was rejected")),
        ApprovalStatus::Expired => Some(Delivery::not_sent("its approval expired")),
        ApprovalStatus::Executed | ApprovalStatus::Closed => {
            Some(Delivery::unknown("the release that ended it kept no outcome"))
        }
    })
}

impl ApprovalView {
    pub fn new(approval: &Approval, call: &Call) -> Self {
        let (outcome, url) = (outcome(approval), call.approval_link(&approval.id));
        let Approval {
            id,
            session_id,
            namespace,
            policy,
            requester,
            scope,
            decided_by,
            comment,
            write,
            ..
        } = approval.clone();
        let HeldWrite { kind, reason, action, origin, method, headers, body, .. } = write;
        Self {
            screenshot_url: write.screenshot_type.map(|_| format!("/approvals/{id}/screenshot")),
            id,
            session_id,
            namespace,
            policy,
            kind: kind.to_string(),
            status: approval.status,
            summary: sentence(&approval.write),
            decoded: None,
            job: write.job,
            reason,
            action,
            origin,
            request: HeldRequest { method, url: write.url, headers, body },
            redacted: true,
            hidden: Vec::new(),
            rules: write.rules,
            flows: write.flows,
            already_sent: write.already_sent,
            scopes: None,
            outcome,
            url,
            requester,
            scope,
            created_at: approval.created_at,
            updated_at: approval.updated_at,
            expires_at: approval.expires_at,
            decided_at: approval.decided_at,
            decided_by,
            decision_comment: comment,
            executed_at: approval.executed_at,
        }
    }

    /// One that an older release stored has only the redacted copy.
    pub(super) fn showing(self, approval: &Approval, copy: Option<ApproverCopy>) -> Self {
        let redacted = copy.is_none();
        let copy = copy.unwrap_or_else(|| ApproverCopy {
            request: self.request.clone(),
            ..Default::default()
        });
        let decoded = Some(ShownFields::new(approval, &copy));
        Self { request: copy.request, hidden: copy.hidden, redacted, decoded, ..self }
    }
}
