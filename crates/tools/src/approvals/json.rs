//! An approval as callers get it: whoever decides sees what will be sent, and others a redacted copy.

use cloche_protocol::{ApproverCopy, Delivery};
use cloche_store::{Approval, ApprovalStatus, HeldWrite};
use serde_json::{Value, json};

use super::page_url;
use crate::Call;

/// Of an approver's copy of the body, a list holds this much.
const MAX_LISTED_BODY_BYTES: usize = 60 * 1024;

/// The part of a copy that is stored for lists.
pub(super) fn abridged(copy: &ApproverCopy) -> ApproverCopy {
    let (mut request, mut hidden) = (copy.request.clone(), copy.hidden.clone());
    if let Some(body) = request.body.as_mut().filter(|body| body.len() > MAX_LISTED_BODY_BYTES) {
        let more = body.len() - MAX_LISTED_BODY_BYTES;
        hidden.push(format!("{more} more bytes of the body, which the approval's own page shows"));
        crate::bounds::cut(body, MAX_LISTED_BODY_BYTES);
    }
    ApproverCopy { request, hidden, screenshot: None }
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

/// For whoever may decide. One that an older release stored has only the redacted copy.
pub(super) fn for_approver(approval: &Approval, copy: Option<&ApproverCopy>, call: &Call) -> Value {
    let mut json = approval_json(approval, call);
    if let Some(ApproverCopy { request, hidden, .. }) = copy {
        (json["request"], json["hidden"]) = (json!(request), json!(hidden));
        json["redacted"] = false.into();
    }
    json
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
        "redacted": true,
        "hidden": [],
        "outcome": outcome(approval),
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
