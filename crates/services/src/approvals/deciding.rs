//! Reading approvals, and a person's decision.

use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use cloche_policy::redaction::Scrubber;
use cloche_protocol::{ApproverCopy, Code, Failure};
use cloche_sessions::Policies;
use cloche_store::{Approval, ApprovalFilter, Change, Store};

use super::remembering::{check_scope, scopes};
use super::{ApprovalTracker, ApprovalView, HeldWrites, closed, find, is_of_this_gateway, reread};
use crate::{Context, unavailable};

const MAX_COMMENT_CHARS: usize = 2000;

crate::inputs! {
    ApprovalId { id: String, }
    Decision {
        id: String,
        ..
        comment: String,
        scope: Scope,
        /// For kind host: those that pages may load from, and the agent cannot open
        assets_only: Vec<String>,
    }
}

#[derive(Clone, Copy, PartialEq, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Scope {
    Once,
    // Its like, for the rest of the session.
    Session,
    // Its like, for all of the policy's sessions, until it is revoked.
    Always,
}

pub struct Approvals {
    pub(crate) store: Store,
    pub(crate) policies: Policies,
    pub(crate) writes: Arc<HeldWrites>,
    pub(crate) tracker: Arc<ApprovalTracker>,
}

fn is_requester(cx: &Context, approval: &Approval) -> bool {
    cx.caller().authenticated && cx.caller().name == approval.requester
}

/// Whoever may approve sees all that will be sent, and others a redacted copy.
fn may_approve(cx: &Context, approval: &Approval) -> bool {
    cx.caller().operates(&approval.namespace, &approval.policy)
        && !cx.caller().lacks_operator_token()
        && !is_requester(cx, approval)
}

impl Approvals {
    pub async fn list(
        &self,
        cx: &Context,
        filter: ApprovalFilter,
    ) -> Result<Vec<ApprovalView>, Failure> {
        let found = self.store.approvals(&filter, &cx.visibility()).await.map_err(unavailable)?;
        let view = |it: &Approval| {
            let copy = it.write.for_approver.as_ref().filter(|_| may_approve(cx, it));
            self.offering(cx, it).showing(it, copy.cloned())
        };
        Ok(found.iter().filter(|it| is_of_this_gateway(cx, it)).map(view).collect())
    }

    pub async fn get(
        &self,
        cx: &Context,
        ApprovalId { id }: ApprovalId,
    ) -> Result<ApprovalView, Failure> {
        self.view(cx, &find(&self.store, cx, &id).await?).await
    }

    /// The picture's media type, and its bytes.
    pub async fn screenshot(&self, cx: &Context, id: &str) -> Result<(String, Vec<u8>), Failure> {
        let approval = find(&self.store, cx, id).await?;
        if let Some(own) = self.whole_copy(cx, &approval).await?.and_then(|it| it.screenshot) {
            return Ok((own.mime_type, STANDARD.decode(own.base64).unwrap_or_default()));
        }
        let bytes = self.store.approval_screenshot(id).await.map_err(unavailable)?;
        let none = || Failure::new(Code::NotFound, "this approval has no screenshot.");
        approval.write.screenshot_type.zip(bytes).ok_or_else(none)
    }

    /// This sends nothing.
    pub async fn approve(&self, cx: &Context, decision: Decision) -> Result<ApprovalView, Failure> {
        let approval = find(&self.store, cx, &decision.id).await?;
        if is_requester(cx, &approval) {
            let message = "you asked for this write, so someone else must approve it.";
            return Err(Failure::new(Code::Forbidden, message));
        }
        self.view(cx, &self.decide(cx, &approval, true, decision, cx.caller().name.clone()).await?)
            .await
    }

    pub async fn reject(&self, cx: &Context, decision: Decision) -> Result<ApprovalView, Failure> {
        let approval = find(&self.store, cx, &decision.id).await?;
        self.view(cx, &self.decide(cx, &approval, false, decision, cx.caller().name.clone()).await?)
            .await
    }

    pub(super) async fn decide(
        &self,
        cx: &Context,
        approval: &Approval,
        approve: bool,
        Decision { comment, scope, assets_only, .. }: Decision,
        by: String,
    ) -> Result<Approval, Failure> {
        let scope = scope.unwrap_or(Scope::Once);
        let policy = self.policies.named(&approval.namespace, &approval.policy);
        if approve {
            check_scope(&self.store, approval, policy.as_deref(), scope).await?;
        }
        let assets_only = assets_only.unwrap_or_default();
        let is_asked_for = |host: &String| {
            approval.write.kind == cloche_policy::Kind::Host
                && approval.write.rules.iter().any(|it| it.host.to_string() == *host)
        };
        if let Some(host) = assets_only.iter().find(|host| !is_asked_for(host)) {
            return Err(Failure::invalid(format!(
                "assets_only has \"{host:.100}\", which is no host of this approval's rules."
            )));
        }
        if comment.as_ref().is_some_and(|it| it.chars().count() > MAX_COMMENT_CHARS) {
            let message = format!("comment is over {MAX_COMMENT_CHARS} characters.");
            return Err(Failure::invalid(message));
        }
        let scrubber = policy.map_or_else(Scrubber::default, |it| it.redaction.scrubber());
        let comment = comment.map(|comment| scrubber.text(&comment).into_owned());
        let scope = match scope {
            Scope::Once => "once",
            Scope::Session => "session",
            Scope::Always => "always",
        };
        let change = match approve {
            true => Change::Approve { by, scope, assets_only, comment },
            false => Change::Reject { by, comment },
        };
        if approve {
            self.tracker.refresh(approval).await;
        }
        let changed = self.store.change_approval(approval, change, cx.caller()).await;
        let (changed, now) = (changed.map_err(unavailable)?, reread(&self.store, approval).await?);
        if !changed {
            return Err(closed(&now));
        }
        if !approve {
            self.writes.drop_write(&now, cx.caller()).await;
        }
        Ok(now)
    }

    async fn view(&self, cx: &Context, approval: &Approval) -> Result<ApprovalView, Failure> {
        Ok(self.offering(cx, approval).showing(approval, self.whole_copy(cx, approval).await?))
    }

    fn offering(&self, cx: &Context, approval: &Approval) -> ApprovalView {
        let policy = self.policies.named(&approval.namespace, &approval.policy);
        ApprovalView {
            scopes: Some(scopes(approval, policy.as_deref())),
            ..ApprovalView::new(approval, &cx.call)
        }
    }

    async fn whole_copy(
        &self,
        cx: &Context,
        approval: &Approval,
    ) -> Result<Option<ApproverCopy>, Failure> {
        if !may_approve(cx, approval) {
            return Ok(None);
        }
        let whole = self.store.approver_copy(&approval.id).await.map_err(unavailable)?;
        Ok(whole.or_else(|| approval.write.for_approver.clone()))
    }
}
