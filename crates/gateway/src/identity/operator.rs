//! The operator token of a gateway that has no other authentication, and links that stand for it.
//!
//! A link is printed, and passed to a browser on a command line. So it holds a code that works
//! once and for a time, and never the token.

use std::time::Duration;

use aws_lc_rs::hmac;
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use jiff::Timestamp;

use super::{SetupError, fingerprint, token_file};

pub(crate) const LINK_PATH: &str = "/ui/auth/link";
pub(crate) const LINK_LIFETIME: Duration = Duration::from_hours(24);

#[derive(Clone)]
pub struct OperatorToken(String);

impl OperatorToken {
    pub fn new(token: &str) -> Result<Self, SetupError> {
        token_file::check(token.trim()).map_err(SetupError)?;
        Ok(Self(token.trim().to_owned()))
    }

    /// Opens the dashboard of the gateway at `base`, signed in.
    pub fn link(&self, base: &str) -> String {
        let claim = format!("{}.{}", Timestamp::now().as_second(), uuid::Uuid::new_v4().simple());
        let signature = URL_SAFE_NO_PAD.encode(hmac::sign(&self.key(), claim.as_bytes()));
        format!("{base}{LINK_PATH}?code={claim}.{signature}")
    }

    /// For a link's code that is sound and in time: what to spend it by, and the token.
    pub(crate) fn redeem<'a>(&self, code: &'a str) -> Option<(&'a str, String)> {
        let (claim, signature) = code.rsplit_once('.')?;
        let signature = URL_SAFE_NO_PAD.decode(signature).ok()?;
        hmac::verify(&self.key(), claim.as_bytes(), &signature).ok()?;
        let made = Timestamp::from_second(claim.split('.').next()?.parse().ok()?).ok()?;
        (Timestamp::now() < made.checked_add(LINK_LIFETIME).ok()?).then(|| (claim, self.0.clone()))
    }

    pub(super) fn is(&self, token: &str) -> bool {
        fingerprint(token) == fingerprint(&self.0)
    }

    fn key(&self) -> hmac::Key {
        hmac::Key::new(hmac::HMAC_SHA256, self.0.as_bytes())
    }
}
