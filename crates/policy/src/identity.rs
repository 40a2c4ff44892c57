//! Who is calling, and what they may touch.

use serde::{Deserialize, Serialize};

/// Each role may do all that the ones before it may.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    Agent,
    Operator,
    Admin,
}

/// A role, and where it holds. `None` is every namespace, or every policy in the namespace.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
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
        Self { name: "local".to_owned(), reach, ..Self::default() }
    }

    pub fn role_in(&self, namespace: &str, policy: &str) -> Option<Role> {
        let holds = |reach: &&Reach| {
            reach.namespace.as_deref().is_none_or(|own| own == namespace)
                && reach.policy.as_deref().is_none_or(|own| own == policy)
        };
        self.reach.iter().filter(holds).map(|reach| reach.role).max()
    }
}
