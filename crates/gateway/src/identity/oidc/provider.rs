//! What a provider publishes: its endpoints and its keys.

use std::sync::Arc;
use std::time::{Duration, Instant};

use cloche_policy::is_loopback;
use jsonwebtoken::jwk::{Jwk, PublicKeyUse};
use parking_lot::RwLock;
use reqwest::{Certificate, Client, RequestBuilder, redirect};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::sync::Mutex;
use url::Url;

use crate::identity::{Refusal, SetupError};

const DEADLINE: Duration = Duration::from_secs(10);
const MAX_BYTES: usize = 1024 * 1024;
/// Anyone can send a token with an unknown key, so that must not cause a fetch each time.
const BETWEEN_FETCHES: Duration = Duration::from_secs(5);
const FRESH_FOR: Duration = Duration::from_secs(5 * 60);
/// How long keys are trusted while the provider does not answer.
const USABLE_FOR: Duration = Duration::from_secs(60 * 60);

pub(super) struct Provider {
    pub issuer: String,
    pub http: Client,
    /// Where the keys are, for an issuer that has no discovery document.
    keys_at: Option<String>,
    published: RwLock<Option<Arc<Published>>>,
    last_try: Mutex<Option<Instant>>,
}

pub(super) struct Published {
    pub discovery: Discovery,
    keys: Vec<Jwk>,
    at: Instant,
}

#[derive(Deserialize)]
pub(super) struct Discovery {
    /// As its tokens spell it, with or without a slash at the end.
    pub issuer: String,
    jwks_uri: String,
    pub authorization_endpoint: Option<String>,
    pub token_endpoint: Option<String>,
}

impl Published {
    /// The keys that may have signed a token with this `kid`.
    pub fn keys(&self, id: Option<&str>) -> impl Iterator<Item = &Jwk> {
        self.keys.iter().filter(move |key| id.is_none() || key.common.key_id.as_deref() == id)
    }
}

impl Provider {
    /// `flag` names the issuer's setting, for an error.
    pub fn new(
        flag: &str,
        issuer: String,
        keys_at: Option<String>,
        authorities: Option<&str>,
    ) -> Result<Self, SetupError> {
        secure(&issuer).map_err(|problem| SetupError(format!("{flag}: {problem}")))?;
        let read = |pem: &str| {
            let found =
                Certificate::from_pem_bundle(pem.as_bytes()).ok().filter(|it| !it.is_empty());
            found.ok_or_else(|| SetupError("--oidc-ca-file holds no PEM certificate".into()))
        };
        let http = Client::builder().timeout(DEADLINE).redirect(redirect::Policy::none());
        let http =
            http.tls_certs_merge(authorities.map(read).transpose()?.unwrap_or_default()).build();
        let http = http.map_err(|cause| SetupError(format!("cannot set up TLS: {cause}")))?;
        let (published, last_try) = Default::default();
        Ok(Self { issuer, http, keys_at, published, last_try })
    }

    /// Fetches again if what we have is old, or lacks the key `id`.
    pub async fn published(&self, id: Option<&str>) -> Result<Arc<Published>, Refusal> {
        let last_try = match self.usable().filter(|known| known.keys(id).next().is_some()) {
            Some(known) if known.at.elapsed() < FRESH_FOR => return Ok(known),
            // While one caller waits for a slow provider, the others go on with the old keys.
            Some(_) => self.last_try.try_lock().ok(),
            None => Some(self.last_try.lock().await),
        };
        let is_due = |last: &Option<Instant>| last.is_none_or(|at| at.elapsed() >= BETWEEN_FETCHES);
        if let Some(mut last_try) = last_try.filter(|last| is_due(last)) {
            // Set first as well, since a caller who hangs up cancels the fetch.
            *last_try = Some(Instant::now());
            match self.fetch().await {
                Ok(fetched) => {
                    let mut published = self.published.write();
                    *published = Some(fetched.into());
                }
                Err(cause) => tracing::warn!(%cause, self.issuer, "cannot fetch the issuer's keys"),
            }
            *last_try = Some(Instant::now());
        }
        let who = if self.keys_at.is_some() { "Cloudflare Access" } else { "the OIDC provider" };
        self.usable().ok_or(Refusal::Unavailable(who))
    }

    fn usable(&self) -> Option<Arc<Published>> {
        let published = self.published.read().clone();
        published.filter(|known| known.at.elapsed() < USABLE_FOR)
    }

    async fn discover(&self) -> Result<Discovery, String> {
        if let Some(jwks_uri) = self.keys_at.clone() {
            let (issuer, authorization_endpoint, token_endpoint) =
                (self.issuer.clone(), None, None);
            return Ok(Discovery { issuer, jwks_uri, authorization_endpoint, token_endpoint });
        }
        let issuer = self.issuer.trim_end_matches('/');
        let address = format!("{issuer}/.well-known/openid-configuration");
        let discovery: Discovery = json(self.http.get(address)).await?;
        if discovery.issuer.trim_end_matches('/') != issuer {
            return Err(format!(
                "it calls itself {:?}. Set --oidc-issuer to that",
                discovery.issuer
            ));
        }
        Ok(discovery)
    }

    async fn fetch(&self) -> Result<Published, String> {
        let discovery = self.discover().await?;
        let set: Value = json(self.http.get(secure(&discovery.jwks_uri)?)).await?;
        // One key of a kind that we do not know must not spoil the rest.
        let keys = set["keys"].as_array().ok_or("its key set has no keys")?.iter();
        let signs = |key: &Jwk| {
            key.common.public_key_use.as_ref().is_none_or(|it| *it == PublicKeyUse::Signature)
        };
        let keys = keys.filter_map(|key| Jwk::deserialize(key).ok()).filter(signs).collect();
        Ok(Published { discovery, keys, at: Instant::now() })
    }
}

/// Whoever can change the keys on their way can sign in as anyone.
pub(super) fn secure(address: &str) -> Result<Url, String> {
    let is_secure =
        |url: &Url| url.scheme() == "https" || url.scheme() == "http" && is_loopback(url);
    let url = Url::parse(address).ok().filter(is_secure);
    url.ok_or_else(|| format!("{address:?} must be an https address, or on loopback"))
}

pub(super) async fn json<T: DeserializeOwned>(request: RequestBuilder) -> Result<T, String> {
    let mut response = request.send().await.map_err(|cause| format!("{cause:?}"))?;
    let (address, mut bytes) = (response.url().clone(), Vec::new());
    if !response.status().is_success() {
        return Err(format!("{address} answered {}", response.status()));
    }
    while let Some(piece) = response.chunk().await.map_err(|cause| cause.to_string())? {
        bytes.extend(piece);
        if bytes.len() > MAX_BYTES {
            return Err(format!("{address} answered with more than 1 MiB"));
        }
    }
    serde_json::from_slice(&bytes).map_err(|cause| format!("{address}: {cause}"))
}
