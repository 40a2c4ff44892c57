//! Who is calling. What they may then do is for the pipeline to say.
//!
//! ```text
//! bearer token or cookie -> our tokens | OIDC | the API server -> rate limit -> Identity
//! else Cloudflare Access's signed header -> its keys ----------^
//! ```

mod cookies;
mod gate;
mod kubernetes;
mod lease;
mod limits;
pub(crate) mod metadata;
mod middleware;
mod neighbour;
mod oidc;
mod operator;
mod recent;
mod refusal;
mod roles;
mod token_file;
mod tokens;

use aws_lc_rs::digest::{SHA256, digest};
use cloche_agent::AuthorStatus;
use cloche_policy::identity::{Identity, Reach, is_local};

pub(crate) use self::cookies::{SIGNED_IN, SIGNING_IN};
pub(crate) use self::gate::{Credential, Gate, Peer, SignIn};
pub use self::kubernetes::ServiceAccounts;
pub(crate) use self::lease::Lease;
pub(crate) use self::middleware::{bearer, identify};
pub(crate) use self::neighbour::Neighbour;
pub(crate) use self::oidc::Attempt;
pub use self::oidc::{CloudflareAccess, Oidc, OidcSettings, RoleRule};
pub use self::operator::OperatorToken;
pub(crate) use self::operator::{LINK_LIFETIME, LINK_PATH};
pub(crate) use self::refusal::Refusal;
pub use self::tokens::Tokens;

/// The ways to sign in. With none, the gateway's own user is `Identity::local()`.
#[derive(Default)]
pub struct Authentication {
    pub tokens: Tokens,
    pub service_accounts: Option<ServiceAccounts>,
    pub oidc: Option<Oidc>,
    pub cloudflare: Option<CloudflareAccess>,
    /// Only where there is no other.
    pub operator: Option<OperatorToken>,
}

impl Authentication {
    pub fn is_on(&self) -> bool {
        !self.tokens.is_empty() || self.has_a_provider()
    }

    /// Whether it is certain that no held write could be approved, since its requester never can.
    pub async fn lacks_an_approver(&self) -> bool {
        self.is_on() && !self.has_a_provider() && !self.tokens.have_an_approver().await
    }

    /// What is known now of an identity that signed in earlier.
    pub(crate) async fn status(&self, name: &str) -> AuthorStatus {
        let has_provider = match name.split(':').next() {
            _ if is_local(name) && !self.is_on() => return AuthorStatus::Current(Identity::local()),
            Some("token") => {
                return self
                    .tokens
                    .named(name)
                    .await
                    .map_or(AuthorStatus::Revoked, AuthorStatus::Current);
            }
            Some("kubernetes") => self.service_accounts.is_some(),
            Some("oidc") => self.oidc.is_some(),
            Some("cloudflare") => self.cloudflare.is_some(),
            _ => false,
        };
        if has_provider { AuthorStatus::Unknown } else { AuthorStatus::Revoked }
    }

    fn has_a_provider(&self) -> bool {
        self.service_accounts.is_some() || self.oidc.is_some() || self.cloudflare.is_some()
    }
}

/// A setting that cannot be used, and what to do about it.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct SetupError(String);

type Fingerprint = [u8; 32];

fn fingerprint(text: &str) -> Fingerprint {
    let mut hash = Fingerprint::default();
    hash.copy_from_slice(digest(&SHA256, text.as_bytes()).as_ref());
    hash
}

fn signed_in(name: String, reach: Vec<Reach>) -> Identity {
    Identity { name, authenticated: true, reach, ..Identity::default() }
}
