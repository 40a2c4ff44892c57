//! Who is calling, and what they may touch.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Policy;

const LOCAL: &str = "local";
const LOCAL_OPERATOR: &str = "local:operator";

/// Whether a name is one that a gateway with no authentication gives.
pub fn is_local(name: &str) -> bool {
    [LOCAL, LOCAL_OPERATOR].contains(&name)
}

/// Each role may do all that the ones before it may.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    Agent,
    Operator,
    Admin,
}

/// A role, and where it holds. `None` is every namespace, or every policy in the namespace.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Reach {
    pub role: Role,
    pub namespace: Option<String>,
    pub policy: Option<String>,
}

/// The default has no name and reaches nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Identity {
    /// Unique across the ways to sign in, such as `token:ci` or `oidc:SUBJECT`.
    pub name: String,
    /// False where the gateway has no authentication, and cannot tell its callers apart.
    pub authenticated: bool,
    pub reach: Vec<Reach>,
    /// What `X-Operator-Id` and `X-Operator-Name` claim. Recorded, and never trusted.
    pub operator_id: Option<String>,
    pub operator_name: Option<String>,
}

impl Identity {
    /// Whoever calls a gateway that has no authentication, on loopback or on stdio.
    pub fn local() -> Self {
        let reach = vec![Reach { role: Role::Admin, namespace: None, policy: None }];
        Self { name: LOCAL.to_owned(), reach, ..Self::default() }
    }

    /// The person at such a gateway, who has shown the operator token.
    pub fn local_operator() -> Self {
        Self { name: LOCAL_OPERATOR.to_owned(), ..Self::local() }
    }

    /// Whether this may be an agent's shell, which must not do what is left to a person.
    pub fn lacks_operator_token(&self) -> bool {
        !self.authenticated && self.name != LOCAL_OPERATOR
    }

    /// Whether it is an operator of this policy, or more.
    pub fn operates(&self, namespace: &str, policy: &str) -> bool {
        self.role_in(namespace, policy) >= Some(Role::Operator)
    }

    /// Whether it is an admin of the whole namespace, and not only of one policy there.
    pub fn administers(&self, namespace: &str) -> bool {
        let is_whole = |it: &&Reach| it.role == Role::Admin && it.policy.is_none();
        self.reach.iter().filter(is_whole).any(|it| it.covers(namespace, ""))
    }

    pub fn role_in(&self, namespace: &str, policy: &str) -> Option<Role> {
        self.reach.iter().filter(|it| it.covers(namespace, policy)).map(|it| it.role).max()
    }
}

impl Reach {
    pub fn covers(&self, namespace: &str, policy: &str) -> bool {
        self.namespace.as_deref().is_none_or(|own| own == namespace)
            && self.policy.as_deref().is_none_or(|own| own == policy)
    }
}

/// Whose sessions, files, approvals, jobs and logins a caller sees.
#[derive(Clone, Debug, Default)]
pub struct Visibility {
    pub caller: String,
    /// Where it sees what it owns, and what has no owner.
    pub own: Vec<Reach>,
    /// Where it sees everyone's.
    pub all: Vec<Reach>,
}

impl Visibility {
    /// An operator sees all within its reach, and an agent all of a policy that is `shared`.
    pub fn of<'a>(caller: &Identity, policies: impl IntoIterator<Item = &'a Policy>) -> Self {
        let operated = caller.reach.iter().filter(|it| it.role >= Role::Operator).cloned();
        let shared = policies.into_iter().filter(|policy| policy.shared).filter_map(|policy| {
            Some(Reach {
                role: caller.role_in(&policy.namespace, &policy.name)?,
                namespace: Some(policy.namespace.clone()),
                policy: Some(policy.name.clone()),
            })
        });
        let all = operated.chain(shared).collect();
        Self { caller: caller.name.clone(), own: caller.reach.clone(), all }
    }

    pub fn sees(&self, namespace: &str, policy: &str, owner: Option<&str>) -> bool {
        let within = |reach: &[Reach]| reach.iter().any(|it| it.covers(namespace, policy));
        within(&self.all) || within(&self.own) && owner.is_none_or(|owner| owner == self.caller)
    }
}
