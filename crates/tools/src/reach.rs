//! What a caller may touch. What is out of its reach answers as if it did not exist.

use std::sync::Arc;

use cloche_policy::Policy;
use cloche_policy::identity::{Identity, Reach, Role, Visibility};
use cloche_protocol::{Code, Failure};
use serde_json::{Value, json};

use crate::{Call, Tool, Tools, catalogue};

/// Where the caller has at least `role`.
pub(crate) fn reach_as(caller: &Identity, role: Role) -> Vec<Reach> {
    caller.reach.iter().filter(|reach| reach.role >= role).cloned().collect()
}

pub(crate) fn too_low(caller: &Identity, needed: &str) -> Failure {
    let message = format!("this needs {needed}, which {} lacks. Ask one who has it.", caller.name);
    Failure::new(Code::Forbidden, message)
}

/// With no authentication, any caller may be the agent's own shell.
pub(crate) fn check_person(caller: &Identity) -> Result<(), Failure> {
    let message = "this is for a person, and needs the operator token. Run `cloche dashboard`, or \
        send it as Authorization: Bearer TOKEN. An agent gives its user the link instead.";
    match caller.lacks_operator_token() {
        true => Err(Failure::new(Code::Forbidden, message)),
        false => Ok(()),
    }
}

impl Tools {
    pub fn visibility(&self, call: &Call) -> Visibility {
        let mut visible =
            Visibility::of(&call.caller, self.backend.policies().iter().map(|it| &**it));
        if call.for_operator {
            visible.all.clone_from(&visible.own);
        }
        visible
    }

    pub(crate) fn policies_of(&self, caller: &Identity) -> Vec<Arc<Policy>> {
        let mut policies = self.backend.policies();
        policies.retain(|policy| caller.role_in(&policy.namespace, &policy.name).is_some());
        policies
    }

    /// Whether the caller is an admin of all that this gateway serves.
    pub(crate) fn administers(&self, caller: &Identity) -> bool {
        let mut whole = reach_as(caller, Role::Admin);
        whole.retain(|reach| reach.policy.is_none());
        let covered = |policy: &Arc<Policy>| {
            whole.iter().any(|it| it.namespace.as_ref().is_none_or(|own| *own == policy.namespace))
        };
        !whole.is_empty() && self.backend.policies().iter().all(covered)
    }

    /// The profile's tools, less those that no policy of the caller grants.
    pub fn listed(&self, call: &Call) -> Result<Vec<&'static Tool>, Failure> {
        let entry = self.begin("tools.list", call)?;
        let policies = self.policies_of(&call.caller);
        let granted = |grant| policies.iter().any(|it| it.actions.grants.contains(&grant));
        let listed =
            |tool: &&Tool| tool.profile <= self.settings.profile && tool.grant.is_none_or(granted);
        entry.finish(Ok(catalogue().iter().filter(listed).collect()))
    }

    /// Who the caller is.
    pub fn operator(&self, call: &Call) -> Result<Value, Failure> {
        let Identity { name, authenticated, reach, operator_id, operator_name } = &call.caller;
        self.begin_for_approver("operator", call).finish(Ok(json!({
            "id": operator_id.as_deref().unwrap_or("anonymous"),
            "name": operator_name,
            "source": if operator_id.is_some() { "header" } else { "anonymous" },
            "identity": name,
            "authenticated": authenticated,
            "roles": reach,
        })))
    }

    /// The redaction in force under each of the caller's policies.
    pub fn redaction(&self, call: &Call) -> Result<Value, Failure> {
        let entry = self.begin("redaction", call)?;
        let describe = |policy: &Arc<Policy>| {
            let Policy { name, namespace, redaction, .. } = &**policy;
            json!({ "namespace": namespace, "name": name, "redaction": redaction })
        };
        let policies: Value = self.policies_of(&call.caller).iter().map(describe).collect();
        entry.finish(Ok(json!({ "enabled": true, "policies": policies })))
    }
}
