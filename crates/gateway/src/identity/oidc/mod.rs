//! JSON Web Tokens from an OpenID Connect provider.

mod cloudflare;
mod code_flow;
mod provider;
mod rules;
mod verifying;

use std::collections::BTreeSet;

use cloche_policy::identity::Identity;
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use self::cloudflare::CloudflareAccess;
pub(crate) use self::code_flow::Attempt;
use self::provider::Provider;
pub use self::rules::RoleRule;
use super::{Refusal, SetupError, signed_in};

const MAX_SUBJECT_BYTES: usize = 255;

pub struct OidcSettings {
    pub issuer: String,
    /// A bearer token must be made out to one of these.
    pub audiences: Vec<String>,
    pub rules: Vec<RoleRule>,
    /// What clients and the dashboard ask the provider for.
    pub scopes: Vec<String>,
    /// The dashboard's client at the provider. With none, it takes only tokens.
    pub client_id: Option<String>,
    pub client_secret: Option<String>,
    /// PEM authorities that the provider is checked against, besides the system's.
    pub authorities: Option<String>,
}

pub struct Oidc {
    pub(crate) settings: OidcSettings,
    provider: Provider,
}

/// What a token has proved. It holds no role, so a rule that is changed or removed takes effect
/// on cookies too.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Person {
    subject: String,
    conditions: Vec<u64>,
}

impl Oidc {
    /// The provider is first asked when a token comes, so the gateway starts while it is down.
    pub fn new(settings: OidcSettings) -> Result<Self, SetupError> {
        let provider = Provider::new(
            "--oidc-issuer",
            settings.issuer.clone(),
            None,
            settings.authorities.as_deref(),
        )?;
        Ok(Self { provider, settings })
    }

    /// Whether these unchecked claims name our provider.
    pub(super) fn is_named(&self, claims: &Value) -> bool {
        let ours = self.provider.issuer.trim_end_matches('/');
        claims["iss"].as_str().is_some_and(|issuer| issuer.trim_end_matches('/') == ours)
    }

    /// Quotes nothing of the token, which nobody has checked.
    pub(super) fn other_issuer(&self) -> Refusal {
        Refusal::WrongClaim(format!(
            "the token is meant for another service: its claim iss is not {}. Get one from there.",
            self.provider.issuer
        ))
    }

    pub(super) async fn identify(&self, token: &str) -> Result<Identity, Refusal> {
        let claims = self.provider.verify(token, &self.settings.audiences).await?;
        Ok(self.identity(&self.person(&claims)?))
    }

    pub(super) fn identity(&self, person: &Person) -> Identity {
        let rules = self.settings.rules.iter().filter(|it| person.conditions.contains(&it.key()));
        let reach = rules.flat_map(|rule| rule.reach.iter().cloned()).collect();
        signed_in(format!("oidc:{}", person.subject), reach)
    }

    fn person(&self, claims: &Value) -> Result<Person, Refusal> {
        let subject = claims["sub"].as_str();
        let subject = subject.filter(|it| (1..=MAX_SUBJECT_BYTES).contains(&it.len()));
        let subject = subject
            .ok_or(Refusal::Wrong("the token names no subject in its claim sub"))?
            .to_owned();
        let matched = self.settings.rules.iter().filter(|rule| rule.matches(claims));
        let conditions = Vec::from_iter(matched.map(RoleRule::key));
        if conditions.is_empty() {
            let why = BTreeSet::from_iter(self.settings.rules.iter().map(|it| it.why_not(claims)));
            return Err(Refusal::NoRole(format!("oidc:{subject}"), why.into_iter().collect()));
        }
        Ok(Person { subject, conditions })
    }
}
