//! The policies as they are now, and what they let a caller see.

use std::sync::Arc;

use cloche_policy::Policy;
use cloche_policy::identity::{Identity, Role, Visibility};
use cloche_protocol::{Code, Failure};

use crate::{PolicySource, Session};

#[derive(Clone)]
pub struct Policies(pub Arc<dyn PolicySource>);

impl Policies {
    pub fn all(&self) -> Vec<Arc<Policy>> {
        self.0.policies()
    }

    pub fn named(&self, namespace: &str, name: &str) -> Option<Arc<Policy>> {
        self.all().into_iter().find(|it| it.name == name && it.namespace == namespace)
    }

    pub fn of(&self, session: &Session) -> Result<Arc<Policy>, Failure> {
        self.named(&session.namespace, &session.policy).ok_or_else(|| {
            let message = format!("the session's policy {:?} is gone or invalid.", session.policy);
            Failure::new(Code::BlockedByPolicy, message)
        })
    }

    /// Those in which the caller has any role.
    pub fn usable_by(&self, caller: &Identity) -> Vec<Arc<Policy>> {
        let mut policies = self.all();
        policies.retain(|policy| caller.role_in(&policy.namespace, &policy.name).is_some());
        policies
    }

    pub fn visibility(&self, caller: &Identity) -> Visibility {
        Visibility::of(caller, self.all().iter().map(|it| &**it))
    }

    /// Whether the caller is an admin of all that this gateway serves.
    pub fn are_administered_by(&self, caller: &Identity) -> bool {
        caller.reach.iter().any(|it| it.role == Role::Admin && it.policy.is_none())
            && self.all().iter().all(|policy| caller.administers(&policy.namespace))
    }
}
