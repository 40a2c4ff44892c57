//! Signed tokens (JWT, Ed25519). Each of the four keys has one purpose:
//!
//! | Key | Signed by | Checked by | Says |
//! |---|---|---|---|
//! | controller | controller | browser | who may bind, and the [`Binding`] itself |
//! | gateway | gateway | browser | who may drive this one browser |
//! | egress | controller | proxy | which session a connection belongs to |
//! | verdicts | proxy | gateway | that a batch of verdicts comes from the proxy |
//!
//! The proxy and the gateway both hold the last one, and also seal their lookups with it. The proxy's
//! TLS key is derived from the egress key.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use aws_lc_rs::aead::{AES_256_GCM, Aad, NONCE_LEN, Nonce, RandomizedNonceKey};
use aws_lc_rs::digest::{SHA256, digest};
use aws_lc_rs::hmac;
use aws_lc_rs::signature::{Ed25519KeyPair, KeyPair};
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use jsonwebtoken::{Algorithm, DecodingKey, EncodingKey, Header, Validation};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::Binding;

const SHORT_LIFE: Duration = Duration::from_secs(60);
/// An egress token outlasts the longest TTL. The proxy honours it only while its session lives.
const EGRESS_LIFE: Duration = Duration::from_secs(366 * 24 * 3600);
const MIN_SECRET_BYTES: usize = 32;
const EGRESS_AUDIENCE: &str = "egress";
const VERDICTS_AUDIENCE: &str = "verdicts";

#[derive(Debug, thiserror::Error)]
pub enum TokenError {
    #[error(
        "a signing secret needs at least {MIN_SECRET_BYTES} characters. Make one with: openssl rand -hex 32"
    )]
    ShortSecret,
    #[error("the key cannot be used. A public key is 32 bytes in URL-safe base64")]
    BadKey,
    #[error("the token is not valid: {0}")]
    Invalid(#[from] jsonwebtoken::errors::Error),
}

/// What a connection to a browser may do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Scope {
    /// `Cloche.status` and `Cloche.bind`. Counts only under the controller's key.
    Control,
    /// Every other `Cloche.*` command, and `Cloche.status`.
    Drive,
    /// Standard CDP, and nothing of `Cloche.*`.
    Cdp,
}

#[derive(Serialize, Deserialize)]
struct Claims<T> {
    aud: String,
    exp: u64,
    body: T,
}

#[derive(Clone)]
pub struct SigningKey {
    private: EncodingKey,
    public: PublicKey,
    sealing: hmac::Tag,
}

impl SigningKey {
    /// Derives the key from a random string, so that Helm or `openssl rand` can make one.
    pub fn from_secret(secret: &[u8]) -> Result<Self, TokenError> {
        let secret = secret.trim_ascii();
        if secret.len() < MIN_SECRET_BYTES {
            return Err(TokenError::ShortSecret);
        }
        let pair = Ed25519KeyPair::from_seed_unchecked(digest(&SHA256, secret).as_ref());
        Self::from_pair(&pair.map_err(|_| TokenError::BadKey)?)
    }

    pub fn generate() -> Result<Self, TokenError> {
        // From the system, since AWS-LC's generator may still be seeding itself at the start.
        let mut seed = [0; 32];
        getrandom::fill(&mut seed).map_err(|_| TokenError::BadKey)?;
        Self::from_pair(
            &Ed25519KeyPair::from_seed_unchecked(&seed).map_err(|_| TokenError::BadKey)?,
        )
    }

    fn from_pair(pair: &Ed25519KeyPair) -> Result<Self, TokenError> {
        let pkcs8 = pair.to_pkcs8().map_err(|_| TokenError::BadKey)?;
        Ok(Self {
            private: EncodingKey::from_ed_der(pkcs8.as_ref()),
            public: PublicKey(pair.public_key().as_ref().to_vec()),
            sealing: hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, pkcs8.as_ref()), b"sealing"),
        })
    }

    pub fn public(&self) -> &PublicKey {
        &self.public
    }

    /// Opens one link to the browser `pod_id`, within a minute.
    pub fn pod_token(&self, pod_id: &str, scope: Scope) -> Result<String, TokenError> {
        self.sign(format!("pod:{pod_id}"), SHORT_LIFE, scope)
    }

    pub fn binding(&self, pod_id: &str, binding: &Binding) -> Result<String, TokenError> {
        self.sign(format!("bind:{pod_id}"), SHORT_LIFE, binding)
    }

    pub fn egress_token(&self, session_uid: &str) -> Result<String, TokenError> {
        self.sign(EGRESS_AUDIENCE.into(), EGRESS_LIFE, session_uid)
    }

    /// Vouches for these very bytes, for a minute.
    pub fn verdicts_token(&self, batch: &[u8]) -> Result<String, TokenError> {
        self.sign(verdicts_audience(batch), SHORT_LIFE, ())
    }

    /// Encrypts for whoever holds the same secret and knows `context`.
    pub fn seal(&self, mut message: Vec<u8>, context: &[u8]) -> Result<Vec<u8>, TokenError> {
        let nonce = self.cipher()?.seal_in_place_append_tag(Aad::from(context), &mut message);
        message.extend(nonce.map_err(|_| TokenError::BadKey)?.as_ref());
        Ok(message)
    }

    /// `None` unless [`Self::seal`] made it, with this secret and this `context`.
    pub fn unseal(&self, sealed: &[u8], context: &[u8]) -> Option<Vec<u8>> {
        let (message, nonce) = sealed.split_last_chunk::<NONCE_LEN>()?;
        let (mut message, cipher) = (message.to_vec(), self.cipher().ok()?);
        let opened = cipher.open_in_place(Nonce::from(nonce), Aad::from(context), &mut message);
        Some(opened.ok()?.to_vec())
    }

    /// The egress proxy's TLS key, as PKCS #8. Every holder of the secret derives the same.
    pub(crate) fn tls_key(&self) -> Result<Vec<u8>, TokenError> {
        let seed = hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, self.sealing.as_ref()), b"tls");
        let pair = Ed25519KeyPair::from_seed_unchecked(seed.as_ref());
        let pkcs8 = pair.map_err(|_| TokenError::BadKey)?.to_pkcs8v1();
        Ok(pkcs8.map_err(|_| TokenError::BadKey)?.as_ref().to_vec())
    }

    fn cipher(&self) -> Result<RandomizedNonceKey, TokenError> {
        RandomizedNonceKey::new(&AES_256_GCM, self.sealing.as_ref()).map_err(|_| TokenError::BadKey)
    }

    fn sign(
        &self,
        aud: String,
        life: Duration,
        body: impl Serialize,
    ) -> Result<String, TokenError> {
        let exp = jsonwebtoken::get_current_timestamp() + life.as_secs();
        let header = Header::new(Algorithm::EdDSA);
        Ok(jsonwebtoken::encode(&header, &Claims { aud, exp, body }, &self.private)?)
    }
}

fn verdicts_audience(batch: &[u8]) -> String {
    format!("{VERDICTS_AUDIENCE}:{}", URL_SAFE_NO_PAD.encode(digest(&SHA256, batch)))
}

/// Written as URL-safe base64.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PublicKey(Vec<u8>);

impl PublicKey {
    pub fn verify_pod_token(&self, token: &str, pod_id: &str) -> Result<Scope, TokenError> {
        self.verify(token, &format!("pod:{pod_id}"))
    }

    pub fn verify_binding(&self, token: &str, pod_id: &str) -> Result<Binding, TokenError> {
        self.verify(token, &format!("bind:{pod_id}"))
    }

    /// Gives the session's UID.
    pub fn verify_egress_token(&self, token: &str) -> Result<String, TokenError> {
        self.verify(token, EGRESS_AUDIENCE)
    }

    pub fn verify_verdicts_token(&self, token: &str, batch: &[u8]) -> Result<(), TokenError> {
        self.verify(token, &verdicts_audience(batch))
    }

    fn verify<T: DeserializeOwned>(&self, token: &str, audience: &str) -> Result<T, TokenError> {
        let mut validation = Validation::new(Algorithm::EdDSA);
        validation.set_audience(&[audience]);
        let key = DecodingKey::from_ed_der(&self.0);
        Ok(jsonwebtoken::decode::<Claims<T>>(token, &key, &validation)?.claims.body)
    }
}

impl fmt::Display for PublicKey {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&URL_SAFE_NO_PAD.encode(&self.0))
    }
}

impl FromStr for PublicKey {
    type Err = TokenError;

    fn from_str(text: &str) -> Result<Self, TokenError> {
        let bytes = URL_SAFE_NO_PAD.decode(text).ok().filter(|bytes| bytes.len() == 32);
        bytes.map(Self).ok_or(TokenError::BadKey)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn key(letter: u8) -> SigningKey {
        SigningKey::from_secret(&[letter; 32]).unwrap()
    }

    #[test]
    fn a_token_counts_only_for_its_pod_its_key_and_its_purpose() {
        let (ours, theirs) = (key(b'a'), key(b'b'));
        let token = ours.pod_token("one", Scope::Drive).unwrap();
        assert_eq!(ours.public().verify_pod_token(&token, "one").unwrap(), Scope::Drive);
        assert!(ours.public().verify_pod_token(&token, "two").is_err());
        assert!(theirs.public().verify_pod_token(&token, "one").is_err());
        assert!(ours.public().verify_egress_token(&token).is_err());
    }

    #[test]
    fn a_sealed_message_opens_only_with_its_secret_and_its_context() {
        let sealed = key(b'a').seal(b"password".to_vec(), b"one").unwrap();
        assert!(!sealed.windows(8).any(|part| part == b"password"));
        assert_eq!(key(b'a').unseal(&sealed, b"one").unwrap(), b"password");
        assert_eq!(key(b'a').unseal(&sealed, b"two"), None);
        assert_eq!(key(b'b').unseal(&sealed, b"one"), None);
        assert_eq!(key(b'a').unseal(&sealed[1..], b"one"), None);
    }

    #[test]
    fn an_expired_token_is_refused() {
        let key = key(b'a');
        let exp = jsonwebtoken::get_current_timestamp() - 120;
        let claims = Claims { aud: "pod:one".into(), exp, body: Scope::Drive };
        let token = jsonwebtoken::encode(&Header::new(Algorithm::EdDSA), &claims, &key.private);
        assert!(key.public().verify_pod_token(&token.unwrap(), "one").is_err());
    }

    #[test]
    fn a_secret_saved_with_a_line_end_gives_the_same_key() {
        let saved = SigningKey::from_secret(&[[b'a'; 32].as_slice(), b"\r\n"].concat()).unwrap();
        assert_eq!(saved.public().to_string().parse::<PublicKey>().unwrap(), *key(b'a').public());
        assert!(matches!(SigningKey::from_secret(b"short"), Err(TokenError::ShortSecret)));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn a_changed_token_is_refused(at: prop::sample::Index, letter in "[!-~]") {
            let key = key(b'a');
            let token = key.egress_token("session").unwrap();
            let (mut changed, at) = (token.clone(), at.index(token.len()));
            changed.replace_range(at..=at, &letter);
            prop_assert_eq!(key.public().verify_egress_token(&changed).is_ok(), changed == token);
        }
    }
}
