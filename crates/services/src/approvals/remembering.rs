//! Remembered rules: what an approver's scope keeps, and listing and revoking it.

use cloche_policy::{AllowRule, HostPattern, Kind, Policy, Site};
use cloche_protocol::{Code, Failure, HeldRequest, LoadRule};
use cloche_sessions::Session;
use cloche_store::rules::{MAX_REMEMBERED, RememberedRule};
use cloche_store::{Approval, ApprovalStatus, Store};
use jiff::Timestamp;

use super::deciding::Scope;
use crate::{Context, Nothing, unavailable};

crate::inputs! {
    RuleId { id: String, }
}

crate::outputs! {
    #[schemars(rename = "RememberedRule")]
    RuleView {
        id: String,
        namespace: String,
        policy: String,
        /// Set for a host that is open for one session only.
        session_id: Option<String>,
        /// An entry of `egress.allow`.
        rule: AllowRule,
        approval_id: String,
        created_by: String,
        #[schemars(with = "String")]
        created_at: Timestamp,
    }
}

impl From<RememberedRule> for RuleView {
    fn from(own: RememberedRule) -> Self {
        let RememberedRule {
            id,
            namespace,
            policy,
            session_id,
            rule,
            approval_id,
            created_by,
            created_at,
            ..
        } = own;
        Self { id, namespace, policy, session_id, rule, approval_id, created_by, created_at }
    }
}

pub struct RememberedRules {
    pub(crate) store: Store,
}

impl RememberedRules {
    pub async fn list(&self, cx: &Context, _: Nothing) -> Result<Vec<RuleView>, Failure> {
        let all = self.store.remembered_rules(&cx.scope()?, None).await.map_err(unavailable)?;
        Ok(all.into_iter().map(RuleView::from).collect())
    }

    pub async fn revoke(&self, cx: &Context, RuleId { id }: RuleId) -> Result<RuleView, Failure> {
        cx.audit().detail("rule_id", &id);
        let found =
            self.store.remembered_rules(&cx.scope()?, Some(&id)).await.map_err(unavailable)?.pop();
        let rule = found.ok_or_else(|| {
            Failure::new(Code::NotFound, format!("there is no rule \"{id:.64}\"."))
        })?;
        cx.enter(&rule.namespace, &rule.policy)?;
        self.store.revoke_rule(&rule, cx.caller()).await.map_err(unavailable)?;
        Ok(rule.into())
    }
}

/// The scopes that an approver may choose.
pub(super) fn scopes(approval: &Approval, policy: Option<&Policy>) -> Vec<Scope> {
    let kind = approval.write.kind;
    let lasts = matches!(kind, Kind::Write | Kind::Host | Kind::Disclosure);
    let is_kept =
        !approval.write.rules.is_empty() && policy.is_some_and(|it| it.approvals.remember);
    [(Scope::Once, true), (Scope::Session, lasts), (Scope::Always, is_kept)]
        .into_iter()
        .filter_map(|(scope, is_offered)| is_offered.then_some(scope))
        .collect()
}

pub(super) async fn check_scope(
    store: &Store,
    approval: &Approval,
    policy: Option<&Policy>,
    scope: Scope,
) -> Result<(), Failure> {
    let kind = approval.write.kind;
    if !scopes(approval, policy).contains(&scope) {
        return Err(Failure::invalid(match kind {
            Kind::Disclosure => "a disclosure holds for its session only. To allow it for good, add it to egress.flows.".into(),
            Kind::Write | Kind::Host if !policy.is_some_and(|it| it.approvals.remember) => {
                "this policy has approvals.remember off. Use once or session.".into()
            }
            Kind::Write => "no rule can name this request, whose body does not parse or is too large. Use once or session.".into(),
            _ => format!("kind {kind} needs approval every time. Leave scope out."),
        }));
    }
    if scope == Scope::Always {
        let kept = store
            .rules_for(&approval.namespace, &approval.policy, "")
            .await
            .map_err(unavailable)?;
        let new =
            approval.write.rules.iter().filter(|rule| kept.iter().all(|own| own.rule != **rule));
        if kept.len() + new.count() > MAX_REMEMBERED as usize {
            return Err(no_room());
        }
    }
    Ok(())
}

fn no_room() -> Failure {
    let message = format!(
        "a policy keeps {MAX_REMEMBERED} remembered rules. Revoke some, or move them into the policy \
         with `cloche policy suggest`."
    );
    Failure::new(Code::LimitExceeded, message)
}

/// Stores what an approval that is being executed opens, or allows for good.
pub(super) async fn keep(store: &Store, approval: &Approval) -> Result<(), Failure> {
    let is_for_good = approval.scope.as_deref() == Some("always");
    for rule in
        approval.write.rules.iter().filter(|_| is_for_good || approval.write.kind == Kind::Host)
    {
        let assets_only = approval.assets_only.contains(&rule.host.to_string());
        let rule = AllowRule { assets_only, ..rule.clone() };
        if !store.remember(approval, &rule, is_for_good).await.map_err(unavailable)? {
            return Err(no_room());
        }
    }
    Ok(())
}

/// What a page went on to need, once its first requests were answered.
pub(crate) async fn keep_load_rules(store: &Store, session: &Session, rules: &[LoadRule]) {
    let Some(endpoint) = &session.endpoint else { return };
    for LoadRule { hold, rule } in rules {
        if let Ok(Some(approval)) = store.approval_for(&endpoint.pod_id, hold).await
            && (approval.status, approval.scope.as_deref())
                == (ApprovalStatus::Executed, Some("always"))
            && approval.write.method == HeldRequest::LOAD
            && is_narrow(rule, &approval.write.url)
        {
            // If this fails, the page asks again next time.
            let _ = store.remember(&approval, rule, true).await.map_err(unavailable);
        }
    }
}

/// A page may have taken over its pod, and a rule outlasts that pod.
pub(super) fn is_narrow(rule: &AllowRule, shown_url: &str) -> bool {
    let site = shown_url.parse().ok().and_then(|url| Site::of_url(&url));
    matches!(&rule.host, HostPattern::Exact(host) if Some(Site::of(host)) == site)
        && (rule.methods.len(), rule.paths.len(), rule.exact_paths) == (1, 1, true)
}
