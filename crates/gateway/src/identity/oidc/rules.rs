//! Which claims give which role.

use std::str::FromStr;

use cloche_policy::identity::Reach;
use serde_json::Value;

use crate::identity::roles::{Fields, field};
use crate::identity::{SetupError, fingerprint};

/// `CLAIM=VALUE role=ROLE [namespaces=A,B] [policies=X,Y]`. The value may hold spaces.
#[derive(Clone, Debug)]
pub struct RoleRule {
    claim: String,
    value: String,
    pub(super) reach: Vec<Reach>,
}

impl FromStr for RoleRule {
    type Err = SetupError;

    fn from_str(text: &str) -> Result<Self, SetupError> {
        let words = Vec::from_iter(text.split_whitespace());
        let fields = words.iter().skip(1).position(|word| field(word).is_some());
        let (condition, fields) = words.split_at(fields.map_or(words.len(), |index| index + 1));
        let condition = condition.join(" ");
        let fields = Fields::read(fields.iter().copied()).map_err(SetupError)?;
        match condition.split_once('=') {
            Some((claim, value))
                if !claim.is_empty() && !value.is_empty() && fields.name().is_none() =>
            {
                let reach = fields.reach().map_err(SetupError)?;
                Ok(Self { claim: claim.into(), value: value.into(), reach })
            }
            _ => Err(SetupError("write it like: groups=platform role=operator".into())),
        }
    }
}

impl RoleRule {
    /// Names the condition in a cookie, in few bytes and whatever the order of the rules.
    pub(super) fn key(&self) -> u64 {
        let hash = fingerprint(&format!("{}={}", self.claim, self.value));
        hash.first_chunk().copied().map_or(0, u64::from_be_bytes)
    }

    pub(super) fn matches(&self, claims: &Value) -> bool {
        if self.lacks_verification(claims) {
            return false;
        }
        match self.claim_in(claims) {
            Value::String(scopes) if ["scope", "scp"].contains(&self.claim.as_str()) => {
                scopes.split(' ').any(|scope| scope == self.value)
            }
            Value::Array(values) => values.iter().any(|value| *value == *self.value),
            value => *value == *self.value,
        }
    }

    /// A sentence for one whom it does not match. It gives away nobody else's value.
    pub(super) fn why_not(&self, claims: &Value) -> String {
        let claim = &self.claim;
        match self.claim_in(claims) {
            Value::Null => format!("The token has no claim {claim}. "),
            _ if self.lacks_verification(claims) => {
                "The claim email counts only if email_verified or xms_edov is true. ".to_owned()
            }
            value => format!("No rule matches the claim {claim}, {:.200}. ", value.to_string()),
        }
    }

    /// Many providers let a user type in any address. Entra ID vouches for one by `xms_edov`.
    fn lacks_verification(&self, claims: &Value) -> bool {
        self.claim == "email" && claims["email_verified"] != true && claims["xms_edov"] != true
    }

    fn claim_in<'a>(&self, claims: &'a Value) -> &'a Value {
        let nested = || self.claim.split('.').fold(claims, |value, step| &value[step]);
        claims.get(&self.claim).unwrap_or_else(nested)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_rule_matches_a_whole_value_of_its_own_claim() {
        let claims = json!({
            "sub": "ada lovelace",
            "groups": ["Platform Team", "cn=ops,dc=example"],
            "scope": "openid browse",
            "email": "ada@example.com",
            "realm_access": { "roles": ["approver"] },
            "https://example.com/team": "shop",
        });
        for (condition, matches) in [
            ("groups=Platform Team", true),
            ("groups=cn=ops,dc=example", true),
            ("scope=browse", true),
            ("realm_access.roles=approver", true),
            ("https://example.com/team=shop", true),
            ("groups=Platform", false),
            ("groups=platform team", false),
            ("scope=brow", false),
            ("sub=ada", false),
            ("roles=approver", false),
            ("email=ada@example.com", false),
        ] {
            let rule: RoleRule = format!("{condition} role=agent").parse().unwrap();
            assert_eq!(rule.matches(&claims), matches, "{condition}");
        }
        let rule: RoleRule = "email=ada@example.com role=agent".parse().unwrap();
        assert!(rule.matches(&json!({ "email": "ada@example.com", "email_verified": true })));
    }

    #[test]
    fn a_rule_with_a_slip_is_refused() {
        for rule in ["", "role=admin", "groups= role=admin", "groups=a", "g=a role=agent space=b"] {
            assert!(rule.parse::<RoleRule>().is_err(), "{rule}");
        }
    }
}
