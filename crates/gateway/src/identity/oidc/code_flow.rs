//! The dashboard's sign-in: an authorization code, with PKCE.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use reqwest::header::CONTENT_TYPE;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::Url;
use url::form_urlencoded::{Serializer, byte_serialize};

use super::provider::{json, secure};
use super::{Oidc, Person};
use crate::identity::{Refusal, fingerprint};

/// One trip to the provider. The browser keeps it, sealed, so it can end on any replica.
#[derive(Serialize, Deserialize)]
pub(crate) struct Attempt {
    pub state: String,
    nonce: String,
    verifier: String,
    redirect_uri: String,
}

impl Oidc {
    /// Gives the address to send the browser to.
    pub(crate) async fn begin(&self, redirect_uri: String) -> Result<(Url, Attempt), Refusal> {
        let published = self.provider.published(None).await?;
        let mut url = endpoint(published.discovery.authorization_endpoint.as_deref())?;
        let attempt =
            Attempt { state: random()?, nonce: random()?, verifier: random()?, redirect_uri };
        let more = self.settings.scopes.iter().filter(|scope| *scope != "openid");
        let scope = more.fold("openid".to_owned(), |all, scope| format!("{all} {scope}"));
        url.query_pairs_mut().extend_pairs([
            ("response_type", "code"),
            ("client_id", self.client_id()?),
            ("redirect_uri", &attempt.redirect_uri),
            ("scope", &scope),
            ("state", &attempt.state),
            ("nonce", &attempt.nonce),
            ("code_challenge", &URL_SAFE_NO_PAD.encode(fingerprint(&attempt.verifier))),
            ("code_challenge_method", "S256"),
        ]);
        Ok((url, attempt))
    }

    pub(crate) async fn finish(&self, attempt: &Attempt, code: &str) -> Result<Person, Refusal> {
        let (published, client_id) = (self.provider.published(None).await?, self.client_id()?);
        let form = Serializer::new(String::new())
            .append_pair("grant_type", "authorization_code")
            .append_pair("code", code)
            .append_pair("client_id", client_id)
            .append_pair("redirect_uri", &attempt.redirect_uri)
            .append_pair("code_verifier", &attempt.verifier)
            .finish();
        let mut request = (self.provider.http)
            .post(endpoint(published.discovery.token_endpoint.as_deref())?)
            .header(CONTENT_TYPE, "application/x-www-form-urlencoded")
            .body(form);
        if let Some(secret) = &self.settings.client_secret {
            let encoded = |text: &str| String::from_iter(byte_serialize(text.as_bytes()));
            request = request.basic_auth(encoded(client_id), Some(encoded(secret)));
        }
        let answer: Value = json(request).await.map_err(|cause| {
            tracing::warn!(%cause, "the OIDC provider did not take an authorization code");
            Refusal::Wrong("the provider did not take the code")
        })?;
        let token = answer["id_token"].as_str().unwrap_or_default();
        let claims = self.provider.verify(token, &[client_id.to_owned()]).await?;
        let is_for_us = claims.get("azp").is_none_or(|party| party == client_id);
        if claims["nonce"] != *attempt.nonce || !is_for_us {
            return Err(Refusal::Wrong("the ID token belongs to another sign-in"));
        }
        self.person(&claims)
    }

    fn client_id(&self) -> Result<&str, Refusal> {
        self.settings.client_id.as_deref().ok_or(Refusal::Wrong("--oidc-client-id is not set"))
    }
}

fn endpoint(address: Option<&str>) -> Result<Url, Refusal> {
    secure(address.unwrap_or_default()).map_err(|cause| {
        tracing::warn!(%cause, "the OIDC provider has no endpoint for signing in");
        Refusal::Unavailable("the OIDC provider")
    })
}

fn random() -> Result<String, Refusal> {
    let mut bytes = [0; 32];
    aws_lc_rs::rand::fill(&mut bytes).map_err(|_| Refusal::Unavailable("the random source"))?;
    Ok(URL_SAFE_NO_PAD.encode(bytes))
}
