//! Checking a token's signature, issuer, audience and times.

use jsonwebtoken::errors::ErrorKind;
use jsonwebtoken::jwk::Jwk;
use jsonwebtoken::{AlgorithmFamily, DecodingKey, Validation};
use serde_json::Value;

use super::provider::Provider;
use crate::identity::Refusal;

const CLOCK_SKEW_SECONDS: u64 = 30;

impl Provider {
    /// Gives its claims.
    pub async fn verify(&self, token: &str, audiences: &[String]) -> Result<Value, Refusal> {
        // A published key is no secret, so with HMAC anyone could sign.
        let header = jsonwebtoken::decode_header(token).ok();
        let header = header.filter(|header| header.alg.family() != AlgorithmFamily::Hmac);
        let header = header.ok_or(Refusal::Wrong("the token is not signed with a public key"))?;
        let published = self.published(header.kid.as_deref()).await?;
        let mut validation = Validation::new(header.alg);
        validation.set_required_spec_claims(&["exp", "iss", "aud"]);
        validation.set_issuer(&[&published.discovery.issuer]);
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
                Err(ErrorKind::InvalidAudience) => return Err(other_audience(token, audiences)),
                Err(ErrorKind::InvalidIssuer) => "the token is from another issuer",
                Err(ErrorKind::MissingRequiredClaim(claim)) => {
                    let why =
                        format!("the token lacks the claim {claim}. Have the provider add it.");
                    return Err(Refusal::WrongClaim(why));
                }
                Err(_) => why,
            };
        }
        Err(Refusal::Wrong(why))
    }
}

/// For a token whose signature has been checked.
fn other_audience(token: &str, audiences: &[String]) -> Refusal {
    let claims: Value = jsonwebtoken::dangerous::insecure_decode_claims(token).unwrap_or_default();
    Refusal::WrongClaim(format!(
        "the token is made out to another audience: its claim aud is {:.200}, and must hold one of \
         {audiences:?}. Change the provider's audience, or the gateway's.",
        claims["aud"].to_string()
    ))
}
