//! JSON Web Tokens from an OpenID Connect provider.

mod cloudflare;
mod code_flow;
mod provider;
mod rules;

use cloche_policy::identity::Identity;
use jsonwebtoken::errors::ErrorKind;
use jsonwebtoken::jwk::Jwk;
use jsonwebtoken::{AlgorithmFamily, DecodingKey, Validation};
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use self::cloudflare::CloudflareAccess;
pub(crate) use self::code_flow::Attempt;
use self::provider::Provider;
pub use self::rules::RoleRule;
use super::{Refusal, SetupError, signed_in};

const CLOCK_SKEW_SECONDS: u64 = 30;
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
        let provider = Provider::new("--oidc-issuer", settings.issuer.clone(), None)?;
        Ok(Self { provider, settings })
    }

    /// Whether these unchecked claims name our provider.
    pub(super) fn is_named(&self, claims: &Value) -> bool {
        let ours = self.provider.issuer.trim_end_matches('/');
        claims["iss"].as_str().is_some_and(|issuer| issuer.trim_end_matches('/') == ours)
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
        let subject = subject.ok_or(Refusal::Wrong("the token names no subject"))?.to_owned();
        let matched = self.settings.rules.iter().filter(|rule| rule.matches(claims));
        Ok(Person { subject, conditions: matched.map(RoleRule::key).collect() })
    }
}

impl Provider {
    async fn verify(&self, token: &str, audiences: &[String]) -> Result<Value, Refusal> {
        // A published key is no secret, so with HMAC anyone could sign.
        let header = jsonwebtoken::decode_header(token).ok();
        let header = header.filter(|header| header.alg.family() != AlgorithmFamily::Hmac);
        let header = header.ok_or(Refusal::Wrong("the token is not signed with a public key"))?;
        let published = self.published(header.kid.as_deref()).await?;
        let mut validation = Validation::new(header.alg);
        validation.set_required_spec_claims(&["exp", "iss", "aud"]);
        validation.set_issuer(&[published.discovery.issuer()]);
        validation.set_audience(audiences);
        (validation.leeway, validation.validate_nbf) = (CLOCK_SKEW_SECONDS, true);

        let suits = |key: &&Jwk| {
            let named = key.common.key_algorithm.as_ref();
            named.is_none_or(|named| named.to_string().parse().ok() == Some(header.alg))
        };
        let keys = published.keys(header.kid.as_deref()).filter(suits);
        let keys = keys.filter_map(|key| DecodingKey::from_jwk(key).ok());
        let mut why = "the token is not signed by the provider";
        for key in keys.filter(|key| key.family() == header.alg.family()) {
            why = match jsonwebtoken::decode(token, &key, &validation).map_err(|it| it.into_kind())
            {
                Ok(token) => return Ok(token.claims),
                Err(ErrorKind::ExpiredSignature) => "the token has expired",
                Err(ErrorKind::ImmatureSignature) => "the token is not valid yet",
                Err(ErrorKind::InvalidAudience) => "the token is made out to another audience",
                Err(ErrorKind::InvalidIssuer) => "the token is from another issuer",
                Err(ErrorKind::MissingRequiredClaim(_)) => "the token lacks exp, iss or aud",
                Err(_) => why,
            };
        }
        Err(Refusal::Wrong(why))
    }
}
