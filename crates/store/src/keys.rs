//! The encryption keys. The first seals and signs, and any of them opens and checks.

use std::io::{ErrorKind, Write};
use std::path::Path;
use std::str::FromStr;
use std::sync::Arc;

use aws_lc_rs::aead::{AES_256_GCM, Aad, NONCE_LEN, Nonce, RandomizedNonceKey};
use aws_lc_rs::hmac;
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD as BASE64;

use crate::error::{Error, Result};
use crate::private::private_file;

const MIN_CHARS: usize = 32;
const ID_BYTES: usize = 6;

#[derive(Clone)]
pub struct Keys {
    current: Arc<Key>,
    all: Vec<Arc<Key>>,
}

struct Key {
    id: Vec<u8>,
    sealing: RandomizedNonceKey,
    signing: hmac::Key,
}

impl Key {
    fn derive(secret: &str) -> Result<Arc<Self>> {
        if secret.len() < MIN_CHARS {
            return Err(Error::WeakKey);
        }
        let root = hmac::Key::new(hmac::HMAC_SHA256, secret.as_bytes());
        let for_use = |purpose: &str| hmac::sign(&root, purpose.as_bytes());
        let sealing = RandomizedNonceKey::new(&AES_256_GCM, for_use("cloche seal").as_ref());
        Ok(Arc::new(Self {
            id: for_use("cloche id").as_ref()[..ID_BYTES].to_vec(),
            sealing: sealing.map_err(|_| Error::WeakKey)?,
            signing: hmac::Key::new(hmac::HMAC_SHA256, for_use("cloche sign").as_ref()),
        }))
    }
}

/// Keys are separated by commas or line breaks.
impl FromStr for Keys {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        // A variable may have been filled from a file.
        let (text, ..) = encoding_rs::UTF_8.decode(text.as_bytes());
        let secrets = text.split([',', '\n']).map(str::trim);
        let all: Vec<_> =
            secrets.filter(|it| !it.is_empty()).map(Key::derive).collect::<Result<_>>()?;
        Ok(Self { current: all.first().ok_or(Error::WeakKey)?.clone(), all })
    }
}

impl Keys {
    /// Reads a file of keys, first making it with a random key if there is none.
    pub fn read_or_make(path: &Path) -> Result<Self> {
        if !path.try_exists()? {
            let mut secret = [0; 32];
            aws_lc_rs::rand::fill(&mut secret).map_err(|_| Error::WeakKey)?;
            // Linked into place whole, so that processes that start together agree on one key.
            let draft = path.with_extension(crate::fresh_id());
            let mut file = private_file(&draft)?;
            writeln!(file, "{}", BASE64.encode(secret))?;
            file.sync_all()?;
            let linked = std::fs::hard_link(&draft, path);
            std::fs::remove_file(draft)?;
            match linked {
                Err(cause) if cause.kind() != ErrorKind::AlreadyExists => return Err(cause.into()),
                _ => {}
            }
        }
        crate::read_text(path)?.parse()
    }

    /// `purpose` keeps a signature for one use from passing for another.
    pub fn sign(&self, purpose: &str, text: &str) -> String {
        let tag = hmac::sign(&self.current.signing, message(purpose, text).as_bytes());
        BASE64.encode([&self.current.id, tag.as_ref()].concat())
    }

    pub fn signed(&self, purpose: &str, text: &str, signature: &str) -> bool {
        self.check(purpose, text, signature).is_ok()
    }

    pub(crate) fn check(&self, purpose: &str, text: &str, signature: &str) -> Result<()> {
        let signature = BASE64.decode(signature).map_err(|_| Error::Tampered)?;
        let (id, tag) = signature.split_at_checked(ID_BYTES).ok_or(Error::Tampered)?;
        hmac::verify(&self.find(id)?.signing, message(purpose, text).as_bytes(), tag)
            .map_err(|_| Error::Tampered)
    }

    /// `place` says where the bytes belong, so that they open nowhere else.
    pub(crate) fn seal(&self, place: &str, mut bytes: Vec<u8>) -> Result<Vec<u8>> {
        let nonce = self.current.sealing.seal_in_place_append_tag(Aad::from(place), &mut bytes);
        let nonce = nonce.map_err(|_| Error::Unsealed)?;
        Ok([self.current.id.as_slice(), nonce.as_ref(), &bytes].concat())
    }

    pub(crate) fn open(&self, place: &str, sealed: &[u8]) -> Result<Vec<u8>> {
        let (id, rest) = sealed.split_at_checked(ID_BYTES).ok_or(Error::Unsealed)?;
        let (nonce, rest) = rest.split_first_chunk::<NONCE_LEN>().ok_or(Error::Unsealed)?;
        let (nonce, mut bytes) = (Nonce::assume_unique_for_key(*nonce), rest.to_vec());
        let opened = self.find(id)?.sealing.open_in_place(nonce, Aad::from(place), &mut bytes);
        let length = opened.map_err(|_| Error::Unsealed)?.len();
        bytes.truncate(length);
        Ok(bytes)
    }

    pub(crate) fn reseal(&self, place: &str, sealed: &[u8]) -> Result<Vec<u8>> {
        self.seal(place, self.open(place, sealed)?)
    }

    /// What all that the current key has sealed starts with.
    pub(crate) fn current_id(&self) -> &[u8] {
        &self.current.id
    }

    /// Whether a signature, sound or not, names the current key.
    pub(crate) fn is_current(&self, signature: &str) -> bool {
        BASE64.decode(signature).is_ok_and(|bytes| bytes.starts_with(&self.current.id))
    }

    fn find(&self, id: &[u8]) -> Result<&Arc<Key>> {
        self.all.iter().find(|key| key.id == id).ok_or(Error::UnknownKey)
    }
}

fn message(purpose: &str, text: &str) -> String {
    format!("{purpose}\0{text}")
}

/// 244 random bits, in hex.
pub fn fresh_key() -> String {
    [(); 2].map(|()| uuid::Uuid::new_v4().simple().to_string()).concat()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn keys(letters: &str) -> Keys {
        let lines = letters.chars().map(|letter| letter.to_string().repeat(32) + "\r\n");
        format!("\u{feff}{}", lines.collect::<String>()).parse().unwrap()
    }

    #[test]
    fn an_older_key_still_opens_and_checks_while_it_is_listed() {
        let sealed = keys("a").seal("here", b"text".to_vec()).unwrap();
        assert_eq!(keys("ba").open("here", &sealed).unwrap(), b"text");
        assert!(matches!(keys("b").open("here", &sealed), Err(Error::UnknownKey)));
        assert!(keys("a").open("elsewhere", &sealed).is_err());
        let signature = keys("a").sign("use", "text");
        assert!(keys("ba").signed("use", "text", &signature));
        assert!(!keys("a").signed("other use", "text", &signature));
        assert!(keys("b").signed("use", "text", &keys("ba").sign("use", "text")));
    }

    #[test]
    fn a_short_or_missing_key_is_refused() {
        for text in ["", " ,\n", "short", &format!("{},short", "a".repeat(32))] {
            assert!(matches!(text.parse::<Keys>(), Err(Error::WeakKey)), "{text:?}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn sealed_bytes_open_only_unchanged(bytes: Vec<u8>, at: usize, flip in 1_u8..) {
            let keys = keys("a");
            let mut sealed = keys.seal("here", bytes.clone()).unwrap();
            prop_assert_eq!(keys.open("here", &sealed).unwrap(), bytes);
            let at = at % sealed.len();
            prop_assert!(keys.open("here", &sealed[..at]).is_err());
            sealed[at] ^= flip;
            prop_assert!(keys.open("here", &sealed).is_err());
        }
    }
}
