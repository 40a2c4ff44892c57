//! Turns a credential into an identity, or into the reason for refusing it.

use std::net::IpAddr;
use std::num::NonZeroU32;
use std::sync::Arc;

use axum::http::request::Parts;
use axum::http::{HeaderMap, header};
use cloche_policy::identity::Identity;
use cloche_protocol::{Code, Failure};
use cloche_services::live::Holder;
use cloche_services::{Services, unavailable};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::cookies::{Jar, SIGNED_IN};
use super::limits::{Calls, Guesses};
use super::oidc::Person;
use super::{Fingerprint, LINK_LIFETIME, Refusal, fingerprint};
use crate::Access;

const ASSERTION: &str = "cf-access-jwt-assertion";
const MAX_TOKEN_BYTES: usize = 16 * 1024;
const LINK_USES_A_MINUTE: NonZeroU32 = NonZeroU32::new(120).expect("not zero");
const UNKNOWN: Refusal = Refusal::Wrong("the token is wrong, revoked or meant for another service");

/// The address at the other end of a request's connection.
#[derive(Clone, Copy)]
pub(crate) struct Peer(pub IpAddr);

/// A cookie holds one of these and not an identity, so revoking a token ends its cookies.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Credential {
    Token(String),
    Person(Person),
    /// Cloudflare Access sends it with each request, so no cookie holds one.
    Assertion(String),
}

/// What the dashboard's cookie holds. Signing out spends its id, and so ends every copy.
#[derive(Serialize, Deserialize)]
pub(crate) struct SignIn {
    id: String,
    credential: Credential,
}

impl SignIn {
    pub fn new(credential: Credential) -> Self {
        Self { id: uuid::Uuid::new_v4().to_string(), credential }
    }

    fn name(&self) -> String {
        format!("sign-out {}", self.id)
    }
}

/// A browser sends one of these with every request over HTTPS, and a page cannot leave them out.
pub(super) fn is_from_a_browser(headers: &HeaderMap) -> bool {
    headers.contains_key(header::ORIGIN) || headers.contains_key("sec-fetch-site")
}

pub(crate) struct Gate {
    pub access: Arc<Access>,
    pub(super) services: Arc<Services>,
    cookie_key: [u8; 32],
    calls: Calls,
    guesses: Guesses,
}

impl Gate {
    pub fn new(access: Arc<Access>, services: Arc<Services>) -> Self {
        let cookie_key = services.derive_key("dashboard cookies");
        Self { access, services, cookie_key, calls: Calls::default(), guesses: Guesses::default() }
    }

    pub fn jar(&self, headers: &HeaderMap) -> Jar<'_> {
        Jar { key: &self.cookie_key, secure: self.access.base_url(headers).starts_with("https:") }
    }

    /// What the cookie holds, unless it has expired or was signed out.
    pub async fn signed_in(&self, headers: &HeaderMap) -> Result<Option<Credential>, Refusal> {
        let Some(sign_in) = self.jar(headers).open::<SignIn>(SIGNED_IN, headers) else {
            return Ok(None);
        };
        let has_ended = self.services.store.is_spent(&sign_in.name()).await;
        let has_ended = has_ended.map_err(|cause| Refusal::Link(unavailable(cause)))?;
        Ok((!has_ended).then_some(sign_in.credential))
    }

    pub async fn sign_out(&self, headers: &HeaderMap) -> Result<(), Failure> {
        if let Some(sign_in) = self.jar(headers).open::<SignIn>(SIGNED_IN, headers) {
            self.services.spend_once(&sign_in.name(), SIGNED_IN.lifetime).await?;
        }
        Ok(())
    }

    /// The token that a link from `cloche dashboard` stands for. Each link works once.
    pub async fn redeem_link(&self, code: &str) -> Result<Credential, Refusal> {
        let used = Refusal::Wrong("this link has been used, or has expired");
        let operator = self.access.authentication.operator.as_ref();
        let Some((id, token)) = operator.and_then(|it| it.redeem(code)) else { return Err(used) };
        let is_first = self.services.spend_once(&format!("link {id}"), LINK_LIFETIME).await;
        is_first.map_err(Refusal::Link)?.then_some(Credential::Token(token)).ok_or(used)
    }

    /// What the request's cookie holds, or else what Cloudflare Access made of its own cookie. A
    /// browser sends either one unasked, so no other site's page may use them.
    pub async fn ambient(&self, request: &Parts) -> Result<Credential, Refusal> {
        let headers = &request.headers;
        let is_own_page = self.access.is_from_own_page(request);
        if let Some(credential) = self.signed_in(headers).await? {
            return is_own_page.then_some(credential).ok_or(Refusal::CrossSite);
        }
        let assertion = self.access.authentication.cloudflare.as_ref().and(headers.get(ASSERTION));
        let assertion = assertion.and_then(|it| it.to_str().ok()).ok_or(Refusal::Missing)?;
        let credential = Credential::Assertion(assertion.to_owned());
        (is_own_page || !is_from_a_browser(headers)).then_some(credential).ok_or(Refusal::CrossSite)
    }

    pub async fn identify(&self, credential: &Credential, peer: Peer) -> Result<Identity, Refusal> {
        let identity = match (credential, &self.access.authentication.oidc) {
            (Credential::Token(token), _) => {
                self.try_token(fingerprint(token), peer, self.holder_of(token)).await?
            }
            (Credential::Assertion(token), _) => {
                let hash = fingerprint(&format!("assertion {token}"));
                self.try_token(hash, peer, Box::pin(self.ask_cloudflare(token))).await?
            }
            (Credential::Person(person), Some(oidc)) => oidc.identity(person),
            (Credential::Person(_), None) => return Err(Refusal::Missing),
        };
        if identity.reach.is_empty() {
            Err(Refusal::NoRole(identity.name, String::new()))
        } else {
            Ok(identity)
        }
    }

    async fn try_token(
        &self,
        hash: Fingerprint,
        Peer(peer): Peer,
        check: impl Future<Output = Result<Identity, Refusal>>,
    ) -> Result<Identity, Refusal> {
        let has_passed = self.guesses.has_passed(&hash);
        if let Some(wait) = self.guesses.bar(peer).filter(|_| !has_passed) {
            return Err(Refusal::Guessing(wait));
        }
        let holder = check.await;
        match &holder {
            Ok(holder) if !holder.reach.is_empty() => self.guesses.pass(hash),
            Ok(_) | Err(Refusal::Wrong(_) | Refusal::WrongClaim(_) | Refusal::NoRole(..)) => {
                self.guesses.fail(peer, hash)
            }
            Err(_) => {}
        }
        holder
    }

    async fn holder_of(&self, token: &str) -> Result<Identity, Refusal> {
        if self.access.authentication.operator.as_ref().is_some_and(|own| own.is(token)) {
            return Ok(Identity::local_operator());
        }
        let hash = fingerprint(token);
        match self.access.authentication.tokens.holder(&hash).await {
            Some(holder) => Ok(holder),
            None => Box::pin(self.ask_its_issuer(token, self.guesses.has_passed(&hash))).await,
        }
    }

    async fn ask_cloudflare(&self, assertion: &str) -> Result<Identity, Refusal> {
        let access = self.access.authentication.cloudflare.as_ref();
        access
            .filter(|_| assertion.len() <= MAX_TOKEN_BYTES)
            .ok_or(UNKNOWN)?
            .identify(assertion)
            .await
    }

    /// Checks a share link's token, within the peer's limit on failed sign-ins and the link's own.
    pub async fn holder(&self, token: Option<&str>, Peer(peer): Peer) -> Result<Holder, Refusal> {
        let token = token.ok_or(Refusal::Missing)?;
        let hash = fingerprint(&format!("share link {token}"));
        if let Some(wait) = self.guesses.bar(peer).filter(|_| !self.guesses.has_passed(&hash)) {
            return Err(Refusal::Guessing(wait));
        }
        let holder = self.services.shares.holder_of(token).await.map_err(|failure| {
            if failure.code == Code::Unauthorized {
                self.guesses.fail(peer, hash);
            }
            Refusal::Link(failure)
        })?;
        self.guesses.pass(hash);
        self.calls.count(&holder.identity().name, LINK_USES_A_MINUTE).map_err(Refusal::TooFast)?;
        Ok(holder)
    }

    /// Runs a check of a one-time `code`, within the peer's limit on failed sign-ins.
    pub async fn guess<T>(
        &self,
        code: &str,
        Peer(peer): Peer,
        check: impl Future<Output = Result<T, Refusal>>,
    ) -> Result<T, Refusal> {
        if let Some(wait) = self.guesses.bar(peer) {
            return Err(Refusal::Guessing(wait));
        }
        check.await.inspect_err(|_| self.guesses.fail(peer, fingerprint(code)))
    }

    /// The claims are read unchecked, only to choose who checks them.
    async fn ask_its_issuer(&self, token: &str, has_passed: bool) -> Result<Identity, Refusal> {
        if token.len() > MAX_TOKEN_BYTES {
            return Err(UNKNOWN);
        }
        let claims: Value =
            jsonwebtoken::dangerous::insecure_decode_claims(token).map_err(|_| UNKNOWN)?;
        let ways = &self.access.authentication;
        if let Some(oidc) = ways.oidc.as_ref().filter(|oidc| oidc.is_named(&claims)) {
            return oidc.identify(token).await;
        }
        let accounts = ways.service_accounts.as_ref().filter(|it| it.is_addressed(&claims));
        let accounts =
            accounts.ok_or_else(|| ways.oidc.as_ref().map_or(UNKNOWN, |it| it.other_issuer()))?;
        let policies = self.services.policies.all();
        let names = policies.iter().map(|it| (it.namespace.clone(), it.name.clone())).collect();
        accounts.identify(token, has_passed, &names).await
    }

    /// Counts one request against the identity's rate limit.
    pub fn count(&self, identity: &Identity) -> Result<(), Refusal> {
        let Some(per_minute) = self.access.rate_limit else { return Ok(()) };
        self.calls.count(&identity.name, per_minute).map_err(Refusal::TooFast)
    }
}
