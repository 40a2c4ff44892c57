//! The header that Cloudflare Access signs for each request that it lets through.

use cloche_policy::identity::Identity;

use super::provider::Provider;
use super::{MAX_SUBJECT_BYTES, RoleRule};
use crate::identity::{Refusal, SetupError, signed_in};

pub struct CloudflareAccess {
    provider: Provider,
    audiences: Vec<String>,
    rules: Vec<RoleRule>,
}

impl CloudflareAccess {
    /// `issuer` is the team's address, and `audiences` are its applications' AUD tags.
    pub fn new(
        issuer: &str,
        audiences: Vec<String>,
        rules: Vec<RoleRule>,
    ) -> Result<Self, SetupError> {
        let issuer = issuer.trim().trim_end_matches('/').to_ascii_lowercase();
        let keys = format!("{issuer}/cdn-cgi/access/certs");
        let provider = Provider::new("--cloudflare-access-issuer", issuer, Some(keys), None)?;
        Ok(Self { provider, audiences, rules })
    }

    pub(in crate::identity) async fn identify(&self, assertion: &str) -> Result<Identity, Refusal> {
        let mut claims = self.provider.verify(assertion, &self.audiences).await?;
        // Access vouches for the address, and has no claim that says so.
        claims["email_verified"] = true.into();
        let named = |claim| {
            claims[claim].as_str().filter(|name| (1..=MAX_SUBJECT_BYTES).contains(&name.len()))
        };
        // A service token has an empty subject, and its client id as the common name.
        let name = named("email").or_else(|| named("common_name"));
        let name = name.ok_or(Refusal::Wrong("the token names no person and no service"))?;
        let rules = self.rules.iter().filter(|rule| rule.matches(&claims));
        let reach = rules.flat_map(|rule| rule.reach.iter().cloned()).collect();
        Ok(signed_in(format!("cloudflare:{}", name.to_ascii_lowercase()), reach))
    }
}
